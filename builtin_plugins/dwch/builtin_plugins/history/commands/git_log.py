"""`dwch git log`."""

import re
from itertools import islice
from typing import Annotated

from typer import Option

from dwch.builtin_plugins.history import arguments
from dwch.builtin_plugins.history.commits import PLAIN_LOG, describe
from dwch.builtin_plugins.history.differences import compare
from dwch.builtin_plugins.history.repository import Repository
from dwch.builtin_plugins.history.search import changing
from dwch.hookspecs import Harness, Outcome

_USAGE = "git log [-n N] [-p] [--stat] [-S TEXT] [--grep TEXT] [--author NAME] [--since DATE] [REV] [PATH...]"
_COUNT = re.compile(r"-([0-9]{1,9})")
_USUAL, _MOST = 20, 200
_USUAL_WITH_FILES, _MOST_WITH_FILES = 5, 20
_SEARCHED = 2000  # commits; a search of a whole large history would take minutes


def log(
    harness: Harness,
    words: arguments.Words = None,
    count: Annotated[int, Option("--max-count", "-n", min=0, help="How many commits to list.")] = 0,
    patch: Annotated[bool, Option("--patch", "-p", help="Show each commit's diff.")] = False,
    stat: arguments.Stat = False,
    text: Annotated[str, Option("-S", metavar="TEXT", help="Only commits that add or remove this text.")] = "",
    grep: Annotated[str, Option(metavar="TEXT", help="Only commits whose message holds this text.")] = "",
    author: Annotated[str, Option(metavar="NAME", help="Only this author's commits.")] = "",
    since: Annotated[str, Option("--since", "--after", metavar="DATE", help="Only later commits.")] = "",
    until: Annotated[str, Option("--until", "--before", metavar="DATE", help="Only earlier commits.")] = "",
    follow: Annotated[bool, Option("--follow", help="Follow one file through its renames.")] = False,
    every: Annotated[bool, Option("--all", help="Look at all branches and tags.")] = False,
    no_merges: Annotated[bool, Option("--no-merges", help="Leave out merges.")] = False,
    oneline: Annotated[bool, Option("--oneline", help="Leave out the bodies of the messages.")] = False,
) -> Outcome:
    repository, words = Repository(harness), words or []
    count = next((int(match[1]) for match in map(_COUNT.fullmatch, words) if match), count)
    given = arguments.parse(harness, [word for word in words if not _COUNT.fullmatch(word)], _USAGE)
    count = min(count or _USUAL_WITH_FILES, _MOST_WITH_FILES) if patch or stat else min(count or _USUAL, _MOST)

    values = {"grep": grep, "author": author, "since": since, "until": until}
    options = [f"--{name}={value}" for name, value in values.items() if value]
    options += ["--follow" if follow else "--no-follow", *(["--no-merges"] if no_merges else [])]
    starts = [*given.commits, *map("".join, given.ranges), *(["--branches", "--tags", "--remotes"] if every else [])]
    paths = [path or "." for path in given.paths]
    if not paths and not (harness.root / ".git").exists():  # the project is a folder of a larger repository
        paths = ["."]
    options += ["--format=%H", "-i", "-F", f"-n{_SEARCHED if text else count}"]
    commits = repository.words(*PLAIN_LOG, *options, *(starts or [repository.commit("HEAD")]), "--", *paths)
    notes = [f"[only the latest {_SEARCHED:,} commits were searched]"] if text and len(commits) == _SEARCHED else []
    if text and commits:
        commits = list(islice(changing(harness, commits, text, given.paths), count))

    entries = describe(repository, commits, bodies=not oneline and len(commits) <= _USUAL_WITH_FILES)
    for place, commit in enumerate(commits if patch or stat else ()):
        comparison = compare(harness, repository.of_commit(commit), given.paths)
        entries[place] += f"\n{comparison.diff() if patch else comparison.summary()}".rstrip() + "\n"
    shown = "\n".join([*(entries or ["no commits match"]), *notes])
    return Outcome(shown, data={"commits": commits}, style="diff" if patch else "plain", next="dwch git show REV")
