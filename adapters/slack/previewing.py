"""What shows while an answer is written: 👀 on the question, and in a thread a native stream."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from adapters.slack.blocks import inert
from adapters.slack.client import Client, Failure
from adapters.slack.directory import Directory
from bot.chat import Chat, Incoming, Preview

DELAY = 1.0  # A quicker answer costs no extra request.
INTERVAL = 0.7  # For each open stream: a workspace may append 100 times a minute.
PATIENCE = 1.0  # How long an answer waits for its stream to stop.
UNCLAIMED = 10.0  # A stream that no reply has completed by then is deleted.
LONGEST = 11_000  # Characters.


class Stream:
    def __init__(self, client: Client, cause: Incoming) -> None:
        self._client, self._cause = client, cause
        self.channel = self.ts = ""
        self.begun = False
        self.ended, self.stopped = asyncio.Event(), asyncio.Event()
        self._text = self._shown = ""
        self._broken = not cause.chat.thread  # Slack streams only into threads.

    def preview(self, text: str) -> None:
        self._text = text

    async def advance(self) -> None:
        text = inert(self._text[:LONGEST])[:LONGEST]
        chunk = text[len(self._shown) :]
        if self._broken or not chunk.strip() or not text.startswith(self._shown):
            return
        self.begun, self._shown = True, text
        try:
            await (self._append(chunk) if self.ts else self._start(chunk))
        except Failure:
            self._broken = True

    async def stop(self) -> None:
        with suppress(Failure):
            if self.ts:
                await self._client.chat_stopStream(channel=self.channel, ts=self.ts)
        self.stopped.set()

    async def discard(self) -> None:
        await self.stopped.wait()
        if self.ts:
            await self._client.chat_delete(channel=self.channel, ts=self.ts)

    async def _start(self, chunk: str) -> None:
        started = await self._client.chat_startStream(
            channel=self.channel,
            thread_ts=self._cause.chat.thread,
            markdown_text=chunk,
            recipient_user_id=self._cause.sender,
            recipient_team_id=self._cause.ticket.get("team"),
        )
        self.ts = started["ts"]

    async def _append(self, chunk: str) -> None:
        await self._client.chat_appendStream(channel=self.channel, ts=self.ts, markdown_text=chunk)


class Previews:
    """A stream is completed by the reply or deleted, so only delivered text stays in the chat."""

    def __init__(self, client: Client, directory: Directory) -> None:
        self._client, self._directory = client, directory
        self._open: dict[str, Stream] = {}

    @asynccontextmanager
    async def show(self, cause: Incoming) -> AsyncIterator[Preview]:
        key, loop, finished = cause.chat.key, asyncio.get_running_loop(), False
        if key in self._open:
            self._abandon(key, self._open[key])
        stream = self._open[key] = Stream(self._client, cause)
        start = loop.call_later(DELAY, lambda: self._client.background(self._show(cause, stream)))
        try:
            yield stream.preview
            finished = True
        finally:
            start.cancel()
            stream.ended.set()
            if stream.begun and finished:
                loop.call_later(UNCLAIMED, self._abandon, key, stream)
            else:
                self._abandon(key, stream)

    async def take(self, chat: Chat) -> str:
        """Stop the chat's stream and hand over its message, if there is one."""
        if not (stream := self._open.pop(chat.key, None)):
            return ""
        stream.ended.set()
        if stream.begun and not await _within(PATIENCE, stream.stopped):
            self._client.background(stream.discard())
            return ""
        return stream.ts

    def close(self) -> None:
        for key, stream in list(self._open.items()):
            self._abandon(key, stream)

    def _abandon(self, key: str, stream: Stream) -> None:
        if self._open.get(key) is stream:
            del self._open[key]
            stream.ended.set()
            if stream.begun:
                self._client.background(stream.discard())

    async def _show(self, cause: Incoming, stream: Stream) -> None:
        stream.channel = await self._directory.channel(cause.chat)
        if cause.kind == "message" and cause.message_id:
            self._client.background(self._eyes(stream.channel, cause.message_id, stream.ended))
        while not stream.ended.is_set():
            await stream.advance()
            streams = sum(other.begun for other in self._open.values())
            await _within(INTERVAL * max(1, streams), stream.ended)
        await stream.stop()

    async def _eyes(self, channel: str, ts: str, ended: asyncio.Event) -> None:
        with suppress(Failure):
            await self._client.reactions_add(channel=channel, timestamp=ts, name="eyes")
            await ended.wait()
            await self._client.reactions_remove(channel=channel, timestamp=ts, name="eyes")


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
