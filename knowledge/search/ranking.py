"""Gather candidates, score each in its context, then follow the best ones a step further."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from knowledge.search.query import Query
from knowledge.search.scope import Row, Scope, Turn
from knowledge.search.scoring import Scorer, Weights
from knowledge.words import is_character, keywords

POSTINGS = 300  # Of a common term, only so many of the newest rows are read.
CANDIDATES = 30
MOST_LINKS = 14  # A hit with more terms than this is about no one thing.
LINKED = 0.4  # The share of a hit's score that passes to rows about the same thing.


def best_rows(query: Query, scope: Scope, limit: int) -> list[Row]:
    holders = {term: scope.holding([term], POSTINGS) for term in query.terms}
    weights = {
        term: query.terms[term] * scope.rarity(rows, POSTINGS)
        for term, rows in holders.items()
        if rows
    }
    found = [*_best(holders, weights, max(limit, CANDIDATES)), *_older(holders, weights, scope)]
    for period in query.periods:
        found += _best_among(scope.during(*period), weights, scope)
    turns = {turn.n: turn for turn in scope.with_neighbours(found)}
    scores = Scorer(query, weights, list(turns.values())).scores() if turns else {}
    for n, bonus in _linked([turns[n] for n in _top(scores, 2)], scores, query, scope).items():
        scores[n] = scores.get(n, 0) + bonus
    best = _top(scores, limit)
    turns |= scope.turns(n for n in best if n not in turns)
    return [turns[n].row for n in best if n in turns]


def _top(scores: Mapping[int, float], limit: int) -> list[int]:
    """Of equals, the newest first."""
    pairs = heapq.nlargest(limit, zip(scores.values(), scores, strict=True))
    return [n for score, n in pairs if score]


def _summed(holders: Mapping[str, Iterable[int]], weights: Weights) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for term, weight in weights.items():
        for n in holders[term]:
            scores[n] += weight
    return scores


def _best(holders: Mapping[str, Iterable[int]], weights: Weights, limit: int) -> list[int]:
    return _top(_summed(holders, weights), limit)


def _older(holders: Mapping[str, list[int]], weights: Weights, scope: Scope) -> Iterator[int]:
    """Rows of any age that hold the rarest terms together, where a term's list was cut short."""
    rarest = sorted(weights, key=weights.__getitem__, reverse=True)[:4]
    for count in range(2, len(rarest) + 1):
        if any(len(holders[term]) == POSTINGS for term in rarest[:count]):
            yield from scope.holding(rarest[:count], 5)


def _best_among(numbers: list[int], weights: Weights, scope: Scope) -> list[int]:
    if not numbers:
        return []
    among, low, high = set(numbers), numbers[0], numbers[-1]
    holders = {t: among.intersection(scope.holding([t], POSTINGS, low, high)) for t in weights}
    return _best(holders, weights, CANDIDATES // 2) + numbers[:10]


def _linked(
    best: list[Turn], scores: Mapping[int, float], query: Query, scope: Scope
) -> dict[int, float]:
    """A short hit often only names the thing ("my phone is a Pixel"): add what is said of that."""
    bonuses: dict[int, float] = defaultdict(float)
    for turn in best:
        words = keywords(turn.row.text) if len(turn.terms) < 8 * MOST_LINKS else []
        links = [word for word in words if not is_character(word) and word not in query.terms]
        if len(links) > MOST_LINKS:
            continue
        holders = {link: scope.holding([link], CANDIDATES) for link in links}
        rarity = {t: scope.rarity(rows, CANDIDATES) for t, rows in holders.items() if len(rows) > 1}
        lead = (scores[turn.n] / scores[best[0].n]) ** 2
        worth = LINKED * lead * scores[turn.n] / (sum(rarity.values()) + 2)
        for n, shared in _summed(holders, rarity).items():
            bonuses[n] += worth * shared * (n != turn.n)
    return bonuses
