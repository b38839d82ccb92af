"""`dwch rule add`, `show`, `remove` and `clear`."""

from typing import Annotated

import typer

from dwch.builtin_plugins.rules.store import Rulebook, Rules
from dwch.hookspecs import Actor, DwchError, Harness, Outcome

_ADD = 'dwch rule add "TEXT"'


def add(
    harness: Harness,
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="The rule.")],
    keep: Annotated[bool, typer.Option("--keep", help="Keep it when the phase ends.")] = False,
) -> Outcome:
    if not (text := " ".join(words).strip()):
        raise DwchError("the rule is empty", hint=_ADD)
    book = Rulebook(harness).add(text, keep=keep)
    if text not in book.kept and harness.actor is Actor.PERSON:
        harness.ui.note("this rule ends with the task or the plan; add it with --keep, and it stays")
    return _listing(book, "dwch status")


def show(harness: Harness) -> Outcome:
    return _listing(Rulebook(harness).read(), _ADD)


def remove(
    harness: Harness, numbers: Annotated[list[int], typer.Argument(metavar="N...", help="As in dwch rule show.")]
) -> Outcome:
    book = Rulebook(harness)
    rules = dict(enumerate(book.read().rules, 1))
    if unknown := [number for number in numbers if number not in rules]:
        raise DwchError(f"there is no rule {unknown[0]}", hint="dwch rule show")
    chosen = [rule for number, rule in rules.items() if number in numbers]
    book.remove(chosen)
    return _removal(chosen)


def clear(harness: Harness) -> Outcome:
    return _removal(Rulebook(harness).clear())


def _listing(book: Rules, step: str) -> Outcome:
    lines = [
        f"{number}. {_indented(rule)} ({'kept' if rule in book.kept else 'until the phase ends'})"
        for number, rule in enumerate(book.rules, 1)
    ]
    text = "\n".join(["In every prompt:", *lines]) if lines else "no rules"
    return Outcome(text, data={"rules": book.rules, "kept": book.kept}, next=step)


def _removal(rules: list[str]) -> Outcome:
    text = "\n".join(["Cleared:", *(f"- {_indented(rule)}" for rule in rules)]) if rules else "no rules"
    return Outcome(text, data={"cleared": rules}, next="dwch status")


def _indented(rule: str) -> str:
    return rule.replace("\n", "\n  ")
