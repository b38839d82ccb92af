"""The terms of every file that a model may see."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from dwch.builtin_plugins.context.ranking.corpus import Corpus
from dwch.builtin_plugins.context.ranking.documents import Document, SpanTable, by_code, exact


class Contents(Protocol):
    """What is too large to load for every file."""

    def text(self, path: str) -> bytes:
        """In UTF-8. It is empty if the file cannot be read any more."""

    def tables(self, paths: Sequence[str]) -> Mapping[str, SpanTable]: ...


@dataclass(frozen=True)
class Index:
    documents: Corpus
    contents: Contents
    skipped: dict[str, str]
    """The reason, by path. An environment is one entry."""
    newly_skipped: bool = False
    """Some of the skipped files were seen for the first time."""

    @property
    def sources(self) -> dict[str, Document]:
        return self.documents.sources

    @property
    def tests(self) -> dict[str, Document]:
        return self.documents.tests

    def definers(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The source files that define each of the names."""
        found: dict[str, list[str]] = {}
        terms = {exact(name): name for name in names}
        if wanted := by_code(terms):
            for path, document in self.sources.items():
                for term in document.defined.counts(wanted):
                    found.setdefault(terms[term], []).append(path)
        return found

    def users(self, terms: Iterable[str]) -> dict[str, list[str]]:
        """The source files that hold each of the terms."""
        found: dict[str, list[str]] = {}
        if wanted := by_code(terms):
            for path, document in self.sources.items():
                for term in document.body.counts(wanted):
                    found.setdefault(term, []).append(path)
        return found
