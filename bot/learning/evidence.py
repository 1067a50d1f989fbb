"""Whether something that the model wrote rests on what a person really said."""

import re

from bot.learning.phrases import QUOTED, Phrases
from knowledge.words import fold, is_character, keywords

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_WORK_ON = Phrases(r"""
    (?<!you )(?<!always )\b(?:summari[sz]e|translate|proofread|rewrite|reply to|tl;?dr)\b
    (?:翻[译成]|摘要|总结|润[饰色]|改写|校对)(?![^:\n]{0,6}时)
""")
# What follows one of these is text to work on, or someone else's.
_HANDS_OVER = Phrases(rf"""
    {_WORK_ON}[^:\n.。]{{0,60}}:(?!//|\d)
    {_WORK_ON}[^:\n.。]{{0,9}}(?:\b(?:this|following|below)\b|这|以下|下面)[^:\n.。,]{{0,20}}[.。]?\n
    (?<!\bi )\b(?:wrote|writes|said|says):|(?<!我)(?<!跟你)(?<!是)(?:说|写道):
    \b(?:this|following) (?:e-?mail|mail|post|article|page):|这[封篇][^:\n.。,]{{0,4}}:
""")


def bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", fold(text))


def is_quoted(quote: str, words: str) -> bool:
    return len(bare(quote)) >= 2 and bare(quote) in bare(words)


def own_words(words: str) -> str:
    """Without quotations, and without a paste such as follows "Translate this:"."""
    said = QUOTED.regex.sub("□", fold(words))
    paste = _HANDS_OVER.regex.search(said)
    return said[: paste.end()] if paste else said


def is_handed_over(quote: str, words: str) -> bool:
    """It occurs in the message, but begins in a quotation or a paste."""
    opening = next(filter(None, map(bare, own_words(quote).split("□"))), bare(quote))
    return is_quoted(quote, words) and opening not in bare(own_words(words))


def support(text: str, words: str) -> float:
    """The share of a text's meaningful words that also occur in `words`."""
    terms = keywords(_ISO_DATE.sub("", text))
    characters = {term for term in terms if is_character(term)}
    wanted = characters | {t for t in terms if not characters or t.isascii()}
    return len(wanted & set(keywords(words))) / len(wanted) if wanted else 0


def likeness(one: str, other: str) -> float:
    mine, theirs = set(keywords(one)), set(keywords(other))
    return len(mine & theirs) / len(mine | theirs) if mine | theirs else float(one == other)
