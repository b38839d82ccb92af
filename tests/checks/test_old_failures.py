"""Failures that were there before a task are found with no command, and nothing new hides behind them."""

import re
import sys
from types import SimpleNamespace

import pytest

from checks.helpers import PYTEST, UNITTEST, config, judge, module, python, replied, report, suite
from dwch.builtin_plugins.checks.blame import earlier_copy
from dwch.builtin_plugins.checks.blame.causes import cause_of
from dwch.builtin_plugins.checks.blame.earlier import Earlier
from dwch.builtin_plugins.checks.blame.values import have_changed, values_of
from dwch.builtin_plugins.processes import capture
from dwch.hookspecs import DwchError, FileState, SuiteResult, Task, TestRunner
from support import file

RED = {"m.py": "X = 1\n", "test_m.py": module(old="assert m.X < 0", small="assert m.X < 5")}
GOOD, BAD = {"m.py": "X = 2\n"}, {"m.py": "X = 9\n"}
ECHO = python("tests", "print(open('said').read()); raise SystemExit(1)")


def test_only_the_new_failure_reaches_the_model_and_the_old_one_does_not_block(dwch_project):
    project = replied(dwch_project(RED | suite(PYTEST) | {"test_broken.py": "import missing\n"}), BAD)
    project.run("verify").expect(1)
    assert "assert 9 < 5" in project.clipboard
    assert "test_old" not in project.clipboard and "missing" not in project.clipboard
    project.apply(file("m.py", "X = 2\n")).expect(0)
    project.run("verify").expect(0, "tests: OK (1 passed; old failures: 2; old failures have other values now")
    project.run("done").expect(0)


def test_the_persons_files_and_repository_are_not_touched(dwch_project):
    project = dwch_project(RED | suite())
    project.write(GOOD | {"mine.txt": "only copy"})

    def stamps():
        paths = (path for path in project.root.rglob("*") if path.is_file() and "dwch" not in path.parts)
        return {path: path.stat().st_mtime_ns for path in paths if path.name != "m.py"}

    before = stamps()
    assert report(judge(project, {"m.py": "X = 3\n"}), "tests").excused == 1
    assert stamps() == before


def test_an_old_crash_does_not_hide_the_tests_after_it(dwch_project):
    project = dwch_project(RED | suite() | {"test_m.py": module(a="os._exit(3)", b="assert m.X < 5")})
    assert "test_b" in judge(project, BAD).failures[0].excerpt
    project.write({"m.py": "X = 1\n"})
    passed = report(judge(project, GOOD), "tests")
    assert (passed.ok, passed.tests, passed.excused) == (True, 1, 1)


def test_a_failure_in_the_part_of_an_output_that_is_left_out_is_not_passed_over(dwch_project, monkeypatch):
    def parse(run, ran):
        failed = dict.fromkeys(re.findall(r"FAIL (\w+)", ran.output), "error")
        return SuiteResult(failed=failed, passed=frozenset({"fine"}))

    monkeypatch.setattr(capture, "_WHOLE_BYTES", 40_000)
    runner = TestRunner("lines", lambda _: (), order=0, recognises=lambda *_: True, parse=parse)
    noise = "noise\n" * 10_000
    project = dwch_project(
        {"said": "FAIL old\n"} | config(ECHO), plugins=[SimpleNamespace(dwch_test_runners=lambda: [runner])]
    )
    with pytest.raises(DwchError, match="keeps other tests from running"):
        judge(project, {"said": f"FAIL old\n{noise}FAIL new\n{noise}"})


def test_a_file_that_no_longer_loads_is_new(dwch_project):
    project = dwch_project(RED | suite() | {"m.py": "X = Y = 1\n", "test_n.py": "from m import Y\n"})
    (failure,) = judge(project, GOOD).failures
    assert "FAILED test_n.py" in failure.excerpt


def test_a_gate_over_the_whole_run_does_not_hide_behind_an_old_failure(dwch_project):
    gate = "import m\ndef pytest_sessionfinish(session):\n    session.testsfailed += m.X == 2\n"
    (failure,) = judge(dwch_project(RED | suite(PYTEST) | {"conftest.py": gate}), GOOD).failures
    assert failure.excerpt.startswith("FAILED (a requirement of the whole run)")


def test_a_new_failure_is_found_behind_many_old_ones(dwch_project):
    tests = module(**{f"a{number}": "assert False" for number in range(30)}, z="assert m.X < 5")
    (failure,) = judge(dwch_project(RED | suite() | {"test_m.py": tests}), BAD).failures
    assert failure.excused == 30 and "test_z" in failure.excerpt and "test_a" not in failure.excerpt


