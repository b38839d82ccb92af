"""The versions of a task's files that the person has staged. Git's index holds one version of each."""

from collections.abc import Mapping
from contextlib import suppress

from dwch.builtin_plugins.workflow.commits.index import Index
from dwch.builtin_plugins.workflow.state.operations import under_way
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.hookspecs import STATE_FILE, Checkpoints, DwchError, Git, Origin, digest, name_some
from dwch.hookspecs.events import Changed


def require_copies(workspace: Workspace, statuses: Mapping[str, str], refusal: str) -> None:
    """A staged version may go if it is on the disk, or if a change of dwch's has a copy of it."""
    twice = {path for path, status in statuses.items() if status[0] in "MAT" and status[1] in "MDT"}
    twice.discard(STATE_FILE)
    if not twice:
        return
    files = [file for change in _changes(workspace) for file in change.files]
    # A rename to another letter case stages the old content under the new name.
    known = {(file.path.casefold(), side) for file in files for side in (file.before, file.after)}

    def is_known(path: str) -> bool:
        return any((path.casefold(), each) in known for each in _digests(workspace.git, path))

    if unique := [path for path in sorted(twice) if not is_known(path)]:
        hint = "commit that version first (git commit), or give it up (git restore --staged PATH); then try again"
        raise DwchError(f"{refusal} your staged version of {name_some(unique, 10)}", hint=hint)


def unstage_what_left(workspace: Workspace, restore: Changed) -> None:
    """What a restore takes out of the files must not stay in the index, where the next commit would take it."""
    harness, git = workspace.harness, workspace.git
    index = Index(git, harness.root)
    committed, staged = index.staged(git.head())
    files = [file for file in restore.files if index.prefix + file.path in staged]
    if not files:
        return
    found: dict[str, str | None] = {}
    written: set[tuple[str, str | None]] = set()
    for change in (each for each in _changes(workspace) if each.origin in (Origin.REPLY, Origin.EXECUTOR)):
        for file in change.files if not change.root else ():
            found.setdefault(file.path, file.before)
            written |= {(file.path, file.before), (file.path, file.after)}
    left = []
    for file in files:
        entry = staged[index.prefix + file.path]
        forms = _digests(git, file.path) if entry else {None}
        is_taken_out = file.before in forms or (entry and _blob_before(workspace, restore, file.path) in entry.split())
        is_earlier_work = file.after not in forms and any((file.path, each) in written for each in forms)
        is_as_found = file.path in found and found[file.path] in forms and file.before != file.after
        if (is_taken_out or is_earlier_work) and not is_as_found:  # what the person staged before the task stays
            left.append(file.path)
    still = f"git's index still holds what was taken out of {name_some(left, 10)}"
    if left and under_way(harness):  # the entries of HEAD would lack the other side's changes
        harness.ui.warn(f"{still}; stage the right version before git continues")
    elif left:
        try:
            index.replace({index.prefix + path: staged[index.prefix + path] for path in left}, committed)
        except DwchError as error:
            harness.ui.warn(f"{still}; unstage that with `git restore --staged`, as {error}")


def _changes(workspace: Workspace) -> list[Changed]:
    return workspace.harness.journal.read(Changed, since=workspace.state.phase.opened_at)


def _digests(git: Git, path: str) -> set[str | None]:
    """Those of the forms that a staged file may have had on the disk."""
    blob, checked_out = (git.run("cat-file", form, f":./{path}") for form in ("blob", "--filters"))
    return {digest(each) for each in (blob, checked_out, blob.replace(b"\n", b"\r\n"))}


def _blob_before(workspace: Workspace, restore: Changed, path: str) -> str:
    """The id that `git add` gave the version that has left. A filter may have dropped a part of it."""
    if checkpoints := workspace.harness.find(Checkpoints):
        with suppress(DwchError, KeyError):
            content = checkpoints.read(restore.checkpoint, [path])[path].content
            return workspace.git.run("hash-object", "--stdin", f"--path={path}", stdin=content).decode().strip()
    return ""
