"""A project's records, in a folder of the user's that a host's shell cannot write."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from dwch._support.removal import delete, delete_file
from dwch.hookspecs import MAX_REPLY_BYTES, DwchError, Harness, digest, dump_stored, parse_stored

T = TypeVar("T", bound=msgspec.Struct)

WATCH = "watch"
"""The record that exists while a host's shell is running."""
LATE_WATCH = "late-watch"
"""It takes the place of that record while programs run that a shell has left behind, or if a call had no end."""
STOPPED = "stopped"
"""It exists while the person may have to decide about such a watch."""
ALTERED = "altered"


def key(*parts: object) -> str:
    """A file name for any text."""
    return digest(repr(parts))[:32]


def projects_folder(harness: Harness) -> Path:
    """The copies hold what programs have printed, so they stay out of the settings, which people sync and commit."""
    if harness.env.get("DWCH_HOME"):
        return harness.home / "hosts" / "projects"
    import platformdirs

    # On Windows and macOS, the name "dwch" would lead to the settings again.
    return platformdirs.user_state_path("dwch-hosts", appauthor=False)


def missed_folder(harness: Harness) -> Path:
    """A file there has the name of a session in which the hook did not run after a call, and holds its project."""
    return projects_folder(harness) / "missed"


def folder_of(harness: Harness, project: Path) -> Path:
    return projects_folder(harness) / key(str(project))


class Shelf:
    """Each record is a JSON file. Hold the project's lock from a `read` to the `write` that depends on it."""

    def __init__(self, harness: Harness, folder: Path | None = None) -> None:
        self._harness = harness
        self.folder = folder or folder_of(harness, harness.project)

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def has(self, name: str) -> bool:
        return self.path(name).exists()

    def read(self, name: str, kind: type[T]) -> T | None:
        path = self.path(name)
        if (content := self._harness.load(path, limit=MAX_REPLY_BYTES)) is None:
            return None
        with suppress(msgspec.ValidationError):
            return msgspec.convert(parse_stored(content, path), kind)
        raise DwchError(f"{path} is damaged", hint="delete it")

    def all(self, group: str, kind: type[T]) -> dict[str, T]:
        names = (f"{group}/{path.stem}" for path in sorted((self.folder / group).glob("*.json")))
        return {name: record for name in names if (record := self.read(name, kind))}

    def write(self, name: str, record: msgspec.Struct) -> None:
        self._harness.save(self.path(name), dump_stored(msgspec.to_builtins(record)))

    def remove(self, name: str) -> None:
        delete_file(self.path(name))

    def clear(self) -> None:
        """Forget the project. The altered files stay, as one may be the only copy of the person's edit."""
        for path in self.folder.glob("*"):
            if path.name != ALTERED:
                delete(path)
