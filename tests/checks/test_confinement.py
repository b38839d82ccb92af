"""Checks can write only in the project, temporary folders and caches."""

import gc
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import tomlkit

from checks.helpers import checks, config, python, replied
from dwch._support.holds import Holds
from dwch._support.removal import delete
from dwch.builtin_plugins.checkpoints.ignored import choice
from dwch.builtin_plugins.checks.formatting.running import run_formatter
from dwch.builtin_plugins.checks.plugins.verifier import BASELINE_FILE
from dwch.builtin_plugins.checks.side_effects import undoable
from dwch.builtin_plugins.hosts.vault.service import HomeVault
from dwch.builtin_plugins.hosts.vault.shelf import projects_folder
from dwch.builtin_plugins.processes.confinement import denials, means, outside, places, refs
from dwch.builtin_plugins.processes.confinement.put_back import Watch
from dwch.builtin_plugins.processes.confinement.records import Records
from dwch.hookspecs import (
    Check,
    Checkpoints,
    CheckResult,
    DwchError,
    Formatter,
    Processes,
    ToolCache,
    TryAgainError,
    Vault,
)
from support import block, file
from systems import program, python_script, windows_lacks

CANDIDATES = list(means.candidates(shutil.which("bwrap")))
TWO = {"a.txt": "2\n"}
# It prints the paths that it could write.
TRY = """
import sys
for path in sys.argv[1:]:
    try:
        open(path, "a").close()
        print(path)
    except OSError:
        pass
"""


def use(candidate, monkeypatch):
    if not means.works(candidate):
        pytest.skip(f"this system does not allow {candidate.name}")
    monkeypatch.setattr(means, "choose", lambda harness: candidate)
    return candidate


def or_skipped(candidates):
    reason = "this system lacks bubblewrap, Landlock and sandbox-exec"
    return candidates or [pytest.param(None, id="none", marks=pytest.mark.skip(reason=reason))]


@pytest.fixture(params=or_skipped(CANDIDATES), ids=lambda each: each.name + ("" if each.complete else "-alone"))
def any_means(request, monkeypatch):
    return use(request.param, monkeypatch)


@pytest.fixture(params=or_skipped([each for each in CANDIDATES if each.complete]), ids=lambda each: each.name)
def complete_means(request, monkeypatch):
    return use(request.param, monkeypatch)


@pytest.fixture
def make(dwch_project, tmp_path, monkeypatch):
    """A project whose surroundings do not count as temporary, with a home folder that holds one file."""
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(places, "_TEMPORARY", ())
    monkeypatch.setattr(places, "_MACOS_TEMPORARY", ())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))

    def make(files=None, **options):
        project = dwch_project(files, **options)
        project.user = project.root.parent / "my files"
        project.user.mkdir()
        (project.user / "thesis.txt").write_text("only copy\n")
        project.env |= {"HOME": str(project.user), "TMPDIR": tempfile.tempdir}
        (project.root / ".git/hooks").mkdir(exist_ok=True)
        return project

    return make


def confined(harness):
    return harness.get(Processes).confined().get(Processes)


def writable(harness, *paths):
    ran = confined(harness).run([sys.executable, "-S", "-c", TRY, *map(str, paths)])
    assert ran.code == 0, ran.output
    return ran.output.splitlines()


def own_settings(project, **keys):
    (project.home / "config.toml").write_text(tomlkit.dumps({"processes": keys}))


def test_a_denied_write_goes_to_the_person_whose_settings_can_allow_it(make, any_means):
    remove = python("tests", "import os; os.remove(os.path.expanduser('~/thesis.txt'))")
    committed = config(remove)[".harness/config.toml"] + '[processes]\nwritable = ["~"]\nconfine = false\n'
    project = make({".harness/config.toml": committed, "a.txt": "1\n"})
    project.run("ask", "Change it", "a.txt").expect(0)
    project.apply(file("a.txt", "2\n")).expect(0)
    project.clipboard = ""
    project.run("verify").expect(2, f"stopped a write to {project.user / 'thesis.txt'}", "processes.writable")
    assert (project.user / "thesis.txt").exists() and not project.clipboard
    own_settings(project, writable=["~"])
    project.run("verify").expect(0)
    assert not (project.user / "thesis.txt").exists()


def test_what_ordinary_suites_need_still_works(make, any_means):
    project = make()
    code = """
import multiprocessing, os, pty, signal, subprocess, tempfile
open(os.devnull, "w").write("x")
multiprocessing.Lock()
pty.openpty()
tempfile.TemporaryFile().write(b"x")
os.makedirs("a/b"), open("a/b/c", "w").close(), os.rename("a/b/c", "c"), os.symlink("c", "d")
subprocess.run(["git", "status"], check=True, capture_output=True)
print(os.getuid(), os.getcwd())
"""
    ran = confined(project.harness()).run([sys.executable, "-S", "-c", code])
    assert (ran.code, ran.output) == (0, f"{os.getuid()} {project.root}\n")
    assert confined(project.harness()).run("yes | head -1; exit 3").output == "y\n"


