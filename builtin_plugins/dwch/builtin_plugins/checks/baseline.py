"""Failures that the person has declared old: by test where a check names its tests, else by line."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from msgspec import Struct, field, structs, to_builtins

from dwch.builtin_plugins.checks.failure_lines import explain_tests, line_digest, mentions_failure, significant_lines
from dwch.builtin_plugins.checks.settings import BASELINE_FILE
from dwch.hookspecs import (
    CheckResult,
    DwchError,
    Harness,
    Vault,
    convert,
    dump_stored,
    name_some,
    one_line,
    parse_stored,
)

_TIMED_OUT = 124
_LARGEST = 2**28
_SUMMARY = re.compile(
    r"(?<![\w:.,])(\d+) (?:tests? )?(?:failed|failing|failures?|errors?|problems?)\b|(?:failures=|errors=|fail )(\d+)"
)


class KnownFailure(Struct, frozen=True):
    """How one check failed. Lines are kept as digests, for output can hold secrets."""

    code: int | None = None
    tests: list[str] = field(default_factory=list)
    lines: dict[str, int] = field(default_factory=dict)
    tally: int = 0
    causes: dict[str, list[str]] = field(default_factory=dict)
    """By test, the lines that name its error. A baseline of dwch 1.0.0 has none."""


class Baseline:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._path = harness.store / BASELINE_FILE

    def record(self, results: Mapping[str, CheckResult]) -> None:
        known = {}
        for name, result in results.items():
            if result.code == _TIMED_OUT and not result.failed:
                self._harness.ui.warn(f"'{name}' timed out, which a baseline cannot excuse; raise its timeout")
            elif not result.ok:
                known[name] = _as_known(result)
        self._save(known)

    @property
    def recorded(self) -> bool:
        return self._harness.get(Vault).load(self._path, limit=_LARGEST) is not None

    def covers(self, name: str) -> bool:
        return name in self._load()

    def tests(self, name: str) -> set[str]:
        return set(self._load().get(name, KnownFailure()).tests)

    def add(self, name: str, result: CheckResult) -> None:
        """The person has said that a failure is not the task's."""
        new, old = _as_known(result), self._load().get(name, KnownFailure())
        both = KnownFailure(tests=sorted({*old.tests, *new.tests}), causes=old.causes | new.causes)
        self._update(name, both if new.tests else new)

    def forget(self, name: str, passed: Collection[str]) -> None:
        known = self._load().get(name, KnownFailure())
        if (left := set(known.tests).difference(passed)) != set(known.tests):
            causes = {test: lines for test, lines in known.causes.items() if test in left}
            self._update(name, KnownFailure(tests=sorted(left), causes=causes) if left else None)

    def caveats(self, name: str, failed: Mapping[str, str]) -> tuple[str, ...]:
        return _other_causes(self._load().get(name, KnownFailure()), failed)

    def excuse(self, name: str, result: CheckResult) -> tuple[CheckResult, int]:
        """The result without its known failures, and their number."""
        if not (known := self._load().get(name)):
            return result, 0
        if result.ok:
            self._update(name, None)
            return result, 0
        if known.tests:
            self.forget(name, result.passed)
            return _by_test(known, result)
        judged, excused = _by_line(known, result)
        if judged.ok:
            lines = dict(_line_digests(result.output) & Counter(known.lines))
            self._update(name, structs.replace(known, lines=lines, tally=failure_count(result.output)))
        return judged, excused

    def _update(self, name: str, left: KnownFailure | None) -> None:
        """What has passed once must go on passing. A worktree does not count: its work may never be merged."""
        if not self._harness.in_worktree:
            with self._harness.lock():
                others = {other: known for other, known in self._load().items() if other != name}
                self._save(others | {name: left} if left else others)

    def _load(self) -> dict[str, KnownFailure]:
        if (content := self._harness.get(Vault).load(self._path, limit=_LARGEST)) is None:
            return {}
        stored = parse_stored(content, str(self._path)) or {}
        try:
            return convert(stored["checks"], dict[str, KnownFailure], self._path.name)
        except (KeyError, DwchError):
            self._harness.ui.warn(f"{self._path} is damaged, and excuses nothing; `dwch verify --baseline` renews it")
            return {}

    def _save(self, known: Mapping[str, KnownFailure]) -> None:
        self._harness.get(Vault).save(self._path, dump_stored({"checks": to_builtins(known)}))


def _by_test(known: KnownFailure, result: CheckResult) -> tuple[CheckResult, int]:
    old = set(known.tests).intersection(result.failed)
    if not old:
        return result, 0
    new = {test: why for test, why in result.failed.items() if test not in old}
    caveats = (*result.caveats, *_other_causes(known, result.failed))
    return replace(result, ok=not new, failed=new, output=explain_tests(new), caveats=caveats), len(old)


def _other_causes(known: KnownFailure, failed: Mapping[str, str]) -> tuple[str, ...]:
    """The person has excused these tests, so they block nothing. But a new fault may stand in the old one's place."""
    tests = [test for test, lines in known.causes.items() if not _causes(failed.get(test, "")) <= set(lines)]
    return (one_line(f"tests of the baseline fail in another way now: {name_some(tests)}"),) if tests else ()


def _causes(why: str) -> set[str]:
    return set(map(line_digest, filter(mentions_failure, significant_lines(why))))


def _by_line(known: KnownFailure, result: CheckResult) -> tuple[CheckResult, int]:
    if result.failed or result.code != known.code:
        return result, 0
    new = _unknown_lines(known, result.output)
    if len(new) == len(significant_lines(result.output)) > 0:
        return result, 0
    return replace(result, ok=not new, output="\n".join(new)), 1


def _as_known(result: CheckResult) -> KnownFailure:
    if result.failed:
        causes = {test: sorted(_causes(why)) for test, why in result.failed.items()}
        return KnownFailure(tests=sorted(result.failed), causes=causes)
    return KnownFailure(result.code, lines=dict(_line_digests(result.output)), tally=failure_count(result.output))


def new_lines(earlier: str, output: str) -> list[str]:
    return _unknown_lines(_as_known(CheckResult(False, earlier)), output)


def _unknown_lines(known: KnownFailure, output: str) -> list[str]:
    """Any line may tell of a failure, in whatever words. A summary is new only if it counts more failures."""
    unseen, new = Counter(known.lines), []
    more_failures = failure_count(output) > known.tally
    for line in significant_lines(output):
        unseen[key := line_digest(line)] -= 1
        if more_failures if _SUMMARY.search(line) else unseen[key] < 0:
            new.append(line)
    return new


def failure_count(output: str) -> int:
    """The sum of the failures that summary lines count. The rest of such a line changes with each new passing test."""
    return sum(int(before or after) for line in significant_lines(output) for before, after in _SUMMARY.findall(line))


def _line_digests(output: str) -> Counter[str]:
    return Counter(map(line_digest, significant_lines(output)))
