"""What a query asks for, and how well a row answers it."""

from datetime import datetime, time
from typing import NamedTuple

from knowledge.dates import mentions
from knowledge.words import is_character, keywords, terms

REACH = 2
LONGEST_QUERY = 1000
MOST_TERMS = 48
P = dict(char=0.4, k=1.0, b=0.3, b1=0.6, b2=0.35, a1=0.35, a2=0.25, speaker=1.6, date=2.0)


class Row(NamedTuple):
    id: str
    space: str
    time: float
    speaker: str
    text: str
    chat: str = ""  # Rows of one chat are each other's context. A note has none.


class Query:
    def __init__(self, text: str, now: datetime) -> None:
        text = text[:LONGEST_QUERY]
        words = sorted(keywords(text) or terms(text), key=is_character)[:MOST_TERMS]
        self.terms = {term: P["char"] if is_character(term) else 1.0 for term in words}
        self.periods = [
            (
                datetime.combine(days.first, time.min, now.tzinfo).timestamp(),
                datetime.combine(days.last, time.max, now.tzinfo).timestamp(),
            )
            for days in mentions(text, now.date())[:2]
        ]


class Turn:
    def __init__(self, n: int, row: Row, words: str) -> None:
        speaker, _, text = words.partition("|")
        self.n, self.row = n, row
        self.speaker, self.terms = speaker.split()[1:], text.split()
        self.before: Turn | None = None
        self.after: Turn | None = None


def rank(query: Query, weights: dict[str, float], turns: list[Turn]) -> list[Row]:
    def score(turn: Turn) -> float:
        own = sum(weights[t] for t in weights.keys() & {*turn.terms, *turn.speaker})
        dated = any(a <= turn.row.time <= b for a, b in query.periods)
        return (own + 1) * 2 if dated else own

    return [t.row for t in sorted(turns, key=score, reverse=True) if score(t)]
