"""Teaching a model the commands, from their records."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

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
    offered = _callable(harness)
    commands = [command for command in offered if command.name != "tools"]
    if not commands or all(kind.name != "CALL" for kind in harness.records(BlockKind)):
        return []
    frame = [_TITLE, *_HEADINGS.values(), _MORE]
    lines = [*frame, *(form for command in commands for form in _forms(command))]
    cost = {"": 0} | dict(zip(lines, harness.get(Tokens).count([line + "\n" for line in lines]), strict=True))
    room = _ROOM - sum(cost[line] for line in frame)
    chosen = dict.fromkeys((command.name for command in commands), "")
    for name, form in _wishes(harness, commands):
        if len(form) > len(chosen[name]) and (extra := cost[form] - cost[chosen[name]]) <= room:
            chosen[name], room = form, room - extra
    more = [_MORE] if len(commands) < len(offered) else []
    return [Section("tools", "\n".join([_TITLE, _listing(commands, chosen), *more]), layer=2)]


def _wishes(harness: Harness, commands: list[Command]) -> Iterator[tuple[str, str]]:
    """Lines for the commands, the most needed first."""
    # A command that belongs to none of the help's panels is the least likely to explain itself.
    placed = {each.name.split()[0] for each in harness.records(Command) if each.panel != Command.panel}
    strangers = [command for command in commands if command.name.split()[0] not in placed]
    for group, detail in ((commands, 0), (strangers, 2), (commands, 1), (commands, 2)):
        yield from ((command.name, _forms(command)[detail]) for command in group)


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
