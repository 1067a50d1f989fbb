"""Where events come in. They are stored first; then chats run side by side, each in order."""

import asyncio
import logging
import sqlite3
from contextlib import AbstractAsyncContextManager, nullcontext

from msgspec.structs import replace

from bot import access, commands, conversation, fragments, strangers
from bot.chat import Chat, Incoming, Outgoing, Problem
from bot.core import Core
from bot.learning.detector import detect
from bot.memory import revisions
from bot.records import PENDING, Event
from bot.scene import Scene

MAX_ATTEMPTS = 3
log = logging.getLogger(__name__)


class Inbox:
    """The `Host` that adapters talk to."""

    def __init__(self, core: Core) -> None:
        self._core, self._db = core, core.db
        self._door = access.Door(core)
        self._workers: dict[str, asyncio.Task[None]] = {}
        self._arrival = asyncio.Event()
        self._last_attempt = asyncio.Lock()
        self._closing = False
        self._storage_fault = ""

    def receive(self, *events: Incoming) -> None:
        try:
            with self._db.transaction(durable=True):
                fresh = list(filter(None, map(self._store, events)))
        except sqlite3.Error as error:
            self.report_storage(error)
            raise
        self._arrival.set()
        for event in fresh:
            self._interrupt(event)
            self._wake(event.chat)

    def language(self, platform: str, sender: str) -> str:
        scene = self._door.home_of(platform, sender)
        return scene.language if scene else "en"

    def menu(self, language: str) -> list[tuple[str, str]]:
        return commands.menu(language)

    async def overview(self, platform: str, sender: str) -> list[Outgoing]:
        scene = self._door.home_of(platform, sender)
        return await commands.overview(scene) if scene else []

    async def settled(self, chat: Chat) -> None:
        while worker := self._workers.get(chat.key):
            await asyncio.wait([worker])

    def resume(self) -> None:
        """Take up what a restart, a job or another process left for this one's platforms."""
        sql = f"SELECT DISTINCT chat, platform FROM events WHERE {PENDING}"
        for chat, platform in self._db.run(sql).fetchall():
            if platform in self._core.platforms:
                self._wake(chat)
        for chat in self._core.outbox.due():
            self._wake(chat)

    async def idle(self) -> None:
        while busy := [*self._workers.values(), *self._core.background]:
            await asyncio.wait(busy)

    async def drain(self, seconds: float) -> None:
        """Finish the answers that are under way. The rest are stored for the next start."""
        self._closing = True
        if workers := list(self._workers.values()):
            await asyncio.wait(workers, timeout=seconds)
            for worker in workers:
                worker.cancel()
            await asyncio.wait(workers)

    def _store(self, received: Incoming) -> Event | None:
        """None for a redelivery, and for a stranger's event that needs no answer."""
        if not (said := strangers.screen(self._core, received)):
            return None
        redact, most = self._core.redact, conversation.MAX_MESSAGE
        is_too_long = len(said.text) > most  # It must stay so, however much is redacted.
        typed, quoted = redact(said.typed), redact(said.quoted_text)
        files = tuple(replace(file, name=redact(file.name)) for file in said.attachments)
        event = Event(
            key=f"{said.chat.platform}:{said.key}",
            kind=said.kind,
            state="pending",
            at=said.at,
            platform=said.chat.platform,
            chat=said.chat.key,
            text=redact(said.text[:most]).ljust(most + 1 if is_too_long else 0),
            incoming=replace(said, text="", typed=typed, quoted_text=quoted, attachments=files),
        )
        if not self._db.events.add(event):
            return None
        if said.kind == "message":
            self._core.outbox.remember(said.chat, said.message_id, event.id)
        return event

    def _interrupt(self, event: Event) -> None:
        """A redo or /stop cannot wait its turn behind the reply that it cancels."""
        said = event.said
        sender, reply = self._core.answering.get(event.chat, (None, None))
        is_typed_to_us = said.kind == "message" and said.to in ("me", "thread")
        if not (reply and sender == said.sender and is_typed_to_us) or said.forwarded:
            return
        command = commands.name_in(said.text)
        if command == "stop" or self._redoes_reply_in_flight(event, command):
            reply.cancel()

    def _redoes_reply_in_flight(self, event: Event, command: str) -> bool:
        """Not if it quotes another reply, or they have asked something else since."""
        signal, said = detect(event.text), event.said
        if said.quoted_id or not (command == "redo" or (signal and signal.kind == "redo")):
            return False
        ahead = self._db.events.where(f"{PENDING} AND chat = ? AND id < ?", event.chat, event.id)
        return sum(e.kind == "message" and e.said.sender == said.sender for e in ahead) <= 1

    def _wake(self, chat: str) -> None:
        if chat not in self._workers and not self._closing:
            self._workers[chat] = asyncio.create_task(self._work(chat))

    async def _work(self, chat: str) -> None:
        try:
            if not self._next(chat):
                await self._core.outbox.flush(chat)
            while not self._closing and (event := self._next(chat)):
                async with self._company_for(event):
                    spoke = await self._attempt(event)
                if spoke:
                    await self._core.outbox.flush(chat, event)
            self._storage_fault = ""
        except sqlite3.Error as error:  # A full disk, say. `resume` comes back to it.
            self.report_storage(error)
        finally:
            del self._workers[chat]

    def _company_for(self, event: Event) -> AbstractAsyncContextManager[None]:
        """Last attempts take turns, so a message that kills the process sinks no other."""
        return self._last_attempt if event.attempts == MAX_ATTEMPTS - 1 else nullcontext()

    def report_storage(self, error: sqlite3.Error) -> None:
        """Once, however many messages and jobs run into it. A bug of ours keeps its trace."""
        if str(error) != self._storage_fault:
            is_bad_sql = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
            message = "state.db cannot be written, so messages wait: %s"
            log.error(message, error, exc_info=error if is_bad_sql else None)
        self._storage_fault = str(error)

    def _next(self, chat: str) -> Event | None:
        return self._db.events.first(f"{PENDING} AND chat = ? ORDER BY id", chat)

    async def _attempt(self, event: Event) -> bool:
        """Whether the event was meant for Heedful. The attempt counts even in a crash."""
        if event.attempts >= MAX_ATTEMPTS:
            self._door.set_aside(event)
            return True
        self._db.events.update(event, attempts=event.attempts + 1)
        try:
            revisions.take_edits(self._core, event)
            await fragments.gather(self._core, event, self._arrival)
            return await self._handle(event)
        except asyncio.CancelledError:  # Shutting down is not this event's fault.
            self._db.events.update(event, attempts=event.attempts - 1)
            raise
        except sqlite3.OperationalError:
            raise
        except Exception:
            log.exception("Event %s failed on attempt %s.", event.id, event.attempts)
            return False

    async def _handle(self, event: Event) -> bool:
        scene, admitted = self._door.admit(event)
        if revisions.was_unsent(scene, event):
            admitted = False
        if admitted:
            await self._converse(scene)
        spoke = admitted or bool(scene.said) or event.state == "done"
        with self._db.transaction():
            conversation.file_away(scene)
            self._db.events.update(event, state="done")
        return spoke

    async def _converse(self, scene: Scene) -> None:
        assert scene.event
        said, platform = scene.event.said, self._core.platforms[scene.chat.platform]
        visible = scene.event.kind in ("message", "tap")
        async with platform.working(said, scene.language) if visible else nullcontext() as preview:
            scene.preview = preview
            try:
                await conversation.handle(scene)
            except Problem as problem:
                scene.tell_problem(problem)
