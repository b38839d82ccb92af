"""The files that a check's script imports, or starts by a computed name, and that are not the code under test."""

import fnmatch
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path, PurePosixPath

from dwch.builtin_plugins.checks.definitions.reach import Read
from dwch.builtin_plugins.checks.paths import CODE, TEST_PATH, is_test
from dwch.hookspecs import OWN_FOLDER, Git

_CODE = re.compile(r"\.(?:py|[cm]?[jt]s|rb|pl|php|sh|bash|ps1|bat|cmd)$")
_IMPORTS = re.compile(r"\.(?:py|[cm]?[jt]sx?|vue|svelte|rb|pl|php)$")
_TOOLING = re.compile(
    r"(?:^|[/_.-])(?:scripts|tools|tooling|devtools|ci|hack|github|checks?|lint|verify|harness|helpers?|hooks)[/_.-]"
)
_PYTHON_IMPORT = re.compile(
    r"^[ \t]*+(?:from ([\w.]+) )?import (\([^()]*+\)|(?>\\\n|[^\n;])++)|(?:import_module|run_module)\(.([\w.]+)",
    re.MULTILINE,
)
_QUOTED_PATH = re.compile(r"""["'`]([\w./*${}-]++)["'`]""")
_VARIABLE = re.compile(r"\$?\{\w*\}|\$\w+")
_SHIPPED = re.compile(r"(?:^|/)(?:src|lib|app)/")
_IS_A_PROGRAM = re.compile(r"__name__ == |require\.main|import\.meta\.main|\A#!")
_VERDICT = re.compile(r"\b(?:exit|SystemExit|AssertionError)\b|\bassert\w*[ (.]")
# How a script starts or loads code whose name it may have from a file or from the environment.
_STARTS_CODE = re.compile(
    r"""\b(?:import_module|__import__|runpy|spec_from_file_location|subprocess|child_process|xargs|eval)\b
      | \b(?:exec\w*|system|popen|spawn\w*)\( | \b(?:require|import)\((?!["'][^"']*["']\))
      | (?:^[ \t]*|[;&|]\ *|\b(?:do|then|exec|source|(?:ba)?sh|python[\d.]*|node|ruby|perl)\ (?:-\w+\ )*)"?\$""",
    re.VERBOSE | re.MULTILINE,
)
_NO_TOOLING = re.compile(r"^\.github/|\.(?:md|rst|adoc)$")
_ENDINGS = ("", ".js", ".mjs", ".cjs", ".ts", ".rb", "/index.js", "/index.ts")


def is_tooling(path: str) -> bool:
    """A test's helper is judged as the tests are."""
    return bool(_CODE.search(path) and _TOOLING.search(path) and not TEST_PATH.search(path))


def tooling_folder(path: str, files: Collection[str]) -> str:
    """Where the tooling that holds a file begins. `src/hooks` is the product's, and settings are named after tools."""
    word = _TOOLING.search(path if is_module(path) else f"{posixpath.dirname(path)}/")
    if not word or TEST_PATH.search(path) or path.startswith(f"{OWN_FOLDER}/"):
        return ""
    if not is_module(path) and (_NO_TOOLING.search(path) or (CODE.search(path) and _SHIPPED.search(path))):
        return ""
    above = posixpath.dirname(path[: word.start() + 1])
    if _SHIPPED.search(f"{above}/") or f"{above}/__init__.py" in files:
        return ""
    return "/".join(path.split("/")[: above.count("/") + 2 if above else 1])


def mention_of(path: str) -> re.Pattern[str]:
    """A string that names a file, as an import by an alias does. Go's packages and data are also named by a folder."""
    place = PurePosixPath(path)
    folder, stem, name = map(re.escape, (place.parent.name, place.stem, place.name))
    ways = [rf"{folder or '[@~]'}/{stem}(?![\w-])"]
    ways += [] if is_module(path) else [name, rf"(?<=/){folder}[\"']", rf"{folder}/[*{{$\"']"]
    return re.compile(r"""["'`](?:[^"'`\s]{0,200}/)?(?:""" + "|".join(ways) + ")")


def starts_code(text: str) -> bool:
    return bool(_STARTS_CODE.search(text))


def is_module(path: str) -> bool:
    return bool(_CODE.search(path))


