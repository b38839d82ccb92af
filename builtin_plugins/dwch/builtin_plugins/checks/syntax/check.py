"""Blaming a task for the syntax errors that it added, and for no others."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dwch.builtin_plugins.checks.python.syntax import notebook_faults, python_faults
from dwch.builtin_plugins.checks.syntax import data_formats, markup
from dwch.builtin_plugins.checks.syntax.data_formats import UncheckedError
from dwch.builtin_plugins.checks.syntax.second_opinion import parses_elsewhere
from dwch.hookspecs import (
    MAX_FILE_BYTES,
    CheckContext,
    CheckResult,
    FileChange,
    Language,
    SyntaxFault,
    name_some,
    one_line,
    read_text,
)

_MOST_SOURCE_BYTES = 2**20  # as for an outline
_SHOWN_PER_FILE = 3
_MAY_BE_WRONG = "If that is valid, change nothing, and tell the person to run: dwch done --accept-failing compile"
_LONGEST_QUOTE = 200
# The tags of Jinja, Django, Helm, ERB and EJS. `${{` belongs to GitHub's workflows, `={{` to JSX, and `T{{` to Go.
_TEMPLATE_TAG = re.compile(
    r"(?<![$={\w\]])\{\{[-~#/]? *[\w.$(\"/][^\n{}]{0,200}\}\}|\{%[^\n]{1,200}%\}|<%[^\n]{1,200}%>"
)
_TEST_DATA = re.compile(
    r"(?:^|/)(?:test[-_]?data|_*(?:test)?fixtures?_*)/"
    r"|(?:^|/)_*(?:tests?|specs?)_*/.*(?:invalid|broken|malformed|corrupt|syntax.?err|(?<![a-z])bad(?![a-z]))",
    re.IGNORECASE,
)
_TEST_CODE = re.compile(r"(?:^|/)test_[^/]*\.py$|[._](?:test|spec)\.\w+$|Tests?\.\w+$")


@dataclass(frozen=True)
class _Version:
    """A file before or after the task."""

    content: bytes
    text: str

    def line(self, number: int) -> str:
        return "".join(self.text.split("\n", number)[number - 1 : number]).strip()

    def below(self, number: int) -> list[str]:
        return self.text.split("\n", number)[number:]


@dataclass(frozen=True)
class _Parser:
    faults: Callable[[_Version], Sequence[SyntaxFault]]
    exact: bool = True
    """It is the format's own parser, and not a grammar that may lag behind the language."""
    owns_tags: bool = False
    """What looks like the tag of a template is its own syntax."""


def check_syntax(ctx: CheckContext) -> CheckResult:
    files = {file.path: file for file in ctx.change.files}
    lines, unchecked = [], defaultdict(list)
    for path in ctx.changed:
        try:
            lines += _report(ctx, files[path], files.get(files[path].moved_from))
        except UncheckedError as why:
            unchecked[str(why)].append(path)
    caveats = tuple(one_line(f"not checked, as it is {why}: {name_some(paths)}") for why, paths in unchecked.items())
    lines.sort(key=lambda line: line == _MAY_BE_WRONG)
    return CheckResult(not lines, "\n".join(dict.fromkeys(lines)), caveats=caveats)


def _report(ctx: CheckContext, file: FileChange, source: FileChange | None) -> list[str]:
    path, place = file.path, ctx.root / file.path
    if place.is_symlink():
        return []
    if place.stat().st_size > MAX_FILE_BYTES:
        if _parser(ctx, path, None, _version(b"")):
            raise UncheckedError("too large")
        return []
    earlier = (source or file).before
    before, after = _version(earlier.content) if earlier else None, _version(place.read_bytes())
    if not (parser := _parser(ctx, path, before, after)):
        return []
    if not parser.exact and len(after.content) > _MOST_SOURCE_BYTES:
        raise UncheckedError("too large")
    lines = _complaints(ctx, path, parser, before, after)
    if lines or place.suffix.lower() not in markup.SUFFIXES:
        return lines
    if markup.of(after.text) in ("", markup.of(before.text) if before else ""):
        return []
    parser = _Parser(lambda version: markup.faults(ctx.harness, place, version.text), owns_tags=True)
    return _complaints(ctx, path, parser, before, after)


