"""What part a file plays in a project."""

import posixpath
import re
from collections.abc import Container, Sequence
from enum import IntEnum
from functools import lru_cache


class Role(IntEnum):
    SOURCE = 0
    TEST = 1
    AUXILIARY = 2
    """Code that is not the product, such as examples and benchmarks."""
    DOCUMENT = 3
    OTHER = 4
    VENDORED = 5
    """A copy of other people's work."""


_CODE = re.compile(
    r"\.(py[iwx]?|[cm]?[jt]sx?|go|rs|java|[ch](c|h|pp|xx)?|cs|kts?|scala|swift|mm?|rb|php|p[lm]|lua|r|jl|dart|exs?|erl"
    r"|hs|mli?|fs|clj[cs]?|el|zig|nim|cu|f90|s|asm|groovy|vue|svelte|astro|(ba|z)?sh|ps1|ipynb|sql|proto|tf|sol)"
)
PROSE = re.compile(r"\.(mdx?|rst|txt|adoc|tex|org)")
CHANGELOG = re.compile(
    r"(^|/)(change-?log|changes|history|news|whats-?new|release[-_]?notes|releases)(\.(md|rst|txt|adoc))?$",
    re.IGNORECASE,
)
# A file for each release, or for each entry.
_FOLDER_OF_NOTES = re.compile(
    r"(?:^|/)(changelog(\.d)?|changes|news(fragments)?|\.changeset|whatsnew|releases?(-?notes)?)/", re.IGNORECASE
)
_TEST_FOLDER = re.compile(r"(^|/)(tests?|__tests__|__mocks__|specs?|e2e|testdata|[\w.]+[-_.]tests?)/", re.IGNORECASE)
_TEST_NAME = re.compile(r"^test[-_]|^conftest$|^tests$|[-_.](tests?|test-d|spec)$|(?<=[a-z0-9])Tests?$")
_AUXILIARY = re.compile(
    r"(^|/)(examples|bench(es|marks))/|^(_?examples?|samples?|demos?|bench(mark)?|docs?(_src)?|website|\.\w+)/"
)
_VENDORED = re.compile(
    r"(?:^|/)(?:_?vendor(?:s|ed)?|(?:third|3rd)[-_]?party|c?extern|Pods|Carthage)/|^(?:deps|external)/", re.IGNORECASE
)
_ENVIRONMENT = re.compile(
    r"(.*?)/(?:pyvenv\.cfg$|conda-meta/)"
    r"|((?:.*?/)??(?:node_modules|bower_components|jspm_packages|(?:site|dist)-packages|__pypackages__"
    r"|\.(?:tox|nox|eggs|venv|yarn|pnpm-store|terraform|gradle)))/"
)


def role_of(path: str, content: bytes, outlined: Container[str]) -> Role:
    """`outlined` holds the suffixes of the known languages."""
    if vendored_folder(path):
        return Role.VENDORED
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    suffix = suffix.lower()
    if not (suffix in outlined or _CODE.fullmatch(suffix) or content.startswith(b"#!")):
        return Role.DOCUMENT if PROSE.fullmatch(suffix) else Role.OTHER
    if _TEST_NAME.search(stem) or _TEST_FOLDER.search(path) or path == "test" + suffix:
        return Role.TEST
    return Role.AUXILIARY if _AUXILIARY.search(path) else Role.SOURCE


def tells_of_changes(path: str) -> bool:
    """Whether a file that is not code is a changelog, or a part of one."""
    return bool(CHANGELOG.search(path) or _FOLDER_OF_NOTES.search(path))


def is_named_as_test(path: str) -> bool:
    """Unlike the helpers and the samples that lie among tests."""
    stem = posixpath.splitext(posixpath.basename(path))[0]
    return stem != "conftest" and bool(_TEST_NAME.search(stem))


def vendored_folder(path: str) -> str:
    """The folder of other people's work that a path lies in, going by its name."""
    found = _VENDORED.search(path)
    return path[: found.end() - 1] if found else ""


@lru_cache(maxsize=1)
def split_environments(paths: tuple[str, ...]) -> tuple[Sequence[str], Sequence[str]]:
    """The files that lie in no environment, and the environments: the folders into which packages are installed."""
    markers = [path for path in paths if path.endswith("/pyvenv.cfg")]
    places = {*markers, *(path[: path.rfind("/") + 1] for path in paths)}
    found = sorted({f"{match[1] or match[2]}/" for place in places if (match := _ENVIRONMENT.match(place))})
    outermost: list[str] = []
    for folder in found:
        if not outermost or not folder.startswith(outermost[-1]):
            outermost.append(folder)
    folders = tuple(outermost)
    return [path for path in paths if not path.startswith(folders)], [folder[:-1] for folder in folders]


@lru_cache(maxsize=2**17)
def subject(path: str) -> str:
    """A file's name without its suffix and its marks of a test: `cart` for `tests/test_cart.py`."""
    folder, _, name = path.rpartition("/")
    stem = _TEST_NAME.sub("", name.rpartition(".")[0] or name)
    return folder.rpartition("/")[2] if stem in ("", "__init__", "index", "mod") else stem
