"""Whether something that the model wrote rests on what a person really said."""

import re

from knowledge.words import fold, is_character, keywords

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", fold(text))


def is_quoted(quote: str, words: str) -> bool:
    return len(bare(quote)) >= 2 and bare(quote) in bare(words)


def support(text: str, words: str) -> float:
    """The share of a text's meaningful words that also occur in `words`."""
    terms = keywords(_ISO_DATE.sub("", text))
    characters = {term for term in terms if is_character(term)}
    wanted = characters | {t for t in terms if not characters or t.isascii()}
    return len(wanted & set(keywords(words))) / len(wanted) if wanted else 0


def likeness(one: str, other: str) -> float:
    mine, theirs = set(keywords(one)), set(keywords(other))
    return len(mine & theirs) / len(mine | theirs) if mine | theirs else float(one == other)
