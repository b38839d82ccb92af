"""`dwch test`, which a model may call."""

import pytest

from checks.helpers import config, module, python, suite

PACKAGE = {"__init__.py": "", "test_p.py": module(quiet="pass")}
FILES = {"m.py": "", "test_m.py": module(loud="self.assertEqual(6 * 7, 41)", quiet="pass")} | suite()


def test_a_model_runs_one_test(dwch_project):
    project = dwch_project(FILES)
    project.run("ask", "Look around").expect(0)
    assert "test [PATH[::NAME]]" in project.clipboard
    project.apply("<<<CALL>>>\ntest test_m.py::T::test_loud\ntest test_m.py::T::test_quiet\n<<<END>>>\n")
    assert "42 != 41" in project.clipboard and "tests: 1 failed\n" in project.clipboard
    assert "tests: 1 passed\n" in project.clipboard


def test_a_word_selects_the_tests_that_hold_it(dwch_project):
    project = dwch_project(FILES)
    project.run("test", "-k", "QUIET").expect(0, "tests: 1 passed")
    project.run("test", "test_m.py", "-k", "silent").expect(2, "no test holds 'silent'")


def test_a_path_does_not_select_its_namesakes(dwch_project):
    files = {f"{folder}/{name}": text for folder in ("a", "ab") for name, text in PACKAGE.items()}
    dwch_project(files | suite()).run("test", "a", "-k", "quiet").expect(0, "tests: 1 passed")


def test_the_name_of_a_file_is_enough(dwch_project):
    project = dwch_project({f"a/{name}": text for name, text in PACKAGE.items()} | FILES)
    for name in ("test_p.py", "test_p.py::T::test_quiet"):
        project.run("test", name).expect(0, "tests: 1 passed")


def test_a_path_is_relative_to_where_the_person_stands(dwch_project):
    dwch_project(FILES | {"docs/a.md": ""}).run("test", "../test_m.py", cwd="docs").expect(1, "1 failed, 1 passed")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["test_loud"], "did you mean test_m.py::T::test_loud?"),
        (["nothing"], "an id looks like test_m.py::T::"),
        (["--", "-p"], "is not the id of a test"),
        (["@file"], "is not the id of a test"),
    ],
)
def test_a_wrong_id_is_explained(dwch_project, arguments, message):
    dwch_project(FILES).run("test", *arguments).expect(2, message)


def test_a_command_with_no_runner_runs_only_whole(dwch_project):
    project = dwch_project(config(python("tests", "")))
    project.run("test", "one").expect(2, "cannot select tests")
    project.run("test").expect(0, "tests: exit code 0")
