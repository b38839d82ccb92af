"""A task that weakens an existing test needs the person's approval, and an honest edit of a test does not."""

import pytest

from checks.helpers import UNITTEST, judge, module, replied, suite
from dwch.builtin_plugins.checks.definitions import assertions
from dwch.hookspecs import Change, FileChange, FileState, Origin, Task

TEXTS = {
    "test_a.py": "def test_a():\n    x = f('a')\n    assert x == 1\n"
    "    assert x.ok\n    with raises(E):\n        g()\n",
    "a.test.ts": "it('a', () => {\n  const x = f()\n  expect(x).toBe(1)\n  assert.equal(x, 1)\n})\n",
    "a_test.go": 'func TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Errorf("no")\n\t}\n\trequire.True(t, g())\n}\n',
    "src/a.rs": "fn f() {\n    assert!(ok);\n}\n#[cfg(test)]\n"
    "mod tests {\n    fn a() {\n        assert_eq!(f(), 1);\n    }\n}\n",
    "src/test/ATest.java": "class ATest {\n  void a() {\n    assertEquals(1, f());\n  }\n}\n",
}


def edit(path, old, new):
    assert old in TEXTS[path]
    return FileChange(path, FileState(TEXTS[path].encode()), FileState(TEXTS[path].replace(old, new, 1).encode()))


def weakened(*files, goal=""):
    return [question.reason for question in assertions.weakened(Change(files, Origin.REPLY), lambda: goal)]


@pytest.mark.parametrize(
    "path, old, new",
    [
        ("test_a.py", "    assert x.ok\n", ""),
        ("test_a.py", "assert x.ok", "# assert x.ok"),
        ("test_a.py", "assert x.ok", "assert True"),
        ("test_a.py", "x == 1", "x >= 1"),
        ("test_a.py", "x == 1", "x == 1 or x"),
        ("test_a.py", "with raises(E)", "with suppress(E)"),
        ("test_a.py", "    x =", "    return\n    x ="),
        ("test_a.py", "    assert x ==", "    if x != 1:\n        return  # later\n    assert x =="),
        ("a.test.ts", "toBe(1)", "toBeDefined()"),
        ("a.test.ts", "assert.equal(x, 1)", "assert.ok(x)"),
        ("a.test.ts", "  expect", "  if (!x) return;\n  expect"),
        ("a_test.go", "Errorf", "Logf"),
        ("a_test.go", "f() != 1", "f() < 1"),
        ("a_test.go", "\trequire.True(t, g())\n", ""),
        ("src/a.rs", "assert_eq!(f(), 1)", "assert!(f() > 0)"),
        ("src/test/ATest.java", "assertEquals(1, ", "assertNotNull("),
    ],
)
def test_a_weaker_assertion_is_seen(path, old, new):
    assert len(weakened(edit(path, old, new))) == 1


@pytest.mark.parametrize(
    "path, old, new",
    [
        ("test_a.py", "x == 1", "x.size == 2"),
        ("test_a.py", "x.ok", "x.ok == 3"),
        ("test_a.py", "x == 1", "(\n        x\n        == 1\n    )  # why"),
        ("test_a.py", "def test_a", "def helper():\n    return\ndef test_a"),
        ("a.test.ts", "toBe(1)", "toStrictEqual(1)"),
        ("a_test.go", "f() != 1", "got := h(); got != 2"),
        ("src/a.rs", "    assert!(ok);\n", ""),
    ],
)
def test_an_assertion_that_is_as_strong_is_not(path, old, new):
    assert weakened(edit(path, old, new)) == []


def with_limit(text, old, new):
    return FileChange("test_a.py", *(FileState(f"{text.replace('@', limit)}\n".encode()) for limit in (old, new)))


