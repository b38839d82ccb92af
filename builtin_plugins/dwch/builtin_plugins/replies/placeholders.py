"""Telling a comment that stands in for code from one that describes it."""

from __future__ import annotations

import re
from enum import IntEnum

_LONGEST = 200
_DOTS = r"(?:\.{3,}|…+|。{3,}|·{3,})"
_LEADER = re.compile(
    r"(?:^|(?<=[\s{(;,>]))(?:#+|//+!?|\{?/\*+|<!--|<%[#-]+|\{#|\{\{!-*|\{\{-? ?/\*|\(\*|\{-|--+|@\*)"
    r"|^(?:\*+|;+|%+|\"{3}|'{3}|['\"!]\s|::|@?(?i:rem)\s|\.\.\s)"
)
_BARE = re.compile(rf"{_DOTS} ?[(\[]?\w|[\[(（【<].*\s.*[\])）】>]$|[\[(（【].*[^\0-\x7f]")
_CODE = re.compile(r"\.{3}\w+(?:[,.;(\[)}]|$)|.*(?:[\"'=]|\w\(|:$)")  # a spread, a doctest, a tag
_TRIM = " \t*/#-!<>{}[]()（）【】%@\"'_=~:：,，;"

# What a program handles, as well as what it is made of, so an ordinary comment may well speak of it.
_DATA = (
    r"(?:lines|fields|properties|attributes|members|cases|rules|sections?|config(?:uration)?s?|settings|options|"
    r"dependencies|entries|variables|parts?)"
)
_THING = (
    r"(?:code(?:base)?|file|module|script|program|class(?:es)?|functions?|methods?|implementations?|logic|body|"
    r"contents?|imports?|definitions?|tests?|routes|handlers|endpoints|helpers|components?|styles?|stylesheet|css|"
    rf"html|jsx|markup|template|constants|document|setup|stuff|{_DATA})"
)
_SAME = (
    r"(?:(?:remains?|stays?|is|are|kept|left|continues?|should|will|be|exactly|all)\s)*"
    r"(?:unchanged|untouched|unmodified|(?:the\s)?same(?:\sas\s(?:before|above|(?:the\s)?original))?|identical|intact|"
    r"as\s(?:before|above|is|it\s(?:is|was)|they\s(?:are|were))|as-is|preserved|omitted|elided|truncated|not\sshown)"
    r"(?:\sfor\s(?:brevity|clarity|space))?(?:\s(?:here|below|above))?"
)
_HERE = r"(?:(?:goes|go|stays?|remains?|continues?)(?:\shere)?|here|follows?|below|above)"
_SOURCE = (
    r"(?:(?:as\sin|as|from|in)\s(?:the\s|your\s)?(?:original|previous|earlier|current|your)(?:\s\w+)?|"
    r"until\sline\s\d+|see\sabove)"
)
_LEAD = r"(?:(?:todo|note|keep|leave|insert|include|continue\swith|all|of|the|your|and)\s)*"
_OLD = (
    rf"{_LEAD}(?:rest\sof|remainder\sof|existing|previous|original|remaining|unchanged|same)\s(?:\S+\s){{0,3}}?{_THING}"
)
_OTHER = rf"{_LEAD}(?:(?:\S+\s){{0,3}}?{_THING}|rest|everything(?:\s(?:else|above|below))?|others)"
_CUE = (
    rf"\b(?:{_THING}|rest|existing|previous|original|remaining|other|others|more|same|unchanged|omitted|keep|etc|"
    r"so\son|as\sbefore|snip)\b"
)

_ZH_OLD = (
    "(?:其余|其餘|其他|其它|剩余|剩餘|剩下|余下|原有|现有|現有|已有|之前|原来|原來|原始|原|"
    "以下|以上|后续|后面|前面|上面|下面)"
)
_ZH_THING = (
    "(?:代码|代碼|程式碼|内容|內容|部分|方法|函数|函數|逻辑|邏輯|配置|实现|實現|导入|字段|样式|路由|测试|文件|类|属性)"
)
_ZH_SAME = (
    "(?:[均都]?(?:保持|维持|維持)?(?:不变|不變|原样|原樣)|已?省略|略|同上|同前|照旧|"
    "(?:无需|不需要?|未作?|不用|没有)(?:修改|改动|变化)|[与和跟].{1,4}(?:相同|一样|一致))"
)