def test_a_test_that_failed_only_after_another_is_old(dwch_project):
    tests = module(a="m.LEFT = 1", b="assert not hasattr(m, 'LEFT')")
    assert report(judge(dwch_project(RED | suite() | {"test_m.py": tests}), GOOD), "tests").excused == 1


def test_a_report_that_leaves_out_a_failure_hides_nothing(dwch_project):
    xml = '<testsuite><testcase name="a"><failure/></testcase><testcase name="b"/></testsuite>'
    code = f"open('junit.xml', 'w').write({xml!r}); print(open('said').read()); raise SystemExit(1)"
    project = dwch_project({"said": "", "n": "", **config(python("tests", code, junit="junit.xml"))})
    assert not judge(project, {"n": "1"}).failures
    assert judge(project, {"said": "Error: cannot load c.js"}).failures[0].excerpt == "Error: cannot load c.js"


def test_an_ignored_file_from_before_the_task_is_in_the_copy_but_a_newer_one_is_not(dwch_project):
    tests = module(old="import made; assert made.N == m.X < 0", built="assert not os.path.exists('out/bad')", ok="pass")
    project = dwch_project(RED | suite() | {"test_m.py": tests, ".gitignore": "made.py\nout\n"})
    project.write({"made.py": "N = 1\n"})
    replied(project, GOOD).write({"out/bad": ""})
    project.run("verify").expect(1, "old failures: 1")
    assert "test_built" in project.clipboard


def test_code_that_is_installed_in_place_is_taken_from_the_copy(dwch_project):
    project = dwch_project({"lib/m.py": "X = 1\n", "test_m.py": RED["test_m.py"]} | suite())
    project.env["PYTHONPATH"] = str(project.root / "lib")
    assert "test_small" in judge(project, {"lib/m.py": "X = 9\n"}).failures[0].excerpt


def test_a_copy_that_imports_the_tasks_code_excuses_nothing(dwch_project):
    project = dwch_project({"lib/m.py": "X = 1\n"} | suite())
    project.write({"test_m.py": f"import sys; sys.path.insert(0, {str(project.root / 'lib')!r})\n{RED['test_m.py']}"})
    project.commit("Add tests")
    replied(project, {"lib/m.py": "X = 9\n"}).run("verify").expect(2, "still import lib", "test_small")
    assert project.clipboard == ""


@pytest.mark.parametrize(
    "goal, options",
    [
        ("Make test_old pass", []),
        ("Fix the failing test", []),
        ("修复失败的测试", []),
        ("Fix this", ["--run", "git grep -h test_old"]),
    ],
)
def test_an_old_failure_that_the_task_is_about_is_not_passed_over(dwch_project, goal, options):
    project = replied(dwch_project(RED | suite()), GOOD, goal, *options)
    project.run("verify").expect(1, "failed before the task too, but the task")
    assert "FAILED test_m.py::T::test_old" in project.clipboard


def test_a_test_that_the_person_has_just_written_is_not_passed_over(dwch_project):
    project = dwch_project({"m.py": "X = 1\n"} | suite())
    project.write(RED)
    replied(project, GOOD).run("verify").expect(1, "uncommitted edits of yours")


def test_the_person_is_asked_once_about_a_test_that_fails_in_another_way(dwch_project):
    tests = module(ok="pass", old="raise OSError('one' if m.X == 1 else 'other')")
    project = replied(dwch_project(RED | suite() | {"test_m.py": tests}), GOOD)
    project.run("verify", answers=["stop"]).expect(2, "but in another way", "OSError: other")
    assert project.clipboard == ""
    project.run("verify", answers=["model"]).expect(1)
    assert "Should this task" not in project.run("verify", answers=[]).expect(1).stderr


@pytest.mark.parametrize("goal, code", [("Make the change", 2), ("Make test_old pass", 1)])
def test_with_nobody_to_ask_the_model_gets_only_the_unclear_test_that_the_task_is_about(dwch_project, goal, code):
    other_way = "raise OSError('one' if m.X == 1 else 'other')"
    project = replied(dwch_project(RED | suite() | {"test_m.py": module(old=other_way, far=other_way)}), GOOD, goal)
    project.run("verify").expect(code, "but in another way")
    assert ("test_old" in project.clipboard) == (code == 1) and "test_far" not in project.clipboard


def test_a_program_that_names_no_tests_is_the_persons_call_and_that_is_remembered(dwch_project):
    project = replied(dwch_project({"said": "error: old\n"} | config(ECHO)), GOOD)
    project.run("verify", answers=["old"]).expect(0, "in the same way", "it fails, as it did before the task")
    project.run("done").expect(0)
    assert "Not fully verified:\n- tests: it fails" in project.git("log", "-1", "--format=%B")
    replied(project, BAD).run("verify").expect(0, "old failures: 1")
    project.apply(file("said", "error: old\nerror: new\n"), "--force").expect(0)
    project.run("verify", answers=[]).expect(1)
    assert "error: new" in project.clipboard and "error: old" not in project.clipboard


