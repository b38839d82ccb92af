"""In a host, the list of withheld files is kept between calls. It must follow all that can withhold a file."""

import json
import os
import subprocess
import sys

import pytest

from dwch.builtin_plugins.secrets import memory, verdicts
from dwch.hookspecs import Consent, PathPolicy, Refusal, hookimpl
from hosts.agent import Agent
from systems import needs_symlinks, windows_lacks

needs_memory = windows_lacks("a folder's change time, by which dwch keeps the list")

PLAN = "The merger with Kqzv is in May\nMwxh will lead the new office\n"
TRACKED, UNTRACKED = "a/b/plan.txt", "a/c/plan.txt"
CONFTEST = """from dwch.hookspecs import PathPolicy, Refusal
def dwch_path_policies():
    return [PathPolicy("plans", lambda path, access: Refusal("no") if "plan" in path else None)]
"""


@pytest.fixture
def project(dwch_project, monkeypatch):
    """Each file of rules is there already, so that an edit changes no folder."""
    monkeypatch.setattr(memory, "is_settled", lambda status, now: True)
    rules = dict.fromkeys([".gitignore", "a/.aiignore", ".gitattributes", ".harness/config.toml"], "")
    project = dwch_project({**rules, "notes.txt": "", "a/b/other.txt": "", "a/c/other.txt": ""})
    project.write({"../excluded": "", "../xdg/git/ignore": ""})
    project.env |= {"XDG_CONFIG_HOME": str(project.root.parent / "xdg")}
    Agent(project).prompt()
    return project


def is_masked(project, text=PLAN):
    project.write({"notes.txt": text})
    return "dwch-masked" in Agent(project).before("Read", file_path="notes.txt").end(text).updatedToolOutput


def writes(path, text):
    return lambda project: project.write({path: text})


def runs(*arguments):
    return lambda project: project.run(*arguments).expect(0)


def git(*arguments):
    return lambda project: project.git(*arguments)


@pytest.mark.parametrize(
    ("path", "earlier", "change"),
    [
        (TRACKED, None, writes("a/.aiignore", "plan.txt\n")),
        (TRACKED, None, writes(".cursorignore", "plan.txt\n")),
        (TRACKED, None, writes(".gitattributes", "plan.txt filter=git-crypt\n")),
        (TRACKED, writes(".gitattributes", "plan.txt filter=x\n"), git("config", "filter.x.clean", "cat # gpg")),
        (TRACKED, git("config", "filter.crypt.clean", "cat"), writes("../xdg/git/attributes", "plan* filter=crypt\n")),
        (TRACKED, None, writes(".harness/config.toml", 'safe.private_paths = ["plan.txt"]\n')),
        (TRACKED, None, runs("config", "set", "--user", "safe.private_paths", '["plan.txt"]')),
        (TRACKED, None, runs("safe", "start", "Work", "--goal", "Work", "--forbid", "plan.txt")),
        (TRACKED, None, writes("a/dwch_conftest.py", CONFTEST)),
        (TRACKED, writes(".gitignore", "plan.txt\n"), git("rm", "--cached", TRACKED)),
        (UNTRACKED, None, writes(".gitignore", "plan.txt\n")),
        (UNTRACKED, None, writes(".git/info/exclude", "plan.txt\n")),
        (UNTRACKED, None, writes("../xdg/git/ignore", "plan.txt\n")),
        (UNTRACKED, git("config", "core.excludesFile", "../excluded"), writes("../excluded", "plan.txt\n")),
        (UNTRACKED, git("init", "a/c"), writes("a/c/.git/info/exclude", "plan.txt\n")),
    ],
)
def test_a_file_that_a_new_rule_withholds_is_masked_at_once(project, path, earlier, change):
    project.write({path: PLAN})
    if path == TRACKED:
        project.git("add", path)
    if earlier:
        earlier(project)
    assert not is_masked(project)
    change(project)
    assert is_masked(project)


@pytest.mark.parametrize("path", ["plan.txt", "a/b/plan.txt", "new/deep/plan.txt"])
def test_the_list_follows_a_file_that_comes_changes_and_goes(project, path):
    project.write({".gitignore": "plan.txt\n"})
    assert not is_masked(project)
    project.write({path: PLAN})
    assert is_masked(project)
    project.write({path: PLAN.upper()})
    assert is_masked(project, PLAN.upper()) and not is_masked(project)
    (project.root / path).rename(project.root / "public.txt")
    assert not is_masked(project, PLAN.upper())


@needs_symlinks
def test_a_symlink_that_now_leads_outside_is_withheld(project):
    project.write({"../plan.txt": PLAN})
    os.symlink("other.txt", link := project.root / "a/b/link.txt")
    assert not is_masked(project)
    link.unlink()
    os.symlink("../../../plan.txt", link)
    assert is_masked(project)


