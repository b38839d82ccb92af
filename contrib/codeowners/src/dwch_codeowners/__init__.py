"""Keep a model to the files that CODEOWNERS gives to you: a path policy, a layer and a check."""

from __future__ import annotations

from typing import Any

from dwch.hookspecs import (
    Access,
    Brief,
    Check,
    CheckContext,
    CheckResult,
    Harness,
    Layer,
    Origin,
    PathPolicy,
    Refusal,
    Section,
    Setting,
    hookimpl,
)
from dwch_codeowners.rules import PLACES, Owners

ME = Setting("codeowners.me", list[str], [], "Your handles and teams, as CODEOWNERS spells them.", user_only=True)
REQUIRE_OWNER = Setting(
    "codeowners.require_owner",
    bool,
    False,
    "Whether `verify` fails for a new file that has no owner.",
    tighten=lambda user, project: user or project,
)


@hookimpl
def dwch_settings() -> list[Setting[Any]]:
    return [ME, REQUIRE_OWNER]


@hookimpl
def dwch_path_policies(harness: Harness) -> list[PathPolicy]:
    me = harness.setting(ME)
    if not me:
        return []
    owners = Owners(harness)

    def judge(path: str, access: Access) -> Refusal | None:
        if access is Access.READ:
            return None
        if path.casefold() in map(str.casefold, PLACES):
            return Refusal("only the person can change who owns what")
        rule = owners.rule_for(path)
        return Refusal(f"it belongs to {' '.join(rule.owners)}") if rule and rule.excludes(me) else None

    return [PathPolicy("codeowners", judge, origins=frozenset({Origin.REPLY, Origin.EXECUTOR}))]


@hookimpl
def dwch_bootstrap_layers(harness: Harness) -> list[Layer]:
    def build(brief: Brief) -> list[Section]:
        me = harness.setting(ME)
        rules = Owners(harness).rules if me else []
        if not any(rule.excludes(me) for rule in rules):
            return []
        lines = [f"{rule.glob}: {'read-only' if rule.excludes(me) else 'writable'}" for rule in rules]
        heading = "# Code owners\nSome files belong to others. The last glob that matches a path decides."
        return [Section("codeowners", "\n".join([heading, *lines]), layer=4, rank=45)]

    return [Layer("codeowners", build)]


@hookimpl
def dwch_verify_checks(harness: Harness) -> list[Check]:
    return [Check("codeowners", run=_new_files_have_owners)] if harness.setting(REQUIRE_OWNER) else []


def _new_files_have_owners(context: CheckContext) -> CheckResult:
    owners = Owners(context.harness)
    older = {file.path for file in context.change.files if file.before}
    new = [path for path in context.changed if path not in older and not path.startswith(".harness/")]
    orphans = [path for path in new if not ((rule := owners.rule_for(path)) and rule.owners)]
    return CheckResult(not orphans, "\n".join(f"{path}: no line of CODEOWNERS gives it an owner" for path in orphans))
