"""Where the `.env` and settings files are, and where in each the secrets stand.

A host starts dwch anew for each call, so there the answers are kept, in the person's own folder. People sync that
folder, so it gets no value, and no digest against which a guess could be tried. Each answer is tied to a stamp.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import msgspec

from dwch._support.listing_memory import Entries, stamps_folders
from dwch._support.listings import program_ended
from dwch._support.stamps import is_settled, quick_stamp
from dwch.builtin_plugins.secrets.candidates import Candidates, checksum, find_candidates, sort_into
from dwch.builtin_plugins.secrets.masks import Findings, readings_of
from dwch.builtin_plugins.secrets.settings import SPREAD
from dwch.hookspecs import Actor, DwchError, Harness, Vault, convert, dump_stored, parse_stored

_FILE = "secrets.msgpack"
LARGEST = 2**28
_LARGEST_PLACED = 2**17  # each value is searched for, so the time grows with the square of a file's size
_UNSURE = 0
_UNLISTED = _UNSURE, -1


class _Places(msgspec.Struct):
    """A file's `Findings`, with the start and end of each value's bytes in place of the value."""

    stamp: int = _UNSURE
    secret: list[tuple[int, int, str]] = []
    unless_public: list[tuple[int, int, str]] = []
    lines: list[tuple[int, int, str]] = []


class _Kept(msgspec.Struct):
    rules: int
    """The stamp of this package. Another version of dwch may find more."""
    folders: dict[bytes, tuple[int, int]] = {}
    """By the full path of each folder, its stamp and the checksum of its names."""
    files: dict[bytes, list[list[bytes]]] = {}
    """The `.env` files, the settings files and the rule files of each folder that has any."""
    places: dict[bytes, _Places] = {}
    """By the path of each file that was examined."""


class Spread(msgspec.Struct):
    """What `tracing.py` has noted. It holds withheld text, so it is in the store, and not among the settings."""

    lines: dict[str, set[str]] = {}
    """By the withheld file that they come from."""
    bases: dict[str, str] = {}
    """For each file in which a script has committed such lines, the last commit whose version is public."""
    own: dict[str, set[str]] = {}
    """By file, the lines and cells that are no secrets. See `own_values.py`."""
    pictures: set[str] = set()
    """The digests of the withheld pictures and PDFs that checks have copied."""


def spread_of(harness: Harness) -> Spread:
    if not harness.in_repository:
        return Spread()
    if (content := harness.get(Vault).load(file := harness.store / SPREAD, limit=LARGEST)) is None:
        return Spread()
    if (fields := parse_stored(content, file)) is None:
        raise DwchError(f"{file} is damaged", hint="delete it; some copies of withheld files are then not masked")
    return convert(fields, Spread, str(file))


@contextmanager
def noting(harness: Harness) -> Iterator[Spread]:
    with harness.lock():
        yield (spread := spread_of(harness))
        harness.get(Vault).save(harness.store / SPREAD, dump_stored(msgspec.to_builtins(spread)))
    program_ended()  # so that the masks look again


class Memory:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._began = time.time()
        self.folder = vault.folder if harness.in_repository and (vault := harness.find(Vault)) else None
        self._file = self.folder / _FILE if self.folder else None
        self.root = os.fsencode(os.path.join(harness.project.resolve(), ""))
        self.version = _stamp(os.stat(os.path.dirname(__file__)))
        self._stored = harness.load(self._file, limit=LARGEST) if self._file else None
        self._kept = _Kept(self.version)
        with suppress(msgspec.DecodeError):
            if (kept := msgspec.msgpack.decode(self._stored or b"", type=_Kept)).rules == self.version:
                self._kept = kept
        self._places: dict[bytes, _Places] = {}
        self.withheld = set(map(os.fsdecode, self._kept.places)) if harness.actor is Actor.MODEL else set()
        """Until the person's next prompt, these count as withheld. To judge one would take a reading of the journal."""

    def candidates(self) -> Candidates:
        """It may leave out the other files and the built ones."""
        if not self._file or not (self._kept.folders or stamps_folders(self._harness.store)):
            return find_candidates(self._harness)
        self._list_changed_folders()
        found = Candidates()
        for env_files, settings_files, rule_files in self._kept.files.values():
            found.env_files.extend(map(os.fsdecode, env_files))
            found.settings_files.extend(map(os.fsdecode, settings_files))
            found.rule_files.extend(map(os.fsdecode, rule_files))
        return found

    def checksums(self) -> dict[bytes, int]:
        """Of the names in each folder, as `candidates` found them. There are none where nothing is kept."""
        return {place: names for place, (_, names) in self._kept.folders.items()}

    def findings(self, examine: Callable[[str, str], Findings], path: str, content: bytes) -> Findings:
        """`examine` takes a file's path and its text. Read the content only after this memory was made."""
        key, stamp = os.fsencode(path), self._stamp_of_file(path)
        if not content:  # it may be a read that failed
            self._places[key] = _Places()
            return Findings()
        if stamp != _UNSURE and (known := self._kept.places.get(key)) and known.stamp == stamp:
            self._places[key] = known
            return _findings_at(known, content)
        found = Findings()
        for text in readings_of(self._harness, path, content):
            found.add(examine(path, text))
        is_kept = stamp != _UNSURE and len(content) <= _LARGEST_PLACED
        self._places[key] = _places_of(found, content, stamp) if is_kept else _Places()
        return found

    def keep(self) -> None:
        """It forgets the files that were not asked for."""
        self._kept.places = self._places
        if self._file and (content := msgspec.msgpack.encode(self._kept)) != self._stored:
            with suppress(OSError):  # a host's shell cannot write there
                self._harness.save(self._file, content, synced=False)

    def _stamp_of_file(self, path: str) -> int:
        with suppress(OSError):
            if self._kept.folders and is_settled(status := os.stat(self._harness.project / path), self._began):
                return _stamp(status)
        return _UNSURE

    def _list_changed_folders(self) -> None:
        folders, files, root, now = self._kept.folders, self._kept.files, self.root, time.time()
        device = self._harness.store.stat().st_dev
        changed = _changed_among(folders) if folders else [root]
        for place in changed:
            folders.pop(place, None)
            files.pop(place, None)
        pending = [place for place in changed if os.path.join(os.path.realpath(place), b"") == place]  # no symlinks
        folders |= dict.fromkeys(pending, _UNLISTED)
        dead_ends = set(changed)
        while pending:
            place, found = pending.pop(), Candidates()
            try:
                status = os.stat(place)  # before the listing, so that a change in between is noticed next time
                with os.scandir(os.fsdecode(place)) as scan:
                    listing = Entries({each.name: each for each in scan})
                inner = sort_into(found, os.fsdecode(place[len(root) :]), listing)
            except (FileNotFoundError, NotADirectoryError):  # its return would change the folder above
                folders.pop(place, None)
            except OSError:
                folders[place] = _UNLISTED
            else:
                is_sure = status.st_dev == device and is_settled(status, now)
                folders[place] = _stamp(status) if is_sure else _UNSURE, checksum(listing)
                pending += (each for name in inner if (each := root + os.fsencode(name)) not in folders)
                dead_ends -= {place} if inner else set()
            if any(lists := (found.env_files, found.settings_files, found.rule_files)):
                files[place] = [list(map(os.fsencode, paths)) for paths in lists]
        # A folder that has become a symlink or a tool's own still has its inner folders, with the same stamps.
        ends = tuple(dead_ends)
        for place in [each for each in folders if each.startswith(ends) and each not in dead_ends]:
            del folders[place]
            files.pop(place, None)


