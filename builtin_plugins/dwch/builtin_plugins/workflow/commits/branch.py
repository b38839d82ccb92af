"""Whether the repository is ready for a commit."""

from dwch.builtin_plugins.workflow.state.operations import under_way
from dwch.builtin_plugins.workflow.state.workspace import Workspace
from dwch.hookspecs import Actor, DwchError


def require_branch(workspace: Workspace, *, remembered: bool = True) -> str:
    """The current branch, if a commit can be made on it and it is the open phase's."""
    if operation := under_way(workspace.harness):
        name = operation.name
        hint = f'dwch ask "Resolve the conflicts"; or finish it yourself; or git {name} --abort'
        raise DwchError(f"{'git am' if name == 'am' else f'a {name}'} is in progress", hint=hint)
    branch, home = workspace.git.branch(), workspace.state.phase.branch if remembered and workspace.open else ""
    if not branch:
        raise DwchError("HEAD is detached, so a commit would be on no branch", hint=f"git switch {home or '-c NAME'}")
    if home and branch != home:
        hint = f"git switch {home}; or, to carry on here, dwch next --this-branch"
        raise DwchError(f"this task belongs to the branch '{home}', and you are on '{branch}'", hint=hint)
    return branch


def offer_this_branch(workspace: Workspace) -> None:
    """People often make a branch only after they have sent the prompt. `--yes` does not answer this."""
    harness, phase = workspace.harness, workspace.state.phase
    can_ask = harness.ui.interactive and harness.actor is Actor.PERSON and not harness.yes
    if not (can_ask and workspace.open and phase.branch) or phase.resolving:
        return
    branch = workspace.git.branch()
    detail = f"This task belongs to the branch '{phase.branch}'."
    if branch and branch != phase.branch and harness.approve(f"Carry on with it here, on '{branch}'?", detail=detail):
        move_to_this_branch(workspace)


def move_to_this_branch(workspace: Workspace) -> None:
    branch = require_branch(workspace, remembered=False)
    with workspace.editing() as state:
        state.phase.branch = branch


def require_place(workspace: Workspace) -> str:
    """The same for work on the phase's task. A resolution makes no commit, so it can go on wherever git has stopped."""
    return workspace.state.phase.branch if workspace.state.phase.resolving else require_branch(workspace)
