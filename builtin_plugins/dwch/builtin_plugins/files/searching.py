"""What `dwch grep` does."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any

import typer
from typer import Option

from dwch.builtin_plugins.files import matcher
from dwch.builtin_plugins.files.selection import describe_skipped, relative, select_all
from dwch.builtin_plugins.files.settings import GREP_SECONDS
from dwch.hookspecs import Access, Credentials, DwchError, Harness, Outcome, RefusedError


def grep(
    harness: Harness,
    pattern: Annotated[str, typer.Argument(metavar="REGEX", help="A Python regular expression, tried on each line.")],
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH...]", help="Files, folders or globs; by default this folder.")
    ] = None,
    ignore_case: Annotated[bool, Option("--ignore-case", "-i", help="Match either case.")] = False,
    fixed: Annotated[bool, Option("--fixed-strings", "-F", help="Take the pattern as plain text.")] = False,
    word: Annotated[bool, Option("--word-regexp", "-w", help="Match whole words only.")] = False,
    names: Annotated[bool, Option("--files-with-matches", "-l", help="List the files only.")] = False,
    context: Annotated[int, Option("--context", "-C", "-A", "-B", min=0, max=100, help="Lines to show around.")] = 0,
    limit: Annotated[int, Option("--max-count", "-m", min=1, help="The most matches to show.")] = 200,
    # Models and people type these by habit, and they name what happens anyway.
    usual: Annotated[int, Option("-n", "-r", "-R", "-E", "-P", "-H", "-I", count=True, hidden=True)] = 0,
) -> Outcome:
    regex = re.escape(pattern) if fixed else pattern
    job = matcher.Job(
        pattern=rf"(?<!\w)(?:{regex})(?!\w)" if word else regex,
        flags=re.IGNORECASE if ignore_case else 0,
        root=str(harness.root),
        paths=_searchable(harness, paths),
        context=0 if names else context,
        first_only=names,
        limit=limit,
        seconds=min(harness.setting(GREP_SECONDS), (harness.deadline or float("inf")) - time.monotonic()),
    )
    found = _run(harness, job)
    matches = [line for line in found["lines"] if line["match"]]
    rows = [line["path"] for line in matches] if names else list(_rows(found["lines"], grouped=context > 0))
    if found["total"] > len(matches):
        rows.append(f"and {found['total'] - len(matches)} more: narrow the search, or raise --max-count")
    for note in describe_skipped(found["skipped"]):
        harness.ui.note(note)
    data = {
        "matches": [{key: line[key] for key in ("path", "line", "text")} for line in matches],
        "total": found["total"],
        "skipped": found["skipped"],
    }
    if not matches:
        habit = r" (write a|b for either: \| is a literal bar)" if r"\|" in pattern else ""
        return Outcome(f"no matches{habit}", data=data, next="try -i, or a shorter pattern")
    return Outcome("\n".join(rows), data=data, next="dwch read PATH:FROM-TO")


def _searchable(harness: Harness, arguments: list[str] | None) -> list[str]:
    chosen = select_all(harness, arguments)
    if not (readable := harness.readable(chosen)):
        for path in sorted({relative(harness, argument) for argument in arguments or ()}.intersection(chosen)):
            raise RefusedError(harness.judge(path, Access.READ) or path)
    return readable


def _run(harness: Harness, job: matcher.Job) -> dict[str, Any]:
    """In another process, since nothing can stop `re` once it is backtracking."""
    command = [sys.executable, "-P", "-m", matcher.__name__]
    credentials = harness.find(Credentials)
    keys = credentials.variables() if credentials else ()
    env = {name: value for name, value in os.environ.items() if name not in keys}
    try:
        done = subprocess.run(
            command,
            input=json.dumps(asdict(job)).encode(),
            env=env,
            capture_output=True,
            timeout=job.seconds,
            check=True,
        )
    except subprocess.TimeoutExpired:
        hint = "simplify the pattern (nested repeats such as (a+)+ can take for ever), or name a folder"
        raise DwchError(f"the search took over {job.seconds:.3g} s and was stopped", hint=hint) from None
    except subprocess.CalledProcessError as error:
        raise DwchError(f"the search failed: {error.stderr.decode(errors='replace').strip()[-300:]}") from None
    found: dict[str, Any] = json.loads(done.stdout)
    if "error" in found:
        raise DwchError(f"the pattern is not a regular expression: {found['error']}", hint="-F takes it as plain text")
    return found


def _rows(lines: list[dict[str, Any]], *, grouped: bool) -> Iterator[str]:
    for before, line in zip([None, *lines], lines, strict=False):
        if grouped and before and (before["path"], before["line"] + 1) != (line["path"], line["line"]):
            yield "--"
        yield (":" if line["match"] else "-").join([line["path"], str(line["line"]), line["text"]])
