"""Where events come in. They are stored first; then chats run side by side, each in order."""

import asyncio
import logging
import sqlite3
import time
from contextlib import nullcontext

from msgspec.structs import replace

from bot import access, commands, conversation
from bot.chat import Chat, Incoming, Outgoing, Problem
from bot.core import Core
from bot.learning.detector import detect
from bot.records import Event
from bot.scene import Scene

MAX_ATTEMPTS = 3
FRAGMENT_WAIT = 2.0  # Seconds for the rest of an album or a split paste to arrive.
_PENDING = "state != 'done' AND state = 'pending'"  # The first half selects the partial index.
log = logging.getLogger(__name__)


class Inbox:
    """The `Host` that adapters talk to."""

    def __init__(self, core: Core) -> None:
        self._core, self._db = core, core.db
        self._door = access.Door(core)
        self._workers: dict[str, asyncio.Task[None]] = {}
        self._arrival = asyncio.Event()
        self._closing = False

    def receive(self, *events: Incoming) -> None:
        with self._db.transaction(durable=True):
            fresh = [said for said in events if self._store(said)]
        self._arrival.set()
        for said in fresh:
            self._interrupt(said)
            self._wake(said.chat.key)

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
        sql = f"SELECT DISTINCT chat, platform FROM events WHERE {_PENDING}"
        pending = [
            chat for chat, name in self._db.run(sql).fetchall() if name in self._core.platforms
        ]
        for chat in (*pending, *self._core.outbox.due()):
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

    def _store(self, said: Incoming) -> bool:
        redact = self._core.redact
        event = Event(
            key=f"{said.chat.platform}:{said.key}",
            kind=said.kind,
            state="pending",
            at=said.at,
            platform=said.chat.platform,
            chat=said.chat.key,
            text=redact(said.text[: conversation.MAX_MESSAGE + 1]),
            incoming=replace(
                said, text="", typed=redact(said.typed), quoted_text=redact(said.quoted_text)
            ),
        )
        fresh = self._db.events.add(event)
        if fresh and said.kind == "message":
            self._core.outbox.remember(said.chat, said.message_id, event.id)
        return fresh

    def _interrupt(self, said: Incoming) -> None:
        """A redo or /stop cannot wait its turn behind the reply that it cancels."""
        sender, reply = self._core.answering.get(said.chat.key, (None, None))
        if reply and sender == said.sender and said.kind == "message" and said.to != "other":
            signal = None if said.forwarded or said.quoted_id else detect(said.text)
            is_redo = signal and signal.kind == "redo" and said.to != "room"
            if is_redo or commands.name_in(said.text) in ("stop", "redo"):
                reply.cancel()

    def _wake(self, chat: str) -> None:
        if chat not in self._workers and not self._closing:
            self._workers[chat] = asyncio.create_task(self._work(chat))

    async def _work(self, chat: str) -> None:
        try:
            if not self._next(chat):
                await self._core.outbox.flush(chat, everything=False)
            while not self._closing and (event := self._next(chat)):
                if await self._attempt(event):
                    await self._core.outbox.flush(chat, everything=True)
        except sqlite3.Error as error:  # A full disk, say. `resume` comes back to it.
            log.error("state.db cannot be written: %s", error)
        finally:
            del self._workers[chat]

    def _next(self, chat: str, after: int = 0) -> Event | None:
        return self._db.events.first(f"{_PENDING} AND chat = ? AND id > ? ORDER BY id", chat, after)

    async def _attempt(self, event: Event) -> bool:
        """Whether the event was meant for Heedful. The attempt counts even in a crash."""
        self._db.events.update(event, attempts=event.attempts + 1)
        try:
            if event.attempts > MAX_ATTEMPTS:
                self._door.set_aside(event)
                return True
            await self._gather_fragments(event)
            return await self._handle(event)
        except (asyncio.CancelledError, sqlite3.OperationalError):  # Not this event's fault.
            self._db.events.update(event, attempts=event.attempts - 1)
            raise
        except Exception:
            log.exception("Event %s failed on attempt %s.", event.id, event.attempts)
            return False

    async def _handle(self, event: Event) -> bool:
        scene, admitted = self._door.admit(event)
        if admitted:
            await self._converse(scene)
        spoke = admitted or bool(scene.said)
        with self._db.transaction():
            conversation.file_away(scene)
            self._db.events.update(event, state="done")
        return spoke

    async def _converse(self, scene: Scene) -> None:
        assert scene.event
        said, platform = scene.event.said, self._core.platforms[scene.chat.platform]
        visible = said.kind in ("message", "tap") and scene.event.kind != "task"
        async with platform.working(said, scene.language) if visible else nullcontext() as preview:
            scene.preview = preview
            try:
                await conversation.handle(scene)
            except Problem as problem:
                scene.tell_problem(problem)

    async def _gather_fragments(self, event: Event) -> None:
        """Fold the rest of an album or a split paste into its first message."""
        while event.said.fragment and (more := await self._following(event)):
            said, rest = event.said, more.said
            if (rest.kind, rest.sender) != ("message", said.sender) or more.at - event.at > 30:
                return
            whole = replace(
                said,
                text="",
                attachments=said.attachments + rest.attachments,
                fragment=rest.fragment,
                to="me" if rest.to == "me" else said.to,
            )
            with self._db.transaction():
                text = "\n".join(filter(None, (event.text, more.text)))
                self._db.events.update(event, text=text, incoming=whole)
                self._db.events.update(more, state="done", text="")

    async def _following(self, event: Event) -> Event | None:
        deadline = time.monotonic() + FRAGMENT_WAIT
        while not (more := self._next(event.chat, event.id)):
            self._arrival.clear()
            try:
                await asyncio.wait_for(self._arrival.wait(), deadline - time.monotonic())
            except TimeoutError:
                break
        return more
