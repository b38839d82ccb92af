"""What a Makefile's target for tests gives to a test program. Without it, tests may fail before and after a change."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise, takewhile

from dwch.builtin_plugins.checks.definitions import makefiles
from dwch.builtin_plugins.checks.definitions.makefiles import Makefile
from dwch.builtin_plugins.checks.packages.folders import resolve, upwards
from dwch.builtin_plugins.checks.packages.languages import PYTHON, known_program, tested_by
from dwch.builtin_plugins.checks.packages.pytest_options import WITH_A_VALUE, sort_arguments
from dwch.builtin_plugins.checks.suites.static_tools import runs_no_test, shell_commands
from dwch.hookspecs import Suite, Survey

_GOALS = ("test", "tests", "check")
_ASSIGNMENT = re.compile(r"\w+=.*", re.DOTALL)
_REFERENCE = re.compile(r"\$[({]([\w.-]+)[)}]")
_HERE = re.compile(r"\$\((?:CURDIR|shell pwd)\)|\$?\$[({]?(?:PWD|pwd)\b[)}]?|`pwd`")
_INHERITED_PATH = re.compile(r":\$?\$[({]?PYTHONPATH\b[)}]?|\$?\$[({]?PYTHONPATH\b[)}]?:")
_EXPORT = re.compile(r"^export\b([\w \t]*)", re.MULTILINE)
_FOR_ONE_TARGET = re.compile(r"^export +(\w+) *([:?]?)= *(.*)")
_DEFAULT = re.compile(r"\b(\w++)[ \t]*+\?=")
# These choose which programs and libraries run, and the others need make or a shell.
_NOT_TAKEN = re.compile(r"^(?:(?:DY)?LD_\w*|PATH)=|[$`]")
_COMPILER = re.compile(r"(?<![^\s@])(?:cc|cxx|gcc|clang|cmake|build_ext|[gc]\+\+)\s")
_PREPARES = re.compile(r"(?:cp|mkdir|rm) |.*--env-file")
_MOST_ROUNDS = 5


@dataclass(frozen=True)
class Step:
    folder: str
    variables: tuple[str, ...]
    words: tuple[str, ...]


@dataclass
class Recipe:
    goal: str = ""
    steps: list[Step] = field(default_factory=list)
    is_read: bool = True
    """No part of it needs make or a shell to be understood."""
    compiles: bool = False


def read(survey: Survey, folder: str) -> Recipe:
    text = next(filter(None, (survey.text(posixpath.join(folder, name)) for name in makefiles.NAMES)), "")
    overridden = frozenset(name for name in _DEFAULT.findall(text) if name in survey.harness.env)
    return _read(text, folder, overridden) if text else Recipe()


def python_step(survey: Survey, folder: str) -> Step:
    """How the nearest Makefile starts Python's tests in a folder. It is empty unless there is exactly one way."""
    steps = {step for step in _nearest(survey, folder).steps if _runs_python_tests(step, folder)}
    return steps.pop() if len(steps) == 1 else Step(folder, (), ())


def with_variables(step: Step, *command: str) -> tuple[str, ...]:
    """In this form, `init` can write them into the settings."""
    return ("env", *step.variables, *command) if step.variables else command


def split_variables(command: Sequence[str]) -> tuple[dict[str, str], Sequence[str]]:
    """The variables that `env` sets, and the rest."""
    pairs = list(takewhile(_ASSIGNMENT.fullmatch, command[1:])) if command[0] == "env" else []
    if not pairs or not (rest := command[1 + len(pairs) :]):
        return {}, command
    return {name: value for name, _, value in (pair.partition("=") for pair in pairs)}, rest


def options_left_out(survey: Survey, suite: Suite) -> list[str]:
    """Those that the Makefile gives to pytest and the suite does not. With them, more tests may run."""
    given = Suite(python_step(survey, suite.cwd).words).arguments_after("pytest") or ()
    is_pytest = Suite(tuple(split_variables(suite.command)[1])).arguments_after("pytest") is not None
    return [word for word in sort_arguments(given).unknown if is_pytest and word not in suite.command]


