"""Whether the model's wording of a fact is what the person said, or a guess."""

import re
from difflib import SequenceMatcher

from bot.learning.detector import is_approval
from bot.learning.evidence import is_handed_over, own_words, support
from knowledge.chinese import HAN, has_han
from knowledge.entries import Grade
from knowledge.words import fold, keywords, terms

THEIR_WORDS = 0.5  # The share of a fact's words that they must have used for it to count as said.
_CLAUSE = re.compile(r"[^,.;!?。\n]+\??")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n't|[不没]|戒")
# Words that put a statement in the past, in doubt, or on someone else.
_QUALIFIER = re.compile(
    r"\b(?:if|wish|maybe|might|used to|sister|brother|wife|husband|mother|father|mum|mom|dad"
    r"|son|daughter|friend|boss|colleague)\b|如果|假如|也许|可能|以前|曾经|[妹姐哥弟妈爸]"
    r"|老[婆公板]|太太|儿子|女儿|朋友|同事"
)
_UNFINISHED = re.compile(r"\b(?:ha(?:ve|s)n't|didn't|not yet|still (?:need|have))\b|还没|尚未")
_ASKS_TO_KEEP = re.compile(r"remember|note|\b(?:add|save|keep|file|record)\b|记|加[入到进]|存")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?:\d\d")
_EXACT = re.compile(r"\d+|(?<=.)(?<![A-Za-z])(?<![.:] )[A-Z][a-z]+")  # Numbers and names.
_COUNT = re.compile(r"\b(?:two|three|four|five|six|seven|eight|nine|ten)\b|[二两三四五六七八九十]")
_TOKEN = re.compile(rf"[a-z]+|\d+|[{HAN}]")
_FILLER = re.compile(r"\b(?:i|i'm|my|am|is|are|a|an|the)\b|[我的是]")


def graded(text: str, quote: str, words: str) -> tuple[str, Grade] | None:
    """The text to keep and its grade; None when it rests on nothing that they said."""
    if text == words:
        return text, "A"
    if is_handed_over(quote, words) and not asks_to_keep(own_words(words)):
        return None
    is_theirs = support(text, words) >= THEIR_WORDS
    is_translated = has_han(quote) and not has_han(text)
    if not text.strip() or is_translated or (is_theirs and _alters(text, quote, words)):
        text, is_theirs = quote, True
    if is_theirs and _is_stated(text, words):
        return text, "A"
    is_empty = len(keywords(quote)) <= 1 or is_approval(quote) or fold(text).endswith("?")
    return None if is_empty else (text, "C")


def is_unfinished(quote: str) -> bool:
    return bool(_UNFINISHED.search(fold(quote)))


def asks_to_keep(words: str) -> bool:
    return bool(_ASKS_TO_KEEP.search(fold(words)))


def gist(text: str) -> list[str]:
    """Alike for "I drink oolong" and "Drinks oolong"."""
    return terms(_FILLER.sub("", fold(text))) or [text]


def _alters(text: str, quote: str, words: str) -> bool:
    """It has a number or name that they did not write, another script, or a swapped word."""
    text, said = _DATE.sub("", text), fold(words)
    exact = {*map(fold, _EXACT.findall(text)), *_COUNT.findall(fold(text))}
    return (
        any(char not in words and fold(char) in said for char in re.findall(f"[{HAN}]", text))
        or not exact <= set(_TOKEN.findall(said))
        or _drops_qualifier(text, quote)
        or bool(_swapped_in(text, quote) - set(keywords(words)))
    )


def _drops_qualifier(text: str, said: str) -> bool:
    return bool(_QUALIFIER.search(fold(said))) and not _QUALIFIER.search(fold(text))


def _swapped_in(text: str, quote: str) -> set[str]:
    """As "shrimp" is for "peanuts". The opening may differ: "Lives in", for "I moved to"."""
    theirs, ours = _TOKEN.findall(fold(quote)), _TOKEN.findall(fold(text))
    steps = SequenceMatcher(None, theirs, ours, autojunk=False).get_opcodes()
    swaps = (" ".join(ours[start:end]) for how, _, _, start, end in steps[1:] if how == "replace")
    return set(keywords(" ".join(swaps)))


def _is_stated(text: str, words: str) -> bool:
    """Sharing its words is not enough when they denied it, or only asked."""
    clauses = _CLAUSE.findall(fold(words))
    clause = max(clauses, key=lambda each: support(text, each), default="")
    if clause.endswith(("?", "吗")) and not asks_to_keep(words):
        return False
    if _drops_qualifier(text, clause):
        return False
    if _NEGATION.search(fold(text)):
        return bool(_NEGATION.search(fold(words)))
    denial = _NEGATION.search(re.sub(r"don't forget|[不别]要?忘", "", clause))
    return not denial or support(text, clause[: denial.start()]) >= THEIR_WORDS
