"""The Django sites of a project, and the files of tests that `manage.py test` runs in each."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from dwch.builtin_plugins.checks.packages import recipes
from dwch.builtin_plugins.checks.packages.folders import folders_with, inside, is_ours, upwards
from dwch.builtin_plugins.checks.packages.python import PythonPackage, pytest_settings, python_packages
from dwch.hookspecs import Survey

_TEST_FILE = re.compile(r"(?:^|/)test[^/]*\.py$")
_TEST_CASE = re.compile(r"^class \w+\((?!object\))(?s:.*?)\bdef test", re.MULTILINE)
_PLAIN_TEST = re.compile(r"^(?:(?:async )?def test|class Test\w*:)", re.MULTILINE)
_GIVES_SETTINGS = re.compile(r"DJANGO_SETTINGS_MODULE|--ds\b|django\.setup\(|settings\.configure\(")


def sites(survey: Survey) -> Iterator[tuple[str, list[str]]]:
    """The folder of a `manage.py`, and the files with test cases, relative to that folder."""
    folders = folders_with(survey, "manage.py")
    for folder in folders:
        if "django" not in survey.text(posixpath.join(folder, "manage.py")).lower() or _uses_pytest(survey, folder):
            continue
        paths = (path for path in survey.files if path.endswith(".py") and _TEST_FILE.search(path))
        own = (path for path in paths if next((each for each in upwards(path) if each in folders), None) == folder)
        ours = (path for path in own if is_ours(replace(survey, everywhere=True), path))
        if tests := inside((path for path in ours if _TEST_CASE.search(survey.text(path))), folder):
            yield folder, tests


def beside_django(survey: Survey) -> Iterator[PythonPackage]:
    """The Python packages, each with the tests that Django leaves to another runner."""
    paths = (posixpath.join(folder, path) for folder, tests in sites(survey) for path in tests)
    taken = [path for path in paths if not _PLAIN_TEST.search(survey.text(path))]
    for package in python_packages(survey):
        own = set(inside(taken, package.folder)).intersection(package.tests)
        tests = [path for path in package.tests if path not in own]
        if not own or any("def test" in survey.text(posixpath.join(package.folder, path)) for path in tests):
            yield replace(package, tests=tests, for_django=tuple(sorted(own)))


def _uses_pytest(survey: Survey, folder: str) -> bool:
    """Without Django's settings, pytest fails or skips those tests, whatever the code does."""
    for above in upwards(folder):
        conftests = (survey.text(posixpath.join(above, name)) for name in ("conftest.py", "tests/conftest.py"))
        settings = pytest_settings(survey, above)
        step = recipes.python_step(survey, above)
        is_pytest = any(word.endswith("pytest") for word in step.words)
        if _GIVES_SETTINGS.search(" ".join([settings, *conftests, *((*step.variables, *step.words) * is_pytest)])):
            return True
    return False
