"""Finding, in a program's output, the lines that say why it failed."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from dwch.hookspecs import digest

MAX_LINES = 40
MAX_WIDTH = 240
MAX_TESTS = 5
MAX_CASES = 2

# Banners, progress, passing tests, and stack frames inside a runner.
_NOISE = re.compile(
    r"""^\s*(?:
        [-=_~^⎯ ]*$ | ={3,}\ .*\ ={3,}$ | [.FEsx]+$ | \S*\ ?[.FEsxX]+\ +\[\ *\d+%\]$ | \S+\ (?:PASSED|SKIPPED)\b
      | (?:platform\ \w+\ --|rootdir:|configfile:|testpaths:|plugins:|cachedir:|collect(?:ed|ing)\ )
      | .*\ \.\.\.\ (?:ok|ignored|skipped.*)$ | Ran\ \d+\ tests? | running\ \d+\ tests? | test\ result:\ ok
      | (?:Compiling|Downloading|Downloaded|Finished|Running|Updating|Locking)\ (?:\S+\ v\d|`|unittests|tests/|crates)
      | note:\ .*RUST_BACKTRACE | ===\ (?:RUN|PAUSE|CONT) | ---\ (?:PASS|SKIP) | (?:ok|PASS|[✓✔√])\s
      | >\ \S+@\d | npm\ (?:notice|warn|WARN) | \#\ Subtest: | (?:\#\ |ℹ\ )?duration_ms
      | (?:at\ )?.*\(node:[\w/]+:\d+:\d+\)$ | at\ .*(?:node_modules|node:internal|/rustc/)
      | \d+:\ <?(?:core|std|__rustc|fn)\b
    )""",
    re.VERBOSE,
)
# A line that states a failure itself.
_CAUSE = re.compile(
    r"""^E\ {3} | ^\s*[\w.]*(?:Error|Exception)\b(?::|\ \[|$) | \berror(?:\[\w+\]|\ TS\d+)?: | \bpanic(?::|ked\ at)
      | ^\s*\S+\.\w+:\d+(?::\d+)?:\ (?!note:|warning:|in\ ) | ^\s*\d+:\d+\s+error\b | ^\[timed\ out
      | ^\s*(?:FAIL:|ERROR:|---\ FAIL|not\ ok\b|[●✖✕×]\ )""",
    re.VERBOSE,
)
_MENTION = re.compile(r"\b(?:fail(?:s|ed|ures?)?|errors?|fatal|assert\w*|expected)\b", re.IGNORECASE)
# Of pytest's long report: the test, the failing statement, the explanation, the places, and the summary.
_PYTEST = re.compile(r"E {3}|> {3}|_{3,} .+ _{3,}$|\S+:\d+:(?: \w+| in \S+|)$|(?:FAILED|ERROR) |\[timed out")
_VARYING = re.compile(r"\S*[/\\](?:[Tt]e?mp|var/folders)[/\\]\S*|0x[0-9a-f]+|\(?\b\d[\d.,]*(?: ?[mµn]?s\b)?\)?")


def without_colours(output: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", output)


def significant_lines(output: str) -> list[str]:
    lines = (_clipped(line.rstrip()) for line in output.split("\n"))
    return [line for line in lines if not _NOISE.match(line)]


def line_digest(line: str) -> str:
    """A line less what differs from run to run: times, counts, line numbers, addresses, temporary paths."""
    return digest(" ".join(_VARYING.sub("", line).split()))[:16]


def mentions_failure(line: str) -> bool:
    return bool(_CAUSE.search(line) or _MENTION.search(line))


def explain(output: str, limit: int = MAX_LINES) -> str:
    lines = significant_lines(output)
    if any(line.startswith("E   ") for line in lines):
        lines = [line for line in lines if _PYTEST.match(line)]
    if len(lines) <= limit:
        return "\n".join(lines) or _clipped(output.strip().rpartition("\n")[2])
    causes = [index for index, line in enumerate(lines) if _CAUSE.search(line)]
    mentions = [index for index, line in enumerate(lines) if _MENTION.search(line)]
    return _gather(lines, causes or mentions, limit)


def explain_tests(failed: Mapping[str, str]) -> str:
    """The first few failures in full, one for each distinct cause, and the names of the next."""
    distinct: dict[str, str] = {}
    for test in varied(failed, most_cases=MAX_CASES):
        distinct.setdefault(failed[test], test)
    shown = dict(list(distinct.items())[:MAX_TESTS])
    room = max(MAX_LINES // max(len(shown), 1), 12)
    parts = [f"FAILED {test}\n{explain(why, room)}".rstrip() for why, test in shown.items()]
    if rest := [test for test in failed if test not in shown.values()]:
        parts.append(f"and {len(rest)} more: {', '.join(rest[:MAX_TESTS])}{', …' if rest[MAX_TESTS:] else ''}")
    return "\n".join(parts)


def varied(tests: Iterable[str], most_cases: float = math.inf) -> list[str]:
    """The first case of each parametrized test, then the second of each, and so on."""
    seen: Counter[str] = Counter()
    ranks = {}
    for test in tests:
        function = test.partition("[")[0] if test.endswith("]") else test
        seen[function] += 1
        ranks[test] = seen[function]
    return sorted((test for test in ranks if ranks[test] <= most_cases), key=ranks.__getitem__)


def _clipped(line: str) -> str:
    """Never inside a word: half a credential could no longer be recognised and masked."""
    return line if len(line) <= MAX_WIDTH else re.sub(r"[\w+/=.-]+$", "", line[:MAX_WIDTH]) + "…"


def _gather(lines: Sequence[str], anchors: Sequence[int], limit: int) -> str:
    """The first anchors with the lines around them, and the end of the output. With no anchor it is all end."""
    last = len(lines) - 1
    nearby = [anchor + offset for anchor in anchors for offset in (0, 1, 2, -1, -2, 3, 4, 5, 6, 7)]
    end = range(last, last - (5 if anchors else limit), -1)
    wanted = dict.fromkeys(index for index in (last, *nearby, *end) if 0 <= index <= last)
    kept = sorted(list(wanted)[:limit])
    after_gaps = {index for index in kept if index and index - 1 not in kept}
    return "\n".join(f"…\n{lines[index]}" if index in after_gaps else lines[index] for index in kept)
