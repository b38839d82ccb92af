"""Finding credentials in text, in linear time.

Every repetition that can fail is bounded, and a pattern is compiled only for text that has one of its clues.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dwch.builtin_plugins.secrets.values import is_credential, is_placeholder, is_random


class Found(NamedTuple):
    start: int
    end: int
    kind: str


# Kind, the prefixes that its issuer uses, and what follows them.
_TOKENS = (
    ("aws-key", ("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    ("github-token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z0-9]{20,}"),
    ("github-token", ("github_pat_",), r"\w{30,}"),
    ("gitlab-token", ("glpat-", "glrt-", "gldt-"), r"[\w-]{20,}"),
    ("slack-token", ("xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-"), r"\d[A-Za-z0-9-]{10,}"),
    ("webhook", ("hooks.slack.com/services/", "discord.com/api/webhooks/"), r"[\w/-]{30,}"),
    ("stripe-key", ("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"[A-Za-z0-9]{16,}"),
    ("google-key", ("AIza", "GOCSPX-", "ya29."), r"[\w-]{28,}"),
    ("api-key", ("sk-", "xai-"), r"(?=[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]{20,}"),
    ("api-key", ("hf_", "gsk_", "npm_", "dop_v1_", "shpat_"), r"[A-Za-z0-9]{30,}"),
    ("api-key", ("pypi-AgE", "dckr_pat_", "hvs."), r"[\w-]{24,}"),
    ("api-key", ("SG.",), r"[\w-]{22}\.[\w-]{40,}"),
    ("private-key", ("AGE-SECRET-KEY-",), r"[A-Z0-9]{50,}"),
    ("jwt", ("eyJ",), r"[\w-]{8,400}+\.eyJ[\w-]{8,}+\.?[\w-]*"),
)
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D))"
_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINE = r"(?:(?<!\\)|(?![nr]))(?:[A-Za-z0-9/][A-Za-z0-9+/]{15,}+=*|[A-Za-z0-9+/]{2,15}+=++(?=\r?\n|\\[nr]|\Z))"
_LONGEST_KEY, _FULL_LINE = 16_000, 60
_URL = r"://(?P<user>[^\s:/@\"'<>]{0,100}+):(?P<value>[^\s/\"'<>]{3,200})@(?=[\w\[])"
_HEADER = r"(?:Bearer|bearer|Basic|Token) (?P<value>[\w.~+/-]{16,}+=*)"
_NAMES = (
    r"secret|pass(?:word|wd|phrase)?|pwd|token|credentials?"
    r"|(?:api|access|account|auth|app|private|signing|encryption)[_-]?key"
)
_ASSIGNMENT = rf"""(?x)
    (?P<name>{_NAMES}) (?:[_-]?(?:key|base|value|\d)){{0,2}} (?:\\?["']\]?)?
    (?:[ ]?:[ ]?&?(?:str|string|bytes|final))?  # a type
    [ \t]{{0,40}}+ (?: := | => | [:=] | (?<=["']),(?=[ ]?["']) ) [ \t]{{0,40}}+  # a comma, as in get(name, default)
    (?: (?:\(\s{{0,40}}+)? [bru]?\\?(?P<quote>["'`]) (?P<quoted>(?:(?!(?P=quote))[^\s\\]){{8,1000}}+) \\?(?P=quote)
      | (?P<bare>[^\s"'`,;&<>(){{}}\[\]\\]{{8,1000}}+) (?![(\[{{<]) )
"""


def detect(text: str) -> Iterator[Found]:
    """The most specific findings come first. They may overlap."""
    for kind, prefixes, rest in _TOKENS:
        if present := [re.escape(prefix) for prefix in prefixes if prefix in text]:
            matches = re.finditer(f"{_WORD_START}(?:{'|'.join(present)}){rest}", text, re.ASCII)
            yield from (Found(*match.span(), kind) for match in matches)
    yield from private_keys(text)
    for match in re.finditer(_URL, text) if "://" in text else ():
        if match["value"] != match["user"] and not is_placeholder(match["value"]):
            yield Found(*match.span("value"), "password")
    for match in re.finditer(_HEADER, text, re.ASCII):
        if is_random(match["value"]):
            yield Found(*match.span("value"), "token")
    yield from _assigned(text)


def private_keys(text: str) -> Iterator[Found]:
    """Each line of a key's body, whatever quotes or margins surround it. The key may be cut short."""
    for header in re.finditer(_KEY_HEADER, text) if "PRIVATE KEY" in text else ():
        limit = header.end() + _LONGEST_KEY
        footer = re.compile("-----(?:END|BEGIN)").search(text, header.end(), limit)
        for line in re.compile(_KEY_LINE).finditer(text, header.end(), footer.start() if footer else limit):
            if len(line[0]) >= _FULL_LINE or line[0].endswith("=") or is_random(line[0]):
                yield Found(*line.span(), "private-key")


def _assigned(text: str) -> Iterator[Found]:
    """Values that are given to a name such as `DB_PASSWORD` or `apiKey`."""
    # Matching lower case is several times faster than ignoring case. Only ASCII is sure to keep its length.
    lowered = text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    for match in re.finditer(_ASSIGNMENT, lowered):
        start, end = match.span("quoted" if match["quote"] else "bare")
        if is_credential(match["name"], text[start:end], quoted=bool(match["quote"])):
            yield Found(start, end, "password" if match["name"].startswith(("pass", "pwd")) else "secret")
