"""A commit ends what `undo` can reach, so the person hears before it of the data that the checks have destroyed."""

import re

import pytest

from checks.helpers import config, python, replied
from support import file

WIPE = "open('data.db', 'w').write(open('a.txt').read())"


@pytest.fixture
def project(dwch_project):
    return dwch_project(config(python("tests", WIPE)) | {"a.txt": "1\n", ".gitignore": "*.db\n"})


def test_overwritten_data_needs_approval_until_it_is_back(project):
    project.write({"data.db": "rows"})
    replied(project, {"a.txt": "2\n"}).run("verify").expect(0)
    project.apply(file("a.txt", "3\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(1, "git has no copy of data.db", "dwch undo --all PATH")
    project.run("undo", "--all", "data.db").expect(0)
    assert (project.read("data.db"), project.read("a.txt")) == ("rows", "3\n")
    project.write(config(python("tests", "pass")))
    result = project.run("verify").expect(0)
    assert "data.db" not in result.stdout + result.stderr


def test_an_approval_lasts_until_the_tests_change_and_a_checkpoint_gives_that_file_alone(project):
    project.write({"data.db": "rows"})
    warning = replied(project, {"a.txt": "2\n"}).run("verify").expect(0).stderr
    project.run("done", "--yes").expect(0)
    project.write({"b.txt": "mine\n"})
    project.run("checkpoint", "restore", "before-checks", "dta.db").expect(2, "nor that checkpoint has dta.db")
    project.run("checkpoint", "restore", re.search(r"restore (\S+) PATH", warning)[1], "data.db", "--yes").expect(0)
    assert (project.read("data.db"), project.read("b.txt")) == ("rows", "mine\n")
    replied(project, {"a.txt": "3\n"}).run("verify").expect(0)
    project.run("done").expect(0)
    project.write({"data.db": "rows"})
    replied(project, {"tests/seed.txt": "wipe\n"}).run("verify").expect(0)
    project.run("done").expect(1, "git has no copy of data.db")


def test_a_file_of_the_checks_costs_no_question_until_the_person_fills_it(project):
    for text in ("2\n", "3\n"):
        replied(project, {"a.txt": text}).run("verify").expect(0)
        project.run("done").expect(0)
    project.write({"data.db": "rows"})
    replied(project, {"a.txt": "4\n"}).run("verify").expect(0)
    project.run("done").expect(1, "git has no copy of data.db")


@pytest.mark.parametrize(
    ("path", "code"), [("rows.csv", 1), ("tracked.csv", 1), ("out.db/a.js", 0), ("scratch.py", 0), ("uv.lock", 0)]
)
def test_it_asks_about_any_content_that_git_lacks_unless_tools_write_it(dwch_project, path, code):
    check = python("tests", f"open({path!r}, 'w').write('new')")
    project = dwch_project(config(check) | {"a.txt": "1\n", ".gitignore": "*.db\n", "tracked.csv": "old\n"})
    project.write({path: "mine\n"})
    replied(project, {"a.txt": "2\n"}).run("verify").expect(0)
    assert ("git has no copy" in project.run("done").expect(code).stderr) == bool(code)
