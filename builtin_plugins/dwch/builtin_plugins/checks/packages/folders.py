"""Which folders of a project are packages, and which packages need which."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from dwch.hookspecs import Survey

# A manifest in such a folder is a test's input, or somebody else's code.
_NOT_OURS = re.compile(
    r"""(?:^|/)_*(?:
        node_modules | vendor(?:ed)? | third[_-]?party | site-packages | testdata | fixtures?
      | templates? | \.[^/]+ | [^/]*\{\{[^/]*
    )_*/""",
    re.VERBOSE | re.IGNORECASE,
)
_ASIDE = re.compile(r"(?:^|/)_*(?:tests?|examples?|samples?|docs?|bench(?:marks?)?|fuzz)_*/", re.IGNORECASE)
_latest: tuple[Sequence[str], dict[str, list[str]]] = (), {}


def folders_with(survey: Survey, *names: str, anywhere: bool = False) -> list[str]:
    """Those that hold a file of one of these names. Each comes before the folders inside it."""
    by_name = _by_name(survey.files)
    paths = (path for name in names for path in by_name.get(name, ()))
    return sorted({posixpath.dirname(path) for path in paths if anywhere or is_ours(survey, path)})


def _by_name(paths: Sequence[str]) -> dict[str, list[str]]:
    """Each turn asks about some twenty names. Comparing the paths takes far less time than hashing them would."""
    global _latest
    known, found = _latest
    if paths != known:
        found = defaultdict(list)
        for path in paths:
            found[path.rpartition("/")[2]].append(path)
    _latest = paths, found  # equal paths that are also the same objects compare at once
    return found


def is_ours(survey: Survey, path: str) -> bool:
    return not _NOT_OURS.search(path) and (survey.everywhere or not is_aside(path))


def is_aside(path: str) -> bool:
    """A package in such a folder matters only to a change of its own files."""
    return bool(_ASIDE.search(path))


def upwards(folder: str) -> Iterator[str]:
    """A folder and each one above it, to the project's top, which is ""."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def builds(folders: Collection[str], lists: Callable[[str, str], bool]) -> list[str]:
    """Those that no other holds. One that lies aside belongs to an outer build only if that one `lists` it."""
    known = set(folders)

    def is_member(folder: str) -> bool:
        outer = known.intersection(upwards(posixpath.dirname(folder)))
        return any(not is_aside(f"{folder}/") or lists(above, folder) for above in outer)

    return [folder for folder in folders if not folder or not is_member(folder)]


def relative(path: str, folder: str) -> str | None:
    """None for a path outside the folder."""
    if not folder:
        return path
    return path[len(folder) + 1 :] if path.startswith(f"{folder}/") else None


def inside(paths: Iterable[str], folder: str) -> list[str]:
    """Those that are in a folder, relative to it."""
    return [found for path in paths if (found := relative(path, folder))]


def resolve(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
    return "" if joined == "." else joined


def all_needed(package: str, needs: Mapping[str, Iterable[str]]) -> tuple[str, ...]:
    """What a package needs directly or through others."""
    found, pending = {package}, [package]
    while pending:
        fresh = set(needs.get(pending.pop(), ())) - found
        found |= fresh
        pending += fresh
    return tuple(sorted(found - {package}))
