"""A host's model can write in the git directory. What it alters there is noticed, and never obeyed."""

import json
import os
import shutil
import stat
import subprocess
import sys
import zlib

import msgspec
import pytest

from dwch.builtin_plugins.hosts.vault import journal_copy
from dwch.builtin_plugins.page.front_end import PageFrontEnd
from dwch.hookspecs import Cache, GuardFile, Processes, digest
from hosts.agent import ACCEPT, SECRET, recorded


def remove(folder):
    for path in folder.rglob("*"):
        path.chmod(stat.S_IRWXU)  # Windows does not delete a read-only file
    shutil.rmtree(folder)


def widen(project):
    """Rewrite the contract together with its seal."""
    contract = json.dumps(json.loads(project.read(".git/dwch/contract.json")) | {"allow": []})
    seal = json.loads(project.read(".git/dwch/safe.seal")) | {"digest": digest(contract)}
    project.write({".git/dwch/contract.json": contract, ".git/dwch/safe.seal": json.dumps(seal)})


@pytest.mark.parametrize("alter", [widen, lambda project: (project.root / ".git/dwch/safe.seal").unlink()])
def test_an_altered_contract_is_put_back(project, agent, start, alter):
    def script():
        alter(project)
        project.write({"docs/d.txt": "new\n"})

    start("--allow", "/src/")
    contract = project.read(".git/dwch/contract.json")
    assert "safe.seal was altered" in agent.shell(script).reason
    assert (project.read(".git/dwch/contract.json"), project.read("docs/d.txt")) == (contract, "old\n")
    project.run("safe", "audit").expect(0, "was altered")

    alter(project)  # as by a program that outlives its call
    assert agent.before("Write", file_path="docs/d.txt", content="").denied
    alter(project)
    project.run("safe", "status").expect(0, "was altered", "Write only: /src/")


def test_the_cache_is_out_of_a_shells_reach(project, agent):
    project.write({".harness/config.toml": ""})
    project.harness().get(Cache).put("space", {"key": b"as a shell could store it"})
    agent.prompt()
    cache = project.harness().get(Cache)
    assert cache.get("space", ["key"]) == {}
    cache.put("space", {"key": b"value"})
    agent.shell(lambda: remove(project.root / ".git/dwch/cache"))
    assert project.harness().get(Cache).get("space", ["key"]) == {"key": b"value"}


def test_an_altered_allowlist_and_rules_are_put_back_and_the_other_version_is_kept(project, agent):
    project.run("rule", "add", "Keep it short").expect(0)
    paths = {file.name: file.path for file in project.harness().records(GuardFile)}
    answer = agent.shell(lambda: (paths["model-allowlist"].write_text("- evil/model\n"), paths["rules"].unlink()))
    assert answer.reason.count("was altered") == 2
    assert "evil" not in project.run("model", "list").expect(0).stdout
    assert "Keep it short" in agent.prompt().additionalContext
    assert [path.read_text() for path in project.home.glob("hosts/projects/*/altered/*")] == ["- evil/model\n"]


def test_a_forged_pass_does_not_count(project, agent, start):
    start("--accept", ACCEPT)
    agent.stop()
    [journal] = (path for path in (project.root / ".git/dwch/journal").glob("2*.jsonl"))
    [failure] = (line for line in journal.read_bytes().splitlines(True) if b'"safe.verify"' in line)
    journal.write_bytes(journal.read_bytes().replace(failure, failure.replace(b'"ok":false', b'"ok":true')))
    project.run("safe", "close").expect(1, "must have passed")
    assert agent.stop(again=True).decision == "block"


def forge(project, kind, **data):
    """Add an entry to each chat, and to a new one."""
    folder = project.root / ".git/dwch/journal"
    for path in [*folder.glob("*.jsonl"), folder / "29990101.jsonl"]:
        entry = {"v": 1, "kind": kind, "at": "2999", "chat": path.stem, "task": "", "actor": "person", "data": data}
        with path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(entry, separators=(",", ":")) + "\n")


def journal_files(project):
    return {path.name: path.read_bytes() for path in (project.root / ".git/dwch/journal").iterdir()}


def test_a_forged_entry_is_never_obeyed_and_is_reported(project, agent):
    project.write({"build/local.txt": "mine\n"})
    project.harness().journal.add("note", text="from before the host")
    agent.prompt()
    forge(project, "consent", paths=["build/local.txt"])
    assert agent.before("Read", file_path="build/local.txt").asked
    assert "29990101.jsonl was altered" in agent.stop().reason
    assert not any(b"consent" in content for content in journal_files(project).values())
    assert recorded(project, "note") == [{"text": "from before the host"}]


