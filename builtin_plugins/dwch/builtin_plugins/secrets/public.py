"""The text of the files that a model may read. A line that they hold is no secret, whatever else holds it."""

import os
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache, cached_property

from dwch._support.encodings import is_utf8
from dwch._support.folders import is_link
from dwch._support.git_paths import folders_above
from dwch._support.git_rules import ignored_among
from dwch._support.notebooks import shown
from dwch._support.project_files import NotTextError, content_of, load_bytes
from dwch._support.stamps import full_status, is_settled
from dwch.builtin_plugins.secrets.authors import Scripted, is_models_work
from dwch.builtin_plugins.secrets.lines import stripped_lines
from dwch.builtin_plugins.secrets.masks import text_of
from dwch.builtin_plugins.secrets.memory import spread_of
from dwch.hookspecs import DwchError, Git, Harness, Vault

_MOST_BYTES = 2**26
_MOST_SEARCHES = 50
_MOST_CHANGED, _LARGEST_CHANGED = 100, 2**17


class PublicText:
    """It reads nothing until it is asked. Git's own search would take ten seconds for a thousand lines on Django."""

    def __init__(self, harness: Harness, bases: Mapping[str, str] | None = None) -> None:
        self._harness = harness
        self._more_bases = bases or {}
        self._began = time.time()
        self._in_head: dict[str, bytes | None] = {}
        self._is_new = cache(self._would_be_added)
        self.is_models_work = cache(lambda path: is_models_work(harness, path, self._committed(path)))

    @cached_property
    def bases(self) -> dict[str, str]:
        """For these files, an earlier commit stands in for HEAD. See `Spread`."""
        return {**self._more_bases, **spread_of(self._harness).bases}

    def lacks(self, lines: Collection[str], is_copy: Callable[[str, str], bool], *, whole: bool = False) -> set[str]:
        """Those that no public file holds. Of a file that has become a copy, only the committed version counts.

        `is_copy` takes a file's path and its text.
        """
        committed, changed = self._texts
        lacking = {line.encode(errors="replace") for line in lines}
        lacking -= committed.holds(lacking, whole)
        for path, present in changed.items():
            held = present.holds(lacking, whole)
            if held and (self.is_models_work(path) or not is_copy(path, present.content.decode())):
                lacking -= held
        return {line for line in lines if line.encode(errors="replace") in lacking}

    def is_changed(self, path: str) -> bool:
        """Whether git would commit something new for that file. One file is compared with HEAD, to spare a scan."""
        if path in self.bases:
            return True
        place = self._harness.root / path
        if not self._harness.in_repository or not os.path.isfile(place):
            return False
        if self._in_head and path not in self._in_head and is_settled(full_status(place.resolve()), self._began):
            return path in self._dirty
        if (committed := self._committed(path)) is None:
            return self._is_new(path)
        return place.stat().st_size != len(committed) or content_of(place, len(committed)) != committed

    def changed_texts(self) -> dict[str, str]:
        """Of the small files that are not committed, unless the model wrote them."""
        harness = self._harness
        paths = harness.readable(self._dirty)[:_MOST_CHANGED] if harness.in_repository else []
        paths = [path for path in paths if not self.is_models_work(path)]
        return {path: text for path in paths if (text := text_of(content_of(harness.root / path, _LARGEST_CHANGED)))}

    def new_files(self) -> list[str]:
        """Those that it was asked about, and that HEAD lacks."""
        return [path for path, content in self._in_head.items() if content is None]

    def scripted_since(self, path: str) -> float | None:
        """See `Scripted.since`."""
        return self._scripted.since(path, self._committed(path)) if path else None

    def uncommitted(self, text: str, path: str) -> set[str]:
        """The lines of a file's text that HEAD's version of it lacks."""
        return stripped_lines(text) - stripped_lines(_in_utf8(self._committed(path) or b"").decode())

    def committed_text(self, path: str) -> str:
        return text_of(shown(path, self._committed(path) or b""))

    def _would_be_added(self, path: str) -> bool:
        """For a file that HEAD lacks. `git status` would take four times as long, as it reads the whole index."""
        git, root = self._harness.get(Git), self._harness.root
        if path in git.tracked(root):
            return True
        folders = [root / folder for folder in folders_above(path)]
        if any(is_link(folder) or os.path.lexists(folder / ".git") for folder in folders):
            return path in git.dirty(path)  # only that tells whether git looks into such a folder
        return not ignored_among(git, root, [path])

    def _committed(self, path: str) -> bytes | None:
        if path and self._harness.in_repository and path not in self._in_head:
            self._in_head[path] = None
            with suppress(DwchError):  # then all of the file counts as new
                git = self._harness.get(Git)
                is_new = os.path.lexists(self._harness.root / path) and path not in git.tracked(self._harness.root)
                base = self.bases.get(path, "" if is_new else "HEAD")
                self._in_head[path] = git.content(path, base) if base else None
        return self._in_head.get(path)

    @cached_property
    def _scripted(self) -> Scripted:
        return Scripted(self._harness)

    @cached_property
    def _dirty(self) -> dict[str, str]:
        return self._harness.get(Git).dirty()

    @cached_property
    def _texts(self) -> "tuple[_Text, dict[str, _Text]]":
        """All that is committed, and each changed file."""
        harness, changed = self._harness, dict[str, _Text]()
        if not harness.in_repository:
            return _Text(b""), changed
        git, room = harness.get(Git), _MOST_BYTES
        dirty, paths = git.dirty() | dict.fromkeys(self.bases, "MD"), harness.readable(git.files())
        vault = harness.find(Vault)
        committed = [os.fsencode("\n".join([*paths, vault.connecting_text() if vault else ""]))]
        for path in sorted(paths, key=lambda path: dirty.get(path) == "??"):
            with suppress(NotTextError):
                if room > 0 and b"\0" not in (content := load_bytes(harness.root, path)):
                    room -= len(content)
                    if path in dirty:
                        changed[path] = _Text(_in_utf8(content))
                    else:
                        committed.append(_in_utf8(content))
        # Committed lines stay public when they move to another file, although a backup may hold them too.
        earlier = [*changed, *harness.readable(path for path, status in dirty.items() if "D" in status)]
        bases = {path: self.bases.get(path, "HEAD") for path in earlier if dirty[path] != "??" and "\n" not in path}
        if names := [f"{base}:./{path}\n" for path, base in bases.items() if base]:
            committed.append(git.run("cat-file", "--batch", stdin=os.fsencode("".join(names))))
        return _Text(b"\n".join(committed)), changed


def _in_utf8(content: bytes) -> bytes:
    return content if is_utf8(content) else text_of(content).encode(errors="replace")


class _Text:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self._holds = cache(content.__contains__)

    def holds(self, lines: set[bytes], whole: bool) -> set[bytes]:
        """Many lines are compared with whole lines. Unless that is all, the shortest are also looked for inside one."""
        held = lines & self._lines if len(lines) > _MOST_SEARCHES else set()
        rest = [] if whole else sorted(lines - held, key=lambda line: (len(line), line))[:_MOST_SEARCHES]
        return held.union(filter(self._holds, rest))

    @cached_property
    def _lines(self) -> set[bytes]:
        return set(map(bytes.strip, self.content.splitlines()))
