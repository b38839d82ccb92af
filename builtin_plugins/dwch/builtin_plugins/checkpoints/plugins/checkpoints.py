"""The `Checkpoints` service, its settings, its probe and `dwch checkpoint`."""

from collections.abc import Iterable, Sequence
from typing import Any

from dwch.builtin_plugins.checkpoints.settings import AUTO_CHECKPOINT, BACKEND, KEEP_AUTOMATIC, MAX_UNTRACKED
from dwch.hookspecs import (
    Category,
    Change,
    ChangeReview,
    Checkpoints,
    Command,
    GuardFile,
    Harness,
    Origin,
    Preparation,
    Probe,
    Question,
    Service,
    Setting,
    did_you_mean,
    hookimpl,
)


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [BACKEND, KEEP_AUTOMATIC, MAX_UNTRACKED, AUTO_CHECKPOINT]


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Checkpoints, "dwch.builtin_plugins.checkpoints.service:CheckpointService")]


@hookimpl
def dwch_change_reviews(harness: Harness) -> list[ChangeReview]:
    def judge(change: Change) -> Iterable[Question]:
        from dwch.builtin_plugins.checkpoints.restoring.databases import review

        return review(harness, change)

    return [ChangeReview("open-databases", judge, origins=frozenset({Origin.RESTORE}))]


@hookimpl
def dwch_preparations(harness: Harness) -> list[Preparation]:
    return [Preparation("checkpoint", "reply", lambda: harness.get(Checkpoints).prepare())]


@hookimpl
def dwch_commands() -> list[Command]:
    return [
        Command(
            "checkpoint",
            "Save, compare and restore the working tree.",
            panel="Going back",
            order=63,
            aliases={
                "checkpoints": "checkpoint",
                "checkpoint save": "checkpoint create",
                "checkpoint ls": "checkpoint list",
                "restore": "checkpoint restore",
            },
        ),
        Command(
            "checkpoint create",
            "Save the files and the position in the chat.",
            "dwch.builtin_plugins.checkpoints.commands.create:create",
            Category.SUGGEST,
            usage="LABEL",
            order=64,
            implied_by=_is_a_label,
        ),
        Command(
            "checkpoint list",
            "List the checkpoints.",
            "dwch.builtin_plugins.checkpoints.commands.list:list_all",
            Category.REQUEST,
            order=65,
        ),
        Command(
            "checkpoint diff",
            "Show what has changed since a checkpoint.",
            "dwch.builtin_plugins.checkpoints.commands.diff:diff",
            Category.REQUEST,
            usage="LABEL",
            order=66,
        ),
        Command(
            "checkpoint restore",
            "Restore the files of a checkpoint.",
            "dwch.builtin_plugins.checkpoints.commands.restore:restore",
            Category.SUGGEST,
            usage="LABEL",
            order=67,
        ),
        Command(
            "checkpoint prune",
            "Delete old checkpoints to free their space.",
            "dwch.builtin_plugins.checkpoints.commands.prune:prune",
            Category.USER,
            order=68,
        ),
    ]


def _is_a_label(words: Sequence[str]) -> bool:
    """One word, which is no slip for a command of this group, and no command that a person could expect in it."""
    commands = ("create", "list", "diff", "restore", "prune")
    expected = ("show", "help", "delete", "remove", "rm", "drop", "clear", "undo", "revert", "rollback")
    is_alone = len(words) == 1 or words[1].startswith("-")
    return is_alone and not did_you_mean(words[0], commands + expected)


@hookimpl
def dwch_guard_files(harness: Harness) -> list[GuardFile]:
    return [GuardFile("checkpoint-ledger", harness.store / "checkpoints" / "ledger.json", only_person=False)]


@hookimpl
def dwch_probes(harness: Harness) -> list[Probe]:
    from dwch.builtin_plugins.checkpoints import probe

    return [Probe("checkpoint backend", lambda: probe.present(harness), lambda: probe.exercise(harness))]
