"""Amounts of text as people write them: "1,500 words", "twenty-five characters", 兩百五十字."""

from knowledge.checks.patterns import rx_words
from knowledge.checks.wording import any_of, name_of

_SMALL = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
_TENS = "thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split(), 1)},
    **{word: value * 10 for value, word in enumerate(_TENS.split(), 3)},
    **{digit: value for value, digit in enumerate("零一二三四五六七八九")},
    "a": 1,
    "single": 1,
    "两": 2,
}
_SCALES = {"hundred": 100, "thousand": 1000, "十": 10, "百": 100, "千": 1000}
_WORD = rf"(?:{'|'.join(word for word in _VALUES | _SCALES if word.isascii())})\b"
_DIGITS = "零一二两三四五六七八九十百千"

NUMBER = (
    rf"(?:(?<![\d.])(?:\d{{1,3}},\d{{3}}|\d{{1,6}})|\b{_WORD}(?:[ -]{_WORD}){{0,3}}"
    rf"|(?<![{_DIGITS}万第这那每上下])[{_DIGITS}]{{1,7}})"
)
UNIT_NAMES = {
    "bullets": r"bullet(?: points?|s)?\b|个?(?:要点|重点|列点)|点",
    "words": r"words?\b|个?(?:英文)?(?:单[字词]|词)",
    "chars": r"char(?:acter)?s?\b|个?字[元符]?",
    "sentences": r"sentences?\b|个?句[话子]?",
    "paragraphs": r"paragraphs?\b|个?段[落话]?",
}
# Of a range, the upper end.
AMOUNT = (
    rf"(?:{NUMBER} ?(?:-(?= ?\d)|–|~|to|or|到|至) ?)?(?P<number>{NUMBER})[ -]?(?:short )?"
    rf"(?P<unit>{any_of(UNIT_NAMES)})"
)


def number(text: str) -> int:
    if text[0].isdigit():
        return int(text.replace(",", ""))
    total = pending = scale = 0
    for token in rx_words(r"[a-z]+|[^ -]").findall(text.replace("a single", "one")):
        if token in _SCALES:
            scale = _SCALES[token]
            total, pending = total + (pending or 1) * scale, 0
        else:  # 兩三句 is two or three, while "twenty-five" adds up.
            pending = _VALUES[token] + (pending if pending >= 20 else 0)
    clipped = text[-2:-1] in ("百", "千")  # 一百五 is 150.
    return total + pending * (scale // 10 if clipped else 1)


def unit(text: str) -> str:
    return name_of(text, UNIT_NAMES) or ""