def test_a_plugins_policy_is_asked_each_time(project):
    closed = set()

    class Plugin:
        @hookimpl
        def dwch_path_policies(self):
            return [PathPolicy("closed", lambda path, access: Refusal("no") if path in closed else None)]

    project.plugins.append(Plugin())
    project.write({UNTRACKED: PLAN})
    assert not is_masked(project)
    closed.add(UNTRACKED)
    assert is_masked(project)


def test_consent_holds_only_for_its_own_chat(project):
    project.write({".gitignore": "plan.txt\n", UNTRACKED: PLAN})
    Agent(project).before("Read", file_path=UNTRACKED).end(PLAN)
    assert not is_masked(project)
    assert UNTRACKED not in project.harness().get(Consent).covered()
    other = Agent(project, session="another").before("Read", file_path="notes.txt").end(PLAN)
    assert "dwch-masked" in other.updatedToolOutput


@pytest.mark.parametrize("is_kept", [True, False])
def test_an_opened_file_makes_no_other_file_a_copy(project, monkeypatch, is_kept):
    if not is_kept:
        monkeypatch.setattr(verdicts, "rules_digest", lambda *_: "")
    shared = "Mwxh will lead"
    project.write({".gitignore": "plan.txt\nstaff.txt\n", UNTRACKED: PLAN})
    project.write({"staff.txt": f"{shared}\nTrbn will leave\nLpdf will stay\n"})
    assert not Agent(project).before("Read", file_path=UNTRACKED).end(PLAN).updatedToolOutput
    assert not is_masked(project)


@needs_memory
def test_only_a_folder_with_other_names_is_judged_again(project, monkeypatch):
    assert not is_masked(project)
    judged, judge = [], verdicts._judge
    monkeypatch.setattr(verdicts, "_judge", lambda *given: judged.extend(given[1].values()) or judge(*given))
    project.write({"a/b/saved.tmp": "", "a/c/new.txt": ""})
    (project.root / "a/b/saved.tmp").replace(project.root / "a/b/other.txt")
    assert not is_masked(project) and not is_masked(project)
    assert judged == ["a/c/"]


@pytest.mark.parametrize("original, judged_again", [("a/b/plan.txt", []), (UNTRACKED, ["a/c/"])])
@needs_memory
def test_a_new_copy_is_masked_and_alone_causes_no_judging(project, monkeypatch, original, judged_again):
    project.write({".gitignore": "plan.txt\n", "a/b/plan.txt": ""})
    assert not is_masked(project)
    judged, judge = [], verdicts._judge
    monkeypatch.setattr(verdicts, "_judge", lambda *given: judged.extend(given[1].values()) or judge(*given))
    project.write({original: PLAN, "a/c/copy.txt": PLAN})
    assert "dwch-masked" in Agent(project).before("Read", file_path="a/c/copy.txt").end(PLAN).updatedToolOutput
    assert judged == judged_again


def test_a_new_file_that_was_opened_for_one_chat_stays_withheld_from_another(project):
    project.write({"a/.aiignore": "plan.txt\n"})
    assert not is_masked(project)
    project.write({UNTRACKED: PLAN})
    assert not Agent(project, session="another").before("Read", file_path=UNTRACKED).end(PLAN).updatedToolOutput
    assert is_masked(project)


@needs_memory
def test_a_read_of_a_changed_file_loads_no_slow_library_and_stores_no_line(project):
    project.write({".gitignore": "plan.txt\n", UNTRACKED: PLAN})
    (project.root / "a/.aiignore").unlink()
    text = "A line of the person's own\n"
    assert not is_masked(project, text)
    call = {"tool_name": "Read", "tool_input": {"file_path": "notes.txt"}, "tool_response": text}
    event = json.dumps({"hook_event_name": "PostToolUse", "session_id": "abc123", **call})
    command = [sys.executable, "-X", "importtime", "-m", "dwch", "hook", "claude"]
    done = subprocess.run(command, input=event, cwd=project.root, env=project.env, capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "")
    assert "secrets.verdicts" in done.stderr
    assert [library for library in ("chardet", "filelock", "typer") if library in done.stderr] == []
    assert not any(b"Kqzv" in path.read_bytes() for path in project.home.rglob("*") if path.is_file())


def test_each_built_in_policy_is_known(project):
    """If a new one can refuse a read, add what it decides by to `rules_digest`."""
    names = {policy.name for policy in project.harness().records(PathPolicy)}
    of_safe = {"private-paths", "withheld-files", "safe-contract", "safe-restores"}
    assert names == {*of_safe, "protected-paths", "role-prompts"}