def test_git_and_dwch_keep_their_files(make, complete_means):
    project = make({".githooks/pre-commit": "", **config()})
    project.git("config", "core.hooksPath", ".githooks")
    project.run("ask", "Change it").expect(0)
    never = [".git/config", ".git/hooks/pre-push", ".githooks/pre-commit", ".git/dwch/x", project.home / "config.toml"]
    own = [".git/HEAD", ".harness/config.toml"]
    assert writable(project.harness(), "new", *never, *own) == ["new"]
    assert confined(project.harness()).run("mv .git gone 2>/dev/null || echo stays").output == "stays\n"
    own_settings(project, writable=[".git", ".harness", ".git/hooks", str(project.root.parent)])
    assert writable(project.harness(), *never, *own) == own


def test_a_worktree_inside_the_store(make, complete_means):
    project = make({"a.txt": "1\n"})
    root = project.root / ".git/dwch/worktrees/one"
    project.git("worktree", "add", "--detach", str(root))
    harness = project.harness().derive(root=root)
    assert writable(harness, "a.txt", "new", ".git", "../two", project.root / ".git/config") == ["a.txt", "new"]


def test_a_project_in_a_linked_worktree_and_in_a_subfolder(make, complete_means):
    project = make({"web/.harness/config.toml": ""})
    linked = project.root.parent / "linked"
    project.git("worktree", "add", "--detach", str(linked))
    harness = project.harness().derive(project=linked / "web")
    assert writable(harness, "new", "../target", "../.git", project.root / "new") == ["new", "../target"]


def test_beside_a_project_in_a_subfolder_only_builds_can_be_written_unasked(make, best_means):
    built = ["../../Cargo.lock", "../../target/x", "../../node_modules/x", "../../new"]
    theirs = ["../api/draft.py", "../../notes.txt"]
    project = make({"apps/web/.harness/config.toml": ""})
    project.write({os.path.normpath(f"apps/web/{path}"): "" for path in (*built[:-1], *theirs)})
    harness = project.harness(answers=["y"]).derive(project=project.root / "apps/web")
    with undoable(harness):
        assert writable(harness, *built, *theirs) == built
        with pytest.raises(TryAgainError):
            confined(harness).run("touch ../api/draft.py")
    with undoable(harness):
        assert writable(harness, *theirs) == theirs


def test_landlock_alone_opens_only_the_existing_builds_beside_a_subfolder(make, monkeypatch):
    if not (alone := [each for each in CANDIDATES if not each.complete]):
        pytest.skip("this system lacks Landlock")
    use(alone[0], monkeypatch)
    built, theirs = ["../../Cargo.lock", "../../target/x"], ["../api/draft.py", "../../notes.txt"]
    project = make({"apps/web/.harness/config.toml": ""})
    project.write({os.path.normpath(f"apps/web/{path}"): "" for path in (*built, *theirs)})
    harness = project.harness().derive(project=project.root / "apps/web")
    with undoable(harness):
        assert writable(harness, "own", *built, *theirs, "../../new", "../../.git/index") == ["own", *built]
        with pytest.raises(DwchError, match=r"stopped a write to .*draft\.py"):
            confined(harness).run("rm ../api/draft.py")
    own_settings(project, writable=[str(project.root)])
    assert writable(project.harness().derive(project=project.root / "apps/web"), *theirs) == theirs


def test_a_symlink_does_not_lead_out(make, any_means):
    project = make()
    (project.root / "out").symlink_to(project.user)
    assert writable(project.harness(), "out/thesis.txt", "out/new") == []


def test_caches_are_writable_but_not_the_programs_among_them(make, complete_means):
    plugin = SimpleNamespace(dwch_tool_caches=lambda: [ToolCache("zig", ("$ZIG_CACHE/local",))])
    project = make(plugins=[plugin])
    project.env = {name: value for name, value in project.env.items() if name not in ("CARGO_HOME", "GOCACHE")}
    project.env |= {"ZIG_CACHE": str(project.user / "zig"), "GOCACHE": str(project.user)}
    for folder in (".cargo/bin", ".cache", "zig/local"):
        (project.user / folder).mkdir(parents=True)
    good = [str(project.user / name) for name in (".cargo/.package-cache", ".cache/x", "zig/local/x")]
    assert writable(project.harness(), *good, project.user / ".cargo/bin/cargo", project.user / ".bashrc") == good


def test_a_missing_cache_is_made_for_its_program(make, any_means):
    project = make()
    program(project.root / "mvnw", "os.makedirs(os.path.expanduser('~/.m2/repository'), exist_ok=True)")
    assert confined(project.harness()).run(["./mvnw"]).code == 0
    assert not (project.user / ".gradle").exists()


def test_dwch_inside_a_confinement_confines_its_own_checks(make, any_means):
    project = make(config(python("tests", "open('../thesis.txt', 'w')")))
    inner = shutil.copytree(project.root, project.root / "inner")
    project.write({"thesis.txt": "only copy\n"})
    # The inner dwch counts `/tmp` as temporary, where this project may be.
    code = (
        "from dwch.builtin_plugins.processes.confinement import places; from dwch.__main__ import main; import os;"
        f"places._TEMPORARY = places._MACOS_TEMPORARY = (); os.chdir({str(inner)!r}); print(main())"
    )
    ran = confined(project.harness()).run([sys.executable, "-c", code, "check", "tests"])
    assert project.read("thesis.txt") == "only copy\n" and "stopped a write" in ran.output


