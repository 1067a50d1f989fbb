"""The index as some spaces see it. Every read is confined to them in SQL, and bounded."""

import json
import math
import sqlite3
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

from knowledge.words import terms

SAME_SITTING = 1800  # Seconds between turns that are still each other's context.
LARGEST_SIZE = 20_000  # Counting further would change no order.
_AMONG = "IN (SELECT value FROM json_each(?))"
_BESIDE = """SELECT n FROM search_rows WHERE space = ? AND chat = ? AND time BETWEEN ? AND ?
    AND (time != ? OR n {0} ?) ORDER BY time {1}, n {1} LIMIT 2"""


class Row(NamedTuple):
    id: str
    space: str
    time: float
    speaker: str
    text: str
    chat: str = ""  # Rows of one chat are each other's context. A note has none.


class Turn:
    """A row with its number, its terms and its neighbours."""

    def __init__(self, n: int, row: Row, stored: str) -> None:
        speaker, _, text = stored.partition("|")
        self.n, self.row = n, row
        self.speaker, self.terms = speaker.split()[1:], text.split()
        self.before: Turn | None = None
        self.after: Turn | None = None


def indexed(row: Row) -> str:
    """What FTS5 is given for a row."""
    return " ".join([_space_term(row.space), *terms(row.speaker), "|", *terms(row.text)])


def _space_term(space: str) -> str:
    """A term that no text can produce, so that FTS5 itself keeps the spaces apart."""
    return "§" + space.encode().hex()


class Scope:
    def __init__(self, connection: sqlite3.Connection, spaces: list[str]) -> None:
        self._connection, self._spaces = connection, json.dumps(spaces)
        self._within = " OR ".join(map(_space_term, spaces))
        some = f"SELECT 1 FROM search_rows WHERE space {_AMONG} LIMIT {LARGEST_SIZE}"
        self.size: int = self._all(f"SELECT count(*) FROM ({some})", self._spaces)[0][0]

    def holding(
        self, words: Iterable[str], limit: int, low: int = 0, high: int = 2**62
    ) -> list[int]:
        """The newest rows with all these terms. A term has no punctuation, so is never syntax."""
        match = " AND ".join([*(f'"{word}"' for word in words), f"({self._within})"])
        return self._numbers(
            """SELECT rowid AS n FROM search_terms(?) WHERE rowid BETWEEN ? AND ?
            ORDER BY rowid DESC LIMIT ?""",
            *(match, low, high, limit),
        )

    def rarity(self, holders: list[int], limit: int) -> float:
        """BM25's weight for a term. A list cut at its limit is judged by how densely it lies."""
        count = float(len(holders))
        if count == limit:
            count = max(count, self.size * count / (max(holders) - min(holders) + 1))
        return math.log(1 + (max(self.size - count, 0) + 0.5) / (count + 0.5))

    def during(self, start: float, end: float) -> list[int]:
        sql = f"SELECT n FROM search_rows WHERE space {_AMONG} AND time BETWEEN ? AND ? LIMIT ?"
        return sorted(self._numbers(sql, self._spaces, start, end, LARGEST_SIZE))

    def turns(self, numbers: Iterable[int]) -> dict[int, Turn]:
        rows = self._all(
            f"""SELECT n, terms, id, space, time, speaker, text, chat
            FROM search_rows CROSS JOIN search_terms ON search_terms.rowid = n
            WHERE n {_AMONG} AND +space {_AMONG}""",
            *(json.dumps(list(numbers)), self._spaces),
        )
        return {n: Turn(n, Row(*row), stored) for n, stored, *row in rows}

    def with_neighbours(self, numbers: list[int]) -> list[Turn]:
        places = f"SELECT n, space, chat, time FROM search_rows WHERE n {_AMONG}"
        runs = [self._around(*place) for place in self._all(places, json.dumps(numbers))]
        turns = self.turns({n for run in runs for n in run})
        for run in runs:
            # Another process may have removed a row meanwhile.
            for earlier, later in pairwise(turns[n] for n in run if n in turns):
                earlier.after, later.before = later, earlier
        return list(turns.values())

    def _around(self, n: int, space: str, chat: str, time: float) -> list[int]:
        def beside(sql: str, start: float, end: float) -> list[int]:
            return [n for (n,) in self._all(sql, space, chat, start, end, time, n)] if chat else []

        before = beside(_BESIDE.format("<", "DESC"), time - SAME_SITTING, time)
        return [*before[::-1], n, *beside(_BESIDE.format(">", "ASC"), time, time + SAME_SITTING)]

    def _numbers(self, sql: str, *values: object) -> list[int]:
        # One JSON array is several times quicker to fetch than a row for each number.
        return list(
            json.loads(self._all(f"SELECT json_group_array(n) FROM ({sql})", *values)[0][0])
        )

    def _all(self, sql: str, *values: object) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()
