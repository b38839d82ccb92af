"""Real changes to try the choice of context on, and the index of each one's parent, read from git with no checkout.

A case is a goal, a commit, and the lines of that commit which the change then touched. A file of cases has one JSON
object a line: {"id", "repo": "owner/name", "base": commit, "goal": text, "spans": {path: [[first, last], ...]}}.
"""

import json
import posixpath
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from dwch.builtin_plugins.context import content
from dwch.builtin_plugins.context.outlines.languages import GRAMMARS
from dwch.builtin_plugins.context.ranking import history
from dwch.builtin_plugins.context.ranking.corpus import Corpus
from dwch.builtin_plugins.context.ranking.documents import Document, SpanTable
from dwch.builtin_plugins.context.ranking.goal import Goal
from dwch.builtin_plugins.context.ranking.index import Index
from dwch.builtin_plugins.context.ranking.roles import Role, role_of, split_environments
from dwch.builtin_plugins.context.ranking.scores import Focus, Ranking

OUTLINERS = {suffix: grammar for grammar in GRAMMARS for suffix in grammar.suffixes}
ROUTINE = re.compile(r"\b(bump|release|version|deps|revert|merge|lint|format|typos?|review)\b|^v?\d", re.IGNORECASE)
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? ", re.MULTILINE)
MOST_FILES = 8
FEWEST_WORDS = 4
ISSUE_IMPORTANCE = 3  # a message of a commit is written after the change, so it is less like a goal


@dataclass(frozen=True)
class Case:
    id: str
    base: str
    goal: str
    spans: dict
    tests: tuple = ()
    """The test files that existed, and that the change touched."""
    importance: float = 1
    """In fitting."""

    @property
    def goals(self):
        """The goal, and its first line alone, since most people type no more."""
        return list(dict.fromkeys([self.goal.strip(), self.goal.strip().partition("\n")[0]]))


class Repository:
    """It only reads. Each version of a file is indexed once, however many commits hold it."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.name = self.folder.parent.name if self.folder.name in ("repo", ".git") else self.folder.name
        self.cases = []
        self._documents, self._tables, self._histories = {}, {}, {}
        self._reader = None

    def git(self, *args):
        return subprocess.run(["git", *args], cwd=self.folder, check=True, capture_output=True).stdout

    def blob(self, name):
        """Empty if the clone lacks it."""
        pipe = subprocess.PIPE
        self._reader = self._reader or subprocess.Popen(
            ["git", "cat-file", "--batch"], cwd=self.folder, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        self._reader.stdin.write(f"{name}\n".encode())
        self._reader.stdin.flush()
        size = self._reader.stdout.readline().split()[-1]
        return self._reader.stdout.read(int(size) + 1)[:-1] if size.isdigit() else b""

    def ranking(self, case, goal, weights):
        index = self.index(case.base)
        return Ranking(index, self.history(case.base), Goal(goal, index.documents.own_name), Focus(), weights)

    def history(self, commit):
        if commit not in self._histories:
            self._histories[commit] = history.parse(self.git(*history.LOG, commit))
        return self._histories[commit]

    def index(self, commit):
        rows = (row.split(maxsplit=4) for row in self.git("ls-tree", "-rlz", commit).decode().split("\0")[:-1])
        blobs = {
            path: blob
            for mode, _, blob, size, path in rows
            if mode.startswith("100") and size.isdigit() and int(size) <= content.MAX_BYTES
        }
        paths = [path for path in split_environments(tuple(blobs))[0] if not content.skipped_for_name(path)]
        documents = {path: self._document(path, blobs[path]) for path in paths}
        return Index(Corpus({path: each for path, each in documents.items() if each}), Contents(self, blobs), {})

    def table(self, path, blob):
        if (path, blob) not in self._tables:
            text = self.blob(blob)
            self._tables[path, blob] = SpanTable.pack(role_of(path, text, OUTLINERS), text, outline(path, text))
        return SpanTable(self._tables[path, blob])

    def _document(self, path, blob):
        if (path, blob) not in self._documents:
            text, packed = self.blob(blob), b""
            if b"\0" not in text and not content.skipped_for_content(path, text):
                role = role_of(path, text, OUTLINERS)
                packed = Document.pack(role, text, outline(path, text) if role is Role.SOURCE else ())
            self._documents[path, blob] = packed
        return Document(blob, packed) if (packed := self._documents[path, blob]) else None

    def add_commits(self, number):
        """The latest small commits become cases. The message is the goal, and routine work is left out."""
        for record in self.git("log", "--no-merges", "-2000", "--format=%x00%H %P%n%B").decode().split("\0")[1:]:
            hashes, _, message = record.partition("\n")
            commit, _, parent = hashes.partition(" ")
            subject = message.partition("\n")[0]
            if parent and len(subject.split()) >= FEWEST_WORDS and not ROUTINE.search(subject):
                self.cases += self._case(commit, parent, message)
            if len(self.cases) == number:
                break
        return self

    def _case(self, commit, parent, message):
        diff = self.git("diff", "-U0", "--no-renames", "--diff-filter=M", parent, commit).decode(errors="replace")
        changed = {
            found[1]: [[max(1, int(first)), max(1, int(first) + max(int(count or 1), 1) - 1)] for first, count in hunks]
            for part in diff.split("\ndiff --git ")
            if (found := re.search(r"^--- a/(.+)", part, re.MULTILINE)) and (hunks := HUNK.findall(part))
        }
        roles = {path: role_of(path, b"", OUTLINERS) for path in changed}
        # Tests and documents go with a change of the source. They are its subject only if it says so.
        wanted = [path for path in changed if roles[path] is Role.SOURCE]
        wanted = wanted or [path for path in changed if Goal(message).is_about(roles[path])]
        wanted = [path for path in wanted if not content.skipped_for_name(path)]
        tests = tuple(path for path in changed if roles[path] is Role.TEST and path not in wanted)
        is_small = wanted and len(changed) <= MOST_FILES
        return [Case(commit[:10], parent, message, {path: changed[path] for path in wanted}, tests)] if is_small else []


@dataclass(frozen=True)
class Contents:
    repository: Repository
    blobs: dict

    def __post_init__(self):
        object.__setattr__(self, "_texts", {})

    def text(self, path):
        if path not in self._texts:
            self._texts[path] = self.repository.blob(self.blobs[path])
        return self._texts[path]

    def tables(self, paths):
        return {path: self.repository.table(path, self.blobs[path]) for path in paths}


def outline(path, text):
    grammar = OUTLINERS.get(posixpath.splitext(path)[1].lower())
    return grammar(text) if grammar else ()


def read_cases(file, clones):
    """The repositories of a file of cases. `clones` holds each as `name`, `owner+name` or `owner+name/repo`."""
    repositories = {}
    for row in map(json.loads, Path(file).read_text(encoding="utf-8").splitlines()):
        flat, name = row["repo"].replace("/", "+"), row["repo"].partition("/")[2]
        folder = next(each for each in (clones / flat / "repo", clones / flat, clones / name) if each.is_dir())
        repository = repositories.setdefault(folder, Repository(folder))
        repository.cases.append(Case(row["id"], row["base"], row["goal"], row["spans"], importance=ISSUE_IMPORTANCE))
    return list(repositories.values())
