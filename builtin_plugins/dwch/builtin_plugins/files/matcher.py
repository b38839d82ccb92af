"""The program behind `dwch grep`: a job comes in on stdin, and what was found goes out on stdout."""

from __future__ import annotations

import faulthandler
import json
import re
import sys
from dataclasses import dataclass
from itertools import compress, count
from typing import Any

from dwch.builtin_plugins.files.text import NotTextError, load, split_lines

_WIDTH = 240


@dataclass(frozen=True, kw_only=True)
class Job:
    pattern: str
    flags: int
    root: str
    paths: list[str]
    context: int
    first_only: bool
    limit: int
    seconds: float


def search(job: Job) -> dict[str, Any]:
    try:
        regex = re.compile(job.pattern, job.flags)
    except (re.error, OverflowError, RecursionError) as error:
        return {"error": str(error)}
    shown, skipped, total = [], {}, 0
    for path in job.paths:
        try:
            lines = split_lines(load(job.root, path)[1])
        except NotTextError as error:
            skipped[path] = error.reason
            continue
        hits = list(compress(count(), map(regex.search, lines)))[: 1 if job.first_only else None]
        kept = set(hits[: max(job.limit - total, 0)])
        total += len(hits)
        near = {n for hit in kept for n in range(max(hit - job.context, 0), min(hit + job.context + 1, len(lines)))}
        shown += [
            {"path": path, "line": n + 1, "text": _clipped(lines[n], regex), "match": n in kept} for n in sorted(near)
        ]
    return {"lines": shown, "total": total, "skipped": skipped}


def _clipped(line: str, regex: re.Pattern[str]) -> str:
    """The part of a long line around its match."""
    if len(line) <= _WIDTH:
        return line
    start = max(match.start() - _WIDTH // 3, 0) if (match := regex.search(line)) else 0
    return "…" * (start > 0) + line[start : start + _WIDTH] + "…" * (start + _WIDTH < len(line))


def main() -> None:
    job = Job(**json.load(sys.stdin.buffer))
    faulthandler.dump_traceback_later(max(job.seconds, 0) + 1, exit=True)  # so that it ends even if dwch is killed
    print(json.dumps(search(job)))


if __name__ == "__main__":
    main()
