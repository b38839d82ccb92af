"""What a snapshot of the working tree passed over, so that a restore can tell "absent" from "not held"."""

from __future__ import annotations

import os
from collections.abc import Mapping

from msgspec import Struct, field

# No path starts with a slash, so these cannot be taken for one.
_REPOSITORY, _LARGE, _UNLIMITED, _IGNORED = "/repository/", "/large/", "/unlimited", "/ignored/"


class Coverage(Struct, frozen=True):
    """Folders end in a slash."""

    outside: frozenset[str]
    """The places of which the snapshot knows nothing."""
    repositories: frozenset[str] = frozenset()
    """The submodules and nested repositories whose files it holds."""
    large: Mapping[str, str] = field(default_factory=dict)
    """The files that are outside because of the size limit, each with a stamp that shows a later change."""
    unlimited: bool = False
    """No size limit applied."""
    ignored: str = ""
    """The name of the `Manifest` of the ignored data that was saved with it."""

    def encode(self) -> bytes:
        items = [
            *self.outside.difference(self.large),
            *(_REPOSITORY + folder for folder in self.repositories),
            *(f"{_LARGE}{stamp}/{path}" for path, stamp in self.large.items()),
            *([_UNLIMITED] if self.unlimited else []),
            *([_IGNORED + self.ignored] if self.ignored else []),
        ]
        return os.fsencode("\0".join(sorted(items)))

    @classmethod
    def decode(cls, content: bytes) -> Coverage:
        items = os.fsdecode(content).split("\0")
        repositories = frozenset(item.removeprefix(_REPOSITORY) for item in items if item.startswith(_REPOSITORY))
        stamped = (item.removeprefix(_LARGE).partition("/") for item in items if item.startswith(_LARGE))
        large = {path: stamp for stamp, _, path in stamped}
        outside = frozenset(item for item in items if not item.startswith("/")).union(large)
        ignored = next((item.removeprefix(_IGNORED) for item in items if item.startswith(_IGNORED)), "")
        return cls(outside, repositories, large, _UNLIMITED in items, ignored)
