"""What the words of a comment say. They decide only where a loss has the shape of an ordinary rewrite."""

import re
import unicodedata

from dwch._support.lazy_regex import lazy_regex

_LONGEST = 80
_STOCK_PHRASE = lazy_regex(
    r"(?:(?:your|keep|the|rest of) )*(?:existing|original|previous) (?:code|logic|implementation)\b"
    r"|.{0,40}\b(?:unchanged|same as before)\W*$|.{0,20}(?:[原现]有的?(?:代码|逻辑)|不变|省略)\W*$",
    re.IGNORECASE,
)
# Each table has the starts of words, in small letters. A space at an end stands for the end of a word.
_LEFT_OUT = (
    "unchanged|unmodified|untouched|omitted|elided|brevity|as before|as it was|as[ -]is |no changes? (?:here|to|be)",
    "sin cambios|sin modificar|omitid|como antes|como estaba|brevedad|inalterad|sem altera|sem mudan|brevidade",
    "inchangé|omis |omises? |comme avant|sans changement|sans modif|invariat|omess|come prima|immutat",
    "unverändert|ausgelassen|weggelassen|wie (?:zuvor|bisher|gehabt|vorher)|ongewijzigd|weggelaten",
    "без изменени|без змін|опущен|не изменил|не меня|как (?:раньше|было|прежде)|bez zmian|pominięt|beze změn",
    "değişme|değişiklik yok|aynen|atlandı|không (?:thay )?đổi|giữ nguyên|như cũ|lược b",
    "tidak (?:ber|di)ubah|dihilangkan",
    "(?:دون|بلا|بدون) تغيير|كما (?:هو|هي|كان)|لم [يت]تغير|للاختصار|अपरिवर्तित|बदलाव नहीं|वैस[ाेी] ही|पहले जैस",
)
_LEFT_OUT_UNSPACED = (
    "不[变變]|省略|略去|从略|同上|同前|照[旧舊]|原[样樣]|未[改修]|[无無][改变變]|(?<!\\w)略(?!\\w)",
    "変更(?:なし|はな|はあ|せず|しな)|そのまま|従来[通ど]|변경 ?(?:사항 )?없|생략|그대로",
)
_OLD = (
    "existing|rest |remaining|other |previous|original|resto |restante|existente|demás|demais|anterior",
    "reste |restant|existant|autres |précédent|esistent|rimanent|altri |übrig|restlich|bestehend|bisherig|vorhanden",
    "остальн|существующ|прежн|решт|pozosta|reszt|istniejąc|geri kalan|kalan|mevcut|diğer|còn lại|hiện (?:có|tại)",
    "sisa|lainnya|yang (?:sudah )?ada|sebelumnya|باقي|بقية|الحالي|السابق|बाकी|शेष|मौजूदा|अन्य",
)
_OLD_UNSPACED = "其[余餘他它]|[原现現已]有|剩[余餘下]|之前|原[来來]|既存|残り|その他|以下|나머지|기존|이전|이하"
_STAYS = (
    "same |stays? |remains? |keep |kept |here |code |logic |methods |functions |tests |implementation ",
    "igual|mism|mesm|permanec|mant[ei]|aqu[ií]|código|lógica|métodos|identique|conserv|ici |logique|méthodes|ugual",
    "qui |codice|logica|metodi|gleich|bleib|hier |logik|methoden|оста[её]|оста[юв]|здесь|код|логик|метод|kod|tutaj",
    "aynı|burada|mã |ở đây|tetap|sama |di sini|الكود|هنا|نفس|कोड|यहाँ|समान",
)
_STAYS_UNSPACED = (
    "保[持留]|相同|一[样樣致]|代[码碼]|程式|[逻邏][辑輯]|方法|此[处處]|同[じ様]|コード|処理|동일|유지|코드|로직"
)
_PARTS = "document|file|section|content|text|lines? |items? |entries |links |everything |else |above |below |this "
_PARTS_UNSPACED = "[内內]容|文[档檔件]|部分|章[节節]|以上"
# Short words, such as "the" and "is", tell nothing. A Chinese word has about two characters.
_CONTENT_WORD = lazy_regex(r"[\u3040-\u9fff]{2}|\d+|[^\W\d\u3040-\u9fff]{4,}")


def _table(spaced: tuple[str, ...], unspaced: str) -> str:
    return rf"(?<!\w)(?:{'|'.join(spaced)})|{unspaced}"


_IS_LEFT_OUT = lazy_regex(_table(_LEFT_OUT, "|".join(_LEFT_OUT_UNSPACED)))
_IS_OLD, _DOES_STAY = lazy_regex(_table(_OLD, _OLD_UNSPACED)), lazy_regex(_table(_STAYS, _STAYS_UNSPACED))
_ANY_OF_THEM = _table(
    (*_LEFT_OUT, *_OLD, *_STAYS, _PARTS),
    "|".join([*_LEFT_OUT_UNSPACED, _OLD_UNSPACED, _STAYS_UNSPACED, _PARTS_UNSPACED]),
)
_PLACEHOLDER_WORD = lazy_regex(rf"(?:{_ANY_OF_THEM})(?:(?<! )[^\W\u3040-\u9fff]+)?")


def is_stock_phrase(comment: str) -> bool:
    """One of the commonest placeholders, which hardly ever describes code."""
    return bool(_STOCK_PHRASE.match(comment))


def says_left_out(comment: str) -> bool:
    """It has a word such as "omitted" or "unchanged"."""
    return bool(_IS_LEFT_OUT.search(_plain(comment)))


def speaks_of_old_code(comment: str) -> bool:
    """It has two words such as "the rest" and "the same"."""
    return bool(_IS_OLD.search(text := _plain(comment)) and _DOES_STAY.search(text))


def count_own_words(text: str) -> int:
    """Those that no placeholder needs."""
    return len(_CONTENT_WORD.findall(_PLACEHOLDER_WORD.sub(" ", _spaced(text))))


def _plain(comment: str) -> str:
    """Nothing of a long one, which is a description."""
    return text if len(text := _spaced(comment)) <= _LONGEST else ""


def _spaced(text: str) -> str:
    return re.sub(r"[\s.,;:!]+", " ", unicodedata.normalize("NFC", text).lower()) + " "