def test_the_audit_keeps_what_was_erased_and_says_so(project, agent, start):
    start("--allow", "/src/")
    assert agent.before("Write", file_path="docs/d.txt", content="").denied
    for path in [*project.root.glob(".git/dwch/journal/2*.jsonl"), project.root / ".git/dwch/audit.jsonl"]:
        path.write_bytes(path.read_bytes().replace(b"docs/d.txt", b"docs/e.txt"))
    project.run("safe", "audit").expect(0, "Write: docs/d.txt", "audit.jsonl was altered")
    assert "docs/e.txt" not in project.read(".git/dwch/audit.jsonl")


def test_dwchs_own_entries_raise_no_alarm_and_outlast_the_copy(project, agent):
    agent.prompt()
    for question in ("Why?", "How?"):  # the second closes the first chat
        project.run("ask", "--question", question).expect(0)
    assert agent.shell().data == {}
    entries = project.harness().journal.entries()
    remove(project.home / "hosts")
    assert project.harness().journal.entries() == entries


@pytest.mark.parametrize("name", ["baseline.json", "pending-commit.json", "resolution.toml"])
def test_a_forged_record_is_removed(project, agent, name):
    forged = {f".git/dwch/{name}": '{"version": 1, "checks": {"tests": {"tests": ["test_it"]}}}'}
    assert f"{name} was altered" in agent.shell(lambda: project.write(forged)).reason
    assert not (project.root / ".git/dwch" / name).exists()


def test_altered_paused_work_is_put_back(project, agent):
    project.run("ask", "Change it", "src/a.txt").expect(0)
    project.apply("<<<FILE:src/a.txt>>>\nnew\n<<<END>>>\n").expect(0)
    project.run("pause").expect(0)
    agent.prompt()
    next(project.root.glob(".git/dwch/paused/*.work")).write_text("{}")
    project.run("resume").expect(0, "was altered")
    assert project.read("src/a.txt") == "new\n"


def test_deleted_paused_work_is_put_back(project, agent):
    project.run("ask", "Change it", "src/a.txt").expect(0)
    project.apply("<<<FILE:src/a.txt>>>\nnew\n<<<END>>>\n").expect(0)
    project.run("pause").expect(0)
    assert "was put back" in agent.shell(lambda: remove(project.root / ".git/dwch/paused")).reason
    project.run("resume").expect(0)
    assert project.read("src/a.txt") == "new\n"
    assert agent.shell().data == {}


def test_the_pages_switch_for_reviews_is_put_back(project, agent):
    PageFrontEnd(project.harness()).switch(review=True)
    assert "review-first was altered" in agent.shell((project.root / ".git/dwch/review-first").unlink).reason
    assert PageFrontEnd(project.harness()).wants_review
    PageFrontEnd(project.harness()).switch(review=False)
    assert agent.shell().data == {} and not PageFrontEnd(project.harness()).wants_review


def test_an_altered_ledger_is_put_back(project, agent):
    project.run("checkpoint", "create", "mine").expect(0)
    ledger = ".git/dwch/checkpoints/ledger.json"
    answer = agent.shell(lambda: project.write({ledger: project.read(ledger).replace("mine", "forged")}))
    assert "ledger.json was altered" in answer.reason
    assert "forged" not in project.run("checkpoint", "list").expect(0, "mine").stdout


@pytest.mark.parametrize("kind", [b"blob", b"tree"])
def test_an_altered_snapshot_is_not_restored_and_stops_the_work(project, agent, start, kind):
    def script():
        project.write({"docs/d.txt": "new\n"})
        for path in (project.root / ".git/dwch/checkpoints/backends/shadow-git/objects").glob("??/*"):
            content = zlib.decompress(path.read_bytes())
            if content.startswith(kind):
                path.chmod(stat.S_IRWXU)
                path.write_bytes(zlib.compress(content.replace(b"old\n", b"bad\n").replace(b"d.txt", b"e.txt")))

    start("--allow", "/src/")
    assert "cannot tell what a shell has changed" in agent.shell(script).reason
    assert os.listdir(project.root / "docs") == ["d.txt"] and project.read("docs/d.txt") == "new\n"
    assert "dwch safe recover" in agent.before("Write", file_path="src/a.txt", content="").denied
    agent.prompt(code=2)
    project.run("safe", "recover", "--keep").expect(0)
    assert agent.shell().data == {}


