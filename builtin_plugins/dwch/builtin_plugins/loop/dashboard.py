"""What the loop shows while it waits: a panel on a terminal, plain lines elsewhere."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dwch.hookspecs import Change, Phase, Task, Terminal, printable

if TYPE_CHECKING:
    from rich.panel import Panel

_MOST_ROWS = 7
_BAR = 20
_WIDEST = 100

Row = list[tuple[str, str]]
"""Pieces of text, each with its style."""


@dataclass
class Dashboard:
    ui: Terminal
    changes: list[Row] = field(default_factory=list)
    checks: Row = field(default_factory=list)

    def landed(self, change: Change) -> None:
        self.changes = []
        sources = {file.moved_from for file in change.files}
        for file in (file for file in change.files if file.after or file.path not in sources):
            body = Change((file,), change.origin).diff().partition("\n@@")[2]
            name = f"{file.moved_from} → {file.path}" if file.moved_from else file.path
            added, removed = body.count("\n+"), body.count("\n-")
            self.changes.append([(name, ""), (f" +{added}", "green"), (f" -{removed}", "red")])
        if len(self.changes) > _MOST_ROWS:
            self.changes[_MOST_ROWS - 1 :] = [[(f"and {len(self.changes) - _MOST_ROWS + 1} more files", "dim")]]

    def verified(self, checks: Iterable[Mapping[str, Any]]) -> None:
        self.checks = []
        for check in checks:
            mark, style = ("✓", "green") if check["ok"] else ("✗", "bold red" if check["required"] else "yellow")
            self.checks += [(f"{mark} {check['name']}", style), ("  ", "")]

    def show(self, phase: Phase, task: Task | None, tokens: tuple[int, int], now: str, keys: str = "") -> None:
        used, limit = tokens
        position = f"{len(phase.outcomes)} of {len(phase.tasks)} done"
        usage = f"{used:,} of {limit:,} tokens"
        if not self.ui.console.is_terminal:
            changed = ", ".join(_plain(row) for row in self.changes)
            lines = {"tasks": f"{position}; at {task.id}: {task.title}" if task else position, "changed": changed}
            lines |= {"checks": _plain(self.checks), "chat": usage, "now": now}
            self.ui.note("\n".join(f"{label}: {text}" for label, text in lines.items() if text))
            return
        filled = min(_BAR * used // limit, _BAR)
        rows: dict[str, list[Row]] = {
            "Tasks": [[(position, "")], *_tasks(phase, task)] if len(phase.tasks) > 1 else _tasks(phase, task),
            "Changed": self.changes,
            "Checks": [self.checks] if self.checks else [],
            "Chat": [[("━" * filled, "cyan"), ("─" * (_BAR - filled), "dim"), (f" {usage}", "")]],
            "Now": [[(now, "bold yellow")]],
        }
        self.ui.console.print(_panel(phase.name, rows, keys, min(self.ui.console.width, _WIDEST)))


def _tasks(phase: Phase, current: Task | None) -> list[Row]:
    """Those around the current one."""
    place = next((n for n, task in enumerate(phase.tasks) if task == current), len(phase.tasks))
    first = max(min(place - _MOST_ROWS // 2, len(phase.tasks) - _MOST_ROWS), 0)
    rows: list[Row] = []
    for task in phase.tasks[first : first + _MOST_ROWS]:
        title = task.title.partition("\n")[0]
        if task.id in phase.outcomes:
            rows.append([("✓ ", "green"), (title, "")])
        else:
            rows.append([(f"▸ {title}", "bold cyan") if task == current else (f"· {title}", "dim")])
    return rows


def _plain(row: Row) -> str:
    return "".join(text for text, _ in row).strip()


def _panel(title: str, rows: dict[str, list[Row]], keys: str, width: int) -> Panel:
    from rich.panel import Panel
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, lines in rows.items():
        for number, row in enumerate(lines):
            grid.add_row("" if number else label, Text.assemble(*((printable(text), style) for text, style in row)))
    heading, footer = Text(printable(title), "bold"), Text(keys) if keys else None
    return Panel(grid, title=heading, title_align="left", subtitle=footer, border_style="blue", width=width)
