"""What a sentence of a reply's prose says, judged by lists of words in several languages."""

import re

from dwch._support.lazy_regex import lazy_regex
from dwch.builtin_plugins.replies.text.mentions import LONGEST_LINE, Mention

LIST_ITEM = lazy_regex(r"\s*(?:[-*+|]|\d+[.)]) ")
REMOVES = lazy_regex(
    r"\b(?:delet|remov|renam|mov(?:e|ed|er)\b|elimin|borr|renombr|renome|apag|exclu[ií]|supprim|renomm|déplac|lösch"
    r"|gelöscht|entfern|umbenenn|verschieb|rinomin|cancell|verwijder|hernoem|usuń|удал|переимен|перемест|видал|hapus"
    r"|xóa|sil(?:in)?\b|get rid of)|🗑|~~[^~]*~~|[删刪][除掉去了]|移除|重命名|改名|削除|名前を変更|삭제|حذف",
    re.IGNORECASE,
)
_REMOVES_ITS_SUBJECT = lazy_regex(
    r"\b(?:(?:should|can|must|to) (?:\w+ )?be (?:\w+ )?(?:delet|remov)ed|(?:delete|remove) (?:it|this file))\b"
    r"|(?:请|可以?|需要|应该?)(?:直接|手动|安全地?)?(?:将其|把它)?(?:删[除掉]|移除)(?:它|该文件)?了?\W*$"
)
_HEDGE = lazy_regex(
    r"\b(?:not?|never|unchanged|untouched|nicht|keine?|unverändert|pas|inchangé|sin|sem|não|non|не|без|if|could|might"
    r"|later|optional(?:ly)?|notes?|about|why)\b|n['’]t|[不未无無]|如果|可选|なし|ない|[?？]",
    re.IGNORECASE,
)
# These deny nothing: they are the reason for a change, or a reminder of it.
_NO_HEDGE = lazy_regex(
    r"\b(?:no longer|(?:not|\w+n['’]t) (?:needed|used|required|forget)|nicht mehr|ya no|больше не)\b"
    r"|不再|[无没]用|未使用|不要忘",
    re.IGNORECASE,
)
_PLACE = r"\b(?:in|inside|within|from|of|on|by|en|de|del|da|do|dans|aus|von|im|в|из)\b"
_PLACE_BEFORE = lazy_regex(rf"(?:{_PLACE}(?: the)?(?: file)?|[从在对])[\s`*]*$", re.IGNORECASE)
_PLACE_AFTER = lazy_regex(r"[\s`*]*(?:['’]s\b|(?:文件)?[中里内]|\w{0,4}的|の|から|에서)")
_NEW_CLAUSE = lazy_regex(rf"[,;，；]|{_PLACE}|\b(?:to|for|that|which|so|when|because|since|as)\b", re.IGNORECASE)
_NAMES_A_FILE = lazy_regex(r"\b(?:files?|module|script)\W*$")
_CHANGES = r"(?:add|append|insert|change|edit|modify|replace|update|create)(?= )"
_CHANGES_IN_CHINESE = "(?:添加|加上|加入|修改|更新|替换|创建|新建)"
_ORDER = lazy_regex(
    rf"(?:^[^\w`]*|, |\b(?:also|then|need to|forget to) |^(?:and|now|next) ){_CHANGES}"
    rf"|(?:请|还需要|记得|别忘了)(?:[在把将向][^，。]{{0,60}})?{_CHANGES_IN_CHINESE}",
    re.IGNORECASE,
)
# In these two, a pair of backticks stands for a piece of code.
_REPLACES_CODE = lazy_regex(r"(?i)\b(?:change|replace|update) [^`]{0,30}``[^`]{0,60} (?:to|with) ``")
_REPLACES_CODE_IN_CHINESE = lazy_regex(r"(?<![已我])[把将][^`]{0,60}``[^`]{0,4}(?:改|换)[为成] ?``")
_ADDS_CODE = lazy_regex(r"(?i)(?:in \S+, )?(?:add|append|insert) [^`]{0,30}``")
_IS_ADVICE = lazy_regex(r"(?i)^\W*to \w|\b(?:your|you can|e\.g|examples?|usage)\b|如需|可以|例如|示例")
# Only an order counts. "The program will save it to out.csv" is none.
PLACES_CODE = lazy_regex(
    r"(?:^\W*|[.:] |。)(?:(?:and|also|then|now|please|just),? |然后|再|请)*"
    r"(?:(?:put|add|append|paste|place|insert|save|copy) (?:this|that|it|these|them|the (?:code )?above)\b"
    r"|(?:this|that|it) (?:goes|belongs) in"
    r"|(?:[把将](?:[它这此其该]|上[面述]|以上)[^，。]{0,10})?(?:放|[添追]?加|写|保存|粘贴)[到入进在])",
    re.IGNORECASE,
)
_REMINDER = lazy_regex(r"\b(?:also|finally|need to|forget to)\b|另外|最后|还需要|记得|别忘了", re.IGNORECASE)
_PROMISE = lazy_regex(
    rf"(?:\b(?:I['’]ll|I will|let me|let['’]s) (?:\w+ )?|^\s*\d+[.)] \W*){_CHANGES}"
    rf"|(?:我[将会来]|接下来|下面|^\s*\d+[.、] ?).{{0,4}}{_CHANGES_IN_CHINESE}",
    re.IGNORECASE,
)
MORE_TO_COME = lazy_regex(
    r"\bpart (\d+) ?(?:of|/) ?(?!\1\b)\d"
    r"|\b(?:say|type|reply(?: with)?) \W*continue\W+(?:for|to get) the (?:rest|remain)"
    r"|\b(?:rest|remaining)\b.{0,60}\bin (?:my|the) next (?:message|reply|response)|\bto be continued|未完待续",
    re.IGNORECASE,
)
NEEDS_NOTHING = lazy_regex(
    r"\W*(?:no changes?\b|unchanged\b|(?:无需|不需要|不用)(?:修改|改动)|保持不变)", re.IGNORECASE
)
EXAMPLE = lazy_regex(r"\W*(?:for (?:example|instance)\b|例如|比如)", re.IGNORECASE)
# These introduce a file that a program reads or writes.
SAMPLE = lazy_regex(r"\b(?:writes|produces|generates|outputs?|such as|given)\b|会生成|会写入|输出|假设", re.IGNORECASE)
# A reply with a whole file also says "the rest is unchanged", "only the new items" or "if the port is omitted".
_CHANGED_PART = r"(?:only|just) the (?:\w+ )?(?:changed|modified|updated|relevant|new|affected)\b"
_THE_REST = r"\b(?:unchanged|the rest|remaining|everything else)\b"
_NOT_SHOWN = r"\b(?:omitted|not shown|left (?:\w+ )?out)\b"
_ONLY_A_PART = lazy_regex(
    rf"\b(?:showing|I(?:['’]ve| have)? (?:show|includ)\w*|here(?: is| are|['’]s)) {_CHANGED_PART}"
    rf"|\b{_CHANGED_PART}[\w ]{{0,30}} (?:shown|included)\b|\bfor brevity\b"
    rf"|{_THE_REST}(?:[\w ]{{0,30}}|, so I ){_NOT_SHOWN}|{_NOT_SHOWN} (?:the )?{_THE_REST}"
    r"|\bappend (?:this|these|the following)\b|[只仅](?:显示|展示|列出|给出)了?(?:需要|有)?(?:修改|改动|变更|新增)"
    r"|(?:其[余他它]|未[修改]|不变)[^，。\n]{0,8}省略|省略了?(?:其[余他它]|未[修改]|不变)",
    re.IGNORECASE,
)
_REST_STAYS = lazy_regex(
    r"\b(?:rest|remaining|other|everything else)\b[^\n]{0,60}\b(?:unchanged|the same|as (?:before|is|it was))\b"
    r"|(?:其[余他它]|剩[余下])[^\n。]{0,20}不变",
    re.IGNORECASE,
)
_ADDS_TO = r"(?i)(?:\badd (?:this|these|the following)\b|(?<![已我])[把将](?:[它这]|以[上下]).{0,10}[追添]加到).{0,30}"
_MOST_WORDS = 5
_MOST_ADJECTIVES = 3


