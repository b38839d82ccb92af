"""A contract's audit in Markdown, for a pull request.

Any text that dwch did not write goes in a code span or a fence. Escaping is not enough: a code host also acts on
plain words, such as `@team`, `fixes #1` and a web address.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from dwch.builtin_plugins.safe.audit.log import describe
from dwch.builtin_plugins.safe.contract.evidence import PASSED, command_states
from dwch.builtin_plugins.safe.events import CommandRan, Contract, ContractWidened, CriterionConfirmed, ScriptRan
from dwch.hookspecs import Harness, Prompt, Section, one_line, printable
from dwch.hookspecs.events import ApprovalGiven, Changed, ChangedByChecks, CheckpointTaken, Event, Refused, TurnEnded

E = TypeVar("E", bound=Event)

_OUTPUT_LINES = 30


@dataclass(frozen=True)
class _Line:
    """Markdown of dwch's own, around one text from elsewhere."""

    before: str
    quoted: str = ""
    after: str = ""
    fenced: bool = False

    def render(self, masked: str) -> str:
        return self.before + (_fenced(masked) if self.fenced else _span(masked)) + self.after


def summary(harness: Harness, contract: Contract, history: Sequence[Event]) -> str:
    """It is meant to leave the machine, so each text passes the gates, which mask credentials.

    They get it whole and unquoted: a cut could take a key's first line away, and a mask could swallow a closing quote.
    """
    lines = list(_lines(harness, contract, history))
    sections = tuple(Section(f"audit:{number}", line.quoted) for number, line in enumerate(lines) if line.quoted)
    masked = {section.key: section.text for section in harness.compose(Prompt(sections)).sections}
    return "\n".join(line.render(masked.get(f"audit:{number}", "")) for number, line in enumerate(lines))


def _lines(harness: Harness, contract: Contract, history: Sequence[Event]) -> Iterator[_Line]:
    def of(*kinds: type[E]) -> list[E]:
        return [event for event in history if isinstance(event, kinds)]

    yield _Line("## ", contract.title, "\n")
    yield _Line("- **Contract:** ", contract.id, f", {contract.status}")
    yield from (_Line(f"- **{label}:** ", text) for label, text in contract.terms())
    yield from (_Line("- **Widened by the person:** ", str(event)) for event in of(ContractWidened))

    if contract.status == "open":
        states = command_states(harness, contract)
    else:
        states = dict.fromkeys(contract.accept, PASSED if contract.status == "closed" else "not shown to pass")
    confirmed = {criterion.text for criterion in of(CriterionConfirmed)}
    boxes = [_Line(_box(ticked=state == PASSED), command, f": {state}") for command, state in states.items()]
    boxes += [_Line(_box(ticked=text in confirmed), text) for text in contract.criteria]
    yield from _part("Acceptance", boxes)

    paths = {file.path for change in of(Changed) if not change.root for file in change.files}
    yield from _part("Files touched", [_Line("- ", path) for path in sorted(paths)])
    paths = {file.path for change in of(ChangedByChecks) for file in change.files}
    yield from _part("Files that the checks deleted or overwrote", [_Line("- ", path) for path in sorted(paths)])
    yield from _part("Scripts run", [_Line("- ", run.script, f": exit code {run.code}") for run in of(ScriptRan)])

    answers = [approval.granted for approval in of(ApprovalGiven)]
    tally = f"- {sum(answers)} approved, {answers.count(False)} declined; checkpoints: {len(of(CheckpointTaken))}"
    refusals = dict.fromkeys(_Line("- Refused: ", describe(event)[1]) for event in of(Refused, TurnEnded))
    yield from _part("Decisions", [_Line(tally), *refusals])

    latest_runs = {run.command: run for run in of(CommandRan)}
    for run in latest_runs.values():
        yield _Line("\nThe latest run of ", run.command, f" ended with exit code {run.code}.")
        if run.output:
            yield _Line("\n<details><summary>Output</summary>\n\n", run.output, "\n\n</details>", fenced=True)


def _part(heading: str, items: Sequence[_Line]) -> list[_Line]:
    return [_Line(f"\n### {heading}\n"), *items] if items else []


def _box(*, ticked: bool) -> str:
    return "- [x] " if ticked else "- [ ] "


def _span(text: str) -> str:
    text = one_line(text.strip())
    marks, pad = _backticks(text, 1), " " * ("`" in text)
    return f"{marks}{pad}{text}{pad}{marks}" if text else ""


def _fenced(text: str) -> str:
    text = printable("\n".join(text.splitlines()[-_OUTPUT_LINES:]))
    fence = _backticks(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _backticks(text: str, least: int) -> str:
    """A run that is longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
