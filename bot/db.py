"""state.db, with typed rows. One connection serves the loop: never await in a transaction."""

import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from bot import records
from knowledge.repository import FormatError

# sqlite-utils imports numpy wherever it is installed, which would add 150 ms to every command.
_numpy = sys.modules.setdefault("numpy", None)  # type: ignore[arg-type]
from sqlite_utils import Database  # noqa: E402

from bot.migrations import VERSION, migrations  # noqa: E402

if not _numpy:
    del sys.modules["numpy"]

_ENCODER = msgspec.json.Encoder(enc_hook=str.__str__)  # For subclasses of str, such as Markdown.


def as_json(value: object) -> str:
    """Also how a list is passed to SQL: `IN (SELECT value FROM json_each(?))`."""
    return _ENCODER.encode(value).decode()


class Table[R: records.Row]:
    def __init__(self, connection: sqlite3.Connection, name: str, kind: type[R]) -> None:
        self._run, self._name, self._kind = connection.execute, name, kind
        fields = msgspec.structs.fields(kind)
        self._columns = ", ".join(field.name for field in fields)
        self._readers = {field.name: _reader(field.type) for field in fields}

    def where(self, clause: str = "1", *values: object) -> list[R]:
        rows = self._run(f"SELECT {self._columns} FROM {self._name} WHERE {clause}", _plain(values))
        return [self._record(row) for row in rows]

    def first(self, clause: str, *values: object) -> R | None:
        return next(iter(self.where(f"{clause} LIMIT 1", *values)), None)

    def get(self, id: object) -> R | None:
        return self.first("id = ?", id)

    def add(self, row: R) -> bool:
        """False when its id or key is taken. An id of 0 is replaced by the next number."""
        id, *rest = _plain(msgspec.structs.astuple(row))
        slots = ", ".join("?" * len(self._readers))
        sql = f"INSERT OR IGNORE INTO {self._name} ({self._columns}) VALUES ({slots})"
        cursor = self._run(sql, (id or None, *rest))
        if cursor.rowcount and not id:
            row.id = cursor.lastrowid  # type: ignore[attr-defined]
        return bool(cursor.rowcount)

    def update(self, row: R, **values: object) -> None:
        for name, value in values.items():
            setattr(row, name, value)
        columns = ", ".join(f"{name} = ?" for name in values)
        id = row.id  # type: ignore[attr-defined]
        self._run(f"UPDATE {self._name} SET {columns} WHERE id = ?", _plain((*values.values(), id)))

    def delete(self, clause: str, *values: object) -> int:
        return self._run(f"DELETE FROM {self._name} WHERE {clause}", _plain(values)).rowcount

    def _record(self, row: tuple[Any, ...]) -> R:
        cells = zip(self._readers.items(), row, strict=True)
        return self._kind(**{n: read(v) if read and v is not None else v for (n, read), v in cells})


class Store:
    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)
        self.connection = connection = sqlite3.connect(path, timeout=20, isolation_level=None)
        self.database = Database(connection, execute_plugins=False)
        self._migrate(path)
        connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        self.events = Table(connection, "events", records.Event)
        self.turns = Table(connection, "turns", records.Turn)
        self.people = Table(connection, "people", records.Person)
        self.accounts = Table(connection, "accounts", records.Account)
        self.groups = Table(connection, "groups", records.Group)
        self.codes = Table(connection, "codes", records.Code)
        self.changes = Table(connection, "changes", records.Change)
        self.decisions = Table(connection, "decisions", records.Decision)
        self.cases = Table(connection, "cases", records.Case)
        self.reminders = Table(connection, "reminders", records.Reminder)
        self.sources = Table(connection, "sources", records.Source)

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """Any commit survives a kill; a durable one also survives a power cut."""
        if self.connection.in_transaction:
            yield
            return
        if durable:
            self.run("PRAGMA synchronous = FULL")
        try:
            self.run("BEGIN IMMEDIATE")  # A deferred one fails when another process writes first.
            yield
            self.run("COMMIT")
        finally:
            self.connection.rollback()
            if durable:
                self.run("PRAGMA synchronous = NORMAL")

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, _plain(values))

    def value(self, sql: str, *values: object) -> Any:
        return next(iter(self.run(sql, *values).fetchall()), (None,))[0]

    def mark[T](self, name: str, default: T) -> T:
        """A small remembered value, such as a cursor or a chat's topic."""
        found = self.value("SELECT value FROM marks WHERE id = ?", name)
        return default if found is None else msgspec.json.decode(found)

    def set_mark(self, name: str, value: object) -> None:
        if value is None:
            self.run("DELETE FROM marks WHERE id = ?", name)
        else:
            self.run("INSERT OR REPLACE INTO marks VALUES (?, ?)", name, as_json(value))

    def is_news(self, name: str, value: object = True) -> bool:
        """True once for each new value, so that nothing is said twice."""
        if self.mark(name, None) == value:
            return False
        self.set_mark(name, value)
        return True

    def _migrate(self, path: Path) -> None:
        version = self.value("PRAGMA user_version")
        if version > VERSION:
            raise FormatError(path)
        if version < VERSION:
            with FileLock(path.with_name("state.lock")):
                self.database.enable_wal()
                migrations.apply(self.database)


def _reader(annotation: Any) -> Callable[[Any], object] | None:
    if annotation is bool:
        return bool
    is_choice = all(isinstance(option, str) for option in getattr(annotation, "__args__", [None]))
    if is_choice or annotation in (int, float, str, str | None, float | None):
        return None
    return msgspec.json.Decoder(annotation).decode


def _plain(values: tuple[object, ...]) -> list[object]:
    return [v if v is None or isinstance(v, str | int | float) else as_json(v) for v in values]