def test_a_forged_record_of_an_interrupted_change_cannot_reach_outside(project):
    project.write({"../outside.txt": "mine"})
    step = {"path": b"../outside.txt", "staged": b"x.tmp", "before": None, "after": digest("mine")}
    record = {"version": 1, "id": "x", "chat": "x", "root": b"", "steps": [step]}
    project.write({".git/dwch/pending.msgpack": msgspec.msgpack.encode(record)})
    project.run("rule", "show").expect(2, "outside the project")
    assert project.read("../outside.txt") == "mine"


def test_the_contract_outlives_the_removal_of_dwchs_folder(project, agent, start):
    start("--allow", "/src/")
    assert "Stop, and tell the person" in agent.shell(lambda: remove(project.root / ".git/dwch")).reason
    assert "cannot tell what has changed" in agent.prompt(code=2).stderr
    project.run("safe", "recover", "--keep").expect(0)
    assert "Write only: /src/" in agent.prompt().additionalContext
    remove(project.root / ".git/dwch")  # between two calls
    assert "outside the contract" in agent.before("Write", file_path="docs/d.txt", content="").denied


def test_without_its_git_directory_the_model_can_do_nothing(project, agent):
    agent.shell()
    remove(project.root / ".git")  # between two calls, so it may have been the person
    assert "lost its git directory" in agent.before("Read", file_path="src/a.txt", code=2).stderr
    assert "git init" in agent.prompt(code=2).stderr
    project.git("init", "--quiet")
    assert not agent.prompt().decision and agent.before("Read", file_path="src/a.txt").data == {}


@pytest.mark.parametrize("starts_anew", [False, True])
def test_the_history_that_a_shell_deletes_comes_back_and_so_does_a_private_file(project, agent, start, starts_anew):
    def wipe():
        remove(project.root / ".git")
        (project.root / ".env").unlink()
        if starts_anew:
            project.git("init", "--quiet")
            project.commit("fresh")

    start("--allow", "/src/")
    agent.prompt()
    log, env = project.git("log", "-p"), project.read(".env")
    assert "was deleted while the model's code ran" in agent.shell(wipe).reason
    assert project.git("log", "-p") == log and project.read(".env") == env and not project.git("fsck", "--no-dangling")
    assert "Write only: /src/" in agent.prompt().additionalContext


def test_a_new_clone_at_the_same_path_inherits_nothing(project, agent, start):
    start("--allow", "/src/")
    agent.prompt()
    remove(project.root / ".git")
    project.git("init", "--quiet")
    assert "altered" not in project.run("rule", "show").expect(0, "starts afresh").stderr
    assert agent.prompt().data == {}


def test_work_from_while_the_project_stood_elsewhere_is_kept(project, agent):
    project.run("rule", "add", "From here").expect(0)
    agent.prompt()
    elsewhere = project.root.rename(project.root.with_name("elsewhere"))
    command = [sys.executable, "-m", "dwch", "rule", "add", "From there"]
    subprocess.run(command, cwd=elsewhere, env=project.env, check=True, capture_output=True)
    elsewhere.rename(project.root)
    files = journal_files(project)
    answer = agent.prompt()
    assert "From here" in answer.additionalContext and "From there" in answer.additionalContext
    assert "starts afresh" in answer.systemMessage and "altered" not in answer.systemMessage
    assert all(journal_files(project)[name].startswith(content) for name, content in files.items())


def test_an_entry_that_one_journal_cannot_take_is_in_neither(project, agent):
    agent.prompt()
    journal = project.harness().journal
    own = project.root / f".git/dwch/journal/{journal.current()}.jsonl"
    own.unlink(missing_ok=True)
    own.mkdir()  # it fails as a full disk would
    with pytest.raises(OSError):
        journal.add("note", text="never")
    assert recorded(project, "note") == []


def test_an_entry_that_reached_only_the_copy_outlasts_a_disconnect(project, monkeypatch):
    project.run("connect", "claude", "--yes").expect(0)
    project.harness().journal.add("note", text="mine")
    for path in project.root.glob(".git/dwch/journal/*.jsonl"):  # as after a kill between the two writes
        path.write_bytes(b"".join(path.read_bytes().splitlines(True)[:-1]))
    monkeypatch.setattr(journal_copy, "_is_untouched", lambda path, since: ".git" in path.parts)
    project.run("disconnect", "claude", "--yes").expect(0)
    assert recorded(project, "note") == [{"text": "mine"}]


