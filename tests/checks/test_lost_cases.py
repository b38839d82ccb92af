"""Generated tests that vanish after an edit of ordinary source need the person's approval."""

import shutil
from types import SimpleNamespace

import pytest

from checks.helpers import PYTEST, UNITTEST, judge, module, replied, report, suite
from dwch.builtin_plugins.checks.blame import earlier_copy, lost_cases
from dwch.builtin_plugins.checks.blame.lost_cases import summed_up
from dwch.hookspecs import DwchError

TESTS = """import m, unittest
class T(unittest.TestCase): ...
for name in m.FORMATS:
    setattr(T, f"test_{name}", lambda self: None)
"""


def formats(*names):
    return {"m.py": f"FORMATS = {list(names)}\n"}


FILES = formats("json", "xml") | {"test_m.py": TESTS} | suite()
SLICED = "['csv', 'xml'].slice(0, 1)"  # only a run can tell that this is shorter


def lost(project, edit):
    verdict = judge(project, edit, only="tests")
    assert not verdict.failures
    return [question.reason.partition(": ")[2] for question in report(verdict, "tests").questions]


@pytest.mark.parametrize(
    "test, expected",
    [
        ("t.py::T::test_a[x::y-[1]]", "t.py::T::test_a"),
        ("t.py::T::test_a", ""),
        ("t.py::T::test_a_0_xml", "t.py"),
        ("t.js::reads > a (short) text", ""),
        ("t.js::reads > xml", "t.js"),
        ("example.org/a::TestRead/xml/empty", "example.org/a::TestRead"),
        ("example.org/a::TestRead", ""),
        ("a.ReadTest::reads(String)[2]", "a.ReadTest::reads"),
        ("a.ReadTest::[2] xml", "a.ReadTest::"),
        ("a.ReadTest::reads()", ""),
        ('A.Tests::Reads(kind: "xml")', "A.Tests::Reads"),
        ("a/doc::src/lib.rs - read #2", ""),
    ],
)
def test_which_tests_are_generated(test, expected):
    assert lost_cases.family(test, lambda _: "class T: def test_a(): 'reads', 'a (short) text'") == expected