def sentences(line: str) -> list[str]:
    """The number of a list's item ends no sentence."""
    return re.split(r"(?<=\D[.!;]) +|(?<=。)", line[:LONGEST_LINE])


def is_hedged(text: str) -> bool:
    """Whether it denies, asks or only suggests."""
    return bool(_HEDGE.search(_NO_HEDGE.sub(" ", text)))


def is_about_use(text: str) -> bool:
    """Whether it advises the person on using the program."""
    return bool(_IS_ADVICE.search(text))


def is_brief(sentence: str, names: list[Mention]) -> bool:
    """Whether it has too few words to be about anything but the files, and does not hedge."""
    words = _without_names(sentence, names)
    return _count_words(words) <= _MOST_WORDS and not is_hedged(words)


def is_a_place(name: Mention) -> bool:
    """Whether the sentence is about something in a file, and not about the file."""
    return bool(_PLACE_BEFORE.search(name.before) or _PLACE_AFTER.match(name.after))


def removes(sentence: str, name: Mention, names: list[Mention]) -> bool:
    """Whether a sentence deletes or renames a file."""
    words, before, after = (_without_names(text, names) for text in (sentence, name.before, name.after))
    if is_a_place(name) or is_hedged(words) or not REMOVES.search(words):
        return False
    if _count_words(words) <= _MOST_WORDS:
        return True
    if verbs := list(REMOVES.finditer(before)):
        between = re.sub("^[a-z]+", "", before[verbs[-1].end() :])
        is_its_object = _count_words(between) <= _MOST_ADJECTIVES or bool(_NAMES_A_FILE.search(between))
        return is_its_object and not _NEW_CLAUSE.search(between)
    return _count_words(before) <= _MOST_ADJECTIVES and bool(_REMOVES_ITS_SUBJECT.search(after))


