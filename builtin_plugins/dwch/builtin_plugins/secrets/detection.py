"""Finding credentials in text, in linear time.

Every repetition that can fail is bounded, and a pattern is compiled only for text that has one of its prefixes.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from dwch.builtin_plugins.secrets.assignments import assigned
from dwch.builtin_plugins.secrets.masks import Found
from dwch.builtin_plugins.secrets.values import is_placeholder, is_random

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
    ("private-key", ("LS0tLS1CRUdJTi",), r"[A-Za-z0-9+/]{100,}=*"),  # PEM in base64, as Kubernetes keeps it
    ("jwt", ("eyJ",), r"[\w-]{8,400}+\.eyJ[\w-]{8,}+\.?[\w-]*"),
)
# Addresses that end in a bot's key. The address stays readable, since it tells the model which service it is.
_WEBHOOKS = (
    *("/open-apis/bot/v2/hook/", "/cgi-bin/webhook/send?key=", "/robot/send?access_token="),  # Feishu, WeCom, DingTalk
    *(".ftqq.com/", ".push.ft07.com/send/", "api.day.app/", "api.telegram.org/bot"),  # ServerChan, Bark
)
_WEBHOOK_KEY = r"((?=[A-Za-z_-]{0,40}\d)[\w:-]{20,})"
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D))"
_KEY_MARK = r"-----(BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----|Private-(Lines|MAC):"  # PEM, or PuTTY
_KEY_TAIL = r"(?>\\[nr]|[^\w=]){1,12}+([A-Za-z0-9+/]{4,15}+)(?>\\[nr]|\W){1,12}+"
_KEY_LINE = r"(?:(?<!\\)|(?![nr]))(?:[A-Za-z0-9/][A-Za-z0-9+/]{15,}+=*|[A-Za-z0-9+/]{2,15}+=++(?=\r?\n|\\[nr]|\Z))"
_LONGEST_KEY, _FULL_LINE = 16_000, 60
_SHORTEST_DISTINCT = 8
_URL = r"://(?P<user>[^\s:/@\"'<>]{0,100}+):(?P<value>[^\s/\"'<>]{3,200})@(?=[\w\[])"
_HEADER = r"(?:Bearer|bearer|Basic|Token) (?P<value>[\w.~+/-]{16,}+=*)"


def detect(text: str, path: str = "") -> Iterator[Found]:
    """The most specific findings come first. They may overlap. `path` is that of the file, if the text is one."""
    for kind, prefixes, rest in _TOKENS:
        if present := [re.escape(prefix) for prefix in prefixes if prefix in text]:
            matches = re.finditer(f"{_WORD_START}(?:{'|'.join(present)}){rest}", text, re.ASCII)
            yield from (Found(*match.span(), kind) for match in matches)
    for address in (address for address in _WEBHOOKS if address in text) if "://" in text else ():
        matches = re.finditer(re.escape(address) + _WEBHOOK_KEY, text, re.ASCII)
        yield from (Found(*match.span(1), "webhook") for match in matches)
    yield from _private_keys(text)
    for match in re.finditer(_URL, text) if "://" in text else ():
        if match["value"] != match["user"] and not is_placeholder(match["value"]):
            yield Found(*match.span("value"), "password")
    for match in re.finditer(_HEADER, text, re.ASCII):
        if is_random(match["value"]):
            yield Found(*match.span("value"), "token")
    yield from assigned(text, path)


def detect_distinct(text: str, path: str) -> Iterator[Found]:
    """Without an ordinary word, such as a local database's password, which would be masked all over the code."""
    for found in detect(text, path):
        value = text[found.start : found.end]
        if len(value) >= _SHORTEST_DISTINCT and (
            is_random(value) or not value.replace("_", "").replace("-", "").isalpha()
        ):
            yield found


def _private_keys(text: str) -> Iterator[Found]:
    """Each line of a key's body, whatever quotes or margins surround it. The key may be cut short at either end."""
    marks = list(re.finditer(_KEY_MARK, text)) if "PRIVATE KEY" in text or "Private-Lines" in text else []
    for before, after in pairwise([None, *marks, None]) if marks else ():
        start, end = before.end() if before else 0, after.start() if after else len(text)
        opened = before is not None and before[before.lastindex or 0] in ("BEGIN", "Lines")
        closed = after is not None and after[after.lastindex or 0] in ("END", "MAC")
        if opened:
            other = re.compile("-----(?:END|BEGIN)").search(text, start, min(end, start + _LONGEST_KEY))
            stop = other.start() if other else min(end, start + _LONGEST_KEY)
            yield from _key_lines(text, start, stop)
            start = stop
        if closed:
            yield from _key_lines(text, max(start, end - _LONGEST_KEY), end)


def _key_lines(text: str, start: int, end: int) -> Iterator[Found]:
    last = 0
    for line in re.compile(_KEY_LINE).finditer(text, start, end):
        if len(line[0]) >= _FULL_LINE or line[0].endswith("=") or is_random(line[0]):
            yield Found(*line.span(), "private-key")
            last = line.end()
    # A short last line with no padding looks like a word.
    if last and text.startswith("-----END", end) and (tail := re.compile(_KEY_TAIL).fullmatch(text, last, end)):
        yield Found(*tail.span(1), "private-key")