def _complaints(ctx: CheckContext, path: str, parser: _Parser, before: _Version | None, after: _Version) -> list[str]:
    try:
        if not (found := list(parser.faults(after))):
            return []
        old = list(parser.faults(before)) if before else None
    except RecursionError:
        raise UncheckedError("nested too deeply") from None
    if _is_test_data(path, was_valid=old == []):
        return []
    if not parser.owns_tags and _is_template(path, after, found, was_valid=old == []):
        return []
    if before and old:
        last, found = found[-1].line, _added(found, after, old, before, exact=parser.exact)
        stops = parser.exact and not path.endswith((".jsonl", ".ndjson"))
        if stops and not found and after.below(last) != before.below(old[-1].line):
            raise UncheckedError("changed below a syntax error that it had before")
    if found and not parser.exact and parses_elsewhere(ctx.harness, ctx.root / path, after.text):
        return []
    lines = [_describe(path, fault, after) for fault in found[:_SHOWN_PER_FILE]]
    return [*lines, _MAY_BE_WRONG] if lines and not parser.exact else lines


def _version(content: bytes) -> _Version:
    text = read_text(content)
    return _Version(content, text.string.replace("\r\n", "\n") if text else "")


def _parser(ctx: CheckContext, path: str, before: _Version | None, after: _Version) -> _Parser | None:
    suffix = posixpath.splitext(path)[1].lower()
    if suffix in (".py", ".pyi", ".pyw"):
        return _Parser(lambda version: python_faults(ctx, path, version.content))
    if after.content and not after.text:
        return None  # binary, as a video named `.ts` is
    if suffix == ".ipynb":
        return _Parser(lambda each: data_formats.strict_json(each.text) or notebook_faults(ctx, path, each.text))
    language = next((each for each in ctx.harness.records(Language) if suffix in each.suffixes), None)
    is_xml = suffix in (".ts", ".tsx") and after.text.startswith("<?xml")  # Qt's translations, and Tiled's tiles
    if parse := data_formats.parser_for(path, ".xml" if is_xml else suffix, before.text if before else None):
        return _Parser(lambda version: parse(version.text))
    if language and (faults := language.faults):
        return _Parser(lambda version: faults(version.text.encode()), exact=False)
    return None


def _is_test_data(path: str, *, was_valid: bool) -> bool:
    """A test may need a broken file."""
    return not was_valid and bool(_TEST_DATA.search(path)) and not _TEST_CODE.search(path)


def _is_template(path: str, after: _Version, found: Sequence[SyntaxFault], *, was_valid: bool) -> bool:
    """A template is valid only once it is filled in."""
    if was_valid:
        return "/templates/" in f"/{path}" and bool(_TEMPLATE_TAG.search(after.text))
    if "/templates/" in f"/{path}" or path.endswith((".yaml", ".yml")) or "{{" in path:
        return bool(_TEMPLATE_TAG.search(after.text))
    # In other files, a tag that stands far from the error is more likely part of a string.
    return bool(_TEMPLATE_TAG.search(after.line(found[0].line)))


def _added(
    new: Sequence[SyntaxFault], after: _Version, old: Sequence[SyntaxFault], before: _Version, *, exact: bool
) -> list[SyntaxFault]:
    """Those on lines that the task wrote. An old error may move, or stay on a line that was edited."""
    lines_before = Counter(line.strip() for line in before.text.split("\n"))
    lines_after = [line.strip() for line in after.text.split("\n")]
    written, removed = Counter(lines_after) - lines_before, lines_before - Counter(lines_after)
    if not exact and len(new) <= len(old):
        return []
    spare = sum(before.line(fault.line) in removed for fault in old[:1000])
    return [fault for fault in new if "".join(lines_after[fault.line - 1 : fault.line]) in written][spare:]


def _describe(path: str, fault: SyntaxFault, version: _Version) -> str:
    """A long line is left out rather than cut: half a credential could no longer be masked."""
    line = version.line(fault.line)
    quote = f"\n    {line}" if 0 < len(line) <= _LONGEST_QUOTE else ""
    return f"{path}:{fault.line}: {fault.message}{quote}"
