"""Whether the model's wording of a fact is what the person said, or a guess."""

import re

from bot.learning.detector import is_approval
from bot.learning.evidence import support
from knowledge.chinese import HAN, has_han
from knowledge.entries import Grade
from knowledge.words import fold, keywords, terms

THEIR_WORDS = 0.5  # The share of a fact's words that they must have used for it to count as said.
_CLAUSE = re.compile(r"[^,.;!?。\n]+\??")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n't|[不没]|戒")
_ASKS_TO_KEEP = re.compile(r"remember|note|\b(?:add|save|keep|file|record)\b|记|加[入到进]|存")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?:\d\d")
_EXACT = re.compile(r"\d+|(?<=.)(?<![A-Za-z])(?<![.:] )[A-Z][a-z]+")  # Numbers and names.
_FILLER = re.compile(r"\b(?:i|i'm|my|am|is|are|a|an|the)\b|[我的是]")


def graded(text: str, quote: str, words: str) -> tuple[str, Grade] | None:
    """The text to keep and its grade; None when it rests on nothing that they said."""
    if text == words:
        return text, "A"
    is_theirs = support(text, words) >= THEIR_WORDS
    is_translated = has_han(quote) and not has_han(text)
    if not text.strip() or is_translated or (is_theirs and _alters_names(text, words)):
        text, is_theirs = quote, True
    if is_theirs and _is_stated(text, words):
        return text, "A"
    return (text, "C") if len(keywords(quote)) > 1 and not is_approval(quote) else None


def asks_to_keep(words: str) -> bool:
    return bool(_ASKS_TO_KEEP.search(fold(words)))


def gist(text: str) -> list[str]:
    """Alike for "I drink oolong" and "Drinks oolong"."""
    return terms(_FILLER.sub("", fold(text))) or [text]


def _alters_names(text: str, words: str) -> bool:
    """A number or name that they did not write, or wrote in another script."""
    said = fold(words)
    characters = re.findall(f"[{HAN}]", text)
    return any(char not in words and fold(char) in said for char in characters) or any(
        fold(exact) not in said for exact in _EXACT.findall(_DATE.sub("", text))
    )


def _is_stated(text: str, words: str) -> bool:
    """Sharing its words is not enough when they denied it, or only asked."""
    clauses = _CLAUSE.findall(fold(words))
    clause = max(clauses, key=lambda each: support(text, each), default="")
    if clause.endswith(("?", "吗")) and not asks_to_keep(words):
        return False
    if _NEGATION.search(fold(text)):
        return bool(_NEGATION.search(fold(words)))
    denial = _NEGATION.search(re.sub(r"don't forget|[不别]要?忘", "", clause))
    return not denial or support(text, clause[: denial.start()]) >= THEIR_WORDS
