"""Which language a file of code has, and which languages a command can test."""

import re
from collections.abc import Sequence

from dwch.builtin_plugins.checks.definitions.reach import program_name
from dwch.builtin_plugins.checks.suites.static_tools import steps, without_launchers
from dwch.hookspecs import Survey

PYTHON, JAVASCRIPT, C = "Python", "JavaScript or TypeScript", "C or C++"
JVM, DOTNET = "JVM", ".NET"
_SUFFIXES = {
    PYTHON: "py",
    JAVASCRIPT: "js jsx mjs cjs ts tsx mts cts vue svelte",
    C: "c h cc cpp cxx hpp",
    "shell": "sh bash",
    JVM: "java kt scala groovy",
    DOTNET: "cs fs vb",
    "Go": "go",
    "Rust": "rs",
    "Ruby": "rb",
    "PHP": "php",
    "Perl": "pl pm",
    "Swift": "swift",
    "Dart": "dart",
    "Elixir": "ex exs",
    "Lua": "lua",
    "Haskell": "hs",
    "Zig": "zig",
    "R": "R",
}
_LANGUAGES = {f".{suffix}": language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
ALL = frozenset(_SUFFIXES)
# Cargo and Go build the C that they use. Python's tests would load an old build of it.
_PROGRAMS = {
    r"(?:coverage run .*)?(?:pytest|py\.test|unittest|manage\.py)|python[\d.]* \S*manage\.py": {PYTHON},
    r"jest|vitest|mocha|ava|tap|jasmine|react-scripts|node(?: \S+)* --test": {JAVASCRIPT},
    r"cargo": {"Rust", C},
    r"go": {"Go", C},
    r"mvnw?|gradlew?": {JVM},
    r"dotnet": {DOTNET},
}


def language_of(path: str) -> str:
    """It is empty for a file that is not code."""
    return _LANGUAGES.get(path[path.rfind(".") :], "")


def tested_by(survey: Survey, command: Sequence[str], folder: str) -> set[str]:
    """A program that dwch does not know, such as the project's own script, may test any language."""
    programs = (words for words, is_followed in steps(command, folder, survey.text) if not is_followed)
    return {language for words in programs for language in known_program(words) or ALL}


def known_program(words: Sequence[str]) -> set[str]:
    """The languages that it tests, or none if it is no test program that dwch knows."""
    program, *arguments = without_launchers(list(words))
    line = " ".join([program_name(program), *arguments])
    return next((found for pattern, found in _PROGRAMS.items() if re.match(f"(?:{pattern})(?: |$)", line)), set())
