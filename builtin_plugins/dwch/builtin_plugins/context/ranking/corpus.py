"""All documents of a project, and what follows from them for any goal. A loop keeps it until a document changes."""

import math
from collections import Counter, defaultdict
from functools import cached_property

from dwch.builtin_plugins.context.ranking import words
from dwch.builtin_plugins.context.ranking.documents import Document
from dwch.builtin_plugins.context.ranking.roles import Role, subject


class Corpus(dict[str, Document]):
    """By path. Change neither it nor its properties."""

    def work_out(self) -> None:
        for name, member in vars(Corpus).items():
            if isinstance(member, cached_property):
                getattr(self, name)

    @cached_property
    def sources(self) -> dict[str, Document]:
        return {path: document for path, document in self.items() if document.role == Role.SOURCE}

    @cached_property
    def tests(self) -> dict[str, Document]:
        return {path: each for path, each in self.items() if each.role == Role.TEST and each.length}

    @cached_property
    def with_terms(self) -> dict[str, Document]:
        return {path: document for path, document in self.items() if document.length}

    @cached_property
    def own_name(self) -> frozenset[str]:
        """The terms of the top folder that holds most of the source, if there are many files to tell apart."""
        folders = Counter(path.removeprefix("src/").partition("/")[0] for path in self.sources)
        return frozenset(words.whole(name) for name, files in folders.items() if files > max(10, len(self.sources) / 2))

    @cached_property
    def by_role(self) -> dict[Role, dict[str, float]]:
        """Each role's paths, as a signal."""
        roles: dict[Role, dict[str, float]] = {role: {} for role in Role}
        for path, document in self.items():
            roles[Role(document.role)][path] = 1
        return roles

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self:
            by_name[subject(path)].append(path)
        return by_name

    @cached_property
    def terms_of_names(self) -> dict[str, frozenset[str]]:
        return {name: words.of(name) for name in self.by_name}

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        by_folder = defaultdict(list)
        for path in self:
            by_folder[path.rpartition("/")[0]].append(path)
        return by_folder

    @cached_property
    def usual_length(self) -> float:
        documents = (self.sources or self).values()
        return max(1, sum(each.length for each in documents) / (len(documents) or 1))

    @cached_property
    def sizes(self) -> dict[str, float]:
        """Each file's length against the usual one, as a signal."""
        return {path: min(1.5, math.log1p(4 * each.length / self.usual_length) / 3) for path, each in self.items()}
