"""Data that dwch cannot restore is closed to checks, formatters and the pre-commit hook."""

import sys

import pytest

from checks.helpers import config, python, replied
from confinement.helpers import LARGE, TRY, TWO, writable
from dwch.builtin_plugins.checkpoints.ignored import choice
from dwch.builtin_plugins.checks.formatting.running import run_formatter
from dwch.builtin_plugins.checks.side_effects import undoable
from dwch.hookspecs import (
    Checkpoints,
    DwchError,
    Formatter,
    Processes,
)
from support import block
from systems import python_script

UNSAVED = {"data/large.bin": LARGE, "untracked.bin": LARGE, "other/work.txt": b"mine"}
UNSAVED |= {f"photos/{number}.jpg": b"x" for number in range(9)}


@pytest.fixture
def with_data(make, monkeypatch):
    """A project with a check that runs the code, and with data of each kind that checkpoints lack."""
    monkeypatch.setattr(choice, "MOST_FILES", 4)

    def with_data(code, data=UNSAVED, settings=""):
        rules = "/data/\n/photos/\n/other/\n/logs/\n/tmp/\n/build/\n*.log\n"
        project = make(config(python("tests", f"import os, shutil; {code}")) | {".gitignore": rules})
        (project.home / "config.toml").write_text(f"[checkpoints]\nmax_untracked_mib = 1\n{settings}")
        project.write(data)
        if "other/work.txt" in data:
            project.git("init", "-q", "other")
        return project

    return with_data


def is_whole(project):
    return all((project.root / path).read_bytes() == content for path, content in UNSAVED.items())


def test_checks_cannot_change_data_that_dwch_could_not_restore(with_data, best_means):
    code = f"os.system('rm -rf data photos other untracked.bin; for f in {' '.join(UNSAVED)}; do true > $f; done')"
    project = with_data(f"{code}; open('data/result.txt', 'w')")
    project.run("check", "tests").expect(0)
    project.run("safe", "start", "Fix", "--goal", "Fix it", "--accept", "rm -rf data/large.bin other || true").expect(0)
    project.run("safe", "verify").expect(0)
    project.git("worktree", "add", "--detach", str(root := project.root / ".git/dwch/worktrees/one"))
    with undoable(executor := project.harness().derive(root=root)):
        assert writable(executor, "new", project.root / "data/large.bin") == ["new"]
    assert is_whole(project) and (project.root / "other/.git/HEAD").exists()


def test_a_denied_write_to_such_data_goes_to_the_person_and_after_a_yes_the_check_runs_again(with_data, best_means):
    project = with_data("open('untracked.bin', 'a'); shutil.rmtree('photos')")
    project.run("check", "tests", answers=["y", "n"]).expect(2, "stopped a write to photos/, which dwch cannot restore")
    assert is_whole(project)
    project.run("check", "tests", answers=["y"]).expect(0)


def test_a_folder_with_no_sources_is_one_place_and_only_its_data_is_closed(with_data):
    uploads = {f"var/uploads/{number}/photo.jpg": b"x" for number in range(30)}
    project = with_data("pass", uploads | {"var/.gitignore": "*\n!.gitignore\n", "var/cache/x": "", "src/a.py": ""})
    project.write({"src/a.bin": LARGE})
    expected = {"src/a.bin": ["src/a.bin"], "var/": ["var/uploads/"]}
    assert project.harness().get(Checkpoints).unsaved(routine=True) == expected


def test_a_formatter_cannot_write_in_the_project(make, any_means):
    project = make({"a.txt": "1\n"})
    command = [sys.executable, "-S", "-c", f"{TRY}print('tidy')", "a.txt"]
    formatter = Formatter("mine", (".txt",), lambda *_: project.root, lambda *_: command)
    harness = project.harness().get(Processes).confined()
    assert run_formatter(harness, formatter, project.root, project.root / "a.txt", "") == "tidy\n"


def test_where_such_data_cannot_be_closed_the_person_is_asked_once(with_data, no_means):
    project = with_data("open('ran', 'w')")
    project.run("check", "tests").expect(2, "data/, other/, photos/, untracked.bin", "did not run")
    assert not (project.root / "ran").exists()
    project.run("check", "tests", answers=["y"]).expect(0)
    project.write({"data/second.bin": LARGE})
    project.run("check", "tests").expect(0)
    (project.home / "exposed-data").rename(project.root / ".git/dwch/exposed-data")  # where a shell could write it
    project.run("check", "tests").expect(2, "did not run")


def test_logs_builds_and_what_a_nested_repository_has_committed_are_no_such_data(with_data):
    names = ("run.log", "logs/app.txt", "tmp/x", "build/app", "node_modules/x/y", "target/app", "lib/table.txt")
    project = with_data("pass", dict.fromkeys(names, b"x" * len(LARGE)) | {"logs/model.ckpt": LARGE})
    project.git("init", "-q", "lib")
    project.git("-C", "lib", "add", ".")
    assert list(project.harness().get(Checkpoints).unsaved(routine=True).values()) == [
        ["lib/.git/"],
        ["logs/model.ckpt"],
    ]


def test_such_data_is_named_before_a_script_even_if_that_is_approved_in_advance(with_data):
    project = with_data("pass", settings="[safe]\napproved_commands = ['echo one']\n")
    project.run("ask", "Change it").expect(0)
    project.apply(block("RUN", "echo two\n")).expect(1, "if the script changes it: data/, other/, photos/")
    project.apply(block("RUN", "echo one\n")).expect(1, "dwch cannot restore this data", "not approved")


def test_the_pre_commit_hook_is_confined_but_can_use_git_and_other_hooks_are_free(make, best_means):
    project = replied(make({"a.txt": "1\n"}), TWO)
    hooks = {
        "pre-commit": 'git stash store "$(git stash create)" && git add a.txt && ! git config core.hooksPath && '
        '! git config user.name Test && mkdir -p "$HOME/.npm/x" && { test -e .git/go || rm "$HOME/thesis.txt"; }',
        "commit-msg": 'cp "$1" "$HOME/message"',
    }
    for name, line in hooks.items():
        (project.root / ".git/hooks" / name).write_text(f"{line}\n")
        (project.root / ".git/hooks" / name).chmod(0o755)
    project.run("verify").expect(0)
    project.run("done").expect(2, f"stopped a write to {project.user / 'thesis.txt'}")
    assert (project.user / "thesis.txt").exists() and not project.clipboard
    project.write({".git/go": ""})
    project.run("done").expect(0)
    assert project.git("show", "HEAD:a.txt") == "2\n" and (project.user / "message").exists()


def test_with_no_means_the_hook_gets_a_checkpoint_and_no_unsaved_data_unasked(with_data, no_means):
    project = with_data("pass", {"data/large.bin": LARGE, "data/small.db": "mine"})
    python_script((hooks := project.root / ".git/hooks") / "pre-commit", "os.remove('data/small.db')")
    commit = ["git", "commit", "--allow-empty", "-m", "x"], project.root / ".git/index", hooks
    with pytest.raises(DwchError, match="could destroy data/"):
        project.harness().get(Processes).git_commit(*commit)
    assert project.harness(answers=["y"]).get(Processes).git_commit(*commit).code == 0
    project.run("checkpoint", "restore", "before-hook", "--yes").expect(0)
    assert project.read("data/small.db") == "mine"
