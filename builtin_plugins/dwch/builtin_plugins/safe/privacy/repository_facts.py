"""What one repository says of its files: tracked, ignored or encrypted. Git is asked about many files at once."""

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from dwch._support.git_paths import joined, split
from dwch._support.git_rules import ignored_among, rule_settings
from dwch._support.sensitive_names import ENCRYPTING
from dwch.hookspecs import Git


class RepositoryFacts:
    """Paths are relative to `top`. Each answer is kept."""

    def __init__(self, git: Git, top: Path) -> None:
        self._git = git
        self._top = top
        self._ignored: dict[str, bool] = {}
        self._filters: dict[str, str] = {}

    @cached_property
    def tracked(self) -> Collection[str]:
        return self._git.tracked(self._top)

    def ignores(self, path: str) -> bool:
        if path in self.tracked:
            return False
        self.learn_ignored([path])
        return self._ignored[path]

    def encrypting_filter(self, path: str) -> str:
        """The name of the filter that encrypts a file in git, if one does."""
        self.learn_filters([path])
        name = self._filters[path]
        return name if ENCRYPTING.search(name) or name in self.encrypting_filters else ""

    @cached_property
    def encrypting_filters(self) -> frozenset[str]:
        """Those that git's settings define, whatever their names."""
        items = (item.partition("\n") for item in rule_settings(self._git, self._top) if item.startswith("filter."))
        found = (key for key, _, command in items if ENCRYPTING.search(f"{key} {command}"))
        return frozenset(key.removeprefix("filter.").rpartition(".")[0] for key in found)

    def learn_ignored(self, paths: Collection[str]) -> None:
        unknown = [path for path in paths if path not in self.tracked and path not in self._ignored]
        self._ignored.update(dict.fromkeys(self._behind_symlinks(unknown), False))
        if new := [path for path in unknown if path not in self._ignored]:
            ignored = ignored_among(self._git, self._top, new)
            self._ignored.update((path, path in ignored) for path in new)

    def learn_filters(self, paths: Collection[str]) -> None:
        if new := [path for path in paths if path not in self._filters]:
            triples = split(self._git.run("check-attr", "-z", "--stdin", "filter", stdin=joined(new), cwd=self._top))
            self._filters.update(zip(new, triples[2::3], strict=True))

    def _behind_symlinks(self, paths: list[str]) -> list[str]:
        """Git refuses to judge these. The kernel also asks about the places to which they lead."""
        folders = {path.rpartition("/")[0] for path in paths}
        linked = {folder for folder in folders if Path(os.path.realpath(self._top / folder)) != self._top / folder}
        return [path for path in paths if path.rpartition("/")[0] in linked]
