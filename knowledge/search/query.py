"""What a query asks for: terms by their importance, and periods of time."""

import re
from datetime import datetime, time

from knowledge.dates import mentions
from knowledge.words import fold, is_character, keywords, terms

LONGEST_QUERY = 1000  # Characters. The question tends to come last, so the end is kept.
MOST_TERMS = 28
CHARACTER_WEIGHT = 0.3
ASIDE_WEIGHT = 0.3  # For what is said on the way to the question.

# These put a question, and are seldom in its answer.
_FRAMING = frozenset(
    terms(
        "kind type sort mention say tell talk discuss describe share likely many much often thing"
        " use get take make go like according recently something ever"
    )
)
_SENTENCE_END = re.compile(r"(?<=[。？！])|(?<=[a-z]{3}[.?!]) ")
_ASKS_WHEN = re.compile(
    r"(?i)^when\b|how long|wh(?:at|ich) (?:year|month|day|date)"
    r"|[什甚][么麼][时時]候|何[时時]|哪一?天"
)


class Query:
    def __init__(self, text: str, now: datetime) -> None:
        text = text.strip()[-LONGEST_QUERY:]
        question = _question_in(text)
        asked = set(keywords(question))
        weights = {
            term: (CHARACTER_WEIGHT if is_character(term) else 1)
            * (1 if term in asked and term not in _FRAMING else ASIDE_WEIGHT)
            for term in keywords(text) or terms(text)
        }
        kept = sorted(weights, key=lambda term: (term not in asked, -weights[term]))[:MOST_TERMS]
        self.terms = {term: weights[term] for term in kept}
        self.asks_when = bool(_ASKS_WHEN.search(question))
        days = mentions(question, now.date()) or mentions(text, now.date())
        self.periods = [
            (
                datetime.combine(mention.first, time.min, now.tzinfo).timestamp(),
                datetime.combine(mention.last, time.max, now.tzinfo).timestamp(),
            )
            for mention in days[:2]
        ]


def excerpt(text: str, query: str, length: int = 700) -> str:
    """The stretch of a long text that has the most of the query's words."""
    wanted, folded = set(keywords(query)), fold(text)
    starts = range(0, max(len(text) - length // 2, 1), length // 2)
    best = max(starts, key=lambda n: len(wanted.intersection(terms(folded[n : n + length]))))
    return "…" * bool(best) + text[best : best + length]


def _question_in(text: str) -> str:
    """The last sentence, if it is a question with enough in it to search for."""
    last = _SENTENCE_END.split(text.rstrip("。？！"))[-1]
    return last if text.endswith(("?", "？")) and len(keywords(last)) >= 3 else text
