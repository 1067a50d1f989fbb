"""The index's tables, and all that writes to them."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

from knowledge.search.query import Query
from knowledge.search.ranking import best_rows
from knowledge.search.scope import Row, Scope, indexed

if TYPE_CHECKING:
    from sqlite_utils import Database

VERSION = 5  # Raise it when the tables or `words.terms` change.
_SCRUBBED_PAGES = 1000  # In one step.
_SCHEMA = """
    DROP TABLE IF EXISTS search_version;
    DROP TABLE IF EXISTS search_rows;
    DROP TABLE IF EXISTS search_terms;
    CREATE TABLE search_version (version INTEGER, refill_from INTEGER);
    CREATE TABLE search_rows (
        n INTEGER PRIMARY KEY, id TEXT UNIQUE, space TEXT, time REAL, speaker TEXT, text TEXT,
        chat TEXT
    );
    CREATE INDEX search_order ON search_rows (space, chat, time);
    CREATE INDEX search_time ON search_rows (space, time);
    CREATE VIRTUAL TABLE search_terms USING fts5(terms, tokenize=ascii, detail=none, columnsize=0);
    -- Small pages halve the time to read a list of rows from its newest end.
    INSERT INTO search_terms (search_terms, rank) VALUES ('pgsz', 250);
    -- Or two segments written during a scrub would end it early.
    INSERT INTO search_terms (search_terms, rank) VALUES ('usermerge', 2)
"""


class Index:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._run("PRAGMA secure_delete = ON")  # Or forgotten text would linger in free pages.
        if not self._is_whole():
            self.clear()

    @property
    def refill_from(self) -> int | None:
        """How far whoever refills it has come: 0 when it is new, None once it is full."""
        position: int | None = self._run("SELECT refill_from FROM search_version")[0][0]
        return position

    @refill_from.setter
    def refill_from(self, position: int | None) -> None:
        with self._db.atomic():
            self._run("UPDATE search_version SET refill_from = ?", position)

    def rows_under(self, prefix: str) -> list[Row]:
        """Those whose id starts with it."""
        sql = (
            "SELECT id, space, time, speaker, text, chat FROM search_rows WHERE id BETWEEN ? AND ?"
        )
        return [Row(*row) for row in self._run(sql, prefix, f"{prefix}\U0010ffff")]

    def add(self, rows: Iterable[Row]) -> None:
        """A row replaces any other with its id."""
        with self._db.atomic():
            numbered = [(self._put(row), indexed(row)) for row in rows]
            # Apart from the rows, or FTS5 would write a segment for each.
            self._db.conn.executemany(
                "INSERT OR REPLACE INTO search_terms (rowid, terms) VALUES (?, ?)", numbered
            )

    def remove(self, ids: Iterable[str]) -> None:
        """No search finds them again. Their terms stay in FTS5's own tables until `scrub`."""
        with self._db.atomic():
            for id in ids:
                for (n,) in self._run("DELETE FROM search_rows WHERE id = ? RETURNING n", id):
                    self._run("DELETE FROM search_terms WHERE rowid = ?", n)

    def scrub(self) -> Iterator[None]:
        """Drop every trace of removed and replaced rows. It rewrites the whole index, in steps."""
        self._merge(-_SCRUBBED_PAGES)  # A negative count starts to merge all segments into one.
        while self._merge(_SCRUBBED_PAGES):
            yield

    def clear(self) -> None:
        with self._db.atomic():
            for statement in _SCHEMA.split(";"):
                self._run(statement)
            self._run("INSERT INTO search_version VALUES (?, 0)", VERSION)

    def search(
        self, query: str, spaces: Iterable[str], *, now: datetime, limit: int = 10
    ) -> list[Row]:
        """The best rows of those spaces, best first. `now` is in the asker's time zone.

        A row need not hold the query's words: it may be the answer to one that does.
        """
        scope = Scope(self._db.conn, list(spaces))
        return best_rows(Query(query, now), scope, limit) if scope.size else []

    def _is_whole(self) -> bool:
        has_tables = {"search_version", "search_rows", "search_terms"} <= {*self._db.table_names()}
        return has_tables and self._run("SELECT version FROM search_version") == [(VERSION,)]

    def _merge(self, pages: int) -> bool:
        """Whether there was anything to do."""
        before = self._db.conn.total_changes
        with self._db.atomic():
            self._run("INSERT INTO search_terms (search_terms, rank) VALUES ('merge', ?)", pages)
        return self._db.conn.total_changes - before > 1

    def _put(self, row: Row) -> int:
        [(n,)] = self._run(
            """INSERT OR REPLACE INTO search_rows
            VALUES ((SELECT n FROM search_rows WHERE id = ?), ?, ?, ?, ?, ?, ?) RETURNING n""",
            *(row.id, *row),
        )
        return int(n)

    def _run(self, sql: str, *values: object) -> list[Any]:
        return self._db.conn.execute(sql, values).fetchall()
