"""A pass of linters, type checkers and builds alone is not called verified."""

import json
import shlex
import sys

import pytest

from checks.helpers import checks, config, judge, python, replied, report
from dwch.builtin_plugins.checks.suites.evidence import ran_a_test
from dwch.builtin_plugins.checks.suites.static_tools import runs_no_test
from dwch.hookspecs import Check, CheckResult, Suite
from systems import BIN, program

SCRIPTS = {
    "lint": "eslint . && npm run types",
    "types": "tsc --noEmit 2>&1",
    "build": "vite build",
    "postbuild": "node smoke.js",
    "ci": "npm run lint && vitest",
    "circle": "npm run circle",
}
FILES = {
    "package.json": json.dumps({"scripts": SCRIPTS}),
    "web/package.json": '{"scripts": {"build": "tsc", "lint": "vitest"}}',
    "Makefile": "app: a.o\n\t$(CC) -o $@ a.o\nlint:\n\t@mypy .\ntest: lint app\n\t./app\nall: lint $(RUNS)\n",
    "lint.sh": "#!/bin/sh\r\nset -e\r\nmypy . \\\r\n  --strict  # types\r\n",
    "tests/run.sh": "./app > out\ndiff out expected\n",
    "tests/each.sh": "for case in cases/*; do\n  diff out $case\ndone\n",
    "shown.py": '""">>> 1\n1\n"""\n',
    "test_a.py": "import a\nassert a.x\n",
    "test_defined.py": "import sys\nsys.path.append('src')\ndef test_a():\n    assert 0\n",
    "ci.sh": "sh lint.sh; pytest\n",
    ".pre-commit-config.yaml": "hooks:\n  - id: name-tests-test\n  - id: mine\n    entry: mypy\n",
}


@pytest.mark.parametrize(
    "line",
    [
        "mypy tests",
        r"'C:\Program Files\Python\python.EXE' -I -m mypy",
        "uv run --frozen ruff format --check",
        "npx -y tsc",
        "pnpm tsc",
        "npm run -s lint",
        "cargo clippy --tests",
        "go vet ./...",
        "./gradlew --no-daemon assemble",
        "make",
        "make -j2 lint",
        "./lint.sh",
        "sh -c 'CI=1 mypy . && echo fine'",
        "sh -c 'echo fine && exit 0'",
        "sh -c 'cd web && npm run build'",
        "pre-commit run --all-files",
        "tox -e lint",
        "uv run tox run -e style,typing",
        "nox -s lint docs",
        "hatch run lint:all",
    ],
)
def test_a_command_that_runs_no_test(line):
    assert runs_no_test(shlex.split(line), "", lambda path: FILES.get(path, ""))


@pytest.mark.parametrize(
    "line",
    [
        "python check.py mypy",
        "python -m pytest --mypy",
        "./build",
        "npm run build",
        "npm run ci",
        "npm run circle",
        "npm run lint --workspaces",
        "cargo test",
        "./gradlew build",
        "make test",
        "tox",
        "tox -e lint,py312",
        "nox -s lint tests",
        "make all",
        "make -C other lint",
        "bash ci.sh",
        "sh -c 'mypy $(./run)'",
        "sh -c 'cd web; npm run lint'",
        'sh -c "mypy \'"',
    ],
)
def test_a_command_that_may_run_one(line):
    assert not runs_no_test(shlex.split(line), "", lambda path: FILES.get(path, ""))


COMPILE = {"name": "build", "command": [sys.executable, "-S", "-m", "py_compile", "a.py"]}


def test_the_outcome_is_untested_and_the_person_learns_of_the_tests(dwch_project):
    project = replied(dwch_project({"test_a.py": "", ".gitignore": "*.pyc"} | config(COMPILE)), {"a.py": "A = 1\n"})
    project.run("verify").expect(0, "no test command is configured; to run")
    project.run("done").expect(0)
    assert '"untested"' in project.read(".harness/state.toml")


