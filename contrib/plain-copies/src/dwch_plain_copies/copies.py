"""One copy of each content, named by its SHA-256, and a JSON list of files for each snapshot."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from dwch.hookspecs import DwchError, FileState, Harness, Snapshots, digest

FORMAT = 1


class Copies(Snapshots):
    def __init__(self, harness: Harness, folder: Path) -> None:
        self._harness = harness
        self._copies = folder / "copies"
        self._lists = folder / "snapshots"

    def save(self, root: Path, paths: Sequence[str]) -> str:
        read = self._harness.derive(root=root).read
        files = {}
        for path in sorted(paths):
            if state := read(path):
                name = digest(state.content)
                if not (self._copies / name).exists():
                    self._harness.save(self._copies / name, state.content)
                files[path] = [name, state.mode]
        listing = json.dumps({"version": FORMAT, "files": files}).encode()
        snapshot = digest(listing)[:32]
        self._harness.save(self._list(snapshot), listing)  # last, so that no list names a copy that is not there
        return snapshot

    def restore(self, snapshot: str, paths: Sequence[str]) -> Mapping[str, FileState]:
        files = self._files(snapshot)
        return {path: FileState(self._content(files[path][0]), files[path][1]) for path in paths if path in files}

    def diff(self, old: str, new: str) -> Sequence[str]:
        return sorted({path for path, _ in self._files(old).items() ^ self._files(new).items()})

    def drop(self, snapshots: Collection[str]) -> None:
        for listing in list(self._lists.glob("*.json")):
            if listing.stem in snapshots:
                listing.unlink()
        used = {name for listing in self._lists.glob("*.json") for name, _ in self._files(listing.stem).values()}
        for copy in list(self._copies.glob("*")):
            if copy.name not in used:
                copy.unlink()

    def _list(self, snapshot: str) -> Path:
        return self._lists / f"{snapshot}.json"

    def _files(self, snapshot: str) -> dict[str, tuple[str, int]]:
        try:
            listing = json.loads(self._list(snapshot).read_bytes())
            if listing["version"] > FORMAT:
                raise DwchError(f"snapshot {snapshot} is of a newer format", hint="upgrade dwch-plain-copies")
            return {path: (name, mode) for path, (name, mode) in listing["files"].items()}
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise DwchError(f"{self._list(snapshot)} is missing or damaged") from None

    def _content(self, name: str) -> bytes:
        copy = self._copies / name
        if not copy.is_file() or digest(content := copy.read_bytes()) != name:
            raise DwchError(f"{copy} is missing or damaged")
        return content
