"""Which of a person's rules bear on a message: those that share its words or its subjects."""

import heapq
import math
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from knowledge.words import is_character, keywords, terms

LONGEST_TEXT = 600  # Of a long paste, the two ends say what is wanted.
WORD_WEIGHT = 0.7  # Beside a subject's 1.
CHARACTER_WEIGHT = 0.15

# The words in which any rule or request is put.
_FRAMING = frozenset(
    terms(
        """prefer like dislike love hate enjoy avoid want need always never only strongly really
        rather please recommend recommendation suggest suggestion good best great look find try get
        help new way option make use thing interested due cannot must"""
    )
)

type _Features = dict[str, float]


def most_relevant(message: str, texts: Sequence[str], limit: int = 5) -> list[int]:
    """Positions of the `limit` texts closest to the message, best first; ties keep their order."""
    holders, scores = _holders(tuple(texts)), [0.0] * len(texts)
    for feature, wanted in _features(_ends(message)).items():
        for position, weight in holders.get(feature, ()):
            scores[position] += wanted * weight
    return heapq.nlargest(limit, range(len(texts)), key=scores.__getitem__)


def _ends(text: str) -> str:
    half = LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else f"{text[:half]} {text[-half:]}"


@lru_cache(maxsize=16)
def _holders(texts: tuple[str, ...]) -> dict[str, list[tuple[int, float]]]:
    """For each feature, the texts that have it. The fewer they are, the more it weighs."""
    features = [_features(text) for text in texts]
    counts = Counter(feature for each in features for feature in each)
    rarity = {feature: math.log(1 + len(texts) / count) for feature, count in counts.items()}
    holders = defaultdict(list)
    for position, each in enumerate(features):
        for feature, weight in each.items():
            holders[feature].append((position, weight * rarity[feature]))
    return holders


@lru_cache(maxsize=4096)
def _features(text: str) -> _Features:
    words = [word for word in keywords(text) if word not in _FRAMING]
    features = {word: CHARACTER_WEIGHT if is_character(word) else WORD_WEIGHT for word in words}
    subjects: _Features = defaultdict(float)
    for word in words:
        for subject in (named := _subjects().get(word, ())):
            subjects[subject] += len(named) ** -0.5
    features |= {subject: math.sqrt(count) for subject, count in subjects.items()}
    length = math.sqrt(math.hypot(*features.values()))
    return {feature: weight / length for feature, weight in features.items()}


@cache
def _subjects() -> dict[str, set[str]]:
    table = tomllib.loads(Path(__file__).with_name("domains.toml").read_text(encoding="utf-8"))
    subjects = defaultdict(set)
    for subject, words in table.items():
        for word in words.split():
            subjects[terms(word)[-1]].add(f"#{subject}")
    return subjects
