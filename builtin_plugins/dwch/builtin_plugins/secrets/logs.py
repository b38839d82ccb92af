"""Telling the lines in which a tool reports a failure from the data in a log. A new run may print those again."""

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.secrets.lines import stripped_lines

_VERDICT = lazy_regex(
    r"error|fail|fatal|exception|traceback|assert|panic|expected|passed|not found|no such file|permission denied"
    r"|undefined reference|segmentation fault|错误|失败"
)
# What prose does not hold: a verdict as tools spell it, or a place in a source file.
_REPORT = lazy_regex(
    r"\b(?:FAIL|ERROR\b|PASS(?:ED)?\b|Traceback \(|panicked at|Segmentation fault|undefined reference)"
    r"|[a-z](?:Error|Exception)\b|(?i:\b(?:error|fatal|panic|exception)(?:\[\w+\]| [A-Z]+\d+)?:)"
    r"|\b\d+ (?:passed|failed|passing|failing|errors?)\b|: (?:(?:command )?not found|No such file|Permission denied)"
    r"""|\w\.[a-z]{1,6}(?::\d|\(\d|", line \d)|\AE {3}"""
)
# What stands around a verdict: a heading, quoted code, and the two sides of a comparison.
_FRAME = lazy_regex(
    r"(?i)\s*(?:[=_-]{3}|[>●✕✖×] |\d* \||\d+\) |not ok |(?:received|actual|got|want|left|right|note|help|warning)\b)"
)
_TIMED = lazy_regex(r"(?:[\[{\d]|[A-Z][a-z]{2} +\d|[DIWE], |DEBUG|INFO|WARN|ERROR|time=|ts=).{0,60}?\d:\d\d:\d\d")
_LONGEST_ENTRY = 1000


def holds_verdict(text: str) -> bool:
    return bool(_VERDICT.search(text.lower()))


def _is_report(line: str) -> bool:
    return bool(_REPORT.search(line))


def data_in_log(path: str, text: str, *, has_rows: bool = False) -> set[str]:
    """Its lines, without those that explain a failure.

    A word such as "failed" is a verdict only from a tool, and only if the text cannot hold a table's rows.
    """
    entries, others, data, explains = set[str](), [], [], False
    for line in filter(str.strip, text.splitlines()):
        # A new run may fail in the same words, but not at the same time, and only an entry's first piece has the time.
        if _TIMED.match(entry := line.strip()[:_LONGEST_ENTRY]):
            entries.add(entry)
        else:
            others.append(line)
    is_from_tool = path.endswith(".log") or any(map(_is_report, others))
    for line in others:
        goes_on = explains and line[0].isspace()  # as the frames of a traceback do
        is_verdict = not has_rows and holds_verdict(line)
        explains = is_from_tool and (goes_on or is_verdict or _is_report(line) or bool(_FRAME.match(line)))
        data += [] if explains else [line]
    return entries.union(stripped_lines("\n".join(data)), filter(_TIMED.match, stripped_lines("\n".join(entries))))
