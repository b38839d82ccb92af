"""The workflow's settings and fixed paths."""

from __future__ import annotations

from string import Formatter

from dwch.hookspecs import Setting

CONFIG = ".harness/config.toml"
STATE = ".harness/state.toml"


def _inside_project(path: str) -> str | None:
    parts = path.split("/")
    plain = not {"", ".", ".."} & set(parts) and not {"\\", ":"} & set(path)
    return None if plain else f"'{path}' must be a relative path with forward slashes and no '..'"


def _placeholders(template: str, known: tuple[str, ...]) -> str | None:
    try:
        used = {name for _, name, _, _ in Formatter().parse(template) if name is not None}
        if not used <= set(known):
            return "the placeholders are " + ", ".join(f"{{{name}}}" for name in known)
        return None if template.format_map({name: name for name in known}).strip() else "it is empty"
    except (ValueError, LookupError) as error:
        return str(error)


NAME = Setting("project.name", str, "unnamed", "The title of each bootstrap.")
STEPS = Setting("paths.steps", str, "steps", "The folder for messages, logs and reports.", validate=_inside_project)
PLAN = Setting("plan.path", str, ".harness/plan.toml", "The plan file.", validate=_inside_project)
DEVIATIONS = Setting(
    "plan.deviations_path", str, ".harness/deviations", "The folder of deviation files.", validate=_inside_project
)
REPORTS = Setting("bootstrap.reports_current_phase", int, 1, "How many of the task's reports a bootstrap shows.")
RECENT_DEVIATIONS = Setting("bootstrap.recent_deviations", int, 10, "How many earlier deviations a bootstrap shows.")
TEMPLATE = Setting(
    "commit.template",
    str,
    "{subject}",
    "The message of a task's commit, from `{subject}` (dwch's own), `{id}`, `{title}`, `{goal}` and `{phase}`.",
    validate=lambda template: _placeholders(template, ("subject", "id", "title", "goal", "phase")),
)
PHASE_TEMPLATE = Setting(
    "commit.phase_template",
    str,
    "{subject}",
    "The message of dwch's other commits, from `{subject}` and `{phase}`.",
    validate=lambda template: _placeholders(template, ("subject", "phase")),
)
