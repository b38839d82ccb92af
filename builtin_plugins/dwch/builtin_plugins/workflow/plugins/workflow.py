"""The workflow's service, settings, layers and probes."""

from functools import partial
from typing import Any

from dwch.builtin_plugins.workflow import settings
from dwch.hookspecs import Entry, GuardFile, Harness, Layer, Origin, Probe, Service, Setting, Workflow, hookimpl


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Workflow, "dwch.builtin_plugins.workflow.service:FileWorkflow")]


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [value for value in vars(settings).values() if isinstance(value, Setting)]


@hookimpl
def dwch_bootstrap_layers(harness: Harness) -> list[Layer]:
    from dwch.builtin_plugins.workflow.prompts.layer import sections

    return [Layer("task", partial(sections, harness), order=45)]


@hookimpl
def dwch_probes(harness: Harness) -> list[Probe]:
    from dwch.builtin_plugins.workflow import probes

    return [
        Probe("layout", partial(probes.layout, harness), order=40),
        Probe("state", partial(probes.state, harness), order=50),
        Probe("plan", partial(probes.plan, harness), order=70, required=False),
    ]


@hookimpl
def dwch_guard_files(harness: Harness) -> list[GuardFile]:
    """From these, dwch would write a forged commit, verification or consent to the journal."""
    from dwch.builtin_plugins.workflow.state.workspace import PENDING_COMMIT, STATE_DURING_STOP

    paused = (path for path in harness.store.glob("paused/*") if path.suffix in (".json", ".work"))
    paths = [harness.store / PENDING_COMMIT, harness.store / STATE_DURING_STOP, *paused]
    return [GuardFile(f"workflow-{path.name}", path, only_person=False) for path in paths]


@hookimpl
def dwch_observe(harness: Harness, entry: Entry) -> None:
    """A verification no longer holds once files have changed, and git's index follows a restore."""
    from dwch.hookspecs.events import Changed

    if entry.kind != Changed.kind:
        return
    from dwch.builtin_plugins.workflow.state.workspace import Workspace, exists

    change = Changed.of(entry)
    if change.origin is Origin.HARNESS or change.root or not exists(harness.project):
        return
    workspace = Workspace(harness)
    # Failures stay: a new attempt keeps its place in the row, or the third would never warn.
    if workspace.open and workspace.state.verifications:
        with workspace.editing() as state:
            state.verifications.clear()
    if change.origin is Origin.RESTORE:
        from dwch.builtin_plugins.workflow.commits.staged import unstage_what_left

        unstage_what_left(workspace, change)
