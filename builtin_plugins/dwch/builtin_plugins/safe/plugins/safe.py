"""The safe contract: the `dwch safe` commands, and the guards that hold a model to it."""

from typing import Any

from dwch.builtin_plugins.safe.settings import APPROVAL_MODE, MUTATING_TOOLS, RUNNING_SCRIPTS, STATE_DIR
from dwch.hookspecs import (
    Category,
    ChangeReview,
    Check,
    Command,
    Contracts,
    Entry,
    GuardFile,
    Harness,
    Layer,
    Origin,
    Panel,
    PathPolicy,
    Scripts,
    Service,
    Setting,
    Vault,
    hookimpl,
)
from dwch.hookspecs.constants import CONTRACT_SEAL

_RECOVER = "safe recover"


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [APPROVAL_MODE, MUTATING_TOOLS, STATE_DIR]


@hookimpl
def dwch_commands() -> list[Command]:
    return [
        Command(
            "safe",
            "Hold the work to a contract: paths, approval and evidence.",
            panel="Safety",
            order=70,
            aliases={"safe stop": "safe close", "safe allow": "safe widen"},
        ),
        Command(
            "safe start",
            "Open a safe contract.",
            "dwch.builtin_plugins.safe.commands.start:start",
            Category.SUGGEST,
            usage="TITLE --goal TEXT [--accept CMD] [--allow GLOB]",
            order=71,
        ),
        Command(
            "safe status",
            "Show the contract and what it still needs.",
            "dwch.builtin_plugins.safe.commands.status:status",
            Category.REQUEST,
            order=72,
        ),
        Command(
            "safe widen",
            "Give the open contract more paths.",
            "dwch.builtin_plugins.safe.commands.widen:widen",
            order=72,
        ),
        Command(
            "safe checkpoint",
            "Save the working tree as a checkpoint.",
            "dwch.builtin_plugins.safe.commands.checkpoint:checkpoint",
            Category.SUGGEST,
            usage="[LABEL]",
            order=73,
        ),
        Command(
            "safe restore",
            "Restore the files of a checkpoint.",
            "dwch.builtin_plugins.safe.commands.restore:restore",
            Category.SUGGEST,
            usage="ID",
            order=74,
        ),
        Command(
            "safe verify",
            "Run the contract's commands, or the command that you give.",
            "dwch.builtin_plugins.safe.commands.verify:verify",
            Category.SUGGEST,
            usage="[CMD]",
            order=75,
        ),
        Command(
            "safe close",
            "Close the contract if its conditions are met.",
            "dwch.builtin_plugins.safe.commands.close:close",
            Category.SUGGEST,
            reserved=("abandon",),
            order=76,
        ),
        Command(
            "safe audit",
            "Show all that happened under the contract.",
            "dwch.builtin_plugins.safe.commands.audit:audit",
            Category.SUGGEST,
            order=77,
        ),
        Command(
            _RECOVER,
            "Put back what an unfinished script may not change.",
            "dwch.builtin_plugins.safe.commands.recover:recover",
            order=78,
            tolerant=True,  # the script may have written a conftest that is not trusted
        ),
    ]


@hookimpl
def dwch_before_command(harness: Harness, command: Command) -> None:
    if not harness.in_repository or harness.in_worktree or command.name == _RECOVER:
        return
    folder = harness.store / RUNNING_SCRIPTS
    has_record = folder.is_dir() and any(file.suffix == ".json" for file in folder.iterdir())
    # A host's server may run for days, so a command that would only warn does not pay for the look.
    if has_record or (not command.tolerant and (vault := harness.find(Vault)) and vault.unfinished_shell()):
        from dwch.builtin_plugins.safe.scripts.killed import require_recovery

        require_recovery(harness)


@hookimpl
def dwch_services() -> list[Service]:
    module = "dwch.builtin_plugins.safe.services"
    return [Service(Contracts, f"{module}:ContractService"), Service(Scripts, f"{module}:ScriptService")]


@hookimpl
def dwch_guard_files(harness: Harness) -> list[GuardFile]:
    from dwch.builtin_plugins.safe.contract.storage import AUDIT, CONTRACT, configured_folder

    folder = configured_folder(harness) or harness.store
    return [
        GuardFile("safe-seal", harness.store / CONTRACT_SEAL),
        GuardFile("safe-contract", folder / CONTRACT),
        GuardFile("safe-audit", folder / AUDIT, only_person=False),
    ]


@hookimpl
def dwch_bootstrap_layers(harness: Harness) -> list[Layer]:
    from dwch.builtin_plugins.safe.contract.prompt import sections

    return [Layer("safe-contract", lambda _: sections(harness), every_turn=True)]


@hookimpl
def dwch_path_policies(harness: Harness) -> list[PathPolicy]:
    from dwch.builtin_plugins.safe.contract.path_policy import POLICY_NAME, ContractPolicy

    policy = ContractPolicy(harness)
    return [
        PathPolicy(POLICY_NAME, policy.judge, order=20, origins=frozenset({Origin.REPLY, Origin.EXECUTOR})),
        PathPolicy("safe-restores", policy.judge_restore, order=20, origins=frozenset({Origin.RESTORE})),
    ]


@hookimpl
def dwch_change_reviews(harness: Harness) -> list[ChangeReview]:
    from dwch.builtin_plugins.safe.contract.approval import keep_settings, review

    origins = frozenset({Origin.REPLY, Origin.EXECUTOR, Origin.RESTORE})
    return [
        ChangeReview("safe-contract", lambda change: review(harness, change), origins=origins),
        ChangeReview(
            "safe-settings", lambda change: keep_settings(harness, change), origins=frozenset({Origin.RESTORE})
        ),
    ]


@hookimpl
def dwch_verify_checks(harness: Harness) -> list[Check]:
    from dwch.builtin_plugins.safe.contract.evidence import checks

    return checks(harness)


@hookimpl
def dwch_observe(harness: Harness, entry: Entry) -> None:
    from dwch.builtin_plugins.safe.audit import trail
    from dwch.builtin_plugins.safe.contract import approval
    from dwch.hookspecs.events import ReplyReceived

    trail.append(harness, entry)
    if entry.kind == ReplyReceived.kind:
        approval.checkpoint_for_tools(harness, ReplyReceived.of(entry).text)


@hookimpl
def dwch_page_panels() -> list[Panel]:
    from dwch.builtin_plugins.safe.contract.panel import PANEL

    return [PANEL]
