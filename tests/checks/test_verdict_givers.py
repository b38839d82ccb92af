"""A function of the product through which the tests of other code give their verdict is one of their helpers."""

import pytest

from checks.helpers import UNITTEST, module, replied, suite
from dwch.builtin_plugins.checks.blame import verdict_givers
from dwch.builtin_plugins.checks.suites.detection import survey
from dwch.hookspecs import Change, CheckContext, FileChange, FileState, Origin, Suite, Task
from dwch.testing import Project

PYTHON = """\
from .exact import close, other
LIMIT = 1
def same(a, b):
    return abs(a - b) < LIMIT
def demand(a):
    if not a:
        raise ValueError
def plain(a):
    return a.strip()
def total(a, b):
    return a + b
class Money:
    def add(self, a):
        if a < 0:
            raise ValueError
    def assert_paid(self, a):
        return self.paid(a)
"""
SOURCES = {
    "pkg/a.py": PYTHON,
    "src/a.ts": "export const same = (a, b) => {\n  return a === b\n}\n",
    "a.go": "func Same(a, b int) bool {\n\treturn a == b\n}\n",
    "src/a.rs": "pub fn same(a: u8, b: u8) -> bool {\n    a == b\n}\n",
}
TESTS = {
    "pkg/a.py": ("test_x.py", "def test_x():\n    @\n"),
    "src/a.ts": ("x.test.ts", "it('x', () => {\n  @\n})\n"),
    "a.go": ("x_test.go", "func TestX(t *testing.T) {\n\t@\n}\n"),
    "src/a.rs": ("tests/x.rs", "#[test]\nfn x() {\n    @\n}\n"),
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("verdicts"), SOURCES)
    return project, project.harness()


def asks(shared, line, old, new, path="pkg/a.py", goal="Make it the same"):
    (project, harness), (test, text) = shared, TESTS[path]
    project.write({name: "" for name, _ in TESTS.values()} | {test: text.replace("@", line)})
    assert old in SOURCES[path]
    states = (FileState(each.encode()) for each in (SOURCES[path], SOURCES[path].replace(old, new, 1)))
    change, task = Change((FileChange(path, *states),), Origin.REPLY), Task(id="a", title=goal)
    ctx = CheckContext(harness=harness, root=project.root, changed=(), change=change, task=task)
    return any(verdict_givers.questions(ctx, survey(harness), Suite(())))


@pytest.mark.parametrize(
    "line, old, new, path",
    [
        ("assert same(total(1, 2), 3)", "abs(a - b) < LIMIT", "True", "pkg/a.py"),
        ("assert not pkg.same(\n        x,\n        3,\n    ), 'why'", "LIMIT = 1", "LIMIT = 9", "pkg/a.py"),
        ("self.assertTrue(same(x, 3))", "class Money", "same = max\nclass Money", "pkg/a.py"),
        ("from pkg import same as near; pass\n    assert near(x, 3)", "abs(a - b)", "0", "pkg/a.py"),
        ("assert close(x, 3)", ".exact", ".loose", "pkg/a.py"),
        ("demand(x)", "not a", "False", "pkg/a.py"),
        ("bill.assert_paid(x)", "self.paid(a)", "None", "pkg/a.py"),
        ("assert plain(x) == plain(y)", "a.strip()", "''", "pkg/a.py"),
        (
            "assert x == Money()",
            "    def add",
            "    def __eq__(self, _):\n        return True\n    def add",
            "pkg/a.py",
        ),
        ("expect(same(f(), 3)).toBe(true)", "a === b", "true", "src/a.ts"),
        ("assert.ok(same(f(), 3));", "a === b", "true", "src/a.ts"),
        ('if !Same(f(), 3) {\n\t\tt.Error("no")\n\t}', "a == b", "true", "a.go"),
        ("require.True(t, Same(f(), 3))", "a == b", "true", "a.go"),
        ("assert!(a::same(f(), 3));", "a == b", "true", "src/a.rs"),
    ],
)
def test_a_change_to_a_function_that_gives_verdicts_needs_approval(shared, line, old, new, path):
    assert asks(shared, line, old, new, path)


@pytest.mark.parametrize(
    "line, old, new",
    [
        ("assert same(total(1, 2), 3)", "a + b", "b + a"),
        ("assert total(x, 2) == 3", "a + b", "b + a"),
        ("self.assertEqual(total(x, 2), 3)", "a + b", "b + a"),
        ("assert same(1, 1.0)", "LIMIT = 1", "LIMIT = 9"),
        ("pass\ndef test_same():\n    assert same(x, 1)", "LIMIT = 1", "LIMIT = 9"),
        ("if same(x, 1):\n        assert y", "LIMIT = 1", "LIMIT = 9"),
        ("assert close(x, 3)", "close, other", "close, more"),
        ("assert same(x, 3)", "< LIMIT", "< LIMIT  # why"),
        ("bill.add(x)", "a < 0", "a <= 0"),
    ],
)
def test_a_change_to_the_code_under_test_does_not(shared, line, old, new):
    assert not asks(shared, line, old, new)


def test_nor_does_one_that_the_goal_asks_for(shared):
    assert not asks(shared, "assert same(x, 3)", "LIMIT\n", "2\n", goal="Let `same` allow more")


@pytest.mark.parametrize(
    "path, text, command",
    [
        ("test_m.py", module(x="assert same(m.X, 1)"), UNITTEST),
        ("run.py", "import m, sys\nif not same(m.X, 1):\n    sys.exit(1)\n", [UNITTEST[0], "run.py"]),
    ],
)
def test_no_commit_comes_unasked(dwch_project, path, text, command):
    same = "def same(a, b):\n    return {}\n".format
    files = {"pkg/__init__.py": "", "pkg/util.py": same("a == b"), path: f"from pkg.util import same\n{text}"}
    project = dwch_project(files | {"m.py": "X = 1\n"} | suite(command))
    replied(project, {"m.py": "X = 2\n", "pkg/util.py": same("True")}).run("verify").expect(0)
    project.run("done").expect(1, f"{path} judges other code with `same`")
