"""Keeps models away from the files that judge them, and from files that no commit of this project can hold."""

import os
from pathlib import PurePosixPath

from dwch.builtin_plugins.workflow.settings import DEVIATIONS, PLAN, STEPS, is_reserved
from dwch.builtin_plugins.workflow.state.workspace import Workspace, exists
from dwch.hookspecs import FOLDER_CONFTEST, NOTES_FILE, OWN_FOLDER, Git, Harness, PhaseKind, Refusal

_OWN = "this is one of dwch's own files"


def judge_write(harness: Harness, path: str) -> Refusal | None:
    reason = _fault(harness, path) or _inner_repository(harness, path)
    return Refusal(reason) if reason else None


def _fault(harness: Harness, path: str) -> str:
    folded, parts = path.casefold(), path.casefold().split("/")
    deviations = harness.setting(DEVIATIONS)
    if FOLDER_CONFTEST in parts:
        return "only the person writes local hooks"
    if is_reserved(path):  # before the settings are asked, which a clone may have chosen
        return _OWN
    if folded == harness.setting(PLAN).casefold():
        return "" if _is_planning(harness) else "the plan can be written only while planning"
    if folded.startswith(deviations.casefold() + "/") and folded.endswith(".toml"):
        own = f"{deviations}/{harness.task}.toml"
        return "" if path == own or not harness.task else f"this task's deviations go in {own}"
    if OWN_FOLDER in parts and path != NOTES_FILE:
        return _OWN
    if f"{folded}/".startswith(harness.setting(STEPS).casefold() + "/"):
        return "this is dwch's folder for logs and reports"
    return ""


def _is_planning(harness: Harness) -> bool:
    """The id is not enough: a plan may give it to one of its tasks."""
    if harness.task != PhaseKind.PLANNING:
        return False
    return not exists(harness.project) or Workspace(harness).state.phase.kind != "development"


def _inner_repository(harness: Harness, path: str) -> str:
    """Git would commit the rest of the reply, and leave this file out."""
    for folder in map(str, PurePosixPath(path).parents[:-1]):
        if os.path.lexists(harness.root / folder / ".git") or _is_unfetched_submodule(harness, folder):
            return (
                f"{folder}/ is a git repository of its own, so this project's commit cannot hold the file; "
                "leave it out, and tell the person to run dwch in that folder for it"
            )
    return ""


def _is_unfetched_submodule(harness: Harness, folder: str) -> bool:
    """Git leaves an empty folder for it."""
    try:
        with os.scandir(harness.root / folder) as entries:
            empty = next(entries, None) is None
    except OSError:
        return False
    if not empty or not harness.in_repository:
        return False
    staged = harness.get(Git).listing("ls-files", "-z", "--stage", "--", folder)
    return any(item.startswith("160000 ") and item.partition("\t")[2] == folder for item in staged)
