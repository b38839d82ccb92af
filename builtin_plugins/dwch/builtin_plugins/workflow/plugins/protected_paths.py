"""The policy that keeps models from writing dwch's own files."""

from functools import partial

from dwch.hookspecs import Access, Harness, Origin, PathPolicy, Refusal, hookimpl


@hookimpl
def dwch_path_policies(harness: Harness) -> list[PathPolicy]:
    origins = frozenset({Origin.REPLY, Origin.EXECUTOR})
    return [PathPolicy("protected-paths", partial(_judge, harness), order=10, origins=origins)]


def _judge(harness: Harness, path: str, access: Access) -> Refusal | None:
    if access is not Access.WRITE:
        return None
    from dwch.builtin_plugins.workflow.state.protection import judge_write

    return judge_write(harness, path)
