"""The Python packages of a project, and the test files of each."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from dwch.builtin_plugins.checks.packages.folders import (
    all_needed,
    folders_with,
    inside,
    is_aside,
    is_ours,
    relative,
    upwards,
)
from dwch.hookspecs import Survey

PYTEST_TABLES = {"pyproject.toml": "[tool.pytest", "setup.cfg": "[tool:pytest]", "tox.ini": "[pytest]"}
_PYTEST_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_MANIFESTS = ("setup.py", "requirements.txt", "Pipfile", *PYTEST_TABLES, *_PYTEST_FILES)
REQUIREMENTS = re.compile(r"(?:[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.(?:txt|in)")
NEEDS_PYTEST = re.compile(r"^(?:from pytest|import pytest|(?:async )?def test|class Test\w*:)", re.MULTILINE)
PLAIN_NAMES = ("tests.py", "test.py")
"""pytest does not look for these, and they may also be modules of the product or scripts."""
_AMONG_TESTS = re.compile(r"(?:^|/)tests?/.+/tests\.py$")  # a project may have hundreds, so these are not read
_HOLDS_TESTS = re.compile(r"^def test\w+\(\)|^ +(?:async )?def test\w+\(self", re.MULTILINE)
_READS_ARGUMENTS = re.compile(r"^[\w(].*(?:\bparse_\w*args\(|\bsys\.argv\b|\binput\()", re.MULTILINE)
LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "environment.yml")
_OTHER_LANGUAGES = ("package.json", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts")
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests?)\.py$|^(?:tests?/)?conftest\.py$")
_TOP_CODE = re.compile(r"(?:src/)?(?:\w+|(?!tests?/)\w+/__init__|(?:app|api|server|backend)/\w+)\.py")
_TEST_PATHS = re.compile(r"^testpaths *=(.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_NAME = re.compile(r"""^\s*name *= *["']?([\w.-]+)""", re.MULTILINE)
_COMPUTED_NAME = re.compile(r"\bname *= *\w")
_NAME_IN_SETUP = re.compile(r"""\bname *= *["']([\w.-]+)["']""")


@dataclass(frozen=True)
class PythonPackage:
    folder: str
    tests: list[str]
    """Its test files. They are relative to the folder, as `apart` is."""
    apart: list[str]
    """The packages inside it that run their own tests."""
    depends_on: tuple[str, ...]
    for_django: tuple[str, ...] = ()
    """The test files that `manage.py test` runs instead."""


def python_packages(survey: Survey) -> list[PythonPackage]:
    files, manifests = set(survey.files), folders_with(survey, *_MANIFESTS)
    folders = {""} if "" in manifests or files.isdisjoint(_OTHER_LANGUAGES) else set()
    for folder in filter(None, manifests):
        outer = next((above for above in upwards(folder) if above in folders), None)
        has_lock = any(posixpath.join(folder, name) in files for name in LOCKS)
        # `tests/requirements.txt` does not part the tests from the code.
        stands_alone = not is_aside(f"{folder}/") and (outer not in manifests or has_lock)
        if outer is None or stands_alone or not _runs_tests_of(survey, outer, folder):
            folders.add(folder)
    for folder in () if "" in folders else _without_manifest(survey):
        folders |= {folder} if folders.isdisjoint(upwards(folder)) else set()
    tests = {
        folder: [path for path in paths if _holds_tests(survey, folder, path)]
        for folder, paths in _test_files(tuple(survey.files), frozenset(folders)).items()
    }
    tested = [folder for folder in tests if tests[folder]]
    needs = _needs(survey, manifests) if any(folders) else {}
    return [PythonPackage(each, tests[each], inside(tested, each), all_needed(each, needs)) for each in tests]


def _without_manifest(survey: Survey) -> list[str]:
    """Beside another language, a stray script makes no Python package. Requirements do, and so does tested code."""
    paths = [path for path in survey.files if path.endswith((".py", ".txt", ".in"))]
    lists = (path for path in paths if "requirements" in path and is_ours(survey, path))
    folders = {at for path in lists for at in upwards(path) if REQUIREMENTS.fullmatch(relative(path, at) or "")}
    folders.update(folders_with(survey, *LOCKS))
    tests = {path for path in paths if _TEST_FILE.search(path)}
    has_code = any(_TOP_CODE.fullmatch(path) for path in paths if path not in tests)
    has_tests = any("/" not in path or path.startswith(("tests/", "test/")) for path in tests)
    return [""] if has_code and has_tests else sorted(each for each in folders if not each.endswith("requirements"))


