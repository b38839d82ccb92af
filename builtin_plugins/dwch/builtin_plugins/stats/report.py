"""What `dwch stats` shows."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter, itemgetter
from typing import Any

from dwch.builtin_plugins.stats.ledger import BUCKETS, Item, Ledger
from dwch.hookspecs import Harness, Outcome

_EVENTS = ("rounds", "failures", "refusals")
_LATEST = 20
_BASES = {
    "reported": "by the model's server",
    "counted": "with the tokenizer, each prompt and reply once; a chat also re-reads its history",
    "estimated": "without a tokenizer, on the high side, each prompt and reply once",
}

Row = dict[str, Any]


def stats(harness: Harness) -> Outcome:
    ledger = Ledger(harness)
    groups = {
        "task": _grouped(ledger.items, lambda item: (_phase_at(ledger, item.at), item.task), "phase", "task"),
        "chat": _grouped(ledger.items, lambda item: (item.chat,), "chat"),
        "role": _grouped(ledger.items, lambda item: (item.role,), "role"),
        "model": _grouped(ledger.items, lambda item: (item.model,), "model"),
    }
    total = _summed(ledger.items)
    data = {f"{name}s": rows for name, rows in groups.items()} | {"total": total}
    if not ledger.items:
        return Outcome("nothing has been sent yet", data=data, next='dwch ask "GOAL"')
    tables = [_table(name, rows, (*BUCKETS, *_EVENTS) if name == "task" else BUCKETS) for name, rows in groups.items()]
    legend = "\n".join(f"{basis}: {_BASES[basis]}" for basis in total["basis"])
    text = "\n\n".join([*tables, _table("", [total | {"": "total"}], BUCKETS), legend])
    return Outcome(text.rstrip(), data=data, next="dwch status")


def _phase_at(ledger: Ledger, at: str) -> str:
    """Task ids come again in later phases."""
    position = bisect_right(ledger.phases, at, key=itemgetter(0))
    return ledger.phases[position - 1][1] if position else ""


def _grouped(items: Sequence[Item], key: Callable[[Item], tuple[str, ...]], *labels: str) -> list[Row]:
    groups = defaultdict(list)
    for item in sorted(items, key=attrgetter("at")):
        groups[key(item)].append(item)
    return [dict(zip(labels, names, strict=True)) | _summed(members) for names, members in groups.items()]


def _summed(items: Sequence[Item]) -> Row:
    figures: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    for item in items:
        figures.update(item.figures)
        tokens[item.basis] += sum(item.figures[bucket] for bucket in BUCKETS)
    bases = {basis: tokens[basis] for basis in _BASES if basis in tokens}
    return {name: figures[name] for name in (*BUCKETS, *_EVENTS)} | {"basis": bases}


def _table(title: str, rows: Sequence[Row], columns: Sequence[str]) -> str:
    cells = [[title, *(column.replace("_", " ") for column in columns), "basis"]]
    for row in rows[-_LATEST:]:
        label = " ".join(filter(None, [row.get("phase"), row[title] or "(no task)"]))
        cells.append([label, *(f"{row[column]:,}" for column in columns), ", ".join(row["basis"])])
    first, *widths, _ = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = ["  ".join([label.ljust(first), *map(str.rjust, figures, widths), last]) for label, *figures, last in cells]
    if len(rows) > _LATEST:
        lines.append(f"and {len(rows) - _LATEST} earlier, which --json has")
    return "\n".join(line.rstrip() for line in lines)