def test_neither_an_optional_check_that_fails_nor_a_plugins_linter_has_tested_anything(dwch_project):
    linter = Check("types", lambda _: CheckResult(True), runs=("mypy .",))
    project = dwch_project(config(python("tests", "raise SystemExit(1)", required=False)), plugins=checks(linter))
    assert not judge(project, {"a.txt": ""}).ran_code
    project.write(config(python("tests", "", required=False)))
    assert judge(project, {"a.txt": ""}).ran_code


@pytest.mark.parametrize(("fields", "tested"), [({}, False), ({"passed": {"a"}}, True), ({"counted": False}, True)])
def test_a_plugins_check_is_a_test_only_if_it_says_so(dwch_project, fields, tested):
    project = dwch_project(plugins=checks(Check("no-todo", lambda _: CheckResult(True, **fields))))
    assert judge(project, {"a.txt": ""}).ran_code is tested


def test_a_test_target_that_only_lints_says_so(dwch_project):
    project = dwch_project({"Makefile": "test:\n\truff check\n", ".venv/pyvenv.cfg": "", ".gitignore": ".venv"})
    program(project.root / ".venv" / BIN / "make", "")
    assert report(judge(project, {"a.txt": ""}), "tests").caveats == ("no tests ran",)


@pytest.mark.parametrize(
    "line, output, expected",
    [
        ("tox", "\x1b[32m5 passed\x1b[0m in 0.1s", True),
        ("./ci", "Ran 1 test in 0.001s", True),
        ("./ci", "  12 passing (4ms)", True),
        ("./ci", "3 examples, 0 failures", True),
        ("./ci", "OK (3 tests, 4 assertions)", True),
        ("./ci", "100% tests passed, 0 tests failed out of 2", True),
        ("./ci", "Tests run: 2, Failures: 0", True),
        ("./ci", "ok  \texample.org/a\t0.002s", True),
        ("./ci", "ok 1 - reads", True),
        ("python -S test_a.py", "", True),
        ("sh -c 'mypy . && sh tests/run.sh'", "", True),
        ("./ci", "ok  \texample.org/a\t0.002s [no tests to run]", False),
        ("./ci", "Ran 0 tests in 0.000s\n0 passing\n0 tests passed\nTests run: 0", False),
        ("./ci", "All checks passed!\nruff....Passed\n3 checks passed\nChecked 5 tests", False),
        ("tox -e qa", "  qa: OK (0.5 seconds)\n  congratulations :)", False),
        ("vulture tests/a.py", "", False),
        ("python lint.py tests/a.py", "", False),
        ("test -f a", "", False),
        ("python test_defined.py", "", False),
        ("sh tests/each.sh", "", False),
        ("python -m doctest shown.py", "", True),
        ("python -m doctest test_a.py", "", False),
        ("./ci", "Ran 2 tests in 0.001s\n\nOK (skipped=2)", False),
        ("./ci", "Ran 2 tests in 0.001s\n\nOK (skipped=1)", True),
        ("./ci", "Pass 1: resolving symbols\nPass 2 of 3", False),
        ("./ci", "# pass 12\n# fail 0", True),
    ],
)
def test_the_signs_of_a_test(line, output, expected):
    result = CheckResult(True, output, counted=False)
    assert ran_a_test(Suite(tuple(shlex.split(line))), result, lambda path: FILES.get(path, "")) is expected


SILENT, COUNTING = python("tests", ""), python("unit", "print('2 passed')")


@pytest.mark.parametrize(
    "commands, doubted",
    [
        ([SILENT], ["tests"]),
        ([SILENT, COMPILE], ["tests"]),
        ([python("slow", "", slow=True), SILENT], ["slow"]),
        ([SILENT, python("unit", "print('2 passed'); raise SystemExit(1)", required=False)], ["tests"]),
        ([SILENT, COUNTING], []),
        ([COUNTING, SILENT], []),
    ],
)
def test_unknown_programs_alone_make_only_a_partial_pass(dwch_project, commands, doubted):
    verdict = judge(dwch_project({"a.py": "", ".gitignore": "*.pyc"} | config(*commands)), {"a.txt": ""})
    caveats = {each.name: each.caveats for each in verdict.reports if each.caveats}
    assert caveats == dict.fromkeys(doubted, ("dwch saw no sign that it ran a test",))