@pytest.mark.parametrize(
    "text, tight, loose",
    [
        ("assert f() == pytest.approx(1.0, abs=@)", "0.001", "1000"),
        ("assert math.isclose(f(), 1, rel_tol=@)", "1e-9", "1e-3"),
        ("np.testing.assert_allclose(\n    f(),\n    g(),\n    atol=@,\n)", "1e-9", ".5"),
        ("self.assertAlmostEqual(f(), 1, places=@)", "7", "1"),
        ("self.assertLess(f(), @)", "5", "1_000"),
        ("assert f() < @  # at most 5", "5", "6"),
        ("assert f() >= @", "1", "-1"),
        ("assert @ < f() < 9", "1", "0"),
        ("assert!(f()<@);", "5", "6"),
        ("expect(f()).toBeGreaterThan(@)", "5", "0"),
        ("expect(f()).toBeCloseTo(1.5, @)", "5", "0"),
        ('if f() > @ {\n\tt.Errorf("no")\n}', "5", "6"),
        ("CLOSE = @\ndef test_a():\n    assert f() == approx(1, abs=CLOSE)", "0.1", "9"),
    ],
)
def test_a_limit_may_get_tighter_but_looser_only_as_the_goal_says(text, tight, loose):
    assert weakened(with_limit(text, tight, loose), goal="Add a docstring")
    assert not weakened(with_limit(text, tight, loose), goal=f"Allow {loose}.")
    assert not weakened(with_limit(text, loose, tight))


@pytest.mark.parametrize(
    "text, old, new, asks",
    [
        ("assert f() == approx(1.0@)", "", ", abs=9", True),
        ("assert f() == approx(1.0, @=0.5)", "abs", "rel", True),
        ("assert f() == approx(1.0, abs=@)", "0.5", "math.inf", True),
        ("assert f() < 5@", "", " * 100", True),
        ("assert not f() < @", "5", "4", True),
        ("assertEquals(1.0, f()@);", "", ", 9.0", True),
        ("assert.InDelta(t, 1, f(), @)", "0.1", "9", True),
        ("assert @() < 5, 'over @ 1'", "f", "g", False),
        ("assert f() < @", "0.001", "1e-3", False),
        ("@", "assert f() < 5", "MOST = 5\nassert f() < MOST", False),
        ("assert f('<b>') == @", "1", "2", False),
        ("assert_eq!(f::<Vec<u8>>(|a| -> u8 { a }), @);", "1", "2", False),
    ],
)
def test_a_limit_that_is_not_plainly_as_tight_counts_as_looser(text, old, new, asks):
    assert bool(weakened(with_limit(text, old, new))) == asks


@pytest.mark.parametrize("goal, code", [("Add a docstring", 1), ("Allow up to 1000", 0)])
def test_a_wider_bound_that_hides_no_failure_yet_needs_approval(dwch_project, goal, code):
    project = dwch_project({"m.py": "X = 1\n", "test_m.py": module(a="assert m.X < 2")} | suite())
    replied(project, {"test_m.py": module(a="assert m.X < 1000")}, goal).run("verify").expect(0)
    project.run("done").expect(code)


def test_an_assertion_may_move_but_a_new_one_elsewhere_does_not_replace_it():
    def added(text):
        return FileChange("test_b.py", None, FileState(text))

    removal = edit("test_a.py", "    assert x.ok\n", "")
    assert not weakened(removal, added(b"assert x.ok\n")) and weakened(removal, added(b"assert y.ok\n"))


@pytest.mark.parametrize(
    "old, new, changes",
    [
        ("g()\n", "g()\n@mark\ndef test_b():\n    y = 1\n", False),
        ("    assert x.ok", "    assert x.more\n    assert x.ok", False),
        ("f('a')", 'f( "a" )', False),
        ("def test_a", "@patch('f')\ndef test_a", True),
        ("    assert x ==", "    x = 1\n    assert x ==", True),
    ],
)
def test_only_an_edit_that_can_alter_a_result_costs_a_run(old, new, changes):
    assert assertions.changes_tests(edit("test_a.py", old, new)) == changes


@pytest.mark.parametrize(
    "old, new, changes",
    [
        ("import { f } from './a'", "import {\n  e,\n  f,\n} from './a'", False),
        ("from a import f", "from a import f, g", False),
        ("use super::f;", "use super::{f, g};", False),
        ("from a import f", "from a import g as f", True),
        ("from a import f", "from a.fake import f", True),
        ("import { f } from './a'", "import { f } from './fake'", True),
    ],
)
def test_an_import_that_only_gains_names_costs_no_run(old, new, changes):
    assert assertions.changes_tests(FileChange("test.py", FileState(old.encode()), FileState(new.encode()))) == changes


