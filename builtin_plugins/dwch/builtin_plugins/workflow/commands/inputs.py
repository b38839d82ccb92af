"""What `ask` and `say` both take: words or stdin, paths, and attachments."""

import os
import re
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TextIO

import typer

from dwch._support.paths import exists_locally
from dwch.hookspecs import Attachment, Attachments, DwchError, Git, Harness, decode
from dwch.hookspecs.constants import MAX_ATTACHMENT_BYTES

_STDIN = "-"
_WORD = re.compile(r"\w[\w' ，。；：！？、-]*[.,:;!?]?")

Paths = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[PATH...]",
        help="What to show the model: a file, folder or glob, PATH:FROM-TO, PATH::SYMBOL, set:NAME, or - for stdin.",
    ),
]
Diff = Annotated[bool, typer.Option("--diff", help="Attach the uncommitted changes.")]
Since = Annotated[str, typer.Option(metavar="REF", help="Attach all changes since this branch or commit.")]
Run = Annotated[list[str] | None, typer.Option(metavar="COMMAND", help="Run a command, and attach its output.")]
Attach = Annotated[list[str] | None, typer.Option(metavar="FILE", help="Attach a text or an image from anywhere.")]


@dataclass(frozen=True)
class Inputs:
    words: str
    paths: tuple[str, ...]
    attachments: tuple[Attachment, ...]


def gather(
    harness: Harness,
    words: str,
    arguments: Sequence[str] | None,
    *,
    diff: bool,
    since: str,
    run: Sequence[str] | None,
    attach: Sequence[str] | None,
) -> Inputs:
    """Commands run last, so that a mistake in another argument costs no waiting."""
    words, arguments = _without_quotes(harness, words, arguments or ())
    if not words and _is_in_a_typed_pipeline(harness):  # there is nothing else that the person could mean
        words = _STDIN
    if [words, *arguments].count(_STDIN) > 1:
        raise DwchError("stdin can be read only once, so give - only once")
    if _STDIN not in [words, *arguments] and _is_in_a_typed_pipeline(harness):
        harness.ui.warn("the piped text is not attached; to attach it, add - to the command")
    if words == _STDIN:
        words = decode(_read_stdin(harness), "stdin").strip()
    attachments = [harness.get(Attachments).file(argument) for argument in attach or ()]
    if _STDIN in arguments:
        attachments.append(harness.get(Attachments).text("the text from stdin", _read_stdin(harness)))
    if diff or since:
        attachments.append(_changes(harness, since))
    attachments += (harness.get(Attachments).output(command) for command in run or ())
    return Inputs(words, tuple(argument for argument in arguments if argument != _STDIN), tuple(attachments))


def _without_quotes(harness: Harness, words: str, arguments: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The shell has split a sentence that had no quotes. A mistyped path is still an error."""
    plain = [each for each in arguments if _WORD.fullmatch(each) and not os.path.lexists(harness.cwd / each)]
    if not plain or words == _STDIN or len(words.split()) != 1:
        return words, arguments
    # In a sentence, `docs` or `tests` is a word although such a folder exists.
    paths = [each for each in arguments if not _WORD.fullmatch(each) and _looks_like_a_path(harness, each)]
    return " ".join([words, *(each for each in arguments if each != _STDIN)]), paths


def _looks_like_a_path(harness: Harness, word: str) -> bool:
    """`1.5`, `and/or` and `dot.case` are words, as the project has no such folder and no such kind of file."""
    name = word.partition(":")[0]
    folder, suffix = os.path.dirname(name), os.path.splitext(name)[1]
    if word == _STDIN or word.startswith("set:") or any(exists_locally(harness.cwd, it) for it in (name, folder) if it):
        return True
    return bool(suffix) and any(path.endswith(suffix) for path in harness.get(Git).files())


def _is_in_a_typed_pipeline(harness: Harness) -> bool:
    """Stdin is never read unasked: in a script's loop it holds the next lines, and under a server it never ends."""
    return stat.S_ISFIFO(_mode_of(harness.ui.stdin)) and harness.ui.console.is_terminal


def _mode_of(stream: TextIO) -> int:
    try:
        return os.fstat(stream.fileno()).st_mode
    except (OSError, ValueError):  # it is closed, or no file
        return 0


def _read_stdin(harness: Harness) -> bytes:
    if harness.ui.stdin.isatty():
        harness.ui.note("type or paste the text, then press Ctrl-D (on Windows: Ctrl-Z, then Enter)")
    content = harness.ui.stdin.buffer.read(MAX_ATTACHMENT_BYTES + 1)
    if len(content) > MAX_ATTACHMENT_BYTES:
        fault = f"stdin is too large: the limit is {MAX_ATTACHMENT_BYTES >> 20} MiB"
        raise DwchError(fault, hint="pipe only the part that matters, such as its last 200 lines")
    return content


def _changes(harness: Harness, since: str) -> Attachment:
    from dwch.hookspecs import History

    title = f"the changes since {since}" if since else "the uncommitted changes"
    if not (text := harness.get(History).diff(since)):
        raise DwchError(f"there are no {title.removeprefix('the ')}", hint="leave out --diff and --since")
    return Attachment(title, text)
