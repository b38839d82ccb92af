"""The values in a SQLite file. dwch takes no lock on the file, and writes nothing beside it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from dwch.builtin_plugins.secrets.cells import without_tool_paths

_ROWS = 200
_SMALLEST_NUMBER = 10**7  # one of eight digits is distinctive, as a telephone number is
# Tools keep the names of the project's own models and migrations there, and a failure prints those.
_BOOKKEEPING = frozenset(
    {"django_migrations", "django_content_type", "auth_permission", "alembic_version", "schema_migrations"}
    | {"_prisma_migrations", "knex_migrations", "SequelizeMeta", "__EFMigrationsHistory", "_sqlx_migrations"}
    | {"migrations", "flyway_schema_history", "sqlite_sequence", "sqlite_stat1"}
)


def database_cells(file: Path, content: bytes | None = None) -> Iterator[list[str]]:
    """Some rows at a time. The `content` stands in for that on the disk."""
    with suppress(sqlite3.Error, OSError), ExitStack() as stack:
        database = stack.enter_context(closing(_connect(file, content, stack)))
        database.text_factory = lambda value: value.decode(errors="replace")
        database.execute("PRAGMA writable_schema = ON")  # it then reads what is left of a damaged file
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            yield from () if table in _BOOKKEEPING else _cells_of(database, table)


def _connect(file: Path, content: bytes | None, stack: ExitStack) -> sqlite3.Connection:
    """The newest rows may be in a `-wal` file. To read that where it is takes locks and makes a third file."""
    log = Path(f"{os.path.realpath(file)}-wal")
    if content is None and not (log.is_file() and log.stat().st_size):
        address = file.as_uri().replace("file://", "file:////", 1) if file.drive.startswith("\\\\") else file.as_uri()
        return sqlite3.connect(f"{address}?immutable=1", uri=True)
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
    if content is None:
        with suppress(FileNotFoundError):  # its rows have just moved to the file
            shutil.copyfile(log, f"{copy}-wal")
        shutil.copyfile(file, copy)
    else:
        copy.write_bytes(content)
    return sqlite3.connect(copy)


def _cells_of(database: sqlite3.Connection, table: str) -> Iterator[list[str]]:
    cells = list[object]()
    # A virtual table may lack its module, and a column's name may be no UTF-8. The rows before a damaged page count.
    with suppress(sqlite3.Error, UnicodeError):
        for number, row in enumerate(database.execute('SELECT * FROM "{}"'.format(table.replace('"', '""'))), 1):
            cells += row
            if not number % _ROWS:
                yield _texts(cells)
                cells.clear()
    yield _texts(cells)


def _texts(cells: list[object]) -> list[str]:
    numbers = [str(cell) for cell in cells if isinstance(cell, int) and cell >= _SMALLEST_NUMBER]
    return without_tool_paths([cell for cell in cells if isinstance(cell, str)]) + numbers
