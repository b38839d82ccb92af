"""Listing the files that no model may read."""

from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto
from functools import cache
from itertools import filterfalse

from dwch._support.git_paths import folders_above
from dwch._support.globs import Globs
from dwch._support.ignored_files import files_under, is_built_folder
from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.secrets.candidates import Candidates, is_built, is_code, is_log, is_settings, is_table
from dwch.builtin_plugins.secrets.settings import SKIP_PATHS
from dwch.hookspecs import OWN_FOLDER, Consent, Git, Harness, PathPolicy, Service

MOST_LISTED = 100_000
_JUDGED_AT_ONCE = 20_000
_LIBRARIES = frozenset({"node_modules", "site-packages", "dist-packages", "vendor"})
# The prompts, and each task's replies and reports, that dwch has saved. They repeat the model's files and the output.
SAVED = lazy_regex(
    r"steps/(?:prompts/|\.gitignore$)|.+/prompts/[0-9a-f]{8}\.md$"
    r"|(?:.+/){3}(?:(?:commit-)?message\.txt|report-\d+\.txt|apply\.log)$"
)
# They hold no text, and a folder of them must not fill the list.
_MEDIA = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".wav", ".mp3", ".flac", ".mp4", ".npy", ".o", ".class", ".pyc")


class Kind(Enum):
    HIDDEN = auto()
    """On purpose, and not merely kept out of git."""
    IGNORED = auto()
    LOG = auto()
    """An ignored log or report."""
    SPREAD = auto()
    """Only those of its lines that are known to have been copied."""


def withheld_in(harness: Harness, files: Candidates, not_ignored: Iterable[str]) -> Iterator[tuple[str, Kind]]:
    written, in_git = [*files.settings_files, *files.other_files], set(not_ignored)
    strict = _without_waivable(harness)
    for batch in _batches(harness, [*written, *files.built_files]):
        yield from ((path, Kind.HIDDEN) for path in _unreadable(strict, filterfalse(in_git.__contains__, batch)))
        yield from ((path, Kind.HIDDEN) for path in _unreadable(harness, filter(in_git.__contains__, batch)))
    ignored = [path for path in (*written, *_data_among(files.built_files, in_git)) if path not in in_git]
    yield from withheld_among(harness, ignored)
    for batch in _batches(harness, filter(is_log, ignored)):
        yield from ((path, Kind.LOG) for path in _unreadable(harness, batch))


def withheld_among(harness: Harness, paths: Iterable[str], known: Collection[str] = ()) -> Iterator[tuple[str, Kind]]:
    """Without logs. The `known` ones are not judged again."""
    for batch in _batches(harness, paths):
        readable = set(harness.readable(path for path in batch if path not in known))
        yield from ((path, Kind.IGNORED) for path in batch if path not in readable and not is_log(path))


def withheld_among_cited(harness: Harness, paths: list[str]) -> list[tuple[str, Kind]]:
    """Without the code of libraries and builds that git merely ignores, because its lines explain a failure."""
    withheld = [path for path in _unreadable(harness, paths) if _LIBRARIES.isdisjoint(path.split("/"))]
    built = [path for path in withheld if is_code(path) and is_built(path) and not is_settings(path)]
    ignored = set()
    if built and harness.in_repository:
        ignored = set(_without_waivable(harness).readable(built)).difference(harness.get(Git).files(*built))
    return [(path, Kind.IGNORED) for path in withheld if path not in ignored]


def ignored_files(harness: Harness, repositories: Collection[str] | None = ()) -> Iterator[str]:
    """Without build folders and dwch's own files. See `files_under` for the `repositories`."""
    ignored = (place for place in harness.get(Git).inventory().ignored if not place.endswith("__pycache__/"))
    places = [place for place in ignored if not (is_built_folder(place) or place.startswith(f"{OWN_FOLDER}/"))]
    return filterfalse(SAVED.match, files_under(harness.root, filterfalse(SAVED.match, places), repositories))


def _outermost_first(path: str) -> tuple[int, str]:
    return path.count("/"), path


def _data_among(built: list[str], in_git: Collection[str]) -> Iterator[str]:
    """The tables, and all in a folder such as `data/out/`. A real build folder is in a folder that git knows."""
    if not built:
        return iter(())
    known = {"", *(above for folder in set(map(_folder_of, in_git)) for above in folders_above(f"{folder}."))}
    above_build = cache(lambda folder: next(each for each in folders_above(f"{folder}.") if is_built(each)))
    return (path for path in built if is_table(path) or _folder_of(above_build(_folder_of(path))[:-1]) not in known)


def _folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def without_consent(harness: Harness) -> Harness:
    return harness.derive(hide=lambda record: isinstance(record, Service) and record.protocol is Consent)


def _without_waivable(harness: Harness) -> Harness:
    return harness.derive(hide=lambda record: isinstance(record, PathPolicy) and record.waivable)


def _batches(harness: Harness, paths: Iterable[str]) -> Iterator[list[str]]:
    """An ignored folder may hold a million files, of which only the first are needed."""
    if skipped := harness.setting(SKIP_PATHS):
        paths = filterfalse(Globs(skipped, any_case=True).match, paths)
    ordered = sorted((path for path in paths if not (path.endswith(_MEDIA) or SAVED.match(path))), key=_outermost_first)
    return (ordered[start : start + _JUDGED_AT_ONCE] for start in range(0, len(ordered), _JUDGED_AT_ONCE))


def _unreadable(harness: Harness, paths: Iterable[str]) -> Iterator[str]:
    paths = list(paths)
    return filterfalse(set(harness.readable(paths)).__contains__, paths)
