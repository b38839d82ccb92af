"""Keeps models away from the files that judge them."""

from __future__ import annotations

from dwch.builtin_plugins.workflow.settings import DEVIATIONS, PLAN, STEPS
from dwch.hookspecs import FOLDER_CONFTEST, Access, Harness, Origin, PathPolicy, Refusal, hookimpl


@hookimpl
def dwch_path_policies(harness: Harness) -> list[PathPolicy]:
    def judge(path: str, access: Access) -> Refusal | None:
        reason = _fault(harness, path) if access is Access.WRITE else ""
        return Refusal(reason) if reason else None

    return [PathPolicy("protected-paths", judge, order=10, origins=frozenset({Origin.REPLY, Origin.EXECUTOR}))]


def _fault(harness: Harness, path: str) -> str:
    folded, parts = path.casefold(), path.casefold().split("/")
    deviations = harness.setting(DEVIATIONS)
    if parts[-1] == FOLDER_CONFTEST:
        return "only the person writes local hooks"
    if folded == harness.setting(PLAN).casefold():
        return "" if harness.task == "planning" else "the plan can be written only while planning"
    if folded.startswith(deviations.casefold() + "/") and folded.endswith(".toml"):
        own = f"{deviations}/{harness.task}.toml"
        return "" if path == own or not harness.task else f"this task's deviations go in {own}"
    if ".harness" in parts and path != ".harness/notes.md":
        return "this is one of dwch's own files"
    if f"{folded}/".startswith(harness.setting(STEPS).casefold() + "/"):
        return "this is dwch's folder for logs and reports"
    return ""
