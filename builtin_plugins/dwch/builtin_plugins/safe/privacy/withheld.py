"""The files that a model sees only if the person names or approves them."""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dwch._support.git_paths import split
from dwch._support.globs import Globs
from dwch._support.listings import entries, programs_ended
from dwch._support.sensitive_names import IGNORE_FILES, holds_credentials, is_picture
from dwch.builtin_plugins.safe.privacy.repository_facts import RepositoryFacts
from dwch.hookspecs import MAX_FILE_BYTES, OWN_FOLDER, DwchError, Git, Harness, Masks, Vault, decode
from dwch.hookspecs.constants import WITHHELD_COPIES

_FRESH_SECONDS = 2  # a long `watch` must notice a new rule, and one prompt should ask git only once
_IGNORED = "git ignores it"
_MARKERS = IGNORE_FILES | {".git", ".gitattributes"}


class _Folder(Struct, frozen=True):
    """What holds for the files in one folder. An offset is where a file's full name becomes relative."""

    repository: RepositoryFacts | None = None
    offset: int = 0
    lists: tuple[tuple[str, int, Globs], ...] = ()
    """The name, offset and globs of each ignore file in or above the folder."""
    filtered: bool = False
    """A file here may have a filter, so git is worth asking."""


class Withheld:
    """It looks at the project even for an executor, whose worktree lacks the rules that git ignores."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._root = harness.project.as_posix().rstrip("/") + "/"
        self._folders: dict[str, _Folder] = {}
        self._expires = 0.0
        self._copies: tuple[int, set[str]] | None = None

    def prepare(self, paths: Sequence[str]) -> None:
        """Ask git about all these paths at once."""
        self._forget_if_stale()
        names: dict[RepositoryFacts, list[str]] = defaultdict(list)
        filtered: dict[RepositoryFacts, list[str]] = defaultdict(list)
        for path in paths:
            full = self._root + path
            folder = self._folder_of(full)
            if folder.repository:
                names[folder.repository].append(full[folder.offset :])
                if folder.filtered:
                    filtered[folder.repository].append(full[folder.offset :])
        for repository in names:
            repository.learn_ignored(names[repository])
            repository.learn_filters(filtered[repository])
        self._expires = max(self._expires, time.monotonic() + len(paths) / 1000)  # time to judge them all

    def reason(self, path: str) -> str:
        """Why a file is withheld, or nothing."""
        self._forget_if_stale()
        full = self._root + path
        folder = self._folder_of(full)
        repository, name = folder.repository, full[folder.offset :]
        tracked = repository is not None and name in repository.tracked
        if holds_credentials(path, tracked=tracked):
            return "files of this name hold credentials"
        for file, offset, globs in folder.lists:
            if globs.ignores(full[offset:]):
                return f"{file} lists it"
        if repository is None:
            return ""
        if path in self._possible_copies():
            return "a program may have copied a withheld file into it"
        if folder.filtered and (encrypting := repository.encrypting_filter(name)):
            return f"the filter '{encrypting}' encrypts it in git"
        # Notes, skills and plans are written for the model, even in a workspace that is kept out of git.
        if (tracked and folder.offset <= len(self._root)) or path.startswith(f"{OWN_FOLDER}/"):
            return ""
        if self._ignored(full, folder):
            return _IGNORED
        masks = self._harness.find(Masks) if is_picture(path) else None
        return "it is a copy of a withheld file" if masks and masks.is_copied_picture(path) else ""

    def is_ignored(self, path: str) -> bool:
        return self.reason(path) == _IGNORED

    def _possible_copies(self) -> set[str]:
        """Few projects have the list, and the others must not wait for the vault."""
        if not self._copies or self._copies[0] != programs_ended():
            harness = self._harness
            is_there = harness.in_repository and os.path.lexists(harness.store / WITHHELD_COPIES)
            listed = harness.get(Vault).load(harness.store / WITHHELD_COPIES) if is_there else None
            self._copies = programs_ended(), set(split(listed or b""))
        return self._copies[1]

    def _ignored(self, full: str, folder: _Folder) -> bool:
        """A nested repository may itself be ignored by one around it."""
        while folder.repository:
            if folder.repository.ignores(full[folder.offset :]):
                return True
            if folder.offset <= len(self._root):
                break
            full = full[: folder.offset - 1]
            folder = self._folder_of(full)
        return False

    def _forget_if_stale(self) -> None:
        if (now := time.monotonic()) > self._expires:
            self._folders, self._copies, self._expires = {}, None, now + _FRESH_SECONDS

    def _folder_of(self, full: str) -> _Folder:
        place = full[: full.rindex("/") + 1]
        if (folder := self._folders.get(place)) is None:
            folder = self._folders[place] = self._read_folder(place)
        return folder

    def _read_folder(self, place: str) -> _Folder:
        """`place` is a full name that ends in a slash."""
        markers = _MARKERS.intersection(entries(place))
        has_parent = "/" in place[:-1]
        in_project = len(place) > len(self._root)
        inherits = in_project or (has_parent and ".git" not in markers and self._harness.in_repository)
        folder = self._folder_of(place[:-1]) if inherits else _Folder()
        if not markers:
            return folder
        if ".git" in markers and _is_repository(place):
            repository = RepositoryFacts(self._harness.get(Git), Path(place))
            folder = _Folder(repository, len(place), folder.lists, bool(repository.encrypting_filters))
        if ".gitattributes" in markers and b"filter" in _content(place + ".gitattributes"):  # git reads bytes
            folder = replace(folder, filtered=True)
        for name in sorted(markers & IGNORE_FILES):
            folder = replace(folder, lists=(*folder.lists, (name, len(place), _globs(place, name))))
        return folder


def _is_repository(place: str) -> bool:
    """Git is never run behind a symlink, which could lead out of the project."""
    marked = os.path.isfile(place + ".git") or os.path.isfile(place + ".git/HEAD")
    return marked and Path(os.path.realpath(place)) == Path(place)


def _globs(place: str, name: str) -> Globs:
    text = decode(_content(place + name), place + name)
    if name == ".aiexclude" and not text.strip():  # Gemini Code Assist reads an empty one as "everything"
        text = "*"
    try:
        return Globs.from_file(text, any_case=True)
    except DwchError as error:
        raise DwchError(f"{place}{name}: {error}", hint="shorten it") from None


def _content(file: str) -> bytes:
    if not os.path.isfile(file):
        return b""
    if os.path.getsize(file) > MAX_FILE_BYTES:
        raise DwchError(f"{file} is over {MAX_FILE_BYTES >> 20} MiB", hint="shorten it")
    return Path(file).read_bytes()
