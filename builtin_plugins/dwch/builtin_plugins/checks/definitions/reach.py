"""Following commands to the scripts, the make targets and the package scripts that they run."""

import json
import ntpath
import os
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from dwch.builtin_plugins.checks.definitions import makefiles
from dwch.builtin_plugins.checks.definitions.makefiles import Makefile

Read = Callable[[Path], str | None]

_COMMENT = re.compile(r"(?:^|[ \t])#.*", re.MULTILINE)
_SEPARATOR = re.compile(r"[\n;&|)`{}]|(?<!\w)\(")  # after a word, a bracket begins a call in inline code
_BRACED = re.compile(r"\$\{(\w+)\}")
_COMPUTED = re.compile(r"\*|\$+\w+")
_WORD = re.compile(r"""[^\s"',=\[\]]+""")
_VARIABLE_FOLDER = re.compile(r"^[@+]+|^-(?=\./)|^\$\w+/")
# After one of these and its options comes a script.
_STARTS_A_SCRIPT = re.compile(
    r"(?:ba|z|da)?sh|pwsh|powershell|python[\d.]*|py|node|tsx|ts-node|deno|bun|ruby|perl|php|exec|run|entry:|run:"
)
_SHELL_PREFIXES = ("source", ".", "env", "time", "if", "then", "else", "do", "!")
# In these, a line that begins with a file's name does not run that file.
_NOT_SHELL = re.compile(r"\.(?:py|[cm]?[jt]s|rb|pl|php|json|ya?ml|toml|ini|cfg)")
_NAMES_A_CONFIG = re.compile(r"--config(?:-file)?|--rcfile|--require|--import|-[cp]")
_CONFIG = re.compile(r".*(?:\.(?:ini|cfg|toml|json|ya?ml|[cm]?[jt]s)|rc)")
_SHELL_SCRIPT = (".sh", ".bash", ".ps1", ".bat", ".cmd")
_PROGRAM_SUFFIX = re.compile(r"\.(?:exe|cmd|bat)$", re.IGNORECASE)
_RUN_PACKAGE_SCRIPTS = frozenset(
    ("npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna", "vp", "run-s", "run-p", "npm-run-all", "concurrently")
)
_LINT_STAGED = (".lintstagedrc", ".lintstagedrc.json", "lint-staged.config.js", "lint-staged.config.mjs")
# Programs that take their commands from a file.
_READS = {
    "pre-commit": (".pre-commit-config.yaml",),
    "prek": (".pre-commit-config.yaml", "prek.toml"),
    "lefthook": ("lefthook.yml", "lefthook.yaml", ".lefthook.yml"),
    "lint-staged": _LINT_STAGED,
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
}


class _Text(NamedTuple):
    """Commands, or a file that may hold some."""

    text: str
    folder: Path
    is_shell: bool = True


def program_name(word: str) -> str:
    return _PROGRAM_SUFFIX.sub("", ntpath.basename(word))


def package_table(text: str | None, key: str) -> dict[str, object]:
    try:
        table = json.loads(text or "")[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}