def leads_removals(line: str) -> bool:
    """Whether it introduces a list of files to delete, as "Files to remove:" does."""
    if not REMOVES.search(line) or re.search(_PLACE, line) or not is_brief(line, []):
        return False
    return bool(re.search("(?i)files?|文件", line)) or _count_words(REMOVES.sub("", line)) <= 1


def orders_a_change(sentence: str) -> bool:
    return bool(_ORDER.search(sentence)) and not is_hedged(sentence)


def orders_one_more_change(sentence: str) -> bool:
    """Unlike advice on how to use the program, this is a part of the work."""
    return orders_a_change(sentence) and bool(_REMINDER.search(sentence))


def dictates_code(sentence: str, names: list[Mention]) -> bool:
    """Whether it orders a change and spells out the code, as in "change `a = 1` to `a = 2`"."""
    words = sentence
    for name in names:
        words = words.replace(f"`{name.path}`", name.path)
    words = re.sub("`[^`]+`", "``", words).strip()
    if "``" not in words or is_hedged(words) or is_about_use(words):
        return False
    replaces = _REPLACES_CODE.search(words) and _ORDER.search(words)
    return bool(replaces or _REPLACES_CODE_IN_CHINESE.search(words) or _ADDS_CODE.match(words))


def is_promised(name: Mention, names: list[Mention]) -> bool:
    """Whether the file itself is what a promise is about."""
    before = _without_names(name.before, names)
    if not (promise := _PROMISE.search(before)):
        return False
    between = before[promise.end() :]
    return not _NEW_CLAUSE.search(between) and _count_words(between) <= _MOST_ADJECTIVES


def promises_a_change(sentence: str) -> bool:
    return bool(_PROMISE.search(sentence)) and not is_hedged(sentence)


def shows_only_a_part(prose: str, path: str) -> bool:
    return bool(_ONLY_A_PART.search(prose) or re.search(_ADDS_TO + re.escape(path), prose))


def denies_a_removal(prose: str) -> bool:
    """Whether it says that the rest stays, and speaks of no removal."""
    return bool(_REST_STAYS.search(prose)) and not REMOVES.search(prose)


def _without_names(text: str, names: list[Mention]) -> str:
    for name in names:
        text = text.replace(name.path, " ")
    return text


def _count_words(text: str) -> int:
    """Chinese and Japanese put no space between words, which have about two characters."""
    return len(re.findall(r"[\u3040-\u9fff]{1,2}|[^\W\d_\u3040-\u9fff]+(?:['’]t)?", text))
