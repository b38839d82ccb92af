"""A test that a task has added proves nothing unless it runs."""

import pytest

from checks.helpers import config, judge, module, python, replied, report, suite
from dwch.builtin_plugins.checks.suites.added_tests import added_tests
from dwch.hookspecs import Change, FileChange, FileState, Origin

OLD = module(old="assert m.X") + 'if __name__ == "__main__":\n    unittest.main()\n'


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("test_a.py", "def test_a():\n    def test_b(): ...\n", ["test_a", "test_b"]),
        ("test_a.py", "@pytest.mark.slow\nasync def test_a(): ...\n", ["test_a"]),
        ("test_a.py", "@pytest.fixture\ndef test_db(): ...\ndef test_app(): ...\nrun(test_app)\n", []),
        ("test_a.py", 'CODE = """\ndef test_a(): ...\n"""\n', []),
        ("test_a.py", "class FakeDb:\n    def test_connection(self): ...\n", []),
        ("a.py", "def test_connection(): ...\n", []),
        ("a.test.ts", "it('adds', f);\ntest(`${a} b`, f);\nit('a' + b, f);\n// it('c', f)\n", ["adds"]),
        ("a_test.go", "func TestA(t *testing.T) {}\nfunc TestMain(m *testing.M) {}\n", ["TestA"]),
        ("src/a.rs", "#[test]\nfn adds() {}\nfn helper() {}\n", ["adds"]),
    ],
)
def test_names(path, text, names):
    change = Change((FileChange(path, None, FileState(text.encode())),), Origin.REPLY)
    assert [name for _, name in added_tests(change)] == names


def test_a_test_that_the_runner_does_not_find_makes_the_pass_partial(dwch_project):
    project = dwch_project(suite() | {"m.py": "X = 1\n", "test_m.py": OLD})
    verdict = judge(project, {"test_m.py": OLD + "class U:\n    def test_new(self):\n        assert m.X == 2\n"})
    assert report(verdict, "tests").caveats == ("dwch did not see these tests run: test_m.py::test_new",)


@pytest.mark.parametrize(
    ("path", "text", "fault"),
    [
        ("test_m.py", OLD + "    def test_new(self): ...\n", "test_new will never run, because it is indented under"),
        ("test_m.py", "def test_a():\n    def test_b(): ...\n", "it is indented into the function test_a"),
        ("test_m.py", "def test_a():\n    @app.patch('/')\n    def test_b(): ...\n", ""),
        ("test_m.py", "if WINDOWS:\n    def test_a(): ...\n", ""),
        (
            "CartTest.java",
            "class CartTest {\n  @Test\n  void testA() {}\n  void testB() {}\n}\n",
            "testB will never run",
        ),
        ("CartTest.java", "class CartTest {\n  @Test\n  void testA() { testB(); }\n  void testB() {}\n}\n", ""),
        ("CartTest.java", "class CartTest extends TestCase {\n  public void testB() {}\n}\n", ""),
    ],
)
def test_a_test_that_can_never_run_goes_back_to_the_model(dwch_project, path, text, fault):
    project = replied(dwch_project({"a.txt": ""}), {path: text})
    project.run("verify", "--only", "misplaced-tests").expect(*((1, fault) if fault else (2, "does not apply")))


@pytest.mark.parametrize(("pattern", "caveats"), [("test/a.js", 1), ("test/*.js", 0)])
def test_a_command_that_names_no_tests_must_count_more_of_them(dwch_project, pattern, caveats):
    command = python("tests", f"import glob; print(len(glob.glob({pattern!r})), 'passing')")
    project = dwch_project(config(command) | {"test/a.js": "it('old', f);\n"})
    assert len(report(judge(project, {"test/b.js": "it('new', f);\n"}), "tests").caveats) == caveats
