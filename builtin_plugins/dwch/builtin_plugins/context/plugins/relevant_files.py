"""The layer that adds files which nobody asked for but which the work is likely to need."""

from typing import Any

from dwch.hookspecs import Brief, Harness, Layer, Preparation, Section, Setting, hookimpl

CHOSEN_FILES = Setting(
    "bootstrap.chosen_files",
    int,
    1000,
    "The most files from which dwch chooses code for a bootstrap. Files that the goal names do not count.",
    validate=lambda number: "must not be negative" if number < 0 else None,
)


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [CHOSEN_FILES]


@hookimpl
def dwch_bootstrap_layers(harness: Harness) -> list[Layer]:
    def build(brief: Brief) -> list[Section]:
        from dwch.builtin_plugins.context.sections.chosen_files import sections

        return sections(harness, brief, harness.setting(CHOSEN_FILES))

    return [Layer("relevant-files", build, order=160)]


@hookimpl
def dwch_preparations(harness: Harness) -> list[Preparation]:
    def run() -> None:
        from dwch.builtin_plugins.context.ranking.survey import catch_up

        catch_up(harness)

    return [Preparation("ranking", "goal", run)]