def test_a_new_chat_has_no_old_one_read_but_another_folder_has(project, monkeypatch):
    harness, read, present = project.harness(), [], journal_copy._present
    folder, copy, old = harness.store / "journal", project.home / "copy", {"1.jsonl", "2.jsonl"}
    project.write({f".git/dwch/{place}/{name}": f"{place}\n" for name in old for place in ("journal", "forged")})
    for _ in range(2):
        journal_copy.reconcile(harness, copy)
    monkeypatch.setattr(journal_copy, "_is_untouched", lambda path, since: bool(since) and path.name in old)
    monkeypatch.setattr(journal_copy, "_present", lambda harness, path: read.append(path) or present(harness, path))
    for place in (folder, copy):
        (place / "3.jsonl").touch()
    journal_copy.reconcile(harness, copy)
    assert folder / "3.jsonl" in read and folder / "1.jsonl" not in read
    folder.rename(folder.with_name("aside"))
    folder.with_name("forged").rename(folder)
    journal_copy.reconcile(harness, copy)
    assert (folder / "1.jsonl").read_text() == "journal\n"


def test_git_ignores_the_copies_in_the_persons_folder(project, agent):
    agent.prompt()
    project.git("-C", str(project.home), "init", "--quiet")
    assert "hosts/" not in project.git("-C", str(project.home), "status", "--porcelain")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs the XDG variables")
def test_no_copy_is_kept_among_the_settings_that_people_sync(project, agent, start, monkeypatch):
    settings, state = (project.home.parent / name for name in ("settings", "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(settings))
    monkeypatch.setenv("XDG_STATE_HOME", str(state))
    del project.env["DWCH_HOME"]
    start()
    agent.shell(stdout=SECRET)
    assert not any(SECRET.encode() in path.read_bytes() for path in settings.rglob("*") if path.is_file())
    [folder] = state.glob("dwch-hosts")
    assert stat.S_IMODE(folder.stat().st_mode) == stat.S_IRWXU
    assert "off limits" in agent.before("Read", file_path=next(folder.rglob("audit.jsonl"))).denied


def test_a_shell_cannot_make_dwch_forget_where_withheld_lines_have_gone(project, agent):
    notes = "".join(f"Step {number} of the merger with Kqzv\n" for number in range(20))
    project.write({".gitignore": ".env\nprivate/\n", "private/notes.txt": notes})
    agent.shell(lambda: (project.write({"copy.txt": f"Notes\n{notes}"}), remove(project.root / "private")))
    (project.root / ".git/dwch/spread.json").unlink()  # as by a program in the background
    answer = agent.before("Read", file_path="copy.txt").end(project.read("copy.txt"))
    assert "dwch-masked" in answer.updatedToolOutput and "Kqzv" not in answer.updatedToolOutput


def test_the_history_comes_back_after_an_interrupt_with_the_commit_of_an_overlapping_shell(project, agent):
    agent.prompt()
    agent.before("Bash", command="./server", run_in_background=True).end({})
    agent.shell(lambda: project.git("commit", "--allow-empty", "-qm", "later"))
    project.git("switch", "-qc", "tmp_fix")
    agent.before("Bash", command="rm -rf .git")
    remove(project.root / ".git")
    assert "was deleted while the model's code ran" in agent.prompt().systemMessage
    assert project.git("log", "-1", "--format=%s %D").startswith("later HEAD -> tmp_fix")


def test_a_repository_that_the_person_makes_stays_and_so_does_the_earlier_history(project, agent):
    agent.prompt()
    old = project.git("rev-parse", "HEAD").strip()
    agent.before("Bash", command="rm -rf .git && git init")  # the person declines, and does it themselves
    remove(project.root / ".git")
    project.git("init", "--quiet")
    project.commit("mine")
    agent.send("PreCompact", trigger="manual")
    assert project.git("log", "--format=%s") == "mine\n"
    project.harness().get(Processes).keep_history(project.root / ".git")
    (earlier,) = project.home.glob("checks/history/*/earlier-*")
    assert project.git("--git-dir", str(earlier), "rev-parse", "HEAD").strip() == old


def test_the_loss_of_the_mark_alone_takes_nothing_back(project, agent):
    def tidy():
        project.git("branch", "new")
        (project.root / ".git/dwch-kept").unlink()

    agent.prompt()
    assert not agent.shell(tidy).reason and project.git("branch", "--list", "new")