def test_a_plugins_check_is_confined_and_other_programs_are_not(make, any_means):
    def run(ctx):
        return CheckResult(ctx.harness.get(Processes).run('rm "$HOME/thesis.txt"').code == 0)

    project = make(plugins=checks(Check("mine", run)))
    project.run("check", "mine").expect(2, "the confinement stopped")
    assert project.harness().get(Processes).run('rm "$HOME/thesis.txt"').code == 0


def test_a_script_that_cannot_start_is_not_the_models_failure(make, any_means):
    project = make({"run": "#!/no/such/shell\n"})
    (project.root / "run").chmod(0o755)
    with pytest.raises(DwchError, match="cannot start"):
        confined(project.harness()).run(["./run"])


def test_where_the_system_offers_nothing_health_says_so(make, monkeypatch):
    monkeypatch.setattr(means, "choose", lambda harness: None)
    assert "this system offers none" in make().run("health").stdout


@pytest.fixture(params=[None, *(each for each in CANDIDATES if not each.complete)], ids=lambda each: each and each.name)
def weak_means(request, monkeypatch):
    if request.param:
        use(request.param, monkeypatch)
    else:
        monkeypatch.setattr(means, "choose", lambda harness: None)


@pytest.fixture
def no_means(monkeypatch):
    monkeypatch.setattr(means, "choose", lambda harness: None)


@pytest.fixture
def best_means(monkeypatch):
    if not (best := next((each for each in CANDIDATES if each.complete and means.works(each)), None)):
        pytest.skip("this system cannot close a folder inside the project")
    monkeypatch.setattr(means, "choose", lambda harness: best)


def run_code(project, code):
    return confined(project.harness()).run([sys.executable, "-S", "-c", f"import os, shutil; {code}"])


def kept(project):
    return sorted(path.read_text() for path in project.root.glob(".git/dwch/recovered/check-*/*"))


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
        project.run("check", "tests").expect(2, "changed while a check ran, and dwch has put that back", "recovered")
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
    project.run("verify").expect(2, "changed while a check ran, and dwch has put that back")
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
    project.run("check", "tests").expect(2, "was deleted while a check ran, and dwch has put that back")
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


LARGE = b"\0" * (2**20 + 1)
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


def test_the_person_can_turn_it_off(make):
    project = make()
    own_settings(project, confine=False)
    assert writable(project.harness(), project.user / "new") == [str(project.user / "new")]
    assert "processes.confine is false" in project.run("health").stdout


@windows_lacks("a confinement")
@pytest.mark.parametrize(
    ("line", "is_denial"),
    [
        ("E   OSError: [Errno 30] Read-only file system: '{out}'", True),
        ("Error: EACCES: permission denied, mkdir '{out}'", True),
        ("npm error enoent ENOENT: no such file or directory, mkdir '{out}'", True),
        ("/bin/sh: 1: cannot create {out}: Read-only file system", True),
        ("    main_test.go:9: open {out}: permission denied", True),
        ("java.io.FileNotFoundException: {out} (Read-only file system)", True),
        ("rm: 无法删除 '{out}': 只读文件系统", True),
        ("error: failed to create directory `{out}`\n\nCaused by:\n  Permission denied (os error 13)", True),
        ('Err(Os {{ code: 30, kind: ReadOnlyFilesystem, message: "Read-only file system" }})', True),
        ('Err(Os {{ code: 13, kind: PermissionDenied, message: "Permission denied" }})', True),
        ("touch: cannot touch '../out': Operation not permitted", True),
        ('sudo: The "no new privileges" flag is set, which prevents sudo from running as root.', True),
        ("/bin/sh: 1: ./run.sh: Permission denied", False),
        ("E   PermissionError: [Errno 13] Permission denied: 'data/locked.txt'", False),
        ('>       raise OSError("Read-only file system")', False),
        ("AssertionError: expected 200, got 403 Permission denied", False),
        ("FileNotFoundError: [Errno 2] No such file or directory: '{out}'", False),
    ],
)
def test_a_denial_is_told_from_a_failure_of_the_code(tmp_path, line, is_denial):
    root = tmp_path.resolve() / "project"
    assert bool(denials.denial(line.format(out=root.parent / "out"), {root: True}, root, 13)) is is_denial


def test_paths_reach_sandbox_exec_as_parameters():
    odd = Path('/Users/me/a") (allow default')
    _, _, profile, *parameters, _ = means.sandbox_exec({odd: True, odd / ".git": False})
    assert profile.splitlines()[-2:] == [
        '(allow file-write* (subpath (param "PATH_0")))',
        '(deny file-write* (subpath (param "PATH_1")))',
    ]
    assert parameters == [f"-DPATH_0={odd}", f"-DPATH_1={odd / '.git'}"]
