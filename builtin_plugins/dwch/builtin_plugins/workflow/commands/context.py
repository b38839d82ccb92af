"""`dwch context`."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from dwch._support.arguments import as_goal, is_split_sentence
from dwch._support.contents import table
from dwch.builtin_plugins.workflow.steering import choices, next_goal
from dwch.hookspecs import DwchError, Harness, Outcome, Place, Places, Steering, did_you_mean, name_some


class Action(StrEnum):
    ADD = "add"
    DROP = "drop"
    SAVE = "save"
    SETS = "sets"
    FORGET = "forget"


def context(
    harness: Harness,
    action: Annotated[Action | None, typer.Argument(metavar="[add|drop|save|sets|forget]", show_choices=False)] = None,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH...]", help="Files, folders, globs, PATH:FROM-TO, PATH::SYMBOL or set:NAME."),
    ] = None,
    text: Annotated[bool, typer.Option("--text", help="Print the exact text of the latest prompt.")] = False,
) -> Outcome:
    """Show the files of the open task's prompt, or change them.

    \b
    add PATH...          put files into the prompt
    drop PATH...         take files out of it
    save NAME [PATH...]  keep these files, or those that you gave for this task, as set:NAME
    sets                 list the saved sets
    forget NAME          remove a saved set
    """
    if action is None:
        return _show(harness, text=text)
    if action is Action.SETS:
        return _list_sets(harness)
    if not arguments:
        wanted = "PATH..." if action in (Action.ADD, Action.DROP) else "NAME"
        raise DwchError(f"`context {action}` needs an argument", hint=f"dwch context {action} {wanted}")
    if action in (Action.ADD, Action.DROP) and _is_a_sentence(harness, [action, *arguments]):
        raise DwchError(f"`{action}` takes files", hint=f"if that is a goal: {as_goal([action, *arguments])}")
    if action is Action.ADD:
        return harness.get(Steering).add(arguments)
    if action is Action.DROP:
        return harness.get(Steering).drop(arguments)
    if action is Action.SAVE:
        return _save(harness, arguments[0].removeprefix("set:"), arguments[1:])
    return _forget(harness, [name.removeprefix("set:") for name in arguments])


def _is_a_sentence(harness: Harness, words: Sequence[str]) -> bool:
    return is_split_sentence(words) and not all(os.path.lexists(harness.cwd / word) for word in words[1:])


def _show(harness: Harness, *, text: bool) -> Outcome:
    contents = harness.get(Steering).contents()
    if text:
        return Outcome(contents.text, data=asdict(contents))
    lines = [table(contents.files, contents.other, complete=True)]
    lines += [f"dropped: {name_some(contents.dropped, 10)}"] if contents.dropped else []
    size = f"{contents.tokens:,}" + (f" of {contents.budget:,}" if contents.budget else "")
    lines.append(f"the latest prompt has {size} tokens, and {'is answered' if contents.answered else 'no answer yet'}")
    lines += filter(None, [next_goal.describe(harness)])
    return Outcome("\n".join(lines), data=asdict(contents), next="dwch context add PATH, or dwch context drop PATH")


def _save(harness: Harness, name: str, paths: Sequence[str]) -> Outcome:
    places = choices.find(harness, paths) if paths else harness.get(Steering).chosen()
    if not places:
        raise DwchError("there are no files to save", hint=f"dwch context save {name} PATH...")
    verb = "replaced" if name in harness.get(Places).sets() else "saved"
    harness.get(Places).save_set(name, places)
    members = [_spelt(place) for place in places]
    text = f"{verb} set:{name} ({name_some(members)})"
    return Outcome(text, data={"name": name, "paths": members}, next=f'dwch ask "GOAL" set:{name}')


def _list_sets(harness: Harness) -> Outcome:
    sets = {name: [_spelt(place) for place in places] for name, places in harness.get(Places).sets().items()}
    lines = [f"set:{name}  {name_some(members, 10)}" for name, members in sets.items()]
    step = 'dwch ask "GOAL" set:NAME' if sets else "dwch context save NAME PATH..."
    return Outcome("\n".join(lines) or "no set is saved", data={"sets": sets}, next=step)


def _forget(harness: Harness, names: Sequence[str]) -> Outcome:
    places = harness.get(Places)
    if unknown := next((name for name in names if name not in places.sets()), None):
        fault = f"there is no saved set '{unknown}'{did_you_mean(unknown, places.sets())}"
        raise DwchError(fault, hint="dwch context sets")
    for name in names:
        places.save_set(name, ())
    return Outcome(f"forgot {name_some(names)}", data={"forgotten": list(names)})


def _spelt(place: Place) -> str:
    if place.lines:
        return f"{place.path}:{place.lines[0]}-{place.lines[1]}"
    return f"{place.path}::{place.symbol}" if place.symbol else place.path