def _places_of(found: Findings, content: bytes, stamp: int) -> _Places:
    """It is empty unless each value stands there byte for byte, as an escaped one or one in UTF-16 does not."""

    def places(kinds: dict[str, str]) -> list[tuple[int, int, str]]:
        encoded = ((value.encode(), kind) for value, kind in kinds.items())
        return [((start := content.rindex(value)), start + len(value), kind) for value, kind in encoded]

    try:
        return _Places(stamp, places(found.secret), places(found.unless_public), places(dict.fromkeys(found.lines, "")))
    except ValueError:
        return _Places()


def _findings_at(known: _Places, content: bytes) -> Findings:
    def kinds(places: list[tuple[int, int, str]]) -> dict[str, str]:
        return {content[start:end].decode(): kind for start, end, kind in places}

    return Findings(kinds(known.secret), kinds(known.unless_public), list(kinds(known.lines)))


def _changed_among(folders: dict[bytes, tuple[int, int]]) -> list[bytes]:
    changed = []
    for place, (known, _) in folders.items():
        try:
            if _stamp(os.stat(place)) != known:
                changed.append(place)
        except OSError:
            changed.append(place)
    return changed


def _stamp(status: os.stat_result) -> int:
    """No program can set the change time back."""
    return hash(quick_stamp(status))
