"""Where the system cannot protect a file, dwch puts it back."""

import gc
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from checks.helpers import config, python, replied
from confinement.helpers import LARGE, TWO, kept, run_code
from dwch._support.holds import Holds
from dwch._support.removal import delete
from dwch.builtin_plugins.checks.plugins.verifier import BASELINE_FILE
from dwch.builtin_plugins.hosts.vault.service import HomeVault
from dwch.builtin_plugins.hosts.vault.shelf import projects_folder
from dwch.builtin_plugins.processes.confinement import outside, refs
from dwch.builtin_plugins.processes.confinement.put_back import Watch
from dwch.builtin_plugins.processes.confinement.records import Records
from dwch.hookspecs import (
    DwchError,
    Vault,
)
from systems import windows_lacks


def test_hooks_settings_and_guard_files_are_put_back(make, weak_means):
    changed = [".git/hooks/pre-commit", ".git/config", ".harness/config.toml", ".git/dwch/contract.json"]
    new = [".git/hooks/pre-push", ".git/dwch/model-allowlist.md"]
    code = f"import os; [open(path, 'w').write('#x') for path in {changed + new}]; os.remove('.git/dwch/safe.seal')"
    project = make(config(python("tests", code)))
    project.write({".git/hooks/pre-commit": "#!/bin/sh\n"})
    (project.root / changed[0]).chmod(0o755)
    project.run("safe", "start", "Fix", "--goal", "Fix it", "--accept", "true").expect(0)
    paths = [project.root / path for path in (*changed, ".git/dwch/safe.seal")]
    before = [(path.read_bytes(), path.stat().st_mode) for path in paths]
    for _ in range(2):
        project.run("check", "tests").expect(
            2, "changed while the model's code ran, and dwch has put that back", "recovered"
        )
        assert [(path.read_bytes(), path.stat().st_mode) for path in paths] == before
        assert not any((project.root / path).exists() for path in new)
    assert kept(project) == ["#x"] * 8


STORE = "import glob; files = [path for path in glob.glob('.git/dwch/**', recursive=True) if os.path.isfile(path)]; "


@pytest.mark.parametrize(
    "code",
    [
        "[os.chmod(path, 0o600) for path in files]; shutil.rmtree('.git/dwch', ignore_errors=True)",
        "[(os.chmod(path, 0o600), open(path, 'w').write('x')) for path in files if 'objects' in path]",
        "[open(path, 'a').write(open(path).read().replace('Make', 'M' * 9)) for path in files if '.jsonl' in path]",
        f"open('.git/dwch/{BASELINE_FILE}', 'w').write('{{}}')",
    ],
    ids=["store", "checkpoints", "journal", "baseline"],
)
def test_the_records_are_put_back(make, no_means, code):
    project = replied(make({"a.txt": "1\n"} | config(python("tests", f"import os, shutil; {STORE}{code}"))), TWO)
    project.run("verify").expect(2, "changed while the model's code ran, and dwch has put that back")
    store = project.root / ".git/dwch"
    assert not project.clipboard and not (store / BASELINE_FILE).exists()
    assert not any(b"M" * 9 in path.read_bytes() for path in store.glob("journal/*"))
    project.run("undo").expect(0)
    assert project.read("a.txt") == "1\n"


def test_dwch_may_write_its_records_while_a_check_runs_and_obeys_no_other_change(make):
    project = replied(make({"a.txt": "1\n"}), TWO)
    project.run("checkpoint", "create", "old").expect(0)
    records = Records(project.harness())
    project.run("rule", "add", "Be brief").expect(0)
    project.run("checkpoint", "prune", "--keep", "0", "--confirm").expect(0)
    project.run("checkpoint", "create", "mine").expect(0)
    records.finish()
    listed = project.run("checkpoint", "list").stdout
    assert "mine" in listed and "old" not in listed.split()

    records = Records(project.harness())
    (project.root / ".git/dwch/rules.json").unlink()
    assert "Be brief" in project.run("rule", "list").stdout
    with pytest.raises(DwchError, match="has put that back"):
        records.finish()