# These are slow to compile, which is left until a reply has a new comment.
_CERTAIN = (
    rf"(?:{_OLD}|{_OTHER})\s(?:(?:of|in|from)\s(?:\S+\s){{1,3}}?)?{_SAME}(?:\s{_SOURCE})?"
    rf"|{_OLD}\s{_HERE}|{_LEAD}rest\sof\s(?:\S+\s){{0,3}}?{_THING}"
    rf"|(?:keep|insert)\s{_OLD}|.*\b(?:omitted|elided|truncated|removed|skipped)\sfor\sbrevity"
    rf"|(?:{_ZH_OLD}的?(?:.{{0,12}}{_ZH_THING})?|.{{0,12}}{_ZH_THING})\s?{_ZH_SAME}(?:\s.{{0,4}}{_ZH_SAME})?"
    rf"|(?:此处|此處|这里|以下|中间)?省略(?:.{{0,12}}(?:{_ZH_THING}|行))?|保[留持]{_ZH_OLD}.{{0,8}}{_ZH_THING}"
)
_LIKELY = (
    rf"{_OLD}|{_SAME}|no\s(?:(?:other|more|further)\s)?changes?(?:\s(?:needed|here|below|above|to\s.*))*|snip|etc"
    rf"|(?:the\s)?rest\sof\s\S+|(?:\S+\s){{0,4}}?[a-z_]\w*(?:_\w*|\d|\(\))\s(?:{_THING}\s)?{_SAME}"
    rf"|(?:[这此][里处]是?)?{_ZH_OLD}的?.{{0,8}}{_ZH_THING}|{_ZH_SAME}|[\w ,、()]*[a-z\d)]\s?{_ZH_SAME}"
)
_DOTTED = rf"{_CUE}|{_ZH_OLD}|{_ZH_THING}|{_ZH_SAME}"
_ABOUT_DATA = rf"\b{_DATA}\b"
_ABOUT_THE_OLD = r"\b(?:rest|existing|previous|original|unchanged|omitted|code)\b"
_STUB = re.compile(r"|.*(?:pass|\.{3}|[{(\[:>])")


class Doubt(IntEnum):
    NONE = 0
    LIKELY = 1
    """It could also be a heading or a remark."""
    CERTAIN = 2


def doubt_about(line: str, *, markdown: bool = False) -> Doubt:
    """How much a line reads like a placeholder. The whole comment must be one: a phrase within prose is not."""
    line = line.strip()
    if len(line) > _LONGEST:
        return Doubt.NONE
    leaders = (each for each in _LEADER.finditer(line) if not _in_string(line[: each.start()]))
    if leader := next(leaders, None):
        text = re.split(r"\*/|-->|#\}|\*\)", line[leader.end() :])[0]
    elif _BARE.match(line) and not _CODE.match(line):
        text = line
    else:
        return Doubt.NONE
    text = text.lower().strip(_TRIM)
    if leader and not _STUB.fullmatch(line[: leader.start()].rstrip()) and re.fullmatch(_SAME, text):
        return Doubt.NONE  # it remarks on the code before it
    doubt = _doubt(text)
    return Doubt.NONE if markdown and line[0] in "#*" and doubt is Doubt.LIKELY else doubt


def _doubt(text: str) -> Doubt:
    opens, closes = (bool(re.search(pattern, text)) for pattern in (f"^{_DOTS}", f"{_DOTS}$"))
    words = " ".join(re.sub(rf"{_DOTS}|[\[\]（）【】,，:：。`]|\((?!\))|(?<!\()\)|\.$| - ", " ", text).split())
    ordinary = re.search(_ABOUT_DATA, words) and not ((opens or closes) and re.search(_ABOUT_THE_OLD, words))
    strongest = Doubt.LIKELY if ordinary else Doubt.CERTAIN
    if re.fullmatch(_CERTAIN, words):
        return strongest
    likely = bool(re.fullmatch(_LIKELY, words))
    if not opens and not closes:
        return Doubt(likely)
    # A sentence that runs on from an earlier comment also begins with dots.
    runs_on = bool(re.match(r"(?:and|but|or|then|so|with|unless|except|which|because)\b(?! so on)", words))
    if likely or (opens and not runs_on and re.search(_DOTTED, " ".join(words.split()[:3]))):
        return strongest
    brief = len(words.split()) < 6
    return Doubt(brief and ((opens and closes) or bool(re.fullmatch(rf"(?:other|more)\s.*|{_ZH_OLD}.*", words))))


def _in_string(before: str) -> bool:
    return any(before.count(quote) % 2 for quote in "\"'`")
