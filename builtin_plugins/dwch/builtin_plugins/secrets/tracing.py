"""Masks know a copy by its original, and take a committed line for public. Both of these can be taken away.

So right after a program, while the disk or the checkpoint has the original, dwch notes which lines have spread.
"""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse

from dwch._support.project_files import content_of
from dwch.builtin_plugins.secrets.candidates import Candidates, is_built, is_env_file
from dwch.builtin_plugins.secrets.copies import Copies, Search
from dwch.builtin_plugins.secrets.encoded import in_encoded
from dwch.builtin_plugins.secrets.environment import values_in
from dwch.builtin_plugins.secrets.lines import stripped_lines
from dwch.builtin_plugins.secrets.lost import LOSS, withhold
from dwch.builtin_plugins.secrets.masks import Found, readings_of, text_of
from dwch.builtin_plugins.secrets.memory import noting, spread_of
from dwch.builtin_plugins.secrets.public import PublicText
from dwch.builtin_plugins.secrets.scanning import FileSearch
from dwch.builtin_plugins.secrets.withheld import Kind, withheld_in
from dwch.hookspecs import MAX_FILE_BYTES, Change, FileChange, Git, Harness, name_some

_MOST_BYTES = 2**26
_MOST_SEARCHED, _SHORTEST_START = 2**21, 2**10
_MOST_NOTED = 2**18  # each search reads the notes

Lines = dict[str, set[str]]
"""By the withheld file that they come from."""


class Destroyed:
    """The withheld files that one program has deleted or overwritten."""

    def __init__(self, harness: Harness, change: Change, ignored: Sequence[str]) -> None:
        self._harness = harness
        self._files = {file.path: file for file in change.files}
        before = {file.path: file.before.content for file in change.files if file.before and not _has_only_grown(file)}
        files = Candidates(
            other_files=[path for path in before if not is_built(path)], built_files=list(filter(is_built, before))
        )
        kinds = list(withheld_in(harness, files, harness.get(Git).tracked(harness.root)))
        kinds += [(path, Kind.IGNORED) for path in ignored if path in before]
        former = {path: _with_values(path, before[path]) for path, _ in kinds}
        self.search = FileSearch(harness, kinds, former=former)
        self._held_data = any(kind is not Kind.LOG for _, kind in kinds)
        self.search.made = {file.path for file in change.files if not file.before}

    def trace_output(self, text: str) -> None:
        self._note(_sources([Copies(self._harness, self.search, PublicText(self._harness))], text))

    def trace_files(self) -> None:
        """Each uncommitted file, as an earlier program may have made the copy."""
        harness, room, public = self._harness, _MOST_BYTES, PublicText(self._harness)
        if self._held_data:  # these are too large to note their lines
            sizes = {path: len(file.after.content) for path, file in self._files.items() if file.after}
            withhold(harness, harness.readable(path for path, size in sizes.items() if size > MAX_FILE_BYTES), LOSS)
        copies = Copies(harness, self.search, public)
        paths = harness.readable({*harness.get(Git).dirty(), *public.bases})
        for path in sorted(paths, key=lambda path: (path not in self._files, public.scripted_since(path) is None)):
            if room > 0 and not public.is_models_work(path):
                room -= len(content := content_of(harness.root / path, MAX_FILE_BYTES))
                self._note(_sources([copies], "\n".join(readings_of(harness, path, content)), path))

    def _note(self, found: Lines) -> None:
        """A line that the original still has needs no note."""
        for source, lines in found.items():
            if after := self._files[source].after:
                lines -= stripped_lines(text_of(after.content))
        _save(self._harness, found, {})


def trace_products(harness: Harness, search: Search, files: Sequence[FileChange]) -> None:
    """A new file is withheld if it is a copy that is too large to search whole, or to note its lines."""
    if not search or search.excess:
        return
    texts, cut = _new_texts(harness, files)
    search.originals("\n".join(texts.values()))  # one pass over the withheld files serves them all
    copies, new = Copies(harness, search, PublicText(harness)), {file.path for file in files if not file.before}
    noted, large, room = Lines(), [], _MOST_NOTED
    for path, text in texts.items():
        found = _sources([copies], text, path)
        length = sum(len(line) for lines in found.values() for line in lines)
        if found and path in new and (length > room or path in cut):
            large.append(path)
            continue
        room -= length
        for source, lines in found.items():
            noted.setdefault(source, set()).update(lines)
    _save(harness, noted, {})
    withhold(harness, large, "a program has copied from a withheld file into these, and they are large")


