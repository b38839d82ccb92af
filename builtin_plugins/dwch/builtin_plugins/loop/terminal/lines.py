"""What a typed line means: a goal, a question, words for the model, or a command."""

import mimetypes
import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from glob import iglob

from dwch.hookspecs import (
    AskRequest,
    Attachment,
    Attachments,
    Command,
    DwchError,
    Git,
    Harness,
    Places,
    did_you_mean,
    name_some,
)
from dwch.hookspecs.front_end import Control, Goal, Input, Invoke, Say

OWN_COMMANDS = {
    "help": "List the keys, and what you can type.",
    "new": "Use a new chat for the next goal.",
    "review": "Keep or drop the work, by file and by hunk.",
    "copy": "Copy the prompt again.",
    "quit": "Stop. `dwch watch` resumes from here.",
}
_CONTROLS = {"quit": Control.QUIT, "exit": Control.QUIT, "q": Control.QUIT, "verify": Control.VERIFY}
_CONTROLS |= {"copy": Control.COPY_AGAIN, "part": Control.NEXT_PART}
_NEVER_WORDS = {"q", "quit", "exit", "help", "status", "diff", "log", "context", "undo", "redo", "pause", "verify"}
"""Alone on a line, these are commands. Others, such as `fix` or `done`, can be meant for the model."""
_GIT_AS_A_MODEL_SEES_IT = ("log", "blame", "show", "diff")
_SHOWN_LINES = 30
_COMMAND = re.compile(r"(?P<mark>/|dwch +)(?P<name>[a-z][a-z-]*)(?:\s+(?P<rest>.*))?", re.DOTALL)
_FOR_THE_SHELL = re.compile(r"(?:!|/run +(?=[^\s-]))(?P<command>.*)")
"""One line only, as a longer text was pasted. dwch's own `run` takes only options."""
_QUOTE_OR_OPTION = re.compile(r"""^["']|^\w+ ["']|(^| )--?[a-z]""")
_PLAIN_GIT = re.compile(r"""git [a-z-]+(?: +(?:--?[a-z][\w=-]*|-\d+|"[^"\n]*"|'[^'\n]*'))*""")
"""It has only options and quoted texts. With any other word, the line may be a goal about git."""
_GIT_WITH_NAMES = re.compile(
    r"git (?:add|checkout|diff|log|merge|pull|push|rebase|show|switch)(?: +-[\w=-]+)*(?: +[\w./~^-]+){1,2}", re.ASCII
)
"""If such a line was a goal, as "git push fails" is, git knows no such name and does nothing."""
_MENTION = re.compile(r'(?<![A-Za-z0-9_.])@(?:"(?P<quoted>[^"\n]+)"|(?P<bare>[^\s@，。；：！？、]+))')
_SUFFIX = re.compile(r"::.*|:[0-9]+(-[0-9]*)?$")
_PUNCTUATION = ".,;:!?)'\"`，。；：！？）、"
_QUESTION_MARKS = "?？"


@dataclass(frozen=True)
class Local:
    """A command that the front end carries out by itself."""

    name: str


