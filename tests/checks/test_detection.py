import os
import sys
import venv

import pytest

from checks.helpers import PYTEST, config, judge, module, replied, report
from dwch.builtin_plugins.checks.suites.commands import ProjectCommands
from dwch.hookspecs import Change, FileChange, Origin, Verifier
from systems import windows_lacks

PACKAGE = {"package.json": '{"scripts": {"test": "jest"}}'}
CASE = module(a="pass")
SITE = {"manage.py": "import django", "shop/__init__.py": "", "shop/test_a.py": CASE}
MANAGE = "python manage.py test"


@pytest.fixture
def make(dwch_project):
    def make(files):
        project = dwch_project(files)
        project.env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), project.env["PATH"]])
        return project

    return make


@pytest.mark.parametrize(
    "files, expected",
    [
        ({"app.py": ""}, []),
        ({"tests/test_a.py": ""}, ["python -m pytest -q"]),
        ({"pyproject.toml": "[tool.pytest.ini_options]"}, ["python -m pytest -q"]),
        ({".gitignore": "vendor", "vendor/test_a.py": ""}, []),
        (PACKAGE | {"tools/test_a.py": ""}, ["npm test"]),
        (PACKAGE | {"pnpm-lock.yaml": ""}, ["pnpm test"]),
        ({"package.json": '{"scripts": {"test": "echo Error: no test specified"}}'}, []),
        ({"package.json": "["}, []),
        ({"package.json": '{"scripts": {"test:unit": "vitest"}}'}, ["npm run test:unit"]),
        ({"Cargo.toml": "", "go.mod": ""}, ["cargo test", "go test ./..."]),
        (PACKAGE | {"pytest.toml": "", "bun.lock": ""}, ["python -m pytest -q", "bun run test"]),
        ({"package.json": '{"packageManager": "yarn@4.1.0", "scripts": {"test": "mocha"}}'}, ["yarn test"]),
        ({"pom.xml": "", "a/pom.xml": ""}, ["mvn --batch-mode test"]),
        ({"settings.gradle.kts": "", "app/build.gradle.kts": ""}, ["gradle test"]),
        ({"A.sln": "", "tests/A.Tests.csproj": ""}, ["dotnet test ./A.sln"]),
        ({"A/A.csproj": "", "B/B.csproj": "Microsoft.NET.Test.Sdk"}, ["dotnet test ./B/B.csproj"]),
        ({"Makefile": "all check: a\n", "src/Makefile": "test:\n"}, ["make check"]),
        ({"Makefile": "test := 1\n"}, []),
        (PACKAGE | {"Makefile": "test:\n\tnpm test\n"}, ["npm test"]),
        (PACKAGE | {"requirements/dev.txt": "", "tools/test_a.py": ""}, ["python -m pytest -q", "npm test"]),
        (PACKAGE | {"calc.py": "", "tests/test_a.py": ""}, ["python -m pytest -q", "npm test"]),
        (PACKAGE | {"api/requirements-dev.txt": "", "api/test_a.py": ""}, ["python -m pytest -q", "npm test"]),
        ({"tests.py": "def test_a(): ..."}, ["python -m pytest -q -o python_files=test_*.py *_test.py tests.py"]),
        ({"test.py": "def test_model():\n    print(1)", "tests.py": "a = p.parse_args()\ndef test_a(): ..."}, []),
        (
            {"lib/test.py": "def test_a(): assert 1", "test.py": "def test(): assert 1"},
            ["python -m pytest -q -o python_files=test_*.py *_test.py test.py --ignore=test.py"],
        ),
        ({"lib/tests.py": "def test_odd(value): ...", "test.py": "print(1)"}, []),
        ({"Makefile": "test:\n\t./t\n", "a.c": "", "tools/test_a.py": ""}, ["python -m pytest -q", "make test"]),
        ({"Makefile": "test: a\n\tpytest\na: a.c\n\t$(CC) -o $@ $<\n", "a.c": "", "test_a.py": ""}, ["make test"]),
        ({"Makefile": "test:\n\ttox\n", "a.lua": "", "a.py": "", "test_a.py": ""}, ["python -m pytest -q"]),
        ({"Makefile": "test:\n\tpytest\n", "a.sh": "", "b.sh": "", "test_a.py": ""}, ["python -m pytest -q"]),
        (SITE, [MANAGE]),
        (SITE | {"test_b.py": "def test_b(): ..."}, [MANAGE, "python -m pytest -q --ignore=shop/test_a.py"]),
        (SITE | {"pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = s"}, ["python -m pytest -q"]),
        (SITE | {"Makefile": "test:\n\tpytest --ds=s\n"}, ["python -m pytest -q --ds=s"]),
        (SITE | {"Makefile": "test:\n\tA=1 ./manage.py test shop --settings s\n"}, [f"env A=1 {MANAGE} --settings s"]),
        (SITE | {"tests/test_b.py": CASE, "shop/tests/test_b.py": CASE}, [f"{MANAGE} . shop.tests.test_b tests"]),
    ],
)
def test_the_test_command_is_detected(make, files, expected):
    found = make(files).harness().get(Verifier).default_commands()
    assert [" ".join(entry["command"]) for entry in found] == expected


