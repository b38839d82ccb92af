"""Going through a task's work hunk by hunk."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from rich.text import Text

from dwch.builtin_plugins.loop.terminal.diff_display import file_heading, hunk_text
from dwch.hookspecs import Harness, Ticks
from dwch.hookspecs.front_end import FileDiff, Hunk, Parts, Remark, Review, TaskDiff

_LEGEND = "y keep · n drop · a keep file · d drop file · m remark · e edit · b back · Enter finish · q cancel"
_KEYS = ("y", "n", "a", "d", "m", "e", "b", "q", "")


@dataclass
class _Piece:
    """A hunk, or a file that cannot be divided."""

    file: FileDiff
    hunk: Hunk | None
    dropped: bool = False
    remarks: list[Remark] = field(default_factory=list)


class HunkReview:
    def __init__(self, harness: Harness, key: Callable[[tuple[str, ...]], str], line: Callable[[str], str]) -> None:
        """`key` waits for one of some keys, and `line` for a line with a label."""
        self.to_edit: list[str] = []
        """An edit would change the diff under review, so the editor opens afterwards."""
        self.has_ticked = False
        """A part that was unticked is kept after all, so the question before the commit is another."""
        self._console = harness.ui.console
        self._ticks = harness.refreshed().get(Ticks)
        self._key = key
        self._line = line

    def run(self, diff: TaskDiff) -> Review | None:
        """None if the person has cancelled, or has kept everything without a remark."""
        at_first = self._ticks.unticked(diff)
        pieces, place = list(_pieces(diff, at_first)), 0
        while place < len(pieces):
            piece = pieces[place]
            self._show(piece, f"{place + 1} of {len(pieces)}")
            while (key := self._key(_KEYS)) == "m":
                piece.remarks += _remarks(piece, self._line("remark"))
                self._console.print(Text(_LEGEND, "dim"))
            if key == "q":
                self.to_edit.clear()
                self._ticks.change(diff, tick=_dropped(pieces), untick=at_first)
                return None
            if not key:
                break
            before = _dropped(pieces)
            place = max(place - 1, 0) if key == "b" else self._decide(pieces, place, key)
            self._ticks.change(diff, tick=before, untick=_dropped(pieces))  # what another front end unticked stays so
        dropped, remarks = _dropped(pieces), tuple(remark for piece in pieces for remark in piece.remarks)
        self.has_ticked = bool(at_first) and not dropped
        review = Review(diff_id=diff.id, drop_files=dropped.files, drop_hunks=dropped.hunks, remarks=remarks)
        return review if dropped or remarks else None

    def _decide(self, pieces: list[_Piece], place: int, key: str) -> int:
        """It returns the next place."""
        file = pieces[place].file
        chosen = [number for number, piece in enumerate(pieces) if piece.file is file] if key in "ad" else [place]
        for number in chosen:
            pieces[number].dropped = key in "nd"
        if key == "e" and file.status != "deleted" and file.path not in self.to_edit:
            self.to_edit.append(file.path)
        verdict = {"y": "kept", "n": "dropped", "a": "file kept", "d": "file dropped", "e": "kept, to edit at the end"}
        self._console.print(Text(verdict[key], "bold red" if key in "nd" else "bold green"))
        return chosen[-1] + 1

    def _show(self, piece: _Piece, position: str) -> None:
        unticked = ("  unticked: y keeps it" if piece.dropped else "", "bold red")
        self._console.print(Text.assemble("\n", file_heading(piece.file), (f"  ({position})", "dim"), unticked))
        for hunk in [piece.hunk] if piece.hunk else piece.file.hunks:
            self._console.print(hunk_text(hunk), soft_wrap=True)
        self._console.print(Text(_LEGEND, "dim"))


def _pieces(diff: TaskDiff, unticked: Parts) -> Iterator[_Piece]:
    for file in diff.files:
        for hunk in file.hunks if file.divisible and file.path not in unticked.files else [None]:
            yield _Piece(file, hunk, dropped=hunk.id in unticked.hunks if hunk else file.path in unticked.files)


def _dropped(pieces: Iterable[_Piece]) -> Parts:
    dropped = [piece for piece in pieces if piece.dropped]
    files = tuple(piece.file.path for piece in dropped if not piece.hunk)
    return Parts(files, tuple(piece.hunk.id for piece in dropped if piece.hunk))


def _remarks(piece: _Piece, text: str) -> list[Remark]:
    """A remark stands at the first line that was added or, if there is none, removed."""
    lines = [line for hunk in ([piece.hunk] if piece.hunk else piece.file.hunks) for line in hunk.lines]
    added = next((line.new for line in lines if line.sign == "+"), None)
    removed = next((line.old for line in lines if line.sign == "-"), None)
    return [Remark(piece.file.path, added or removed or 1, text, bool(removed and not added))] if text.strip() else []
