"""After `kill -9` during a script, the person decides about the protected files, and no version of them is lost."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from dwch.builtin_plugins.safe.scripts import killed
from support import block
from systems import PYTHON

SCRIPT = """\
import os, time
for path in {paths}:
    open(path, "w").write("script")
open("src/id.new", "w").write(str(os.getpid()))
os.rename("src/id.new", "src/id")
time.sleep(600)
"""


@pytest.fixture
def kill_during(project):
    """It returns the script's process, which outlives dwch except on Windows."""
    scripts = []

    def kill(*paths):
        project.write({"src/script.py": SCRIPT.format(paths=paths)})
        project.clipboard = block("RUN", f"{PYTHON} src/script.py\n")
        command = [sys.executable, "-m", "dwch", "apply", "--yes"]
        with subprocess.Popen(command, cwd=project.root, env=project.env, stdin=subprocess.DEVNULL) as dwch:
            while not (project.root / "src/id").exists():
                assert dwch.poll() is None
                time.sleep(0.02)
            scripts.append(psutil.Process(int(project.read("src/id"))))
            assert "killed" not in project.run("status").stderr
            dwch.kill()
        return scripts[-1]

    yield kill
    for script in filter(psutil.Process.is_running, scripts):
        script.kill()


def saved(project, side, path):
    (file,) = project.root.glob(f".git/dwch/recovered/*/{side}/{path}")
    return file.read_text(encoding="utf-8")


def test_nothing_goes_on_until_the_files_are_put_back(project, start, kill_during):
    start("--allow", "src/")
    script = kill_during(".env", "docs/d.txt", "src/a.txt")
    project.write({"docs/d.txt": "my own edit\n"})
    for command in (["verify"], ["done", "--yes"], ["read", "src/a.txt", "--clipboard"]):
        project.run(*command).expect(1, ".env, docs/d.txt", "dwch safe recover")
    assert not script.is_running() or script.status() == psutil.STATUS_ZOMBIE
    project.run("status").expect(0, ".env, docs/d.txt")
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "1", "cwd": str(project.root), "prompt": "Go on"}
    project.run("hook", stdin=json.dumps(prompt).encode()).expect(2, "dwch was killed during a script")
    assert "COLOUR" not in project.run("safe", "recover").expect(1, "nothing was put back").stderr
    project.run("safe", "recover", answers=["y"]).expect(0, "-my own edit", "put back")
    assert [project.read(path) for path in (".env", "docs/d.txt", "src/a.txt")] == ["COLOUR=red\n", "old\n", "script"]
    assert saved(project, "after", "docs/d.txt") == "my own edit\n"
    project.run("read", "src/a.txt", "--clipboard").expect(0)


def test_the_person_can_keep_them_even_if_one_is_a_conftest(project, kill_during):
    kill_during(".env", ".harness/conftest.py")
    project.run("verify").expect(2)
    project.run("safe", "recover", "--keep").expect(0, "kept")
    assert (project.read(".env"), saved(project, "before", ".env")) == ("script", "COLOUR=red\n")


def test_a_script_that_broke_no_rule_holds_nothing_up(project, kill_during):
    kill_during("src/a.txt")
    project.run("read", "src/a.txt").expect(0, "script")
    assert os.listdir(project.root / ".git/dwch/running-scripts") == []


def test_a_scripts_forbidden_commit_holds_the_work_up_too(project, start):
    start("--allow", "src/")
    project.write({"src/script.py": "open('docs/d.txt', 'w').write('script')"})
    project.clipboard = block("RUN", f"{PYTHON} src/script.py\ngit commit -qam Work\n")
    assert "a commit breaks the path policy" in project.run("apply", "--yes").stderr
    project.run("read", "src/a.txt").expect(1, "docs/d.txt", "git reset")
    project.git("reset", "-q", "HEAD~")
    project.run("read", "src/a.txt").expect(0)


def test_a_lock_that_was_left_behind_slows_no_command(project, monkeypatch):
    project.write({".git/dwch/running-scripts/0123.lock": ""})
    monkeypatch.setattr(killed, "require_recovery", lambda harness: pytest.fail("no script is on record"))
    project.run("read", "src/a.txt").expect(0)


def test_commands_look_at_a_record_one_at_a_time(project, monkeypatch):
    project.write({".git/dwch/running-scripts/0123.json": "{}"})
    harness, held, lock = project.harness(), [], killed._lock
    monkeypatch.setattr(killed, "_lock", lambda record: held.append(harness.lock().is_locked) or lock(record))
    assert len(list(killed.killed_scripts(harness))) == 1
    assert held == [True]
