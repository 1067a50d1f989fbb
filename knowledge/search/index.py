"""The index in SQLite. FTS5 finds candidates within the spaces; `ranking` puts them in order."""

import heapq
import json
import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any

from knowledge.search.ranking import REACH, Query, Row, Turn, rank
from knowledge.words import terms

if TYPE_CHECKING:
    from sqlite_utils import Database

VERSION = 1  # Raise it when the tables or `words.terms` change.
POSTINGS = 2000  # Of a common term, only so many of the newest rows are read.
CANDIDATES = 60
SAME_SITTING = 3 * 3600  # Seconds between turns that still belong together.

_TABLES = {
    "search_version": "TABLE search_version (version INTEGER)",
    "search_rows": """TABLE search_rows (n INTEGER PRIMARY KEY, id TEXT UNIQUE, space TEXT,
        time REAL, speaker TEXT, text TEXT, chat TEXT)""",
    "search_terms": """VIRTUAL TABLE search_terms
        USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)""",
}
_INDEXES = (
    "search_order ON search_rows (space, chat, time)",
    "search_time ON search_rows (space, time)",
)
_TURNS = """SELECT n, terms, id, space, time, speaker, text, chat
    FROM search_rows CROSS JOIN search_terms ON search_terms.rowid = n"""
_IN = "IN (SELECT value FROM json_each(?))"


class Index:
    def __init__(self, db: "Database") -> None:
        self._db = db
        db.execute("PRAGMA secure_delete = ON")  # Or forgotten text would linger in free pages.
        self.is_new = not db["search_version"].exists() or self._version() != VERSION
        if self.is_new:
            self.clear()

    def add(self, rows: Iterable[Row]) -> None:
        """A row replaces any other with its id."""
        with self._db.atomic():
            for row in rows:
                self._put(row)

    def remove(self, ids: Iterable[str]) -> None:
        """No search finds them again. Their terms stay in FTS5's own tables until `scrub`."""
        with self._db.atomic():
            for id in ids:
                for (n,) in self._all("DELETE FROM search_rows WHERE id = ? RETURNING n", id):
                    self._all("DELETE FROM search_terms WHERE rowid = ?", n)

    def scrub(self) -> None:
        with self._db.atomic():
            self._all("INSERT INTO search_terms (search_terms) VALUES ('optimize')")

    def clear(self) -> None:
        with self._db.atomic():
            for name, definition in _TABLES.items():
                self._all(f"DROP TABLE IF EXISTS {name}")
                self._all(f"CREATE {definition}")
            for definition in _INDEXES:
                self._all(f"CREATE INDEX {definition}")
            self._all("INSERT INTO search_version VALUES (?)", VERSION)

    def search(
        self, query: str, spaces: Iterable[str], *, now: datetime, limit: int = 10
    ) -> list[Row]:
        """The best rows of those spaces, best first. `now` is in the asker's time zone."""
        spaces, asked = list(spaces), Query(query, now)
        if not spaces:
            return []
        within = " OR ".join(f'"{_space_term(space)}"' for space in spaces)
        size = self._all(f"SELECT count(*) FROM search_rows WHERE space {_IN}", json.dumps(spaces))
        postings = {term: self._postings(term, within) for term in asked.terms}
        weights = {t: asked.terms[t] * _rarity(rows, size[0][0]) for t, rows in postings.items()}
        found = _best(postings, weights, max(limit, CANDIDATES))
        for period in asked.periods:
            found += self._best_during(period, weights, spaces, within)
        return rank(asked, weights, self._with_neighbours(found, spaces))[: max(limit, 0)]

    def _all(self, sql: str, *values: object) -> list[Any]:
        return self._db.conn.execute(sql, values).fetchall()

    def _version(self) -> int:
        return int(self._all("SELECT version FROM search_version")[0][0])

    def _put(self, row: Row) -> None:
        [(n,)] = self._all(
            """INSERT INTO search_rows VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (id)
            DO UPDATE SET (space, time, speaker, text, chat) = (?2, ?3, ?4, ?5, ?6) RETURNING n""",
            *row,
        )
        words = " ".join([_space_term(row.space), *terms(row.speaker), "|", *terms(row.text)])
        self._all("INSERT OR REPLACE INTO search_terms (rowid, terms) VALUES (?, ?)", n, words)

    def _postings(self, term: str, within: str, low: int = 0, high: int = 2**62) -> list[int]:
        """The newest rows that hold a term. A term has no punctuation, so it is never syntax."""
        [(numbers,)] = self._all(
            """SELECT json_group_array(rowid) FROM (SELECT rowid FROM search_terms(?)
            WHERE rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?)""",
            *(f'"{term}" AND ({within})', low, high, POSTINGS),
        )
        return list(json.loads(numbers))

    def _best_during(
        self, period: tuple[float, float], weights: dict[str, float], spaces: list[str], within: str
    ) -> list[int]:
        sql = f"SELECT json_group_array(n) FROM search_rows WHERE space {_IN} AND time BETWEEN ? AND ?"
        during = sorted(json.loads(self._all(sql, json.dumps(spaces), *period)[0][0]))
        if not during:
            return []
        inside = set(during).intersection
        postings = {t: inside(self._postings(t, within, during[0], during[-1])) for t in weights}
        return [*_best(postings, weights, CANDIDATES // 2), *during[:10]]

    def _with_neighbours(self, numbers: list[int], spaces: list[str]) -> list[Turn]:
        sql = f"SELECT n, space, chat, time FROM search_rows WHERE n {_IN}"
        runs = [self._around(*place) for place in self._all(sql, json.dumps(numbers))]
        wanted = json.dumps(list({n for run in runs for n in run}))
        rows = self._all(f"{_TURNS} WHERE n {_IN} AND +space {_IN}", wanted, json.dumps(spaces))
        turns = {n: Turn(n, Row(*row), words) for n, words, *row in rows}
        for run in runs:
            for earlier, later in zip(run, run[1:], strict=False):
                turns[earlier].after, turns[later].before = turns[later], turns[earlier]
        return list(turns.values())

    def _around(self, n: int, space: str, chat: str, time: float) -> list[int]:
        if not chat:
            return [n]
        sql = """SELECT n FROM search_rows WHERE space = ? AND chat = ? AND time BETWEEN ? AND ?
            AND (time != ? OR n {0} ?) ORDER BY time {1}, n {1} LIMIT ?"""
        before = self._all(
            sql.format("<", "DESC"), space, chat, time - SAME_SITTING, time, time, n, REACH
        )
        after = self._all(
            sql.format(">", "ASC"), space, chat, time, time + SAME_SITTING, time, n, REACH
        )
        return [number for (number,) in (*reversed(before), (n,), *after)]


def _space_term(space: str) -> str:
    """A term that no text can produce, so that FTS5 itself keeps the spaces apart."""
    return "§" + space.encode().hex()


def _rarity(rows: list[int], size: int) -> float:
    count = float(len(rows))
    if count == POSTINGS:  # Cut short: judge by how densely the newest ones lie.
        count = max(count, size * count / (max(rows) - min(rows) + 1))
    return math.log(1 + (size - count + 0.5) / (count + 0.5))


def _best(postings: dict[str, Any], weights: dict[str, float], limit: int) -> list[int]:
    scores: dict[int, float] = defaultdict(float)
    for term, numbers in postings.items():
        weight = weights[term]
        for n in numbers:
            scores[n] += weight
    return [n for _, n in heapq.nlargest(limit, zip(scores.values(), scores, strict=True))]
