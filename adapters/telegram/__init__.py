"""Telegram, by long polling."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any

import aiohttp
from telegram import BotCommandScopeChat
from telegram.error import TelegramError

from adapters.downloads import check_size, read_body, too_large
from adapters.telegram.client import ANSWER_TIMEOUT, Client
from adapters.telegram.previewing import Previews
from adapters.telegram.receiving import Receiver
from adapters.telegram.sending import Floods, Sender
from adapters.telegram.translating import NAME, moved
from bot.chat import Attachment, Chat, Delivery, Host, Incoming, Outcome, Preview, Problem
from bot.settings import Settings

MAX_DOWNLOAD = 20 * 2**20  # Telegram hands no larger file to a bot.


class TelegramPlatform:
    name = NAME

    def __init__(self, settings: Settings) -> None:
        self._client, self._floods = Client(settings), Floods()
        self._previews = Previews(self._client, self._floods)
        self._host: Host | None = None
        self._tasks: set[asyncio.Task[object]] = set()
        self._menus: dict[str, str] = {}  # A private chat -> the language of its own menu.
        self._menus_published = False
        self.last_contact: float | None = None

    async def run(self, host: Host) -> None:
        self._host = host
        await Receiver(self._client, host, self._background, self._heard).run()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._client.shutdown()

    def working(self, cause: Incoming, language: str) -> AbstractAsyncContextManager[Preview]:
        return self._previews.show(cause.chat)

    async def deliver(self, delivery: Delivery) -> list[Outcome]:
        outcomes = await Sender(self._client, self._floods, delivery, self._moved).deliver()
        self._match_menu(delivery.chat, delivery.language)
        return outcomes

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        limit = min(limit, MAX_DOWNLOAD)
        check_size(attachment.size, limit)
        timeout = aiohttp.ClientTimeout(total=300, sock_read=ANSWER_TIMEOUT)
        try:
            address = (await self._client.get_file(attachment.ref)).file_path or ""
            async with self._client.sending.session.get(address, timeout=timeout) as response:
                response.raise_for_status()
                return await read_body(response, limit)
        except (TelegramError, aiohttp.ClientError, TimeoutError) as error:
            is_large = "too big" in str(error)
            raise too_large(limit) if is_large else Problem("file.unavailable") from None

    async def thread_opening(self, chat: Chat) -> str:
        return ""  # A topic hangs from no message.

    def _heard(self) -> None:
        self.last_contact = time.time()
        if self._host and not self._menus_published:
            self._menus_published = True
            for code, language in (("", "en"), ("zh", "zh-Hant")):
                menu = self._host.menu(language)
                self._background(self._client.set_my_commands(menu, language_code=code or None))

    def _match_menu(self, chat: Chat, language: str) -> None:
        """Language codes cannot tell the two scripts apart, but a chat's own menu can."""
        if self._host and chat.direct and self._menus.get(chat.id, "en") != language:
            self._menus[chat.id] = language
            menu = self._host.menu(language)
            self._background(self._client.set_my_commands(menu, BotCommandScopeChat(chat.id)))

    def _moved(self, old: str, new: str) -> None:
        if self._host:
            self._host.receive(moved(old, new))

    def _background(self, call: Coroutine[Any, Any, object]) -> None:
        """Make a call that nothing waits for, and whose failure costs only a nicety."""
        task = asyncio.create_task(call)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[object]) -> None:
        self._tasks.discard(task)
        with suppress(TelegramError, asyncio.CancelledError):
            task.result()
