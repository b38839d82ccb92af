"""A missing Python module that the project declares is the person's to install. No reply can mend that."""

import posixpath
import re
import shlex
import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from dwch.builtin_plugins.checks.packages.additions import CHECK_THE_NAME, committed_text, is_newly_written
from dwch.builtin_plugins.checks.packages.folders import relative, upwards
from dwch.builtin_plugins.checks.packages.python import LOCKS, REQUIREMENTS, normal
from dwch.builtin_plugins.checks.packages.python_managers import in_environment, manager_of
from dwch.builtin_plugins.checks.suites import detection
from dwch.hookspecs import DwchError, Processes, SuiteRun, Survey

_MANIFESTS = ("pyproject.toml", "Pipfile", "setup.py", "setup.cfg", "environment.yml", "environment.yaml")
_MISSING = re.compile(r"No module named '([\w.]+)'")
_NAME = re.compile(r"""\s*(?:- )?([A-Za-z][\w.-]*)(?:\[.*\])? *(?:[<>=!~;@(#].*)?""")
_CONDITIONS = {"markers", "python", "platform", "sys_platform"}  # as Poetry and Pipenv write a marker
# How the name of a distribution differs from that of its module.
_AFFIXES = re.compile(r"^(?:python|py|django)-?|-(?:py|python|binary)\b.*")
_OTHER_NAMES = {
    "pil": "pillow",
    "bs4": "beautifulsoup4",
    "sklearn": "scikit-learn",
    "cv2": "opencv",
    "attr": "attrs",
    "rest-framework": "restframework",
    "skimage": "scikit-image",
    "git": "gitpython",
    "mysqldb": "mysqlclient",
}
_LIST_INSTALLED = "import importlib.metadata as m; print(*(each.metadata['Name'] for each in m.distributions()))"
_IS_BROUGHT = """
import importlib.metadata as m, re, sys
module, *names = sys.argv[1:]
for name in names:
    for each in m.distributions(name=name):
        if any(file.parts[0].partition('.')[0] == module for file in each.files or ()):
            sys.exit(0)
        needs = (re.match(r'[\\w.-]+', line)[0] for line in each.requires or () if 'extra ==' not in line)
        names += [need for need in needs if need not in names]
sys.exit(1)
"""
_SECONDS = 60


def refuse_missing_requirement(run: SuiteRun, output: str, *, none_passes: bool = False) -> None:
    """While some test passes, only a module that the task has declared, or has begun to import, stops the check."""
    if not (modules := set(_MISSING.findall(output))):
        return
    harness, survey = run.harness, detection.survey(run.harness)
    own = {part.removesuffix(".py") for path in survey.files if path.endswith(".py") for part in path.split("/")}
    if not (modules := {module for module in modules if "." not in module or module.partition(".")[0] not in own}):
        return
    texts = {path: survey.text(path) for path in survey.files if _is_manifest(path, run.suite.cwd)}
    before = {name for path, text in texts.items() for name in _declared(path, committed_text(harness, path, text))}
    fresh = {each for each in modules if is_newly_written(harness, import_of(each))}
    suspects = []
    for path, text in texts.items():
        for name in _declared(path, text):
            is_new, named = name not in before, {module for module in modules if _provides(name, module)}
            # The name of a distribution need not tell its modules, so a new one is suspect for any new import.
            if (named and (is_new or none_passes or named & fresh)) or (is_new and fresh):
                suspects.append((not named, name, path))
    installed = _installed(run) if suspects else set()
    for _, name, path in sorted(suspects):
        if name not in installed:
            hint = f"run `{_install(run, name, path)}` in {harness.project / posixpath.dirname(path)}"
            hint = hint if name in before else CHECK_THE_NAME + hint
            raise DwchError(f"{path} declares {name}, which is not installed", hint=hint)


def import_of(module: str) -> str:
    """A pattern for `git grep`."""
    return f"^[[:space:]]*(import|from) {module}([^[:alnum:]_]|$)"


