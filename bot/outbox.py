"""Messages from Heedful are stored first, then delivered in order.

A send that timed out may have arrived, and is not repeated. One that a kill cut short is sent
again: a rare duplicate is better than a lost answer.
"""

import logging
import time
import uuid
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from bot.chat import Chat, Delivery, Outcome, Outgoing, Platform
from bot.db import Store
from bot.locales import say
from bot.people import People
from bot.records import WAITING, Envelope, Event

MAX_TRIES = 12  # After these, a message waits for the chat's next event.
LONGEST_WAIT = 1800  # Seconds.
type Letter = tuple[Event, Envelope]
log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, db: Store, people: People, platforms: Mapping[str, Platform]) -> None:
        self._db, self._people, self._platforms = db, people, platforms
        self._unrecorded: list[tuple[Letter, Outcome]] = []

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
        sql = f"""SELECT chat FROM events WHERE {WAITING} AND due IS NOT NULL
                  AND platform IN (SELECT value FROM json_each(?2))
                  GROUP BY chat HAVING max(due) NOT BETWEEN ?1 AND ?1 + 3600"""
        return [chat for (chat,) in self._db.run(sql, time.time(), list(self._platforms))]

    async def flush(self, chat: str, cause: Event | None = None) -> None:
        """Deliver what is waiting. What is quiet goes only when an event is being answered."""
        self._record_outcomes()
        if not (letters := self._waiting(chat, with_quiet=bool(cause))):
            return
        delivery = self._delivery(letters, cause)
        try:
            outcomes = await self._platforms[delivery.chat.platform].deliver(delivery)
        except Exception as error:  # Tried again, it would block this chat for ever.
            log.exception("Delivering to %s failed.", chat)
            outcomes = [Outcome("refused", why=type(error).__name__)] * len(letters)
        self._unrecorded += zip(letters, outcomes, strict=True)
        self._record_outcomes()

    def remember(self, chat: Chat, message_id: str, event: int) -> None:
        if message_id:
            sql = "INSERT OR REPLACE INTO messages VALUES (?, ?)"
            self._db.run(sql, f"{chat.platform}:{chat.id}:{message_id}", event)

    def find(self, chat: Chat, message_id: str) -> Event | None:
        """The event behind a platform's message, whoever sent it."""
        clause = "id = (SELECT event FROM messages WHERE id = ?)"
        key = f"{chat.platform}:{chat.id}:{message_id}"
        return self._db.events.first(clause, key) if message_id else None

    def _waiting(self, chat: str, *, with_quiet: bool) -> list[Letter]:
        """Answers go ahead of whatever was not asked for. A revoked chat's messages are dropped."""
        clause = f"{WAITING} AND chat = ? AND (? OR due IS NOT NULL) ORDER BY id"
        letters = []
        for event in self._db.events.where(clause, chat, with_quiet):
            envelope = event.envelope
            if envelope and (not event.space or self._people.may_reach(envelope.chat, event.space)):
                letters.append((event, envelope))
            else:
                self._db.events.update(event, state="done", text="")
        return sorted(letters, key=lambda letter: not letter[1].cause)

    def _delivery(self, letters: list[Letter], cause: Event | None) -> Delivery:
        _, first = letters[0]
        cause = cause or self._db.events.get(first.cause)
        batch = [(event.id, event.at, envelope.message.sent_parts) for event, envelope in letters]
        return Delivery(
            chat=first.chat,
            messages=[replace(envelope.message, text=event.text) for event, envelope in letters],
            key=str(uuid.uuid5(uuid.NAMESPACE_OID, repr(batch))),
            language=first.language,
            cause=cause.said if cause else None,
            urgent=any(envelope.urgent for _, envelope in letters),
        )

    def _record_outcomes(self) -> None:
        """They stay in memory while the disk is full, so that nothing is sent over and over."""
        if self._unrecorded:
            with self._db.transaction():
                for (event, envelope), outcome in self._unrecorded:
                    for message_id in outcome.message_ids:
                        self.remember(envelope.chat, message_id, event.id)
                    record = self._hold if outcome.status == "held" else self._close
                    record(event, envelope, outcome)
            self._unrecorded.clear()

    def _close(self, event: Event, envelope: Envelope, outcome: Outcome) -> None:
        self._db.events.update(event, state="done")
        if envelope.message.secret:
            self._db.events.update(event, text="")
        if outcome.status != "sent":
            log.warning("A message to %s was %s: %s", event.chat, outcome.status, outcome.why)
        if outcome.status == "refused" and envelope.message.role in ("reply", "draft"):
            notice = Outgoing(say(envelope.language, "chat.undelivered", detail=outcome.why))
            self.put([replace(envelope, message=notice)], event.space)

    def _hold(self, event: Event, envelope: Envelope, outcome: Outcome) -> None:
        due = None
        if outcome.retry_in is not None and (event.attempts < MAX_TRIES or envelope.urgent):
            due = time.time() + min(max(outcome.retry_in, 2**event.attempts / 2), LONGEST_WAIT)
        rest = replace(envelope, message=replace(envelope.message, sent_parts=outcome.sent_parts))
        self._db.events.update(event, attempts=min(event.attempts + 1, 30), due=due, envelope=rest)
