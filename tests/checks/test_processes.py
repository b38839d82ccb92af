import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

from checks.helpers import config, posix, python, script
from dwch.hookspecs import Credentials, DwchError, Processes, Service

# Leaves a child, and a grandchild that has lost its parent and left its group.
FAMILY = """
import os, time
if not os.fork():
    os.setsid()
    if os.fork():
        os._exit(0)
elif not os.fork():
    pass
print("started")
with open("pids", "a") as file:
    print(os.getpid(), file=file)
time.sleep(60)
"""


def run(project, code, **options):
    return project.harness().get(Processes).run([sys.executable, "-S", "-c", code], **options)


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def family(project):
    file = project.root / "pids"
    return [int(pid) for pid in file.read_text().split()] if file.exists() else []


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_both_streams_and_the_code_come_back(dwch_project):
    ran = run(dwch_project(), "import sys; print('é'); sys.exit('bad')")
    assert (ran.code, ran.output, ran.timed_out) == (1, "é\nbad\n", False)


def test_a_program_gets_no_input_but_what_it_is_given(dwch_project):
    project, code = dwch_project(), "import sys; print(repr(sys.stdin.read()))"
    assert run(project, code).output == "''\n"
    assert run(project, code, stdin=b"hi").output == "'hi'\n"


def test_a_flood_keeps_its_start_and_its_end(dwch_project):
    output = run(dwch_project(), "print('first'); print(('x' * 99 + '\\n') * 200_000); print('last')").output
    assert len(output) < 65_000
    assert output.startswith("first\n") and output.endswith("last\n") and "bytes left out" in output


def test_colours_progress_bars_and_bad_bytes_are_tidied(dwch_project):
    code = r"import os; os.write(1, b'\x1b[31mred\x1b[0m\r\n10%\r100%\n\xff')"
    assert run(dwch_project(), code).output == "red\n100%\n\ufffd"


def test_the_time_limit_is_a_setting(dwch_project):
    ran = run(dwch_project({".harness/config.toml": "processes.timeout = 0.1"}), "import time; time.sleep(60)")
    assert (ran.timed_out, ran.code, ran.output) == (True, 124, "[timed out after 0.1 s]\n")


@posix
def test_a_deadline_ends_the_whole_tree_and_keeps_the_output(dwch_project):
    project = dwch_project()
    harness = project.harness()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(harness.get(Processes).run, [sys.executable, "-c", FAMILY])
        wait_until(lambda: len(family(project)) == 3)
        harness.deadline = time.monotonic()
        assert running.result().timed_out and "started" in running.result().output
    wait_until(lambda: all(map(gone, family(project))))


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_interrupting_dwch_ends_the_tree(dwch_project, name):
    project = dwch_project(config(python("family", FAMILY)))
    dwch = subprocess.Popen(
        [sys.executable, "-m", "dwch", "check", "family"],
        cwd=project.root,
        env=project.env,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    )
    wait_until(lambda: len(family(project)) == 3)
    dwch.send_signal(getattr(signal, name))
    assert dwch.wait() == 130
    wait_until(lambda: all(map(gone, family(project))))


@posix
def test_a_script_stops_at_its_first_failure_and_leaves_nothing_running(dwch_project):
    project = dwch_project()
    ran = project.harness().get(Processes).run("sleep 60 &\necho $! > pids\nfalse\necho never")
    assert (ran.code, ran.output) == (1, "")
    wait_until(lambda: gone(*family(project)))


@pytest.mark.parametrize("command", [["no-such-program"], ["./data.txt"], [], [sys.executable, "\0"]])
def test_what_cannot_start_is_an_error(dwch_project, command):
    with pytest.raises(DwchError, match="cannot start"):
        dwch_project({"data.txt": ""}).harness().get(Processes).run(command)


@posix
def test_the_projects_tools_come_first(dwch_project):
    project = dwch_project({".venv/pyvenv.cfg": ""})
    script(project.root / ".venv/bin/git", 'echo "$VIRTUAL_ENV"; tsc')
    script(project.root / "node_modules/.bin/tsc", "echo local tsc")
    assert project.harness().get(Processes).run(["git"]).output == f"{project.root}/.venv\nlocal tsc\n"


def test_a_named_environment_must_exist(dwch_project):
    with pytest.raises(DwchError, match="not a virtual environment"):
        run(dwch_project({".harness/config.toml": 'processes.venv = "gone"'}), "")


def test_windows_finds_a_program_by_pathext(dwch_project, monkeypatch):
    project = dwch_project()
    for name in ("npm", "npm.cmd"):
        script(project.root / "node_modules/.bin" / name, "")
    project.env["PATHEXT"] = ".EXE;.CMD"
    processes = project.harness().get(Processes)
    monkeypatch.setattr("dwch.builtin_plugins.processes.runner.sys", SimpleNamespace(platform="win32"))
    assert processes.which("npm") == processes.which("npm.cmd") == str(project.root / "node_modules/.bin/npm.cmd")


@pytest.mark.parametrize(
    "file, text", [("p.pth", "{}/lib\n"), ("__editable___p_finder.py", "MAPPING = {{'p': '{}/lib/p'}}")]
)
def test_a_worktree_uses_the_projects_environment_but_its_own_code(dwch_project, file, text):
    project, worktree = dwch_project({"lib/p/__init__.py": "WHO = 'project'"}), dwch_project()
    worktree.write({"lib/p/__init__.py": "WHO = 'worktree'"})
    project.write({".venv/pyvenv.cfg": "", f".venv/Lib/site-packages/{file}": text.format(project.root.as_posix())})
    code = "import os, p; print(p.WHO, os.environ['VIRTUAL_ENV'])"
    ran = project.harness().derive(root=worktree.root).get(Processes).run([sys.executable, "-S", "-c", code])
    assert ran.output == f"worktree {project.root / '.venv'}\n"
    assert not list(worktree.root.rglob("*.pyc"))


def test_keys_stay_out_of_the_environment(dwch_project):
    project = dwch_project()
    project.env |= {"MY_KEY": "secret", "OTHER": "plain"}
    keys = Service(Credentials, lambda _: SimpleNamespace(variables=lambda: frozenset({"MY_KEY"})))
    harness = project.harness().derive(add=[keys], hide=lambda record: record.name == keys.name and record is not keys)
    code = "import os; print(os.getenv('MY_KEY'), os.getenv('OTHER'))"
    assert harness.get(Processes).run([sys.executable, "-S", "-c", code]).output == "None plain\n"
