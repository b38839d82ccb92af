"""What a check or a script does to data that git ignores can be undone, or is named."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from checks.helpers import config, python
from dwch.builtin_plugins.checkpoints.ignored import choice, spares
from dwch.hookspecs import Checkpoints
from support import block, file

MIB = 2**20
LARGE = Random(0).randbytes(2 * MIB)
DATA = {"db.sqlite3": b"SQLite\0" * 100, "data/labels.csv": b"a,b\n", "data/target/y.csv": b"1\n"}
RULES = "*.sqlite3\n/data/\n*.log\n.coverage\nbuild/\n*.o\n.idea/\n__pycache__/\n"
DESTROY = "open('db.sqlite3', 'w'); shutil.rmtree('data', ignore_errors=True)"


@pytest.fixture
def make(dwch_project):
    """A project with a limit of 1 MiB, whose one apply changed `a.txt`."""

    def make(code, data=DATA):
        check = python("tests", f"import os, shutil; {code}")
        project = dwch_project(config(check) | {"a.txt": "1\n", ".gitignore": RULES})
        settings = "[checkpoints]\nmax_untracked_mib = 1\n[processes]\nwritable = ['.']\n"  # unsaved data is open
        (project.home / "config.toml").write_text(settings)
        project.write(data)
        project.run("ask", "Change it", "a.txt").expect(0)
        project.apply(file("a.txt", "2\n")).expect(0)
        return project

    return make


def contents(project, names):
    return {name: (project.root / name).read_bytes() for name in names}


def store(project):
    return project.root / ".git/dwch/checkpoints/ignored"


def test_what_a_check_destroyed_is_named_and_undone_even_after_pruning(make):
    project = make(DESTROY)
    project.run("verify").expect(0, "the checks overwrote db.sqlite3", "the checks deleted data/labels.csv")
    project.run("checkpoint", "prune", "--keep", "0", "--confirm").expect(0)
    project.run("undo").expect(0, "restored db.sqlite3")
    assert contents(project, DATA) == DATA


def test_what_a_script_destroyed_is_undone_and_never_committed(make):
    project = make("pass")
    script = block("RUN", "echo x > db.sqlite3\nrm -r data\n")
    project.apply(script, "--yes").expect(0, "db.sqlite3")
    project.run("undo").expect(0)
    assert (contents(project, DATA), project.read("a.txt")) == (DATA, "2\n")
    project.run("redo").expect(0)
    project.run("verify").expect(0)
    project.run("done").expect(0)
    assert "db.sqlite3" not in project.git("ls-files")


def test_the_old_content_does_not_reach_the_model(make):
    project = make("pass", {"data/names.txt": "Berta Klein\n"})
    project.apply(block("RUN", "echo x > data/names.txt\n"), "--yes").expect(0)
    assert "Berta" not in project.clipboard
    for command in (("say", "Go on"), ("fix",)):
        project.run(*command)
        assert "Berta" not in project.clipboard


def test_a_contract_puts_back_what_a_script_may_not_write(make):
    project = make("pass", DATA | {"run.log": "1"})
    project.run("safe", "start", "Fix", "--goal", "Fix it", "--forbid", "db.*", "--accept", "true").expect(0)
    result = project.apply(block("RUN", "echo x > db.sqlite3\necho x > run.log\n"), "--yes").expect(1, "put back")
    assert contents(project, DATA) == DATA and "run.log:" not in result.stdout


def test_a_restore_of_the_checkpoint_puts_it_back_too(make):
    project = make(DESTROY)
    project.run("verify").expect(0)
    project.run("checkpoint", "restore", "before-checks", "--yes").expect(0)
    assert contents(project, DATA) == DATA


def test_a_later_edit_is_spared(make):
    project = make(DESTROY)
    project.run("verify").expect(0)
    project.write({"db.sqlite3": "typed again"})
    project.run("undo").expect(1, "db.sqlite3 was edited after the checks")
    assert (project.read("db.sqlite3"), project.read("data/labels.csv")) == ("typed again", "a,b\n")


def test_an_edit_between_two_runs_is_the_version_that_comes_back(make, monkeypatch):
    monkeypatch.setattr("dwch._support.stamps.CLOCK_TICK_SECONDS", -1)  # so that the stamps are used
    project = make("os.path.exists('data/go') and open('db.sqlite3', 'w')")
    project.run("verify").expect(0)
    project.write({"db.sqlite3": "newer", "data/go": ""})
    project.run("verify").expect(0, "overwrote db.sqlite3")
    project.run("undo").expect(0)
    assert project.read("db.sqlite3") == "newer"


def test_products_are_not_noisy(make):
    products = ["run.log", ".coverage", "build/app", "main.o", ".idea/workspace.xml"]
    code = f"[open(name, 'wb').write(os.urandom(9)) for name in {[*products, 'db.sqlite3']}]; shutil.rmtree('build')"
    project = make(f"os.makedirs('build', exist_ok=True); {code}", dict.fromkeys([*products, "db.sqlite3"], "old"))
    result = project.run("verify").expect(0, "overwrote db.sqlite3;")
    assert not any(name in result.stderr for name in products)
    assert "overwrote" not in project.run("verify").expect(0).stderr
    assert "run.log" not in project.run("undo").expect(0).stdout


def test_without_data_nothing_is_stored(make):
    project = make("pass", {"__pycache__/a.pyc": "", "build/app": "", "data/conda-meta/x": "", "data/lib/y": ""})
    project.run("verify").expect(0)
    assert not store(project).exists()


@pytest.mark.parametrize("path", ["data/large.bin", "untracked.bin"])
@pytest.mark.parametrize("code", ["os.remove({!r})", "open('n', 'w').close(); os.replace('n', {!r})"])
def test_a_file_over_the_limit_survives_its_removal(make, path, code):
    project = make(code.format(path), {path: LARGE})
    assert "no checkpoint holds" not in project.run("verify").expect(0, path).stderr
    project.run("undo").expect(0)
    assert contents(project, [path]) == {path: LARGE}


def test_a_file_over_the_limit_is_not_copied_and_keeps_no_link(make):
    project = make("pass", {"data/large.bin": LARGE})
    project.run("verify").expect(0, "not all of this ignored data fits into a checkpoint: data/")
    assert "ignored data" not in project.run("verify").expect(0).stderr
    project.harness().get(Checkpoints).before_program("before-prompt")
    assert (project.root / "data/large.bin").stat().st_nlink == 1
    assert sum(path.stat().st_size for path in store(project).rglob("*")) < MIB


def test_a_link_that_cannot_be_deleted_stops_nothing(make, monkeypatch):
    """As that of an open database on Windows."""

    def unlink(path, missing_ok=False, real=Path.unlink):
        if path.parent.parent.name == "links":
            raise PermissionError
        real(path, missing_ok)

    project = make("pass", {"data/large.bin": LARGE})
    monkeypatch.setattr(Path, "unlink", unlink)
    project.run("verify").expect(0)


def test_a_write_into_a_file_over_the_limit_is_named(make):
    project = make("open('data/large.bin', 'w')", {"data/large.bin": LARGE})
    project.run("verify").expect(0, "no checkpoint holds these large files, which have changed: data/large.bin")


def test_a_file_too_large_for_undo_is_kept_for_the_person(make, monkeypatch):
    monkeypatch.setattr(spares, "_MOST_IN_MEMORY", MIB)
    project = make("os.remove('data/large.bin')", {"data/large.bin": LARGE})
    project.run("verify").expect(0, "too large for `dwch undo`: data/large.bin")
    [kept] = project.root.glob(".git/dwch/recovered/*/before/data/large.bin")
    assert kept.read_bytes() == LARGE


def test_the_copy_of_a_file_that_grew_too_large_for_undo_is_kept_for_the_person(make, monkeypatch):
    monkeypatch.setattr(spares, "_MOST_IN_MEMORY", MIB)
    project = make(f"open('db.sqlite3', 'w').truncate({2 * MIB})")
    project.run("verify").expect(0, "grown too large for `dwch undo`: db.sqlite3")
    [kept] = project.root.glob(".git/dwch/recovered/*/before/db.sqlite3")
    assert kept.read_bytes() == DATA["db.sqlite3"]


@pytest.mark.parametrize(("code", "is_named"), [("os.remove('data/set/0')", True), ("open('data/set/x', 'w')", False)])
def test_a_crowded_folder_is_named_if_it_loses_files(make, monkeypatch, code, is_named):
    monkeypatch.setattr(choice, "MOST_FILES", 5)
    project = make(f"{code}; os.remove('data/labels.csv')", DATA | {f"data/set/{number}": "" for number in range(9)})
    assert ("have lost files: data/set/" in project.run("verify").expect(0).stderr) is is_named
    project.run("undo").expect(0, "restored data/labels.csv")


def test_old_versions_are_freed_but_not_those_that_undo_needs(make):
    project = make("os.remove('data/labels.csv')")
    project.run("verify").expect(0)
    (project.home / "config.toml").write_text("[checkpoints]\nmax_untracked_mib = 2\n")
    for _ in range(12):
        project.write({"db.sqlite3": os.urandom(3 * MIB // 2)})
        project.harness().get(Checkpoints).before_program("before-prompt")
    assert sum(path.stat().st_size for path in store(project).rglob("*")) < 11 * MIB
    project.run("undo").expect(0, "restored data/labels.csv")


def test_a_database_that_is_in_use_is_not_restored_unasked(make):
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.execute("create table people (name)")
        content = empty.serialize()
    project = make(
        "import sqlite3; sqlite3.connect('db.sqlite3').execute('drop table people')", {"db.sqlite3": content}
    )
    project.run("verify").expect(0)
    with closing(sqlite3.connect(project.root / "db.sqlite3")) as server:
        server.executescript("pragma journal_mode = wal; create table orders (price)")
        project.run("checkpoint", "restore", "before-checks", answers=["y", "n"]).expect(1, "db.sqlite3-wal shows")
    project.run("checkpoint", "restore", "before-checks", answers=["y"]).expect(0)
    assert (project.root / "db.sqlite3").read_bytes() == content
