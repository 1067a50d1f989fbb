"""Counting as a reader would, in Chinese and in English."""

from collections.abc import Callable

from knowledge.checks.layout import BULLET, HEADING
from knowledge.checks.patterns import rx
from knowledge.checks.prose import own_words, readable
from knowledge.chinese import HAN, KANA

_MARKUP = r"^[ \t]*+(?:#{1,6} +|> ?|[-*+•] +|\d{1,3}[.)] +)|\*\*|`|\]\(\)|\[(?=[^\[\]\n]*+\]\(\))"
_LETTER = rf"[^\W_{HAN}{KANA}]"
_ABBREVIATION = (
    r"\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|approx|Fig|Inc|Ltd|e\.g|i\.e|(?:[A-Z]\.){0,3}[A-HJ-Z])\."
)
# A full stop ends a sentence unless a small letter follows: "5 p.m. today", "3.14", "file.txt".
_SENTENCE_END = rf"[。！？\n]|[!?](?![A-Za-z0-9=])|\.(?=[{HAN}]|[\"”)*]{{0,3}}[ \t]++(?![a-z]))"


def words(text: str) -> int:
    """Each Chinese character is a word, as in a word processor's count."""
    word = rf"[{HAN}{KANA}]|{_LETTER}++(?:(?:['’.-]|,(?=\d)){_LETTER}++)*+"
    return len(rx(word).findall(rx(_MARKUP).sub("", readable(text))))


def chars(text: str) -> int:
    """Punctuation and spaces count; Markdown's marks and line breaks do not."""
    shown = rx(_MARKUP).sub("", readable(text))
    shown = rx("\u200d.|[\ufe0f\u20e3\u0300-\u036f\U0001f3fb-\U0001f3ff]").sub("", shown)
    return sum(len(" ".join(line.split())) for line in shown.splitlines())


def sentences(text: str) -> int:
    """A line or list item ends a sentence too. Headings are none."""
    body = rx(f"{HEADING}.*|{BULLET}|{_ABBREVIATION}").sub("", own_words(text))
    if body.islower():
        body = body.upper()  # With no capitals at all, small letters say nothing.
    return _count_worded(rx(_SENTENCE_END).split(body))


def paragraphs(text: str) -> int:
    body = rx(f"{HEADING}.*").sub("", own_words(text))
    return _count_worded(rx(r"\n[ \t\r]*+\n").split(body))


def bullets(text: str) -> int:
    return len(rx(BULLET).findall(own_words(text)))


def _count_worded(pieces: list[str]) -> int:
    return sum(1 for piece in pieces if rx(r"[^\W_]").search(piece))


UNITS: dict[str, Callable[[str], int]] = {
    "words": words,
    "chars": chars,
    "sentences": sentences,
    "paragraphs": paragraphs,
    "bullets": bullets,
}
