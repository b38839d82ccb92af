"""Turning bytes into text and values, the same way in every plugin."""

import codecs
import dataclasses
import re
import typing
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from dwch.hookspecs.errors import DwchError

T = TypeVar("T")

# Control characters, line separators, direction overrides and lone surrogates.
_DECEPTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NOT_CANDIDATES = ("shift_jis_2004",)  # it reads a backslash as a yen sign, and cp932 does not
# As for git, a NUL marks binary content. A colour code does not, but chardet takes GBK with one for binary.
_CONTROLS_TO_SPACES = bytes(
    32 if (0 < byte < 32 and byte not in b"\r\n") or byte == 127 else byte for byte in range(256)
)
# Lines of plain code outweigh one comment in GBK: chardet read 0 of 30 such files rightly with them, and all 30
# without. A first or second line that names the encoding stays.
_ASCII_LINES = re.compile(rb"(\A(?:.*+\n)??.{0,200}?coding[:=].*)|^[\x01-\x7f]*(?:\n|\Z)", re.MULTILINE)
_MOST_GAPS = 10_000  # a file with more has plenty to tell by
# One byte that an encoding lacks makes chardet rule it out, however much other text speaks for it.
_HIGH_BITS, _LONE_BYTE = bytes(byte >> 7 for byte in range(256)), b"\0\1\0"


def digest(content: bytes | str) -> str:
    """The SHA-256 by which the journal names a file's content or a text."""
    import hashlib

    raw = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return hashlib.sha256(raw).hexdigest()


def printable(text: str) -> str:
    """Spell out each character that could hide or forge a line on a terminal."""
    return _DECEPTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: object) -> str:
    """Printable text that cannot start a line of its own."""
    return printable(str(text)).replace("\n", "\\n")


def name_some(names: Sequence[str], limit: int = 3) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def fenced(text: str) -> str:
    """The text in a code fence that nothing in it can close. A chat's input box reformats all other text."""
    fence = "`" * max((len(run) + 1 for run in re.findall("`{3,}", text)), default=3)
    return f"{fence}\n{text.removesuffix(chr(10))}\n{fence}"


def normalise(path: str) -> str:
    """A path as a model wrote it, in the form that policies and the journal use. That does not make it safe."""
    return re.sub(r"[/\\]+", "/", path).removeprefix("./").removesuffix("/")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing if no known word is close."""
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), n=1, cutoff=0.7)
    return f"; did you mean '{close[0]}'?" if close else ""


@dataclass(frozen=True)
class Text:
    """What some bytes say."""

    string: str
    """With the line endings as they are, and no BOM. A byte that the encoding lacks is U+FFFD."""
    encoding: str
    """The name of Python's codec. Plain ASCII counts as UTF-8."""
    declared: bool = False
    """The file or its project names the encoding. `read_text` sees only bytes, and never sets this."""

    @property
    def guessed(self) -> bool:
        """Whether another encoding could be the true one. Unicode's own encodings leave no doubt."""
        return not (self.declared or self.encoding.startswith("utf-"))


def read_text(content: bytes, *, among: Sequence[str] = ()) -> Text | None:
    """The one reader of files, replies and programs' output. It gives None for binary content.

    If the caller knows which legacy encodings are possible, `among` names them.
    """
    import chardet

    found = chardet.detect(
        _sample(content),
        encoding_era=chardet.EncodingEra.ALL if among else chardet.EncodingEra.MODERN_WEB,
        include_encodings=("ascii", "utf-8", *among) if among else None,
        no_match_encoding=among[0] if among else "cp1252",
        max_bytes=len(content) + 1,
        prefer_superset=False,
        compat_names=False,
        exclude_encodings=_NOT_CANDIDATES,
    )
    if (name := found["encoding"]) is None or "\0" in (string := content.decode(name, "replace")):
        return None
    return Text(string, "utf-8" if name == "ascii" else codecs.lookup(name).name)


def _sample(content: bytes) -> bytes:
    """The content without the parts that mislead chardet. None of its options helps, nor does charset-normalizer."""
    sample = _ASCII_LINES.sub(rb"\1", content, count=_MOST_GAPS).translate(_CONTROLS_TO_SPACES)
    bits = b"\0" + sample.translate(_HIGH_BITS) + b"\0"
    if 0 <= (stray := bits.find(_LONE_BYTE)) == bits.rfind(_LONE_BYTE) and b"\1\1" in bits:
        return sample[:stray] + b" " + sample[stray + 1 :]
    return sample


def decode(content: bytes, name: str, *, among: Sequence[str] = ()) -> str:
    """Text with LF line endings, or an error that names the file."""
    if (text := read_text(content, among=among)) is None:
        raise DwchError(f"{name} is binary, not text")
    return text.string.replace("\r\n", "\n")


def convert(value: object, kind: type[T], name: str) -> T:
    """Check parsed TOML or JSON against a type, building any dataclasses and enums in it."""
    import msgspec

    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise DwchError(f"{name}: {str(error).replace('`$.', '`').replace('`$', '`')}") from None


def unknown_keys(value: object, kind: Any, place: str = "") -> Iterator[str]:
    """A message, with a suggestion, for each key that `convert` would pass over."""
    arguments = typing.get_args(kind)
    if isinstance(value, list) and arguments:
        for index, item in enumerate(value):
            yield from unknown_keys(item, arguments[0], f"{place}[{index}]")
    elif isinstance(value, dict):
        has_fields = dataclasses.is_dataclass(kind) or hasattr(kind, "__struct_fields__")
        fields = typing.get_type_hints(kind) if has_fields else None
        for key, item in value.items():
            inner = f"{place}.{key}" if place else key
            if fields is None:
                yield from unknown_keys(item, arguments[-1] if arguments else None, inner)
            elif key in fields:
                yield from unknown_keys(item, fields[key], inner)
            else:
                yield f"unknown key '{inner}'{did_you_mean(key, fields)}"
