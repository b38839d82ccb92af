"""`dwch skill learn`, `list` and `show`."""

from __future__ import annotations

from typing import Annotated

import typer

from dwch.builtin_plugins.skills import skill
from dwch.builtin_plugins.skills.shelf import Shelf, path_of
from dwch.hookspecs import MAX_FILE_BYTES, Harness, Outcome, decode

Name = Annotated[str, typer.Argument(metavar="NAME", help="Lower-case words with hyphens between them.")]


def learn(
    harness: Harness,
    name: Name,
    from_file: Annotated[str, typer.Option(metavar="FILE", help="The procedure, in Markdown; - is standard input.")],
    description: Annotated[str, typer.Option(metavar="TEXT", help="One line on when to use it.")] = "",
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a skill of that name.")] = False,
) -> Outcome:
    raw = (
        harness.ui.stdin.buffer.read(MAX_FILE_BYTES + 1) if from_file == "-" else (harness.cwd / from_file).read_bytes()
    )
    content = skill.render(name, description, decode(raw, from_file))
    shelf = Shelf(harness)
    shelf.land(shelf.change(name, content, replace=replace, how="add --replace to overwrite it"))
    return Outcome(f"wrote {path_of(name)}", data={"name": name, "path": path_of(name)}, next="dwch skill list")


def list_skills(harness: Harness) -> Outcome:
    descriptions = Shelf(harness).descriptions()
    return Outcome(
        "\n".join(f"{name}: {description}" for name, description in descriptions.items()) or "no skills",
        data={"skills": [{"name": name, "description": description} for name, description in descriptions.items()]},
        next="dwch skill show NAME" if descriptions else "dwch skill learn NAME --description TEXT --from-file FILE",
    )


def show(harness: Harness, name: Name) -> Outcome:
    text = Shelf(harness).text(name)
    fields, body = skill.split(text)
    data = {"name": name, "description": skill.description_in(fields), "body": body.strip()}
    return Outcome(text, data=data, next="dwch skill list")
