"""The gate that masks credentials, the `Masks` service, and the guards that keep masks and copies out of commits."""

from typing import Any

from dwch.builtin_plugins.secrets.settings import ALLOW, MAX_SEARCH, PATTERNS, SKIP_PATHS, SPREAD
from dwch.hookspecs import ChangeReview, Check, Entry, GuardFile, Harness, Masks, ModelGate, Service, Setting, hookimpl


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [ALLOW, MAX_SEARCH, PATTERNS, SKIP_PATHS]


@hookimpl
def dwch_services() -> list[Service]:
    return [Service(Masks, "dwch.builtin_plugins.secrets.finder:Finder")]


@hookimpl
def dwch_observe(harness: Harness, entry: Entry) -> None:
    from dwch.hookspecs.events import CheckpointTaken, Sent

    if entry.kind == Sent.kind:
        from dwch.builtin_plugins.secrets.finder import forget_loss

        forget_loss(harness)
    if entry.kind == CheckpointTaken.kind and (point := CheckpointTaken.of(entry)).label == "before-checks":
        from dwch.builtin_plugins.secrets.own_values import checks_begin

        if point.automatic:  # the person may give their own checkpoint any label
            checks_begin(harness, point.id)


@hookimpl
def dwch_guard_files(harness: Harness) -> list[GuardFile]:
    return [GuardFile("secrets-spread", harness.store / SPREAD, only_person=False)]


@hookimpl
def dwch_model_gates(harness: Harness) -> list[ModelGate]:
    from dwch.builtin_plugins.secrets.gate import SecretsGate

    return [ModelGate("secrets", SecretsGate(harness).judge, order=900)]  # late, to see what other gates add


@hookimpl
def dwch_change_reviews(harness: Harness) -> list[ChangeReview]:
    from dwch.builtin_plugins.secrets.review import review

    return [ChangeReview("masked-secrets", lambda change: review(harness, change))]


@hookimpl
def dwch_verify_checks() -> list[Check]:
    from dwch.builtin_plugins.secrets.commit_check import applies, check

    return [Check("withheld-copies", check, order=6, when=applies, read_only=True)]
