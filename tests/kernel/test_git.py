import os
import shutil
import subprocess
import sys

import pytest

from dwch.hookspecs import DwchError, Git, digest
from systems import needs_modes, program

NAMES = ["plain.py", "заметки.md", "my notes.md", "[x].txt"] + (['q"\\\n.txt'] if os.name != "nt" else [])


@pytest.mark.parametrize("autocrlf", ["false", "input"])
def test_committing_does_not_change_the_fingerprint(dwch_project, autocrlf):
    project = dwch_project({"old.txt": "old\n", "gone.txt": ""})
    project.git("config", "core.autocrlf", autocrlf)
    git = project.harness().get(Git)
    clean = git.fingerprint()
    project.write(dict.fromkeys([*NAMES, "old.txt"], "new\r\n"))
    (project.root / "gone.txt").unlink()
    changed = git.fingerprint()
    project.commit()
    assert clean != changed == git.fingerprint()


def test_the_fingerprint_is_the_one_that_earlier_releases_stored(dwch_project):
    project = dwch_project({"b": "1\n", "c": "2\n"})
    project.write({"a": "3\n"})
    rows = [(name, project.git("hash-object", name).strip(), False) for name in "abc"]
    assert project.harness().get(Git).fingerprint() == digest(repr(rows))


def test_names_come_back_as_they_are(dwch_project):
    project = dwch_project({".gitignore": "*.log\n", "gone.txt": "", **dict.fromkeys(NAMES, "")})
    project.write({"a.log": "", "new/file": "", **dict.fromkeys(NAMES, "edited")})
    (project.root / "gone.txt").unlink()
    git = project.harness().get(Git)
    assert git.files() == sorted([".gitignore", "new/file", *NAMES])
    assert git.files("[x].txt") == ["[x].txt"]
    assert git.dirty() == {"gone.txt": " D", "new/file": "??", **dict.fromkeys(NAMES, " M")}


@needs_modes
@pytest.mark.parametrize("counts", [True, False])
def test_the_executable_bit_counts_where_git_records_it(dwch_project, counts):
    project = dwch_project()
    project.git("config", "core.fileMode", str(counts))
    project.write({"run.sh": ""})
    git = project.harness().get(Git)
    plain = git.fingerprint()
    (project.root / "run.sh").chmod(0o755)
    changed = git.fingerprint()
    project.commit()
    assert (plain != changed, git.fingerprint()) == (counts, changed)


def test_git_gets_no_variable_that_the_harness_lacks(dwch_project, monkeypatch):
    project, other = dwch_project({"a.py": ""}), dwch_project({"b.py": ""})
    git = project.harness().get(Git)
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    assert git.listing("ls-files", "-z") == ["a.py"]
    assert "GIT_DIR" in os.environ


def test_no_run_of_git_gets_a_key(dwch_project, tmp_path):
    project, seen = dwch_project(), tmp_path / "seen"
    project.home.mkdir(exist_ok=True)
    (project.home / "config.toml").write_text('[providers.p]\nbase_url = "http://127.0.0.1"\napi_key_env = "P_KEY"\n')
    note = f"write({str(seen)!r}, os.getenv('P_KEY', 'no key') + '\\n', 'a')"
    git = f"sys.exit(os.spawnv(os.P_WAIT, {shutil.which('git')!r}, ['git', *sys.argv[1:]]))"
    program(wrapper := tmp_path / "bin/git", f"{note}; {git}")
    env = project.env | {"P_KEY": "value", "PATH": f"{wrapper.parent}{os.pathsep}{project.env['PATH']}"}
    subprocess.run([sys.executable, "-m", "dwch", "log", "--all"], cwd=project.root, env=env, check=True)
    assert set(seen.read_text().splitlines()) == {"no key"}


@pytest.mark.parametrize("order", ["ours(); theirs(); ours()", "theirs(); ours(); theirs()"])
def test_a_plugin_can_use_all_of_gitpython(dwch_project, order):
    project = dwch_project()
    script = f"""
from dwch.builtin_plugins.git.gitpython import execute
import os
def ours(): assert execute(["git", "rev-parse"], ".", os.environ, b"")[0] == 0
def theirs(): from git import Repo; assert Repo(".").git.rev_parse("HEAD")
{order}"""
    subprocess.run([sys.executable, "-c", script], cwd=project.root, env=project.env, check=True)


