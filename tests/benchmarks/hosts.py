"""Each answer of `dwch hook` against `dwch status`, in a copy of a repository: `hosts.py REPOSITORY A B C`.

A, B and C are Python files. The model only reads A. It edits and reads B, and reads C after a script has changed it.
It also reads C after a person has saved it as many editors do, and a new file that the person has put beside it.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from measure import DWCH, environment, middle_pair, once, report

RUNS = 25
TARGETS = {"read": 1.5, "write": 3}


def clocks():
    """On a busy machine, only the CPU time says much."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"s": time.perf_counter(), "CPU s": usage.ru_utime + usage.ru_stime}


def main(source, *names):
    with tempfile.TemporaryDirectory() as folder:
        env, project = environment(folder), Path(folder, "project")
        shutil.copytree(source, project, symlinks=True)
        (project / ".env").write_text("SECRET_KEY=a-long-made-up-value-1234\n")
        committed, own, scripted = (project / name for name in names)
        seconds = defaultdict(lambda: defaultdict(list))

        def timed(*args, **event):
            content = json.dumps({"session_id": "benchmark", "cwd": str(project), **event}).encode()
            started = clocks()
            done = subprocess.run([DWCH, *args], input=content, cwd=project, env=env, capture_output=True, check=True)
            assert b"permissionDecision" not in done.stdout and b'"block"' not in done.stdout, done.stdout
            return {unit: now - started[unit] for unit, now in clocks().items()}

        def run(job, *args, **event):
            """A shared machine changes its speed within seconds, so each call has a `status` of its own."""
            cost, status = timed(*args, **event), timed("status")
            for unit in cost:
                seconds[unit][job].append((cost[unit], status[unit]))

        def call(job, tool, arguments, result, *, extends=None):
            event = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(time.time())}
            run(f"before {job}", "hook", "dsh", hook_event_name="PreToolUse", **event)
            if extends:
                extends.write_text(f"{extends.read_text('utf-8')}print('one more line', {time.time()})\n", "utf-8")
            run(f"after {job}", "hook", "dsh", hook_event_name="PostToolUse", tool_response=result, **event)

        def read(job, path):
            call(job, "read", {"file_path": str(path)}, path.read_text("utf-8"))

        once([DWCH, "config", "set", "--user", "safe.approval_mode", "allow"], project, env)
        once([DWCH, "ask", "A goal", "--only"], project, env)
        once([DWCH, "safe", "start", "Work", "--goal", "A goal", "--allow", "*.py"], project, env)
        for number in range(RUNS):
            run("at a prompt", "hook", "dsh", hook_event_name="UserPromptSubmit", prompt="Go on")
            read("a read", committed)
            call("a write", "write", {"file_path": str(own), "content": own.read_text("utf-8")}, "Updated", extends=own)
            read("a read of its own edit", own)
            call("a shell", "bash", {"command": "./script"}, "Done", extends=scripted)
            read("a read of a script's edit", scripted)
            run("at a stop", "hook", "dsh", hook_event_name="Stop")
            new = scripted.with_name(f"new{number}.py")
            new.write_text(f"{scripted.read_text('utf-8')}print('by hand', {number})\n", "utf-8")
            new.replace(scripted)
            read("a read of a person's edit", scripted)
            shutil.copy(scripted, new)
            read("a read of a person's new file", new)

    for unit, jobs in seconds.items():
        for job, pairs in jobs.items():
            name, (cost, status) = f"{job} / status ({unit})", middle_pair(pairs)
            if target := TARGETS.get(job.split()[2]):
                report(name, cost, status, target)
            else:
                print(f"{name:52} {cost:9.3f} / {status:9.3f} = {cost / status:6.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
