"""What looks like the text of a file that is too large to search. The start of the file shows the forms of the rest.

A form has one character for each word, number, gap and sign, so that of `7,Ann Lee,ann@a.org` is `0,A A,a@a.a`.
"""

import re
from collections import Counter
from collections.abc import Iterator

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.secrets.lines import Place, is_distinctive, without_margin
from dwch.builtin_plugins.secrets.logs import is_report
from dwch.builtin_plugins.secrets.originals import Original

_TOKEN = lazy_regex(r"([A-Z][^\W\d_]*+)|([a-z][^\W\d_]*+)|([^\W\d_]++)|(\d{7,}+)|(\d++)|(\s++)|(.)")
_LETTERS = " Aax90 "  # by the group that matched
_OPENING = 12  # the rest of a longer line or cell may have any form
_MOST_FORMS = 500
# Any message may hold a name, a path, a few words or a decimal number.
_COMMON = lazy_regex(r"[Aa0_./:-]*|A?[a .,0]*|-?[09]\.[09](?:a-?0)?")
_SENTENCE = lazy_regex(r"[Aax .,]*")


def forms_of(sample: Original) -> str:
    """A pattern for the forms in which its lines and cells most often begin."""
    forms = Counter(_form(each[:200])[:_OPENING] for each in (*sample.lines, *sample.distinctive_cells()))
    telling = [form for form, _ in forms.most_common() if len(form) == _OPENING or not _COMMON.fullmatch(form)]
    ordered = sorted(telling[:_MOST_FORMS], key=len, reverse=True)
    # A row's number grows longer further on in the file.
    return "|".join(re.escape(form).replace("0", "[09]") + (".*" if len(form) == _OPENING else "") for form in ordered)


def lookalikes(text: str, forms: str) -> Iterator[Place]:
    """Each line that has one of the forms. Of a tool's verdict only that part, and never a sentence."""
    pattern = re.compile(forms)
    for line in re.finditer(r"[^\r\n]+", text):
        tokens = list(_TOKEN.finditer(text, *line.span()))
        spans = [
            (tokens[match.start()].start(), tokens[match.end() - 1].end(), match[0])
            for match in pattern.finditer("".join(map(_letter, tokens)))
        ]
        if not (spans := [span for span in spans if is_distinctive(text[span[0] : span[1]])]):
            continue
        if is_report(line[0]):
            yield from ((start, end, text[start:end]) for start, end, form in spans if not _SENTENCE.fullmatch(form))
        elif body := without_margin(line[0]):
            end = line.start() + len(line[0].rstrip())
            yield min(end - len(body), spans[0][0]), end, body


def _form(text: str) -> str:
    return "".join(map(_letter, _TOKEN.finditer(text)))


def _letter(token: re.Match[str]) -> str:
    return token[7] or _LETTERS[token.lastindex or 0]
