"""Write docs/commands.md and docs/settings.md from the installed plugins. A test keeps them current."""

import enum
import inspect
import itertools
import json
import tempfile
from dataclasses import replace
from pathlib import Path

from dwch.hookspecs import Command, Setting
from dwch.testing import Project

DOCS = Path(__file__).parents[1] / "docs"

COMMANDS = """\
# Commands

<!-- Written by scripts/reference.py. -->

`dwch COMMAND --help` explains each option. Every command also takes `--json`, which prints its result as JSON, and
`--yes`, which answers approvals; one that makes text for the chat takes `--out FILE`. Before the command come
`-p NAME`, `-p no:NAME` and `--no-conftest` (see [loading](plugins/loading.md)).

The last column says whether a model can run the command in a CALL block: freely (request), once you approve (suggest),
or never (user).

| Exit code | Meaning |
|---|---|
| 0 | Done |
| 1 | A reply or an approval was refused, a check failed, or health failed |
| 2 | A fault of usage, state, settings or I/O |
| 130 | Interrupted |
"""

SETTINGS = """\
# Settings

<!-- Written by scripts/reference.py. -->

Later places win:

1. The defaults below.
2. Your own `config.toml`, in `$DWCH_HOME` or else in `~/.config/dwch` (Linux), `~/Library/Application Support/dwch`
   (macOS) or `%LOCALAPPDATA%\\dwch` (Windows).
3. The project's `.harness/config.toml`.
4. A table for one project in your own file, such as `[projects."/home/me/shop".safe]`.

A project's file arrives with a clone, so it cannot grant a power or loosen a guard. It is ignored, with a warning, for
a key of scope **user**, and can only tighten one of scope **tighten**. The exception is check commands, which run on
`verify` as a Makefile's would. A misspelt key gets a warning with a suggestion.

| Variable | Meaning |
|---|---|
| `DWCH_HOME` | Your own folder: settings, notes, trusted conftests, the tokenizer |
| `DWCH_CLIPBOARD` | `auto`, `none` (print instead) or `file:PATH` |
| `DWCH_TOKENIZER` | The path of a `tokenizer.json`; it overrides the settings |
| `DWCH_DEBUG` | Show the traceback of an unexpected error |

| Key | Default | Scope | Meaning |
|---|---|---|---|
"""


def cell(text):
    return text.replace("|", "\\|")


def synopsis(project, command):
    text = project.run(*command.name.split(), "--help").stdout
    usage = " ".join(text.partition("\n\n")[0].split()).removeprefix("Usage: dwch ").replace(" [OPTIONS]", "")
    lines = text.partition("Options:\n")[2].splitlines()
    options = [next(word for word in line.split() if word.startswith("--")) for line in lines if line.startswith("  -")]
    own = [option for option in options if option not in ("--json", "--yes", "--out", "--help")]
    name, arguments = usage[: len(command.name)], usage[len(command.name) :].upper().replace("{", "").replace("}", "")
    return f"`{cell(name + arguments)}`", " ".join(f"`{option}`" for option in own)


def commands_page(project):
    records = project.harness().records(Command)
    panel_of = {record.name: record.panel for record in records if " " not in record.name}
    commands = [replace(record, panel=panel_of[record.name.split()[0]]) for record in records if record.target]
    panels = list(dict.fromkeys(panel_of.values()))
    commands.sort(key=lambda command: panels.index(command.panel))
    lines = [COMMANDS]
    for panel, members in itertools.groupby(commands, lambda command: command.panel):
        lines += [f"## {panel}", "", "| Command | Options | What it does | Model |", "|---|---|---|---|"]
        lines += [f"| {' | '.join([*synopsis(project, each), each.summary, each.category])} |" for each in members]
        lines.append("")
    return "\n".join(lines)


def settings_page(project):
    rows = []
    for setting in sorted(project.harness().records(Setting), key=lambda setting: setting.name):
        default = setting.default.value if isinstance(setting.default, enum.Enum) else setting.default
        scope = "user" if setting.user_only else "tighten" if setting.tighten else ""
        shown = json.dumps(default, default=vars, ensure_ascii=False)
        rows.append(f"| `{setting.name}` | `{cell(shown)}` | {scope} | {cell(inspect.cleandoc(setting.summary))} |\n")
    return SETTINGS + "".join(rows)


def pages(project):
    return {DOCS / "commands.md": commands_page(project), DOCS / "settings.md": settings_page(project)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for path, text in pages(Project(Path(folder))).items():
            path.write_text(text, encoding="utf-8", newline="\n")
