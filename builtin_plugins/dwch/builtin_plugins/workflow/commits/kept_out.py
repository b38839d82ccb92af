"""Keeping the person's uncommitted work out of a commit, although a pre-commit hook runs `git add -u` or `git add .`.

A hook may add a file that was clean before it or the checks ran, such as a lock file.
Paths are those of the index.
"""

import os
import posixpath
import shlex
from contextlib import suppress

from dwch._support.git_paths import folders_above, joined
from dwch._support.ignored_files import LOCK_FILES, is_built_folder
from dwch._support.paths import read_state
from dwch.builtin_plugins.workflow.commits.attempt import Attempt
from dwch.builtin_plugins.workflow.commits.history import LoggedCommit
from dwch.builtin_plugins.workflow.commits.index import Index
from dwch.builtin_plugins.workflow.events import HookStaged
from dwch.hookspecs import DwchError, Git, Harness, digest, name_some
from dwch.hookspecs.constants import AFTER_HOOK
from dwch.hookspecs.events import ChangedByChecks, WrittenByChecks

_STAGING_HOOKS = ("pre-commit", "pre-commit.exe", "post-commit")  # the last one may amend the commit


class KeptOut:
    def __init__(self, harness: Harness, attempt: Attempt) -> None:
        self._harness = harness
        self._attempt = attempt
        self._tree_file = attempt.folder / "hook-tree"
        self._tree = ""
        """What the hook staged, if the script did not run."""

    def prepare(self, private: Index) -> None:
        """Note the person's paths, and leave a script that resets them after the hook. The scan needs a hook."""
        harness, attempt, record = self._harness, self._attempt, self._attempt.record
        if record.theirs is not None or not any((attempt.index.hooks / name).exists() for name in _STAGING_HOOKS):
            return
        dirty = attempt.index.dirty() - record.staged.keys()
        events = harness.journal.read(HookStaged) if dirty else []
        generated = {path for each in events[-1:] for path, old in each.files.items() if self._digest(path) == old}
        record.theirs = sorted(dirty - generated - self._left_by_checks(dirty))
        if record.theirs:
            entries, listing = private.read(record.theirs), attempt.folder / "kept-out"
            lines = [f"0 {'0' * len(record.tree)}\t{path}" for path in entries]
            harness.save(listing, joined([*lines, *(f"{entry}\t{path}" for path, entry in entries.items() if entry)]))
            tree, source = shlex.quote(self._tree_file.as_posix()), shlex.quote(listing.as_posix())
            script = f"git write-tree > {tree} && git update-index -z --index-info < {source}\n"
            harness.save(attempt.folder / AFTER_HOOK, os.fsencode(script))

    def take_out(self, private: Index, made: LoggedCommit) -> bool:
        """Where the script cannot run, withdraw a commit that holds such paths, and stage it again without them."""
        attempt = self._attempt
        swept = attempt.swept_in(made.tree)
        if not swept or made.parent != attempt.record.head or not attempt.withdraw(made):
            return False
        self._tree = made.tree
        private.reset(made.tree)
        private.replace(private.read(swept), swept)
        return True

    def report(self, made: LoggedCommit) -> None:
        attempt, ui = self._attempt, self._harness.ui
        with suppress(DwchError):  # the hook could write that file, so it may name no tree
            written = (self._harness.load(self._tree_file) or b"").strip()
            tree = self._tree or (written.decode() if written.isalnum() else made.tree)
            if left := attempt.swept_in(tree).keys() - attempt.swept_in(made.tree).keys():
                ui.note(f"a git hook staged uncommitted work, which is left out: {name_some(sorted(left), 10)}")
        if added := attempt.restaged(made.tree).keys() - attempt.record.staged.keys():
            ui.note(f"a git hook added to the commit: {name_some(sorted(added), 10)}")

    def remember_generated(self, private: Index) -> None:
        """After a failure, what the hook generated stays on the disk. The next try must not call it the person's."""
        attempt = self._attempt
        with suppress(DwchError):
            tree = private.tree()
            if paths := attempt.restaged(tree).keys() - attempt.swept_in(tree).keys() - attempt.record.staged.keys():
                self._harness.journal.record(HookStaged({path: self._digest(path) for path in sorted(paths)}))

    def _left_by_checks(self, dirty: set[str]) -> set[str]:
        """The person may save a file while the checks run, so only a file that tools usually write counts."""
        harness, prefix = self._harness, self._attempt.index.prefix
        events: list[ChangedByChecks | WrittenByChecks] = harness.journal.read(ChangedByChecks, WrittenByChecks)
        origins: dict[str, set[str]] = {}
        for file in (file for event in reversed(events) for file in event.files):
            if (path := prefix + file.path) in dirty and _is_a_product(path):
                versions = origins[path] = origins.get(path) or {self._digest(path)}
                versions.update([file.before or ""] if (file.after or "") in versions else [])
        git, tracked, new = harness.get(Git), set[str](), set[str]()
        for path, versions in origins.items():
            with suppress(DwchError):
                content = git.content(path.removeprefix(prefix))
                if len(versions) > 1 and ("" if content is None else digest(content)) in versions:
                    (new if content is None else tracked).add(path)
        # A new file must lie beside such files, or it may be a report that the project has forgotten to ignore.
        folders = {f"{posixpath.dirname(path)}/" for path in tracked} - {prefix}
        return tracked | {path for path in new if not folders.isdisjoint(folders_above(path))}

    def _digest(self, path: str) -> str:
        file = read_state(self._attempt.index.top, path)
        return digest(file.content) if file else ""


def _is_a_product(path: str) -> bool:
    """In a repository, `bin` usually holds scripts that people write."""
    folders = (folder for folder in folders_above(path) if not f"/{folder}".endswith("/bin/"))
    return path.endswith(LOCK_FILES) or any(map(is_built_folder, folders))
