"""Choosing which of a task's files to format, and recording the result as the task's work."""

from dataclasses import dataclass, replace
from pathlib import Path

from dwch._support.failures import describe_failure
from dwch.builtin_plugins.checks.formatting.import_order import sorters_for
from dwch.builtin_plugins.checks.formatting.running import formatters_for, run_formatter
from dwch.builtin_plugins.checks.formatting.settings import FORMAT
from dwch.hookspecs import (
    OWN_FOLDER,
    Cache,
    Change,
    ChangeReview,
    FileChange,
    FileState,
    Formatter,
    Formatting,
    Harness,
    Origin,
    Processes,
    digest,
    name_some,
    read_text,
)
from dwch.hookspecs.constants import FORMAT_LABEL

_MOST_BYTES = 2**20
_WARNED = "formatter-warnings-1"


class ProjectFormatting(Formatting):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness

    def apply(self, change: Change) -> Change:
        harness, files = self._harness, []
        if harness.setting(FORMAT) and (processes := harness.find(Processes)):
            tools = _Tools(processes.confined())  # a formatter's configuration can be code that the model wrote
            befores = {file.path: file.before for file in change.files}
            for file in change.files:
                if new := tools.formatted(file, befores.get(file.moved_from or file.path)):
                    files.append(FileChange(file.path, file.after, new))
        # The person may have saved a file meanwhile.
        result = Change(tuple(each for each in files if harness.read(each.path) == each.before), Origin.REPLY)
        result = replace(result, label=FORMAT_LABEL)
        if result.files:  # the reviews have seen the reply, and would take this for a second one
            harness.derive(hide=lambda record: isinstance(record, ChangeReview)).land(result)
            harness.ui.note(f"formatted {name_some([file.path for file in result.files], 20)}")
        return result


class _Tools:
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._broken: set[str] = set()

    def formatted(self, file: FileChange, before: FileState | None) -> FileState | None:
        """The file's new state, if it is to have one."""
        after, place = file.after, self._harness.root / file.path
        if not after or after.symlink or len(after.content) > _MOST_BYTES or file.path.startswith(f"{OWN_FOLDER}/"):
            return None
        content = after.content
        for choice in (sorters_for(place, before, after), formatters_for(self._harness, place)):
            content = self._by_first(choice, place, before, content) or content
        return None if content == after.content else replace(after, content=content)

    def _by_first(self, choice: list[Formatter], place: Path, before: FileState | None, content: bytes) -> bytes | None:
        """What the first tool that the project has chosen makes of the content."""
        for formatter in choice:
            try:
                if folder := formatter.configured(self._harness, place):
                    run = _Run(self._harness, formatter, folder, place)
                    new = None if formatter.name in self._broken else run.format(content)
                    # Formatting a file that was untidy would bury the task's change in the diff.
                    wanted = new and new != content and (not before or run.accepts(before.content))
                    return new if wanted else None
            except (Exception, SystemExit) as error:  # formatting is a help, and never a reason to stop
                self._broken.add(formatter.name)
                cause = describe_failure(error, self._harness.env)
                self._warn_once(f"the formatter {formatter.name} did not run: {cause}")
                break
        return None

    def _warn_once(self, warning: str) -> None:
        cache, key = self._harness.find(Cache), digest(warning)
        if cache and cache.get(_WARNED, [key]):
            return
        self._harness.ui.warn(warning)
        if cache:
            cache.put(_WARNED, {key: b"1"})


@dataclass(frozen=True)
class _Run:
    harness: Harness
    formatter: Formatter
    folder: Path
    file: Path

    def accepts(self, content: bytes) -> bool:
        return not content.strip() or self.format(content) == content

    def format(self, content: bytes) -> bytes | None:
        """The file keeps its encoding, its BOM and its CRLF, which git may have added."""
        if not (text := read_text(content)) or text.string.encode(text.encoding, "replace") != content:
            return None
        has_crlf = 0 < text.string.count("\r\n") == text.string.count("\n")
        plain = text.string.replace("\r\n", "\n") if has_crlf else text.string
        new = run_formatter(self.harness, self.formatter, self.folder, self.file, plain)
        # A tool that misreads its input, or that decorates its output, changes other characters than ASCII.
        if new is None or _beyond_ascii(new) != _beyond_ascii(plain):
            return None
        return (new.replace("\r\n", "\n").replace("\n", "\r\n") if has_crlf else new).encode(text.encoding)


def _beyond_ascii(text: str) -> set[str]:
    return {character for character in set(text) if not character.isascii() and not character.isspace()}
