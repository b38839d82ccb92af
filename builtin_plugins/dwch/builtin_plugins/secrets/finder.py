"""Finding and masking the secrets in one text: by their form, by the person's patterns, and by their value."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from dwch._support.conventions import ProjectConventions
from dwch._support.listings import programs_ended, shared_listings
from dwch._support.patterns import Allowance, Pattern
from dwch._support.project_files import content_of
from dwch.builtin_plugins.secrets.copies import Copies, Search, search_in
from dwch.builtin_plugins.secrets.detection import detect
from dwch.builtin_plugins.secrets.encoded import in_encoded
from dwch.builtin_plugins.secrets.environment import EnvironmentValues
from dwch.builtin_plugins.secrets.masks import MASK, Found, masked
from dwch.builtin_plugins.secrets.memory import LARGEST, Memory, spread_of
from dwch.builtin_plugins.secrets.occurrences import places
from dwch.builtin_plugins.secrets.own_values import checks_end, running_checks
from dwch.builtin_plugins.secrets.products import after_program, uncommitted_products
from dwch.builtin_plugins.secrets.public import PublicText
from dwch.builtin_plugins.secrets.settings import ALLOW, PATTERNS
from dwch.builtin_plugins.secrets.settings_files import SettingsFiles
from dwch.hookspecs import Change, Checkpoints, FileChange, FileState, Harness, Masks, Section, digest

_FRESH_SECONDS = 2  # a long `watch` must notice a new value, and one prompt should look for values only once
_SHORTEST_COPY = 8
_MOST_PRINTED = 200


class _Latest:
    """A program's output may be masked before dwch hears what it has destroyed, or after, and by another harness."""

    def __init__(self) -> None:
        self.printed = deque[str](maxlen=_MOST_PRINTED)
        self.trace: Callable[[str], None] | None = None
        self.lost: Sequence[str] = ()
        """The withheld data that it has destroyed, and that no checkpoint holds."""
        self.by_checks = False


_latest = defaultdict[Path, _Latest](_Latest)


def forget_loss(harness: Harness) -> None:
    """Once a prompt has gone out, any further output is that of another program."""
    _latest[harness.root].lost = ()


