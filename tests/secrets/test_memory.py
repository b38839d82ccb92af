"""In a host, the places of the secrets are kept between calls. What is kept must never hide a new secret."""

import json
import os
import subprocess
import sys

import pytest

from dwch.builtin_plugins.secrets import memory
from dwch.builtin_plugins.secrets.candidates import find_candidates
from dwch.hookspecs import digest
from hosts.agent import SECRET, Agent
from systems import needs_symlinks


@pytest.fixture
def project(dwch_project, monkeypatch):
    monkeypatch.setattr(memory, "is_settled", lambda status, now: True)
    project = dwch_project({"a/b/c.txt": "中文\n", "a/local.yml": "", "d/e/.env": "", ".gitattributes": "* -text\n"})
    Agent(project).prompt()
    return project


def kept(project):
    known = memory.Memory(project.harness())
    found = known.candidates()
    known.keep()
    return sorted(found.env_files), sorted(found.settings_files)


def test_the_kept_places_follow_each_change(project):
    root = project.root
    changes = [
        lambda: project.write({"a/b/.env": "", "new/deep/.env.local": ""}),
        lambda: (root / "a").rename(root / "moved"),
        lambda: (root / "d").rename(root / "a"),
        lambda: (root / "a/e/.env").unlink(),
        lambda: project.write({"new/pyvenv.cfg": ""}),
        lambda: (root / "new/pyvenv.cfg").unlink(),
    ]
    for change in changes:
        change()
        found = find_candidates(project.harness())
        assert kept(project) == (sorted(found.env_files), sorted(found.settings_files))
    assert kept(project)[0] == ["moved/b/.env", "new/deep/.env.local"]


@needs_symlinks
def test_a_folder_that_became_a_symlink_is_not_followed(project):
    project.write({"../outside/b/.env": ""})
    (project.root / "a").rename(project.root / "moved")
    os.symlink("../outside", project.root / "a")
    assert kept(project)[0] == ["d/e/.env"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_new_value_is_masked_in_a_read_and_is_stored_nowhere(project, encoding):
    line = "host: kqzv.internal"
    project.write({"secrets.yml": f"{line}\n"})
    for value in ("an-earlier-value-4-you-2", SECRET):
        (project.root / "d/e/.env").write_text(f"# 密码\nNAME={value}\n", encoding)
        for _ in range(2):  # the second read uses what the first has kept
            answer = Agent(project).before("Read", file_path="a/b/c.txt").end(f"{value}\n{line}")
            assert answer.updatedToolOutput == "[dwch-masked:env]\n[dwch-masked:withheld-line]"
    stored = b"".join(path.read_bytes() for path in project.home.rglob("*") if path.is_file())
    telling = [SECRET, line, digest((project.root / "d/e/.env").read_bytes())]
    assert [text for text in telling if text.encode() in stored] == []


@pytest.mark.skipif(os.name == "nt", reason="Windows gives a folder no change time")
@pytest.mark.parametrize("result", ["中文\n", "<content>\n1: 中文\n\n(End of file - total 1 lines)\n</content>"])
def test_a_read_of_a_whole_file_reads_no_text_and_no_journal(project, result):
    call = {"tool_name": "Read", "tool_input": {"file_path": "a/b/c.txt"}, "tool_response": result}
    event = json.dumps({"hook_event_name": "PostToolUse", "session_id": "abc123", **call})
    project.write({"d/e/.env": f"NAME={SECRET}\n", "secrets.yml": "host: kqzv.internal\n"})
    Agent(project).prompt()
    settled = "from dwch._support import stamps; stamps.is_settled = lambda status, now: True"
    start = f"{settled}; import runpy; runpy.run_module('dwch', run_name='__main__')"
    command = [sys.executable, "-X", "importtime", "-c", start, "hook", "claude"]
    done = subprocess.run(command, input=event, cwd=project.root, env=project.env, capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "")
    assert "secrets.memory" in done.stderr
    assert [library for library in ("chardet", "filelock", "typer") if library in done.stderr] == []
