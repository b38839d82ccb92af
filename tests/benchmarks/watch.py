"""How soon watch has the next prompt ready, against aider; and what an idle watch costs.

python tests/benchmarks/watch.py --django DJANGO_SDIST --aider AIDER [--tokenizer TOKENIZER_JSON]

It needs Xvfb and xclip: the clipboard is a real one, and watch runs in a pseudo-terminal. A goal lasts from Enter until
its prompt is on the clipboard; the first is left out, as it builds the index. A turn lasts from the copy of a reply
until the work is committed and watch asks for the next goal. The check command is `true`. A turn is reported without
the time in the checks themselves, and again without the snapshots and comparisons that surround them. A shared
machine changes its speed, so aider applies its edit after each turn, and shows its map before and after all of them.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from measure import DWCH, environment, once, report, repository

sys.path.insert(0, str(Path(__file__).parents[1]))
from chat.x11 import Display
from loop.chatting import reply_to
from support import edit

GOALS = {
    "django/utils/text.py": "Truncator should keep whole words",
    "django/utils/html.py": "escape should accept bytes",
    "django/utils/http.py": "urlencode must drop values that are None",
    "django/utils/dates.py": "Add short names of the weekdays",
    "django/utils/timesince.py": "timesince is wrong across a leap day",
    "django/utils/duration.py": "duration_string should show negative durations with a sign",
    "django/utils/crypto.py": "get_random_string needs a minimum length",
}
IDLE_SECONDS = 15
AIDER_FLAGS = """--no-analytics --no-check-update --no-show-release-notes --no-show-model-warnings --no-gitignore
    --no-auto-commits --no-auto-lint --no-pretty --yes-always --model gpt-4o
    --weak-model gpt-4o --editor-model gpt-4o"""
STOPWATCH = """
import os, time
from dwch.builtin_plugins.checks.jobs import CheckJob
from dwch.builtin_plugins.checks.service import CheckRunner

def timed(kind):
    def run(*args, inner=kind.run, **options):
        started = time.perf_counter()
        try:
            return inner(*args, **options)
        finally:
            with open(os.environ["STOPWATCH"], "a") as log:
                print(kind.__name__, time.perf_counter() - started, file=log)
    kind.run = run

timed(CheckJob), timed(CheckRunner)
"""


def one_edit(root, path):
    """A line that occurs once in the file, and that line with a comment above it."""
    lines = (root / path).read_text(encoding="utf-8").splitlines(keepends=True)
    line = next(line for line in lines if line.startswith(("import ", "from ")) and lines.count(line) == 1)
    return line, f"# Imports.\n{line}"


def aider_jobs(aider, source, folder, env):
    """Functions that give the seconds of one edit, and of its map, which is cached by then."""
    root, mapped = (shutil.copytree(source, folder / name) for name in ("edited", "mapped"))  # so the cache stays whole
    metadata = {"gpt-4o": {"max_input_tokens": 128000, "max_output_tokens": 4096, "litellm_provider": "openai"}}
    (folder / "models.json").write_text(json.dumps(metadata))
    path = next(iter(GOALS))
    old, new = one_edit(root, path)
    (folder / "reply.md").write_text(f"{path}\n```\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n")
    env = env | {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "OPENAI_API_KEY": "unused", "HOME": str(folder)}
    argv = [aider, *AIDER_FLAGS.split(), "--model-metadata-file", folder / "models.json"]

    def show_map():
        return once([*argv, "--show-repo-map"], mapped, env).seconds

    def apply():
        seconds = once([*argv, "--apply", folder / "reply.md", path], root, env).seconds
        assert new in (root / path).read_text(encoding="utf-8")
        subprocess.run("git checkout -q . && git clean -fdq", shell=True, cwd=root, env=env, check=True)
        return seconds

    show_map()
    return apply, show_map


def seconds_until(terminal, text, act):
    """Watch's own report is the signal: to poll the clipboard would take processor time from it."""
    started, seen = time.perf_counter(), b""
    act()
    while text not in seen:
        try:
            seen += os.read(terminal, 65536)
        except OSError:
            sys.exit("watch ended early:\n" + seen.decode(errors="replace"))
    return time.perf_counter() - started


