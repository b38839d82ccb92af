"""A cache in SQLite that can be deleted, damaged or locked at any time."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dwch.hookspecs import OWN_FOLDER, Cache, Harness, Vault

_FILE = "cache-1.sqlite"  # each format has its own name, so that versions of dwch can share a project
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (space TEXT, key BLOB, value BLOB, crc INTEGER, UNIQUE (space, key))"
_OWNER_ALONE = 0o600  # values are made from the content of files
_KEYS_PER_QUERY = 900
_BUSY_SECONDS = 2
_TEMPORARY_FAULTS = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL")


class Database(Cache):
    """Each call has its own connection, so threads and processes may share it."""

    def __init__(self, harness: Harness, max_bytes: int = 256 * 2**20) -> None:
        self._harness = harness
        self._max_bytes = max_bytes
        self._unavailable = False

    def get(self, space: str, keys: Iterable[str]) -> dict[str, bytes]:
        wanted = {_encoded(key): key for key in keys}
        found: dict[str, bytes] = {}
        path, ordered = self._folder() / _FILE, sorted(wanted)
        with self._failure_as_miss(path):
            if wanted and not self._unavailable and path.exists():
                with closing(_connect(path)) as database:
                    for key, value, crc in _rows(database, space, ordered):
                        # SQLite notices damage to its structure, but not to a value.
                        if key in wanted and isinstance(value, bytes) and crc == zlib.crc32(value):
                            found[wanted[key]] = value
        return found

    def put(self, space: str, values: Mapping[str, bytes]) -> None:
        if not values or self._unavailable:
            return
        rows = [(space, _encoded(key), value, zlib.crc32(value)) for key, value in values.items()]
        path = self._folder() / _FILE
        with self._failure_as_miss(path):
            self._harness.make_folder(path.parent)
            path.touch()
            with closing(_connect(path)) as database, database:
                database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
                while _used_bytes(database) > self._max_bytes and _drop_oldest(database):
                    pass

    def _folder(self) -> Path:
        """Never in the working tree, where a clone could supply the values, nor where a host's shell could."""
        harness = self._harness
        is_workspace = harness.in_repository and (harness.project / OWN_FOLDER).is_dir()
        guarded = vault.folder if is_workspace and (vault := harness.find(Vault)) else None
        return (guarded or (harness.store if is_workspace else harness.home)) / "cache"

    @contextmanager
    def _failure_as_miss(self, path: Path) -> Iterator[None]:
        """A failure is a miss, and a damaged file makes way for a new one."""
        try:
            yield
        except (sqlite3.Error, UnicodeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(_TEMPORARY_FAULTS):
                self._unavailable = True  # so that a command waits for a lock only once
            else:
                with suppress(OSError):
                    path.unlink()
        except OSError:
            pass


def _connect(path: Path) -> sqlite3.Connection:
    with suppress(OSError):  # some file systems have no permissions
        path.chmod(_OWNER_ALONE)
    database = sqlite3.connect(path, timeout=_BUSY_SECONDS)
    try:
        database.execute("PRAGMA page_size = 16384")  # an index is read whole, and each page is a system call
        database.execute("PRAGMA synchronous = OFF")
        database.execute(_SCHEMA)
    except BaseException:
        database.close()
        raise
    return database


def _rows(database: sqlite3.Connection, space: str, keys: list[bytes]) -> Iterator[tuple[bytes, object, int]]:
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        batch = keys[start : start + _KEYS_PER_QUERY]
        query = f"SELECT key, value, crc FROM entries WHERE space = ? AND key IN ({','.join('?' * len(batch))})"
        yield from database.execute(query, [space, *batch])


def _used_bytes(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)


def _drop_oldest(database: sqlite3.Connection) -> int:
    quarter = "SELECT rowid FROM entries ORDER BY rowid LIMIT (SELECT count(*) / 4 + 1 FROM entries)"
    return database.execute(f"DELETE FROM entries WHERE rowid IN ({quarter})").rowcount


def _encoded(key: str) -> bytes:
    return key.encode(errors="surrogatepass")  # a key may be a path that is not UTF-8
