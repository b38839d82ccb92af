"""Values that are given to a name such as `DB_PASSWORD` or `apiKey`, in code, settings, markup and commands."""

import re
from collections.abc import Iterator

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.secrets.cookies import cookies
from dwch.builtin_plugins.secrets.masks import Found
from dwch.builtin_plugins.secrets.values import PASSWORD_WORDS, is_credential, is_generated_key, is_password_name

_LONG_WORD = r"(?![a-z])(?=[^\n]{1,40}?[a-z0-9+/-]{16})"  # most keys are no secrets, and this rules them out quickly
# Each name starts with a plain letter, which lets `re` skip most places.
_NAME = re.compile(
    rf"({PASSWORD_WORDS}|secret|pass|token|credentials?"
    r"|a(?:pi|ccess|ccount|uth|pp)[_-]?key|auth(?=[\"']| ?=)"
    r"|private[_-]?key|signing[_-]?key|encryption[_-]?key|master[_-]?key|密钥|秘钥|授权码"
    rf"|key{_LONG_WORD}|ak(?<![a-z]ak){_LONG_WORD}|sk(?<![a-z]sk){_LONG_WORD})"
    r"(?:[_-]?(?:key|base|value|\d)){0,2}"
)
_ANY_KEY = ("key", "ak", "sk")
_OPEN_KEY = lazy_regex(
    r"(?:pub|public|publishable|site|gpg|pgp|recv|host|cache|primary|foreign|partition|sort|row|object|file|storage"
    r"|idempotency|i18n|translation|message|data|unique)[_. -]?\Z"
)
_MARKUP = (".jsx", ".tsx", ".js", ".vue", ".svelte", ".html", ".wxml")
_GAP = r"[ \t]{0,40}+"
_QUOTED = r"""[bru@]?(?P<quote>"{3}|'{3}|\\?["'`])(?P<literal>(?>(?!(?P=quote))(?:[^\\\n]|\\.)){1,1000}+)(?P=quote)"""
_BARE = r"""(?P<bare>[^\s"'`,;&<>(){}\[\]\\]{8,1000}+)(?![(\[{<])"""
_ELEMENT_TEXT = r"\s{0,80}+(?><!\[cdata\[)?+(?P<literal>[^<\n]{1,1000}?)(?:\]\]>)?\s{0,80}+</"
_TYPE = r"(?: ?: ?&?(?:'static )?(?:str|string|bytes|final|secretstr)\??| string|\[\d{0,4}\])?"
_OPERATOR = r"(?::=|=>|\?=|[:=：])"
_LINE = r"(?P<literal>[^\s\"'|>&*!#](?>(?![ \t]#)[^\r\n]){0,1000}+)"

# Each form is what the line must end with before the name, and what must follow the name.
_FORMS = (
    ("", rf"""(?:\\?["']\]?)?{_TYPE}{_GAP}{_OPERATOR}{_GAP}(?:(?:\(\s{{0,40}}+)?{_QUOTED}|{_BARE})"""),
    # get("PASSWORD", "…"), and any other pair, in which plain words are more likely a second name
    (r"""(?:get\w*|env|fetch|define|put\w*|set\w*|config)\( ?["'][\w.-]*""", rf"""["'], ?{_QUOTED}"""),
    ("", r"""["'], ?["'](?P<bare>[^\s"']{8,1000}+)["']"""),
    # <password>…</password>, <entry key="password">…</entry>
    (r"""<[\w:.-]*|<\w[^<>]*(?:name|key|id)=["'][\w.:-]*""", rf"""["']?(?:\s[^<>]{{0,200}}+)?>{_ELEMENT_TEXT}"""),
    # <name>password</name><value>…</value>, and the same in a property list
    (r"<(?:[\w-]*name|key)>[\w.:-]*", rf"</[\w-]{{1,20}}>\s{{0,80}}+<(?:[\w-]{{0,20}}value|string)>{_ELEMENT_TEXT}"),
    # <add key="password" value="…"/>, and a pair of name and value in JSON or YAML
    (
        r"""(?:name|key)["']?\s*[:=]\s*["']?[\w.:-]*""",
        rf"""["']?,?\s{{1,80}}+["']?value["']? ?[:=] ?(?:{_QUOTED}|{_BARE})""",
    ),
    # setPassword("…"), #define PASSWORD "…", CREATE USER … PASSWORD '…'
    (r"(?:set|with)_?\w*|\.", rf"\({_QUOTED}\)"),
    (r"#\s*define\s+\w*|(?:create|alter) (?:user|role) .* ", rf"[ \t]{{1,40}}+{_QUOTED}"),
    # --password …, a Dockerfile's ENV, a line of .netrc
    (r"(?<!\S)--[\w-]*|^env \w*", rf" (?!-)(?:{_QUOTED}|{_BARE})"),
    ("", r"： ?(?P<literal>(?=[a-z@#!.*_+-]{0,40}\d)[a-z0-9][a-z0-9@#!.*_+-]{5,100}+)"),  # a note in Chinese
    (r"^\s*(?:machine \S+|default) login \S+ ", r" (?P<literal>\S{1,1000}+)"),
)
# In a file of settings, a value needs no quotes to be literal.
_SETTINGS_FORMS = (
    (r"^[ \t#-]*(?:(?:export|env|set) )?[\w.-]*", rf"{_GAP}[:=]{_GAP}(?:[|>][+-]?\r?\n[ \t]{{1,80}}+)?{_LINE}"),
    (r"name: [\w.-]*", rf"\s{{1,80}}+value: {_LINE}"),
)
_SETTINGS_FILE = re.compile(r"(?i)\.(?:ya?ml|ini|cfg|conf|cnf|properties|env|envrc|service)\Z|(?:^|/)\.env\b")
_SQL = re.compile(rf"identified (?:with \w{{1,40}} )?by {_QUOTED}")
# login(user, "…"), getConnection(url, user, "…"), auth=(user, "…"), connect(host, "root", "…", database)
_LAST_ARGUMENT = rf"""(?:[^()\n]|\([^()\n]{{0,80}}+\)){{1,300}}?,\s{{0,40}}+(?!["'](?:\w+\.){{2}}){_QUOTED}\)"""
_CALLS = {
    **dict.fromkeys(("login(", "getconnection(", "basicauth(", "auth=(", "new pdo("), _LAST_ARGUMENT),
    "connect(": rf"""[^()\n]{{1,200}}?["']root["'], ?{_QUOTED}""",
}
_PLAIN_ARGUMENT = lazy_regex(r"[a-z_]{1,12}|[\w.-]*/[\w./-]*\.[a-z]{2,4}|/[\w/-]*")  # a word, a template or an address
_MYSQL = lazy_regex(
    r"""(?:mysql|mariadb)-?(?:admin|dump)?(?=["' ])(?:[^\n|;&]|\n *- ){0,200}?[ "']-p["']?(?![\d.]+:\d)"""
    r"""(?P<literal>[^\s"'`\\]{1,200}+)"""
)
_LOOK_BACK = 120
_JUDGED_LENGTH = 120  # of a value; judging more would only cost time


