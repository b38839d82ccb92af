"""A script cannot make a withheld file public. Every value here is made up."""

import os
import tracemalloc

import pytest

from dwch.builtin_plugins.checkpoints.ignored import choice
from dwch.hookspecs import Scripts
from hosts.agent import Agent
from support import block, develop, file
from systems import by_shell

NOTES = "".join(f"Step {number} of the merger with Kqzv\n" for number in range(20))
PUBLIC = by_shell("seq -f 'an ordinary line, number %g' 30", '1..30 | % { "an ordinary line, number $_" }')
HEAD, TAIL = by_shell(("head -n", "tail -n"), ("Get-Content -First", "Get-Content -Tail"))
EMPTY = by_shell(": >", "$null = New-Item -Force")
COMMENTED = by_shell("sed 's/^/# /' private/notes.txt", "(cat private/notes.txt) -replace '^', '# '")
ENCODED = by_shell(
    "base64 private/notes.txt", "[Convert]::ToBase64String([IO.File]::ReadAllBytes('private/notes.txt'))"
)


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
        (f"mv private/notes.txt notes.txt; {EMPTY} private/notes.txt", "private/notes.txt", "notes.txt"),
        ("mv private/data.db data.db; echo new > private/data.db", "private/data.db", "data.db"),
        ("cp private/data.db data.db", "private/data.db", "data.db"),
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
    assert "Kqzv" not in str(answer.updatedToolOutput["stdout"])


@pytest.mark.parametrize("script", ["git add -f private/notes.txt", f"{EMPTY} .gitignore; git add -A"])
def test_it_cannot_be_added_to_git(project, script):
    run(project, f"{script}; cat private/notes.txt").expect(1, "put back")
    assert "private" not in project.git("ls-files") and project.read("private/notes.txt") == NOTES
    assert "Kqzv" not in project.clipboard


