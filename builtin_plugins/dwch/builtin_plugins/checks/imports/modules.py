"""What a module offers and uses, in any language."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache

from dwch.hookspecs import Survey


@dataclass(frozen=True)
class Use:
    source: str
    """The module, as the import spells it."""
    name: str
    """Empty if only the module itself is needed."""
    line: int
    is_attribute: bool = False


@dataclass
class Module:
    names: set[str] = field(default_factory=set)
    hidden: set[str] = field(default_factory=set)
    """The names that a star may not pass on."""
    stars: list[str] = field(default_factory=list)
    """The modules whose names it passes on."""
    is_open: bool = False
    """It may have further names, which only a run would show."""


class Modules(ABC):
    """The modules of one language, before or after a task. An answer is None if reading cannot give it."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.files = set(survey.files)
        self.module = cache(self._read)
        self.uses = cache(self._uses)
        self._has = cache(self.has)

    @abstractmethod
    def parse(self, path: str, source: str) -> Module: ...

    @abstractmethod
    def _uses(self, path: str) -> list[Use]:
        """Without those that may be meant to fail."""

    @abstractmethod
    def mentions(self, path: str, modules: Collection[str]) -> set[str]:
        """The words that a file may take from modules of these names. It is far faster than `uses`."""

    @abstractmethod
    def find(self, importer: str, source: str) -> Sequence[str] | None:
        """The project's files that an import may mean."""

    @abstractmethod
    def may_lie_elsewhere(self, importer: str, source: str, earlier: str) -> bool:
        """Whether something that `find` does not know may stand in for the file that an import meant before."""

    def offers(self, importer: str, use: Use) -> bool | None:
        if not (paths := self.find(importer, use.source)):
            return None if paths is None else False
        answers = {self._has(path, use.name) for path in paths} if use.name else {True}
        return answers.pop() if len(answers) == 1 else None

    def has(self, path: str, name: str, passed: tuple[str, ...] = ()) -> bool | None:
        module = self.module(path)
        if name in module.names:
            return None if passed and name in module.hidden else True
        answers: set[bool | None] = {None} if module.is_open else set()
        for source in module.stars if path not in passed else ():
            found = self.find(path, source)
            answers |= {self.has(each, name, (*passed, path)) for each in found} if found else {None}
        return True if True in answers else None if None in answers else False

    def all_names(self, path: str, passed: tuple[str, ...] = ()) -> set[str]:
        module = self.module(path)
        starred = (each for source in module.stars if path not in passed for each in self.find(path, source) or ())
        return module.names.union(*(self.all_names(each, (*passed, path)) for each in starred))

    def siblings(self, path: str) -> list[str]:
        """The endings of the files on disk that have its name. Git may ignore them."""
        place = self.survey.harness.root / posixpath.splitext(path)[0]
        names = (each.name for each in place.parent.iterdir()) if place.parent.is_dir() else ()
        return [name.removeprefix(place.name) for name in names if name.startswith(f"{place.name}.")]

    def _read(self, path: str) -> Module:
        text, place = self.survey.text(path), self.survey.harness.root / path
        if place.is_symlink() or (not text and place.is_file() and place.stat().st_size):  # it could not be read
            return Module(is_open=True)
        return self.parse(path, text.removeprefix("\ufeff"))
