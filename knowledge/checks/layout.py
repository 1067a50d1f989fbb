"""How a text looks: emoji, Markdown, letter case and the width of punctuation.

Each function takes a text's own words, with the protected spans held out.
"""

import re
from functools import cache

from knowledge.checks.patterns import rx
from knowledge.chinese import HAN

BULLET = (
    r"^[ \t]*+(?:[-*+][ \t]++(?![-* \t\r]*+$)|[•・●▪◦][ \t]*+"
    r"|(?:\*\*)?\d{1,2}[.)][ \t]++"
    rf"|\d{{1,2}}(?:[、．）]|\.(?=[{HAN}]))|[（(]\d{{1,2}}[）)]|[一二三四五六七八九十]、)"
    r"(?=[ \t]*+\S)"
)
HEADING = r"^ {0,3}#{1,6}[ \t]++"
TABLE = r"^(?=[^\n|]*+\|)[ \t|]*+:?-++:?[ \t]*+\|[ \t|:\r-]*+$"
FULL_WIDTH = dict(zip(",.!?:;", "，。！？：；", strict=True))
# Emoji by the standard, but ordinary signs unless a variation selector follows.
_SIGNS = "©®™‼⁉ℹ↔↕↖↗↘↙↩↪▪▫▶◀◻◼♀♂♠♣♥♦〰〽Ⓜ㊗㊙"


def without_emoji(words: str) -> str:
    if words.isascii() or not rx("[\u20e3\u2300-\u2bff\ufe0f\U0001f000-\U0001faff]").search(words):
        return words
    words = rx("^(\\d)\ufe0f?\u20e3 ?").sub(r"\1. ", words)
    words = rx("\ufe0f?\u20e3").sub("", words)
    return _emoji().sub(_close_gap, words)


def without_bold(words: str) -> str:
    # 2**3 is arithmetic and __init__ is a name.
    starred = rx(r"(?<![0-9*])\*\*(?=[^\s*]|\*[^\s*])((?:[^*\n]|\*(?!\*))++\*?)\*\*")
    underscored = rx(r"(?<!\w)__(?![a-z]+__)([^_\s][^_\n]*+)__(?!\w)")
    return underscored.sub(r"\1", starred.sub(r"\1", words))


def without_headings(words: str) -> str:
    return rx(f"{HEADING}(?:#{{1,6}}[ \t]++)*+|(?<=\\S)\n={{3,}}$").sub("", words)


def full_width(words: str) -> str:
    """Chinese punctuation after Chinese characters. "檔案.txt" and "3:00" keep theirs."""
    mark = rf"(?<=[{HAN}」』）])([,!?;]++|:(?![/)(])|\.(?![.A-Za-z0-9]))[ \t]*+"
    return rx(mark).sub(lambda found: "".join(FULL_WIDTH[char] for char in found[1]), words)


def _close_gap(found: re.Match[str]) -> str:
    """What goes where emoji were, so that no stray space is left and no words run together."""
    text, (start, end) = found.string, found.span()
    before, after = text[start - 1 : start], text[end : end + 1]
    if before in ("", "\n"):
        return found["indent"]
    if after in "\r\n.,!?;:)，。！？；：、）" or before in "(（[，。！？：":
        return ""
    if (text[max(start - 2, 0) : start] == "**" and not found["indent"]) or after == "*":
        return " " if found["indent"] and found[0].endswith(" ") else _outside_bold(found)
    joins_words = (before + after).isascii() and after.isalnum()
    return " " if joins_words or " " in found[0] else ""


def _outside_bold(found: re.Match[str]) -> str:
    """A space just inside ** would undo the bold; one just after it must stay."""
    start = found.start()
    closes = found.string[max(start - 3, 0) : start - 2].strip() and found.string[start - 1] == "*"
    return " " if closes and found[0].endswith(" ") else ""


@cache
def _emoji() -> re.Pattern[str]:
    from emoji import EMOJI_DATA

    pictures = {key[0] for key in EMOJI_DATA if not key[0].isascii()} - set(_SIGNS)
    basic = "".join(sorted(char for char in pictures if char < "\U00010000"))
    # A range matches far faster than a list, and takes in emoji newer than the library.
    astral = "\U0001f004\U0001f0cf\U0001f170-\U0001f251\U0001f300-\U0001f6ff\U0001f7e0-\U0001f7ff"
    one = f"[{basic}{astral}\U0001f90c-\U0001faff]|[{_SIGNS}]\ufe0f"
    joined = "(?:\u200d[♀♂↔↕]?|[\ufe0e\ufe0f\U000e0020-\U000e007f])*+"
    return re.compile(f"(?<! )(?P<indent> *+)(?:(?:{one}){joined} *+)++")
