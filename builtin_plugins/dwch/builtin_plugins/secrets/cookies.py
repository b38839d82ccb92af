"""The cookies of a session: in a header, in a table of code, and in what a browser exports."""

from collections.abc import Iterator

from dwch._support.lazy_regex import lazy_regex
from dwch._support.sensitive_names import COOKIE_FILE
from dwch.builtin_plugins.secrets.masks import Found
from dwch.builtin_plugins.secrets.values import is_random

_NAME = lazy_regex(
    r"""cookies?(?:_?(?:str|string|dict|list|jar|header|\d))?\\?["']?\]?(?:: \w{1,9})? ?[:=,(]\s{0,40}+"""
    r"""(?:(?P<table>[{\[][^{}\[\]]{0,8000}+)|(?:\(\s{0,40}+)?(?:[rf]?["'`]{1,3}\s{0,40}+)?"""
    r"""(?P<header>[\w.%-]{1,80}+=(?>[^\s"'`\\]|(?<=;) |(?<==)\\?"[^\s";]{0,4000}+"){1,16000}+))"""
)
_PART = lazy_regex(r"=([^;]+)")
_ENTRY = lazy_regex(r"""["']: ?["']([^\s"']{8,4000}+)["']""")
_EXPORTED = lazy_regex(r"""["']value["']: ?["']((?>[^\s"'\\]|\\.){8,8000}+)["']""")
_NETSCAPE = lazy_regex(r"\t(?:true|false)\t\d{1,20}+\t[^\t\n]{1,200}+\t(\S{8,8000}+)")
_CODE = lazy_regex(r"[{(<]|^/|://")


def cookies(text: str, lowered: str, path: str) -> Iterator[Found]:
    places: list[tuple[int, int]] = []
    for match in _NAME.finditer(lowered) if "cookie" in lowered else ():
        if match["table"]:
            places += (each.span(1) for each in _ENTRY.finditer(lowered, *match.span("table")))
        elif any(map(_is_generated, _PART.findall(text, *match.span("header")))):
            yield Found(*match.span("header"), "cookie")
    if COOKIE_FILE.fullmatch(path.rpartition("/")[2]):
        places += (each.span(1) for each in _ENTRY.finditer(lowered))
    if '"httponly"' in lowered or "'httponly'" in lowered:
        places += (each.span(1) for each in _EXPORTED.finditer(lowered))
    if "e\t/" in lowered:  # a switch, and then the path
        places += (each.span(1) for each in _NETSCAPE.finditer(lowered))
    yield from (Found(start, end, "cookie") for start, end in places if _is_generated(text[start:end]))


def _is_generated(value: str) -> bool:
    return any(map(str.isdigit, value)) and not _CODE.search(value) and is_random(value[:120])
