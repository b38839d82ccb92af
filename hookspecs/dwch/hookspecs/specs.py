"""The hooks.

A provider hook (a plural noun) is called when a harness first needs its records, and may be called again.
It may leave out the `harness` argument. The lists of all plugins are joined and sorted. If a provider
raises, the command that needed it stops with exit code 2.
"""

# mypy: disable-error-code=empty-body
from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from dwch.hookspecs import (
        BlockKind,
        ChangeReview,
        ChatProfile,
        Check,
        CheckpointBackend,
        Command,
        Entry,
        Formatter,
        GuardFile,
        Harness,
        Host,
        Language,
        Layer,
        ModelGate,
        Panel,
        PathPolicy,
        Preparation,
        Probe,
        Provider,
        ReplyFilter,
        Service,
        Setting,
        TestRunner,
        ToolCache,
    )

hookspec = pluggy.HookspecMarker("dwch")
hookimpl = pluggy.HookimplMarker("dwch")


@hookspec
def dwch_commands(harness: Harness) -> Iterable[Command]:
    """Add commands. Called on every run, so import nothing heavy.

    Requests and suggestions are taught to the model, which can then call them.
    """


@hookspec
def dwch_settings() -> Iterable[Setting[Any]]:
    """Declare keys of `config.toml`. Called before any setting is read, so it takes no harness.

    A value of the wrong type is an error, and a key that nobody declares gets a warning.
    """


@hookspec
def dwch_services(harness: Harness) -> Iterable[Service]:
    """Offer services. Called at the first `harness.get`; a factory runs when its own service is asked for.

    To replace a built-in service, disable the plugin that offers it.
    """


@hookspec
def dwch_bootstrap_layers(harness: Harness) -> Iterable[Layer]:
    """Add sections to prompts. Called before each prompt.

    Sections are sorted by layer. One whose source no model may read is dropped. If a layer raises,
    nothing is sent.
    """


@hookspec
def dwch_model_gates(harness: Harness) -> Iterable[ModelGate]:
    """Guard all outgoing text. Called before each prompt.

    Each gate sees what the one before it passed. Any refusal wins, and a gate that raises has refused.
    """


@hookspec
def dwch_chat_profiles(harness: Harness) -> Iterable[ChatProfile]:
    """Add named sizes of chat. Called before each prompt; `chat.profile` chooses among them."""


@hookspec
def dwch_providers(harness: Harness) -> Iterable[Provider]:
    """Add ways to reach a model. Called when a channel is opened."""


@hookspec
def dwch_reply_filters(harness: Harness) -> Iterable[ReplyFilter]:
    """Repair replies or read other dialects. Called before a reply is parsed.

    Each filter gets the result of the one before it. If one raises, the reply is refused.
    """


@hookspec
def dwch_block_kinds(harness: Harness) -> Iterable[BlockKind]:
    """Add blocks. Called to write the contract and to parse a reply.

    If a parser raises, the reply is refused.
    """


@hookspec
def dwch_path_policies(harness: Harness) -> Iterable[PathPolicy]:
    """Guard paths. Called before a file is shown or written. A folder's conftest may implement it.

    Any refusal wins, and a policy that raises has refused.
    """


@hookspec
def dwch_change_reviews(harness: Harness) -> Iterable[ChangeReview]:
    """Guard the content of changes. Called before one lands.

    Any refusal wins, and a review that raises has refused. All questions make one approval.
    """


@hookspec
def dwch_checkpoint_backends(harness: Harness) -> Iterable[CheckpointBackend]:
    """Add ways to store snapshots. Called when one is saved or read; a setting chooses among them."""


@hookspec
def dwch_verify_checks(harness: Harness) -> Iterable[Check]:
    """Add checks. Called by each verification, and by `check`. A folder's conftest may implement it.

    Every required check must pass, and a check that raises has failed.
    """


@hookspec
def dwch_formatters(harness: Harness) -> Iterable[Formatter]:
    """Add formatters. Called before a task is verified. A file gets the first one that is configured for it."""


@hookspec
def dwch_tool_caches(harness: Harness) -> Iterable[ToolCache]:
    """Name folders outside the project in which checks may write. Called before a confined program starts."""


@hookspec
def dwch_test_runners(harness: Harness) -> Iterable[TestRunner]:
    """Add test runners. Called to find a project's suites, and to run one.

    Each runner is told what those before it have found.
    """


@hookspec
def dwch_languages(harness: Harness) -> Iterable[Language]:
    """Add languages to outlines, the map, `compile` and `task-interfaces`. Called when a file is first parsed."""


@hookspec
def dwch_probes(harness: Harness) -> Iterable[Probe]:
    """Add rows to `health` and `probe`. Called by those commands. A probe that raises has failed."""


@hookspec
def dwch_hosts(harness: Harness) -> Iterable[Host]:
    """Add agents that dwch can work inside. Called by `connect`, `health` and each `hook`, so import nothing heavy."""


@hookspec
def dwch_guard_files(harness: Harness) -> Iterable[GuardFile]:
    """Name the files that the `Vault` must protect. Called before and after a host's shell runs."""


@hookspec
def dwch_page_panels(harness: Harness) -> Iterable[Panel]:
    """Add panels to the page. Called when `dwch ui` starts. A panel that raises shows its error in its place."""


@hookspec
def dwch_preparations(harness: Harness) -> Iterable[Preparation]:
    """Work ahead. Called when a loop waits for the person. It skips those that have not run when an input comes."""


@hookspec
def dwch_before_command(harness: Harness, command: Command) -> None:
    """Finish what a killed dwch has left undone. Called before each command, so it must be quick.

    An exception stops the command, or becomes a warning if the command is `tolerant`.
    """


@hookspec
def dwch_observe(harness: Harness, entry: Entry) -> None:
    """React to an event. Called for each entry, once the journal holds it.

    An observer cannot veto: if it raises, the person gets a warning and the work goes on.
    """
