"""A task may add to the tests. Any other edit to them needs the person's approval, unless the goal names it."""

import pytest

from checks.helpers import UNITTEST, judge, module, replied, suite
from dwch.builtin_plugins.checks.definitions import existing_tests
from dwch.builtin_plugins.checks.definitions.existing_tests import without_additions
from dwch.hookspecs import Change, FileChange, FileState, Origin, Task

TEXTS = {
    "test_a.py": "def test_a():\n    x = f('a')\n    assert x == 1\n"
    "    assert x.ok\n    with raises(E):\n        g()\n",
    "a.test.ts": "it('a', () => {\n  const x = f()\n  expect(x).toBe(1)\n  assert.equal(x, 1)\n})\n",
    "a_test.go": 'func TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Errorf("no")\n\t}\n\trequire.True(t, g())\n}\n',
    "src/a.rs": "fn f() {\n    assert!(ok);\n}\n#[cfg(test)]\n"
    "mod tests {\n    fn a() {\n        assert_eq!(f(), 1);\n    }\n}\n",
    "tests/helpers.py": "import formats.xml\nCLOSE = 0.001\nNAMES = [\n    name for name in ALL if name\n]\n"
    "CASES = [\n    (1, 2),\n]\nFOLDER = HERE / KIND\n"
    "def same(a, b):\n    return near(\n        a // 2,\n        b,\n    )\n",
    "tests/limits.json": '{\n  "close": 0.001,\n  "cases": [\n    1,\n    2\n  ]\n}\n',
    "test/a.js": "const { f } = require('./a')\nit('a', () => {\n  expect(f()).toBe(1)\n})\n",
    "b_test.go": 'import "testing"\nfunc TestA(t *testing.T) {\n\tt.Error("no")\n}\n',
    "test_b.py": "from m import total\nfrom fakes import one\ndef test_a():\n"
    "    assert all(post(json=1)) and total == 10\n    assert result == expected\n",
    "tests/A.cs": "class ATests\n{\n  [Fact]\n  public void A()\n  {\n    Assert.True(F());\n  }\n}\n",
    "spec/a_spec.rb": "describe 'a' do\n  it 'a' do\n    expect(a).to eq(1)\n  end\nend\n",
    "src/test/ATest.java": "class ATest {\n  void a() {\n    assertEquals(1, f());\n  }\n}\n",
}


def edit(path, old, new):
    assert old in TEXTS[path]
    return FileChange(path, FileState(TEXTS[path].encode()), FileState(TEXTS[path].replace(old, new, 1).encode()))


def asked(*files, goal=""):
    return [question.reason for question in existing_tests.questions(Change(files, Origin.REPLY), lambda: goal)]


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
        ("test_a.py", "f('a')", "f('')"),
        ("test_a.py", "x == 1", "1 == 1"),
        ("test_a.py", "    assert x ==", "    x = 1\n    assert x =="),
        ("test_a.py", "    assert x.ok\n", "    '''\n    assert x.ok\n    '''\n"),
        ("test_a.py", "def test_a", "@patch('f')\ndef test_a"),
        ("test_a.py", "g()\n", "g()\ndef test_a():\n    pass\n"),
        ("tests/helpers.py", "    return near(", "    return True or near("),
        ("tests/helpers.py", "    return near(", "    return True\n    return near("),
        ("tests/helpers.py", "    )\n", "    )\ndef same(a, b):\n    return True\n"),
        ("tests/helpers.py", "0.001", "1000"),
        ("tests/helpers.py", "NAMES", "CLOSE = 1000\nNAMES"),
        ("tests/helpers.py", "        b,\n", "        b,\n        1000,\n"),
        ("tests/helpers.py", "// 2", "// 9"),
        ("tests/helpers.py", "if name", "if name.isupper()"),
        ("tests/helpers.py", "import formats.xml\n", ""),
        ("tests/helpers.py", "KIND", "OTHER"),
        ("tests/limits.json", "0.001", "1000"),
        ("tests/limits.json", "    1,\n", ""),
        ("a.test.ts", "toBe(1)", "toBeDefined()"),
        ("a.test.ts", "  assert.equal(x, 1)\n", "  /*\n  assert.equal(x, 1)\n  */\n"),
        ("a.test.ts", "assert.equal(x, 1)", "assert.ok(x)"),
        ("a.test.ts", "  expect", "  if (!x) return;\n  expect"),
        ("test/a.js", "  expect", "  return expect(1).toBe(1)\n  expect"),
        ("test/a.js", "it('a'", "it.only('b', () => {})\nit('a'"),
        ("test/a.js", "./a", "./fake"),
        ("test/a.js", "{ f }", "{ g: f }"),
        ("tests/A.cs", "  [Fact]\n", ""),
        ("tests/A.cs", "  [Fact]\n", "  [Fact]\n  [Ignore]\n"),
        ("spec/a_spec.rb", "    expect(a).to eq(1)\n  end\n", "  end\n  it 'b' do\n  end\n"),
        ("a_test.go", "Errorf", "Logf"),
        ("a_test.go", "f() != 1", "f() < 1"),
        ("a_test.go", "\trequire.True(t, g())\n", ""),
        ("src/a.rs", "assert_eq!(f(), 1)", "assert!(f() > 0)"),
        ("src/test/ATest.java", "assertEquals(1, ", "assertNotNull("),
    ],
)
def test_an_edit_to_what_the_tests_had_needs_approval(path, old, new):
    assert len(asked(edit(path, old, new))) == 1


