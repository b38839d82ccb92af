"""Reading a command line with typer. A command's module is imported only when it is chosen."""

from __future__ import annotations

import inspect
import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from dwch.core.plugins.registry import load_target
from dwch.core.program.calls import Call
from dwch.hookspecs import Actor, Command, DwchError, Harness

if TYPE_CHECKING:
    from dwch.hookspecs import Parameter

_JSON_TYPES = {"boolean": "boolean", "int": "integer", "integer": "integer", "float": "number"}
_ADDED = {
    "json": (Annotated[bool, typer.Option("--json", help="Print the result as JSON.")], False),
    "yes": (Annotated[bool, typer.Option("--yes", "-y", help="Answer approvals with yes.")], False),
    "out": (Annotated[Path | None, typer.Option("--out", help="Write the text for the chat to this file.")], None),
}


def parse(harness: Harness, argv: Sequence[str], *, typed: bool) -> Call | int:
    """The call, or an exit code if typer has dealt with the line itself (help, completion)."""
    argv = _spelled_out(harness, list(argv)) if harness.actor is Actor.PERSON else argv
    names_a_command = bool(argv) and not argv[0].startswith("-")
    options = _root_options() if typed and not names_a_command else []
    root = _Group(harness, shlex.join(argv), name="dwch", params=options)
    root.help = "Turn any web chat into a careful coding agent."
    result: Any
    try:
        if typed:
            result = root.main(argv or ["--help"], "dwch", standalone_mode=False, help_option_names=["-h", "--help"])
        else:
            with root.make_context("dwch", list(argv), help_option_names=[]) as context:
                result = root.invoke(context)
    except typer.TyperException as error:
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        if where := getattr(error, "ctx", None):
            usage = " ".join([where.command_path, *where.command.collect_usage_pieces(where)])
            raise DwchError(f"{message}\nusage: {usage}", hint=f"{where.command_path} --help") from None
        raise DwchError(message) from None
    assert isinstance(result, Call | int)
    return result


def _spelled_out(harness: Harness, argv: list[str]) -> list[str]:
    """A command's own name wins over an alias."""
    commands = harness.records(Command)
    if argv[:1] == ["help"] and all(command.name != "help" for command in commands):
        return [*argv[1:], "--help"]
    aliases = dict.fromkeys(("version", "-v", "-V"), "--version")
    aliases |= {alias: line for each in commands for alias, line in each.aliases.items()}
    for length in (2, 1):
        if (words := " ".join(argv[:length])) in aliases and all(command.name != words for command in commands):
            return [*aliases[words].split(), *argv[length:]]
    return argv


def parameters(harness: Harness, command: Command) -> list[Parameter]:
    from dwch.hookspecs import Parameter

    declared = _typer_command(harness, command, "").params if command.target else []
    return [
        Parameter(
            name=each.name,
            flag=max(each.opts, key=len) if each.param_type_name == "option" else "",
            type=_JSON_TYPES.get(each.type.name.split()[0], "string"),
            many=each.multiple or each.nargs != 1,
            choices=tuple(str(choice) for choice in getattr(each.type, "choices", ())),
            help=each.help or "",
            required=each.required,
            reserved=command.reserves(each.name),
        )
        for each in declared
        if each.name != "json"  # it only chooses how an outcome is printed
    ]