def _holds_tests(survey: Survey, folder: str, path: str) -> bool:
    if posixpath.basename(path) not in PLAIN_NAMES:
        return True
    is_an_example = is_aside(re.sub(r"\btests?/", "", path))
    path = posixpath.join(folder, path)
    if is_an_example or _AMONG_TESTS.search(path):
        return not is_an_example
    return bool(_HOLDS_TESTS.search(survey.text(path))) and not is_a_script(survey, path)


def is_a_script(survey: Survey, path: str) -> bool:
    """To import such a file would run it. A `test.py` is often one, so it needs a named test and an assertion."""
    if _AMONG_TESTS.search(path):
        return False
    text = survey.text(path)
    is_doubtful = posixpath.basename(path) == "test.py" and not (_HOLDS_TESTS.search(text) and "assert" in text)
    return is_doubtful or bool(_READS_ARGUMENTS.search(text))


@lru_cache(maxsize=2)
def _test_files(files: tuple[str, ...], folders: frozenset[str]) -> dict[str, list[str]]:
    """By package. Each runner of Python asks, for each prompt and each verification."""
    held: dict[str | None, list[str]] = defaultdict(list)
    for path in (path for path in files if path.endswith(".py") and "test" in path[path.rfind("/") + 1 :]):
        held[next((above for above in upwards(path) if above in folders), None)].append(path)
    return {folder: list(filter(_TEST_FILE.search, inside(held[folder], folder))) for folder in sorted(folders)}


def is_configured(survey: Survey, folder: str) -> bool:
    """Whether a folder has settings for pytest."""
    has_table = any(table in survey.text(posixpath.join(folder, name)) for name, table in PYTEST_TABLES.items())
    return has_table or any(posixpath.join(folder, name) in survey.files for name in _PYTEST_FILES)


def pytest_settings(survey: Survey, folder: str) -> str:
    """A shared file counts from pytest's table to the next tool's."""
    parts = [survey.text(posixpath.join(folder, name)) for name in _PYTEST_FILES]
    for name, table in PYTEST_TABLES.items():
        parts += (each.partition("\n[")[0] for each in survey.text(posixpath.join(folder, name)).split(table)[1:])
    return "\n".join(parts)


def import_root(files: Collection[str], folder: str, path: str) -> str:
    """The folder from which unittest would find a file. Both are relative to `folder`."""
    root = posixpath.dirname(path)
    while root and posixpath.join(folder, root, "__init__.py") in files:
        root = posixpath.dirname(root)
    return root or "."


def may_build(survey: Survey, folder: str, distribution: str) -> bool:
    """Whether a folder's package can have that name when it is installed. A `setup.py` may compute its name."""
    *tables, script = (
        survey.text(posixpath.join(folder, name)) for name in ("pyproject.toml", "setup.cfg", "setup.py")
    )
    names = [*_NAME.findall("\n".join(tables)), *_NAME_IN_SETUP.findall(script)]
    return normal(distribution) in map(normal, names) or bool(script and (not names or _COMPUTED_NAME.search(script)))


def _runs_tests_of(survey: Survey, outer: str, folder: str) -> bool:
    """pytest looks in every folder, unless `testpaths` names some."""
    if not (named := _TEST_PATHS.search(pytest_settings(survey, outer))):
        return is_aside(f"{folder}/") or not is_configured(survey, folder)
    own = f"{relative(folder, outer)}/"
    starts = (
        f"{path.partition('*')[0].removeprefix('./').rstrip('/')}/" for path in re.findall(r"[\w./*-]+", named[1])
    )
    return any(own.startswith(start) or start.startswith(own) for start in starts)


def _needs(survey: Survey, folders: list[str]) -> dict[str, set[str]]:
    """A package needs each one whose name or folder its manifests mention."""
    words, owners = {}, defaultdict(set)
    for folder in folders:
        text = "\n".join(survey.text(posixpath.join(folder, name)) for name in _MANIFESTS)
        words[folder] = set(map(normal, re.findall(r"\w[\w.-]*", text)))
        for name in (*_NAME.findall(text)[:1], posixpath.basename(folder)):
            owners[normal(name)].add(folder)
    return {folder: {owner for word in words[folder] for owner in owners.get(word, ())} for folder in folders}


def normal(name: str) -> str:
    return re.sub(r"[_.-]+", "-", name).lower()
