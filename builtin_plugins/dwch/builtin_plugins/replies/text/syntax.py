"""The comments, strings and definitions in a program's lines. They are told by shape, so no parser is needed."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from posixpath import basename
from typing import TYPE_CHECKING

from msgspec import Struct

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.text.file_types import ending_of, is_markdown, language_of

if TYPE_CHECKING:
    from pygments.lexer import Lexer

ELLIPSIS = lazy_regex(r"\.{3,}|\. \. \.|[…⋯⋮]+|。{3,}|[·・]{3,}")

_LONGEST = 400
# A model may use the syntax of another language, so these count in every file.
_OPENER = lazy_regex(
    r"<!--|<%(?:#|--)|\{\{!-*|\{\{-? ?/\*|@\*|\{% ?comment ?%\}"
    r"|(?:^|(?<=[\s{(\[;,>]))(?<!\]\()"  # in Markdown, `](#` begins a link
    r"(?:#+(?=\s|$|\.\.|[^\0-\x7f])|//+!?|\{?/\*+(?=[\s.]|$|.*\*/)|\{#\s|\(\*\s|(?<!\{)\{-\s|--\s)"
    r"|^(?:;+\s|%+\s|::\s|@?REM\s|\.\.\s(?!.*::|[_\[|])|'\s(?!.*')|(?:\"{3}|'{3})(?=.+(?:\"{3}|'{3})$))"
)
_CLOSER = lazy_regex(r"-->|-*%>|-*\}\}|\*/(?: ?-?\}\}?)?|\*@|#\}|\*\)|-\}|\{% ?endcomment ?%\}|(?:\"{3}|'{3})$")
_BLOCK_ENDS = {"/*": "*/", "<!--": "-->"}
_STRING = lazy_regex(r"\"(?:[^\"\\]|\\.)*\"|(?<!\w)'(?:[^'\\]|\\.)*'|`[^`]*`")
_WORDS = r"[^=;{}<>\"`|\\()\[\]]"
_IN_BRACKETS = lazy_regex(rf"[*_>\- ]*[\[(（【]({_WORDS}*)[\])）】][*_.]*")
_DOTTED = lazy_regex(rf"[*_>\- \"]*(?:{ELLIPSIS.pattern})(?: ?[(\[]?{_WORDS}*[)\]]?(?:{ELLIPSIS.pattern})?)[*_\",]*")
_SPREAD_OR_DOCTEST = lazy_regex(r"\.{3}(?:[\w.$#?]+,?$|  |.*:$)")
_ELIDED_BODY = lazy_regex(rf"(?:(?<=[{{\[>:])|(?<==)|(?<=\w\()) ?(?:{ELLIPSIS.pattern}) ?(?=[}}\])]|</|$)")
_JSON_COMMENT = lazy_regex(r'"(?:[_$]+comment\w*|//|#|\.{3}|…)": ?"(.*)",?')  # JSON has no comments but such keys
_IN_ANGLES = lazy_regex(r"<(\w+(?: \w+){2,})>")

_HEREDOC = lazy_regex(r"<<[-~<]?[ \t]*\\?([\"']?)([A-Za-z_]\w*)\1(?s:.*?)(?:^\s*\2\b|\Z)", re.MULTILINE)
# The lexers know only some forms of these.
_OTHER_STRINGS = dict.fromkeys(("bash", "ruby", "perl", "php", "docker"), _HEREDOC)
_OTHER_STRINGS["sql"] = lazy_regex(r"(\$\w*\$).*?(?:\1|\Z)", re.DOTALL)

_AFTER_A_KEYWORD = (
    r"(?:[a-z]+(?:\(\w+\))? ){0,4}?(?:def|class|function|func|fn|fun|sub|struct|interface|enum|trait)"
    r" (?:\([^()]*\) )?(?>\w++\.)*+(\w+)(?= ?(?:[^\w\s.,]|$|extends|implements|final))"
)
_BEFORE_A_BRACE = (
    r"(?:[\w<>\[\],*&:]++ ){0,6}[*&]?(?!(?:if|for|while|switch|catch|function)\b)(\w+)\([^;()'\"]*\)[\w ,:<>]*\{$"
)
_ARROW = r"(?:export )?const (\w+) = (?:async )?\([^()]*\) =>"
_WITHOUT_PARENTHESES = r"def (?:self\.)?(\w+) [*&]?\w"
_DEFINITION = lazy_regex(f"{_AFTER_A_KEYWORD}|{_BEFORE_A_BRACE}|{_ARROW}|{_WITHOUT_PARENTHESES}")
_NAME = lazy_regex(r"(?:(?<![.\w])|(?<=self\.)|(?<=this\.))(\w++)(\(|\.(?=\w))?")
_LONGEST_HEAD = 200


class Line(Struct, frozen=True):
    code: str
    comment: str | None = None
    """Its text, with no opener. A bare ellipsis, and a line of words in brackets, count as comments."""


class CommentReader:
    """Splits the lines of any file into code and comment."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._is_program = bool(language_of(path))
        self._has_headings = is_markdown(path) and ending_of(path) not in ("qmd", "rmd")  # these two hold programs

    def read(self, lines: Sequence[str]) -> Iterator[Line]:
        """Stripped lines that follow each other."""
        end = ""
        for line in lines:
            if end or (line.startswith("* ") and self._is_program):
                text, closed, code = line.partition(end or "*/")
                yield Line(code.strip(), text.strip("* "))
                end = "" if closed else end
            else:
                yield self._read(line)
                unclosed = (last for first, last in _BLOCK_ENDS.items() if line.startswith(first) and last not in line)
                end = next(unclosed, "")

    def _read(self, line: str) -> Line:
        if len(line) > _LONGEST:
            return Line(line)
        if line[0] == "#" and self._has_headings and not ELLIPSIS.search(line):
            return Line(line)  # a heading
        if stand_in := _JSON_COMMENT.fullmatch(line) or (self._is_program and _IN_ANGLES.fullmatch(line)):
            return Line("", stand_in[1])
        bare = _STRING.sub(lambda string: "x" * len(string[0]), line)
        if opener := _OPENER.match(line) or _OPENER.search(bare):
            text, *rest = _CLOSER.split(line[opener.end() :], maxsplit=1)
            return Line((line[: opener.start()] + "".join(rest)).strip(), text.strip())
        is_continuation = _SPREAD_OR_DOCTEST.match(line)
        if _DOTTED.fullmatch(line) and not is_continuation:
            return Line("", line.strip('*_>-", '))
        if (aside := _IN_BRACKETS.fullmatch(line)) and self._is_prose(aside[1]):
            return Line("", line.strip("*_>- "))
        if (elided := _ELIDED_BODY.search(bare)) and (self._is_program or bare[elided.start() - 1] in "{[>"):
            return Line(line[: elided.start()] + line[elided.end() :], elided[0].strip())
        return Line("", line.lstrip("#;%!'\"-*/ ")) if not is_continuation and self._is_comment(line) else Line(line)

    def _is_prose(self, text: str) -> bool:
        text = without_strings(text)
        if ELLIPSIS.search(text) or not text.isascii():
            return True
        if self._is_program and self._lexer:  # brackets there may hold a list or an expression
            return len(text.split()) > 2 and "," not in text
        return " " in text and any(map(str.isalnum, text))

    def _is_comment(self, line: str) -> bool:
        """Pygments knows the rarer kinds of comment."""
        from pygments.token import Comment

        if (self._is_program and line[0].isalnum()) or not self._lexer:  # finding a lexer takes 10 ms
            return False
        kinds = {kind for _, kind, text in self._lexer.get_tokens_unprocessed(line + "\n") if text.strip()}
        return bool(kinds) and kinds <= {Comment, Comment.Single, Comment.Multiline}

    @cached_property
    def _lexer(self) -> Lexer | None:
        from pygments.lexers import find_lexer_class_for_filename

        kind = find_lexer_class_for_filename(basename(self._path))
        return kind() if kind else None


