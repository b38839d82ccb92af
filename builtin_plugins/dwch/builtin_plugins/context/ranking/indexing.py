"""Building the index of a working tree, with as little work as what is remembered allows.

A file's stamp leads to the key of its content, and that key to its document. The process remembers both steps, and so
does the cache. A file with a new stamp but known content, as in a new worktree, is therefore only hashed.
The cache also has a whole index of a large project in one value, which loads faster than a value for each file.
"""

import os
import posixpath
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple
from zlib import crc32

import msgspec

from dwch._support.project_files import cache_keys, statuses
from dwch._support.stamps import quick_stamp
from dwch.builtin_plugins.context import content
from dwch.builtin_plugins.context.outlines.service import languages
from dwch.builtin_plugins.context.ranking.corpus import Corpus
from dwch.builtin_plugins.context.ranking.documents import REVISION, Document, SpanTable
from dwch.builtin_plugins.context.ranking.index import Contents, Index
from dwch.builtin_plugins.context.ranking.roles import Role, role_of, split_environments
from dwch.builtin_plugins.context.workers import one_pool, spread, start_early
from dwch.hookspecs import OWN_FOLDER, Cache, Git, Harness, Outlines, Symbol, digest

_Entry = Document | str  # or the reason to skip the file
_Job = tuple[str, str, Sequence[Symbol]]  # a path, the key of its content, and its outline

_SKIPPED = b"!"
_UNREADABLE = "unreadable"
_MOST_SINGLE_LOADS = 300
# The key for each stamp, and the entry for each key.
_WHOLE = msgspec.msgpack.Decoder(tuple[dict[bytes, str], dict[str, bytes]])


class _Latest(NamedTuple):
    """What this process's last index was made of, so that a loop's next prompt loads nothing again."""

    entries: dict[str, tuple[Hashable, _Entry]]
    """By path, each with the file's stamp."""
    documents: Corpus
    newly_skipped: bool = False
    """It stays set until an index is made for a map, which tells the person."""


_latest: dict[str, _Latest] = {}  # by version


def has_built() -> bool:
    return bool(_latest)


@one_pool()
def build(harness: Harness, *, judge_all: bool = True) -> Index:
    """`judge_all` may be off only if the caller shows nothing but excerpts, each of which is judged as it is made.

    The path policies are then asked only about files that are new since this process's last index. On Django that
    saves 0.15 s, a third of a loop's next prompt.
    """
    own, environments = split_environments(tuple(harness.get(Git).files()))
    store, files = _Store(harness), statuses(harness.root, own)
    latest = _latest.get(store.version) or _Latest({}, Corpus())
    same = {path: old for path, old in latest.entries.items() if path in files and old[0] == quick_stamp(files[path])}
    stamps = cache_keys({path: status for path, status in files.items() if path not in same})
    stored = {} if latest.entries else store.load_whole()
    if not (latest.entries or stored or harness.in_worktree):
        start_early(harness, _describe, len(own))
    passed = set() if judge_all else set(same)
    passed.update(harness.readable(path for path in own if path not in passed))
    paths = [path for path in own if path in passed and not path.startswith(f"{OWN_FOLDER}/")]

    new = {path: stored.get(stamps.get(path, "")) for path in paths if path not in same}
    reasons = {path: _reason_to_skip(path, files.get(path)) for path, entry in new.items() if entry is None}
    new |= reasons | store.entries([path for path, reason in reasons.items() if not reason], stamps)
    skipped = dict.fromkeys(harness.readable(environments), "environment")
    for path in paths:
        entry = same[path][1] if path in same else new[path]
        if isinstance(entry, str):
            skipped[path] = entry
        elif entry:
            store.documents[path] = entry

    entries = {path: old for path, old in same.items() if path in passed} if judge_all else same
    entries |= {path: (quick_stamp(files[path]), entry) for path, entry in new.items() if entry and path in stamps}
    documents = latest.documents if latest.documents == store.documents else Corpus(store.documents)
    newly_skipped = not skipped.keys().isdisjoint(store.fresh) or 0 < len(store.fresh) == len(documents)
    newly_skipped |= latest.newly_skipped
    _latest.clear()
    _latest[store.version] = _Latest(entries, documents, newly_skipped and not judge_all)
    if len(stamps.keys() & reasons) > _MOST_SINGLE_LOADS and not harness.in_worktree:
        store.save_whole({stamp: entries[path][1] for path, stamp in cache_keys(files).items() if path in entries})
    return Index(documents, store, dict(sorted(skipped.items())), newly_skipped)


def _reason_to_skip(path: str, status: os.stat_result | None) -> str:
    """Without reading the file."""
    return (content.skipped_for_status(path, status) or content.skipped_for_name(path)) if status else _UNREADABLE


