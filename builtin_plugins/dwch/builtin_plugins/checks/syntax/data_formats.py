"""Syntax errors in JSON, TOML, YAML and XML. Each parser stops at the first."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from xml.parsers import expat

from dwch.hookspecs import DwchError, SyntaxFault, parse_toml

Parse = Callable[[str], list[SyntaxFault]]

_STRING = r'"(?>[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"({_STRING}|[\[{{,]\s*+,)|,(?=\s*+[\]}}])")
# The `.json` files whose readers allow comments and a comma after the last item.
_COMMENTED = re.compile(
    r"""(?:^|/)(?: (?:\.vscode|\.devcontainer|\.zed|\.cursor|\.theia|\.rush|config/rush|tsconfigs?)/.*
      | (?:.*\.)?(?:[tj]sconfig|appsettings|language-configuration|code-snippets|[\w-]*color-theme)(?:[.-][^/]*)?
      | \.?(?:devcontainer(?:-feature)?|eslintrc[^/]*|babelrc|babel\.config|mocharc|oxlintrc|oxfmtrc|jshintrc|swcrc
           | deno|turbo|nx|project|angular|rush|tslint|typedoc|tsdoc|api-extractor[^/]*|cspell|markdownlint|renovate
           | renovaterc|pyrightconfig|launchSettings|global|host|local\.settings|omnisharp|wrangler|opencode
           | pages|manifest|keybindings|settings)
    )\.json$""",
    re.VERBOSE | re.IGNORECASE,
)
_MOST_JSON5_CHARACTERS = 200_000  # its parser is a thousand times slower than the others
_DEEPEST_YAML = 500  # its parser's time is quadratic in the depth


class UncheckedError(Exception):
    """A parser cannot judge a file. The message says why, as in "too large"."""


def parser_for(path: str, suffix: str, before: str | None) -> Parse | None:
    """`before` is the file's earlier text. If that had comments, whatever reads the file allows them."""
    if suffix == ".json":
        had_comments = before is not None and strict_json(before) and not commented_json(before)
        return commented_json if had_comments or _COMMENTED.search(path) else strict_json
    return _BY_SUFFIX.get(suffix)


def strict_json(text: str) -> list[SyntaxFault]:
    try:
        json.loads(text, parse_int=str)  # a long number is valid, though Python would refuse to convert it
    except json.JSONDecodeError as error:
        return [SyntaxFault(error.lineno, f"{error.msg.removesuffix(' at')} at column {error.colno}")]
    return []


def commented_json(text: str) -> list[SyntaxFault]:
    plain = without_comments(text)
    return strict_json(plain) if plain.strip() else []


def without_comments(text: str) -> str:
    """Comments and last commas become spaces, so that lines and columns stay."""
    for pattern in (_COMMENT, _LAST_COMMA):
        text = pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    return text


def json_lines(text: str) -> list[SyntaxFault]:
    numbered = enumerate(text.split("\n"), 1)
    return [SyntaxFault(row, fault.message) for row, line in numbered if line.strip() for fault in strict_json(line)]


def json5(text: str) -> list[SyntaxFault]:
    if not commented_json(text):
        return []
    if len(text) > _MOST_JSON5_CHARACTERS:
        raise UncheckedError("too large")
    import json5

    try:
        json5.loads(text)
    except ValueError as error:
        place = re.match(r"<string>:(\d+) (.*)", str(error), re.DOTALL)
        return [SyntaxFault(int(place[1]), place[2]) if place else SyntaxFault(1, str(error))]
    return []


def toml(text: str) -> list[SyntaxFault]:
    try:
        parse_toml(text.encode(), "")
    except DwchError as error:
        _, is_invalid, cause = str(error).partition(" is not valid TOML: ")
        if not is_invalid:
            raise UncheckedError("too large, or nested too deeply") from None
        if not _is_newer_toml(text):
            place = re.search(r"\(at line (\d+),", cause)
            return [SyntaxFault(int(place[1]) if place else text.rstrip().count("\n") + 1, cause)]
    return []


def _is_newer_toml(text: str) -> bool:
    """The standard library knows TOML 1.0 only. Cargo and uv read 1.1, as tomlkit does."""
    import tomlkit

    with suppress(tomlkit.exceptions.TOMLKitError):
        tomlkit.parse(text).unwrap()
        return True
    return False


def yaml(text: str) -> list[SyntaxFault]:
    """No value is built, so any tag is allowed. Each of the two parsers refuses a little that YAML allows."""
    import yaml

    return _yaml_faults(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) and _yaml_faults(text, yaml.SafeLoader)


def _yaml_faults(text: str, loader: type) -> list[SyntaxFault]:
    import yaml

    depth = 0
    try:
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST_YAML:
                raise UncheckedError("nested too deeply")
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        return [SyntaxFault(min(mark.line, text.rstrip().count("\n")) + 1 if mark else 1, f"{error.problem}{began}")]
    except yaml.reader.ReaderError as error:
        return [SyntaxFault(text.count("\n", 0, error.position) + 1, error.reason)]
    return []


def xml(text: str) -> list[SyntaxFault]:
    """Expat loads no outer entity, and limits the growth of inner ones."""
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError as error:
        return [SyntaxFault(error.lineno, f"{expat.ErrorString(error.code)} at column {error.offset + 1}")]
    return []


_XML_SUFFIXES = ".xml .xsd .xsl .xslt .svg .wsdl .xaml .axaml .resx .xlf .csproj .fsproj .vbproj .vcxproj .slnx .nuspec"
_BY_SUFFIX: dict[str, Parse] = {
    **dict.fromkeys((".jsonc", ".code-workspace", ".code-snippets"), commented_json),
    **dict.fromkeys((".webmanifest", ".geojson", ".avsc"), strict_json),
    **dict.fromkeys((".jsonl", ".ndjson"), json_lines),
    ".json5": json5,
    ".toml": toml,
    **dict.fromkeys((".yaml", ".yml"), yaml),
    **dict.fromkeys(_XML_SUFFIXES.split(), xml),
}
