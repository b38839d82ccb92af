"""Telling that nothing has changed by which the path policies decide whether a model may read a file."""

import os
from contextlib import suppress
from pathlib import Path

from dwch._support.git_rules import rule_settings
from dwch._support.project_files import content_of
from dwch._support.sensitive_names import ENCRYPTING
from dwch._support.stamps import stamp
from dwch.builtin_plugins.secrets.candidates import RULE_NAMES
from dwch.hookspecs import CONFIG_FILE, DwchError, Git, Harness, PathPolicy, digest
from dwch.hookspecs.constants import CONTRACT_SEAL, WITHHELD_COPIES, is_folder_conftest

_LARGEST = 2**16


def rules_digest(harness: Harness, rule_files: list[str]) -> str:
    """Nothing, if it cannot tell. A policy that is not built in may decide by anything at all."""
    project, git = harness.project, harness.get(Git)
    if harness.in_worktree or not os.path.lexists(project / ".git"):  # the folders above would have rules too
        return ""
    with suppress(DwchError, OSError):  # the search itself reports it
        policies = harness.records(PathPolicy, filter(is_folder_conftest, rule_files))
        if not all(map(_is_built_in, policies)):
            return ""
        settings = rule_settings(git, project)
        if any(each.startswith("filter.") and ENCRYPTING.search(each) for each in settings):
            return ""  # attributes outside the project could apply it
        places = [harness.home / "config.toml", project / CONFIG_FILE, harness.store / CONTRACT_SEAL]
        places += [harness.store / WITHHELD_COPIES, *_exclude_files(harness, settings)]
        places += (project / path for path in sorted(rule_files) if os.path.basename(path).lower() in RULE_NAMES)
        targets = [(path, os.path.realpath(project / path)) for path in sorted(rule_files)]
        rules = repr(([policy.name for policy in policies], settings, targets, list(map(_version, places))))
        return digest("\0".join([rules, *git.tracked(project)]))
    return ""


def _is_built_in(policy: PathPolicy) -> bool:
    function = getattr(policy.judge, "func", policy.judge)
    return str(getattr(function, "__module__", "")).startswith("dwch.builtin_plugins.")


def _exclude_files(harness: Harness, settings: list[str]) -> list[Path]:
    """Git's lists of ignored files outside the working tree, as gitignore(5) names them."""
    env, own = harness.env, ".git/info/exclude"
    if not (harness.project / ".git").is_dir() or "GIT_DIR" in env or "GIT_COMMON_DIR" in env:
        own = os.fsdecode(harness.get(Git).run("rev-parse", "--git-path", "info/exclude")).removesuffix("\n")
    usual = os.path.join(env.get("XDG_CONFIG_HOME") or f"{env.get('HOME')}/.config", "git/ignore")
    is_named = any(each.startswith("core.excludesfile") for each in settings)
    named = harness.get(Git).listing("config", "-z", "--path", "core.excludesfile") if is_named else []
    return [harness.project / name for name in (own, usual, *named)]


def _version(place: Path) -> object:
    """A stamp tells even a change that was taken back. The content tells one within a tick of the clock."""
    return os.path.isfile(place) and (stamp(place.stat()), content_of(place, _LARGEST))
