"""`python manage.py test`, for a Django site that has not set up pytest. It reports as unittest does."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from dwch.builtin_plugins.checks.packages import recipes
from dwch.builtin_plugins.checks.packages.django import sites
from dwch.builtin_plugins.checks.packages.folders import upwards
from dwch.builtin_plugins.checks.packages.python import import_root, python_packages
from dwch.builtin_plugins.checks.runners import python_events
from dwch.builtin_plugins.checks.runners.python_related import related
from dwch.hookspecs import CONFIG_FILE, Cache, DwchError, Launch, Ran, Suite, SuiteResult, SuiteRun, Survey, TestRunner

_SETS_UP = re.compile(r"--(?:settings|configuration|pythonpath|exclude-tag|testrunner)[= ]\S+|--keepdb\b")
# Without `--noinput`, Django asks before it deletes a test database that exists, and finds nothing to read.
_ASKS_TO_DELETE = re.compile(r"Type 'yes' (?:if you would like to try deleting|to delete)(?s:.*)\bEOFError\b")
# Django says "Creating" before it connects, so only a later step shows that it has made the database.
_DATABASE_STEP = re.compile(r"(Destroying|Preserving) test database for|System check identified|commands.migrate\.py")
# By folder, whether dwch's own run has left a test database, as a crash or a faulty migration does.
_LEFT_BEHIND = "django-left-behind-1"


def _detect(survey: Survey) -> Iterator[Suite]:
    for folder, tests in sites(survey):
        labels = _labels(survey, folder, tests)
        step = next((each for at in upwards(folder) if (each := recipes.python_step(survey, at)).words), None)
        step = step or recipes.Step(folder, (), ())
        options = shlex.split(" ".join(_SETS_UP.findall(shlex.join(step.words))))
        command = recipes.with_variables(step, "python", "manage.py", "test", *options, *labels)
        packages = {package.folder: package for package in python_packages(survey)}
        outer = next((packages[above] for above in upwards(folder) if above in packages), None)
        needs = (outer.folder, *outer.depends_on) if outer else ()
        yield Suite(command, folder, depends_on=tuple(each for each in needs if each != folder))


def _labels(survey: Survey, folder: str, tests: list[str]) -> list[str]:
    """Django passes in silence over a folder that has no `__init__.py`. An app must load under its installed name."""
    files, labels = set(survey.files), set()
    for path in tests:
        if (root := import_root(files, folder, path)) != ".":
            settings = (survey.text(each) for each in files if "settings" in each and each.endswith(".py"))
            is_dotted = "/" in root or any(re.search(rf"""["']{re.escape(root)}[."']""", text) for text in settings)
            labels.add(path.removesuffix(".py").replace("/", ".") if is_dotted else root)
    return [".", *sorted(labels)] if labels else []


def _script(suite: Suite) -> int | None:
    """Where `manage.py` stands in a command such as `uv run python manage.py test`."""
    names = [posixpath.basename(word) for word in suite.command]
    for index in range(1, len(names)):
        if names[index : index + 2] == ["manage.py", "test"] and names[index - 1].startswith("python"):
            return index
    return None


def _recognises(_: Survey, suite: Suite) -> bool:
    """Nothing can be injected into a container."""
    return _script(suite) is not None and {"docker", "docker-compose", "podman"}.isdisjoint(suite.command)


def _prepare(run: SuiteRun) -> Launch:
    command = list(run.suite.command)
    if "." in command:  # before the task, some of the `_labels` may not have existed
        start = command.index(".") + 1
        command[start:] = [word for word in command[start:] if not _is_gone(run, word)]
    index, cache = _script(run.suite), run.harness.find(Cache)
    if cache and any(cache.get(_LEFT_BEHIND, [run.suite.cwd]).values()):
        command.append("--noinput")
    return python_events.launch(run, (*command[:index], "-m", "dwch_injected.django_main", *command[index:]))


def _is_gone(run: SuiteRun, label: str) -> bool:
    path = run.folder / label.replace(".", "/")
    is_tests = re.fullmatch(r"(?:\w+\.)*test\w*", label)
    return bool(is_tests) and not path.is_dir() and not path.with_suffix(".py").exists()


def _parse(run: SuiteRun, ran: Ran) -> SuiteResult | None:
    if ran.code and _ASKS_TO_DELETE.search(ran.output):
        raise DwchError(
            "Django's test database exists already, and the tests would delete it",
            hint=f"to keep it, list `python manage.py test --keepdb` in verify.commands in {CONFIG_FILE}; "
            "if you do not need it, delete it yourself",
        )
    if (cache := run.harness.find(Cache)) and (steps := _DATABASE_STEP.findall(ran.output)):
        is_left = (
            not any(steps) and "Creating test database" in ran.output and "in get_new_connection" not in ran.output
        )
        if is_left or not run.harness.in_worktree:  # a copy of the project may have a database of its own
            cache.put(_LEFT_BEHIND, {run.suite.cwd: b"yes" if is_left else b""})
    return python_events.parse(run, ran)


RUNNER = TestRunner(
    "django",
    _detect,
    order=5,
    recognises=_recognises,
    prepare=_prepare,
    parse=_parse,
    related=related,
    neighbours=python_events.neighbours,
    progress=python_events.progress,
    lists=True,
    steered_by=("__init__.py", "manage.py"),
)
