"""A script cannot make a withheld file public. Every value here is made up."""

import os

import pytest

from dwch.hookspecs import Scripts
from hosts.agent import Agent
from support import block, file

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the scripts are for a POSIX shell")

NOTES = "".join(f"Step {number} of the merger with Kqzv\n" for number in range(20))
PUBLIC = "seq -f 'an ordinary line, number %g' 30"


@pytest.fixture
def project(dwch_project):
    rules = {".gitignore": "private/\ndist/\n*.bak\nlib/\n", ".aiignore": "staff.txt\n"}
    project = dwch_project({**rules, "a.txt": "one\n", "staff.txt": NOTES.replace("Step", "Part")})
    project.write({"private/notes.txt": NOTES, "private/data.db": b"Kqzv\0\1\2" * 9})
    os.utime(project.root / "private/notes.txt", (1e9, 1e9))
    project.run("ask", "Tidy", "a.txt").expect(0)
    return project


def run(project, script):
    return project.apply(block("RUN", f"{script}\n"), "--yes")


@pytest.mark.parametrize(
    ("script", "source", "target"),
    [
        ("mv private/notes.txt notes.txt", "private/notes.txt", "notes.txt"),
        ("mv private/data.db data.db; git add data.db", "private/data.db", "data.db"),
        ("mv private/notes.txt notes.txt; git add notes.txt", "private/notes.txt", "notes.txt"),
        ("mv private open", "private/notes.txt", "open/notes.txt"),
        ("mv staff.txt team.txt", "staff.txt", "team.txt"),
    ],
)
def test_a_moved_file_goes_back(project, script, source, target):
    content = (project.root / source).read_bytes()
    run(project, f"{script}; echo two > a.txt").expect(1, "put back", "withheld", "changed a.txt")
    assert (project.root / source).read_bytes() == content
    assert not (project.root / target).exists() and target not in project.git("ls-files").split()


def test_it_goes_back_after_a_hosts_shell_too(project):
    (agent := Agent(project)).prompt()
    agent.shell(lambda: (project.root / "private/notes.txt").rename(project.root / "notes.txt"))
    assert project.read("private/notes.txt") == NOTES and not (project.root / "notes.txt").exists()


def test_a_file_that_a_hosts_shell_printed_and_deleted_is_masked(project):
    (agent := Agent(project)).prompt()
    answer = agent.shell((project.root / "private/notes.txt").unlink, stdout=NOTES)
    assert project.read("private/notes.txt") == NOTES and "Kqzv" not in str(answer.updatedToolOutput["stdout"])


@pytest.mark.parametrize("script", ["git add -f private/notes.txt", "echo > .gitignore; git add -A"])
def test_it_cannot_be_added_to_git(project, script):
    run(project, f"{script}; cat private/notes.txt").expect(1, "put back")
    assert "private" not in project.git("ls-files") and project.read("private/notes.txt") == NOTES
    assert "Kqzv" not in project.clipboard


@pytest.mark.parametrize(
    ("script", "path", "code"),
    [
        (f"(head -5 private/notes.txt; {PUBLIC}) > doc.txt", "doc.txt", 0),
        (f"(head -1 private/notes.txt; {PUBLIC}) >> a.txt", "a.txt", 0),
        ("sed 's/^/# /' private/notes.txt > notes.py", "notes.py", 0),
        ("mv private/notes.txt a.txt", "a.txt", 1),
        ("mv private/notes.txt doc.txt; echo more >> doc.txt", "doc.txt", 1),
        ("sed 's/^/- /' private/notes.txt > doc.txt; rm -r private", "doc.txt", 1),
        ("head -3 staff.txt > doc.txt; rm staff.txt", "doc.txt", 1),
    ],
)
def test_its_lines_in_a_scripts_file_are_masked_and_not_committed_unasked(project, script, path, code):
    run(project, f"{script}; cat {path}").expect(code)
    assert "Kqzv" not in project.clipboard
    project.run("read", path, "--clipboard").expect(0)
    assert "Kqzv" not in project.clipboard and "[dwch-masked:withheld-line]" in project.clipboard
    project.run("verify").expect(0)
    project.run("done").expect(1, f"{path} holds lines of a withheld file")


def test_they_stay_masked_after_a_move_and_in_another_chat(project):
    run(project, f"(head -1 private/notes.txt; {PUBLIC}) > doc.txt").expect(0)
    project.apply(block("MOVE:doc.txt:moved.txt"), "--yes").expect(0)
    text = project.read("moved.txt")
    assert "Kqzv" not in Agent(project).before("Read", file_path="moved.txt").end(text).updatedToolOutput


def test_a_file_that_was_printed_and_deleted_is_masked(project):
    run(project, "cat private/notes.txt; rm private/notes.txt").expect(1, "put back")
    assert "Kqzv" not in project.clipboard


def test_a_later_script_cannot_delete_the_original_of_a_copy(project):
    run(project, "cp private/notes.txt notes.txt").expect(0)
    run(project, "rm -r private").expect(1, "must stay while notes.txt holds its text")
    run(project, "rm -r private notes.txt").expect(0)


def test_a_move_is_noticed_after_a_kill(project):
    scripts = project.harness().get(Scripts)
    start = scripts.watch()
    (project.root / "private/notes.txt").rename(project.root / "notes.txt")
    assert scripts.forbidden(start, known={})[1] == ["notes.txt", "private/notes.txt"]


def test_cleaning_building_and_backing_up_work_as_ever(project):
    project.write({"dist/app.txt": "a line of the last build\n"})
    script = "mv private/notes.txt private/old.txt; rm private/data.db; mv dist/app.txt app.txt; mkdir lib"
    run(project, f"{script}; echo 'let total = 1;' | tee cart.ts cart.ts.bak lib/cart.js").expect(0)
    assert os.listdir(project.root / "private") == ["old.txt"] and "let total = 1;" in project.clipboard
    run(project, "rm cart.ts.bak").expect(0)
    project.apply(file("a.txt", "two\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0)