@pytest.mark.parametrize("goal, code", [("Make the change", 2), ("Fix the failing tests", 1)])
def test_with_nobody_to_ask_such_a_failure_reaches_the_model_only_if_the_task_is_about_it(dwch_project, goal, code):
    project = replied(dwch_project({"said": "error: old\n"} | config(ECHO)), GOOD, goal)
    project.run("verify").expect(code, "it failed before the task too")
    assert ("error: old" in project.clipboard) == (code == 1)


def test_a_suite_that_could_not_load_before_is_the_persons_problem(dwch_project):
    project = replied(dwch_project(RED | suite() | {"test_m.py": "import missing\n"}), GOOD)
    project.run("verify").expect(2, "no test passes", "No module named 'missing'", "--accept-failing tests")
    assert project.clipboard == ""
    project.run("done", "--accept-failing", "tests").expect(0)


def test_so_is_a_conftest_that_could_not_load_before(dwch_project):
    project = dwch_project(RED | suite(PYTEST) | {"conftest.py": "import missing\n"})
    with pytest.raises(DwchError, match=r"(?s)in the same way.*No module named 'missing'"):
        judge(project, GOOD)


def test_a_script_that_the_task_added_has_no_past(dwch_project):
    project = replied(dwch_project(suite([sys.executable, "t.py"])), {"t.py": "raise SystemExit(2)\n"})
    assert "before the task" not in project.run("verify").expect(1).stderr


def test_after_a_new_error_is_mended_the_old_ones_are_still_the_persons_call(dwch_project):
    project = replied(dwch_project({"said": "error: old\n"} | config(ECHO)), {"said": "error: old\nerror: new\n"})
    project.run("verify", answers=[]).expect(1)
    project.apply(file("said", "error: old\n") + file("m.py", "X = 1\n"), "--force").expect(0)
    project.run("verify", answers=["old"]).expect(0)


def test_related_tests_that_never_loaded_make_the_pass_partial(dwch_project):
    files = {"test_m.py": "import missing\n", "test_other.py": module(ok="pass")}
    (caveat,) = report(judge(dwch_project(RED | suite() | files), GOOD), "tests").caveats
    assert caveat == "tests of the changed code fail, and are not counted: test_m.py"


def test_a_second_attempt_is_judged_without_a_copy(dwch_project, monkeypatch):
    project = replied(dwch_project(RED | suite()), BAD)
    project.run("verify").expect(1)
    monkeypatch.delattr(earlier_copy, "make")
    project.apply(file("m.py", "X = 8\n")).expect(0)
    project.run("verify").expect(1)
    assert "assert m.X < 5" in project.clipboard


def test_a_build_error_in_the_tasks_file_needs_no_copy(dwch_project, monkeypatch):
    broken = SuiteResult(failed={"(build)": "error: mismatched types\n --> m.py:1:5"}, incomplete=True)
    runner = TestRunner("own", lambda _: [], order=0, recognises=lambda *_: True, parse=lambda *_: broken)
    project = dwch_project({"said": ""} | config(ECHO), plugins=[SimpleNamespace(dwch_test_runners=lambda: [runner])])
    monkeypatch.delattr(earlier_copy, "make")
    assert judge(project, GOOD).failures[0].excerpt.startswith("FAILED (build)\nerror: mismatched types")


@pytest.mark.parametrize(
    "body",
    [
        "assert m.X < 5\n        assert m.X < 0",
        "for n in 0, 5:\n            with self.subTest(n): assert m.X < n",
    ],
    ids=["an earlier assertion", "one more case"],
)
def test_a_new_failure_inside_a_test_that_failed_before_is_not_old(dwch_project, body):
    project = dwch_project(RED | suite() | {"test_m.py": module(ok="pass", old=body)})
    with pytest.raises(DwchError, match="in another way"):
        judge(project, BAD)


@pytest.mark.parametrize(
    "runner, body",
    [
        (PYTEST, "assert m.X == 100"),
        (UNITTEST, "self.assertEqual('a' * m.X, 'b')"),
        (UNITTEST, "raise OSError(f'{m.X} at {time.time()}')"),
    ],
    ids=["a number", "a text", "beside a time"],
)
def test_an_old_failure_with_another_value_makes_the_pass_partial(dwch_project, runner, body):
    project = dwch_project(RED | suite(runner) | {"test_m.py": module(ok="pass", old=body)})
    passed = report(judge(project, GOOD), "tests")
    assert passed.ok and passed.caveats == ("old failures have other values now: test_m.py::T::test_old",)


