"""Who wrote a file's uncommitted text. What a model has written itself is no secret to it."""

from datetime import UTC, datetime, timedelta

from dwch._support.clock import seconds
from dwch._support.project_files import content_of
from dwch.hookspecs import MAX_FILE_BYTES, Harness, Origin, digest
from dwch.hookspecs.constants import SCRIPT_LABEL
from dwch.hookspecs.events import Changed, ChangedFile, CheckpointTaken, WrittenByChecks

_LONGEST_RUN = timedelta(hours=1)


def is_models_work(harness: Harness, path: str, committed: bytes | None) -> bool:
    """Whether only the replies of this chat lead from a file's committed content to its present one."""
    start = None if committed is None else digest(committed)
    versions = {start}
    for change in harness.journal.read(Changed, chat=harness.chat):
        is_reply = change.origin is Origin.REPLY and change.reply  # a script's change names no reply
        for file in (each for each in change.files if each.path == path):
            if is_reply and file.before in versions and not file.moved_from:
                versions.add(file.after)
            elif file.after is None:  # a diff can still show the text that was deleted
                return False
    return len(versions) > 1 and digest(content_of(harness.root / path, MAX_FILE_BYTES)) in versions


def latest_program(harness: Harness) -> CheckpointTaken | None:
    """The checkpoint before the latest script or checks, if they were recent. Another process may have taken it."""
    since = (datetime.now(UTC) - _LONGEST_RUN).isoformat()
    taken = harness.journal.read(CheckpointTaken, since=since) if harness.in_repository else []
    starts = [each for each in taken if each.thorough and each.label.startswith("before-") and not each.root]
    return max(starts, key=lambda each: each.at, default=None)


class Scripted:
    """The files in which scripts or checks have written. It reads the whole journal, so make it only if you must."""

    def __init__(self, harness: Harness) -> None:
        self._steps: dict[str, list[tuple[ChangedFile, float | None]]] = {}
        events = harness.journal.read(CheckpointTaken, Changed, WrittenByChecks) if harness.in_repository else []
        starts = {each.id: each.at for each in events if isinstance(each, CheckpointTaken)}
        for change in (each for each in events if isinstance(each, Changed | WrittenByChecks)):
            by_program = isinstance(change, WrittenByChecks) or change.label == SCRIPT_LABEL
            start = seconds(starts.get(change.checkpoint, change.at)) if by_program else None
            for file in change.files:
                self._steps.setdefault(file.path, []).extend([*self._steps.get(file.moved_from, ()), (file, start)])

    def since(self, path: str, committed: bytes | None) -> float | None:
        """When the program began that made a file, or 0 if programs only changed it. None if all that is committed."""
        last, made = None if committed is None else digest(committed), None
        for file, start in self._steps.get(path, ()):
            made = None if last and file.before == last else made
            if start is not None and file.after:
                made = start if file.before is None else made or 0.0
            made = None if last and file.after == last else made
        return made
