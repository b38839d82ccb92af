"""A task that changes `src/` must change `tests/` too.

Copy this to `.harness/conftest.py`.
"""

from dwch.hookspecs import Check, CheckContext, CheckResult


def touches(context: CheckContext, folder: str) -> bool:
    return any(path.startswith(folder) for path in context.changed)


def has_tests(context: CheckContext) -> CheckResult:
    ok = touches(context, "tests/")
    return CheckResult(ok, "" if ok else "src/ changed, but no test did; add one under tests/ that shows the change")


def dwch_verify_checks() -> list[Check]:
    return [Check("tests-with-source", run=has_tests, when=lambda context: touches(context, "src/"))]