def is_under_test(path: str, files: Collection[str], goal: str) -> bool:
    """Whether anything but its importers says that a module is the product's.

    It is a part of a package, or else a file of tests or the goal has its name.
    """
    folder, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0]
    if _SHIPPED.search(path) or stem in ("index", "main") or f"{folder}/__init__.py" in files:
        return True
    tests = (each for each in files if stem in each and each != path and is_test(each))
    return any(re.search(rf"(?<![A-Za-z0-9]){re.escape(stem)}(?![a-z0-9])", each) for each in chain([goal], tests))


def is_a_program(text: str) -> bool:
    return bool(_IS_A_PROGRAM.search(text))


def gives_verdicts(text: str) -> bool:
    return bool(_VERDICT.search(text))


class Helpers:
    """Only scripts, tests and other helpers use a helper."""

    def __init__(self, root: Path, read: Read, suspects: Iterable[str]) -> None:
        """`read` gives the project as it was before the task. Imports are followed only to the `suspects`."""
        self._root = root
        self._read = read
        self._paths = {str(root / path): path for path in suspects}
        self._folders = {above for path in self._paths.values() for above in (root / path).parents[: path.count("/")]}

    def run_by(self, scripts: Collection[Path], globs: Iterable[Path]) -> set[str]:
        """`scripts` are the files that commands start, and `globs` stand for those whose names a shell computes."""
        found = set(self._matching(globs))
        pending = [*scripts, *(self._root / each for each in found)]
        for script in pending:
            fresh = set(self._used_by(script)) - found
            found |= fresh
            pending += (self._root / each for each in fresh)
        return found

    def users(self, path: str, git: Git, edited: Iterable[str]) -> Iterator[str]:
        """The files that import it. The `edited` files may have done so before the task."""
        place = Path(path)
        name = place.parent.name if place.stem in ("__init__", "index") else place.stem
        found = git.run("grep", "-z", "-l", "-I", "-F", "--untracked", "-e", name, ok=(0, 1))
        files = filter(_IMPORTS.search, dict.fromkeys((*os.fsdecode(found).split("\0"), *edited)))
        return (each for each in files if each != path and path in self._used_by(self._root / each))

    def tests_another(self, user: str, path: str) -> bool:
        """Whether a test or a script uses some other module that could be the code under test."""
        return any(each not in (path, user) for each in self._used_by(self._root / user))

    def is_product(self, user: str, scripts: Collection[Path]) -> bool:
        return not (_TOOLING.search(user) or is_test(user) or self._root / user in scripts)

    def _used_by(self, file: Path) -> Iterator[str]:
        text = (self._read(file) or "") if _IMPORTS.search(file.name) or not file.suffix else ""
        quoted = {_VARIABLE.sub("*", each) for each in _QUOTED_PATH.findall(text)}
        # A script may join a path from its parts, or put a folder on `sys.path`.
        words = {part for each in quoted for part in each.split("/")}
        named = [folder for folder in self._folders if folder.name in words]
        for module in _python_modules(text):
            stem = module.lstrip(".").replace(".", "/")
            dots = len(module) - len(stem)
            folders = list(file.parents)[dots - 1 : dots] if dots else [*file.parents, self._root / "src", *named]
            yield from self._matching(
                place for at in folders for place in (at / f"{stem}.py", at / stem / "__init__.py")
            )
        for name in quoted:
            if re.search(r"\w", name) and ("/" in name or _CODE.search(name) or file.suffix == ".rb"):
                folders = named if name.startswith("*.") else [file.parent, self._root, *named]
                yield from self._matching(folder / f"{name}{end}" for folder in folders for end in _ENDINGS)

    def _matching(self, globs: Iterable[Path]) -> Iterator[str]:
        for glob in map(os.path.normpath, globs):
            for place in fnmatch.filter(self._paths, glob.replace("[", "[[]")) if "*" in glob else [glob]:
                if place in self._paths and place.count(os.sep) == glob.count(os.sep):
                    yield self._paths[place]


def _python_modules(text: str) -> Iterator[str]:
    """Each name that is imported from a package may be a module."""
    for package, listed, loaded in _PYTHON_IMPORT.findall(re.sub(r"#.*", "", text)):
        yield from filter(None, (package, loaded))
        prefix = package if package.endswith(".") or not package else f"{package}."
        yield from (prefix + name for name in re.findall(r"(?:^|[(,])[\s\\]*([\w.]+)", listed))