class _Group(TyperGroup):
    """Holds a placeholder for each command, and swaps in the real one when it is named."""

    def __init__(self, harness: Harness, line: str, prefix: str = "", **attributes: Any) -> None:
        super().__init__(rich_markup_mode=None, context_settings={"max_content_width": 110}, **attributes)
        self._harness, self._line, self._prefix = harness, line, prefix
        self._children: dict[str, Command] = {}
        for record in (record for record in harness.records(Command) if record.name.startswith(prefix)):
            word, deeper, _ = record.name.removeprefix(prefix).partition(" ")
            if deeper:
                self._children.setdefault(word, Command(prefix + word, "", panel=record.panel))
            else:
                self._children[word] = record
        self.commands = {word: TyperCommand(word, help=child.summary) for word, child in self._children.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if self._harness.actor is Actor.PERSON and args[0] not in self._children:
            implied = (word for word, child in self._children.items() if child.implied_by and child.implied_by(args))
            args = [*islice(implied, 1), *args]
        word, placeholder, rest = super().resolve_command(ctx, args)
        if word is None or placeholder is None:
            return word, placeholder, rest
        record = self._children[word]
        if record.target is None:
            group = _Group(self._harness, self._line, record.name + " ", name=word, help=record.summary)
            group.subcommand_metavar = f"{'|'.join(group.commands)} ..."
            return word, group, rest or [each for each in ("list", "show") if each in group.commands][:1]
        return word, _typer_command(self._harness, record, self._line), rest

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        panels = list(dict.fromkeys(child.panel for child in self._children.values()))
        children = sorted(self._children.items(), key=lambda item: panels.index(item[1].panel))
        for panel, members in groupby(children, lambda item: "Commands" if self._prefix else item[1].panel):
            with formatter.section(panel):
                formatter.write_dl([(word.ljust(12), child.summary) for word, child in members])
            if not self._line:  # the whole list would push the first commands off the screen
                formatter.write("\n`dwch --help` lists all commands.\n")
                break


class _Parser(TyperCommand):
    """Notes which parameters were set. Their values cannot tell, as `--limit 0` or `--no-check` sets a false one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """If the command takes a single argument, a sentence needs no quotes."""
        words = list(takewhile(lambda word: not word.startswith("-"), args))
        if len(words) > 2 and [each.nargs for each in self.params if each.param_type_name == "argument"] == [1]:
            args = [" ".join(words), *args[len(words) :]]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Call:
        call: Call = super().invoke(ctx)
        given = (name for name, value in ctx.params.items() if value not in (None, ()))
        return replace(call, given=tuple(name for name in given if ctx.get_parameter_source(name).name != "DEFAULT"))


def _typer_command(harness: Harness, record: Command, line: str) -> Any:
    """A command that parses the target's parameters, and returns a `Call` instead of running it."""
    assert record.target
    target = load_target(record.target, harness.env)
    added = [name for name in _ADDED if name != "out" or record.pastes]
    declared = list(inspect.signature(target, locals={"typer": typer}, eval_str=True).parameters.values())
    own = declared[1:]
    if not declared or any(parameter.name in added for parameter in own):
        rule = f"must take the harness first, and none of: {', '.join(added)}"
        raise DwchError(f"the target of the command '{record.name}' {rule}")
    keyword = inspect.Parameter.KEYWORD_ONLY
    signature = [parameter.replace(kind=keyword) for parameter in own]
    for name in added:
        annotation, default = _ADDED[name]
        signature.append(inspect.Parameter(name, keyword, annotation=annotation, default=default))

    def capture(**arguments: Any) -> Call:
        options = {name: arguments.pop(name) for name in added}
        return Call(record, line, arguments, **options)

    vars(capture)["__signature__"] = inspect.Signature(signature)
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    summary, parsing = inspect.getdoc(target) or record.summary, {"ignore_unknown_options": record.any_options}
    app.command(record.name, cls=_Parser, help=summary, context_settings=parsing)(capture)
    return typer.main.get_command(app)


def _root_options() -> list[Any]:
    """For help and completion. The first two are read before any plugin loads, by `cli.split_switches`."""

    def root(
        plugin: Annotated[
            list[str] | None, typer.Option("-p", metavar="NAME", help="Load a module as a plugin; no:NAME skips one.")
        ] = None,
        no_conftest: Annotated[bool, typer.Option("--no-conftest", help="Load no conftest file.")] = False,
        version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
    ) -> None: ...

    app = typer.Typer(rich_markup_mode=None)
    app.command()(root)
    return typer.main.get_command(app).params


def _version(wanted: bool) -> None:
    if wanted:
        import importlib_metadata

        typer.echo(f"dwch {importlib_metadata.version('dwch')}")
        raise typer.Exit