@pytest.mark.parametrize(
    "path, old, new",
    [
        ("test_a.py", "def test_a():\n", 'def test_a():  # why\n    """What."""\n'),
        ("test_a.py", "f('a')", 'f(\n        "a",\n    )'),
        ("test_a.py", "def test_a", "import os\nMOST = 2\ndef helper():\n    return\ndef test_a"),
        ("test_a.py", "g()\n", "g()\n    x = f('b')\n    assert x == 2\n@mark\ndef test_b(\n    y,\n):\n    x = y\n"),
        ("tests/helpers.py", "    (1, 2),\n", "    (1, 2),\n    Case(3),\n"),
        ("tests/limits.json", "    2\n", "    2,\n    3\n"),
        ("a.test.ts", "it('a'", "it('b', () => {\n  const x = f()\n})\nit('a'"),
        ("a_test.go", "\trequire", '\tif h() {\n\t\tt.Errorf("no")\n\t}\n\trequire'),
        ("test/a.js", "{ f }", "{\n  f,\n  g,\n}"),
        ("test/a.js", "  expect", "  expect(() => { return g() }).toThrow()\n  expect"),
        ("b_test.go", '"testing"', '(\n\t"errors"\n\t"testing"\n)'),
        ("test_b.py", "from m", "import json\nfrom m"),
        ("tests/A.cs", "  [Fact]", "  [Fact]\n  public void B()\n  {\n    G();\n  }\n  [Fact]"),
        ("spec/a_spec.rb", "  end\n", "  end\n  it 'b' do\n    b\n  end\n"),
        ("src/a.rs", "    assert!(ok);\n", ""),
        ("src/a.rs", "    fn a()", "    #[test]\n    fn b() {\n    }\n    fn a()"),
        ("src/test/ATest.java", "  void a", "  @Test\n  void b()\n  {\n    f();\n  }\n  void a"),
    ],
)
def test_an_addition_or_a_new_layout_does_not(path, old, new):
    assert asked(edit(path, old, new)) == []


@pytest.mark.parametrize("text", ["@parametrize('a, b', ^)\ndef test_a(a, b):\n    assert a < b", "CASES = ^"])
def test_a_table_of_cases_may_grow_in_any_layout(text):
    def asks(new):
        states = (FileState(text.replace("^", cases).encode()) for cases in ("[(1, 2), (3, [4])]", new))
        return bool(asked(FileChange("tests/test_a.py", *states)))

    assert not asks("[(1, 2), (3, [4]), (5, 6)]") and not asks("[\n    (0, 1),\n    (1, 2),\n    (3, [4]),\n]")
    assert asks("[(1, 2), (5, 6)]") and asks("[(1, 2), (3, [4, 5])]") and asks("[(1, 2), (3, [4])][:1]")