class _Known:
    """What the project's files held at one moment."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._public = PublicText(harness)
        self.programs_ended = programs_ended()
        self.sections: Sequence[Section] = ()
        self._memory = memory = Memory(harness)
        self._files = files = memory.candidates()
        self.environment = EnvironmentValues(harness, files.env_files, memory)
        self.settings = SettingsFiles(harness, files.settings_files, memory)
        self.settings_copies = Copies(harness, self.settings.search, self._public)
        memory.keep()

    @cached_property
    def all_files(self) -> Copies:
        """Reading them all takes too long for each file, so this serves only output and uncommitted text."""
        return Copies(self._harness, self.search, self._public)

    @cached_property
    def search(self) -> Search:
        from dwch.builtin_plugins.secrets.verdicts import all_withheld

        withheld = all_withheld(self._harness, self._memory, self._files.rule_files, self._public.new_files())
        search = search_in(self._harness, withheld)
        search.upcoming = self._upcoming
        return search

    def _upcoming(self) -> Iterator[str]:
        changed = self._public.changed_texts()
        yield from changed.values()
        yield from (each.text for each in self.sections if each.source and each.source.path in changed)

    def is_suspect(self, text: str, path: str, *, deleted: bool) -> bool:
        """Anyone may have put any withheld data in a file, so text that is not committed gets the full search."""
        public = self._public
        is_new = bool(path) and (deleted or (public.is_changed(path) and not public.is_models_work(path)))
        return is_new and sum(map(len, public.uncommitted(text, path))) >= _SHORTEST_COPY


_last_known: dict[Path, _Known] = {}
"""Of one project only."""


class Finder(Masks):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._known: _Known | None = None
        self._expires = 0.0

    def text(self, text: str, path: str) -> str:
        return masked(text, self.find(text, path))

    @shared_listings()
    def output(self, text: str) -> str:
        latest = _latest[self._harness.root]
        latest.printed.append(text)
        if latest.trace:
            latest.trace(text)
        found = [*self._in_output(text), *in_encoded(text, self._in_output)]
        running = running_checks(self._harness)
        if lost := self._lost_since(running) if running else latest.lost:
            from dwch.builtin_plugins.secrets.lost import in_output

            found += in_output(self._harness, lost, text, by_checks=bool(running) or latest.by_checks)
        return masked(text, self._merged(text, found))

    def _lost_since(self, checkpoint: str) -> list[str]:
        if not checkpoint or not (paths := self._harness.get(Checkpoints).destroyed(checkpoint)):
            return []
        from dwch.builtin_plugins.secrets.lost import withheld_data

        return withheld_data(self._harness, paths)

    def _in_output(self, text: str) -> list[Found]:
        known, started = self._from_files(), time.monotonic()
        lines = known.all_files.in_output(text)
        self._expires += time.monotonic() - started  # each failed test has an output of its own
        return [*self.find(text), *lines]

    def change(self, change: Change) -> Change:
        files = (
            replace(file, before=self._state(file.before, file), after=self._state(file.after, file))
            for file in change.files
        )
        return replace(change, files=tuple(files))

    def remember(
        self,
        change: Change,
        *,
        checkpoint: str = "",
        commits: Sequence[str] = (),
        base: str = "",
        ignored: Sequence[str] = (),
    ) -> None:
        earlier = _latest.pop(self._harness.root, _Latest())
        by_checks = bool(running_checks(self._harness))
        checks_end(self._harness)
        change = after_program(self._harness, change)
        if lost := self._lost_since(checkpoint):
            from dwch.builtin_plugins.secrets.lost import hold_products

            latest = _latest[self._harness.root]
            latest.lost, latest.by_checks = lost, by_checks
            hold_products(self._harness, lost, change, checkpoint, base if commits else None)
        replaced = [file.path for file in change.files if file.before]
        with shared_listings():
            if commits or ignored or len(self._harness.readable(replaced)) < len(replaced):
                from dwch.builtin_plugins.secrets.tracing import Destroyed, trace_commits

                destroyed = Destroyed(self._harness, change, ignored)
                if commits:  # first, or their lines would pass for public
                    trace_commits(self._harness, [destroyed.search, self._from_files().search], commits, base)
                if destroyed.search:
                    destroyed.trace_files()
                    destroyed.trace_output("\n".join(earlier.printed))
                    _latest[self._harness.root].trace = destroyed.trace_output
            if products := uncommitted_products(self._harness, change):
                from dwch.builtin_plugins.secrets.tracing import trace_products

                trace_products(self._harness, self._from_files().search, products)

    def expect(self, sections: Sequence[Section]) -> None:
        self._from_files().sections = sections

    def is_copied_picture(self, path: str) -> bool:
        known = spread_of(self._harness).pictures
        return bool(known) and digest(content_of(self._harness.root / path, LARGEST)) in known

    def is_known(self, value: str) -> bool:
        """Whether the environment, a `.env` file or a withheld settings file holds it."""
        files = self._from_files()
        return value in files.environment.secret | files.environment.unless_public | files.settings.credentials

    def find(
        self,
        text: str,
        path: str = "",
        known: Mapping[str, str] | None = None,
        *,
        plain_words: bool = True,
        deleted: bool = False,
    ) -> list[Found]:
        """In order and without overlaps. `known` gives the kinds of further values to look for.

        Without `plain_words`, it passes over the values and lines of files that could be ordinary words.
        With `deleted`, the text is that of a file that is gone.
        """
        files = self._from_files()
        environment = files.environment
        values = {**files.settings.credentials, **(known or {}), **environment.secret}
        doubtful = [value for value in environment.unless_public if plain_words and any(places(value, text))]
        values |= {value: environment.unless_public[value] for value in environment.not_public(doubtful)}
        candidates = [*_detected(text, path), *self._configured(text), *files.settings.other_credentials(text)]
        candidates += (Found(*place, kind) for value, kind in values.items() for place in places(value, text))
        started = time.monotonic()
        candidates += files.settings_copies.in_copy(text, path) if plain_words else ()
        if plain_words and files.is_suspect(text, path, deleted=deleted):
            candidates += files.all_files.in_copy(text, path, is_new=True)
            candidates += in_encoded(text, lambda decoded: [*self.find(decoded), *files.all_files.in_output(decoded)])
        else:
            candidates += in_encoded(text, lambda decoded: self.find(decoded, known=known, plain_words=False))
        self._expires += time.monotonic() - started  # or a slow search would be repeated for each file
        return self._merged(text, candidates)

    def _merged(self, text: str, candidates: Iterable[Found]) -> list[Found]:
        allowed = self._harness.setting(ALLOW)
        already_masked = {index for match in MASK.finditer(text) for index in range(*match.span())}
        merged: list[Found] = []
        for found in sorted(candidates, key=lambda found: found.start):
            if text[found.start : found.end] in allowed or {found.start, found.end - 1} <= already_masked:
                continue
            if merged and found.start < merged[-1].end:
                merged[-1] = Found(merged[-1].start, max(merged[-1].end, found.end), merged[-1].kind)
            else:
                merged.append(found)
        return merged

    def _state(self, state: FileState | None, file: FileChange) -> FileState | None:
        text = ProjectConventions(self._harness, [file.path]).read(file.path, state.content) if state else None
        if state and text and (secrets := self.find(text.string, file.path, deleted=not file.after)):
            return replace(state, content=masked(text.string, secrets).encode(text.encoding, "replace"))
        return state

    def _configured(self, text: str) -> Iterator[Found]:
        for pattern in self._patterns:
            yield from (Found(start, end, "pattern") for start, end in pattern.spans(text, "secret") if start < end)

    @cached_property
    def _patterns(self) -> list[Pattern]:
        allowance = Allowance()
        return [Pattern(source, allowance=allowance) for source in self._harness.setting(PATTERNS)]

    def _from_files(self) -> _Known:
        """A program may have written a secret to a file, and printed it, so it looks again after each."""
        if self._known is None or self._known.programs_ended != programs_ended() or time.monotonic() > self._expires:
            started = time.monotonic()
            _last_known.clear()
            _last_known[self._harness.root] = self._known = _Known(self._harness)
            self._expires = time.monotonic() + max(_FRESH_SECONDS, 10 * (time.monotonic() - started))
        return self._known


class EarlierFinder(Finder):
    """It finds what was masked in the last prompt. To look for values again would add 90 ms to a turn on Django."""

    def _from_files(self) -> _Known:
        return _last_known.get(self._harness.root) or super()._from_files()


@lru_cache(maxsize=1)  # a file is examined whole, and then once more by the gate
def _detected(text: str, path: str) -> list[Found]:
    return list(detect(text, path))
