import os
import py_compile
import sys

import pytest

from checks.helpers import checks, config, judge, python, report
from dwch.hookspecs import Check, CheckResult, DwchError, Git, PhaseKind, Task

ASKED = Task(id="t", title="t", kind=PhaseKind.ASK)
FAIL = "raise SystemExit(3)"


def test_all_checks_run_in_order_and_only_required_ones_block(dwch_project):
    project = dwch_project(config(python("z", FAIL), python("y", FAIL, required=False), python("x", "")))
    verdict = judge(project)
    assert [(each.name, each.code) for each in verdict.reports] == [("compile", 0), ("z", 3), ("y", 3), ("x", 0)]
    assert [each.name for each in verdict.failures] == ["z"]
    assert verdict.fingerprint == project.harness().get(Git).fingerprint()


def test_planning_commands_replace_the_others(dwch_project):
    project = dwch_project(config(python("code", ""), planning_commands=[python("docs", "")]))
    planning = judge(project, task=Task(id="planning", title="", kind=PhaseKind.PLANNING))
    assert report(planning, "docs") and not report(planning, "code")
    asked = judge(project, task=ASKED)
    assert report(asked, "code") and not report(asked, "docs")


def test_entries_may_share_a_name(dwch_project):
    unnamed = {"command": python("", "")["command"]}
    verdict = judge(dwch_project(config(unnamed, unnamed, python("compile", ""))))
    assert [each.name for each in verdict.reports] == ["compile", "unnamed", "unnamed-2", "compile-2"]


def test_slow_checks_wait_for_the_others(dwch_project):
    project = dwch_project(config(python("slow", "", slow=True), python("quick", FAIL)))
    verdict = judge(project)
    assert verdict.skipped == ("slow",) and not report(verdict, "slow")
    assert judge(project, accept=["quick"]).reports[-1].name == "slow"
    assert [each.name for each in judge(project, only="slow").reports] == ["slow"]
    with pytest.raises(DwchError, match="did you mean 'quick'"):
        judge(project, only="quik")


def test_a_timeout_is_a_failure(dwch_project):
    verdict = judge(dwch_project(config(python("hang", "import time; time.sleep(60)", timeout=0.1))))
    assert (verdict.failures[0].code, verdict.failures[0].excerpt) == (124, "[timed out after 0.1 s]")


@pytest.mark.parametrize("command", [["no-such-tool"], [sys.executable, "-m", "no_such_tool"]])
def test_a_check_that_cannot_start_is_the_persons_problem(dwch_project, command):
    project = dwch_project(config({"name": "t", "command": command}))
    project.run("check", "t").expect(2, "check 't': cannot start", "install it")
    assert project.clipboard == ""


@pytest.mark.parametrize(
    "entry, cause",
    [
        ({"command": "pytest -q"}, "Expected `array`"),
        ({"command": []}, "is empty"),
        ({"command": ["x"], "timeout": 0}, "above 0"),
        ({"command": ["x"], "junit": "/report.xml"}, "relative"),
    ],
)
def test_a_bad_entry_is_named(dwch_project, entry, cause):
    dwch_project(config(entry)).run("check", "compile").expect(2, "verify.commands", cause)


@pytest.mark.parametrize(
    "check, cause",
    [
        (Check("bad", lambda _: 1 / 0), "ZeroDivisionError"),
        (Check("bad", lambda _: sys.exit(0)), "SystemExit"),
        (Check("bad", lambda _: True), "must return CheckResult"),
        (Check("bad", lambda _: CheckResult(True), when=lambda _: 1 / 0), "ZeroDivisionError"),
    ],
)
def test_a_faulty_check_has_failed(dwch_project, check, cause):
    (failure,) = judge(dwch_project(plugins=checks(check))).failures
    assert failure.code == 1 and cause in failure.excerpt


def test_a_subtree_check_sees_only_its_own_paths(dwch_project):
    seen = Check("seen", lambda ctx: CheckResult(True, " ".join(ctx.changed)), subtree="api")
    project = dwch_project(plugins=checks(seen))
    assert report(judge(project, {"api/a.txt": "", "api2/b.txt": ""}), "seen").output == "api/a.txt"
    assert not report(judge(project, {"api2/b.txt": "b"}), "seen")


def test_a_checks_products_are_named_and_do_not_spoil_the_verdict(dwch_project):
    project = dwch_project(config(python("log", "open('run.log', 'a').write('x')")))
    verdict = judge(project)
    assert verdict.touched == ("run.log",) and project.read("run.log") == "x"
    assert verdict.fingerprint == project.harness().get(Git).fingerprint()


@pytest.mark.parametrize("rewritten, failures", [("x = 1", []), ("x = (", ["compile"])])
def test_what_a_check_rewrites_is_judged_again(dwch_project, rewritten, failures):
    project = dwch_project(config(python("format", f"open('a.py', 'w').write({rewritten!r})")))
    verdict = judge(project, {"a.py": "x=1"})
    assert verdict.touched == ("a.py",)
    assert [each.name for each in verdict.failures][:1] == failures
    assert verdict.fingerprint == project.harness().get(Git).fingerprint()


def test_content_that_never_settles_is_not_vouched_for(dwch_project):
    project = dwch_project({"a.txt": "", **config(python("grow", "open('a.txt', 'a').write('x')"))})
    assert judge(project).fingerprint != project.harness().get(Git).fingerprint()


def test_stale_bytecode_cannot_hide_an_edit(dwch_project):
    project = dwch_project({"m.py": "X = 1\n", ".gitignore": "*.pyc"})
    project.write(config(python("t", "import m; raise SystemExit(m.X)")))
    source = project.root / "m.py"
    py_compile.compile(str(source), invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    then = source.stat()
    project.write({"m.py": "X = 0\n"})
    os.utime(source, ns=(then.st_atime_ns, then.st_mtime_ns))
    project.run("check", "t", "m.py").expect(0)
    assert not list(project.root.rglob("*.pyc"))
