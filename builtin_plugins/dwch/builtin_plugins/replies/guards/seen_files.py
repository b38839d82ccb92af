"""What a chat knows of the files, as the journal shows it."""

from collections import defaultdict
from collections.abc import Sequence

from dwch._support.notebooks import shown
from dwch.builtin_plugins.replies.applying.paste_back import paste_back_in
from dwch.hookspecs import Harness, Origin, Reply, digest
from dwch.hookspecs.events import Changed, ChangedFile, Event, ReplyReceived, Sent

Version = tuple[str, str | None]
"""A path, and the digest of its content."""

_EMPTY = digest(b"")


class SeenFiles:
    """The versions of files that a chat knows: those it was shown, and what its own replies made of them."""

    def __init__(self, harness: Harness, reply: Reply | None) -> None:
        self._whole: set[Version] = set()
        self._parts: dict[Version, list[tuple[int, int]]] = defaultdict(list)
        self.paths: set[str] = set()
        self._paste_backs: list[str] = []
        self.news: set[Version] = set()
        """If the latest message is a paste-back, the new versions that it shows of files that the chat knew."""
        reply_has_come = False
        events = _without_later_prompts(harness.journal.read(Sent, Changed, ReplyReceived, chat=harness.chat), reply)
        replaced = {ticket for event in events if isinstance(event, Sent) for ticket in event.replaces}
        for event in (event for event in events if not (isinstance(event, Sent) and event.ticket in replaced)):
            if isinstance(event, ReplyReceived):
                reply_has_come |= reply is not None and event.text == reply.text
            elif isinstance(event, Changed) and event.origin == Origin.REPLY and event.reply:
                self._follow(event.files)
            # A reply that is tried again is older than its own paste-back, and cannot have heeded it.
            elif isinstance(event, Sent) and not (reply_has_come and paste_back_in(event)):
                self._see(event)

    def was_told(self, fault: str) -> bool:
        return any(fault in text for text in self._paste_backs)

    def saw(self, version: Version) -> bool:
        return version in self._whole or version in self._parts

    def saw_all(self, version: Version, content: bytes) -> bool:
        reached = 0
        for first, last in sorted(self._parts.get(version, ())):
            reached = max(reached, last) if first <= reached + 1 else reached
        return version in self._whole or reached > shown(version[0], content).removesuffix(b"\n").count(b"\n")

    def _see(self, message: Sent) -> None:
        self._paste_backs.append(paste_back_in(message))
        sources = list(filter(None, (section.source for section in message.sections)))
        again: set[Version] = {(source.path, source.digest) for source in sources if source.path in self.paths}
        self.news = again - (self._whole - self.news) if paste_back_in(message) else set()
        for source in sources:
            self.paths.add(source.path)
            if source.lines:
                self._parts[source.path, source.digest].append(source.lines)
            else:
                self._whole.add((source.path, source.digest))

    def _follow(self, files: Sequence[ChangedFile]) -> None:
        """The chat knows as much of a file's new version as it knew of the old one, and all of a file that it sent."""
        before = {file.path: file.before for file in files}
        for file in (file for file in files if file.after):
            source = file.moved_from or file.path
            old, new = (source, before[source]), (file.path, file.after)
            if file.replaced or before[source] in (None, _EMPTY) or old in self._whole:
                self._whole.add(new)
            elif old in self._parts:
                self._parts[new] = []
            elif source not in self.paths:
                continue  # to edit or move a file is not to read it
            self.paths.add(file.path)


def _without_later_prompts(events: Sequence[Event], reply: Reply | None) -> Sequence[Event]:
    """A ticket names the prompt that a reply answers. A later one was never pasted, or is lost to Regenerate."""
    ticket = reply.ticket if reply else ""
    places = (number for number, event in enumerate(events) if isinstance(event, Sent) and event.ticket == ticket)
    last = max(places, default=len(events)) if ticket else len(events)
    return [event for number, event in enumerate(events) if number <= last or not isinstance(event, Sent)]