PYTHON_TOP = {"pyproject.toml": "[tool.pytest]\ntestpaths = ['tests']\n", "tests/test_a.py": ""}


@pytest.mark.parametrize(
    "files, expected",
    [
        (PYTHON_TOP | {"examples/a/pyproject.toml": "", "examples/a/test_b.py": ""}, ["examples/a"]),
        ({"tests/requirements.txt": "", "tests/pytest.ini": "", "tests/test_a.py": ""}, []),
        (
            PACKAGE | {f"{folder}/package.json": PACKAGE["package.json"] for folder in ("docs", "tests/fixtures")},
            ["docs"],
        ),
        ({"go.mod": "", "tests/e2e/go.mod": ""}, ["tests/e2e"]),
        ({"Cargo.toml": "[workspace]", "examples/a/Cargo.toml": "", "fuzz/Cargo.toml": "[workspace]"}, ["fuzz"]),
        ({"pom.xml": "<module>samples/a</module>", "samples/a/pom.xml": "", "samples/b/pom.xml": ""}, ["samples/b"]),
        ({"settings.gradle": "", "samples/a/build.gradle": "", "samples/b/settings.gradle": ""}, ["samples/b"]),
    ],
)
def test_a_package_aside_is_found_unless_an_outer_suite_runs_it(make, files, expected):
    assert [command.suite.cwd for command in ProjectCommands(make(files).harness()).aside] == expected


def test_a_package_aside_runs_for_its_own_changes_only(without_pytest):
    tests = module(a="assert m.X < 5")
    project = without_pytest(
        {"examples/a/setup.py": "", "examples/a/m.py": "X = 1", "examples/a/test_m.py": tests} | {"go.mod": ""}
    )
    commands = ProjectCommands(project.harness())
    assert not commands.touched(commands.aside[0], Change((FileChange("a.go", None, None),), Origin.REPLY))
    assert "test_a" in judge(project, {"examples/a/m.py": "X = 9\n"}, only="tests-a").failures[0].excerpt


