"""Running ruff on a task's files, and blaming the task only for the findings that it added."""

import json
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dwch.hookspecs import CheckContext, CheckResult, DwchError, Harness, Processes

_CONFIGS = ("ruff.toml", ".ruff.toml", "pyproject.toml")
_READ_ONLY = ("check", "--no-fix", "--no-fix-only", "--no-cache", "--force-exclude", "--output-format=json")
_BATCH = 100  # keeps a command line within the limit on Windows


class RuffError(DwchError):
    """Ruff itself failed, as it does over a faulty configuration."""


@dataclass(frozen=True)
class Finding:
    path: str
    row: int
    column: int
    text: str
    cell: int = 0
    """Counted from 1, in a notebook."""

    @property
    def kind(self) -> str:
        """What it says, less the line numbers and lengths that an unrelated edit can shift."""
        return re.sub(r"(?<= )\d+|(?<=\()\d+", "", self.text)

    def __str__(self) -> str:
        return f"{self.path}:{self.row}:{self.column}: {self.text}"


def locate(processes: Processes, program: str) -> str:
    """For `ruff`, the project's own or else the one installed with dwch. Any other program keeps its name."""
    if program != "ruff":
        return program
    if found := processes.which("ruff"):
        return found
    from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

    try:
        return os.fsdecode(find_ruff_bin())
    except FileNotFoundError:
        raise DwchError("cannot find ruff", hint="install it in the project's environment") from None


def python_files(ctx: CheckContext) -> list[str]:
    return [path for path in ctx.changed if path.endswith((".py", ".pyi"))]


def added_findings(ctx: CheckContext, paths: Sequence[str], *options: str) -> list[Finding]:
    by_rules = defaultdict(list)
    for path in paths:
        # Matters of style are for a project to choose. One that has not chosen is only told about mistakes.
        by_rules[() if is_configured(ctx.harness, ctx.root / path) else ("--select=F",)].append(path)
    return [finding for rules, some in by_rules.items() for finding in _added(ctx, (*rules, *options), some)]


def lint(ctx: CheckContext) -> CheckResult:
    try:
        added = added_findings(ctx, python_files(ctx))
    except RuffError as error:
        if any(path.rpartition("/")[2] in _CONFIGS for path in ctx.changed):
            return CheckResult(False, str(error), code=2)
        raise
    return CheckResult(not added, "\n".join(map(str, added)))


def findings(ctx: CheckContext, arguments: Sequence[str], stdin: bytes = b"") -> list[Finding]:
    processes = ctx.harness.get(Processes)
    with tempfile.TemporaryDirectory(prefix="dwch-") as scratch:
        report = Path(scratch, "ruff.json")
        command = [locate(processes, "ruff"), *_READ_ONLY, f"--output-file={report}", *arguments]
        ran = processes.run(command, label="ruff", stdin=stdin)
        try:
            items = json.loads(report.read_bytes()) if ran.code else []
        except (OSError, ValueError):
            items = None
    if items is None or ran.code not in (0, 1):
        hint = "fix ruff's configuration, or go without it: dwch -p no:ruff …"
        raise RuffError(f"ruff failed: {ran.output.strip()}", hint=hint)
    return [
        Finding(
            Path(os.path.relpath(item["filename"], ctx.root)).as_posix(),
            item["location"]["row"],
            item["location"]["column"],
            f"{item['code'] or ''} {item['message']}".lstrip(),
            item.get("cell") or 0,
        )
        for item in items
    ]


def _added(ctx: CheckContext, rules: Sequence[str], paths: Sequence[str]) -> list[Finding]:
    by_path = defaultdict(list)
    for start in range(0, len(paths), _BATCH):
        for finding in findings(ctx, [*rules, *(f"./{path}" for path in paths[start : start + _BATCH])]):
            by_path[finding.path].append(finding)
    files = {file.path: file for file in ctx.change.files}
    added = []
    for path, found in by_path.items():
        origin = files.get(files[path].moved_from or path) if path in files else None
        if origin and origin.before:
            old = findings(ctx, [*rules, f"--stdin-filename=./{path}", "-"], origin.before.content)
            found = _subtract(found, (ctx.root / path).read_bytes(), old, origin.before.content)
        added += found
    return added


def _subtract(new: list[Finding], after: bytes, old: list[Finding], before: bytes) -> list[Finding]:
    """Each old finding excuses one of its kind: on the same line if that is still there, else on an edited one."""
    lines_after, lines_before = _lines(after), _lines(before)
    spare = [(finding.kind, lines_before.get(finding.row)) for finding in old]
    unmatched = []
    for finding in new:
        if (key := (finding.kind, lines_after.get(finding.row))) in spare:
            spare.remove(key)
        else:
            unmatched.append(finding)
    kinds, added = [kind for kind, _ in spare], []
    for finding in unmatched:
        if finding.kind in kinds:
            kinds.remove(finding.kind)
        else:
            added.append(finding)
    return added


def _lines(content: bytes) -> dict[int, bytes]:
    return {row: line.strip() for row, line in enumerate(content.splitlines(), 1)}


def is_configured(harness: Harness, file: Path) -> bool:
    """It raises for a symlink out of the project, as ruff would quote that file in its complaint."""
    candidates = (folder / name for folder in file.parents for name in _CONFIGS)
    contents = [(path.name, harness.load(path) or b"") for path in candidates if path.is_file()]
    return any(name != "pyproject.toml" or b"[tool.ruff" in content for name, content in contents)
