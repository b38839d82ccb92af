"""Where a host works, the list of withheld files is kept between calls. To judge all of Django takes 0.3 s.

A folder's verdicts hold for as long as the names in it and the rules stay the same. Only the names of files are kept.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from contextvars import Context
from itertools import islice

import msgspec

from dwch._support.git_paths import narrowing
from dwch._support.git_rules import rule_settings, share_rule_settings
from dwch._support.listing_memory import Entries
from dwch._support.listings import entries, shared_listings
from dwch.builtin_plugins.secrets.candidates import Candidates, checksum, find_candidates, sort_into
from dwch.builtin_plugins.secrets.memory import LARGEST, Memory
from dwch.builtin_plugins.secrets.rules import rules_digest
from dwch.builtin_plugins.secrets.withheld import MOST_LISTED, Kind, withheld_in, without_consent
from dwch.hookspecs import Git, Harness

_FILE = "withheld.msgpack"


class _Kept(msgspec.Struct):
    rules: str
    checksums: dict[bytes, int] = {}
    """By the full path of each folder that was judged."""
    withheld: list[tuple[bytes, Kind]] = []


def all_withheld(harness: Harness, memory: Memory, rule_files: list[str], new: list[str]) -> Iterable[tuple[str, Kind]]:
    """The `new` files are about to be shown, so each is judged anyway."""
    present, root = memory.checksums(), memory.root
    if not (memory.folder and present and (rules := rules_digest(harness, rule_files))):
        return withheld_in(harness, find_candidates(harness), harness.get(Git).files() if harness.in_repository else ())
    file, kept = memory.folder / _FILE, _Kept(f"{memory.version} {rules}")
    with suppress(msgspec.DecodeError):
        if (stored := msgspec.msgpack.decode(harness.load(file, limit=LARGEST) or b"", type=_Kept)).rules == kept.rules:
            kept = stored
    same = {place: names for place, names in present.items() if kept.checksums.get(place) == names}
    for folder, slash, name in (path.rpartition("/") for path in harness.readable(new)):
        # A readable file adds nothing to the list. Its folder keeps the old checksum, so a later search judges it.
        listing = entries(os.fsdecode(place := root + os.fsencode(folder + slash)))
        others = checksum(Entries({each: entry for each, entry in listing.items() if each != name}))
        if (kept.checksums.get(place), present.get(place)) == (others, checksum(listing)):
            same[place] = others
    withheld = [(path, kind) for path, kind in kept.withheld if root + path[: path.rfind(b"/") + 1] in same]
    if changed := {place: os.fsdecode(place[len(root) :]) for place in present if place not in same}:
        settings = rule_settings(harness.get(Git), harness.project)
        found, judged = Context().run(_judge, harness, changed, settings)  # there, nothing is older than the rules
        withheld += found
        # A nested repository has an index and settings of its own.
        nested = tuple(path.removesuffix(".git") for path in rule_files if path.endswith("/.git"))
        checksums = same | {place: judged[place] for place, folder in changed.items() if not folder.startswith(nested)}
        if len(found) < MOST_LISTED and checksums != kept.checksums:
            with suppress(OSError):  # a host's shell cannot write there
                harness.save(file, msgspec.msgpack.encode(_Kept(kept.rules, checksums, withheld)), synced=False)
    return ((os.fsdecode(path), kind) for path, kind in withheld)


@shared_listings()
def _judge(
    harness: Harness, folders: Mapping[bytes, str], settings: list[str]
) -> tuple[list[tuple[bytes, Kind]], dict[bytes, int]]:
    """The withheld files in some folders, and the checksums of what those held."""
    # New policies read the rules afresh. The person's consent ends by itself, so `Copies` asks for that each time.
    harness = without_consent(harness)
    files, checksums, git, root = Candidates(), {}, harness.get(Git), harness.project.as_posix().rstrip("/") + "/"
    share_rule_settings(harness.project, settings)
    for place, folder in folders.items():
        sort_into(files, folder, listing := entries(root + folder))
        checksums[place] = checksum(listing)
    in_git = set(git.tracked(harness.project))
    strays = {*files.settings_files, *files.other_files, *files.built_files} - in_git
    # Whether git ignores a file matters only if it is withheld, and a new file seldom is.
    if len(harness.readable(few := narrowing(strays))) < len(strays):
        strays.intersection_update(git.files(*few))
    found = islice(withheld_in(harness, files, in_git | strays), MOST_LISTED)
    return [(os.fsencode(path), kind) for path, kind in found], checksums
