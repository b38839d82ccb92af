"""Teaching a model the commands, from their records."""

from __future__ import annotations

from collections.abc import Mapping

from dwch.hookspecs import BlockKind, Category, Command, Harness, Outcome, Section, Tokens

_ROOM = 385  # tokens; with the section's own heading that stays under 400
_TITLE = "# Commands for CALL"
_HEADINGS = {Category.REQUEST: "These run at once:", Category.SUGGEST: "These need the person's approval:"}
_MORE = "Call `tools` for all of them in full."


def describe(harness: Harness) -> Outcome:
    commands = _callable(harness)
    listed = [{key: getattr(each, key) for key in ("name", "usage", "summary", "category")} for each in commands]
    text = _listing(commands, {command.name: _forms(command)[-1] for command in commands})
    return Outcome(text, data={"commands": listed}, next="dwch COMMAND --help")


def sections(harness: Harness) -> list[Section]:
    """Every name, then every usage, then the summaries, for as long as there is room."""
    commands = _callable(harness)
    if not commands or all(kind.name != "CALL" for kind in harness.records(BlockKind)):
        return []
    frame = [_TITLE, *_HEADINGS.values(), _MORE]
    lines = [*frame, *(form for command in commands for form in _forms(command))]
    cost = {"": 0} | dict(zip(lines, harness.get(Tokens).count([line + "\n" for line in lines]), strict=True))
    room = _ROOM - sum(cost[line] for line in frame)
    chosen = dict.fromkeys((command.name for command in commands), "")
    # A command that belongs to none of the help's panels is the least likely to explain itself.
    by_need = sorted(commands, key=lambda command: command.panel != Command.panel)
    for command, detail in sorted(((each, detail) for each in by_need for detail in range(3)), key=_urgency):
        form = _forms(command)[detail]
        if (extra := cost[form] - cost[chosen[command.name]]) <= room:
            chosen[command.name], room = form, room - extra
    more = [_MORE] if "tools" in chosen else []
    if more:
        del chosen["tools"]
    return [Section("tools", "\n".join([_TITLE, _listing(commands, chosen), *more]), layer=2)]


def _urgency(wish: tuple[Command, int]) -> int:
    command, detail = wish
    return min(detail, 1) if command.panel == Command.panel else detail


def _callable(harness: Harness) -> list[Command]:
    return [command for command in harness.records(Command) if command.target and command.category in _HEADINGS]


def _forms(command: Command) -> tuple[str, str, str]:
    usage = f"{command.name} {command.usage}".rstrip()
    return command.name, usage, f"{usage} # {command.summary}"


def _listing(commands: list[Command], lines: Mapping[str, str]) -> str:
    text = []
    for category, heading in _HEADINGS.items():
        if members := [lines[each.name] for each in commands if each.category is category and lines.get(each.name)]:
            text += [heading, *members]
    return "\n".join(text)