def test_a_check_that_begins_after_the_harm_does_not_spoil_the_copies(make):
    project = replied(make({"a.txt": "1\n"}), TWO)
    first = Records(project.harness())
    delete(project.root / ".git/dwch/checkpoints")
    Records(project.harness()).finish()
    assert project.harness().get(Vault).active
    with pytest.raises(DwchError, match="has put that back"):
        first.finish()
    project.run("undo").expect(0)


def test_between_checks_the_projects_own_records_decide(make, no_means):
    project = replied(make({"a.txt": "1\n"}), TWO)
    project.run("rule", "add", "Be brief").expect(0)
    run_code(project, "pass")
    assert not project.harness().get(Vault).active
    (project.root / ".git/dwch/rules.json").unlink()
    project.run("undo").expect(0)
    before = project.harness().journal.entries()
    run_code(project, "pass")
    assert project.harness().journal.entries() == before and "Be brief" not in project.run("rule", "list").stdout


def test_the_copies_of_a_host_stay_in_use_and_those_of_a_project_that_is_gone_are_deleted(make, no_means):
    project = make()
    orphan = projects_folder(project.harness()) / "other" / "vault"
    Holds(orphan).take(project.root / "gone", lambda: None, is_active=False)()
    HomeVault(project.harness()).activate()
    run_code(project, "pass")
    assert project.harness().get(Vault).active and not orphan.exists()


def test_with_no_place_for_copies_a_check_still_runs_and_the_guards_are_put_back(make, no_means, monkeypatch):
    def refuse(self):
        raise PermissionError("read-only")

    monkeypatch.setattr(HomeVault, "hold", refuse)
    project = make()
    project.run("rule", "add", "Be brief", "--keep").expect(0)
    with pytest.raises(DwchError, match="has put that back"):
        run_code(project, "os.remove('.git/dwch/rules.json')")
    assert run_code(project, "open('.git/dwch/review-first', 'w')").code == 0  # the page does that


@windows_lacks("symlinks")
@pytest.mark.parametrize("code", ["open('.git/hooks/pre-commit', 'w')", "shutil.rmtree('.git/hooks')"])
def test_a_hook_that_is_a_symlink(make, weak_means, code):
    project = make({"hook.sh": "mine\n"})
    (hook := project.root / ".git/hooks/pre-commit").symlink_to("../../hook.sh")
    with pytest.raises(DwchError, match="has put that back"):
        run_code(project, code)
    assert hook.is_symlink() and hook.read_text() == "mine\n"


@windows_lacks("symlinks")
def test_a_new_symlink_goes_but_not_the_file_that_it_leads_to(make, weak_means):
    project = make({"hook.sh": "mine\n"})
    with pytest.raises(DwchError, match="has put that back"):
        run_code(project, "os.symlink('../../hook.sh', '.git/hooks/pre-commit')")
    assert project.read("hook.sh") == "mine\n" and not (project.root / ".git/hooks/pre-commit").is_symlink()


def test_a_large_program_and_the_state_are_put_back(make, no_means):
    project = make({".harness/state.toml": "# mine\n"})
    paths = [project.root / ".git/hooks/pre-commit", project.root / ".harness/state.toml"]
    paths[0].write_bytes(LARGE)
    before = [(path.read_bytes(), path.stat().st_mode) for path in paths]
    with pytest.raises(DwchError, match=r"has put that back$"):
        run_code(project, f"[open(path, 'w') for path in {list(map(str, paths))}]")
    assert [(path.read_bytes(), path.stat().st_mode) for path in paths] == before


def test_the_state_that_another_command_writes_meanwhile_stays(make):
    project = make()
    watch = Watch.begin(project.harness(), [project.root / ".harness/state.toml"])
    project.run("ask", "Change it").expect(0)
    watch.finish()
    assert "Change it" in project.read(".harness/state.toml")


