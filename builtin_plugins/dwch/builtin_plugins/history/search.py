"""Finding the commits that add or remove a text. Git's own `-S` compares bytes, and so knows only one encoding."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from encodings.aliases import aliases

from dwch._support.conventions import ProjectConventions
from dwch._support.encodings import is_utf8
from dwch._support.git_paths import split
from dwch.builtin_plugins.history.differences import compare
from dwch.builtin_plugins.history.repository import Repository
from dwch.hookspecs import FileState, Harness

_COMMITS_AT_ONCE, _BLOBS_AT_ONCE = 100, 200


def changing(harness: Harness, commits: Sequence[str], text: str, paths: Sequence[str]) -> Iterator[str]:
    """A match of bytes is checked against what a model may see, or a search could spell out a secret."""
    repository = Repository(harness)
    counter = _Counter(repository, text)
    for start in range(0, len(commits), _COMMITS_AT_ONCE):
        rows = list(_changed_blobs(repository, commits[start : start + _COMMITS_AT_ONCE], paths))
        counts = counter.of(blob for _, _, *blobs in rows for blob in blobs)
        matches = defaultdict(list)
        for commit, path, old, new in rows:
            if counts[old] != counts[new]:
                matches[commit].append(path)
        for commit, matching in matches.items():
            files = compare(harness, repository.of_commit(commit), matching).change.files
            conventions = ProjectConventions(harness, [file.path for file in files])
            if any(
                _occurrences(text, conventions, file.path, file.before)
                != _occurrences(text, conventions, file.path, file.after)
                for file in files
            ):
                yield commit


class _Counter:
    """How often each blob holds the text's bytes, in any encoding. That is far quicker than reading it as text."""

    def __init__(self, repository: Repository, text: str) -> None:
        self._repository = repository
        self._utf8 = text.encode(errors="replace")
        self._spellings = {self._utf8}
        for encoding in {*aliases.values(), "cp874", "koi8_u"}:  # the two have no alias
            with suppress(LookupError, ValueError):
                self._spellings.add(text.encode(encoding))
        self._counts: dict[str, int] = {}

    def of(self, blobs: Iterable[str]) -> dict[str, int]:
        new = [blob for blob in dict.fromkeys(blobs) if blob not in self._counts]
        self._counts |= dict.fromkeys(new, 0)
        for start in range(0, len(new), _BLOBS_AT_ONCE):
            for blob, content in self._repository.blobs(new[start : start + _BLOBS_AT_ONCE]).items():
                spellings = [self._utf8] if b"\0" not in content and is_utf8(content) else self._spellings
                self._counts[blob] = sum(map(content.count, spellings))
        return self._counts


def _changed_blobs(
    repository: Repository, commits: Sequence[str], paths: Sequence[str]
) -> Iterator[tuple[str, str, str, str]]:
    """Each commit with a path and its two blobs. As in git's search, a merge has none."""
    options = ("--stdin", "--root", "-r", "--raw", "-z", "--no-renames", "--no-abbrev", "--relative")
    places = [path or "." for path in paths]
    items = iter(split(repository.run("diff-tree", *options, "--", *places, stdin="\n".join(commits) + "\n")))
    commit = ""
    for item in items:
        if item.startswith(":"):
            _, _, old, new, _ = item.split()
            yield commit, next(items), old, new
        else:
            commit = item


def _occurrences(text: str, conventions: ProjectConventions, path: str, state: FileState | None) -> int:
    content = conventions.read(path, state.content) if state else None
    return content.string.count(text) if content else 0