class Reach:
    """All that some commands run. It errs towards more: a name counts in every package of a workspace."""

    def __init__(self, read: Read, folders: Sequence[Path]) -> None:
        """`folders` are those whose `package.json` and Makefile matter. The first is the project."""
        self._read = read
        self._folders = folders
        self._pending: list[_Text] = []
        self._followed: set[_Text] = set()
        self._makefiles: dict[Path, Path] = {folder / name: folder for folder in folders for name in makefiles.NAMES}
        self._scripts: set[str] = set()
        self._script_patterns: set[str] = set()
        self.files: set[Path] = set()
        self.globs: set[Path] = set()
        """They stand for the scripts whose names a shell computes."""
        self.commands: list[str] = []
        """The recipes and package scripts, besides the commands that it was given."""
        self.tools: set[str] = set()
        self.goals: set[str] = set()
        self.make_variables: set[str] = set()

    def follow(self, commands: Iterable[tuple[str, Path]], files: Iterable[Path] = ()) -> None:
        """Each command comes with the folder in which it starts."""
        self._pending += (_Text(*command) for command in commands)
        self.commands += (each.text for each in self._pending)
        for file in files:
            self._add_file(file)
        while fresh := [each for each in dict.fromkeys(self._pending) if each not in self._followed]:
            self._followed.update(fresh)
            self._pending = []
            for text, folder, is_shell in fresh:
                for command in _SEPARATOR.split(_BRACED.sub(r"$\1", _COMMENT.sub("", text.replace("\\\n", " ")))):
                    words = [_VARIABLE_FOLDER.sub("", word) for word in _WORD.findall(command)]
                    self._follow_words(words, folder, expects_script=is_shell)
            from_files = len(self._pending)
            self._open_packages()
            self._open_makefiles()
            self.commands += (each.text for each in self._pending[from_files:])

    def is_makefile(self, file: Path) -> bool:
        return file in self._makefiles

    def runs_script(self, name: str) -> bool:
        """Whether a script of a `package.json` runs, by its own name or before or after another."""
        names = (name, name.removeprefix("pre"), name.removeprefix("post"))
        matches = (fnmatchcase(name, pattern) for pattern in self._script_patterns)
        return not self._scripts.isdisjoint(names) or any(matches)

    def _follow_words(self, words: list[str], folder: Path, *, expects_script: bool) -> None:
        names = list(map(program_name, words))
        self.tools.update(names)
        for index, (word, name) in enumerate(zip(words, names, strict=True)):
            previous = words[index - 1] if index else ""
            if name in _RUN_PACKAGE_SCRIPTS or word.startswith("npm:"):
                scripts = [each.removeprefix("npm:") for each in words[index:] if each[:1].isalpha()]
                self._scripts.update(scripts)
                self._script_patterns.update(each for each in scripts if "*" in each)
            elif name in ("make", "gmake"):
                self._follow_make(words[index + 1 :], folder)
            if expects_script or previous in ("npx", "uvx") or name == "lefthook":
                for config in _READS.get(name, ()):
                    self._add_named(config, folder)
            if _COMPUTED.search(word):
                if (expects_script or words[0] == "for") and re.search(r"\w", glob := _COMPUTED.sub("*", word)):
                    self.globs.update(_join(base, glob.lstrip("/")) for base in (folder, self._folders[0]))
            elif previous == "-m" and expects_script:
                self._add_named(word.replace(".", "/") + ".py", folder)
            elif _is_script(word, previous, expects_script):
                self._add_named(word, folder)
            is_option = word.startswith("-") and word != "--test"
            is_setting = word.isupper() or previous.isupper()  # as in `CI=1 ./check`
            expects_script &= is_option or is_setting or word in _SHELL_PREFIXES
            expects_script |= bool(_STARTS_A_SCRIPT.fullmatch(name))

    def _follow_make(self, arguments: list[str], folder: Path) -> None:
        goals = []
        for previous, word in zip(["", *arguments], arguments, strict=False):
            if previous in ("-C", "--directory"):
                self._makefiles |= {_join(folder, f"{word}/{name}"): _join(folder, word) for name in makefiles.NAMES}
            elif previous in ("-f", "--file"):
                self._makefiles[_join(folder, word)] = folder
            elif word[:1].isalpha():
                goals.append(word)
        self.goals.update(goals or [makefiles.DEFAULT_GOAL])

    def _add_named(self, word: str, folder: Path) -> None:
        for base in (folder, self._folders[0]):
            for suffix in ("", ".cmd", ".bat"):  # Windows adds those
                self._add_file(_join(base, word.replace("\\", "/").lstrip("/") + suffix))
        if os.path.isabs(word):
            self._add_file(Path(word))

    def _add_file(self, file: Path) -> None:
        if file not in self.files and (text := self._read(file)) is not None:
            self.files |= {file, Path(os.path.realpath(file))}
            self._pending.append(_Text(text, file.parent, not _NOT_SHELL.fullmatch(file.suffix)))

    def _open_packages(self) -> None:
        for folder in self._folders:
            text = self._read(folder / "package.json")
            run = [line for name, line in package_table(text, "scripts").items() if self.runs_script(name)]
            run += package_table(text, "lint-staged").values() if "lint-staged" in self.tools else ()
            self._pending += (_Text(str(line), folder) for line in run)

    def _open_makefiles(self) -> None:
        pending = list(self._makefiles.items()) if self.goals else []
        for file, folder in pending:
            makefile = Makefile(self._read(file) or "")
            self.goals.update(name for step in makefile.steps(self.goals) for name in makefile.steps([step]))
            self.make_variables |= makefile.used(self.goals)
            self._pending.append(_Text(makefile.commands(self.goals), folder))
            for included in (_join(folder, name) for name in makefile.includes):
                pending += [] if included in self._makefiles else [(included, folder)]
                self._makefiles[included] = folder


def _is_script(word: str, previous: str, expected: bool) -> bool:
    is_config = _NAMES_A_CONFIG.fullmatch(previous) and _CONFIG.fullmatch(word)
    return bool(is_config) or word.endswith(_SHELL_SCRIPT) or (expected and not word.startswith("-"))


def _join(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / name))
