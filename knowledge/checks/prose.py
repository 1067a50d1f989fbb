"""A text's own words, apart from the code, links and quotations that no check may touch."""

import re
from collections.abc import Callable
from functools import lru_cache

from knowledge.checks.patterns import rx

HELD = "\ufffc"  # Stands where a protected span was.

_FENCE = (
    r"^[ \t]*+(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)"
    r"(?s:.*?)(?:^[ \t]*+(?P=fence)[`~]*+[ \t\r]*$|\Z)"
)
# A link's last punctuation belongs to the sentence. Chinese is part of one only after a slash.
_URL = (
    r"(?:https?://|www\.)(?:[A-Za-z0-9_/%#@=&+$-]|(?<=[/=_#-])\w++|\([\w%-]*+\)"
    r"|[.,:;!?~*']{1,3}(?=[A-Za-z0-9_/%#(=&-]))++"
)
_SPANS = (
    _FENCE,
    r"(?<!`)(?P<ticks>`{1,3}+)(?!`)[^\n]{1,500}?(?<!`)(?P=ticks)(?!`)",
    _URL,
    r"(?<=\]\()[^\s()]++(?=\))",
    r"(?<![A-Za-z0-9_.+-])[A-Za-z0-9_.+-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)+",
    r"^ {0,3}>[^\n]*",
    HELD,
    # Of a quotation, the marks are the writer's and the inside is not. 5" is five inches.
    r'(?<![A-Za-z0-9])"(?P<straight>[^"\s][^"\n]*+)"',
    r"(?<=“)[^“”\n]++(?=”)|(?<=「)[^「」\n]++(?=」)|(?<=『)[^『』\n]++(?=』)",
)
_WRAPPED = re.compile(r'\s*(?:"[^"]*"|“[^“”]*”|「[^「」]*」)\s*')
_MAY_HOLD = re.compile(f'[`@>"“「『{HELD}]|~~~|://|www\\.|\\]\\(')


def own_words(text: str) -> str:
    """The text with one `HELD` for each protected span."""
    return _split(text)[0]


def edit_own_words(text: str, edit: Callable[[str], str]) -> str:
    """Apply an edit, which must keep every `HELD`, around the protected spans."""
    words, held = _split(text)
    first, *rest = edit(words).split(HELD)
    return first + "".join(span + after for span, after in zip(held, rest, strict=True))


@lru_cache(maxsize=8)
def readable(text: str) -> str:
    """What counts towards length: all but code blocks and links' addresses."""
    return rx(f"{_FENCE}|{_URL}").sub("", text) if _MAY_HOLD.search(text) else text


@lru_cache(maxsize=8)  # Every check of a turn asks about the same text.
def _split(text: str) -> tuple[str, tuple[str, ...]]:
    if not _MAY_HOLD.search(text):
        return text, ()
    held = []

    def hold(span: re.Match[str]) -> str:
        held.append(span["straight"] or span[0])
        return f'"{HELD}"' if span["straight"] else HELD

    # Quotation marks around a whole reply do not make it someone else's words.
    start = len(text) - len(text.lstrip()) + 1 if _WRAPPED.fullmatch(text) else 0
    words = text[:start] + rx("|".join(_SPANS)).sub(hold, text[start:])
    return words, tuple(held)
