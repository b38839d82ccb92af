"""Running a RUN block, and telling the model and the person how it went."""

from dataclasses import replace

from dwch._support.script_words import possible_paths
from dwch.builtin_plugins.safe.scripts import running
from dwch.hookspecs import (
    Block,
    Harness,
    Masks,
    Outcome,
    Prompt,
    Rank,
    Section,
    SectionKind,
    Tokens,
    fenced,
    most_that_fit,
)

_DECLINED = "The person did not approve your RUN block, so it did not run. Go on without it."


def run_block(harness: Harness, block: Block) -> Outcome:
    key = f"run:{block.line}"
    if not running.approved(harness, block.body):
        paste = Prompt((Section(key, _DECLINED, kind=SectionKind.ANSWER),))
        error = "the RUN block was not approved, and did not run"
        return Outcome(data={"script": block.body}, paste=paste, code=1, error=error)
    ran, changes = running.run(harness, block.body)
    error = "the RUN block broke the path policy" if changes.refused else "the RUN block failed" if ran.code else ""
    event = changes.event(block.body, ran)
    harness.journal.record(event)

    account = "\n".join([f"RUN ended with exit code {ran.code}.", *(changes.notes() or ["It changed no file."])])
    output = ran.output.rstrip("\n")
    printed = _output_section(harness, f"{key}:output", output, possible_paths(block.body))
    paste = Prompt((Section(key, account, kind=SectionKind.ANSWER), printed))
    # Indented, so that a program's output cannot pass for dwch's account of it.
    text = "".join(f"  {line}\n" for line in output.splitlines()) + account
    return Outcome(text, data=event.data(), paste=paste, code=1 if error else 0, error=error)


def _output_section(harness: Harness, key: str, output: str, quotes: tuple[str, ...]) -> Section:
    """A program's output, which gives up its first lines when room runs out."""
    if masks := harness.find(Masks):  # before the cut, which could take the lines that give a secret away
        output = masks.output(output)
    whole, lines = (
        Section(key, fenced(output) if output else "It printed nothing.", kind=SectionKind.ANSWER, quotes=quotes),
        output.split("\n"),
    )

    def ending(kept: int) -> str:
        return f"[{len(lines) - kept} earlier lines are left out]\n" + fenced("\n".join(lines[len(lines) - kept :]))

    def shrink(room: int) -> Section | None:
        kept = most_that_fit(harness.get(Tokens).count, ending, len(lines) - 1, room)
        return replace(whole, text=ending(kept)) if kept else None

    return replace(whole, rank=Rank.ASKED_FOR, shrink=shrink)
