"""LINE as the core sees it."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiohttp import web
from linebot.v3.messaging import ShowLoadingAnimationRequest

from adapters.line.api import Api, Fault
from adapters.line.diagnosis import keep_registered
from adapters.line.events import Event, is_signed, parse, translate
from adapters.line.names import Names
from adapters.line.sending import Sender
from bot.chat import Attachment, Chat, Delivery, Host, Incoming, Outcome, Preview, Problem
from bot.settings import Settings

LOADING_AFTER = 0.3  # Seconds. A quicker answer needs no animation.
LAST_CALL = 5.0  # With this long left, a token is spent on a button.
WATCH_EVERY = 1.0
CHECK_EVERY, RECHECK_AFTER = 300.0, 15.0

log = logging.getLogger(__name__)


class LinePlatform:
    name = "line"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._api = Api(settings)
        self._sender, self._names = Sender(self._api), Names(self._api)
        self._host: Host | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._warned_of_signature = False

    @property
    def last_contact(self) -> float | None:
        return self._api.last_contact

    @last_contact.setter
    def last_contact(self, when: float | None) -> None:
        self._api.last_contact = when

    async def run(self, host: Host) -> None:
        # With an empty secret, anyone could sign a webhook.
        if not (self._settings.line_channel_secret and self._settings.line_channel_access_token):
            raise Problem("line.incomplete")
        self._host = host
        registered = not self._settings.public_url
        try:
            while True:
                try:
                    await self._api.call("get_bot_info")
                    if not registered:
                        await keep_registered(self._api, self._settings)
                        registered = True
                except Fault as fault:
                    if fault.status == 401:
                        raise Problem("line.bad_token") from None
                    await asyncio.sleep(RECHECK_AFTER)
                else:
                    await asyncio.sleep(CHECK_EVERY)
        finally:
            self._host = None

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._api.close()

    async def webhook(self, request: web.Request) -> web.Response:
        body = await request.read()
        if self._host is None:
            return web.Response(status=503, text="Not ready.")
        if not is_signed(body, request.headers, self._settings.line_channel_secret):
            if not self._warned_of_signature:
                log.warning("Refused a LINE webhook's signature. Check LINE_CHANNEL_SECRET.")
            self._warned_of_signature = True
            return web.Response(status=401, text="Bad signature.")
        try:
            events = parse(body)
        except ValueError:
            return web.Response(status=400, text="Not a LINE webhook.")
        try:
            self._accept(events, self._host)
        except sqlite3.Error:
            return web.Response(status=500, text="Not stored.")
        return web.Response()

    @asynccontextmanager
    async def working(self, cause: Incoming, language: str) -> AsyncIterator[Preview]:
        self._sender.tokens[cause.chat.id].add(cause.ticket)
        waiting = self._start(self._keep_company(cause.chat, language))
        try:
            yield lambda text: None  # LINE cannot stream.
        finally:
            waiting.cancel()

    async def deliver(self, delivery: Delivery) -> list[Outcome]:
        return await self._sender.deliver(delivery)

    async def may_push(self, chat: Chat) -> bool:
        """Whether the quota would let a reminder through to this chat; False if unknown."""
        try:
            return await self._sender.quota.covers_reminder(chat)
        except Fault:
            return False

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        return await self._api.download(attachment, limit)

    async def thread_opening(self, chat: Chat) -> str:
        return ""  # LINE has no threads.

    def _accept(self, events: list[Event], host: Host) -> None:
        if incoming := [self._names.label(each) for each in translate(events)]:
            host.receive(*incoming)
        self.last_contact, self._warned_of_signature = time.time(), False
        for each in incoming:
            self._sender.tokens[each.chat.id].add(each.ticket)
        # Adding the bot as a friend is an event too, so a first message can have its name.
        for event in events:
            for look_up in self._names.look_ups(event.chat, event.source.user_id):
                self._start(look_up)

    async def _keep_company(self, chat: Chat, language: str) -> None:
        """Animate for each new token, and turn the last one into a button before it dies."""
        tokens = self._sender.tokens[chat.id]
        animated: list[str] | None = None
        await asyncio.sleep(LOADING_AFTER)
        while True:
            newest = tokens.usable()[-1:]
            if 0 < tokens.time_left() <= LAST_CALL:
                # Shielded: if the answer is ready meanwhile, it must learn how this ended.
                await asyncio.shield(self._start(self._sender.offer_fetch(chat, language)))
            elif chat.direct and newest != animated and not tokens.button_waiting:
                animated = newest
                request = ShowLoadingAnimationRequest(chatId=chat.id, loadingSeconds=60)
                with suppress(Fault):
                    await self._api.call("show_loading_animation", request)
            await asyncio.sleep(WATCH_EVERY)

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