@pytest.mark.parametrize(
    ("script", "path", "code"),
    [
        (f"{HEAD} 5 private/notes.txt > doc.txt; {PUBLIC} >> doc.txt", "doc.txt", 0),
        (f"{HEAD} 1 private/notes.txt >> a.txt; {PUBLIC} >> a.txt", "a.txt", 0),
        (f"{COMMENTED} > notes.py", "notes.py", 0),
        (f"mv {by_shell('-f', '-Force')} private/notes.txt a.txt", "a.txt", 1),
        ("mv private/notes.txt doc.txt; echo more >> doc.txt", "doc.txt", 0),
        (f"{COMMENTED} > doc.txt; rm -r private", "doc.txt", 0),
        (f"{HEAD} 3 staff.txt > doc.txt; rm staff.txt", "doc.txt", 0),
        ("cp private/notes.txt doc.txt; echo other > private/notes.txt", "doc.txt", 0),
        (f"{COMMENTED} > notes.py; {EMPTY} private/notes.txt", "notes.py", 0),
        (f"{HEAD} 3 private/notes.txt > doc.txt; rm -r private; echo 'dist/' > .gitignore", "doc.txt", 0),
        (f"{ENCODED} > doc.txt; rm private/notes.txt", "doc.txt", 0),
        ("cp private/notes.txt doc.txt; git add doc.txt; git commit -qm Add", "doc.txt", 0),
        ("cat private/notes.txt >> a.txt; rm -r private; git commit -qam Add", "a.txt", 0),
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
    run(project, f"{HEAD} 1 private/notes.txt > doc.txt; {PUBLIC} >> doc.txt").expect(0)
    project.apply(block("MOVE:doc.txt:moved.txt"), "--yes").expect(0)
    text = project.read("moved.txt")
    assert "Kqzv" not in Agent(project).before("Read", file_path="moved.txt").end(text).updatedToolOutput


def test_a_file_that_was_printed_and_deleted_is_masked(project):
    run(project, "cat private/notes.txt; rm private/notes.txt").expect(0)
    assert "Kqzv" not in project.clipboard and "[dwch-masked:withheld-line]" in project.clipboard


def shown(project, *command):
    project.apply(block("CALL", " ".join(command) + "\n")).expect(0)
    return project.clipboard


def test_a_copy_stays_masked_when_a_later_script_deletes_the_original(project):
    run(project, "cp private/notes.txt notes.txt").expect(0)
    run(project, "rm -r private").expect(0)
    assert "Kqzv" not in shown(project, "read notes.txt\ngrep merger\ndiff")


@pytest.mark.parametrize("place", ["repository", "crowd", "log"])
def test_a_copy_stays_masked_wherever_the_original_was(project, monkeypatch, place):
    source = {"repository": "lib/inner/plan.txt", "crowd": "lib/0.txt", "log": "lib/old.log"}[place]
    project.write({source: NOTES.replace("Step", "Day")})
    if place == "repository":
        project.git("init", "-q", "lib/inner")
    elif place == "crowd":
        monkeypatch.setattr(choice, "MOST_FILES", 3)
        project.write({f"lib/{number}.txt": "x\n" for number in range(1, 9)})
    run(project, f"cat {source} | tee doc.txt; {EMPTY} {source}").expect(0)
    assert "Kqzv" not in project.clipboard + shown(project, "read doc.txt")


@pytest.mark.parametrize("padding", [0, 2**20])
def test_a_log_that_grows_during_a_script_keeps_its_old_lines_masked(project, padding):
    project.write({"lib/server.log": "\n" * padding + "2026-01-02 10:11:12 Kqzv signed in\n"})
    run(project, f"echo 'error: the port is taken' >> lib/server.log; {TAIL} 2 lib/server.log").expect(0)
    assert "Kqzv" not in project.clipboard and "error: the port is taken" in project.clipboard


def test_a_log_that_has_become_huge_is_not_read_and_its_old_lines_stay_masked(project):
    project.write({"lib/server.log": "2026-01-02 10:11:12 Kqzv signed in\n"})
    scripts = project.harness().get(Scripts)
    start = scripts.watch()
    project.write({"doc.txt": project.read("lib/server.log")})
    os.truncate(project.root / "lib/server.log", size := 2**29)
    tracemalloc.start()
    try:
        scripts.finish(start, "", None, known={})
        assert tracemalloc.get_traced_memory()[1] < size / 2
    finally:
        tracemalloc.stop()
    (project.root / "lib/server.log").unlink()
    assert "Kqzv" not in shown(project, "read doc.txt")


def test_an_abandoned_task_commits_no_copy(dwch_project):
    project = develop(dwch_project({".gitignore": "private/\n"}), "a")
    project.write({"private/notes.txt": NOTES})
    run(project, "cp private/notes.txt doc.txt; echo 'x = 1' > a.py").expect(0)
    project.run("abandon", "--yes").expect(0)
    assert project.git("status", "--porcelain") == "?? doc.txt\n"


def test_work_in_an_ignored_repository_is_set_aside(project):
    project.write({"lib/inner/plan.txt": "uncommitted\n"})
    project.git("init", "-q", "lib/inner")
    assert (
        "in an ignored repository: lib/inner/plan.txt;"
        in run(project, by_shell("rm -rf lib/inner", "rm -r -Force lib/inner")).expect(0).stderr
    )
    [saved] = project.root.glob(".git/dwch/recovered/*/before/lib/inner/plan.txt")
    assert saved.read_text() == "uncommitted\n"


@pytest.mark.parametrize(
    "script",
    [
        "git commit -qm Add; git rm -q doc.txt; git commit -qm Remove",
        "git switch -qc other; git commit -qm Add; git switch -q -",
        "git stash -q",
        "git reset -q; git commit -q --allow-empty -F doc.txt; rm doc.txt",
    ],
)
def test_no_commit_of_a_script_shows_it(project, script):
    run(project, f"cp private/notes.txt doc.txt; git add doc.txt; {script}").expect(0)
    assert "Kqzv" in project.git("log", "--all", "-p", "-m")
    assert "Kqzv" not in shown(project, "git log --all -p").replace("Part", "")
    run(project, "git log --all -p -m").expect(0)
    assert "Kqzv" not in project.clipboard and "[dwch-masked:withheld-line]" in project.clipboard


def test_the_person_hears_of_such_a_commit_and_can_open_the_original(project):
    result = run(project, "cat private/notes.txt >> a.txt; git commit -qam Add").expect(0)
    assert "has committed lines of a withheld file in a.txt" in result.stderr
    assert "Kqzv" not in Agent(project).before("Read", file_path="a.txt").end(project.read("a.txt")).updatedToolOutput
    project.run("read", "private/notes.txt", "--clipboard").expect(0)
    assert "Step 19 of the merger" in shown(project, "read a.txt")


def test_a_scripts_ordinary_commit_and_cleaning_leave_no_note(project):
    project.write({"a.txt.bak": "a line of the person's own\n", "a.txt": "a line of the person's own\n"})
    run(project, "git mv a.txt b.txt; cp b.txt a.txt; git commit -qam Move; rm -r private; rm a.txt.bak").expect(0)
    assert not (project.root / ".git/dwch/spread.json").exists()


def test_a_binary_file_that_is_public_too_may_be_copied(project):
    project.write({"logo.png": b"\0logo", "lib/logo.png": b"\0logo"})
    run(project, "cp lib/logo.png icon.png").expect(0)
    assert (project.root / "icon.png").exists()


def test_a_binary_copy_goes_although_the_script_has_deleted_the_original(project):
    run(project, "cp private/data.db data.db; rm private/data.db").expect(1, "it has the bytes of private/data.db")
    assert not (project.root / "data.db").exists() and (project.root / "private/data.db").exists()


def test_a_move_is_noticed_after_a_kill(project):
    scripts = project.harness().get(Scripts)
    start = scripts.watch()
    (project.root / "private/notes.txt").rename(project.root / "notes.txt")
    assert scripts.forbidden(start, known={})[1] == ["notes.txt", "private/notes.txt"]


def test_cleaning_building_and_backing_up_work_as_ever(project):
    project.write({"dist/app.txt": "a line of the last build\n"})
    script = "mv private/notes.txt private/old.txt; rm private/data.db; mv dist/app.txt app.txt; mkdir lib"
    run(project, f"{script}; echo 'let total = 1;' | tee cart.ts | tee cart.ts.bak | tee lib/cart.js").expect(0)
    assert os.listdir(project.root / "private") == ["old.txt"] and "let total = 1;" in project.clipboard
    run(project, "rm cart.ts.bak").expect(0)
    project.apply(file("a.txt", "two\n")).expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0)
