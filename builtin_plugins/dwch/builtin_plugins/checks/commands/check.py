"""What `dwch check` does."""

from dataclasses import asdict
from typing import Annotated

import typer

from dwch.builtin_plugins.checks.jobs import TRIAL_LABEL
from dwch.hookspecs import (
    FOLDER_CONFTEST,
    OWN_FOLDER,
    Change,
    DwchError,
    FileChange,
    Git,
    Harness,
    Origin,
    Outcome,
    Verifier,
)


def check(
    harness: Harness,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The check, as `dwch plugins` lists it.")] = "",
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Files or folders; by default the whole project.")
    ] = None,
) -> Outcome:
    """Try one check, as if a task had just written the files. It needs no task, and counts for none."""
    if not name:
        raise DwchError("`check` needs the name of one check", hint="dwch verify runs all checks on the open task")
    files = tuple(FileChange(path, None, state) for path in _expand(harness, paths) if (state := harness.read(path)))
    verdict = harness.get(Verifier).run(None, Change(files, Origin.REPLY, label=TRIAL_LABEL), only=name)
    lines = []
    for report in verdict.reports:
        lines += [f"{report.name}: {'OK' if report.ok else f'FAIL({report.code})'}", report.output.rstrip()]
    ok = all(report.ok for report in verdict.reports)
    return Outcome(
        "\n".join(filter(None, lines)),
        data={"ok": ok, "checks": [asdict(report) for report in verdict.reports], "touched": verdict.touched},
        code=0 if ok else 1,
        next="dwch verify runs it for each task" if ok else f"fix that, then: dwch check {name}",
    )


def _expand(harness: Harness, arguments: list[str] | None) -> list[str]:
    """A folder stands for the files in it that a task could have written."""
    paths: list[str] = []
    for argument in arguments or [str(harness.root)]:
        place = harness.relative(argument)
        if (harness.root / place).is_dir():
            paths += (path for path in harness.get(Git).files(place) if _is_ordinary(harness, path))
        elif (harness.root / place).is_file():
            paths.append(place)
        else:
            raise DwchError(f"there is no file or folder {argument}")
    return list(dict.fromkeys(paths))


def _is_ordinary(harness: Harness, path: str) -> bool:
    is_own = path.startswith(f"{OWN_FOLDER}/") or path.endswith(FOLDER_CONFTEST)
    return not is_own and (harness.root / path).is_file()
