"""Tests that import an installed copy of the project say nothing about a change."""

from pathlib import Path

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


def test_a_module_of_the_project_is_no_copy_of_the_test_program(dwch_project):
    namesakes = {"src/__main__.py": "Y = 1\n", "src/pluggy/__init__.py": "Y = 1\n"}
    project = dwch_project(namesakes | {"m.py": "X = 1\n"} | TESTS | suite(PYTEST))
    replied(project, {"m.py": "X = 2\n"}).run("verify").expect(0, "1 passed")


@pytest.mark.parametrize(
    "manifest, code",
    [
        ({"pyproject.toml": '[project]\nname = "My.Lib"\n'}, 2),
        ({"setup.py": "setup(name=about['title'])\n"}, 2),
        ({"pyproject.toml": '[project]\nname = "shop"\ndependencies = ["my-lib"]\n'}, 0),
        ({"setup.py": "setup(name='shop')\n"}, 0),
    ],
)
def test_only_the_projects_own_distribution_is_a_copy(make, manifest, code):
    project = make("m/__init__.py")
    (info := Path(project.env["PYTHONPATH"], "my_lib-1.dist-info")).mkdir()
    (info / "METADATA").write_text("Name: my-lib\n")
    (info / "RECORD").write_text("m/__init__.py,,\n")
    project.write(manifest)
    project.commit("Name the package")
    replied(project, {"src/m/__init__.py": "X = 9\n"}).run("verify").expect(code)


def test_a_copy_that_equals_the_project_is_sound(make):
    project = make("m/__init__.py")
    project.write({"src/m/not_shipped.py": ""})
    project.commit("Add a file that the build leaves out")
    replied(project, {"test_more.py": module(one="assert m.X == 1")}).run("verify").expect(0, "2 passed")
