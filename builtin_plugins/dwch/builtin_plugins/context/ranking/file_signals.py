"""The evidence that a piece of work needs a file. Each signal gives a value from 0 to about 1, by path."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import TypeVar

from dwch.builtin_plugins.context.ranking import mentions, words
from dwch.builtin_plugins.context.ranking.documents import OPTIONS, by_code
from dwch.builtin_plugins.context.ranking.goal import Goal
from dwch.builtin_plugins.context.ranking.history import Commit
from dwch.builtin_plugins.context.ranking.index import Index
from dwch.builtin_plugins.context.ranking.roles import Role, subject

Key = TypeVar("Key")
Values = dict[str, float]

SATURATION = 1.2  # BM25's k1
LENGTH_PENALTY = 0.7  # BM25's b


class FileSignals:
    def __init__(self, index: Index, commits: Sequence[Commit], goal: Goal) -> None:
        self._index, self._commits, self._goal = index, commits, goal
        self._wanted = by_code(goal.terms)
        documents = index.documents.with_terms
        self.hits = {path: hits for path, each in documents.items() if (hits := each.body.counts(self._wanted))}
        """How often each file holds each term of the goal."""
        frequency = Counter(term for hits in self.hits.values() for term in hits)
        self.rarity = {term: rarity(files, len(index.documents)) for term, files in frequency.items()}
        self.mentions = mentions.paths(index, goal.text)

    @cached_property
    def evidence(self) -> dict[str, Values]:
        """The signals by which this goal points to a file."""
        goal = self._goal
        matches = self._bm25(goal.terms)
        return {
            "words": matches,
            "title": self._bm25(goal.title_terms),
            "rare_words": self._bm25({term: goal.terms[term] * value for term, value in self.rarity.items()}),
            "definitions": self._definitions(),
            "name": self._names(),
            "scope": self._scope(),
            "defines": defining(self._index, goal.names),
            "defines_title": defining(self._index, goal.title_names),
            "named": {each.path: 1 for each in self.mentions},
            "options": self._options(),
            "tests": self._through_tests(matches),
            "commits": self._similar_commits(),
        }

    @cached_property
    def priors(self) -> dict[str, Values]:
        """The signals that only tell apart the files to which it points."""
        roles = self._index.documents.by_role
        asked = [values for role, values in roles.items() if self._goal.is_about(role)]
        return {
            **{role.name.lower(): values for role, values in roles.items() if role is not Role.SOURCE},
            "role_asked_for": {path: 1 for values in asked for path in values},
            "folder": self._folders(),
            "size": self._index.documents.sizes,
        }

    def _bm25(self, query: Mapping[str, float]) -> Values:
        weights = {term: query.get(term, 0) * value for term, value in self.rarity.items()}
        documents, usual, values = self._index.documents, self._index.documents.usual_length, {}
        for path, hits in self.hits.items():
            half = SATURATION * (1 + LENGTH_PENALTY * (documents[path].length / usual - 1))
            if total := sum([weights[term] * n / (n + half) for term, n in hits.items()]):
                values[path] = total
        return relative(values, self._index.sources)

    def _definitions(self) -> Values:
        """The words of the title in the names that a file defines."""
        title = self._goal.title_terms
        wanted = by_code(title)
        return relative(
            {
                path: sum(title[term] * self.rarity.get(term, 0) * n / (n + 1) for term, n in hits.items())
                for path, each in self._index.sources.items()
                if (hits := each.defined.counts(wanted))
            }
        )

    def _names(self) -> Values:
        """A rare word in a file's name counts, and so does the share of the name that the goal covers."""
        query = {term: weight / 2 for term, weight in self._goal.terms.items() if weight >= 1}
        whole_words = [term for term in query if term in self._goal.title_terms and query[term] >= 1 and len(term) > 2]
        starts, stems = {term[:size] for term in whole_words for size in range(3, len(term))}, tuple(whole_words)
        documents = self._index.documents
        by_name, terms_of, size = documents.by_name, documents.terms_of_names, len(documents)
        # One abbreviates the other: `config` and `configuration`.
        akin = {term for term in set().union(*terms_of.values()) if term in starts or term.startswith(stems)}
        values: Values = {path: 0.2 for name, terms in terms_of.items() if terms & akin for path in by_name[name]}
        wanted = set(query)
        matched = {name: found for name, terms in terms_of.items() if (found := terms & wanted)}
        shared = Counter(term for name, terms in matched.items() for term in terms for _ in by_name[name])
        for name, found in matched.items():
            value = sum(min(1, query[term]) * math.log(1 + size / shared[term], 1 + size) for term in found)
            value *= 0.5 + len(found) / len(terms_of[name])
            values |= dict.fromkeys(by_name[name], min(value, 2) / 2)
        return values

    def _scope(self) -> Values:
        """The files that bear the name with which the goal opens, or else lie in a folder of that name."""
        named = {words.whole(word) for word in re.split(r"[./, ]", self._goal.scope)} & self._goal.terms.keys()
        return {
            path: 1 if own_term(path) in named else 0.5
            for path in (self._index.sources if named else ())
            if not named.isdisjoint([own_term(path), *map(words.whole, path.split("/")[:-1])])
        }

    def _folders(self) -> Values:
        terms = self._goal.terms
        weight = cache(lambda name: terms.get(words.whole(name), 0) * self.rarity.get(words.whole(name), 0))
        folders = self._index.documents.by_folder
        values = {folder: value for folder in folders if (value := sum(map(weight, folder.split("/"))))}
        return {path: math.log1p(value) / 2 for folder, value in values.items() for path in folders[folder]}

    def _options(self) -> Values:
        """Where the options of the command line are declared, if the goal is about one."""
        wanted = by_code([OPTIONS])
        return {
            path: count / (count + 3)
            for path, each in (self._index.sources.items() if self._goal.options else ())
            if (count := each.defined.counts(wanted).get(OPTIONS))
        }

    def _through_tests(self, matches: Values) -> Values:
        """A test describes behaviour in a goal's words, which the code under test may lack."""
        best: Values = defaultdict(float)
        for path, value in matches.items():
            if self._index.documents[path].role == Role.TEST:
                best[own_term(path)] = max(best[own_term(path)], value)
        return relative({path: best[term] for path in self._index.sources if (term := own_term(path)) in best})

    def _similar_commits(self) -> Values:
        """The files that commits with a similar subject changed."""
        title, commits = self._goal.title_terms, self._commits
        shared = [words.of(commit.subject) & title.keys() for commit in commits]
        frequency, most = Counter(term for terms in shared for term in terms), len(commits)
        totals: Values = defaultdict(float)
        for age, (commit, terms) in enumerate(zip(commits, shared, strict=True)):
            likeness = sum(title[term] * math.log(1 + most / frequency[term], 1 + most) for term in terms)
            for path in commit.paths if terms else ():
                totals[path] += likeness**2 * 0.995**age / math.sqrt(len(commit.paths))
        return self._code({path: math.log1p(total) for path, total in totals.items()})

    def _code(self, values: Values) -> Values:
        """A changelog, or a project's one large test file, changes with everything."""
        documents, roles = self._index.documents, (Role.SOURCE, Role.AUXILIARY)
        return {path: value for path, value in values.items() if path in documents and documents[path].role in roles}


