"""The forbidden changes that a script has committed. dwch only finds them: a branch may hold anybody's work."""

from collections.abc import Collection, Mapping
from typing import Any

from dwch._support.globs import Globs
from dwch.builtin_plugins.safe.settings import PUBLIC_PATHS
from dwch.hookspecs import Access, DwchError, Git, Harness, name_some, one_line
from dwch.hookspecs.events import Committed, RolledBack

_BRANCH = "refs/heads/"
_CHANGED_PATHS = ("diff-tree", "--stdin", "-r", "-c", "--root", "--no-commit-id", "--name-only", "-z")


def with_tips(harness: Harness, start: Mapping[str, Any]) -> dict[str, Any]:
    """A monitor's start, with the commit of each branch."""
    return {**start, "tips": _tips(harness)}


def forbidden_commits(harness: Harness, start: Mapping[str, Any], arrived: Collection[str] = ()) -> str:
    """A sentence about each branch that has gained such a change, or "". `arrived` are files of others' commits."""
    git, before, found = harness.get(Git), start.get("tips"), []
    for ref, tip in _tips(harness).items() if before is not None else ():
        if not ref.startswith(_BRANCH) or tip == (old := start["tips"].get(ref)) or _is_checked_out_elsewhere(git, ref):
            continue
        revisions = [f"{old}...{tip}"] if old else [tip, *(f"^{each}" for each in start["tips"].values())]
        paths = sorted(set(_changed_paths(harness, revisions)).difference(arrived))
        if paths := [path for path in paths if _is_forbidden(harness, start, path, old or start["head"], tip)]:
            since = f" since {old[:10]}" if old else ""
            found.append(f"the branch {ref.removeprefix(_BRANCH)} has new changes to {name_some(paths, 20)}{since}")
    return one_line(f"a commit breaks the path policy: {'; '.join(found)}") if found else ""


def _tips(harness: Harness) -> dict[str, str]:
    listing = harness.get(Git).run("for-each-ref", "--format=%(refname) %(objectname)", _BRANCH, "refs/remotes/")
    return dict(line.split(" ") for line in listing.decode(errors="replace").split("\n")[:-1])


def _is_checked_out_elsewhere(git: Git, ref: str) -> bool:
    """Such a worktree is a project of its own, with other policies."""
    return ref != _BRANCH + git.branch() and bool(git.run("for-each-ref", "--format=%(worktreepath)", ref).strip())


def _changed_paths(harness: Harness, revisions: list[str]) -> list[str]:
    """dwch's own commits are left out, as they hold its state."""
    git = harness.get(Git)
    commits = git.run("rev-list", "--stdin", stdin=_lines(revisions)).decode().split()
    own: list[Committed | RolledBack] = harness.journal.read(Committed, RolledBack)
    others = _lines(list(set(commits).difference(event.hash for event in own)))
    paths = set(git.run(*_CHANGED_PATHS, stdin=others).decode(errors="surrogateescape").split("\0")[:-1])
    return sorted(path.removeprefix(git.prefix) for path in paths if path.startswith(git.prefix))


def _is_forbidden(harness: Harness, start: Mapping[str, Any], path: str, base: str, tip: str) -> bool:
    git = harness.get(Git)
    try:
        was_ignored = path in start["ignored"] and not Globs(harness.setting(PUBLIC_PATHS), any_case=True).match(path)
        if not (was_ignored or harness.judge(path, Access.WRITE) or not harness.readable([path])):
            return False
        earlier = git.content(path, base) if base else None
        if earlier is None and (was_ignored or not harness.readable([path])):
            return True  # a push would publish it, even after a later commit has removed it
        # The file itself is judged apart, so a version that equals it is the person's.
        now = harness.read(path)
        return bool(harness.judge(path, Access.WRITE)) and not (
            git.holds(path, earlier, tip) or git.holds(path, now.content if now else None, tip)
        )
    except DwchError:
        return True


def _lines(items: list[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()