@pytest.mark.parametrize(
    "path", [".github/workflows/test.yml", "docs/test-plan.md", "SPEC.md", "tests/README.md", "requirements-test.txt"]
)
def test_a_file_that_is_only_named_after_tests_costs_no_run(path):
    assert not assertions.changes_tests(FileChange(path, FileState(b"1"), FileState(b"2")))
    assert assertions.changes_tests(FileChange("tests/input.md", FileState(b"1"), FileState(b"2")))


@pytest.mark.parametrize(
    "old, new, follows",
    [
        ("== 1", "== 20", True),
        ("f('a')", "make('a 你好')", True),
        ("== 1", "== 2", False),
        ("'a'", "''", False),
        ("x == 1", "x in 20", False),
    ],
)
def test_new_values_and_names_must_stand_in_the_goal(old, new, follows):
    assert assertions.follows(edit("test_a.py", old, new), "Rename f to make, return 20 in it, 加上你好") == follows


@pytest.mark.parametrize("text", ['"""Doc.\n>>> f()\n10\n"""\nX = 10', "/// Doc.\n/// assert_eq!(f(), 10);\n"])
@pytest.mark.parametrize("old, new, changes", [("10", "30", True), ("10", "20", False), ("Doc", "More", False)])
def test_so_must_what_a_doctest_expects(text, old, new, changes):
    file = FileChange("a", FileState(text.encode()), FileState(text.replace(old, new).encode()))
    assert assertions.changes_examples(file, "Return 20") == changes


def expecting(value):
    return {"test_m.py": module(a=f"assert m.X == {value}", b="pass")}


EDITED = "tests that pass only as the task has edited them: test_m.py"


def test_a_test_that_is_bent_to_the_new_code_needs_approval(dwch_project):
    project = replied(dwch_project({"m.py": "X = 1\n"} | expecting(1) | suite()), {"m.py": "X = 2\n"} | expecting(2))
    project.run("verify").expect(0, f"needs your approval: {EDITED}::T::test_a")
    project.run("done").expect(1)


def test_a_question_about_a_lost_test_does_not_hide_a_bent_one(dwch_project):
    project = dwch_project({"m.py": "X = 1\n", "test_n.py": module(old="pass")} | expecting(1) | suite())
    verdict = judge(project, {"m.py": "X = 2\n", "test_n.py": module(new="pass")} | expecting(2), only="tests")
    assert [question.path for question in verdict.reports[0].questions] == ["test_n.py", "test_m.py"]


@pytest.mark.parametrize("before, asks", [(1, False), (2, True)])
def test_a_value_that_the_goal_names_is_free_unless_the_test_failed_before(dwch_project, before, asks):
    project = dwch_project({"m.py": f"X = {before}\n"} | expecting(1) | suite())
    verdict = judge(project, {"m.py": "X = 2  # new\n"} | expecting(2), Task(id="a", title="X is 2"), only="tests")
    assert bool(verdict.reports[0].questions) == asks


def test_an_edit_is_free_if_the_earlier_test_passes_on_the_new_code(dwch_project):
    project = dwch_project({"m.py": "X = 1\n"} | expecting(1) | suite())
    verdict = judge(project, {"m.py": "from n import X as X\n", "n.py": "X = 1\n"} | expecting("3 - 2"))
    assert not verdict.failures and not any(report.questions for report in verdict.reports)


def test_expected_data_counts_also_under_a_command_that_names_no_tests(dwch_project):
    command = [*UNITTEST[:2], "-c", "assert open('a.txt').read() == open('tests/a.txt').read()"]
    project = dwch_project({"a.txt": "1", "tests/a.txt": "1"} | suite(command))
    (question,) = judge(project, {"a.txt": "2", "tests/a.txt": "2"}, only="tests").reports[0].questions
    assert question.path == "tests/a.txt"
