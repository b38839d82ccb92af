"""Whether a task has changed the values in a failure's message, or they differ from run to run anyway."""

from collections import Counter

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.checks.failure_lines import significant_lines

# Stack frames and quoted source, which change with any edit.
_TRACE = lazy_regex(
    r"""(?mx) ^(\ *)File\ ".*",\ line\ \d+.*(?:\n\1\ .*)* | ^[ \t]*(?:at\ |❯\ |\d+:\ |>?\ *\d*\ *\||\.{3}\ \d+\ more).*
      | ^(?:goroutine\ \d+\ \[|stack\ backtrace:)[\s\S]*"""
)
# These can be the same in two runs, and still depend on the copy's place, on its build or on the machine's load.
_INCIDENTAL = lazy_regex(
    r"""(?x) (?<!\S)(?=\S*[/\\])\S*(?:\.{3}|…|[/\\](?:[Tt]e?mp|var/folders)[/\\])\S* | 0x[0-9a-fA-F]+
      | (?<=\w@)[0-9a-f]{5,8}\b | (?<=[a-zA-Z]):(?:line\ )?\d+(?::\d+)?\b | \bline\ \d+ | \b\d[\d.,]*\ ?[mµn]?s\b"""
)
_WORD = lazy_regex(r"-?\w+(?:\.\d+)?")

Values = Counter[str]
"""The lines of a message."""


def values_of(why: str) -> Values:
    lines = significant_lines(_TRACE.sub("", why))
    explained = [line for line in lines if line.startswith("E   ")]  # the rest of pytest's report is source
    return Counter(" ".join(_INCIDENTAL.sub("", line).split()) for line in explained or lines)


def have_changed(before: tuple[Values, Values], now: tuple[Values, Values]) -> bool:
    """Each content has had two runs. Beside a value that varies, a steady one must have replaced a steady one."""
    if now[0] <= before[0] or now[1] <= before[1]:  # the task may have mended some of a test's cases
        return False
    if before[0] == before[1] and now[0] == now[1]:
        return True
    (old, old_again), (new, new_again) = map(_words, before), map(_words, now)
    return bool((new & new_again) - (old | old_again) and (old & old_again) - (new | new_again))


def _words(values: Values) -> Counter[str]:
    return Counter(_WORD.findall("\n".join(values.elements())))