class LineReader:
    def __init__(self, harness: Harness) -> None:
        self.same_chat = False
        """Whether the next goal continues the current chat."""
        records = harness.records(Command)
        aliases = {alias: f"The same as /{line}." for each in records for alias, line in each.aliases.items()}
        self.commands = aliases | {each.name: each.summary for each in records} | OWN_COMMANDS
        self.attachments: list[Attachment] = []
        """They go out with the next goal or words."""
        self._harness = harness

    def read(self, line: str, *, as_goal: bool) -> Input | Local | None:
        """None if there is nothing for the loop to do."""
        line = line.strip()
        if line in _NEVER_WORDS or (as_goal and line in self.commands and line != "fix"):
            line = f"/{line}"
        if line in ("dwch", "dwch --help", "dwch -h", "/"):
            return Local("help")
        is_git = _PLAIN_GIT.fullmatch(line) or _GIT_WITH_NAMES.fullmatch(line)
        if is_git and (as_goal or line.split()[1] in _NEVER_WORDS):
            self._git(line.removeprefix("git"))
            return None
        if shell := _FOR_THE_SHELL.fullmatch(line):
            self._run(shell["command"].strip())
            return None
        command = _COMMAND.fullmatch(line)
        if command and (command["mark"] == "/" or self._is_known(command["name"])):
            return self._command(command["name"], command["rest"] or "")
        if as_goal and line.lower() in ("y", "n", "yes", "no"):
            raise DwchError("no question is waiting for that answer")
        if line.startswith(tuple(_QUESTION_MARKS)):
            question = line[1:].strip()
            return self._goal(question, question=True) if question else Local("help")
        return self._goal(line) if as_goal else self._say(line)

    def attach(self, text: str) -> None:
        title = f"a pasted text of {len(text.splitlines()):,} lines"
        self._hold(self._harness.refreshed().get(Attachments).text(title, text.encode(errors="replace")))

    def _is_known(self, name: str) -> bool:
        return any(name == each.partition(" ")[0] for each in self.commands)

    def _command(self, name: str, rest: str) -> Input | Local | None:
        if name in ("new", "clear"):
            self.same_chat = False
            return self._goal(rest) if rest else Local("new")
        if name == "git" and rest[:1].isalpha() and rest.split()[0] not in _GIT_AS_A_MODEL_SEES_IT:
            self._git(rest)
            return None
        if not rest and name in ("watch", "continue"):  # this is that loop
            return Invoke(("status",))
        if not rest and name in _CONTROLS:
            return _CONTROLS[name]
        if rest and (name == "help" or rest.split()[-1] in ("--help", "-h")):
            self._describe(rest if name == "help" else " ".join([name, *rest.split()[:-1]]))
            return None
        if name in ("help", "review") or (name == "diff" and not rest):
            return Local(name)
        is_sentence = rest and not _QUOTE_OR_OPTION.search(rest)
        if is_sentence and name in ("ask", "say", "watch"):
            return self._say(rest) if name == "say" else self._goal(rest)
        if is_sentence and (command := self._taking_one_text(f"{name} {rest}")):
            return Invoke((*command.split(), f"{name} {rest}".removeprefix(command).strip()))
        arguments = [each for each in _split(rest) if each != "--watch"]
        return Invoke((name, *(each.removeprefix("@") if self._exists(each[1:]) else each for each in arguments)))

    def _taking_one_text(self, line: str) -> str:
        """The command that a line begins with, if it has a single argument. That then needs no quotes."""
        for command in self._harness.records(Command):
            if command.target and line.startswith(f"{command.name} "):
                arguments = [each for each in self._harness.parameters(command) if not each.flag]
                return command.name if len(arguments) == 1 and not arguments[0].many else ""
        return ""

    def _describe(self, name: str) -> None:
        harness = self._harness
        if not (found := [each for each in harness.records(Command) if f"{each.name} ".startswith(f"{name} ")]):
            raise DwchError(f"there is no command '{name}'{did_you_mean(name, self.commands)}")
        for command in found:
            harness.ui.note(f"/{command.name}: {command.summary}")
            for each in harness.parameters(command) if len(found) == 1 else ():
                harness.ui.note(f"  {each.flag or each.name.upper():18} {each.help}")

    def _run(self, command: str) -> None:
        if command:
            with suppress(KeyboardInterrupt):  # it stops the command, and not the day's work
                output = self._harness.refreshed().get(Attachments).output(command)
                self._harness.ui.note("\n".join(output.text.splitlines()[-_SHOWN_LINES:]))
                self._hold(output)

    def _git(self, arguments: str) -> None:
        """The person's own git. It has the terminal, for a pager or an editor, and no model gets its output."""
        harness = self._harness
        with suppress(KeyboardInterrupt):
            subprocess.run(
                [harness.get(Git).program, *_split(arguments)], cwd=harness.cwd, env=harness.env, check=False
            )

    def _hold(self, attachment: Attachment) -> None:
        self.attachments.append(attachment)
        self._harness.ui.note(f"{attachment.title} goes out with your next words; Ctrl-C takes it back")

    def _goal(self, line: str, *, question: bool = False) -> Goal:
        said = self._say(line)
        return Goal(AskRequest(said.text, said.paths, attachments=said.attachments, same_chat=self.same_chat), question)

    def _say(self, line: str) -> Say:
        harness, paths, files = self._harness.refreshed(), list[str](), list[str]()

        def take(match: re.Match[str]) -> str:
            word = match["quoted"] or match["bare"]
            ascii_start = re.split(r"[^ -~]", word)[0]  # Chinese has no space after a name
            candidates = (word.rstrip(_PUNCTUATION), word, ascii_start.rstrip(_PUNCTUATION))
            argument = next(filter(self._exists, candidates), "")
            if not argument and "\n" not in line and self._looks_like_a_file(candidates[-1]):
                argument = candidates[-1]  # the loop says that it is missing, and which file may be meant
            if not argument:
                return match[0]
            if argument.startswith("set:"):  # the name means nothing to the model
                paths.append(argument)
                return match[0][1:].replace(argument, self._listed(argument), 1)
            path = self._in_project(argument)
            # Text of many lines was pasted, and its author cannot consent to showing a file.
            if "\n" in line and (path is None or not harness.readable([path])):
                return match[0]
            is_image = (mimetypes.guess_type(argument)[0] or "").startswith("image/") and not argument.endswith(".svg")
            (files if path is None or is_image else paths).append(argument)
            # A path in the goal would make dwch choose the rest of that file before all other code.
            return match[0][1:].replace(argument, argument.partition("::")[2] or argument, 1)

        text = _MENTION.sub(take, line)
        attached = [harness.get(Attachments).file(os.path.expanduser(file)) for file in files]
        return Say(text, tuple(paths), (*self.attachments, *attached))

    def _listed(self, saved_set: str) -> str:
        """Nothing if there is no such set."""
        with suppress(DwchError):
            places = self._harness.refreshed().get(Places).find(saved_set)
            return name_some([place.symbol or place.path for place in places])
        return ""

    def _exists(self, argument: str) -> bool:
        """A decorator or a person's name also follows an @."""
        if argument.startswith("set:"):
            return bool(self._listed(argument))
        name, cwd = os.path.expanduser(_SUFFIX.sub("", argument)), self._harness.cwd
        if "*" in name:
            return any(iglob(name, root_dir=cwd, recursive=True))
        return bool(name.strip("./")) and os.path.lexists(cwd / name)

    def _looks_like_a_file(self, argument: str) -> bool:
        suffix = os.path.splitext(_SUFFIX.sub("", argument))[1]
        known = bool(suffix) and any(path.endswith(suffix) for path in self._harness.get(Git).files())
        return known or argument.startswith("set:")

    def _in_project(self, argument: str) -> str | None:
        try:
            return self._harness.relative(os.path.expanduser(_SUFFIX.sub("", argument)))
        except DwchError:
            return None


def _split(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if not re.search(r"(^|[\s=])(-\w)?'", text):  # an apostrophe, as in "don't", opens no quotation
        lexer.quotes = '"'
    lexer.escape = "" if sys.platform == "win32" else lexer.escape
    try:
        return list(lexer)
    except ValueError as error:
        raise DwchError(f"the command cannot be read: {str(error).lower()}") from None