class _Store(Contents):
    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._root = str(harness.root)
        self._cache = harness.find(Cache)
        self._languages = languages(harness)
        self._tables: dict[str, SpanTable] = {}
        self._texts: dict[str, bytes] = {}
        versions = sorted((suffix, each.name, each.version) for suffix, each in self._languages.items())
        self.version = f"{REVISION}-{crc32(repr(versions).encode()):x}"
        self.documents: dict[str, Document] = {}
        self.fresh: list[str] = []
        """The files whose content was new."""

    def load_whole(self) -> dict[str, _Entry]:
        """The entries of an earlier index, by stamp."""
        stored = self._get("whole", [self._root]).get(self._root)
        keys, packed = _WHOLE.decode(stored) if stored else ({}, {})
        shared = {key: _entry(key, value) for key, value in packed.items()}
        return {os.fsdecode(stamp): shared[key] for stamp, key in keys.items()}

    def save_whole(self, entries: Mapping[str, _Entry]) -> None:
        keys, packed = {}, {}
        for stamp, entry in entries.items():
            if entry != _UNREADABLE:  # a lock on Windows ends without a new stamp
                key, value = (entry, _SKIPPED + entry.encode()) if isinstance(entry, str) else (entry.key, entry.packed)
                keys[os.fsencode(stamp)], packed[key] = key, value
        self._put("whole", {self._root: msgspec.msgpack.encode((keys, packed))})

    def entries(self, paths: Sequence[str], stamps: Mapping[str, str]) -> dict[str, _Entry]:
        known = self._get("keys", (stamps[path] for path in paths if path in stamps))
        keys = {path: known[stamps[path]].decode() for path in paths if stamps.get(path) in known}
        hashed = {path: self._key(path) for path in paths if path not in keys}
        self._put("keys", {stamps[path]: key.encode() for path, key in hashed.items() if key and path in stamps})
        keys |= hashed

        packed = self._get("documents", set(keys.values()))
        self.fresh = [path for path, key in keys.items() if key not in packed]
        packed |= self._describe({keys[path]: path for path in self.fresh if keys[path]})
        shared = {key: _entry(key, value) for key, value in packed.items()}
        return {path: shared.get(key, _UNREADABLE) for path, key in keys.items()}

    def text(self, path: str) -> bytes:
        if path not in self._texts:
            self._texts[path] = content.load(self._harness.root, path) or b""
        return self._texts[path]

    def tables(self, paths: Sequence[str]) -> Mapping[str, SpanTable]:
        if keys := {path: self.documents[path].key for path in paths if path not in self._tables}:
            packed = self._get("spans", keys.values())
            missing = {key: path for path, key in keys.items() if key not in packed}
            outlines = self._outlines(list(missing.values()))
            made = {
                key: SpanTable.pack(_role(key), self.text(path), outlines.get(path, ()))
                for key, path in missing.items()
            }
            self._put("spans", {key: value for key, value in made.items() if self._key(missing[key]) == key})
            self._tables |= {path: SpanTable(packed.get(key) or made[key]) for path, key in keys.items()}
        return {path: self._tables[path] for path in paths}

    def _key(self, path: str) -> str:
        """All that a document depends on: the role, the language and the bytes. It is empty if those cannot be read."""
        if (raw := content.on_disk(self._harness.root, path)) is None:
            return ""
        role, suffix = role_of(path, raw, self._languages), posixpath.splitext(path)[1].lower()
        # Nothing is gained by outlining a bundle, and much time is lost.
        role = Role.OTHER if role is Role.SOURCE and content.skipped_for_content(path, raw) else role
        return f"{role:d} {suffix!a} {_digest(raw)}"

    def _describe(self, paths: Mapping[str, str]) -> dict[str, bytes]:
        """Read files that are new, given by their keys."""
        # Tests often outweigh the product, and few are ever shown: they are outlined when one is.
        outlines = self._outlines([path for key, path in paths.items() if _role(key) is Role.SOURCE])
        jobs = [(path, key, outlines.get(path, ())) for key, path in paths.items()]
        work = partial(_describe, self._root)
        results = dict(zip(paths, spread(self._harness, "Indexing", work, jobs), strict=True))
        self._put("documents", {key: document for key, (document, _, lasts) in results.items() if lasts})
        self._put("spans", {key: table for key, (_, table, lasts) in results.items() if table and lasts})
        return {key: document for key, (document, _, _) in results.items()}

    def _outlines(self, paths: Sequence[str]) -> Mapping[str, Sequence[Symbol]]:
        outlines = self._harness.find(Outlines)
        return outlines.many(paths) if outlines and paths else {}

    def _get(self, space: str, keys: Iterable[str]) -> dict[str, bytes]:
        return self._cache.get(f"{space}-{self.version}", keys) if self._cache else {}

    def _put(self, space: str, values: Mapping[str, bytes]) -> None:
        if self._cache:
            self._cache.put(f"{space}-{self.version}", values)


def _describe(root: str, job: _Job) -> tuple[bytes, bytes, bool]:
    """A file's document, its spans if it is source, and whether it still has the content that its key names."""
    path, key, symbols = job
    raw = content.on_disk(root, path) or b""
    lasts, role = key.endswith(_digest(raw)), _role(key)
    # Translations are found by their paths. Decoding Django's would take 1 s, an eighth of a first prompt.
    text = b"" if path.endswith(".po") else content.as_utf8(raw)
    if text is None:
        return _SKIPPED + b"binary", b"", lasts
    if reason := content.skipped_for_content(path, text):
        return _SKIPPED + reason.encode(), b"", lasts
    table = SpanTable.pack(role, text, symbols) if role is Role.SOURCE else b""
    return Document.pack(role, text, symbols), table, lasts


def _entry(key: str, packed: bytes) -> _Entry:
    return packed.removeprefix(_SKIPPED).decode() if packed.startswith(_SKIPPED) else Document(key, packed)


def _role(key: str) -> Role:
    return Role(int(key[0]))


def _digest(raw: bytes) -> str:
    return digest(raw)[:32]
