"""A dependency that is declared and not installed is the person's to install."""

import os
import sys
import time

import pytest

from checks.helpers import replied
from checks.runners.sample_projects import package
from dwch.builtin_plugins.checks.packages.node_modules import refuse_missing_modules
from dwch.builtin_plugins.checks.packages.requirements import refuse_missing_requirement
from dwch.hookspecs import DwchError, Ran, Selection, Suite, SuiteRun

EXTRA = {"pyproject.toml": '[project.optional-dependencies]\nfast = ["Not_Here>=1"]\n'}
OLD = {"requirements.txt": "python-not-here\n", "m.py": "import not_here\n"}


@pytest.fixture
def start(dwch_project, tmp_path):
    def start(committed, written, command=("python",)):
        project = dwch_project({"m.py": ""} | committed)
        project.env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), project.env["PATH"]])
        project.write(written)
        fields = {"selection": Selection(), "scratch": tmp_path, "started": time.time()}
        return project, SuiteRun(harness=project.harness(), suite=Suite(command), **fields)

    return start


def test_a_new_requirement_stops_the_check(start):
    project, _ = start({}, {"requirements.txt": "not-here==1\n", "test_a.py": "import not_here\n"})
    project.run("check", "tests").expect(
        2, "declares not-here", "the task added it", "-m pip install -r requirements.txt"
    )


@pytest.mark.parametrize(
    "committed, written, hint",
    [
        (
            {},
            {"requirements/dev.txt": "-r a.txt\nother-name[x] >= 1  # a; b\n", "m.py": "import not_here"},
            "install -r dev.txt",
        ),
        ({"poetry.lock": ""}, {"pyproject.toml": '[tool.poetry.dependencies]\nnot-here = "1"\n'}, "poetry lock"),
        ({}, {"setup.py": 'setup(name="a", install_requires=["not-here"])'}, "install not-here"),
        (EXTRA, {"m.py": "import not_here\n"}, "install not-here"),
    ],
)
def test_a_declared_module_is_the_persons(start, committed, written, hint):
    with pytest.raises(DwchError) as error:
        refuse_missing_requirement(start(committed, written)[1], "No module named 'not_here'")
    assert hint in error.value.hint


@pytest.mark.parametrize(
    "committed, written, module",
    [
        ({"requirements.txt": "other-name\n"}, {}, "not_here"),
        ({}, {"requirements.txt": "pytest\n"}, "not_here"),
        ({}, {"requirements.txt": "not-here\n"}, "m.gone"),
        (EXTRA | {"m.py": "import not_here\n"}, {}, "not_here"),
        (OLD, {}, "not_here"),
        ({"m.py": "import not_here\n"}, {"requirements.txt": "other-name\n"}, "not_here"),
        ({}, {"requirements.txt": 'not-here; python_version < "3"\n', "m.py": "import not_here\n"}, "not_here"),
        ({}, {"Pipfile": "[packages]\nnot-here = {markers = \"os_name == 'x'\"}\n"}, "not_here"),
    ],
)
def test_any_other_is_judged_like_any_failure(start, committed, written, module):
    assert refuse_missing_requirement(start(committed, written)[1], f"No module named '{module}'") is None


@pytest.mark.parametrize(("other", "code"), [("def test_b(): ...\n", 0), ("", 2)], ids=["one passes", "none passes"])
def test_an_old_import_error_stops_only_if_no_test_passes(start, other, code):
    project, _ = start(OLD | {"test_a.py": "import m\n", "test_b.py": other, "a.txt": ""}, {})
    result = replied(project, {"a.txt": "a\n"}).run("verify").expect(code)
    assert ("declares python-not-here" in result.stderr) == bool(code) and "task added" not in result.stderr


def test_an_old_node_package_stops_only_if_no_test_passes(start):
    files = {"package.json": package("jest", dependencies={"a": "1"}), "a.test.js": "require('a')"}
    _, run = start(files, {"node_modules/b/index.js": ""}, ("npm", "test"))
    ran = Ran(code=1, output="Cannot find module 'a'", timed_out=False)
    assert refuse_missing_modules(run, ran) is None
    with pytest.raises(DwchError, match="declares a"):
        refuse_missing_modules(run, ran, none_passes=True)


@pytest.mark.parametrize("line", ["Cannot find module '@x/a/b' from 'a.js'", 'Failed to resolve import "@x/a" from'])
def test_the_same_holds_for_node(start, line):
    files = {"package.json": package("jest", dependencies={"@x/a": "1"}), "node_modules/b/index.js": ""}
    project, run = start({}, files, ("pnpm", "test"))
    with pytest.raises(DwchError) as error:
        refuse_missing_modules(run, Ran(code=1, output=line, timed_out=False))
    assert "pnpm install" in error.value.hint
    project.write({"node_modules/@x/a/index.js": ""})
    assert refuse_missing_modules(run, Ran(code=1, output=line, timed_out=False)) is None
