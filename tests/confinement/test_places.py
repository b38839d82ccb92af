"""Checks can write only in the project, temporary folders and caches."""

import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from checks.helpers import checks, config, python
from confinement.helpers import CANDIDATES, confined, own_settings, use, writable
from dwch.builtin_plugins.checks.side_effects import undoable
from dwch.builtin_plugins.processes.confinement import denials, means
from dwch.hookspecs import (
    Check,
    CheckResult,
    DwchError,
    Processes,
    ToolCache,
    TryAgainError,
)
from support import file
from systems import program, windows_lacks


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
