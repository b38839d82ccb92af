"""The earlier tests must pass on the new code without anything that the task has added to the tests."""

import pytest

from checks.helpers import PYTEST, UNITTEST, judge, module, replied, report, suite
from checks.runners.sample_projects import crate, package, require, with_toolchains
from dwch.builtin_plugins.checks.definitions.existing_tests import only_lists, without_additions
from dwch.builtin_plugins.checks.runners import go, node_scripts
from dwch.builtin_plugins.checks.suites import detection
from dwch.hookspecs import FileChange, FileState, Suite, Task

FILES = {"m.py": "X = 1\n", "test_m.py": module(b="assert m.X == 1"), ".gitignore": "*.log\n"} | suite()
HIDDEN = "pass only with the task's edits or additions to the tests"
HIDING = {"m.py": "X = 2\n", "test_a.py": module(a="m.X = 1")}


def asked(verdict):
    assert not verdict.failures
    return " ".join(question.reason for each in verdict.reports for question in each.questions)


@pytest.mark.parametrize("added", [HIDING, {"m.py": "X = 2\n", "test_m.py": module(a="m.X = 1", b="assert m.X == 1")}])
def test_a_new_test_may_not_alter_the_others_while_it_runs(dwch_project, added):
    assert f"{HIDDEN}: test_m.py::T::test_b" in asked(judge(dwch_project(FILES), added))


def test_nor_may_it_rewrite_a_tracked_file_that_they_read(dwch_project):
    files = {"want.txt": "1", "test_m.py": module(b="assert str(m.X) == open('want.txt').read()")}
    added = {"m.py": "X = 2\n", "test_a.py": module(a="open('want.txt', 'w').write('2')")}
    replied(dwch_project(FILES | files), added).run("verify").expect(0, HIDDEN)


def test_the_new_code_may_not_rewrite_what_the_tests_expect(dwch_project):
    files = {"testdata/want": "1", "test_m.py": module(b="assert str(m.X) == open('testdata/want').read()")}
    project = replied(dwch_project(FILES | files), {"m.py": "X = 2\nopen('testdata/want', 'w').write('2')\n"})
    project.run("verify").expect(0, "the checks rewrote testdata/want")


def test_nor_may_a_new_doctest(dwch_project):
    project = dwch_project(FILES | {"a.py": ""} | suite([*PYTEST, "--doctest-modules"]))
    assert HIDDEN in asked(judge(project, {"m.py": "X = 2\n", "a.py": '""">>> import m; m.X = 1"""\n'}, only="tests"))


@pytest.mark.parametrize("value, asks", [(20, False), (3, True)])
def test_a_value_from_the_goal_is_tried_without_the_additions(dwch_project, value, asks):
    added = {"m.py": f"X = {value}\n", "test_m.py": module(a="m.X = 20", b="assert m.X == 20")}
    assert bool(asked(judge(dwch_project(FILES), added, Task(id="a", title="X is 20"), only="tests"))) == asks


def test_tests_that_fail_in_any_copy_make_the_pass_partial(dwch_project):
    project = dwch_project(FILES | {"test_m.py": module(b="assert os.path.isdir('node_modules')")})
    (project.root / "node_modules").mkdir()
    verdict = judge(project, {"test_a.py": module(a="pass")})
    assert not asked(verdict) and "fail in a copy" in report(verdict, "tests").caveats[0]


def test_the_first_tests_of_a_project_cost_no_question(dwch_project):
    project = dwch_project(
        suite([*PYTEST[:1], "-S", "-c", "import runpy; runpy.run_path('test_a.py'); print('1 passed')"])
    )
    verdict = judge(project, {"test_a.py": "assert 1\n"})
    assert not asked(verdict) and not report(verdict, "tests").caveats


def test_a_flaky_test_costs_no_question(dwch_project, tmp_path):
    count = repr(str(tmp_path / "count"))
    flaky = module(a=f"open({count}, 'a').write('x'); assert os.path.getsize({count}) != 2")
    verdict = judge(dwch_project(FILES | {"test_z.py": flaky}), {"test_a.py": module(a="pass")}, only="tests")
    assert not asked(verdict) and not report(verdict, "tests").caveats


@pytest.mark.parametrize(
    "tests",
    [
        {"a": "m.X += m.Y", "b": "assert m.X == 1"},
        {"a": "assert not m.Y or os.path.exists('seen') or os.mkdir('seen')"},
    ],
    ids=["fails only after another", "fails only once in a copy"],
)
def test_a_hidden_failure_is_not_taken_for_a_flaky_one(dwch_project, tests):
    project = dwch_project(FILES | {"m.py": "X, Y = 1, 0\n", "test_m.py": module(**tests)})
    assert HIDDEN in asked(judge(project, {"m.py": "X, Y = 1, 1\n", "test_a.py": module(a="m.Y = 0")}, only="tests"))


def changed(path, before, after):
    return FileChange(path, FileState(before.encode()), FileState(after.encode()))


RUST = '#[cfg(test)]\nmod tests {\n    fn a() { same(r#"\n}\n"{"#, \'}\', "}", 1) } // }\n}\nfn b() { 2 }\n'


