"""The changes that dwch made or recorded while a shell was running. They are not the shell's work.

The journal has them too, but a shell can add lines to the journal.
"""

from collections.abc import Iterable

import msgspec

from dwch.builtin_plugins.hosts.vault.shelf import LATE_WATCH, WATCH, Shelf
from dwch.hookspecs import CONFIG_FILE, PROJECT_CONFTEST, Harness

ACCOUNTED = "accounted"


class _Accounted(msgspec.Struct):
    digests: dict[str, str | None]


def accounted(harness: Harness) -> dict[str, str | None]:
    """The digest of each such file, or None for one that was deleted."""
    record = Shelf(harness).read(ACCOUNTED, _Accounted)
    return record.digests if record else {}


def account_for(harness: Harness, digests: Iterable[tuple[str, str | None]]) -> None:
    shelf = Shelf(harness)
    if not (shelf.has(WATCH) or shelf.has(LATE_WATCH)):
        return
    # With no terminal, it may be the shell that has run dwch.
    barred = () if harness.ui.interactive else (CONFIG_FILE, PROJECT_CONFTEST)
    news = {path: digest for path, digest in digests if path not in barred}
    with harness.lock():
        shelf.write(ACCOUNTED, _Accounted(accounted(harness) | news))
