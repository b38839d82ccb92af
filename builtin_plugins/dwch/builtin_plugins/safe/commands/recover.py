"""`dwch safe recover`."""

from typing import Annotated

import typer

from dwch.builtin_plugins.safe.scripts.killed import COMMITS_HINT, Undecided, undecided
from dwch.hookspecs import Change, DwchError, FileChange, Harness, Origin, Outcome, RefusedError, Vault, name_some
from dwch.hookspecs.events import ApprovalGiven


def recover(
    harness: Harness,
    keep: Annotated[bool, typer.Option("--keep", help="Leave the files as they are.")] = False,
) -> Outcome:
    """Put back the protected files that have changed since a script began that dwch did not see to its end."""
    harness.get(Vault).require_person()
    lines = []
    for work in undecided(harness):
        lines += _keep(harness, work) if keep else _put_back(harness, work)
        if not keep and (commits := work.commits()):
            raise RefusedError("\n".join([*lines, commits]), hint=COMMITS_HINT)
        work.tell_masks()
        work.script.watch_anew()()
    return Outcome("\n".join(lines) or "there is nothing to recover")


def _keep(harness: Harness, work: Undecided) -> list[str]:
    lines = []
    try:
        if files := work.files():
            lines.append(f"kept {name_some([file.path for file in files], 20)}")
            if saved := (monitor := work.monitor()).forbidden_changes():
                lines.append(f"the earlier versions are in {monitor.save_versions(saved) / 'before'}")
        if commits := work.commits():
            lines.append(f"kept the commits, although {commits}")
    except (DwchError, OSError) as error:  # this command must always lead on
        lines.append(f"left all files as they are; dwch cannot tell which have changed: {error}")
    if lines:
        harness.journal.record(ApprovalGiven("Keep what has changed?", "\n".join(lines), granted=True, by="person"))
    return lines


def _put_back(harness: Harness, work: Undecided) -> list[str]:
    if not (files := work.files()):
        return []
    inverse = Change(tuple(FileChange(file.path, file.after, file.before) for file in files), Origin.RESTORE)
    # Not `approve`, which would print the diff of a `.env` file into a log.
    detail = f"A script changed these files, or you did afterwards:\n{inverse.summary()}"
    ask = harness.ui.confirm
    if not harness.yes and not ask("Put them back?", detail=detail, diff=harness.diff(inverse), change=inverse):
        raise RefusedError("nothing was put back", hint="approve it at a terminal or with --yes, or use --keep")
    settings = [file.path for file in work.script.changed_settings()]
    work.script.put_back_settings()  # it says where their other versions are
    monitor = work.monitor()
    monitor.save_versions(monitor.forbidden_changes())
    changed = monitor.changed()  # once the rules are back, they may refuse more of these
    result = monitor.put_back_forbidden()
    folder = monitor.save_versions([file for file in changed if file.path in result.refused])
    if result.fault:
        raise DwchError(result.fault, hint="dwch safe recover --keep")
    replaced = [f"the replaced versions are in {folder / 'after'}"] if result.refused else []
    return [f"put back {name_some([*settings, *result.refused], 20)}", *replaced]
