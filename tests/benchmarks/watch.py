"""How soon watch has the next prompt ready, against aider applying one edit; and what an idle watch costs.

python tests/benchmarks/watch.py --django DJANGO_SDIST --aider AIDER [--tokenizer TOKENIZER_JSON]

It needs Xvfb and xclip: the clipboard is a real one. A turn lasts from the copy of a reply until the next
task's prompt is on the clipboard. The built-in checks run and are included; the check command is `true`.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from measure import DWCH, environment, median, once, report, repository

sys.path.insert(0, str(Path(__file__).parents[1]))
from chat.x11 import Display
from loop.chatting import reply_to
from support import edit

TARGETS = [f"django/utils/{name}.py" for name in ("text", "html", "http", "dates", "timesince", "duration", "crypto")]
IDLE_SECONDS = 15
AIDER_FLAGS = """--no-analytics --no-check-update --no-show-release-notes --no-show-model-warnings --no-gitignore
    --no-auto-commits --no-auto-lint --no-pretty --yes-always --model gpt-4o
    --weak-model gpt-4o --editor-model gpt-4o"""


def one_edit(root, path):
    """A line that occurs once in the file, and that line with a comment above it."""
    lines = (root / path).read_text(encoding="utf-8").splitlines(keepends=True)
    line = next(line for line in lines if line.startswith(("import ", "from ")) and lines.count(line) == 1)
    return line, f"# Imports.\n{line}"


def aider_seconds(aider, root, folder, env):
    metadata = {"gpt-4o": {"max_input_tokens": 128000, "max_output_tokens": 4096, "litellm_provider": "openai"}}
    (folder / "models.json").write_text(json.dumps(metadata))
    old, new = one_edit(root, TARGETS[0])
    (folder / "reply.md").write_text(f"{TARGETS[0]}\n```\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n")
    env = env | {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "OPENAI_API_KEY": "unused", "HOME": str(folder)}
    argv = [aider, *AIDER_FLAGS.split(), "--model-metadata-file", folder / "models.json"]
    costs = []
    for _ in range(3):
        costs.append(once([*argv, "--apply", folder / "reply.md", TARGETS[0]], root, env))
        assert new in (root / TARGETS[0]).read_text(encoding="utf-8")
        subprocess.run("git checkout -q . && git clean -fdq", shell=True, cwd=root, env=env, check=True)
    return median(costs).seconds


def open_plan(root, env):
    once([DWCH, "init"], root, env)
    tasks = (
        f'[[tasks]]\nid = "t{n}"\ntitle = "Comment {path}"\nfiles = ["{path}"]\n' for n, path in enumerate(TARGETS)
    )
    (root / ".harness/plan.toml").write_text("[meta]\nversion = 1\n\n" + "\n".join(tasks))
    (root / ".harness/config.toml").write_text('[verify]\ncommands = [{ name = "none", command = ["true"] }]\n')
    once([DWCH, "start", "Comment the imports", "--kind", "development"], root, env)


def await_prompt(watch):
    """Watch's own report is the signal: to poll the clipboard would take processor time from it."""
    seen = []
    for line in watch.stdout:
        seen.append(line)
        if line.startswith("copied"):
            return
    sys.exit("watch ended early:\n" + "".join(seen))


def processor_seconds(process):
    times = psutil.Process(process.pid).cpu_times()
    return times.user + times.system + times.children_user + times.children_system


def follow(root, env, display):
    """The seconds of each turn, and the processor seconds of a spell of waiting."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    env = env | {"DWCH_CLIPBOARD": "auto", "DISPLAY": display.name}
    turns = []
    with subprocess.Popen([DWCH, "watch"], cwd=root, env=env, text=True, **streams) as watch:
        try:
            await_prompt(watch)
            for number, path in enumerate(TARGETS[:-1]):
                time.sleep(2 + number / 7)  # so that the copies fall at different moments between two looks
                reply = reply_to(display.paste(), edit(path, *one_edit(root, path)))
                started = time.perf_counter()
                display.copy(reply)
                await_prompt(watch)
                turns.append(time.perf_counter() - started)
                assert TARGETS[number + 1] in display.paste()
            time.sleep(2)
            before = processor_seconds(watch)
            time.sleep(IDLE_SECONDS)
            return turns, processor_seconds(watch) - before
        finally:
            watch.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--django", type=Path, required=True)
    parser.add_argument("--aider")
    parser.add_argument("--tokenizer", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Display() as display:
        folder = Path(name)
        root, env = folder / "django", environment(folder, options.tokenizer)
        shutil.copytree(options.django, root)
        repository(root, env)
        theirs = aider_seconds(options.aider, root, folder, env) if options.aider else None
        open_plan(root, env)
        turns, idle = follow(root, env, display)
    print("turns, in seconds:", " ".join(f"{turn:.2f}" for turn in turns))
    if theirs:
        report("a turn of watch / aider --apply (s)", statistics.median(turns), theirs, 0.15)
    report("an idle watch: processor / wall time (s)", idle, IDLE_SECONDS, 0.03)


if __name__ == "__main__":
    main()
