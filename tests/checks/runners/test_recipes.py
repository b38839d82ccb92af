"""What dwch takes from a Makefile's target for tests, and what it says of the rest."""

import os
import shlex
import sys

import pytest

from checks.helpers import judge, report
from dwch.builtin_plugins.checks.runners.python_events import launch
from dwch.builtin_plugins.checks.suites.commands import ProjectCommands
from dwch.hookspecs import Selection, Suite, SuiteRun
from systems import windows_lacks

FILES = {"tests/unit/test_a.py": "", "tests/slow/test_b.py": "", "src/m.py": ""}


@pytest.fixture
def make(dwch_project):
    def make(files):
        project = dwch_project(files)
        project.env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), project.env["PATH"]])
        project.env["MINE"] = "2"
        return project

    return make


@pytest.mark.parametrize(
    "makefile, variables, options, is_whole",
    [
        ("test: lint\n\t@A=1 B='x y' uv run pytest -v $(ARGS)\nlint:\n\truff check\n", "A=1 'B=x y'", "", True),
        ("export A = 1\nPY ?= python3\ntest: export B = 2\ntest:\n\t$(PY) -m pytest\n", "A=1 B=2", "", True),
        ("test:\n\tPYTHONPATH=$(PWD)/src:$$PYTHONPATH coverage run -m pytest\n", "PYTHONPATH=./src", "", True),
        ("test:\n\tpytest --cov src --lf -m 'not net' tests/unit\n", "", "-m 'not net'", True),
        ("test:\n\tpytest --verbose tests/unit --reuse-db --ds=a -Werror\n", "", "--reuse-db --ds=a -Werror", True),
        ("test:\n\tpytest --seed 1 tests/unit\n", "", "", False),
        ("test:\n\tpytest -m $(MARK) tests\n", "", "", False),
        ("test:\n\tpytest --doctest-modules src/*.py tests\n", "", "", False),
        ("test:\n\tpytest --doctest-modules src tests/unit\n", "", "", False),
        ("test:\n\tLD_PRELOAD=a.so DYLD_X=1 PATH=bin A=1 pytest\n", "A=1", "", False),
        ("export MINE ?= 1\nexport A ?= 1\ntest:\n\tpytest\n", "A=1", "", True),
        ("test: export MINE ?= 1\ntest:\n\tpytest\n", "", "", True),
        ("MINE ?= 1\ntest:\n\tMINE=$(MINE) pytest\n", "", "", False),
        ("export MINE = 1\ntest:\n\tpytest\n", "MINE=1", "", True),
        ("test:\n\tpytest --doctest-modules -x src tests\n", "", "--doctest-modules src tests", True),
        ("test:\n\tA=1 B=$$(date) pytest\n", "A=1", "", False),
        ("test:\n\t. ./.env && pytest\n", "", "", False),
        ("export\n.DEFAULT_GOAL = test\nA = 1\ntest:\n\tpytest\n", "A=1", "", True),
        ("test:\n\t$(RUN)\n", "", "", False),
        ("include .env\ntest:\n\tpytest\n", "", "", False),
        ("test:\n\tA=1 pytest tests/unit\n\tA=2 pytest tests/slow\n", "", "", False),
        ("test:\n\tdocker compose run web pytest -c /etc/a.ini\n", "", "", False),
    ],
)
def test_a_recipe_gives_its_variables_and_options(make, makefile, variables, options, is_whole):
    project = ProjectCommands(make(FILES | {"Makefile": makefile}).harness())
    (command,) = project.all()
    expected = f"{'env' * bool(variables)} {variables} python -m pytest -q {options}"
    assert list(command.suite.command) == shlex.split(expected)
    assert (not project.left_out(command) and not project.options_left_out(command)) == is_whole


TESTS = {"m.py": "X = 1\n", "test_m.py": "import m, os\ndef test_a():\n    assert os.environ['A'] and m.X == 1\n"}


def test_the_tests_get_those_variables(make):
    project = make(TESTS | {"Makefile": "test:\n\tA=1 PYTHONPATH=. pytest\n"})
    assert "test_m.py::test_a" in judge(project, {"m.py": "X = 2\n"}, only="tests").failures[0].excerpt


@windows_lacks("a confinement")
def test_the_wrapper_of_the_confinement_gets_none_of_them(make, tmp_path):
    suite = Suite(("env", "A=committed", "PYTHONPATH=committed", "PLUGINS=committed", "python", "-m", "pytest"))
    run = SuiteRun(harness=make(TESTS).harness(), suite=suite, selection=Selection(), scratch=tmp_path, started=0)
    started = launch(run, suite.command, {"PLUGINS": "own"})
    assert "committed" not in str(started.env)
    assert {"A=committed", "PLUGINS=committed,own"} <= set(started.command)


def test_old_failures_make_the_pass_partial_if_a_step_was_left_out(make):
    project = make(TESTS | {"test_b.py": "def test_b(): ...\n", "Makefile": "test:\n\t. ./.env && pytest\n"})
    assert "`make test` prepares" in report(judge(project, {"a.txt": ""}, only="tests"), "tests").caveats[-1]


def test_an_option_that_was_left_out_makes_any_pass_partial(make):
    project = make(TESTS | {"Makefile": "test:\n\tA=1 pytest --runslow\n"})
    assert "without the Makefile's --runslow" in report(judge(project, {"a.txt": ""}, only="tests"), "tests").caveats[0]