def processor_seconds(process):
    times = psutil.Process(process.pid).cpu_times()
    return times.user + times.system + times.children_user + times.children_system


def cost_of_waiting(process):
    time.sleep(4)  # it prepares the next turn first
    before = processor_seconds(process)
    time.sleep(IDLE_SECONDS)
    return processor_seconds(process) - before


def follow(root, folder, env, display, between=lambda: None):
    """The seconds of each goal and of each turn, and the processor seconds of each kind of waiting."""
    once([DWCH, "init", "--local"], root, env)
    (root / ".harness/config.toml").write_text(
        '[chat]\nmax_tokens = 400000\n[verify]\ncommands = [{ name = "none", command = ["true"] }]\n'
    )
    (folder / "stopwatch.py").write_text(STOPWATCH)
    log, (terminal, inside) = folder / "stopwatch.log", os.openpty()
    env = env | {"DWCH_CLIPBOARD": "auto", "DISPLAY": display.name, "TERM": "xterm"}
    env |= {"PYTHONPATH": str(folder), "STOPWATCH": str(log)}
    goals, turns, argv = [], [], [DWCH, "-p", "stopwatch", "watch"]
    with subprocess.Popen(argv, cwd=root, env=env, stdin=inside, stdout=inside, stderr=inside) as watch:
        os.close(inside)
        try:
            seconds_until(terminal, b"goal>", lambda: None)
            for number, (path, goal) in enumerate(GOALS.items()):
                os.write(terminal, goal.encode())
                time.sleep(3)
                goals.append(seconds_until(terminal, b"copied", lambda: os.write(terminal, b"\r")))
                time.sleep(2 + number / 7)  # so that the copies fall at different moments between two looks
                reply = reply_to(display.paste(), edit(path, *one_edit(root, path)))
                log.write_text("")
                whole = seconds_until(terminal, b"Give a goal", lambda reply=reply: display.copy(reply))
                spans = [line.split() for line in log.read_text().splitlines()]
                inner = (sum(float(s) for name, s in spans if name == kind) for kind in ("CheckJob", "CheckRunner"))
                turns.append((whole, *(whole - seconds for seconds in inner)))
                between()
            idle = {"a goal": cost_of_waiting(watch)}
            os.write(terminal, b"Explain the slug of a title")
            time.sleep(1)
            seconds_until(terminal, b"copied", lambda: os.write(terminal, b"\r"))
            return goals, turns, idle | {"a reply": cost_of_waiting(watch)}
        finally:
            watch.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--django", type=Path, required=True)
    parser.add_argument("--aider", required=True)
    parser.add_argument("--tokenizer", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Display() as display:
        folder = Path(name)
        root, env = folder / "django", environment(folder, options.tokenizer)
        shutil.copytree(options.django, root, ignore=shutil.ignore_patterns(".git"))
        repository(root, env)
        apply, show_map = aider_jobs(options.aider, root, folder, env)
        applies, maps = [], [show_map()]
        goals, turns, idle = follow(root, folder, env, display, lambda: applies.append(apply()))
        maps.append(show_map())
    apply, warm_map = statistics.median(applies[1:]), statistics.mean(maps)
    whole, less_checks, less_verification = zip(*turns[1:], strict=True)
    print("aider's maps and edits, in seconds:", " ".join(f"{each:.2f}" for each in (*maps, *applies)))
    print("goals, in seconds:", " ".join(f"{goal:.2f}" for goal in goals))
    print("whole turns, in seconds:", " ".join(f"{turn:.2f}" for turn in whole))
    report("a turn, less the checks / aider --apply (s)", statistics.median(less_checks), apply, 0.1)
    report("a turn, less all verifying / aider --apply (s)", statistics.median(less_verification), apply, 0.1)
    report("the next goal / aider's warm map (s)", statistics.median(goals[1:]), warm_map, 0.03)
    for awaited, seconds in idle.items():
        report(f"waiting for {awaited}: processor / wall time (s)", seconds, IDLE_SECONDS, 0.03)


if __name__ == "__main__":
    main()
