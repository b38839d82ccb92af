"""The credentials in withheld settings files that are too large or too many to search for each text.

Each version of a file is searched once. The cache keeps where its credentials stand, and not their values.
"""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress

import msgspec

from dwch._support.stamps import CLOCK_TICK_SECONDS
from dwch.builtin_plugins.secrets.blocks import blocks_of
from dwch.builtin_plugins.secrets.detection import detect_distinct
from dwch.builtin_plugins.secrets.masks import Found
from dwch.hookspecs import Cache, Harness

_OVERLAP = 2000  # a block may end between a name and its value
_SLOW_BYTES = 2**25

Places = dict[int, list[Found]]
"""By the number of the block."""


def credentials_in(harness: Harness, paths: Sequence[str], version: int) -> dict[str, str]:
    """The kind of mask for each. `version` names the rules that find them."""
    files, cache, space = _statuses(harness, paths), harness.find(Cache), f"credentials {version}"
    # A checkpoint's hard link sets the change time of a large file, so the key leaves that out.
    keys = {path: f"{path} {each.st_ino} {each.st_size} {each.st_mtime_ns}" for path, each in files.items()}
    known, settled = cache.get(space, keys.values()) if cache else {}, time.time() - CLOCK_TICK_SECONDS
    places = {path: msgspec.msgpack.decode(known[key], type=Places) for path, key in keys.items() if key in known}
    new = _search(harness, {path: each.st_size for path, each in files.items() if path not in places})
    if cache:
        lasting = (path for path in new if files[path].st_mtime < settled)
        cache.put(space, {keys[path]: msgspec.msgpack.encode(new[path]) for path in lasting})
    return {
        text[found.start : found.end]: found.kind
        for path, blocks in (places | new).items()
        if blocks
        for number, text in zip(range(max(blocks) + 1), _blocks(harness, path), strict=False)
        for found in blocks.get(number, ())
        if found.end <= len(text)  # the file may have changed meanwhile
    }


def _search(harness: Harness, sizes: Mapping[str, int]) -> dict[str, Places]:
    size, places = sum(sizes.values()), {path: Places() for path in sizes}
    label = f"searching {size >> 20:,} MiB of withheld settings for credentials, only this once"
    with harness.ui.progress(label) if size > _SLOW_BYTES else nullcontext():
        for path in sizes:
            for number, text in enumerate(_blocks(harness, path)):
                if found := list(detect_distinct(text, path)):
                    places[path][number] = found
    return places


def _blocks(harness: Harness, path: str) -> Iterator[str]:
    first_line, tail = None, ""
    for block in blocks_of(harness, path):
        yield (text := tail + block.removeprefix(first_line or ""))
        first_line, tail = block[: block.find("\n") + 1] if first_line is None else first_line, text[-_OVERLAP:]


def _statuses(harness: Harness, paths: Sequence[str]) -> dict[str, os.stat_result]:
    statuses = {}
    for path in paths:
        with suppress(OSError):
            statuses[path] = os.stat(harness.project / path)
    return statuses