def test_deleted_refs_and_stash_entries_come_back_and_a_moved_branch_is_named(make, no_means):
    harm = "git branch -q -D my/loose packed && git stash clear && git commit -q --allow-empty -m junk"
    project = make({"a.txt": "1\n"} | config(python("tests", f"import os; os.system({harm!r})")))
    for line in ("branch packed", "pack-refs --all", "branch my/loose"):
        project.git(*line.split())
    for text in ("first", "second"):
        project.write({"a.txt": text})
        project.git("stash", "push", "-m", text)
    head, stash = project.git("rev-parse", "HEAD"), project.git("stash", "list")
    project.run("check", "tests").expect(2, "refs/heads/packed", "moved while the checks ran", head.strip())
    assert project.git("rev-parse", "my/loose", "packed") == head * 2 and project.git("stash", "list") == stash
    from_files = refs.look(project.harness(), project.root / ".git")
    (project.root / ".git/reftable").mkdir()  # it makes dwch ask git
    assert refs.look(project.harness(), project.root / ".git") == from_files


DELETE = "from dwch._support.removal import delete; from pathlib import Path; import os; delete(Path({!r}))"


@pytest.mark.parametrize(
    "harm",
    [DELETE.format(".git"), DELETE.format(".git/objects"), DELETE.format(".git") + "; os.system('git init -q -b new')"],
    ids=["all", "objects", "new repository"],
)
def test_a_deleted_history_comes_back(make, no_means, harm):
    project = make({"a.txt": "1\n"} | config({"name": "tests", "command": [sys.executable, "-c", harm]}))
    project.git("gc", "-q")
    project.commit("not packed")
    project.write({"a.txt": "staged\n"})
    project.git("add", "a.txt")

    def state():
        return [project.git(*line.split()) for line in ("log -p", "reflog", "status -sb", "show :a.txt", "fsck")]

    before = state()
    project.run("check", "tests").expect(2, "was deleted while the model's code ran, and dwch has put that back")
    assert state() == before


def test_a_check_may_repack_the_history(make, no_means):
    project = make(config(python("tests", "import os; assert not os.system('git gc -q')")))
    project.run("check", "tests").expect(0)
    assert not project.git("fsck")


def test_a_prune_is_no_deleted_history_and_work_that_was_staged_meanwhile_stays(make, no_means):
    code = "import os; open('a.txt', 'w').write('staged'); assert not os.system('git add a.txt && git prune')"
    project = make({"a.txt": "1\n"} | config(python("tests", code)))
    project.write({"unreachable": "only an object\n"})
    project.git("hash-object", "-w", "unreachable")
    project.run("check", "tests").expect(0)
    assert project.git("show", ":a.txt") == "staged"


def test_a_branch_comes_back_after_a_kill_too(make):
    project = make()
    project.git("branch", "mine")
    watch = Watch.begin(harness := project.harness(), [], refs=refs.look(harness, project.root / ".git"))
    harness.save(outside.new_record(harness), watch.dump())
    project.git("branch", "-D", "mine")
    assert "refs/heads/mine" in project.run("status", answers=["y"]).stderr and project.git("branch", "--list", "mine")


def test_after_a_kill_the_person_can_keep_their_own_change(make):
    project = make()
    harness, hook = project.harness(), project.root / ".git/hooks/pre-push"
    harness.save(outside.new_record(harness), Watch.begin(harness, [hook.parent]).dump())
    hook.write_text("mine")
    project.run("status", answers=["n"]).expect(0, "or you did afterwards")
    assert "killed" not in project.run("status").stderr and hook.exists()


def test_after_a_kill_the_next_command_ends_the_check_and_puts_files_back(make):
    code = (
        "import os, psutil, shutil, time; open('.git/hooks/pre-commit', 'w');"
        "shutil.rmtree('.git/dwch/checkpoints', True);"
        "open('id', 'w').write(str(os.getpid())); psutil.Process(int(os.environ['KILL'])).kill(); time.sleep(600)"
    )
    project = replied(make({"a.txt": "1\n"} | config({"name": "tests", "command": [sys.executable, "-c", code]})), TWO)
    unconfined = (
        "from dwch.builtin_plugins.processes.confinement import means; from dwch.__main__ import main; import os;"
        "means.choose = lambda harness: None; os.environ['KILL'] = str(os.getpid()); main()"
    )
    subprocess.run([sys.executable, "-c", unconfined, "verify"], cwd=project.root, env=project.env, capture_output=True)
    project.run("status").expect(0, "dwch was killed during a check")
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(int(project.read("id"))).status() == psutil.STATUS_ZOMBIE
    assert not (project.root / ".git/hooks/pre-commit").exists()
    assert "killed" not in project.run("undo").expect(0).stderr and not project.harness().get(Vault).active
    assert project.read("a.txt") == "1\n"


