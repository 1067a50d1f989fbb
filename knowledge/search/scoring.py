"""How well a turn answers a query: BM25, widened by its neighbours, speaker and time."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

from knowledge.search.query import Query
from knowledge.search.scope import Turn
from knowledge.words import is_character, terms

DAY = 86400
# BM25's. Both are low, since in a chat the longer turns are those that say things.
K1, B = 0.6, 0.2
# What a term counts for when it is not in the turn itself.
BEFORE, QUESTION_BEFORE, AFTER, TWO_AWAY, SAME_DAY = 0.6, 0.8, 0.35, 0.3, 0.3
# What a turn's score is multiplied by.
BY_NAMED_SPEAKER, IN_PERIOD, WEEK_AFTER, SIGN_OF_NEWS = 1.7, 2.0, 1.4, 1.15

_FIRST_PERSON = frozenset(("i", "my", "we", "我"))
_TIME_WORDS = frozenset(
    terms(
        "yesterday today tonight tomorrow ago last next recently since weekend week month year"
        " monday tuesday wednesday thursday friday saturday sunday 昨 周 月 年 号"
    )
)

type Weights = Mapping[str, float]


class Scorer:
    def __init__(self, query: Query, weights: Weights, turns: list[Turn]) -> None:
        self._query = query
        speakers = {term for turn in turns for term in turn.speaker if not is_character(term)}
        self._names = [term for term in weights if term in speakers]
        # A speaker's name in the text is mostly a greeting.
        self._weights = {t: w / 10 if t in speakers else w for t, w in weights.items()}
        self._usual_length = fmean(len(turn.terms) for turn in turns) or 1
        self._matches = {turn: self._bm25(turn) for turn in turns}

    def scores(self) -> dict[int, float]:
        days: dict[object, set[str]] = defaultdict(set)
        for turn, matches in self._matches.items():
            days[_day(turn)].update(matches)
        shared = {day: SAME_DAY * sum(map(self._weights.__getitem__, days[day])) for day in days}
        worded = {turn: self._in_context(turn) + shared[_day(turn)] for turn in self._matches}
        return {t.n: self._in_time(t, score) * self._promise(t) for t, score in worded.items()}

    def _bm25(self, turn: Turn) -> dict[str, float]:
        damping = K1 * (1 - B + B * len(turn.terms) / self._usual_length)
        counts = {term: turn.terms.count(term) for term in self._weights.keys() & turn.terms}
        return {t: self._weights[t] * (K1 + 1) * n / (n + damping) for t, n in counts.items()}

    def _in_context(self, turn: Turn) -> float:
        """Each term counts once, where it counts most."""
        best = {name: self._weights[name] for name in self._names if name in turn.speaker}
        best |= self._matches[turn]
        for neighbour, share in _neighbours(turn):
            for term, weight in self._matches[neighbour].items():
                best[term] = max(best.get(term, 0), weight * share)
        return sum(best.values())

    def _in_time(self, turn: Turn, score: float) -> float:
        """People tell of a day on that day, or soon after."""
        for slack, factor in ((0, IN_PERIOD), (7 * DAY, WEEK_AFTER)):
            for start, end in self._query.periods:
                if start <= turn.row.time <= end + slack:
                    return (score + 2) * factor  # The date alone is enough to be found.
        return score

    def _promise(self, turn: Turn) -> float:
        """News is told first-hand, with a time, early in a conversation, and not as a question."""
        timed = not _TIME_WORDS.isdisjoint(turn.terms)
        first_hand = not _FIRST_PERSON.isdisjoint(turn.terms)
        signs = first_hand + timed * (2 if self._query.asks_when else 1) + (turn.before is None)
        asks = turn.row.text.endswith(("?", "？"))
        named = self._names and self._names[0] in turn.speaker
        return SIGN_OF_NEWS ** (signs - asks) * (BY_NAMED_SPEAKER if named else 1)


def _neighbours(turn: Turn) -> list[tuple[Turn, float]]:
    before, after = turn.before, turn.after
    answers = before and ("?" in before.row.text or "？" in before.row.text)
    near = [
        (before, QUESTION_BEFORE if answers else BEFORE),
        (after, AFTER),
        (before and before.before, TWO_AWAY),
        (after and after.after, TWO_AWAY),
    ]
    # One person's jottings in a row are less connected than a dialogue is.
    alone = all(other.row.speaker == turn.row.speaker for other, _ in near if other)
    return [(other, share / 2 if alone else share) for other, share in near if other]


def _day(turn: Turn) -> object:
    return (turn.row.space, turn.row.chat, turn.row.time // DAY) if turn.row.chat else turn.n
