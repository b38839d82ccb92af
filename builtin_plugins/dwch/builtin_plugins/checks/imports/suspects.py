"""Which files of a change may have lost a name. Each turn asks this, so no file is parsed."""

import re

from dwch._support.lazy_regex import lazy_regex
from dwch.hookspecs import Change, FileState

SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs")
_PYTHON = lazy_regex(
    r"""(?mx)^([ \t]*+)(?: (?:async\ )?(?:def|class)\ (\w++) | from\ [\w.]++\ import\ (\([^()]*+\)|(?>\\\r?\n|.)++)
      | import\ .*\ as\ (\w++) | ([A-Z_\d]++)\ =\  | (?<![ \t])(?:type\ )?(\w[\w, ]*+)[:=] )"""
)
_SCRIPT = lazy_regex(
    r"""(?x)\b(?: export\s++( (?:type\ )?\{[^{}]*+\} | \*.* | default
          | (?>(?:declare|async|abstract|const|let|var|function|class|interface|type|enum|namespace)\b[ *]*+)++
            (?:[\w$]++|[{\[][^=]*+) )
      | exports\.([\w$]++)\ ?= | exports\ ?=\ ?(\{(?s:.*)) )"""
)


def suspects(change: Change) -> list[str]:
    return [
        file.path
        for file in change.files
        if file.before and (not file.after or _lost_a_word(file.path, file.before, file.after))
    ]


def _lost_a_word(path: str, before: FileState, after: FileState) -> bool:
    if path.endswith(".py"):
        return bool(_python_words(_text(before)) - _python_words(_text(after)))
    return path.endswith(SCRIPTS) and bool(_script_words(_text(before)) - _script_words(_text(after)))


def _python_words(text: str) -> set[tuple[str, str]]:
    """Each with its indentation, as a function may become a method."""
    return {(indent, word) for indent, *names in _PYTHON.findall(text) for word in _words(names)}


def _script_words(text: str) -> set[str]:
    return {word for names in _SCRIPT.findall(text) for word in _words(names)}


def _words(names: list[str]) -> list[str]:
    """In `a as b`, only `b` is a name of the module."""
    return re.findall(r"([\w$]++|\*)(?! as )", " ".join(names))


def _text(state: FileState) -> str:
    return state.content.decode("utf-8-sig", errors="replace")