def rarity(holders: int, total: int) -> float:
    """BM25's weight for a term that so many files or spans hold."""
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5))


def relative(values: Mapping[Key, float], among: Collection[Key] = ()) -> dict[Key, float]:
    """As shares of the best, so that a long goal and a short one give values of one size."""
    best = max((value for key, value in values.items() if key in among), default=0) or max(values.values(), default=0)
    return {key: min(1.2, value / best) for key, value in values.items() if value}


def defining(index: Index, names: Iterable[str]) -> Values:
    """A name that many files define says little about any of them."""
    totals: Values = defaultdict(float)
    for paths in index.definers(names).values():
        for path in paths:
            totals[path] += 1 / len(paths)
    return {path: total / (total + 1) for path, total in totals.items()}


def neighbours(index: Index, paths: Collection[str]) -> Values:
    """The source files that these refer to, or that refer to these. An import names a file in every language."""
    names = by_code(map(own_term, index.sources))
    outgoing = {term for path in paths for term in index.documents[path].body.counts(names)}
    incoming = set(map(own_term, paths))
    users, most = index.users(outgoing | incoming), len(index.sources) + 1
    strength = {term: math.log(1 + most / (1 + len(files)), 1 + most) for term, files in users.items()}
    values = {path: strength.get(term, 1) for path in index.sources if (term := own_term(path)) in outgoing}
    for term in incoming:
        values |= {path: max(values.get(path, 0), strength[term]) for path in users.get(term, ())}
    return {path: value for path, value in values.items() if path not in paths}


def own_term(path: str) -> str:
    """The term by which other files refer to this one."""
    return words.whole(subject(path))