def test_only_a_missing_file_has_no_content(dwch_project):
    project = dwch_project({"a.txt": "one\n"})
    git = project.harness().get(Git)
    assert (git.content("a.txt"), git.content("b.txt")) == (b"one\n", None)
    assert [git.holds("a.txt", content) for content in (b"one\n", b"two\n", None)] == [True, False, False]
    with pytest.raises(DwchError):
        git.content("a.txt", "HEAD^")
    name = project.git("rev-parse", "HEAD:a.txt").strip()
    (stored := project.root / ".git/objects" / name[:2] / name[2:]).chmod(0o644)
    stored.unlink()
    with pytest.raises(DwchError):
        git.content("a.txt")


@pytest.mark.parametrize("entry", ["bin", "{root}/bin", "", "."])
def test_git_is_never_a_file_of_the_project(dwch_project, entry):
    project = dwch_project()
    for name in ("git", "bin/git"):
        program(project.root / name, "write('../ran')")
    env = project.env | {"PATH": entry.format(root=project.root) + os.pathsep + project.env["PATH"]}
    subprocess.run([sys.executable, "-m", "dwch", "log", "--all"], cwd=project.root, env=env, check=True)
    assert not (project.root.parent / "ran").exists()


@pytest.mark.parametrize(("rules", "expected"), [("", ["a", "deep/b"]), ("/inner\n", [])])
def test_a_project_in_a_folder_that_git_does_not_track(dwch_project, rules, expected):
    project = dwch_project({".gitignore": rules})
    project.write({"inner/a": "", "inner/deep/b": ""})
    git = project.harness().derive(root=project.root / "inner").get(Git)
    assert (git.files(), git.dirty()) == (expected, dict.fromkeys(expected, "??"))


def test_the_branch_and_its_commit_are_those_that_git_names(dwch_project):
    project = dwch_project({"a": ""})
    git = project.harness().get(Git)
    for step in (
        "switch -qc feature/中文",
        "pack-refs --all",
        "commit -q --allow-empty -m more",
        "symbolic-ref refs/heads/alias refs/heads/main",
        "symbolic-ref HEAD refs/heads/alias",
        "switch -q --detach",
        "switch -q --orphan empty",
    ):
        project.git(*step.split())
        assert git.branch() == project.git("branch", "--show-current").strip()
        assert git.head() == ("" if "orphan" in step else project.git("rev-parse", "HEAD").strip())


def test_a_variable_can_lead_git_to_another_folder(dwch_project):
    project, other = dwch_project({"a": ""}), dwch_project({"b": ""})
    other.git("switch", "-qc", "other")
    assert list(project.harness().get(Git).tracked(project.root)) == ["a"]
    project.env["GIT_DIR"] = str(other.root / ".git")
    git = project.harness().get(Git)
    assert (git.branch(), list(git.tracked(project.root))) == ("other", ["b"])


def test_the_index_is_listed_again_when_it_may_say_something_new(dwch_project):
    project = dwch_project({"in/a": "", "out/b": ""})
    git = project.harness().get(Git)
    assert git.files() == ["in/a", "out/b"]
    project.git("mv", "in/a", "in/c")
    assert list(git.tracked(project.root)) == ["in/c", "out/b"]
    project.git("sparse-checkout", "set", "in")
    assert git.files() == ["in/c"]
    project.write({"out/b": ""})
    assert git.files() == git.files("")


def test_an_index_with_no_checksum_is_told_from_another(dwch_project, monkeypatch):
    monkeypatch.setattr("dwch.builtin_plugins.git.git_folder.stamp", lambda status: "within one tick")
    project = dwch_project({"a": ""})
    git, index = project.harness().get(Git), project.root / ".git/index"
    for name in "bc":
        project.write({name: ""})
        project.git("add", name)
        index.write_bytes(index.read_bytes()[:-20] + bytes(20))  # as `index.skipHash` leaves it
        assert name in git.tracked(project.root)
