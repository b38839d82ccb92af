"""Make docs/watch.svg: a real `dwch watch` in tmux, fed the demo's scripted replies through a file clipboard."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import CONSOLE_SVG_FORMAT, Console
from rich.text import Text

from dwch.builtin_plugins.demo.script import FILES, GOAL, REPLIES

PICTURE = Path(__file__).parents[1] / "docs" / "watch.svg"
DWCH = [sys.executable, "-m", "dwch"]
COLUMNS = 92


class Stage:
    def __init__(self, folder):
        self.root, self.clipboard, self._socket = folder / "bills", folder / "clipboard", folder / "tmux"
        self.env = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "TMUX")}
        self.env |= {"DWCH_HOME": str(folder / "home"), "DWCH_CLIPBOARD": f"file:{self.clipboard}"}
        self.env |= {"HF_HUB_OFFLINE": "1", "GIT_CONFIG_GLOBAL": str(folder / "gitconfig"), "LC_ALL": "C.UTF-8"}
        (folder / "gitconfig").write_text("[user]\nname = dwch demo\nemail = demo@example.invalid\n")
        self.root.mkdir()

    def run(self, *argv):
        return subprocess.run(argv, cwd=self.root, env=self.env, check=True, capture_output=True).stdout.decode()

    def tmux(self, *args):
        return self.run("tmux", "-S", self._socket, "-f", os.devnull, *args)

    def screen(self):
        return self.tmux("capture-pane", "-p", "-e", "-S", "-")

    def await_text(self, text, times=1):
        limit = time.monotonic() + 120
        while self.screen().count(text) < times:
            if time.monotonic() > limit:
                sys.exit(f"watch never showed {text!r}:\n{self.screen()}")
            time.sleep(0.2)

    def reply(self, text):
        ticket = re.findall(r"<<<REPLY:\w+>>>", self.clipboard.read_text(encoding="utf-8"))[-1]
        self.clipboard.write_text(f"````text\n{ticket}\n{text}\n````\n", encoding="utf-8")


def set_up(stage):
    for name, text in FILES.items():
        (stage.root / name).write_text(text)
    for command in (["init"], ["add", "--all"], ["commit", "--message", "Format amounts of money"]):
        stage.run("git", *command)
    stage.run(*DWCH, "init")
    tests = json.dumps([sys.executable, "-B", "-m", "unittest"])
    (stage.root / ".harness/config.toml").write_text(f'[[verify.commands]]\nname = "tests"\ncommand = {tests}\n')
    stage.run(*DWCH, "start", GOAL)


def perform(stage):
    """The screen from the failed check to the next task."""
    stage.tmux("new-session", "-d", "-x", str(COLUMNS), "-y", "50", *DWCH, "watch", "--yes")
    try:
        for number, (_, text) in enumerate(REPLIES[:3], 1):
            stage.await_text("╰", number)
            stage.reply(text)
        stage.await_text("╰", 4)
        lines = Text.from_ansi(stage.screen().rstrip()).split()
    finally:
        stage.tmux("kill-server")
    panels = [number for number, line in enumerate(lines) if "╭" in line.plain]
    return Text("\n").join(lines[panels[2] :])


def main():
    with tempfile.TemporaryDirectory() as folder, open(os.devnull, "w", encoding="utf-8") as nowhere:
        stage = Stage(Path(folder))
        set_up(stage)
        console = Console(file=nowhere, width=COLUMNS, record=True)
        console.print(perform(stage))
    without_web_fonts = re.sub(r"@font-face \{\{.*?\}\}", "", CONSOLE_SVG_FORMAT, flags=re.DOTALL)
    PICTURE.write_text(console.export_svg(title="dwch watch", code_format=without_web_fonts), encoding="utf-8")


if __name__ == "__main__":
    main()
