"""Whether a text is in a language, judged by its alphabet and its commonest words."""

from collections import Counter

import msgspec

from knowledge.checks.patterns import rx
from knowledge.chinese import ENGLISH_WORDS, HAN, KANA

_LATIN = "a-zß-öø-ɏḀ-ỿ"


class Language(msgspec.Struct, frozen=True):
    names: str  # A pattern, in English and in Simplified Chinese.
    letters: str = _LATIN
    common: str = ""


LANGUAGES = {
    "en": Language(
        "(?:(?:british|american) )?english|英[文语]",
        common=" ".join(ENGLISH_WORDS) + " a in i on as",
    ),
    "zh": Language("chinese|mandarin|中文|[汉华国]语|普通话", HAN),
    "ja": Language("japanese|日[文语]", HAN + KANA),
    "ko": Language("korean|韩[文语]", "가-힣"),
    "th": Language("thai|泰[文语]", "\u0e00-\u0e7f"),
    "ru": Language("russian|俄[文语]", "\u0400-\u04ff"),
    "ar": Language("arabic|阿拉伯[文语]", "\u0600-\u06ff"),
    "hi": Language("hindi|印地[文语]", "\u0900-\u097f"),
    "bn": Language("bengali|孟加拉[文语]", "\u0980-\u09ff"),
    "pa": Language("punjabi|旁遮普[文语]", "\u0a00-\u0a7f\u0600-\u06ff"),
    "gu": Language("gujarati|古吉拉特[文语]", "\u0a80-\u0aff"),
    "ta": Language("tamil|[泰坦]米尔[文语]", "\u0b80-\u0bff"),
    "te": Language("telugu|泰卢固[文语]", "\u0c00-\u0c7f"),
    "kn": Language("kannada|[卡康]纳达[文语]", "\u0c80-\u0cff"),
    "el": Language("greek|希腊[文语]", "\u0370-\u03ff"),
    "he": Language("hebrew|希伯来[文语]", "\u0590-\u05ff"),
    "fr": Language(
        "french|法[文语]",
        common="le la les de des du un une et est je vous pas que pour dans en à ce il sur avec",
    ),
    "de": Language(
        "german|德[文语]",
        common="der die das und ist ich sie nicht ein eine zu mit den von für auf es in sind",
    ),
    "es": Language(
        "spanish|西班牙[文语]",
        common="el la los las de del un una y es que en por para con no se su a está muy",
    ),
    "pt": Language(
        "portuguese|葡萄牙[文语]",
        common="o a os as de do da um uma e é que em para com não se você por no na",
    ),
    "it": Language(
        "italian|[意义]大利[文语]",
        common="il la le gli di del della un una e è che in per con non si sono a i",
    ),
    "vi": Language("vietnamese|越南?[文语]", common="và của là có không tôi bạn một các được"),
    "id": Language("indonesian|印尼[文语]", common="dan yang di ini itu tidak saya anda untuk"),
}
LANGUAGE_NAMES = {code: language.names for code, language in LANGUAGES.items()}


def is_written_in(words: str, code: str) -> bool:
    """False only on evidence: a name, a number or "OK" is in every language."""
    words = words.lower()
    letters = LANGUAGES[code].letters
    latin = rx(f"[{_LATIN}]+").findall(words)
    others = "" if words.isascii() else rx(rf"[\W\d_{_LATIN}]+").sub("", words)
    own = 0 if letters == _LATIN else len(others) - len(rx(f"[{letters}]+").sub("", others))
    foreign = len(others) - own
    if letters == _LATIN:
        return foreign <= len(latin) * 2 + 1 and _leads(latin, code)
    kana = len(rx(f"[{KANA}]").findall(others))
    if (code == "zh" and kana > own / 2) or (code == "ja" and own > 10 and not kana):
        return False
    grammar = sum(word in ENGLISH_WORDS for word in latin)
    return own >= foreign + grammar * 2 + (len(latin) - 3) / 3 and (own > 0 or not foreign)


def _leads(words: list[str], code: str) -> bool:
    counts = Counter(words)
    scores = {
        other: sum(counts[word] for word in counts.keys() & language.common.split())
        for other, language in LANGUAGES.items()
    }
    return max(scores.values()) < scores[code] * 1.5 + 2