def assigned(text: str, path: str) -> Iterator[Found]:
    # Matching lower case is several times faster than ignoring case. Only ASCII is sure to keep its length.
    lowered = text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    forms = (*_FORMS, *_SETTINGS_FORMS) if _SETTINGS_FILE.search(path) else _FORMS
    compiled = [(before, lazy_regex(after)) for before, after in forms]  # most texts need none of them
    for name in _NAME.finditer(lowered):
        if lowered[name.end() : name.end() + 1].isalpha():
            continue
        for before, after in compiled:
            value = after.match(lowered, name.end())
            if value and (not before or re.search(f"(?:{before})\\Z", _line_before(lowered, name.start()))):
                if name[1] in _ANY_KEY:
                    yield from _if_key(name, text, value, path)
                else:
                    yield from _if_credential(name[1], text, value)
    for call, arguments in _CALLS.items():
        for value in re.finditer(re.escape(call) + arguments, lowered) if call in lowered else ():
            if not _PLAIN_ARGUMENT.fullmatch(text[value.start("literal") : value.end("literal")]):
                yield from _if_credential("password", text, value)
    for value in _MYSQL.finditer(text) if "mysql" in text or "mariadb" in text else ():
        yield from _if_credential("password", text, value)
    yield from cookies(text, lowered, path)
    for value in _SQL.finditer(lowered):
        if re.search("(?:create|alter) user |grant ", lowered[max(value.start() - _LOOK_BACK, 0) : value.start()]):
            yield from _if_credential("password", text, value)


def _line_before(text: str, position: int) -> str:
    return text[max(position - _LOOK_BACK, 0) : position].rpartition("\n")[2]


def _if_key(name: re.Match[str], text: str, value: re.Match[str], path: str) -> Iterator[Found]:
    start, end = value.span("literal" if value.groupdict().get("literal") else "bare")
    content, before = text[start:end].rstrip(), _line_before(name.string, name.start())
    is_alone = not before[-1:].isalnum() and not before.endswith(("_", "-", "?", "&"))  # as in a list of React
    if _OPEN_KEY.search(before) or (is_alone and path.endswith(_MARKUP) and value[0].startswith('="')):
        return
    if is_generated_key(content[:_JUDGED_LENGTH], may_be_uuid=not is_alone):
        yield Found(start, start + len(content), "secret")


def _if_credential(name: str, text: str, value: re.Match[str]) -> Iterator[Found]:
    literal = bool(value.groupdict().get("literal"))
    start, end = value.span("literal" if literal else "bare")
    content = text[start:end].rstrip()
    if is_credential(name, content[:_JUDGED_LENGTH], literal=literal):
        yield Found(start, start + len(content), "password" if name == "pass" or is_password_name(name) else "secret")