def lacks(survey: Survey, folder: str, module: str, changed: Collection[str]) -> bool:
    """Whether the manifests above a folder list libraries, and none of those has this module or needs one that has."""
    texts = {path: survey.text(path) for path in survey.files if _is_manifest(path, folder)}
    names = [name for path, text in texts.items() for name in _declared(path, text)]
    locks = (survey.text(posixpath.join(above, name)) for above in upwards(folder) for name in LOCKS)
    is_mentioned = any(normal(module) in normal(text) for text in (*texts.values(), *locks))
    # The name of a new distribution need not tell its modules, and it may not be installed yet.
    if not names or is_mentioned or any(_provides(name, module) for name in names) or texts.keys() & changed:
        return False
    with suppress(DwchError):
        command = ("python", "-I", "-c", _IS_BROUGHT, module, *names)
        return survey.harness.get(Processes).run(command, cwd=folder, timeout=_SECONDS, label="python").code != 0
    return True


def _is_manifest(path: str, folder: str) -> bool:
    names = filter(None, (relative(path, above) for above in upwards(folder)))
    return any(name in _MANIFESTS or REQUIREMENTS.fullmatch(name.removeprefix("tests/")) for name in names)


def _declared(path: str, text: str) -> Iterator[str]:
    """A name with a marker is left out, as pip may never install it here."""
    file, lines = posixpath.basename(path), text.splitlines()
    if file in ("pyproject.toml", "Pipfile"):
        lines = []
        with suppress(ValueError, RecursionError):
            lines = list(_in_toml(tomllib.loads(text), ""))
    elif file == "setup.py":
        lists = " ".join(re.findall(r"(?is)(?:requires?|requirements)\w* *= *[\[{].*?[\]}]\s*(?:[,)]|$)", text))
        lines = re.findall(r"""["']([^"']+)["'](?! *:)""", lists)
    elif file == "setup.cfg":
        lists = "".join(re.findall(r"(?m)^(?:install_requires *=|\[options\.extras_require\])((?:.|\n(?!\[))*)", text))
        lines = [line for line in lists.splitlines() if line[:1].isspace()]
    for line in lines:
        if (
            (found := _NAME.fullmatch(line.rstrip(" \\")))
            and found[1] != "python"
            and ";" not in line.partition("#")[0]
        ):
            yield normal(found[1])


def _in_toml(value: object, key: str) -> Iterator[str]:
    """Poetry and Pipenv have tables by name, and the standard has lists."""
    if (
        isinstance(value, dict)
        and key.endswith(("dependencies", "packages"))
        and re.match(r"\.tool\.poetry|.[\w-]+$", key)
    ):
        yield from (name for name, spec in value.items() if isinstance(spec, str) or _is_plain(spec))
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _in_toml(inner, f"{key}.{name}")
    elif isinstance(value, list) and "dependenc" in key:
        yield from (line for line in value if isinstance(line, str))


def _is_plain(spec: object) -> bool:
    return isinstance(spec, dict) and _CONDITIONS.isdisjoint(spec)


def _provides(name: str, module: str) -> bool:
    module = normal(module)
    return _OTHER_NAMES.get(module, module).replace("-", "") in (
        each.replace("-", "") for each in (name, _AFFIXES.sub("", name))
    )


def _installed(run: SuiteRun) -> set[str]:
    command, env = in_environment(run, ("python", "-c", _LIST_INSTALLED))
    with suppress(DwchError):
        ran = run.harness.get(Processes).run(command, env=env, cwd=run.suite.cwd, timeout=_SECONDS, label="python")
        return set(map(normal, ran.output.split()))
    return set()


def _install(run: SuiteRun, name: str, path: str) -> str:
    if managed := manager_of(run.harness, run.suite.cwd):
        return managed[0].update or managed[0].install
    python = run.harness.get(Processes).which("python", run.suite.cwd) or "python"
    wanted = ("-r", Path(path).name) if path.endswith((".txt", ".in")) else (name,)
    return shlex.join((Path(python).as_posix(), "-m", "pip", "install", *wanted))
