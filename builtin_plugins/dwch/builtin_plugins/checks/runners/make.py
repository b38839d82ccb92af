"""`make test` or `make check`, unless other runners have found the tests of the same code."""

from collections.abc import Iterator

from dwch.builtin_plugins.checks.definitions import makefiles
from dwch.builtin_plugins.checks.packages import recipes
from dwch.builtin_plugins.checks.packages.folders import folders_with, inside, is_ours, upwards
from dwch.builtin_plugins.checks.packages.languages import (
    ALL,
    JAVASCRIPT,
    PYTHON,
    C,
    known_program,
    language_of,
    tested_by,
)
from dwch.hookspecs import Suite, Survey, TestRunner


def _detect(survey: Survey) -> Iterator[Suite]:
    taken: set[str] = set()
    for folder in folders_with(survey, *makefiles.NAMES):
        if not taken.isdisjoint(upwards(folder)) or not (recipe := recipes.read(survey, folder)).goal:
            continue
        if all(each.cwd not in upwards(folder) for each in survey.found) or _tests_other_code(survey, folder, recipe):
            taken.add(folder)
            yield Suite(("make", recipe.goal), folder)


def _tests_other_code(survey: Survey, folder: str, recipe: recipes.Recipe) -> bool:
    """A few files in another language are no reason to run the same tests again, in tox or in a container."""
    tested = {language for suite in survey.found for language in tested_by(survey, suite.command, suite.cwd)}
    reach = {language for step in recipe.steps for language in tested_by(survey, step.words, step.folder)}
    if recipe.steps and reach <= tested and not recipe.compiles:
        return False
    paths = inside(survey.files, folder)
    untested = ALL - tested - {JAVASCRIPT}  # a site can have very many scripts
    other = [path for path in paths if language_of(path) in untested and is_ours(survey, path)]
    known = {language for step in recipe.steps for language in known_program(step.words)}
    if recipe.compiles and (C in map(language_of, other) or PYTHON in known - tested):
        return True
    return bool(other) and len(other) >= sum(language_of(path) in tested for path in paths)


RUNNER = TestRunner("make", _detect, order=900)