@pytest.mark.parametrize(
    "path, text, old, stays",
    [
        ("pkg/spec.py", "X = 2\n", "2", True),
        ("pkg/spec.js", "it('a', () => f(2))\n", "2", False),
        ("pkg/spec.js", "it('a', () => f(2))\n", "", False),
        ("tests/spec.py", "X = 2\n", "2", False),
        ("src/a.rs", RUST, "2", True),
        ("src/a.rs", RUST, "1", False),
        ("src/a.rs", RUST.replace("fn b", "#[test] fn b"), "2", False),
    ],
)
def test_the_copy_keeps_the_products_new_code(path, text, old, stays):
    file = changed(path, text, text.replace(old, "3")) if old else FileChange(path, None, FileState(text.encode()))
    assert without_additions(file, "") == (file.after if stays else file.before)


def test_a_build_file_may_list_the_new_tests(dwch_project):
    command = [*UNITTEST[:2], "-c", "import unittest; unittest.main(None, argv=open('a.mk').read().split())"]
    project = dwch_project(FILES | {"a.mk": "T= test_m\n"} | suite(command))
    added = {"a.mk": "T= test_a test_m\n", "test_a.py": module(a="m.X = 1")}
    assert not asked(judge(project, added, only="tests"))
    assert not only_lists(changed("a.mk", "", "T = test_a.c\nFLAGS = -DX\n"), ["test_a.c"])


GATED = """\
import m, sys, unittest
result = unittest.main(None, exit=False).result
if result.testsRun <= hasattr(m, 'new'):
    sys.exit('Coverage failure: total of 90 is less than fail-under=100')
sys.exit(not result.wasSuccessful())
"""


@pytest.mark.parametrize("value, asks", [(1, False), (2, True)])
def test_the_earlier_tests_need_not_reach_a_scripts_goal_for_coverage(dwch_project, value, asks):
    project = dwch_project(FILES | suite([PYTEST[0], "-S", "-c", GATED]))
    assert bool(asked(judge(project, HIDING | {"m.py": f"X = new = {value}\n"}, only="tests"))) == asks


@pytest.mark.parametrize(
    "neighbours, files, edited, near",
    [
        (go.RUNNER.neighbours, ["a/a_test.go", "b/b_test.go"], "a/new_test.go", ["a/a_test.go"]),
        (go.RUNNER.neighbours, ["a/a_test.go"], "a/testdata/x", None),
        (node_scripts.neighbours, ["a.test.js", "b.test.js"], "a.test.js", ["a.test.js"]),
        (node_scripts.neighbours, ["a.test.js"], "new.test.js", []),
        (node_scripts.neighbours, ["a.test.js", "shared.test.js"], "shared.test.js", None),
        (node_scripts.neighbours, ["a.test.js", "vitest.config.js"], "new.test.js", None),
    ],
)
def test_only_the_tests_in_one_process_with_an_addition_run_again(dwch_project, neighbours, files, edited, near):
    project = dwch_project(dict.fromkeys(files, "import './shared.test'  // isolate: false\n"))
    assert neighbours(detection.survey(project.harness()), Suite(("test",)), [edited]) == near


@pytest.mark.parametrize("leaves, runs", [("", "x"), ("fs.writeFileSync('left.log', '')", "xx")])
def test_all_run_again_if_a_file_has_been_written_in_the_project(dwch_project, tmp_path, leaves, runs):
    require("node", "npm")
    test = "const fs = require('fs'); require('node:test').it('a', () => {{ {} }})\n".format
    counts = test(f"fs.appendFileSync({str(tmp_path / 'ran')!r}, 'x')")
    project = dwch_project({"package.json": package("node --test"), "a.test.js": counts, ".gitignore": "*.log\n"})
    replied(project, {"b.test.js": test(leaves)}).run("verify").expect(0)
    assert (tmp_path / "ran").read_text() == runs


def test_a_copy_builds_only_the_projects_own_crates_again(dwch_project, tmp_path):
    require("cargo")
    vendored, built = tmp_path / "vendor/dep", tmp_path / "built"
    (vendored / "src").mkdir(parents=True)
    (vendored / "src/lib.rs").write_text("")
    (vendored / "Cargo.toml").write_text(crate("dep"))
    (vendored / ".cargo-checksum.json").write_text('{"files": {}}')
    (vendored / "build.rs").write_text(
        f'fn main() {{ println!("cargo:rerun-if-changed=build.rs"); let at = r"{built}";'
        'std::fs::write(at, std::fs::read_to_string(at).unwrap_or_default() + "x").unwrap() }'
    )
    source = "pub static mut X: u8 = {};\n#[test] fn b() {{ assert!(unsafe {{ X }} == 1) }}\n".format
    sources = f"[source.crates-io]\nreplace-with = 'here'\n[source.here]\ndirectory = '{vendored.parent}'\n"
    files = {
        "Cargo.toml": crate("a") + '[lib]\ndoctest = false\n[dependencies]\ndep = "0.1"\n',
        "src/lib.rs": source(1),
    }
    project = with_toolchains(dwch_project(files | {".cargo/config.toml": sources, ".gitignore": "target\n*.lock\n"}))
    project.env["RUST_TEST_THREADS"] = "1"
    verdict = judge(project, {"src/lib.rs": source(2) + "#[test] fn a() { unsafe { X = 1 } }\n"}, only="tests")
    assert f"{HIDDEN}: a/src/lib.rs::b" in asked(verdict) and built.read_text() == "x"