@pytest.mark.parametrize(
    "changed, user, line, runs",
    [
        ("a/index.js", "b/x.ts", "import { f } from '@shop/base'", True),
        ("a/index.js", "b/x.js", "const f = require('../a/index.js')", True),
        ("a/src/money/x.py", "b/x.py", "from money.x import f", True),
        ("a/src/index.ts", "b/x.ts", "import { f } from '#base'", True),
        ("a/src/index.ts", "b/tsconfig.json", '{"paths": {"~/*": ["../a/src/*"]}}', True),
        ("a/src/index.ts", "b/x.ts", "import { f } from '@/own'", False),
        ("a/cli.js", "b/x.js", "spawn('node', [join(top, 'a', 'cli.js')])", True),
        ("a/src/money/x.py", "b/x.py", "import_module(f'money.{name}')", True),
        ("a/index.js", "b/x.js", "log('a word about a thing')", False),
        ("a/index.js", "b/x.js", "import data from './data'", False),
        ("lib/f.js", "b/x.js", "import { f } from '../lib/f.js'", True),
        ("src/money/x.py", "b/x.py", "import money", True),
        ("lib/f.js", "b/x.js", "import data from './data'", False),
    ],
)
def test_a_package_that_imports_a_changed_one_runs_although_no_manifest_says_so(make, changed, user, line, runs):
    base = '{"name": "@shop/base", "scripts": {"test": "jest"}}'
    top = PACKAGE | {"tsconfig.base.json": '{"paths": {"#base": ["./a/src/index.ts"]}}'}
    top |= {"a/tsconfig.json": '{"paths": {"@/*": ["./src/*"]}}'}
    project = make(top | {"a/package.json": base, "b/package.json": PACKAGE["package.json"], user: line})
    commands, change = ProjectCommands(project.harness()), Change((FileChange(changed, None, None),), Origin.REPLY)
    assert commands.touched(commands.detected[-1], change) == runs


@pytest.mark.parametrize("line, bare", [("", ["web"]), ("import { f } from '../web/f.js'", [])])
def test_a_changed_package_has_no_tests_unless_another_uses_it(make, line, bare):
    project = make(PACKAGE | {"web/package.json": "{}", "test/a.js": line})
    change = Change((FileChange("web/f.js", None, None),), Origin.REPLY)
    assert ProjectCommands(project.harness()).without_tests(change) == bare


def test_a_list_that_holds_only_ruff_tests_nothing(make):
    project = make(config({"name": "lint", "command": ["ruff", "check", "."]}))
    assert not judge(project, {"a.txt": ""}).ran_code


def test_a_changed_package_that_the_list_of_suites_lacks_makes_the_pass_partial(make):
    project = make({"go.mod": "", "examples/a/go.mod": ""} | config({"command": ["go", "test", "./..."]}))
    (caveat,) = judge(project, {"examples/a/a.txt": ""}, only="other-tests").reports[0].caveats
    assert caveat == "verify.commands does not list the tests in examples/a"


def test_so_does_a_changed_example_that_has_no_tests(make):
    project = make(PACKAGE | {"examples/a/package.json": "{}", "test/package.json": "{}"})
    (caveat,) = judge(project, {"examples/a/a.js": "", "test/a.js": ""}, only="other-tests").reports[0].caveats
    assert caveat == "the package examples/a has no tests"


@pytest.mark.parametrize(
    "files, changed, language",
    [
        ({"test_a.py": ""}, "static/a.js", "JavaScript or TypeScript"),
        (PACKAGE, "app/a.rb", "Ruby"),
        ({"test_a.py": ""}, "tests/fixtures/a.js", ""),
        ({"go.mod": ""}, "a.c", ""),
        ({"package.json": '{"scripts": {"test": "./run"}}'}, "a.py", ""),
    ],
)
def test_so_does_changed_code_in_a_language_that_no_suite_tests(make, files, changed, language):
    project = ProjectCommands(make(files).harness())
    change = Change((FileChange(changed, None, None),), Origin.REPLY)
    assert "".join(project.untested_languages(change, [each.suite for each in project.all()])) == language


def test_the_verdict_names_that_language(make):
    (caveat,) = judge(make(PACKAGE), {"a.py": ""}, only="other-tests").reports[0].caveats
    assert caveat == "no suite ran for the changed Python code"


