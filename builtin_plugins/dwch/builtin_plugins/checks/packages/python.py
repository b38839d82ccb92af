"""The Python packages of a project, and the test files of each."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from dwch.builtin_plugins.checks.packages.folders import all_needed, folders_with, inside, is_aside, relative, upwards
from dwch.hookspecs import Survey

PYTEST_TABLES = {"pyproject.toml": "[tool.pytest", "setup.cfg": "[tool:pytest]", "tox.ini": "[pytest]"}
_PYTEST_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_MANIFESTS = ("setup.py", "requirements.txt", "Pipfile", *PYTEST_TABLES, *_PYTEST_FILES)
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "environment.yml")
_OTHER_LANGUAGES = ("package.json", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts")
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$|^(?:tests?/)?conftest\.py$")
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


def python_packages(survey: Survey) -> list[PythonPackage]:
    files, manifests = set(survey.files), folders_with(survey, *_MANIFESTS)
    # Beside another language, a stray script does not make a Python project.
    folders = {""} if "" in manifests or files.isdisjoint(_OTHER_LANGUAGES) else set()
    for folder in filter(None, manifests):
        outer = next((above for above in upwards(folder) if above in folders), None)
        has_lock = any(posixpath.join(folder, name) in files for name in _LOCKS)
        # `tests/requirements.txt` does not part the tests from the code.
        stands_alone = not is_aside(f"{folder}/") and (outer not in manifests or has_lock)
        if outer is None or stands_alone or not _runs_tests_of(survey, outer, folder):
            folders.add(folder)
    tests = _test_files(tuple(survey.files), frozenset(folders))
    tested = [folder for folder in tests if tests[folder]]
    needs = _needs(survey, manifests) if any(folders) else {}
    return [PythonPackage(each, list(tests[each]), inside(tested, each), all_needed(each, needs)) for each in tests]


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


def may_build(survey: Survey, folder: str, distribution: str) -> bool:
    """Whether a folder's package can have that name when it is installed. A `setup.py` may compute its name."""
    *tables, script = (
        survey.text(posixpath.join(folder, name)) for name in ("pyproject.toml", "setup.cfg", "setup.py")
    )
    names = [*_NAME.findall("\n".join(tables)), *_NAME_IN_SETUP.findall(script)]
    return _normal(distribution) in map(_normal, names) or bool(script and (not names or _COMPUTED_NAME.search(script)))


def _runs_tests_of(survey: Survey, outer: str, folder: str) -> bool:
    """pytest looks in every folder, unless `testpaths` names some."""
    settings = "\n".join(survey.text(posixpath.join(outer, name)) for name in (*PYTEST_TABLES, *_PYTEST_FILES))
    if not (named := _TEST_PATHS.search(settings)):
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
        words[folder] = set(map(_normal, re.findall(r"\w[\w.-]*", text)))
        for name in (*_NAME.findall(text)[:1], posixpath.basename(folder)):
            owners[_normal(name)].add(folder)
    return {folder: {owner for word in words[folder] for owner in owners.get(word, ())} for folder in folders}


def _normal(name: str) -> str:
    return re.sub(r"[_.-]+", "-", name).lower()