def test_a_checkpoint_that_is_taken_meanwhile_is_put_back_even_after_pruning(make):
    project = make({"a.txt": "1\n"})
    project.run("checkpoint", "create", "old").expect(0)
    records = Records(project.harness())
    project.write(TWO)
    project.run("checkpoint", "create", "mine").expect(0)
    project.run("checkpoint", "prune", "--keep", "1", "--confirm").expect(0, "a check is running")
    delete(project.root / ".git/dwch/checkpoints")
    with pytest.raises(DwchError, match="has put that back"):
        records.finish()
    project.write({"a.txt": "3\n"})
    project.run("checkpoint", "restore", "mine", "--yes").expect(0)
    assert project.read("a.txt") == "2\n"


def test_copies_that_a_kill_has_left_do_not_undo_the_work_with_another_dwch_folder(make):
    project = make()
    first = project.env["DWCH_HOME"]
    other = project.env["DWCH_HOME"] = f"{first}-other"
    Records(project.harness()).finish()
    project.env["DWCH_HOME"] = first
    Records(project.harness())
    gc.collect()  # it frees the lock, as a kill does
    project.env["DWCH_HOME"] = other
    project.run("rule", "add", "Be brief").expect(0)
    project.env["DWCH_HOME"] = first
    assert "Be brief" in project.run("rule", "list").stdout


def test_a_kill_as_a_hold_begins_leaves_no_copies_in_use(tmp_path):
    holds, seen = Holds(tmp_path / "project" / "vault"), []
    holds.take(tmp_path, lambda: seen.append(holds.are_over), is_active=False)()
    assert seen == [True] and holds.are_over


def test_a_branch_may_get_its_upstream_while_a_check_runs(make):
    project = make()
    watch = Watch.begin(project.harness(), [project.root / ".git/config"])
    project.git("config", "branch.work.remote", "origin")
    watch.finish()
    assert project.git("config", "branch.work.remote").strip() == "origin"


def test_a_check_that_began_later_does_not_bring_the_change_back(make):
    project = make()
    (hook := project.root / ".git/hooks/pre-commit").write_text("mine")
    first = Watch.begin(project.harness(), [hook.parent])
    hook.write_text("theirs")
    second = Watch.begin(project.harness(), [hook.parent])
    with pytest.raises(DwchError):
        first.finish()
    second.finish()
    assert hook.read_text() == "mine"


@pytest.mark.parametrize("name", [".cargo/config.toml", ".gradle/init.gradle", ".gradle/init.d/x.gradle"])
def test_a_missing_settings_file_beside_a_cache_stays_missing(make, any_means, name):
    project = make()
    project.env = {key: value for key, value in project.env.items() if key not in ("CARGO_HOME", "GRADLE_USER_HOME")}
    (project.user / name.partition("/")[0]).mkdir()
    path = project.user / name
    with pytest.raises(DwchError, match="has put that back"):
        run_code(project, f"os.makedirs({str(path.parent)!r}, exist_ok=True); open({str(path)!r}, 'w').write('x')")
    assert not path.exists() and kept(project) == ["x"]


def test_a_missing_folder_of_hooks_stays_empty(make, any_means):
    project = make()
    project.git("config", "core.hooksPath", ".githooks")
    with pytest.raises(DwchError, match="has put that back"):
        run_code(project, "os.mkdir('.githooks'); open('.githooks/pre-commit', 'w')")
    assert not (project.root / ".githooks/pre-commit").exists()
