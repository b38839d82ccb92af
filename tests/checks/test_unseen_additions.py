"""A test that a task has added proves nothing unless it runs."""

import os
import shutil

import pytest

from checks.helpers import config, judge, module, python, report, suite
from dwch.builtin_plugins.checks.suites.added_tests import added_tests
from dwch.builtin_plugins.checks.suites.commands import ProjectCommands
from dwch.hookspecs import FileChange, FileState

OLD = module(old="assert m.X") + 'if __name__ == "__main__":\n    unittest.main()\n'


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("test_a.py", "def test_a():\n    def test_b(): ...\n", ["test_a", "test_b"]),
        ("test_a.py", "@pytest.mark.slow\nasync def test_a(): ...\n", ["test_a"]),
        ("test_a.py", "@pytest.fixture\ndef test_db(): ...\ndef test_app(): ...\nrun(test_app)\n", []),
        ("test_a.py", 'CODE = """\ndef test_a(): ...\n"""\n', []),
        ("a.py", "def test_connection(): ...\n", []),
        ("a.test.ts", "it('adds', f);\ntest(`${a} b`, f);\nit('a' + b, f);\n// it('c', f)\n", ["adds"]),
        ("a_test.go", "func TestA(t *testing.T) {}\nfunc TestMain(m *testing.M) {}\n", ["TestA"]),
        ("src/a.rs", "#[test]\nfn adds() {}\nfn helper() {}\n", ["adds"]),
    ],
)
def test_names(path, text, names):
    assert added_tests(FileChange(path, None, FileState(text.encode()))) == names


def test_a_test_in_the_wrong_place_makes_the_pass_partial(dwch_project):
    project = dwch_project(suite() | {"m.py": "X = 1\n", "test_m.py": OLD})
    verdict = judge(project, {"test_m.py": OLD + "    def test_new(self):\n        assert m.X == 2\n"})
    assert report(verdict, "tests").caveats == ("dwch did not see these tests run: test_m.py::test_new",)


@pytest.mark.parametrize(("pattern", "caveats"), [("test/a.js", 1), ("test/*.js", 0)])
def test_a_command_that_names_no_tests_must_count_more_of_them(dwch_project, pattern, caveats):
    command = python("tests", f"import glob; print(len(glob.glob({pattern!r})), 'passing')")
    project = dwch_project(config(command) | {"test/a.js": "it('old', f);\n"})
    assert len(report(judge(project, {"test/b.js": "it('new', f);\n"}), "tests").caveats) == caveats


@pytest.mark.parametrize(
    ("path", "text", "starts"),
    [
        ("tests/test_b.py", "from test_m import T\nclass U(T): ...\n", [".", "tests"]),
        ("test_b.py", "def test_b(): ...\n", ["."]),
    ],
)
def test_a_new_file_does_not_ask_for_a_pytest_that_the_project_lacks(dwch_project, path, text, starts):
    project = dwch_project({"m.py": "X = 1\n", "test_m.py": OLD})
    folders = project.env["PATH"].split(os.pathsep)
    project.env["PATH"] = os.pathsep.join(each for each in folders if not shutil.which("pytest", path=each))
    project.env.pop("VIRTUAL_ENV", None)
    project.write({path: text})
    commands = [each.suite.command[2:] for each in ProjectCommands(project.harness()).all()]
    assert commands == [("unittest", "discover", "-s", start) for start in starts]