def test_while_there_is_none_each_run_says_so_and_looks_again(make):
    project = make({})
    project.run("check", "tests").expect(2, "none was found, so no tests ran")
    project.write({"test_a.py": "def test_a():\n    assert 1 + 1 == 3\n"})
    project.run("check", "tests").expect(1, "assert (1 + 1) == 3")


def test_a_project_with_its_own_commands_is_only_told(make):
    project = make({"test_a.py": ""} | config({"command": ["ruff", "check", "."]}))
    project.run("check", "tests").expect(2, "to run `python -m pytest -q`")
    project.write(config(detect=False))
    project.run("check", "tests").expect(2, "there is no check 'tests'")


def test_having_no_tests_yet_is_no_failure_but_removing_the_last_needs_approval(make):
    project = make(config({"name": "tests", "command": PYTEST}))
    assert report(judge(project), "tests").ok
    project.write({"test_a.py": "def test_a(): ...\n"})
    assert report(judge(project, {"test_a.py": ""}), "tests").questions


UNITTEST = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n        self.assertEqual(1, 2)\n"


@pytest.fixture
def without_pytest(dwch_project):
    def make(files):
        project = dwch_project(files | {".gitignore": ".venv\n"})
        venv.create(project.root / ".venv", symlinks=os.name != "nt")
        return project

    return make


@pytest.mark.parametrize(
    "files",
    [
        {"test_a.py": UNITTEST},
        {"tests/test_a.py": UNITTEST.replace("import unittest", "import os, unittest")},
        {"src/pkg/__init__.py": "", "src/pkg/tests/__init__.py": "", "src/pkg/tests/test_a.py": UNITTEST},
    ],
)
def test_a_unittest_suite_needs_no_pytest(without_pytest, files):
    without_pytest(files).run("check", "tests").expect(1, "FAIL: test_a", "AssertionError: 1 != 2")


@pytest.mark.parametrize(
    "files",
    [
        {"test_a.py": UNITTEST + "def test_b(): ...\n"},
        {"test_a.py": UNITTEST, "b_test.py": UNITTEST},
    ],
)
def test_unittest_is_not_chosen_where_it_would_miss_tests(without_pytest, files):
    without_pytest(files).run("check", "tests").expect(2, "has no module pytest")


def test_unittest_starts_in_each_folder_that_it_cannot_import(without_pytest):
    project = without_pytest({"test_a.py": UNITTEST, "more/test_b.py": UNITTEST})
    project.run("check", "tests-unittest").expect(1, "test_b.T")


@pytest.mark.parametrize(("goal", "code"), [("Add a test", 1), ("Add a test for pytest", 2)])
def test_a_model_that_writes_for_a_runner_which_the_project_lacks_is_told_so(without_pytest, goal, code):
    project = replied(without_pytest({"test_a.py": UNITTEST}), {"test_b.py": "def test_b(): ...\n"}, goal)
    project.run("verify").expect(code)
    assert ("Write them for `python -m unittest discover -s .`" in project.clipboard) == (code == 1)


def test_the_prompt_names_the_commands_that_will_run(make):
    project = make(PACKAGE)
    project.run("ask", "Add a").expect(0)
    assert "so do not RUN them:\n- npm test\n" in project.clipboard


def test_colours_stay_out_of_an_excerpt(make):
    project = make(config({"name": "tests", "command": [*PYTEST, "--color=yes"]}))
    excerpt = report(judge(project, {"test_a.py": "def test_a():\n    assert [1] == [2]\n"}), "tests").excerpt
    assert "assert [1] == [2]" in excerpt
    assert "#x1B" not in excerpt


@windows_lacks("a permission to execute")
@pytest.mark.parametrize(("mode", "program"), [(0o755, "./mvnw"), (0o644, "mvn")])
def test_a_wrapper_is_used_if_it_can_start(make, mode, program):
    project = make({"pom.xml": "", "mvnw": ""})
    (project.root / "mvnw").chmod(mode)
    project.run("ask", "Add a").expect(0)
    assert f"- {program} --batch-mode test" in project.clipboard