def left_out(survey: Survey, suite: Suite) -> str:
    """The project's own way to run these tests, if that prepares something which the suite's command does not."""
    if any(each.command[0] == "make" and each.cwd in upwards(suite.cwd) for each in survey.found):
        return ""
    languages, recipe = tested_by(survey, suite.command, suite.cwd), _nearest(survey, suite.cwd)
    if PYTHON in languages and re.search(r"(?m)^set_?env\b", survey.text(posixpath.join(suite.cwd, "tox.ini"))):
        return "tox"
    taken = python_step(survey, suite.cwd) if languages == {PYTHON} else None

    def is_missed(step: Step) -> bool:
        if step == taken and set(step.variables) <= set(suite.command):
            return False
        if known := known_program(step.words):
            return bool(known & languages) and not {*step.variables, *step.words} <= {*suite.command, "-v"}
        is_same = not step.variables and step.words == suite.command
        return not is_same and not runs_no_test(step.words, step.folder, survey.text)

    prepares = recipe.compiles or any(_PREPARES.match(" ".join(step.words)) for step in recipe.steps)
    return f"make {recipe.goal}" if prepares or not recipe.is_read or any(map(is_missed, recipe.steps)) else ""


def _nearest(survey: Survey, folder: str) -> Recipe:
    return next((recipe for above in upwards(folder) if (recipe := read(survey, above)).goal), Recipe())


def _runs_python_tests(step: Step, folder: str) -> bool:
    is_django = any(word.endswith("manage.py") for word in step.words)
    return step.folder == folder and PYTHON in known_program(step.words) and (not is_django or "test" in step.words)


@lru_cache(maxsize=16)
def _read(text: str, folder: str, overridden: frozenset[str]) -> Recipe:
    """Each runner asks, for each prompt and each verification. For the `overridden`, the person's values hold."""
    makefile = Makefile(text)
    for name in overridden:
        makefile.variables.pop(name, None)
    if not (goal := next((goal for goal in _GOALS if goal in makefile.prerequisites), "")):
        return Recipe()
    exports = _EXPORT.findall(text)
    # A bare `export` passes on all variables, also those of an included `.env`.
    names = makefile.variables if any(not line.strip() for line in exports) else " ".join(exports).split()
    names = [name for name in names if name.isidentifier() and name not in overridden]
    exported = [f"{name}={_expanded(makefile, f'$({name})')}" for name in names]
    needed = [goal]
    for target in needed:
        needed += [name for name in makefile.needs(target) if name in makefile.recipes and name not in needed]
    recipe = Recipe(goal, is_read=not makefile.includes, compiles=bool(_COMPILER.search(makefile.commands(needed))))
    for line in (line for target in makefile.steps([goal]) for line in makefile.recipes[target]):
        if (own := _FOR_ONE_TARGET.match(line)) and not re.search(r"=\S+ *[;&]", line):
            exported += [] if own[2] == "?" and own[1] in overridden else [f"{own[1]}={_expanded(makefile, own[3])}"]
            continue
        try:
            for step in _steps(_expanded(makefile, line.lstrip("@+-")), folder, exported):
                variables = tuple(each for each in step.variables if not _NOT_TAKEN.search(each))
                words = tuple(takewhile(lambda word: not re.match(r"\d?[<>]|.*[$`]", word), step.words))
                recipe.is_read &= (variables, words) == (step.variables, step.words)
                recipe.steps += [Step(step.folder, variables, words)] if words else []
        except ValueError:  # an open quotation
            recipe.is_read = False
    return recipe


def _steps(line: str, folder: str, exported: Sequence[str]) -> Iterator[Step]:
    """Make gives each line a shell of its own."""
    for words in shell_commands(line):
        rest = words[1:] if words[0] in ("env", "export") else words
        own = list(takewhile(_ASSIGNMENT.fullmatch, rest))
        rest = rest[len(own) :]
        # A variable such as `$(ARGS)` is there for the person to fill.
        rest[1:] = [
            word for last, word in pairwise(rest) if not _REFERENCE.fullmatch(word) or WITH_A_VALUE.fullmatch(last)
        ]
        if words[0] == "export":
            exported = [*exported, *own]
        elif rest[:1] == ["cd"]:
            folder = resolve(folder, rest[-1])
        elif rest:
            yield Step(folder, (*exported, *own), tuple(rest))


def _expanded(makefile: Makefile, text: str) -> str:
    """A variable stays as it is unless it has one value, which no condition guards."""

    def value(use: re.Match[str]) -> str:
        values = makefile.variables.get(use[1], ["make"] if use[1] == "MAKE" else [])
        return values[0] if len(values) == 1 and not re.match(r"ifn?(?:eq|def)\b", values[0]) else use[0]

    for _ in range(_MOST_ROUNDS):
        text = _REFERENCE.sub(value, text)[:10_000]
    return _INHERITED_PATH.sub("", _HERE.sub(".", text))