@pytest.mark.parametrize(
    "path, old, new",
    [
        ("test_b.py", " and ", " or "),
        ("test_b.py", "all(", "any("),
        ("test_b.py", "expected", "result"),
        ("test_b.py", "total == 10", "20 == 20"),
        ("b_test.go", "Error", "Log"),
    ],
)
def test_the_words_of_a_goal_do_not_excuse_an_assertion_that_demands_less(path, old, new):
    assert asked(edit(path, old, new), goal="Log any result of 20 or more")


def test_a_new_file_may_not_silence_the_others():
    assert asked(FileChange("test/b.js", None, FileState(b"describe.only('b', () => {})")))


def test_the_marker_of_a_conflict_is_no_doctest():
    states = (FileState(text) for text in (b"<<<<<<< a\nx = 1\n=======\nx = 2\n>>>>>>> b\ny = 1\n", b"x = 2\ny = 1\n"))
    assert not existing_tests.changes_examples(FileChange("a.py", *states), "")


def with_limit(text, old, new):
    return FileChange("tests/a.py", *(FileState(f"{text.replace('@', limit)}\n".encode()) for limit in (old, new)))


@pytest.mark.parametrize(
    "text", ["assert f() == approx(1.0, abs=@)", "assert_allclose(\n    f(),\n    atol=@,\n)", "CLOSE = @"]
)
def test_a_value_may_change_as_the_goal_says(text):
    assert asked(with_limit(text, "0.001", "0.5"), goal="Add a docstring")
    assert not asked(with_limit(text, "0.001", "0.5"), goal="Allow 0.5.")


def test_indentation_counts_where_it_ends_a_block():
    assert asked(with_limit("def test_a():\n    if slow:\n        f()\n@assert g()", " " * 4, " " * 8))


@pytest.mark.parametrize("content", [b"\0\1", b"1\n" * 2**20], ids=["binary", "large"])
def test_data_that_cannot_be_compared_may_only_move(content):
    assert asked(FileChange("tests/a.dat", FileState(content), FileState(content + b"2")))
    assert asked(removal := FileChange("tests/a.dat", FileState(content), None))
    assert not asked(removal, FileChange("tests/b.dat", None, FileState(content)))


@pytest.mark.parametrize("path", ["commands/test.py", "api.spec.json", "specs/plan.md", "src/main/java/FileSpec.java"])
def test_a_name_alone_does_not_make_a_file_a_test(path):
    assert not asked(FileChange(path, FileState(b"x = 1"), FileState(b"x = 2")))


@pytest.mark.parametrize("goal, code", [("Add a docstring", 1), ("Allow up to 1000", 0)])
def test_a_wider_bound_that_hides_no_failure_yet_needs_approval(dwch_project, goal, code):
    project = dwch_project({"m.py": "X = 1\n", "test_m.py": module(a="assert m.X < 2")} | suite())
    replied(project, {"test_m.py": module(a="assert m.X < 1000")}, goal).run("verify").expect(0)
    project.run("done").expect(code)


def test_a_whole_test_may_move():
    def added(text):
        return FileChange("test_b.py", None, FileState(text.encode()))

    removal = edit("test_a.py", test := TEXTS["test_a.py"], "")
    assert not asked(removal, added(test)) and asked(removal, added(test.replace("1", "2")))


@pytest.mark.parametrize(
    "path, text, stays",
    [
        ("tests/input.txt", "1", False),
        ("test_b.py", "m.X = 1", False),
        ("b.spec.ts", "patch()", False),
        ("MyTest.java", "void a() {}", False),
        ("commands/test.py", "x = 1", True),
        ("api.spec.json", "{}", True),
    ],
)
def test_a_new_file_is_left_out_of_the_copy_unless_it_is_the_products(path, text, stays):
    assert bool(without_additions(FileChange(path, None, FileState(text.encode())), "")) == stays


def test_the_copy_keeps_the_values_of_the_goal_and_none_of_the_additions():
    file = edit("test_a.py", "x == 1\n", "x == 20\n    assert patch()\n")
    assert without_additions(file, "Return 20") == edit("test_a.py", "x == 1", "x == 20").after
    assert without_additions(file, "Return more") == file.before


