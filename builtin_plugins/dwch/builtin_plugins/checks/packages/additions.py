"""What is new since the last commit. A dependency that was missing before is an old failure like any other."""

import os

from dwch.builtin_plugins.checks.packages.imports import SOURCE
from dwch.hookspecs import Git, Harness, decode

CHECK_THE_NAME = "the task added it, and a model can invent a name, so check that name first; then "


def committed_text(harness: Harness, path: str, present: str) -> str:
    """Outside a repository, nothing counts as new."""
    if not harness.in_repository:
        return present
    git = harness.get(Git)
    return decode((git.head() and git.content(path)) or b"", path)


def is_newly_written(harness: Harness, pattern: str) -> bool:
    """The pattern is one for `git grep`. An environment that git does not ignore is no work of the task."""

    def is_found(*where: str) -> bool:
        paths = os.fsdecode(harness.get(Git).run("grep", "-zlIE", "-e", pattern, *where, ok=(0, 1, 128))).split("\0")
        return any(
            SOURCE.search(path) and "site-packages/" not in path and "node_modules/" not in path for path in paths
        )

    return harness.in_repository and not is_found("HEAD") and is_found("--untracked")
