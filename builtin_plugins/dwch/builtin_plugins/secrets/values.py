"""Telling a credential from the names, samples and templates that stand in the same places."""

from __future__ import annotations

import re

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_TEMPLATE = re.compile(r"^[$%<{\[]|\{\w*\}|\$\{|%\(|%s|\.\.\.|\*\*\*|://|dwch-masked")
_CODE = re.compile(r"[A-Za-z_]\w*(?:(?:\.|::|->)\w+)+|[A-Za-z]+\d?(?:_[A-Za-z]+\d{0,3})*|\w*_\w*")
_PATH = re.compile(r"(?:~|\.{0,2})/(?:[a-z._-]+|Users|Volumes)(?:/|$)")
_SAMPLE_WORDS = frozenset({"test", "example", "dummy", "fake", "sample", "your", "changeme", "placeholder", "invalid"})
_FILLER_WORDS = frozenset(
    {"pass", "password", "passwd", "pwd", "secret", "token", "key", "api", "my", "new", "old", "user", "admin"}
    | {"foo", "bar", "baz", "abc", "xyz", "x", "xxx", "mypassword", "mypass", "postgres", "root", "guest"}
)


def is_random(value: str) -> bool:
    """Generated text switches between capitals, small letters and digits far more often than words do."""
    pieces = _PIECE.findall(value)
    length = sum(map(len, pieces))
    wordy = sum(len(piece) for piece in pieces if len(piece) > 3 and piece.isalpha())
    return length >= 14 and len(pieces) >= 5 and (length / len(pieces) < 3 or wordy / length < 0.5)


def is_placeholder(value: str) -> bool:
    words = {piece.lower() for piece in _PIECE.findall(value) if piece.isalpha()}
    sample = words <= _FILLER_WORDS or any(word.startswith(tuple(_SAMPLE_WORDS)) for word in words)
    return bool(_TEMPLATE.search(value)) or (sample and not is_random(value))


def is_credential(name: str, value: str, *, quoted: bool) -> bool:
    """Whether a value is worth hiding, given that a name such as `password` introduces it."""
    if is_placeholder(value) or _PATH.match(value) or not value.isascii():
        return False
    if quoted and value.isalnum() and len(value) >= 24:
        return True
    if is_random(value):
        return quoted or not _CODE.fullmatch(value) or len(re.findall(r"\d+", value)) > 2 or len(value) >= 32
    if name == "token" or (not quoted and _CODE.fullmatch(value)):
        return False
    return any(character.isdigit() for character in value)