def test_values_that_vary_anyway_cost_no_caveat(dwch_project):
    tests = module(
        ok="pass",
        time="assert False, time.time()",
        second="assert False, int(time.time())",
        port="raise OSError(f'port {os.getpid()} is taken')",
        address="assert False, object()",
        token="self.assertEqual(os.urandom(8).hex(), 'a')",
        place="raise OSError(os.getcwd())",
    )
    passed = report(judge(dwch_project({"m.py": "X = 1\n", "test_far.py": tests} | suite()), GOOD), "tests")
    assert passed.excused == 6 and not passed.caveats


@pytest.mark.parametrize(
    "message, changed",
    [
        ("Error: expect(received).toBe(expected)\n\nExpected: 100\nReceived: @", True),
        ("assertion `left == right` failed\n  left: @\n right: 100", True),
        ("    a_test.go:3: got @, want 2", True),
        ("    a_test.go:@: got 1, want 2\n--- FAIL: TestA (0.0@s)", False),
        ("Error: no\n> @ | f(@)\n    at f@ (/p/m.js:@:1)", False),
        ('  File "m.py", line @, in f\n    return g(@)\nOSError: no', False),
        ("    x = @\n>   assert f()\nE   assert '/home/@...a.txt' == <A at 0x@>", False),
    ],
)
def test_the_values_of_a_failure_are_not_its_places_or_its_source(message, changed):
    before, now = (values_of(message.replace("@", value)) for value in "15")
    assert have_changed((before, before), (now, now)) == changed


CASE = "    a_test.go:2: got 1, want 2\n"


@pytest.mark.parametrize(
    "before, now, is_old",
    [
        (CASE, "    a_test.go:3: got 7, want 2\n", True),
        (CASE * 2, "    a_test.go:3: got 1, want 2\n", True),
        (CASE, CASE, False),
        (CASE, "    a_test.go:3: got 1, want 2\n" * 2, False),
        ("Error: 1\n at f (/p/b.test.js:2:1)", "Error: 2\n at f (/p/b.test.js:2:1)", True),
        ("Error: 1\n at f (/p/b.test.js:2:1)", "Error: 1\n at f (/p/b.test.js:1:1)", False),
        ("panicked at src/lib.rs:9:5:\nassertion failed", "panicked at src/lib.rs:8:5:\nassertion failed", False),
    ],
)
def test_a_cause_holds_the_failing_statement_even_if_that_has_moved(before, now, is_old):
    def cause(why, content):
        return cause_of(SuiteResult(failed={"t": why}), "t", {"pkg/a_test.go": FileState(content)})

    assert (cause(now, b"added\none\ntwo\n") <= cause(before, b"one\ntwo\n")) == is_old


def test_a_harmless_new_line_does_not_stand_for_an_old_failure(dwch_project):
    project = dwch_project({"said": "error: old\n"} | config(ECHO))
    task = Task(id="a", title="Fix the tests")
    lines = (
        judge(project, {"said": "dist/a-Bx.js 3 kB\nerror: old\n"}, task, only="tests").failures[0].excerpt.split("\n")
    )
    assert "error: old" in lines and "before the task too" in lines[-2] and lines[-1] == "dist/a-Bx.js 3 kB"


def test_an_id_that_holds_the_projects_path_is_found_in_the_copy(dwch_project):
    tests = (
        "import os, pytest\n@pytest.mark.parametrize('p', [os.getcwd() + '/a', 'b'])\ndef test_p(p): assert p == 'b'\n"
    )
    passed = report(judge(dwch_project({"test_far.py": tests} | suite(PYTEST)), GOOD), "tests")
    assert (passed.ok, passed.excused, passed.questions) == (True, 1, ())


@pytest.mark.parametrize(("condition", "code"), [("not os.path.exists('dev.db')", 2), ("m.X == 1", 1)])
def test_a_test_that_the_copy_skips_is_the_models_only_if_the_task_made_it_run(dwch_project, condition, code):
    tests = module(ok="pass", db=f"{condition} and self.skipTest(''); open('dev.db', 'w').close(); assert False")
    project = dwch_project(RED | suite() | {"test_m.py": tests, ".gitignore": "*.db\n"})
    replied(project, GOOD).write({"dev.db": ""})
    project.run("verify").expect(code, "test_db")
    assert bool(project.clipboard) == (code == 1)


def test_a_failing_test_that_the_task_added_to_a_file_needs_one_copy(dwch_project, monkeypatch):
    monkeypatch.delattr(Earlier, "with_the_task")
    project = dwch_project({"test_m.py": module(ok="pass")} | suite())
    assert "test_new" in judge(project, {"test_m.py": module(ok="pass", new="assert False")}).failures[0].excerpt
