"""What shows while an answer is written: a streamed draft in a private chat, else typing."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count

from telegram.error import RetryAfter, TelegramError

from adapters.telegram.client import Client
from adapters.telegram.rendering import render
from adapters.telegram.sending import Floods
from bot.chat import Chat, Preview

DELAY = 0.3  # A quicker answer costs no extra request.
INTERVAL = 1.0
RENEW = 4.0  # Typing lapses after five seconds.
PER_SECOND = 15  # Over all chats: half of Telegram's allowance, so that answers keep the rest.


class Previews:
    """Telegram discards a draft by itself, so only delivered text ever stays in the chat."""

    def __init__(self, client: Client, floods: Floods) -> None:
        self._client, self._floods = client, floods
        self._texts: dict[int, str] = {}  # Draft id -> the reply so far.
        self._ids = count(1)

    @asynccontextmanager
    async def show(self, chat: Chat) -> AsyncIterator[Preview]:
        draft, delay = next(self._ids), DELAY + len(self._texts) / PER_SECOND
        self._texts[draft] = ""
        task = asyncio.create_task(self._keep_showing(chat, draft, delay))

        def preview(text: str) -> None:
            if not task.done():
                self._texts[draft] = text

        try:
            yield preview
        finally:
            task.cancel()
            task.add_done_callback(lambda _: self._texts.pop(draft))

    async def _keep_showing(self, chat: Chat, draft: int, delay: float) -> None:
        await asyncio.sleep(delay)
        streaming, shown, renew_at = chat.direct, "", 0.0
        while True:
            text = self._texts[draft] if streaming else ""
            if (text != shown or time.monotonic() >= renew_at) and not self._floods.wait(chat.id):
                shown, renew_at = text, time.monotonic() + RENEW
                try:
                    await self._send(chat, draft, text)
                except RetryAfter as flood:
                    self._floods.note(chat.id, flood)
                except TelegramError:
                    streaming = streaming and not text
            await asyncio.sleep(max(INTERVAL, len(self._texts) / PER_SECOND))

    async def _send(self, chat: Chat, draft: int, text: str) -> None:
        thread = int(chat.thread) if chat.thread else None
        if parts := render(text):
            last = parts[-1]
            await self._client.send_message_draft(
                int(chat.id), draft, last.text, thread, entities=last.entities or None
            )
        else:
            await self._client.send_chat_action(chat.id, "typing", message_thread_id=thread)
