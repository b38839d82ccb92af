import pytest

from checks.helpers import PYTEST, config, judge, python, report
from dwch.hookspecs import DwchError, Verifier

OLD = "def test_old():\n    assert 'ancient' == 'fault'\n"
NEW = "def test_new():\n    total = 1 + 1\n    assert total == 3\n"
# Stands for any runner: it copies the report that the test has prepared.
JUNIT = python("suite", "t = open('cases').read(); open('junit.xml', 'w').write(t); raise SystemExit('<fail' in t)")
ECHO = python("tool", "print(open('said').read()); raise SystemExit(1)")


def cases(**results):
    inner = "".join(f'<testcase classname="c" name="{name}">{body}</testcase>' for name, body in results.items())
    return {"cases": f"<testsuites><testsuite>{inner}</testsuite></testsuites>"}


def with_baseline(dwch_project, files):
    project = dwch_project(files)
    assert project.harness().get(Verifier).baseline().failures
    return project


def test_pytest_is_excused_test_by_test_even_where_it_would_stop_early(dwch_project):
    files = {"test_a.py": OLD, "test_broken.py": "import missing_module\n"}
    project = with_baseline(dwch_project, files | config({"name": "tests", "command": [*PYTEST, "-x"]}))
    known = report(judge(project), "tests")
    assert (known.ok, known.excused, known.output) == (True, 2, "")

    worse = report(judge(project, {"test_z.py": NEW}), "tests")
    assert not worse.ok and "assert 2 == 3" in worse.excerpt
    assert not any(word in worse.excerpt + worse.output for word in ("ancient", "test_old", "missing_module"))


@pytest.mark.parametrize("value, is_other", [("98", False), ("[][0]", True)])
def test_another_error_in_an_excused_test_makes_the_pass_partial(dwch_project, value, is_other):
    tests = "import a\ndef test_a():\n    assert a.f() == 100\ndef test_b(): pass\n"
    files = {"a.py": "def f():\n    return 99\n", "test_a.py": tests}
    project = with_baseline(dwch_project, files | config({"name": "tests", "command": PYTEST}))
    found = report(judge(project, {"a.py": f"def f():\n\n    return {value}\n"}), "tests")
    assert found.ok
    assert ("tests of the baseline fail in another way now: test_a.py::test_a" in found.caveats) == is_other


def test_a_test_that_has_passed_is_no_longer_excused(dwch_project):
    bad, suite = '<failure message="boom"/>', config(JUNIT | {"junit": "*.xml"})
    project = with_baseline(dwch_project, cases(a=bad, b=bad, c=bad) | suite)
    assert not judge(project, cases(a="", b="<skipped/>", c=bad)).failures
    assert judge(project, cases(a=bad, b=bad, c=bad)).failures[0].excerpt == "FAILED c::a\nboom"


def test_an_old_report_excuses_nothing(dwch_project):
    project = with_baseline(dwch_project, cases(a="<failure/>") | config(JUNIT | {"junit": "junit.xml"}))
    (project.root / "cases").unlink()
    assert "FileNotFoundError" in judge(project).failures[0].excerpt


def test_other_programs_are_excused_line_by_line(dwch_project):
    project = with_baseline(dwch_project, {"said": "a.ts(3,1): error TS2304: no 'old'\ntook 5ms"} | config(ECHO))
    moved = "a.ts(9,1): error TS2304: no 'old'\ntook 1.2s"
    assert not judge(project, {"said": moved}).failures
    (failure,) = judge(project, {"said": moved + "\nb.ts(1,1): error TS2304: no 'new'"}).failures
    assert "'new'" in failure.excerpt and "'old'" not in failure.output


@pytest.mark.parametrize("line", ["error: new", "total: want 1, got 2"])
def test_a_new_line_counts_in_any_words_and_at_any_depth(dwch_project, line):
    chatter = "building a module\n" * 3000
    project = with_baseline(dwch_project, {"said": f"error: old\n{chatter}{chatter}"} | config(ECHO))
    (failure,) = judge(project, {"said": f"error: old\n{chatter}{line}\n{chatter}"}).failures
    assert failure.excerpt.endswith(line) and "error: old" not in failure.excerpt


def test_a_summary_line_counts_only_by_its_failures(dwch_project):
    project = with_baseline(dwch_project, {"said": "FAIL a.test.js\nSuites: 1 failed, 1 total"} | config(ECHO))
    assert not judge(project, {"said": "FAIL a.test.js\nSuites: 1 failed, 1 passed, 2 total"}).failures
    assert judge(project, {"said": "FAIL a.test.js\nSuites: 2 failed, 2 total"}).failures


def test_a_line_that_has_gone_is_no_longer_excused(dwch_project):
    both = "test a ... FAILED\ntest b ... FAILED"
    project = with_baseline(dwch_project, {"said": both} | config(ECHO))
    assert not judge(project, {"said": "test a ... ok\ntest b ... FAILED (3 ms)"}).failures
    assert judge(project, {"said": both}).failures[0].excerpt == "test a ... FAILED"


def test_a_program_with_no_known_wording_must_say_nothing_new(dwch_project):
    project = with_baseline(dwch_project, {"said": "one is wrong"} | config(ECHO))
    assert not judge(project).failures
    (failure,) = judge(project, {"said": "one is wrong\ntwo is wrong"}).failures
    assert failure.excerpt.endswith("its output are new:\ntwo is wrong") and "one" not in failure.excerpt


def test_a_check_that_has_passed_is_no_longer_excused(dwch_project):
    project = with_baseline(dwch_project, {"n": "1"} | config(python("t", "raise SystemExit(int(open('n').read()))")))
    assert [bool(judge(project, {"n": n}).failures) for n in "101"] == [False, False, True]


def test_a_timeout_is_never_excused(dwch_project):
    project = with_baseline(dwch_project, config(python("hang", "import time; time.sleep(60)", timeout=0.1)))
    assert judge(project).failures


def test_a_damaged_baseline_excuses_nothing_and_a_newer_one_is_refused(dwch_project):
    project = with_baseline(dwch_project, {"said": ""} | config(ECHO))
    stored = project.harness().store / "baseline.json"
    stored.write_text("{")
    project.run("check", "tool").expect(1, "is damaged")
    stored.write_text('{"version": 2}')
    with pytest.raises(DwchError, match="newer dwch"):
        judge(project)
