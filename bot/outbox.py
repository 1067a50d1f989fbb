"""Messages from Heedful are stored first, then delivered in order.

A send that timed out may have arrived, and is not repeated. One that a kill cut short is sent
again: a rare duplicate is better than a lost answer.
"""

import logging
import time
import uuid
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from bot.chat import Chat, Delivery, Outcome, Platform
from bot.db import Store
from bot.records import Envelope, Event

MAX_TRIES = 12  # After these, a message waits for the chat's next event.
_WAITING = "state != 'done' AND state = 'waiting'"  # The first half selects the partial index.
log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, db: Store, platforms: Mapping[str, Platform]) -> None:
        self._db, self._platforms = db, platforms

    def put(
        self, envelopes: Iterable[Envelope], space: str, *, turn: int = 0, quiet: bool = False
    ) -> None:
        """A quiet message goes only along with the answer to the chat's next event."""
        for envelope in envelopes:
            now, chat, message = time.time(), envelope.chat, envelope.message
            event = Event(
                kind="out",
                state="waiting",
                at=now,
                platform=chat.platform,
                chat=chat.key,
                space=space,
                text=message.text,
                due=None if quiet else 0,
                turn=turn,
                envelope=replace(envelope, message=replace(message, text="")),
            )
            self._db.events.add(event)

    def due(self) -> list[str]:
        """The chats of this process's platforms that have something to send.

        No wait is an hour long, so a later time means that the clock was set back.
        """
        sql = f"""SELECT chat FROM events WHERE {_WAITING} AND due IS NOT NULL
                  AND platform IN (SELECT value FROM json_each(?2))
                  GROUP BY chat HAVING max(due) NOT BETWEEN ?1 AND ?1 + 3600"""
        return [chat for (chat,) in self._db.run(sql, time.time(), list(self._platforms))]

    async def flush(self, chat: str, *, everything: bool) -> None:
        """Deliver what is waiting. Answers go ahead of whatever was not asked for."""
        clause = f"{_WAITING} AND chat = ? AND (? OR due IS NOT NULL) ORDER BY id"
        rows = [
            (e, e.envelope) for e in self._db.events.where(clause, chat, everything) if e.envelope
        ]
        if not rows:
            return
        rows.sort(key=lambda row: not row[1].prompted)
        first = rows[0][1]
        batch = [(event.id, event.at, envelope.message.sent_parts) for event, envelope in rows]
        cause = self._newest_event(chat) if everything or first.prompted else None
        delivery = Delivery(
            chat=first.chat,
            messages=[replace(envelope.message, text=event.text) for event, envelope in rows],
            key=str(uuid.uuid5(uuid.NAMESPACE_OID, repr(batch))),
            language=first.language,
            cause=cause.said if cause else None,
            urgent=any(envelope.urgent for _, envelope in rows),
        )
        outcomes = await self._platforms[first.chat.platform].deliver(delivery)
        with self._db.transaction():
            for (event, envelope), outcome in zip(rows, outcomes, strict=True):
                self._record(event, envelope, outcome)

    def remember(self, chat: Chat, message_id: str, event: int) -> None:
        if message_id:
            sql = "INSERT OR REPLACE INTO messages VALUES (?, ?)"
            self._db.run(sql, f"{chat.platform}:{chat.id}:{message_id}", event)

    def find(self, chat: Chat, message_id: str) -> Event | None:
        """The event behind a platform's message, whoever sent it."""
        clause = "id = (SELECT event FROM messages WHERE id = ?)"
        key = f"{chat.platform}:{chat.id}:{message_id}"
        return self._db.events.first(clause, key) if message_id else None

    def _newest_event(self, chat: str) -> Event | None:
        return self._db.events.first(
            """id = (SELECT max(id) FROM (
                SELECT max(id) AS id FROM events WHERE chat = ?1 AND kind = 'message'
                UNION SELECT max(id) FROM events WHERE chat = ?1 AND kind = 'tap'))""",
            chat,
        )

    def _record(self, event: Event, envelope: Envelope, outcome: Outcome) -> None:
        for message_id in outcome.message_ids:
            self.remember(envelope.chat, message_id, event.id)
        if outcome.status != "held":
            if outcome.status != "sent":
                log.warning("A message to %s was %s: %s", event.chat, outcome.status, outcome.why)
            self._db.events.update(event, state="done")
            return
        due = None
        if outcome.retry_in is not None and (event.attempts < MAX_TRIES or envelope.urgent):
            due = time.time() + min(max(outcome.retry_in, 2**event.attempts / 2), 1800)
        sent = replace(envelope, message=replace(envelope.message, sent_parts=outcome.sent_parts))
        self._db.events.update(event, attempts=min(event.attempts + 1, 30), due=due, envelope=sent)