def trace_commits(harness: Harness, searches: Iterable[Search], commits: Sequence[str], base: str) -> None:
    """The person has not approved them, so they make no line public."""
    if not (searches := list(filter(None, searches))):
        return
    git, listed = harness.get(Git), "\n".join([*commits, ""]).encode()
    versions = list(_versions(git, listed, set(commits)))
    readable = harness.readable({path for _, path in versions})
    public = PublicText(harness, dict.fromkeys(readable, base))
    copies = [Copies(harness, search, public) for search in searches]
    _save(
        harness, _sources(copies, text_of(git.run("rev-list", "--no-walk", "--format=%B", "--stdin", stdin=listed))), {}
    )
    copied = set()
    for path, content in _contents(git, [each for each in versions if each[1] in public.bases]):
        if found := _sources(copies, "\n".join(readings_of(harness, path, content)), path):
            copied.add(path)
            _save(harness, found, {path: base})
    if copied:
        names = name_some(sorted(copied))
        harness.ui.warn(f"a script has committed lines of a withheld file in {names}; take them out before you push")


def _new_texts(harness: Harness, files: Sequence[FileChange]) -> tuple[dict[str, str], set[str]]:
    """What each file has gained, and the files of which that is only the start. The search is slow for a long text."""
    whole = {}
    for file in files:
        before, after = (
            "\n".join(readings_of(harness, file.path, state.content[:MAX_FILE_BYTES])) if state else ""
            for state in (file.before, file.after)
        )
        whole[file.path] = "\n".join(filterfalse(set(before.splitlines()).__contains__, after.splitlines()))
    texts, room = {}, _MOST_SEARCHED
    for done, (path, text) in enumerate(sorted(whole.items(), key=lambda item: len(item[1]))):
        texts[path] = text[: max(room // (len(whole) - done), _SHORTEST_START)]
        room -= len(texts[path])
    return texts, {path for path in texts if len(texts[path]) < len(whole[path])}


def _sources(searches: Sequence[Copies], text: str, path: str = "") -> Lines:
    found: Lines = {}

    def search(text: str, path: str = "") -> list[Found]:
        for source, lines in (each for copies in searches for each in copies.sources(text, path)):
            found.setdefault(source, set()).update(lines)
        return []

    search(text, path)
    in_encoded(text, search)
    return found


def _save(harness: Harness, found: Lines, bases: Mapping[str, str]) -> None:
    known = spread_of(harness).lines if found else {}
    if any(lines.difference(known.get(path, ())) for path, lines in found.items()) or bases:
        with noting(harness) as spread:
            spread.lines |= {path: lines.union(spread.lines.get(path, ())) for path, lines in found.items() if lines}
            spread.bases = {**bases, **spread.bases}


def _has_only_grown(file: FileChange) -> bool:
    return bool(file.before and file.after and file.after.content.startswith(file.before.content))


def _with_values(path: str, content: bytes) -> bytes:
    """A value of a `.env` file is a secret without its line too."""
    if not is_env_file(posixpath.basename(path)):
        return content
    text = text_of(content)
    return "\n".join([text, *values_in(path, text).secret]).encode(errors="replace")


def _versions(git: Git, listed: bytes, commits: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each commit and a path that it changes. A merge, such as a stash, changes what differs from all its parents."""
    commit, options = "", ("-r", "-c", "-z", "--root", "--name-only", "--relative")
    for item in os.fsdecode(git.run("diff-tree", "--stdin", *options, stdin=listed)).split("\0"):
        if item in commits:
            commit = item
        elif item and "\n" not in item:
            yield commit, item


def _contents(git: Git, versions: Sequence[tuple[str, str]]) -> Iterator[tuple[str, bytes]]:
    names = os.fsencode("".join(f"{commit}:./{path}\n" for commit, path in versions))
    room, answers = _MOST_BYTES, git.run("cat-file", "--batch-check", stdin=names).split(b"\n")
    wanted = []
    for (_, path), (*blob, size) in zip(versions, map(bytes.split, answers), strict=False):
        if blob[1:] == [b"blob"] and size.isdigit() and int(size) <= min(room, MAX_FILE_BYTES):
            wanted.append((path, blob[0], int(size)))
            room -= int(size)
    output, end = git.run("cat-file", "--batch", stdin=b"".join(blob + b"\n" for _, blob, _ in wanted)), -1
    for path, _, length in wanted:
        start = output.index(b"\n", end + 1) + 1
        yield path, output[start : (end := start + length)]
