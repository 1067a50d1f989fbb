"""What was forgotten, as digests of its words, so that it is not taken in again."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from bot.changes import hashed
from bot.core import Core
from bot.memory.targets import sieve


def add(core: Core, space: str, words: Iterable[str]) -> int:
    """Returns its place in time: the next event's id."""
    now: int = core.db.value("SELECT coalesce(max(id), 0) + 1 FROM events")
    digests = " ".join(sorted(hashed(words)))
    core.db.run("INSERT INTO tombstones VALUES (?, ?, ?)", space, now, digests)
    return now


def matcher(core: Core, space: str) -> Callable[[str], bool]:
    """Tells whether a text names anything that was forgotten in the space."""
    rows = core.db.run("SELECT terms FROM tombstones WHERE space = ?", space)
    return naming_any([set(digests.split()) for (digests,) in rows])


def naming_any(graves: Sequence[set[str]]) -> Callable[[str], bool]:
    wanted = set[str]().union(*graves)
    found_in = sieve(lru_cache(65536)(lambda term: hashed([term]) <= wanted))

    def is_named(text: str) -> bool:
        digests = hashed(found_in(text)) if graves else set()
        return any(grave <= digests for grave in graves)

    return is_named
