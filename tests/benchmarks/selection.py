"""How often `dwch map --for` finds a file that a real commit changed, beside plain BM25.

    python tests/benchmarks/selection.py REPOSITORY... [--commits 100]

Each commit's subject is the goal, and its parent is checked out. A hit is a changed source file among the first
three. dwch is tried with the parent's history, and again with none. The repository itself is only read.
"""

from __future__ import annotations

import argparse
import math
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from dwch.testing import Project

SOURCE = re.compile(r"\.(py|[jt]sx?|go|rs|java|[ch]|cc|[ch]pp|sh)$")
TEST = re.compile(r"(^|/)(tests?|__tests__)/|(^|/)test_|[_.](test|spec)\.")
MODIFIED = re.compile(r":100\d+ .* M\t(.+)")  # a regular file, and no submodule
MOST_FILES = 10
FIRST = 3


def is_source(path: str) -> bool:
    return bool(SOURCE.search(path)) and not TEST.search(path)


def commits(project: Project) -> Iterator[tuple[str, str, set[str]]]:
    """The parent, subject and modified source files of each small commit, newest first."""
    log = project.git("log", "--no-merges", "--no-renames", "--raw", "--format=%x00%P %s", "FETCH_HEAD")
    for record in log.split("\0")[1:]:
        heading, *lines = filter(None, record.split("\n"))
        parent, _, subject = heading.partition(" ")
        changed = {found[1] for line in lines if (found := MODIFIED.fullmatch(line)) and is_source(found[1])}
        if parent and subject and changed and len(lines) <= MOST_FILES:
            yield parent, subject, changed


def split(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", text)]


def bm25(project: Project, goal: str) -> list[str]:
    """Over the paths and text of the source files alone, with identifiers split into words."""
    files = (project.root / path for path in project.git("ls-files", "-z").split("\0") if is_source(path))
    names = {file.relative_to(project.root).as_posix(): file for file in files if file.is_file()}
    bags = {path: Counter(split(f"{path} {file.read_text('utf-8', 'replace')}")) for path, file in names.items()}
    usual = sum(bag.total() for bag in bags.values()) / len(bags)
    scores = dict.fromkeys(bags, 0.0)
    for word in set(split(goal)):
        holders = [path for path, bag in bags.items() if word in bag]
        rarity = math.log(1 + (len(bags) - len(holders) + 0.5) / (len(holders) + 0.5))
        for path in holders:
            times = bags[path][word]
            scores[path] += rarity * times / (times + 1.2 * (0.25 + 0.75 * bags[path].total() / usual))
    return sorted(scores, key=lambda path: -scores[path])


def dwch(project: Project, goal: str) -> list[str]:
    return [file["path"] for file in project.run("map", ".", f"--for={goal}", "--json").expect(0).json["files"]]


def measure(repository: Path, limit: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.git("fetch", "--quiet", "--update-shallow", str(repository.resolve()), "HEAD")
        hits: Counter[str] = Counter()
        cases = list(islice(commits(project), limit))
        for parent, subject, changed in cases:
            project.git("checkout", "--quiet", "--force", "--detach", parent)
            found = {"BM25": bm25(project, subject), "dwch": dwch(project, subject)}
            project.git("checkout", "--quiet", "--orphan", "no-history")
            found["dwch without history"] = dwch(project, subject)
            hits.update({name: not changed.isdisjoint(paths[:FIRST]) for name, paths in found.items()})
    rates = ", ".join(f"{name} {number / len(cases):.0%}" for name, number in hits.items())
    return f"{repository.name}: {len(cases)} commits; {rates}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--commits", type=int, default=100)
    arguments = parser.parse_args()
    for each in arguments.repositories:
        print(measure(each, arguments.commits), flush=True)
