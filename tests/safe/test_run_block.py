import pytest

from dwch.hookspecs import BlockKind, Processes, Tokens
from support import file
from systems import PYTHON, by_shell, needs_symlinks


def run(script):
    return f"<<<RUN>>>\n{script}\n<<<END>>>\n"


def test_the_lesson_names_the_shell_and_is_short(project):
    harness = project.harness()
    (kind,) = (kind for kind in harness.records(BlockKind) if kind.name == "RUN")
    assert harness.get(Processes).shell in kind.contract and kind.contract in project.clipboard
    assert harness.get(Tokens).count([kind.contract])[0] < 90


def test_it_is_shown_and_approved_first(project, configure):
    configure('approval_mode = "allow"')
    reply = run("touch ran # \u202e\nRun this line? [y/N]")
    project.apply(reply).expect(1, "not approved")
    project.apply(reply, answers=["n"]).expect(1, "1 | touch ran # \\u202e\n   2 | Run this line?", "these 2 lines")
    assert "did not approve" in project.clipboard
    assert not (project.root / "ran").exists()


def test_yes_approves_nothing_in_a_loop(project):
    harness = project.harness().derive(yes=True, looping=True)
    (action,) = harness.resolve(harness.parse(run("touch ran"))).actions
    assert action.run().code == 1 and not (project.root / "ran").exists()


def test_it_runs_after_the_files_and_its_changes_join_the_commit(project):
    script = "cat src/a.txt | tee app.lock; rm docs/d.txt; mkdir build; echo x > build/out"
    project.apply(run(script) + file("src/a.txt", "fresh\n"), "--yes").expect(0, "wrote app.lock", "deleted docs/d.txt")
    assert "fresh" in project.clipboard and "exit code 0" in project.clipboard and "build/out" not in project.clipboard
    project.run("verify").expect(0)
    project.run("done").expect(0)
    assert project.git("show", "--name-status", "--format=") == "A\tapp.lock\nD\tdocs/d.txt\nM\tsrc/a.txt\n"


def test_a_failure_is_pasted_back_and_leaves_the_files(project):
    project.apply(
        file("src/a.txt", "new\n")
        + run(by_shell("echo broken >&2; exit 3", "[Console]::Error.WriteLine('broken'); exit 3")),
        "--yes",
    ).expect(1)
    assert "exit code 3" in project.clipboard and "broken" in project.clipboard
    assert project.read("src/a.txt") == "new\n"


def test_long_output_is_cut_to_the_budget(project):
    (project.home / "config.toml").write_text(f"[projects.'{project.root}'.bootstrap]\nmax_tokens = 600\n")
    project.apply(run(by_shell("seq 200000", '1..200000 -join "`n"')), "--yes").expect(0)
    assert "\n200000\n" in project.clipboard and len(project.clipboard) < 3000


def test_the_time_limit_ends_it_and_the_policy_still_holds(project):
    (project.home / "config.toml").write_text(f"[processes]\ntimeout = {by_shell(1, 20)}\n")
    script = by_shell("rm .env; sleep 600 & wait", "rm -Force .env; sleep 600")
    project.apply(run(script), "--yes").expect(1, "timed out", "put back")
    assert project.read(".env") == "COLOUR=red\n"


@pytest.mark.parametrize(
    "script",
    [
        "echo x >> .env; echo x > src/.ENV.local",
        "echo x > docs/d.txt; rm test/t.txt; echo x > new.txt",
        by_shell("chmod +x docs/d.txt", "(Get-Item docs/d.txt).IsReadOnly = $true"),
        "mv .env src/settings.txt",
        "mv src/a.txt docs/a.txt",
        pytest.param("ln -s ../.env src/link", marks=needs_symlinks),
        "echo hidden.txt >> .gitignore; echo x > hidden.txt",
        "echo '' > .gitignore",
        "echo 'raise SystemExit' > src/dwch_conftest.py",
        "echo '[safe]' > .harness/config.toml",
        "rm -r docs; echo x > docs",
    ],
)
def test_what_breaks_the_policy_is_put_back(project, start, audited, script):
    def workspace():
        paths = (path for path in project.root.rglob("*") if not {".git", "data", "steps"} & set(path.parts))
        return {path: (path.read_bytes(), path.lstat().st_mode) for path in paths if path.is_file()}

    project.write({"build/precious": "ignored, and in no checkpoint\n"})
    start("--allow", "src/")
    before = workspace()
    project.apply(run(f"{script}; echo kept > src/kept.txt"), "--yes").expect(1, "put back", "wrote src/kept.txt")
    (project.root / "src/kept.txt").unlink()
    assert workspace() == before
    assert "put back" in project.clipboard
    assert audited("safe.run")[0]["put_back"] and audited("refusal")