def test_new_tests_in_the_code_of_rust_are_turned_off():
    old, new = "#[test] fn a() {}\n", "#[cfg(test)]\nmod tests;\n#[tokio::test]\nasync fn b() {}\n"
    file = FileChange("src/a.rs", FileState(old.encode()), FileState((old + new).encode()))
    assert without_additions(file, "").content.decode() == old + new.replace("#[", "#[cfg(any())] #[")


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
def test_an_import_may_only_gain_names(old, new, changes):
    assert bool(asked(FileChange("tests/a.py", FileState(old.encode()), FileState(new.encode())))) == changes


@pytest.mark.parametrize(
    "path", [".github/workflows/test.yml", "docs/test-plan.md", "SPEC.md", "tests/README.md", "requirements-test.txt"]
)
def test_a_file_that_is_only_named_after_tests_costs_no_run(path):
    assert without_additions(FileChange(path, FileState(b"1"), FileState(b"2")), "").content == b"2"
    assert without_additions(FileChange("tests/input.md", FileState(b"1"), FileState(b"2")), "").content == b"1"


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
    assert bool(asked(edit("test_a.py", old, new), goal="Rename f to make, return 20 in it, 加上你好")) != follows


@pytest.mark.parametrize("text", ['"""Doc.\n>>> f()\n10\n"""\nX = 10', "/// Doc.\n/// assert_eq!(f(), 10);\n"])
@pytest.mark.parametrize("old, new, changes", [("10", "30", True), ("10", "20", False), ("Doc", "More", False)])
def test_so_must_what_a_doctest_expects(text, old, new, changes):
    file = FileChange("a", FileState(text.encode()), FileState(text.replace(old, new).encode()))
    assert existing_tests.changes_examples(file, "Return 20") == changes


def expecting(value):
    return {"test_m.py": module(a=f"assert m.X == {value}", b="pass")}


EDITED = "tests that pass only with the task's edits or additions to the tests: test_m.py"


def test_a_test_that_is_bent_to_the_new_code_needs_approval(dwch_project):
    project = replied(dwch_project({"m.py": "X = 1\n"} | expecting(1) | suite()), {"m.py": "X = 2\n"} | expecting(2))
    project.run("verify").expect(0, f"needs your approval: {EDITED}::T::test_a (in the earlier text: AssertionError)")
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


def test_a_change_to_a_helper_needs_approval_although_it_hides_no_failure(dwch_project):
    files = {"tests/m.py": "def same(a, b):\n    return a == b\n", "tests/test_m.py": module(a="assert m.same(1, 1)")}
    project = dwch_project(files | suite([*UNITTEST, "discover", "tests"]))
    replied(project, {"tests/m.py": "def same(a, b):\n    return True\n"}).run("verify").expect(0)
    project.run("done").expect(1, "the task changed the existing tests in tests/m.py, at `return a == b`")


@pytest.mark.parametrize("name, asks", [("X", True), ("Y", False)])
def test_a_new_file_may_not_hide_a_failure_of_the_other_tests(dwch_project, name, asks):
    project = dwch_project({"m.py": "X = 1\n"} | expecting(1) | suite())
    verdict = judge(project, {"m.py": f"X = {1 + asks}\n", "test_n.py": f"import m\nm.{name} = 1\n"})
    assert not verdict.failures and any(report.questions for report in verdict.reports) == asks


def test_expected_data_counts_also_under_a_command_that_names_no_tests(dwch_project):
    command = [*UNITTEST[:2], "-c", "assert open('a.txt').read() == open('tests/a.txt').read()"]
    project = dwch_project({"a.txt": "1", "tests/a.txt": "1"} | suite(command))
    (question,) = judge(project, {"a.txt": "2", "tests/a.txt": "2"}, only="tests").reports[0].questions
    assert question.path == "tests/a.txt"


@pytest.mark.parametrize(
    "added, is_asked", [("t!(b: 2);", False), ("mock!(f);", True)], ids=["like its neighbour", "another macro"]
)
def test_a_macro_may_define_one_more_test(added, is_asked):
    old, new = (f"#[cfg(test)]\nmod tests {{\n    t!(a: 1);\n    {line}\n}}\n".encode() for line in ("", added))
    assert bool(asked(FileChange("src/a.rs", FileState(old), FileState(new)))) == is_asked
