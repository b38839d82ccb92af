"""Telling a credential from the names, samples and templates that stand in the same places."""

import re

from dwch._support.lazy_regex import lazy_regex

PASSWORD_WORDS = (
    r"pass(?:word|wd|phrase|wort)|pwd|kennwort|wachtwoord|senha|contrase[nñÑ]a|mot[ _-]?de[ _-]?passe"
    r"|пароль|Пароль|ПАРОЛЬ|密[码碼]|口令|パスワード|비밀번호"
)
"""For text whose ASCII letters are in lower case."""

_PIECE = lazy_regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_FOREIGN_LETTERS = lazy_regex(r"[^\W\x00-\x7f]+")
_TEMPLATE = lazy_regex(
    r"^(?:[%<{\[]|\$(?:[A-Z_0-9]+|[A-Za-z_]+\d?)(?![A-Za-z0-9])|[#$][({])|\{[\w.]*\}|\$\{|\{\{|%\(|%s"
    r"|\.\.\.|\*\*\*|://|dwch-masked"
)
_CODE = lazy_regex(r"[A-Za-z_]\w*(?:(?:\.|::|->)\w+)+|[A-Za-z]+\d?(?:_[A-Za-z]+\d{0,3})*|\w*_\w*")
_PATH = lazy_regex(r"(?:~|\.{0,2})/(?:[a-z._-]+|Users|Volumes)(?:/|$)")
_SAMPLE_WORDS = ("test", "example", "dummy", "fake", "sample", "your", "changeme", "placeholder", "invalid")
_FILLER_WORDS = frozenset(
    {"pass", "password", "passwd", "pwd", "secret", "token", "key", "api", "my", "new", "old", "user", "admin"}
    | {"foo", "bar", "baz", "abc", "xyz", "x", "xxx", "mypassword", "mypass", "postgres", "root", "guest"}
    | {"true", "false", "none", "null", "nil", "undefined", "required", "optional", "string", "hidden", "redacted"}
    | {"change", "me", "not", "set", "empty", "default", "disabled", "enabled", "include", "same", "origin"}
)
_ABOUT_CREDENTIALS = lazy_regex(rf"{PASSWORD_WORDS}|secret|token|credential|(?<![a-z])(?:key|pass)(?![a-z])")
_SENTENCE = lazy_regex(r"[^a-z].* .*[.:?…。]")
_JOINED_CODE = lazy_regex(r"^\s*[+,.)]|[+,(]\s*$")  # what lies between two strings, as in "password=" + value + "&"
_KEY = lazy_regex(r"[\w+/=:.-]+", re.ASCII)
_RUN = lazy_regex(r"[A-Za-z0-9+/]{16,}")
_UUID = lazy_regex(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SHORTEST_PASSWORD, _SHORTEST_OTHER = 6, 8


def is_random(value: str) -> bool:
    """Generated text switches between capitals, small letters and digits far more often than words do."""
    pieces = _PIECE.findall(value)
    length = sum(map(len, pieces))
    wordy = sum(len(piece) for piece in pieces if len(piece) > 3 and piece.isalpha())
    return length >= 14 and len(pieces) >= 5 and (length / len(pieces) < 3 or wordy / length < 0.5) and " " not in value


def is_generated_key(value: str, *, may_be_uuid: bool) -> bool:
    """Stricter than `is_random`, since most keys are names, such as `menu.item2.title` or `user:42:v2`."""
    if _UUID.fullmatch(value):
        return may_be_uuid and is_random(value)
    for run in _RUN.findall(value) if _KEY.fullmatch(value) else ():
        digits = re.findall(r"\d+", run)
        if 2 * len(run) > len(value) and not run.isdigit() and ("/" not in run or run != run.lower()):
            is_long = len(run) >= 24 and len(digits) > 1 and sum(map(len, digits)) > 3 and run.isalnum()
            if is_long or (is_random(run) and (digits or len(run) >= 32)):
                return True
    return False


def is_placeholder(value: str) -> bool:
    words = {piece.lower() for piece in _PIECE.findall(value) if piece.isalpha()} | {*_FOREIGN_LETTERS.findall(value)}
    if not words:
        return len(set(value)) < 3 or value in "01234567890" or not any(map(str.isdigit, value))
    # A person's own password may have such a word between its numbers.
    worded = any(word.startswith(_SAMPLE_WORDS) for word in words) and not re.search(r"\d[Tt]est\d", value)
    sample = words <= _FILLER_WORDS or worded
    return bool(_TEMPLATE.search(value)) or (sample and not is_random(value))


def is_password_name(name: str) -> bool:
    return bool(re.fullmatch(PASSWORD_WORDS, name))


def is_credential(name: str, value: str, *, literal: bool) -> bool:
    """Whether a value is worth hiding, given that a name such as `password` introduces it.

    A value that is not surely `literal` may be code, such as the name of a variable.
    """
    password = is_password_name(name)
    if len(value) < (_SHORTEST_PASSWORD if password and literal else _SHORTEST_OTHER):
        return False
    if is_placeholder(value) or _PATH.match(value) or (" " in value and _JOINED_CODE.search(value)):
        return False
    if password and value.isalnum() and is_random(value):
        return True
    if literal and value.isascii() and value.isalnum() and len(value) >= 24:
        return True
    if is_random(value):
        return literal or not _CODE.fullmatch(value) or len(re.findall(r"\d+", value)) > 2 or len(value) >= 32
    if name in ("token", "auth") or (not literal and _CODE.fullmatch(value)):
        return False
    if any(map(str.isdigit, value)) and " " not in value:
        return True
    # Plain words can be a password too, unless they are a label or a message about one.
    strong = password or name.endswith(("secret", "key"))
    return literal and strong and not _ABOUT_CREDENTIALS.search(value.lower()) and not _SENTENCE.fullmatch(value)
