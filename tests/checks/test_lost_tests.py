"""A task that removes, deselects or skips a test is committed only with the person's approval."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from checks.helpers import PYTEST, config, judge, module, python, replied, report, suite
from dwch.builtin_plugins.checks.runners.unittest import RUNNER as UNITTEST_RUNNER
from dwch.hookspecs import Change, FileChange, Origin, Verifier

FILES = {"m.py": "X = 1\n", "test_m.py": module(a="assert m.X == 1", b="pass"), "test_n.py": module(c="pass")}


def reasons(verdict):
    assert not verdict.failures
    return sorted({question.reason for each in verdict.reports for question in each.questions})


def test_a_deleted_test_needs_approval(dwch_project):
    project = replied(dwch_project(FILES | suite()), {"m.py": "X = 2\n", "test_m.py": None})
    gone = "tests that are gone or deselected: test_m.py::T::test_a, test_m.py::T::test_b"
    project.run("verify").expect(0, f"the commit needs your approval: {gone}")
    project.run("done").expect(1, gone)
    project.run("done", answers=["y"]).expect(0, "-        assert m.X == 1")


@pytest.mark.parametrize(
    "edit, reason",
    [
        ({"test_m.py": module(b="pass")}, "gone or deselected: test_m.py::T::test_a"),
        ({"test_m.py": module(a="self.skipTest('later')", b="pass")}, "skipped now: test_m.py::T::test_a"),
        ({"test_m.py": FILES["test_m.py"] + "del T.test_a\n"}, "gone or deselected: test_m.py::T::test_a"),
        (
            {"test_m.py": module(b="pass"), "test_o.py": module(a="self.skipTest('later')")},
            "gone or deselected: test_m.py::T::test_a",
        ),
        ({"m.py": "import unittest\nraise unittest.SkipTest\n"}, "skipped now: test_m.py"),
    ],
)
def test_each_way_to_lose_a_test_is_seen(dwch_project, edit, reason):
    assert reasons(judge(dwch_project(FILES | suite()), edit, only="tests")) == [f"tests that are {reason}"]


def test_a_deselected_test_is_seen(dwch_project):
    verdict = judge(dwch_project(FILES | suite(PYTEST)), {"pytest.ini": "[pytest]\naddopts = -k 'not test_a'\n"})
    assert "tests that are gone or deselected: test_m.py::T::test_a" in reasons(verdict)


@pytest.mark.parametrize(
    "edit",
    [
        {"test_m.py": module(a="assert m.X == 1", b="pass", d="pass")},
        {"test_m.py": module(a="assert m.X == 1"), "test_n.py": module(b="pass", c="pass")},
        {"m.py": "X = 1\nY = 2\n"},
    ],
)
def test_adding_and_moving_tests_or_an_old_skip_needs_no_approval(dwch_project, edit):
    skipped = {"test_s.py": module(s="self.skipTest('no server')")}
    assert reasons(judge(dwch_project(FILES | skipped | suite()), edit)) == []


def test_a_test_that_is_only_added_costs_no_question(dwch_project):
    assert reasons(judge(dwch_project(FILES | suite()), {"test_n.py": module(c="pass", d="assert 1")})) == []


def test_a_test_that_is_lost_behind_an_old_crash_is_seen(dwch_project):
    """This runner cannot list tests, so it runs them."""
    runner = replace(UNITTEST_RUNNER, name="runs", order=0, prepare=_without_listing)
    crash = "os._exit(3)"
    files = {"test_m.py": module(a=crash, b="pass", c="pass")} | suite()
    project = dwch_project(files, plugins=[SimpleNamespace(dwch_test_runners=lambda: [runner])])
    (reason,) = reasons(judge(project, {"test_m.py": module(a=crash, c="pass")}, only="tests"))
    assert reason.endswith(": test_m.py::T::test_b")


def _without_listing(run):
    return UNITTEST_RUNNER.prepare(replace(run, selection=replace(run.selection, listing=False)))


def test_an_exit_while_the_tests_load_is_no_pass(dwch_project):
    assert judge(dwch_project(FILES | suite()), {"m.py": "import os\nos._exit(0)\n"}).failures


def test_accepting_a_failure_does_not_approve_a_lost_test(dwch_project):
    assert reasons(judge(dwch_project(FILES | suite()), {"test_m.py": module(b="pass")}, accept=["tests"]))


def test_cases_may_change_but_not_become_fewer(dwch_project):
    def cases(*values):
        return {"test_p.py": f"import pytest\n@pytest.mark.parametrize('n', {values})\ndef test_p(n): ...\n"}

    (reason,) = reasons(judge(dwch_project(cases(1, 2, 3) | suite(PYTEST)), cases(1, 4), only="tests"))
    assert reason.endswith(": test_p.py::test_p[3]")


def test_the_loss_of_the_last_test_is_seen_although_no_suite_is_left(dwch_project):
    project = replied(dwch_project({"test_n.py": FILES["test_n.py"]}), {"test_n.py": None})
    project.run("verify").expect(0, "dwch no longer finds the tests")
    project.run("done").expect(1)


def test_a_deleted_file_of_tests_is_seen_under_any_command(dwch_project):
    project = dwch_project({"tests/a.sh": ""} | config(python("tests", "")))
    harness = project.harness()
    change = Change((FileChange("tests/a.sh", harness.read("tests/a.sh"), None),), Origin.REPLY)
    assert reasons(harness.get(Verifier).run(None, change)) == ["the task deleted tests/a.sh, which may hold tests"]


def test_a_run_with_no_tests_says_so(dwch_project):
    project = replied(dwch_project(suite()), {"m.py": "X = 1\n"})
    project.run("verify").expect(0, "tests: OK (no tests ran)")
    project.run("done").expect(0)
    assert "Not fully verified:\n- tests: no tests ran" in project.git("log", "-1", "--format=%B")
    assert report(judge(project, FILES), "tests").caveats == ()
