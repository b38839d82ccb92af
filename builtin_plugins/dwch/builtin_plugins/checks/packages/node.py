"""The Node packages of a project that have tests, and the manager of each."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from dwch.builtin_plugins.checks.packages.folders import all_needed, folders_with, is_ours, relative, upwards
from dwch.hookspecs import Suite, Survey

MANAGERS = ("npm", "pnpm", "yarn", "bun")
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
# A script that does nothing but run the `test` script of every member.
_EACH_MEMBER = re.compile(
    r"""(?:npm|pnpm|yarn)\ (?=.*(?:-r|--recursive|-ws|workspaces)\b)
        (?:(?:run|workspaces|foreach|-(?!-?(?:[Ff]|include|exclude))[\w=-]+)\ )*test(?:\ -(?!-?[Ff])[\w=-]+)*""",
    re.VERBOSE,
)
# These also run the members' tests, but choose among them or build them first.
_REACHES_MEMBERS = re.compile(r"\b(?:turbo|nx|lerna|workspaces|recursive|filter)\b| -(?:r|ws|F)\b")


def table(text: str, key: str) -> dict[str, str]:
    """A table of strings in a `package.json`."""
    found = _manifest(text).get(key)
    return {name: value for name, value in found.items() if isinstance(value, str)} if isinstance(found, dict) else {}


def scripts(survey: Survey, folder: str) -> dict[str, str]:
    return table(survey.text(posixpath.join(folder, "package.json")), "scripts")


def dependencies(text: str) -> set[str]:
    return {name for key in _DEPENDENCIES for name in table(text, key)}


def node_suites(survey: Survey) -> Iterator[Suite]:
    folders = folders_with(survey, "package.json", anywhere=True)
    if not folders:
        return
    files = set(survey.files)
    texts = {folder: survey.text(posixpath.join(folder, "package.json")) for folder in folders}
    names = {folder: name for folder, text in texts.items() if (name := _test_script(text))}
    tests = {folder: table(texts[folder], "scripts")[name] for folder, name in names.items()}
    tops = _workspace_tops(survey, folders)
    owners = {_manifest(text).get("name"): folder for folder, text in texts.items() if '"name"' in text}
    needs = {folder: {owners[name] for name in dependencies(text) & owners.keys()} for folder, text in texts.items()}
    split = {top for member, top in tops.items() if member in tests and _only_runs_members(texts.get(top, ""))}
    for folder in tests:
        top = tops.get(folder)
        if folder in split or (top is None and not is_ours(survey, f"{folder}/")):
            continue
        if top is not None and top not in split and _REACHES_MEMBERS.search(tests.get(top, "")):
            continue
        shared = [] if top is None else [path for path in survey.files if _is_shared(path, top)]
        manager = _manager(survey, files, folder)
        is_short = names[folder] == "test" and manager != "bun"  # `bun test` ignores the script
        command = (manager, "test") if is_short else (manager, "run", names[folder])
        # Without the workspace's build, its members would test each other's old builds.
        builds = top in split and top is not None and "pretest" in scripts(survey, top)
        build = Suite((manager, "run", "pretest"), top or "") if builds else None
        yield Suite(command, folder, depends_on=(*all_needed(folder, needs), *shared), build=build)


def _test_script(manifest: str) -> str:
    """Vue's template has only `test:unit`, and npm's has a `test` that only prints an error."""
    known = table(manifest, "scripts")
    names = (name for name in ("test", "test:unit") if known.get(name, "").strip())
    return next((name for name in names if not re.match(r"echo [^&;|]*(?:&& exit \d)?$", known[name].strip())), "")


def _only_runs_members(manifest: str) -> bool:
    known = table(manifest, "scripts")
    return bool(_EACH_MEMBER.fullmatch(known.get("test", "").strip())) and "posttest" not in known


def _manifest(text: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict) and isinstance(found.get("name", ""), str):
            return found
    return {}


def _is_shared(path: str, top: str) -> bool:
    """The settings at the top of a workspace, such as `tsconfig.json`, hold for all its members."""
    return path.rpartition("/")[0] == top and not path.endswith(".md")


def _manager(survey: Survey, files: set[str], folder: str) -> str:
    for above in upwards(folder):
        named = str(_manifest(survey.text(posixpath.join(above, "package.json"))).get("packageManager"))
        locked = (manager for name, manager in _LOCKS.items() if posixpath.join(above, name) in files)
        if manager := named.partition("@")[0] if named.partition("@")[0] in MANAGERS else next(locked, ""):
            return manager
    return "npm"


def _workspace_tops(survey: Survey, folders: list[str]) -> dict[str, str]:
    """For each member of a workspace, the folder of that workspace."""
    tops = {}
    for top in dict.fromkeys([*folders, *folders_with(survey, "pnpm-workspace.yaml")]):
        globs = _member_globs(survey, top) if is_ours(survey, f"{top}/") else []
        for folder in folders if globs else ():
            matches = [glob for glob in globs if _matches(relative(folder, top) or "", glob.removeprefix("!"))]
            if matches and not any(glob.startswith("!") for glob in matches):
                tops[folder] = top
    return tops


def _member_globs(survey: Survey, top: str) -> list[str]:
    listed = _manifest(survey.text(posixpath.join(top, "package.json"))).get("workspaces")
    if text := survey.text(posixpath.join(top, "pnpm-workspace.yaml")):
        import yaml  # every prompt looks for suites, and this takes 15 ms

        with suppress(yaml.YAMLError, RecursionError):
            listed = yaml.safe_load(text)
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    return [glob for glob in listed if isinstance(glob, str)] if isinstance(listed, list) else []


def _matches(folder: str, glob: str) -> bool:
    glob = glob.removeprefix("./").rstrip("/")
    return bool(folder) and fnmatchcase(folder, glob) and ("**" in glob or folder.count("/") == glob.count("/"))
