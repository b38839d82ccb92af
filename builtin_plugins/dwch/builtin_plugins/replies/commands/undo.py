"""`dwch undo`: it finds the last apply, and puts its files back."""

from dataclasses import replace
from typing import Annotated

import typer

from dwch.builtin_plugins.replies.undoing.reversal import Reversal
from dwch.builtin_plugins.replies.undoing.stack import Apply, UndoStack, only
from dwch.hookspecs import Checkpoints, DwchError, Harness, Outcome, Places, Workflow, name_some

_NEXT = 'tell the chat with `dwch say "WHY"`; dwch undo goes back further, and dwch redo takes this back'


def undo(
    harness: Harness,
    paths: Annotated[list[str] | None, typer.Argument(help="Only these files or folders.", show_default=False)] = None,
    everything: Annotated[bool, typer.Option("--all", help="Undo each apply that is not committed.")] = False,
) -> Outcome:
    harness.get(Checkpoints)  # names the plugin, if it is disabled
    stack = UndoStack(harness)
    applies = [[step for steps in stack.applies for step in steps]] if everything else stack.applies
    if not paths:
        reversals = (Reversal(harness, steps) for steps in reversed(applies))
        reversal = next((each for each in reversals if each.is_needed), None)
    else:
        reversal = _for_places(harness, applies, paths)
    if reversal:
        return replace(reversal.undo(whole=not paths), next=_NEXT)
    if stack.any_committed:
        workflow = harness.find(Workflow)
        if harness.ui.interactive and not paths and not harness.yes and workflow and not workflow.next_step().task:
            return workflow.roll_back()  # it asks first
        raise DwchError("there is nothing to undo: the last apply is committed", hint="dwch rollback")
    raise DwchError("there is nothing to undo", hint="dwch status")


def _for_places(harness: Harness, applies: list[Apply], arguments: list[str]) -> Reversal | None:
    """For each file or folder, the latest apply that changed it."""
    chosen: dict[int, list[str]] = {}
    changed = sorted({file.path for steps in applies for step in steps for file in step.files})
    for argument in arguments:
        place = f"/{harness.get(Places).path(argument, changed)}/".replace("//", "/")
        for number in reversed(range(len(applies))):
            if Reversal(harness, only(applies[number], [place])).is_needed:
                chosen.setdefault(number, []).append(place)
                break
        else:
            if not changed:
                return None
            raise DwchError(f"there is nothing to undo in {argument}", hint=f"name one of: {name_some(changed, 10)}")
    steps = [step for number in sorted(chosen) for step in only(applies[number], chosen[number]) if step.files]
    return Reversal(harness, steps)