def test_what_was_put_back_can_still_be_recovered(project, start):
    start("--allow", "src/")
    project.apply(run("echo new > docs/d.txt"), "--yes").expect(1)
    project.run("safe", "close").expect(0)
    project.run("safe", "restore", "after-run", "--yes").expect(0)
    assert project.read("docs/d.txt").lstrip("\ufeff").split() == ["new"]


def test_a_private_file_that_was_put_back_is_saved_for_the_person(project):
    project.apply(run("cp src/a.txt .env"), "--yes").expect(1, "in case you edited .env")
    assert [path.read_text() for path in project.root.glob(".git/dwch/recovered/*/after/.env")] == ["old\n"]


def test_it_cannot_free_a_withheld_file_by_changing_the_rules(project):
    project.write({"build/people.csv": "Kqzv\n", "src/rules": ".env\n", "src/more": ".env\n/build/\n"})
    project.apply(run("cp src/rules .gitignore"), "--yes").expect(1, "stop withholding build/people.csv")
    assert (project.read(".gitignore"), project.read("build/people.csv")) == (".env\nbuild/\n", "Kqzv\n")
    project.apply(run("cp src/more .gitignore"), "--yes").expect(0)


def test_the_growing_audit_is_not_the_scripts_work(project, start, configure):
    configure('state_dir = ".harness/safe"')
    start()
    project.apply(run("echo a"), "--yes").expect(0, "changed no file")


def test_pre_approval_covers_plain_lines_only(project, configure):
    configure('approved_commands = ["git --version", "echo *"]')
    plain = ["git --version\n\n  echo a --b=c/d.e", by_shell("echo", "echo a")]
    riders = [f"echo a{tail}" for tail in ("; true", " && true", " | cat", " $(true)", " `true`", " >x", "\ntrue")]
    harness = project.harness()

    def runs(script):
        (action,) = harness.resolve(harness.parse(run(script))).actions
        return "not approved" not in action.run().error

    assert list(filter(runs, [*plain, *riders, "git --version --build-options", "echoes"])) == plain


def test_neither_a_committed_file_nor_a_contract_that_names_run_pre_approves(project, start, configure):
    configure('approved_commands = ["echo *"]', committed=True)
    project.apply(run("echo a")).expect(1, "is ignored", "not approved")
    configure('approved_commands = ["echo *"]')
    start("--approve", "RUN")
    project.apply(run("echo b")).expect(1, "not approved")


def test_nothing_runs_without_a_checkpoint(project):
    project.clipboard = run("touch ran")
    assert project.run("-p", "no:checkpoints", "apply", "--yes").code
    assert not (project.root / "ran").exists()


def test_an_empty_script_is_refused(project):
    project.apply(file("src/a.txt", "new\n") + run(" "), "--yes").expect(1, "put a script")
    assert project.read("src/a.txt") == "old\n"


@pytest.mark.parametrize("read_as, code", [("utf-8", 1), ("gbk", 0)])
def test_a_file_that_a_script_has_garbled_goes_back(dwch_project, read_as, code):
    content = "# 计算一个订单的总金额，并且返回结果\nx = 1\n".encode("gbk")
    convert = f"t = open('a.txt', encoding={read_as!r}, errors='replace').read(); open('a.txt', 'wb').write(t.encode())"
    project = dwch_project({"a.txt": content, "convert.py": convert})
    project.run("ask", "Change it", "a.txt").expect(0)
    project.apply(run(f"{PYTHON} convert.py"), "--yes").expect(code)
    assert (project.root / "a.txt").read_bytes() == (content if code else content.decode("gbk").encode())
    assert ("was read as UTF-8" in project.clipboard) == bool(code)