def test_an_emptied_list_is_seen_behind_the_skip_that_pytest_leaves(dwch_project):
    tests = "import m, pytest\n@pytest.mark.parametrize('n', m.FORMATS)\ndef test_p(n): ...\n"
    project = dwch_project(formats("xml") | {"test_m.py": tests} | suite(PYTEST))
    assert lost(project, formats()) == ["test_m.py::test_p[xml]"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize("shorter", [SLICED, "['csv']"])
def test_a_runner_that_cannot_list_runs_the_earlier_cases(dwch_project, shorter):
    tests = "for (const name of require('./m.js')) require('node:test')(`reads ${name}`, () => {})\n"
    sources = {"m.js": "module.exports = ['csv', 'xml']", "m.test.js": tests, "n.test.js": tests}
    project = dwch_project(sources | suite(["node", "--test"]))
    expected = ", ".join(f"{name}.test.js::reads xml" for name in "mn")
    assert set(lost(project, {"m.js": f"module.exports = {shorter}"})) == {expected}


def test_a_task_that_begins_where_the_last_ended_needs_a_copy_only_if_cases_are_lost(dwch_project, monkeypatch):
    project = replied(dwch_project(FILES), formats("json", "yaml"))
    project.run("verify").expect(0)
    project.run("done").expect(0)
    with monkeypatch.context() as patch:
        patch.delattr(earlier_copy, "make")
        replied(project, formats("json", "yaml", "csv")).run("verify").expect(0)
    project.run("done").expect(0)
    assert lost(project, formats("json", "csv")) == ["test_m.py::T::test_yaml"]


@pytest.mark.parametrize("then", [("status",), ("commit", "-qam", "By hand")])
def test_a_case_that_the_person_has_added_since_counts(dwch_project, then):
    project = dwch_project(FILES)
    assert lost(project, formats("json", "yaml")) == []
    project.git("commit", "-qam", "Other values")
    project.write(formats("json", "yaml", "csv"))
    project.git(*then)
    assert lost(project, formats("json", "yaml")) == ["test_m.py::T::test_csv"]


@pytest.mark.parametrize(
    "goal, asks",
    [
        ("Remove support for XML.", False),
        ("去掉对xml格式的支持", False),
        ("Mend the XML format, and remove json's warning", True),
        ("Don’t rename, drop or remove xml", True),
        ("不能删除xml", True),
    ],
)
def test_the_goal_can_ask_for_the_loss(dwch_project, goal, asks):
    project = replied(dwch_project(FILES), formats("json"), goal)
    project.run("verify").expect(0)
    project.run("done").expect(1 if asks else 0)


def test_a_list_that_is_emptied_after_an_earlier_task_is_seen(dwch_project):
    project = dwch_project(FILES | {"test_other.py": module(other="pass")})
    assert lost(project, formats("yaml", "json")) == []
    project.git("commit", "-qam", "Other values")
    assert lost(project, formats()) == ["test_m.py::T::test_json, test_m.py::T::test_yaml"]


def test_a_list_that_is_emptied_in_the_first_task_is_seen(dwch_project):
    project = dwch_project(FILES | {"test_other.py": module(other="pass")})
    emptied = {"m.py": FILES["m.py"] + "FORMATS.clear()\n"}
    assert lost(project, emptied) == ["test_m.py::T::test_json, test_m.py::T::test_xml"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_cases_that_come_from_prose_are_compared(dwch_project):
    words = "require('fs').readFileSync('a.md', 'utf8').match(/\\w+/g) ?? []"
    tests = f"const test = require('node:test')\ntest('a', () => {{}})\nfor (const n of {words}) test(n, () => {{}})\n"
    project = dwch_project({"a.md": "xml\n", "m.test.js": tests} | suite(["node", "--test"]))
    assert lost(project, {"a.md": "\n"}) == ["m.test.js::xml"]


@pytest.mark.skipif(not shutil.which("go"), reason="needs go")
def test_the_last_subtest_in_go_is_missed_too(dwch_project):
    source = 'package m\n\nimport "strings"\n\nvar All = strings.Fields("{}")\n'
    loop = "for _, name := range All {\nt.Run(name, func(*testing.T) {})\n}"
    tests = f'package m\n\nimport "testing"\n\nfunc TestAll(t *testing.T) {{\n{loop}\n}}\n'
    project = dwch_project({"go.mod": "module m\n", "m.go": source.format("xml"), "m_test.go": tests})
    assert set(lost(project, {"m.go": source.format("")})) == {"m::TestAll/xml"}


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_the_generated_tests_of_another_suite_are_not_compared(dwch_project, monkeypatch):
    monkeypatch.delattr(earlier_copy, "make")
    tests = {"a.test.js": "require('node:test')('a', () => {})", "e2e/b.spec.js": "test(name, () => {})"}
    assert lost(dwch_project(tests | suite(["node", "--test", "a.test.js"])), {"m.js": "1\n"}) == []


@pytest.mark.parametrize("command", [PYTEST, UNITTEST], ids=["pytest", "unittest"])
@pytest.mark.parametrize("also", [{}, {"test_other.py": module(other="assert 1")}], ids=["source", "tests too"])
def test_a_file_that_loads_in_no_copy_is_a_question(dwch_project, command, also):
    needy = {
        "test_m.py": f"open('node_modules/a').close()\n{TESTS}",
        "node_modules/a": "",
        ".gitignore": "node_modules",
    }
    project = dwch_project(FILES | needy | {"test_other.py": module(other="pass")} | suite(command))
    assert set(lost(project, {"m.py": FILES["m.py"] + "exec('FORMATS' + '.pop()')\n"} | also)) == {"test_m.py"}


def test_a_file_that_the_task_mends_is_no_question(dwch_project):
    assert lost(dwch_project(FILES | {"m.py": "raise ImportError\n"}), formats("json")) == []


def test_a_file_that_loads_because_its_list_is_shorter_is_a_question(dwch_project):
    project = dwch_project(FILES | {"m.py": "FORMATS = ['json', xml]\n"})
    (question,) = report(judge(project, formats("json")), "tests").questions
    assert question.reason == "test_m.py goes through FORMATS, which has lost `xml`"


def test_generated_tests_in_a_new_file_need_no_copy(dwch_project, monkeypatch):
    monkeypatch.delattr(earlier_copy, "make")
    cases = "{f'test_{name}': lambda _: None for name in m.FORMATS}"
    tests = f"import m, unittest\nT = type('T', (unittest.TestCase,), {cases})\n"
    assert lost(dwch_project(formats("xml") | suite()), {"test_m.py": tests}) == []


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_prose_does_not_make_a_suite_run_twice(dwch_project, monkeypatch):
    monkeypatch.delattr(earlier_copy, "make")
    project = dwch_project({"m.test.js": "require('node:test')('a' + 1, () => {})"} | suite(["node", "--test"]))
    assert lost(project, {"README.md": "Words\n"}) == []


def test_if_the_tests_do_not_start_in_the_copy_the_pass_is_partial(dwch_project):
    needy = {"test_a.py": "import os\nos.path.isdir('node_modules') or os._exit(1)\n", "node_modules/a": ""}
    project = dwch_project(FILES | needy | {".gitignore": "node_modules\n"})
    (caveat,) = report(judge(project, formats("json"), only="tests"), "tests").caveats
    assert caveat.endswith("they do not run to their end in a copy of the project")


def test_without_a_copy_the_pass_is_partial(dwch_project, monkeypatch):
    def refuse(*_):
        raise DwchError("too much to copy")

    monkeypatch.setattr(earlier_copy, "make", refuse)
    (caveat,) = report(judge(dwch_project(FILES), formats("json"), only="tests"), "tests").caveats
    assert caveat.endswith("could not be compared with those before the task: too much to copy")


@pytest.mark.parametrize(
    "output",
    [
        "Tests  3 passed (3)\nDuration  1.2s (collect 30ms, tests @ms)",
        "Finished in 0.01s, 290.@ runs/s, 1.5 assertions/s.\n3 runs, 3 assertions, 0 failures",
        "1/1 Test #1: a ...   Passed    @.01 sec\n100% tests passed, 0 tests failed out of 1",
        "3 passing\ntests: @ ms",
    ],
    ids=["Vitest", "Minitest", "CTest", "a unit apart"],
)
def test_a_time_is_no_part_of_a_summary(output):
    quick, slow = (summed_up(SimpleNamespace(output=output.replace("@", time))) for time in ("1", "25"))
    assert quick == slow > 0


@pytest.mark.parametrize(
    "files, asks",
    [
        ({"m.py": "ON = 0\n"}, True),
        ({"m.py": "ON = 0\n", "test_n.py": module(b="pass", c="pass")}, True),
        ({"m.py": "ON = 2\n"}, False),
    ],
)
def test_the_summary_of_a_command_that_names_no_tests_may_not_fall(dwch_project, files, asks):
    command = [UNITTEST[0], "-S", "-c", "import unittest; unittest.main(None)"]
    project = dwch_project({"m.py": "ON = 1\n", "test_m.py": module(a="m.ON or self.skipTest('')")} | suite(command))
    (result,) = judge(project, files, only="tests").reports
    assert result.ok and any("fewer tests" in question.reason for question in result.questions) == asks
