"""Which of a person's rules bear on a message."""

import heapq
from collections.abc import Sequence
from functools import lru_cache

from knowledge.words import keywords


def most_relevant(message: str, texts: Sequence[str], limit: int = 5) -> list[int]:
    """Positions of the `limit` texts closest to the message, best first; ties keep their order."""
    wanted = _features(message)
    scores = [len(wanted & _features(text)) for text in texts]
    return heapq.nlargest(limit, range(len(texts)), key=scores.__getitem__)


@lru_cache(maxsize=4096)
def _features(text: str) -> frozenset[str]:
    return frozenset(keywords(text))
