"""Random changes to a small project, written as a reply in each dialect, and the harm that a reply can come to."""

import difflib
import re
from dataclasses import dataclass

from support import block, edit, file

NAMES = ["a.py", "src/b.js", "docs/c.md", "d.yaml", "e.xml", "f.txt"]
# Lines that mean something in a dialect. None of them is copy damage in these files.
AWKWARD = ["", "", "}", "@@ here", "*** End Patch", "=====", "\\ back", "é 中 🙂", "\tindented", "a << b", "</think>"]
AWKWARD += ["<think>", "Stop.</think>"]


@dataclass(frozen=True)
class Step:
    """`old` and `new` are None where there is no file."""

    path: str
    old: str | None
    new: str | None
    source: str = ""


def generate(dice):
    """Steps that change different files. Every other line is unique, so that each edit has one place."""
    numbers = iter(range(10**6))

    def lines(most):
        pieces = ([f"v{next(numbers)} = 1\n", dice.choice(AWKWARD) + "\n"] for _ in range(dice.randint(1, most)))
        return [line for piece in pieces for line in piece[: dice.randint(1, 2)]]

    steps = []
    for path in dice.sample(NAMES, dice.randint(1, 4)):
        old = lines(9)
        new = list(old)
        for _ in range(dice.randint(1, 2)):
            start = dice.randrange(len(new))
            new[start : start + dice.randint(0, 2)] = lines(2)
        old, new = "".join(old), "".join(new)
        choices = [Step(path, old, new)] * 3 + [Step(path, None, new), Step(path, old, None)]
        steps.append(dice.choice([*choices, Step(f"moved/{path}", old, new, source=path)]))
    return steps


def files_before(steps):
    return {step.source or step.path: step.old for step in steps if step.old is not None}


def files_after(steps):
    return {step.source: None for step in steps if step.source} | {step.path: step.new for step in steps}


def hunks(step):
    sides = ((text or "").splitlines(keepends=True) for text in (step.old, step.new))
    return "".join(list(difflib.unified_diff(*sides))[2:])


def halves(step):
    for hunk in re.split(r"(?m)^@@ -.*\n", hunks(step))[1:]:
        for other in "+-":
            yield "".join(line[1:] for line in hunk.splitlines(keepends=True) if line[0] != other)


def as_blocks(step):
    if step.new is None:
        return block(f"DELETE:{step.path}")
    if step.old is None:
        return file(step.path, step.new)
    return (block(f"MOVE:{step.source}:{step.path}") if step.source else "") + edit(step.path, *halves(step))


def as_search_replace(step):
    if step.new is None or step.source:
        return as_diff(step) + "\n"
    texts = list(halves(step))
    pairs = zip(texts[::2], texts[1::2], strict=True)
    return step.path + "\n" + "".join(f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n" for old, new in pairs)


def as_diff(step):
    source = step.source or step.path
    header = f"diff --git a/{source} b/{step.path}\n"
    header += f"rename from {source}\nrename to {step.path}\n" if step.source else ""
    header += "--- /dev/null\n" if step.old is None else f"--- a/{source}\n"
    header += "+++ /dev/null\n" if step.new is None else f"+++ b/{step.path}\n"
    return header + hunks(step)


def as_section(step):
    if step.new is None:
        return f"*** Delete File: {step.path}\n"
    if step.old is None:
        return f"*** Add File: {step.path}\n" + hunks(step).partition("\n")[2]
    move = f"*** Move to: {step.path}\n" if step.source else ""
    return f"*** Update File: {step.source or step.path}\n{move}" + re.sub(r"(?m)^@@ -.*", "@@", hunks(step))


DIALECTS = {
    "blocks": lambda steps: "".join(map(as_blocks, steps)),
    "search": lambda steps: "".join(map(as_search_replace, steps)),
    "diff": lambda steps: "".join(map(as_diff, steps)),
    "patch": lambda steps: "*** Begin Patch\n" + "".join(map(as_section, steps)) + "*** End Patch\n",
}


def reply(steps, dialect):
    if dialect == "search":  # it cannot delete or move, so those steps are diffs, in a fence of their own
        return "".join(f"````text\n{as_search_replace(step)}````\n" for step in steps)
    return f"````text\n{DIALECTS[dialect](steps)}````\n"


def harmed(dice, steps, dialect):
    """The reply after one accident."""
    text = reply(steps, dialect)
    last, others = steps[-1], reply(steps[:-1], dialect) if len(steps) > 1 else ""
    lines = text.splitlines(keepends=True)
    place = dice.choice([index for index, line in enumerate(lines) if re.match(r"[ +-]?v\d", line)] or [1])
    head, line, tail = "".join(lines[:place]), lines[place], "".join(lines[place + 1 :])
    accidents = [
        text[: dice.randrange(text.rindex("````text") + 4, len(text))],
        f"{head}````\nContinuing:\n````text\n{line}{tail}",
        f"{head}{line[:-1]} [cite: 4]\n{tail}",
        f"{head}{line[:-1]} \ue200cite\ue202turn0search1\ue201\n{tail}",
        others + reply([last], dice.choice(list(DIALECTS))),
        "".join(f"  {line}" for line in lines),
        text.replace("\n", "\r\n"),
    ]
    if last.new is None:
        accidents.append(f"{others}### Weg damit: `{last.path}`\nNiemand braucht es.\n")
    else:
        accidents.append(f"{others}**{last.path}**\n```\n{last.new}```\n")
    if last.new and not last.source:
        new = last.new.splitlines(keepends=True)
        bodies = [
            f"```\n{last.new}```\n",
            "".join(f"+{line}" for line in new),
            "".join(f"{number} | {line}" for number, line in enumerate(new, 1)) if len(new) > 1 else last.new,
        ]
        accidents += [f"````text\n{DIALECTS['blocks'](steps[:-1])}{file(last.path, body)}````\n" for body in bodies]
    return dice.choice(accidents)
