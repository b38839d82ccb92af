"""Telling the commands that only lint, check types or build from those that may run a test."""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.definitions import makefiles
from dwch.builtin_plugins.checks.definitions.makefiles import Makefile
from dwch.builtin_plugins.checks.definitions.reach import program_name
from dwch.builtin_plugins.checks.packages.folders import resolve
from dwch.builtin_plugins.checks.packages.node import MANAGERS, table

_STATIC = lazy_regex(
    r"""(?: ruff | mypy | dmypy | (?:based)?pyright | ty | pyrefly | pylint | flake8 | pyflakes | pycodestyle | bandit
          | black | isort | codespell | compileall | py_compile | (?:python[\d.]*|py)\ -m\ build
          | tsc | tsgo | vue-tsc | svelte-check | eslint | oxlint | biome | prettier | stylelint | xo | standard
          | webpack | rollup | esbuild | tsup | (?:vite|next|nuxt|astro|ng|uv|poetry)\ build | next\ lint
          | node\ (?:--check|-c) | deno\ (?:check|lint|fmt)
          | cargo\ (?:\+\S+\ )?(?:build|check|clippy|fmt|doc) | rustc | rustfmt
          | go\ (?:build|vet|fmt) | gofmt | golangci-lint | staticcheck | dotnet\ (?:build|format|restore)
          | cc | cxx | c\+\+ | gcc | g\+\+ | clang(?:\+\+|-tidy|-format)? | cmake(?!.*test) | cppcheck | javac
          | rubocop | phpstan | phpcs | shellcheck | (?:ba)?sh\ -n | yamllint | markdownlint(?:-cli2)? )(?:\ .*)?
      | (?:mvnw?|gradlew?)(?:\ (?:-\S+|clean|validate|(?:test-)?compile\w*|assemble|classes))+""",
    re.VERBOSE | re.DOTALL,
)
# The jobs of these programs are known only by their names.
_STATIC_JOB = lazy_regex(
    r"""(?: tox | nox | hatch | just | task | rake | poe | invoke )
        (?:\ (?: run | r | p | -[qvp] | -[es] | --sessions? ))* \ (?:-e|--sessions?=)?
        (?: (?: lint(?:ers|ing)? | style | typ(?:es?|ing) | type-?check | format | fmt | docs
              | mypy | pyright | ruff | flake8 | pylint | rubocop )
            (?::(?!test)\w+)? (?:[,\ ]|$) )+""",
    re.VERBOSE,
)
_NO_VERDICT = lazy_regex(r"(?::|echo|printf|set|export|true|exit|mkdir|rm|rimraf|cp)(?: .*)?|\w+=\S*")
_LAUNCHER = lazy_regex(
    r"""(?: \w+=\S* | env | cross-env | exec | (?:python[\d.]*|py)(?:\ -\S+)*?\ -m(?!\ build\b)
          | (?:npx|bunx|uvx|(?:uv|poetry|pdm|pipenv)\ run|(?:npm|pnpm|yarn|bundle)\ exec)(?:\ -\S*)* )\ """,
    re.VERBOSE,
)
_HOOKS = lazy_regex(r"(?:pre-commit|prek) run\b")
_TEST_HOOK = lazy_regex(r"(?m)^[ -]*(?:entry: .*(?:test|\.sh|\.py)|id: (?!name-).*test)")
_SHELLS = ("sh", "bash", "zsh", "dash")
_MOST_STEPS = 200  # scripts can call each other in a circle


def runs_no_test(command: Sequence[str], folder: str, text: Callable[[str], str]) -> bool:
    """Whether each program that a command starts is known to test nothing. `text` reads a file of the project."""
    return all(is_followed for _, is_followed in steps(command, folder, text))


def steps(command: Sequence[str], folder: str, text: Callable[[str], str]) -> Iterator[tuple[list[str], bool]]:
    """What a command starts, except the tools that test nothing. Each comes with whether its own steps are known."""
    pending = [(list(command), folder)]
    for _ in range(_MOST_STEPS):
        if not pending:
            return
        words, folder = pending.pop()
        words = without_launchers(words)
        line = " ".join([program_name(words[0]), *words[1:]])
        if _STATIC.fullmatch(line) or _NO_VERDICT.fullmatch(line) or _STATIC_JOB.fullmatch(line):
            continue
        if _HOOKS.match(line) and not _TEST_HOOK.search(text(".pre-commit-config.yaml")):
            continue
        script = _script_behind(words, folder, text)
        is_followed = bool(script) and not re.search(r"\$\(|`", script)
        try:
            for step in shell_commands(script) if is_followed else ():
                if step[0] == "cd":
                    folder = resolve(folder, step[-1])
                else:
                    pending.append((step, folder))
        except ValueError:  # a quotation that goes on in the next line
            is_followed = False
        yield words, is_followed
    yield list(command), False


def without_launchers(words: list[str]) -> list[str]:
    while True:
        named = [words[0] if "=" in words[0] else program_name(words[0]), *words[1:]]
        if not (found := _LAUNCHER.match(" ".join(word.replace(" ", "_") for word in named))):
            return words
        words = words[found[0].count(" ") :]


def _script_behind(words: list[str], folder: str, text: Callable[[str], str]) -> str:
    """The lines of shell that a command runs, or nothing if that is not known."""

    def read(name: str) -> str:
        return text(resolve(folder, name))

    program, arguments = program_name(words[0]), words[1:]
    plain = [word for word in arguments if word not in ("-s", "--silent", "run", "run-script")]
    if any(re.match(r"--(?:workspace|recursive|filter|prefix)|-(?:r|ws?|F)$", word) for word in arguments):
        return ""  # it runs the scripts of other packages
    if program in MANAGERS and plain and (program, arguments[0]) != ("bun", "test"):
        scripts = table(read("package.json"), "scripts")
        if plain[0] in scripts:
            return "\n".join(scripts.get(f"{when}{plain[0]}", "") for when in ("pre", "", "post"))
        return "" if program == "npm" else shlex.join(plain)  # the other managers also start an installed program
    if program in ("make", "gmake"):
        goals = [word for word in plain if not re.fullmatch(r"-j\d*", word)]
        return _recipes(Makefile(next(filter(None, map(read, makefiles.NAMES)), "")), goals)
    if program in _SHELLS and arguments:
        return "".join(arguments[1:2]) if arguments[0] == "-c" else read(arguments[0])
    return read(words[0]) if posixpath.splitext(words[0])[1] == ".sh" else ""


def _recipes(makefile: Makefile, goals: Sequence[str]) -> str:
    """Nothing if a step may lie in another file, or in a rule with a pattern."""
    steps = makefile.steps(goals or [makefiles.DEFAULT_GOAL])
    needed = [*goals, *(name for step in steps for name in makefile.needs(step))]
    if not all(name in makefile.recipes or re.search(r"\.(?:o|c|cc|cpp|h)$", name) for name in needed):
        return ""
    return re.sub(r"(?m)^[@+-]+", "", makefile.commands([*steps, *needed]))


def shell_commands(script: str) -> Iterator[list[str]]:
    for line in script.replace("\r\n", "\n").replace("\\\n", " ").split("\n"):
        lexer = shlex.shlex(re.sub(r"\d?>&\d", "", line), posix=True, punctuation_chars=";&|")
        lexer.whitespace_split = True
        words: list[str] = []
        for word in (*lexer, ";"):
            if word.strip(";&|"):
                words.append(word)
            elif word and words:
                yield words
                words = []
