"""Tests that import an installed copy of the project say nothing about a change."""

import pytest

from checks.helpers import PYTEST, UNITTEST, module, replied, suite

TESTS = {"test_m.py": module(small="assert m.X < 5")}


@pytest.fixture
def make(dwch_project, tmp_path_factory):
    def make(path, command=UNITTEST):
        project = dwch_project({f"src/{path}": "X = 1\n"} | TESTS | suite(command))
        site = tmp_path_factory.mktemp("site")
        (site / path).parent.mkdir(exist_ok=True)
        (site / path).write_text("X = 1\n")
        project.env["PYTHONPATH"] = str(site)
        return project

    return make


@pytest.mark.parametrize("path, command", [("m/__init__.py", PYTEST), ("m.py", UNITTEST)])
def test_a_breaking_change_does_not_pass_on_the_installed_copy(make, path, command):
    project = replied(make(path, command), {f"src/{path}": "X = 9\n"})
    project.run("verify").expect(2, "differs from src/m", "pip install -e .")
    assert project.clipboard == ""


def test_a_new_module_that_the_copy_lacks_is_not_the_models_failure(make):
    project = replied(make("m/__init__.py"), {"src/m/new.py": "Y = 1\n", "test_new.py": "import m.new\n"})
    project.run("verify").expect(2, "differs from src/m")
    assert project.clipboard == ""


def test_a_copy_that_equals_the_project_is_sound(make):
    project = make("m/__init__.py")
    project.write({"src/m/not_shipped.py": ""})
    project.commit("Add a file that the build leaves out")
    replied(project, {"test_more.py": module(one="assert m.X == 1")}).run("verify").expect(0, "2 passed")
