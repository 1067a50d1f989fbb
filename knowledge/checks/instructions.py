"""Compiling a person's instruction into checks, with no model."""

from knowledge.checks.check import Check
from knowledge.checks.patterns import rx_words


def derive(words: str) -> tuple[Check, ...]:
    found = rx_words(r"\b(?:no|don't use) emoji|不要用?表情符").search(words.lower())
    return (Check("no_emoji"),) if found else ()


def lifts(words: str, check: Check) -> bool:
    found = rx_words("emojis? (?:is|are) fine|可以用表情符").search(words.lower())
    return bool(found) and check.name == "no_emoji"
