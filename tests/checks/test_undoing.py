"""`undo` puts back what a check deleted or overwrote."""

import pytest

from checks.helpers import config, python
from loop.chatting import reply_to
from support import file

MINE = {"mine.txt": "only copy\n", "local.cfg": "ignored\n", ".env": "A=1\n"}


def after_a_check(dwch_project, code, exit_code=0):
    """A project whose one apply changed `a.txt`, and whose check has then run."""
    check = python("tests", f"import os; from pathlib import Path; {code}; os._exit({exit_code})")
    project = dwch_project(config(check) | {"a.txt": "1\n", "tracked.txt": "1\n", ".gitignore": ".env\n*.cfg\n"})
    project.write(MINE)
    project.run("ask", "Change it", "a.txt").expect(0)
    project.apply(file("a.txt", "2\n")).expect(0)
    return project, project.run("verify").expect(2 if exit_code else 0)  # a failure that may be old stops the run


@pytest.mark.parametrize("path", [*MINE, "tracked.txt", "a.txt"])
def test_a_file_that_it_deleted(dwch_project, path):
    project, result = after_a_check(dwch_project, f"os.remove({path!r})", 1)
    result.expect(2, f"the checks deleted {path}")
    project.run("undo").expect(0, f"restored {path}")
    assert {name: project.read(name) for name in MINE} == MINE
    assert (project.read("a.txt"), project.read("tracked.txt")) == ("1\n", "1\n")
    project.run("undo").expect(2, "nothing to undo")


def test_files_that_it_overwrote_in_several_runs_but_not_its_products(dwch_project):
    files = "map(Path, ['mine.txt', 'a.txt', 'local.cfg'])"
    code = f"[file.write_bytes(file.read_bytes() + b'more') for file in {files}]; Path('log').touch()"
    project, _ = after_a_check(dwch_project, code, 1)
    project.run("verify").expect(2)
    project.run("undo").expect(0, "changed while the checks ran: local.cfg, mine.txt;")
    assert [project.read(name) for name in ("mine.txt", "a.txt", "log")] == [MINE["mine.txt"], "1\n", ""]
    assert project.read("local.cfg") == MINE["local.cfg"]


def test_a_later_edit_is_spared_and_named(dwch_project):
    project, _ = after_a_check(dwch_project, "os.remove('mine.txt')", 1)
    project.write({"mine.txt": "typed again\n"})
    project.run("undo").expect(1, "mine.txt was edited after the checks")
    assert (project.read("mine.txt"), project.read("a.txt")) == ("typed again\n", "1\n")


def test_an_edit_before_a_formatter_ran_is_spared(dwch_project):
    project, _ = after_a_check(dwch_project, "a = Path('a.txt'); a.write_text(a.read_text().upper())")
    project.write({"a.txt": "by hand\n"})
    project.run("verify").expect(0)
    project.run("undo").expect(1, "edited after the apply")
    assert project.read("a.txt").strip() == "BY HAND"


@pytest.mark.parametrize(("answer", "content"), [("y", "A=1\n"), ("n", "B=2")])
def test_a_protected_file_is_overwritten_only_with_approval(dwch_project, answer, content):
    project, _ = after_a_check(dwch_project, "Path('.env').write_text('B=2')")
    project.run("undo").expect(1, ".env", "--yes")
    project.run("undo", answers=[answer]).expect(0)
    assert (project.read(".env"), project.read("a.txt")) == (content, "1\n")


def test_what_a_baseline_deleted(dwch_project):
    project = dwch_project(config(python("tests", "import os; os.remove('mine.txt')")))
    project.write(MINE)
    project.run("verify", "--baseline").expect(0, "the checks deleted mine.txt")
    project.run("undo").expect(0)
    assert project.read("mine.txt") == MINE["mine.txt"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_overlooks(dwch_project, flag):
    project = dwch_project(config(python("tests", "open('local.ini', 'w')")) | {"local.ini": "shared\n"})
    project.git("update-index", flag, "local.ini")
    project.write({"local.ini": "mine\n"})
    project.run("verify", "--baseline").expect(0)
    project.run("undo").expect(0)
    assert project.read("local.ini") == "mine\n"


def test_a_part_of_a_file_that_a_filter_keeps_from_git(dwch_project):
    check = python("tests", "open('notes', 'wb').write(b'code output')")
    project = dwch_project(config(check) | {"notes": "code OUTPUT", ".gitattributes": "notes filter=strip\n"})
    project.git("config", "filter.strip.clean", "git version")  # the same, whatever the file holds
    project.git("add", "--renormalize", "notes")
    project.commit()
    project.run("verify", "--baseline").expect(0)
    project.run("undo").expect(0)
    assert project.read("notes") == "code OUTPUT"


def test_an_edit_in_a_nested_repository(dwch_project):
    project = dwch_project(config(python("tests", "open('inner/notes', 'w')")))
    project.write({"inner/notes": "mine\n"})
    project.git("init", "inner")
    project.run("verify", "--baseline", answers=["y"]).expect(0)  # a system with no confinement asks about inner/.git
    project.run("undo").expect(0)
    assert project.read("inner/notes") == "mine\n"


@pytest.mark.parametrize("path", ["new.txt", "tracked.txt"])
def test_what_was_saved_between_a_loops_change_and_its_checks(dwch_project, monkeypatch, path):
    """The checkpoint before the checks builds on the snapshot from before the change."""

    class Editor:
        def dwch_observe(self, harness, entry):
            if entry.kind == "turn":
                (harness.root / path).write_bytes(b"just typed\n")

    monkeypatch.setattr("dwch.builtin_plugins.checkpoints.snapshots.recent._FRESH_SECONDS", 600)
    check = python("tests", f"import os; os.remove({path!r}); os._exit(1)")
    project = dwch_project(config(check) | {"a.txt": "1\n", "tracked.txt": "1\n"}, plugins=[Editor()])
    project.run("ask", "Change it", "a.txt").expect(0)
    project.clipboard = reply_to(project.clipboard, file("a.txt", "2\n"))
    project.run("watch").expect(2, f"the checks deleted {path}")
    trees = {each.data["label"]: each.data["workspace"] for each in project.harness().journal.entries("checkpoint")}
    assert trees["before-checks"] == trees["auto-turn"]
    project.run("undo").expect(0)
    assert (project.read(path), project.read("a.txt")) == ("just typed\n", "1\n")
