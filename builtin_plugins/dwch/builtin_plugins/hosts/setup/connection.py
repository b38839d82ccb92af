"""Working out and making the changes that connect a host, or disconnect it."""

import stat
import time
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from dwch._support import durable_files
from dwch._support.removal import delete_file
from dwch.builtin_plugins.hosts.setup.excluding import Exclusion
from dwch.builtin_plugins.hosts.setup.launching import launch, text_of
from dwch.builtin_plugins.hosts.vault.shelf import Shelf, key
from dwch.hookspecs import Change, DwchError, FileChange, FileState, Harness, Host, HostFile, Origin, digest


class Receipt(Struct):
    """What `connect` did to one file."""

    at: float
    written: str
    """The digest of what it wrote."""
    original: str | None
    """The bytes without dwch's part, as Latin-1, or None if there was no file."""
    made_folder: bool


@dataclass(frozen=True)
class Step:
    file: HostFile
    before: bytes | None
    after: bytes | None


class Connection:
    def __init__(self, harness: Harness, host: Host) -> None:
        self._harness = harness
        self._name = host.name
        self._shelf = _receipts(harness)
        self.files = host.files(launch(harness))

    @property
    def connected_at(self) -> float | None:
        """When `connect` last wrote one of the files, if it did."""
        return max((receipt.at for file in self.files if (receipt := self._receipt(file))), default=None)

    def to_connect(self) -> list[Step]:
        steps = []
        for file in self.files:
            before = self._harness.load(file.path)
            text = text_of(file, before)
            if (new := file.add(text)) != text:
                steps.append(Step(file, before, _encoded(new, before)))
        return steps

    def to_disconnect(self) -> list[Step]:
        """A file that nobody has touched since gets its very bytes back."""
        steps = [Step(file, now := self._harness.load(file.path), self._without_dwch(file, now)) for file in self.files]
        return [step for step in reversed(steps) if step.before != step.after]

    def to_exclude(self, *, connected: bool) -> list[Step]:
        """The change to git's list of ignored files. The guards work without it."""
        harness = self._harness
        if not harness.in_repository:
            return []
        exclusion = Exclusion(harness, self._name)
        before = harness.load(exclusion.path)
        after = exclusion.added(before or b"", list(filter(None, map(self._own, self.files))) if connected else [])
        return [Step(HostFile(exclusion.path, str, str), before, after or None)] if after != (before or b"") else []

    def _own(self, file: HostFile) -> Path | None:
        """A pull overwrites an ignored file with no question, so a shared one must stay seen."""
        text = file.add(text_of(file, self._harness.load(file.path)))
        return file.path if file.remove(text) != text and not file.shared else None

    def connect(self, steps: list[Step]) -> None:
        self._require_unchanged(steps)
        for step in steps:
            if step.file not in self.files:  # git's list is not the host's alone, so it never gets old bytes back
                self._write(step.file.path, step.after)
                continue
            original, earlier = self._without_dwch(step.file, step.before), self._receipt(step.file)
            receipt = Receipt(
                at=time.time(),
                written=digest(step.after or b""),
                original=None if original is None else original.decode("latin-1"),
                made_folder=not step.file.path.parent.exists() or bool(earlier and earlier.made_folder),
            )
            self._shelf.write(key(str(step.file.path)), receipt)
            self._write(step.file.path, step.after)

    def disconnect(self, steps: list[Step]) -> None:
        self._require_unchanged(steps)
        for step in steps:
            self._write(step.file.path, step.after)
        for file in self.files:
            receipt, folder = self._receipt(file), file.path.parent
            if receipt and receipt.made_folder and folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()
            self._shelf.remove(key(str(file.path)))

    def _receipt(self, file: HostFile) -> Receipt | None:
        return self._shelf.read(key(str(file.path)), Receipt)

    def _without_dwch(self, file: HostFile, content: bytes | None) -> bytes | None:
        receipt = self._receipt(file)
        if receipt and content is not None and digest(content) == receipt.written:
            return None if receipt.original is None else receipt.original.encode("latin-1")
        text = text_of(file, content)
        return content if (new := file.remove(text)) == text else _encoded(new, content)

    def _require_unchanged(self, steps: list[Step]) -> None:
        for step in steps:
            if self._harness.load(step.file.path) != step.before:
                raise DwchError(f"{step.file.path} has changed meanwhile", hint="run the command again")

    def _write(self, path: Path, content: bytes | None) -> None:
        """People link their settings to a repository of their own, so the link stays. `load` has vetted it."""
        self._harness.make_folder(path.parent)
        real = path.resolve()
        if content is None:
            delete_file(real)
            return
        mode = stat.S_IMODE(real.stat().st_mode) if real.exists() else None
        durable_files.save(real, content, shared=mode is None)
        if mode is not None:
            real.chmod(mode)


def any_receipts(harness: Harness) -> bool:
    """Whether any host is connected, in any project."""
    return any(_receipts(harness).folder.glob("*.json"))


def preview(steps: list[Step]) -> Change:
    def state(content: bytes | None) -> FileState | None:
        return None if content is None else FileState(content)

    files = (FileChange(step.file.path.as_posix().lstrip("/"), state(step.before), state(step.after)) for step in steps)
    return Change(tuple(files), Origin.HARNESS)


def _receipts(harness: Harness) -> Shelf:
    return Shelf(harness, harness.home / "hosts" / "receipts")


def _encoded(text: str, like: bytes | None) -> bytes | None:
    return (text.replace("\n", "\r\n") if b"\r\n" in (like or b"") else text).encode() or None
