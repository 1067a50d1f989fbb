"""The only way anything is written: journal a change, commit it once, then send its receipt."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from bot.chat import Problem
from bot.db import Store
from bot.outbox import Outbox
from bot.records import Change
from knowledge.edits import Blocked, Edit, Stale
from knowledge.entries import digest
from knowledge.files import Fault, Unreadable
from knowledge.history import GitError
from knowledge.repository import Repository
from knowledge.words import terms

log = logging.getLogger(__name__)


def fault_problem(fault: Fault) -> Problem:
    return Problem(f"fault.{fault.cause}", path=fault.path, line=fault.line, detail=fault.detail)


def hashed(words: Iterable[str]) -> set[str]:
    """How a tombstone knows what was forgotten without spelling it out."""
    return set(map(digest, words))


class Changes:
    def __init__(self, db: Store, repository: Repository, outbox: Outbox) -> None:
        self._db, self._repository, self._outbox = db, repository, outbox
        self.writing = asyncio.Lock()
        self.is_behind = False  # The journal holds a change that could not be written.
        self.writes = 0  # How often this process has written to the repository.

    async def apply(self, change: Change, today: date) -> bool:
        """False when a change with this id was made before. Once begun, it outlives a /stop."""
        return await asyncio.shield(self._apply(change, today))

    async def settle(self, names: Sequence[str], today: date) -> None:
        """Commit hand edits, after any unfinished change, whose files would look like some."""
        async with self.writing:
            try:
                await self._settle(names, today)
            except Problem as problem:
                log.warning("Edits are in effect but not committed: %s", problem.values)

    def made_after(self, event: int) -> list[Edit]:
        """What later messages led to. A job that gets to `event` only now must not reverse it."""
        clause = "state = 'done' AND EXISTS (SELECT 1 FROM json_each(events) WHERE value > ?)"
        later = self._db.changes.where(clause, event)
        return [edit for change in later for edit in change.edits]

    async def _apply(self, change: Change, today: date) -> bool:
        async with self.writing:
            await self._settle(sorted({edit.entry.space for edit in change.edits}), today)
            if any(self._is_forgotten(edit, change) for edit in change.edits):
                raise Problem("change.forgotten")
            change.at = time.time()
            with self._db.transaction(durable=True):
                if not self._db.changes.add(change):
                    return False
            await self._commit(change)
            return True

    async def _settle(self, names: Sequence[str], today: date) -> None:
        for change in self._db.changes.where("state = 'pending' ORDER BY at"):
            try:
                await self._commit(change)
            except Problem as problem:
                if problem.key == "change.postponed":
                    raise Problem("change.storage", **problem.values) from None
                log.warning("Dropped the unfinished change %s: %s", change.id, problem.key)
        self.is_behind, repository = False, self._repository
        if names := [name for name in names if not repository.is_settled(repository.space(name))]:
            try:
                await self._write(lambda: repository.settle(names, today))
            except (GitError, OSError) as error:
                raise Problem("change.storage", detail=_cause(error)) from None

    async def _commit(self, change: Change) -> None:
        trailers = {"Job": change.job, "Events": " ".join(map(str, change.events))}
        body = "".join(f"\n{name}: {value}" for name, value in trailers.items() if value)
        message, sha = f"{change.title}\n{body}", ""
        try:
            if change.edits:
                sha = await self._write(
                    lambda: self._repository.apply(change.id, message, change.edits)
                )
        except (Stale, Blocked, Unreadable) as error:
            self._db.changes.delete("id = ? AND state = 'pending'", change.id)
            if isinstance(error, Blocked):
                raise fault_problem(error.fault) from None
            raise Problem("change.stale") from None
        except (GitError, OSError) as error:  # It stays in the journal, to be finished later.
            self.is_behind = True
            raise Problem("change.postponed", detail=_cause(error)) from None
        self._finish(change, sha)

    async def _write[T](self, work: Callable[[], T]) -> T:
        try:
            return await asyncio.to_thread(work)
        finally:
            self.writes += 1

    def _finish(self, change: Change, sha: str) -> None:
        """Two processes may finish the same change; only one sends its receipt."""
        with self._db.transaction():
            sql = """UPDATE changes SET state = 'done', sha = ?, receipt = '[]'
                     WHERE id = ? AND state = 'pending'"""
            if self._db.run(sql, sha, change.id).rowcount and change.receipt:
                person = self._db.people.get(change.person)
                quiet = bool(person and person.paused and not change.receipt[0].cause)
                space = change.edits[0].entry.space if change.edits else ""
                self._outbox.put(change.receipt, space, quiet=quiet)

    def _is_forgotten(self, edit: Edit, change: Change) -> bool:
        """Whether the edit relearns, from events before a /forget, what was forgotten."""
        if not (edit.after and change.events):
            return False
        sql = "SELECT terms FROM tombstones WHERE space = ? AND event > ?"
        graves = self._db.run(sql, edit.after.space, min(change.events)).fetchall()
        added = hashed(terms(edit.after.text)) if graves else set()
        return any(set(grave.split()) <= added for (grave,) in graves)


def _cause(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