def quoted_lines(path: str, lines: Sequence[str], *, comments: bool = False) -> set[int]:
    """The indexes of the lines that begin inside a string, or inside a comment too. Only a program has any."""
    if not (language := language_of(path)):
        return set()
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Name, Other, String

    text = "\n".join([*lines, ""])
    quoting = {String, Other}
    quoting |= {Comment.Multiline} if comments else set()
    quoting |= {Name.Constant} if language == "yaml" else set()  # a block scalar
    spans = [
        (start, start + len(value))
        for start, kind, value in get_lexer_by_name(language).get_tokens_unprocessed(text)
        if not quoting.isdisjoint(kind.split())
    ]
    if language in _OTHER_STRINGS:
        spans += [match.span() for match in _OTHER_STRINGS[language].finditer(text)]
    if language == "yaml":  # the indentation of a block scalar is a token of its own
        spans = [(text.rfind("\n", 0, start), end) for start, end in spans]
    # A line begins inside a string if the newline before it is part of one.
    newlines = [end - 1 for end in accumulate(len(line) + 1 for line in lines)]
    return {
        index + 1 for start, end in spans for index in range(bisect_left(newlines, start), bisect_left(newlines, end))
    }


def without_strings(code: str) -> str:
    return _STRING.sub("", code) if len(code) <= _LONGEST else code


def defined(lines: Iterable[str]) -> list[str]:
    """The functions and classes that some stripped lines define."""
    return [match[match.lastindex or 0] for line in lines if (match := _DEFINITION.match(line[:_LONGEST_HEAD]))]


def bound(lines: Sequence[str]) -> set[str]:
    """The names that some stripped lines may define, import or assign: all that they mention, except by a use."""
    return {name for name, use in _NAME.findall("\n".join(lines)) if not use}.union(defined(lines))


def used(lines: Iterable[str]) -> set[str]:
    """The names that are called, or of which a member is taken."""
    return {name for name, use in _NAME.findall("\n".join(lines)) if use}
