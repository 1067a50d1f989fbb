"""Slack as the core sees it."""

import asyncio
import logging
from contextlib import AbstractAsyncContextManager

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import SignatureVerifier

from adapters.slack import files, socket_mode
from adapters.slack.client import BAD_TOKEN, Client, Failure, Json
from adapters.slack.directory import Directory
from adapters.slack.previewing import Previews
from adapters.slack.receiving import bolt_app
from adapters.slack.sending import Sender
from adapters.slack.translating import NAME, words
from bot.chat import Attachment, Chat, Delivery, Host, Incoming, Outcome, Preview, Problem
from bot.locales import plain
from bot.settings import Settings

log = logging.getLogger(__name__)

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 30.0
CHECK_EVERY = 60.0  # Over HTTP nothing else shows that a quiet workspace can still be reached.


class SlackPlatform:
    name = NAME

    def __init__(self, settings: Settings) -> None:
        self._settings, self._client = settings, Client(settings)
        self._directory = Directory(self._client)
        self._previews = Previews(self._client, self._directory)
        self._app: AsyncApp | None = None

    @property
    def last_contact(self) -> float | None:
        return self._client.last_contact

    @last_contact.setter
    def last_contact(self, when: float | None) -> None:
        self._client.last_contact = when

    async def run(self, host: Host) -> None:
        if not (self._settings.slack_app_token or self._settings.slack_signing_secret):
            raise Problem("slack.no_transport")
        pause = FIRST_PAUSE
        while True:
            contact = self.last_contact
            try:
                await self._receive(host)
            except Failure as failure:
                if failure.why in BAD_TOKEN:
                    raise Problem("slack.bad_token") from None
                pause = FIRST_PAUSE if self.last_contact != contact else pause
                if pause == FIRST_PAUSE:
                    log.warning("%s", plain("en", "slack.unreachable", why=failure.why))
                await asyncio.sleep(failure.retry_in if failure.why == "ratelimited" else pause)
                pause = min(pause * 2, LONGEST_PAUSE)

    async def webhook(self, request: web.Request) -> web.Response:
        if not (secret := self._settings.slack_signing_secret):
            return web.Response(status=404)
        if not SignatureVerifier(secret).is_valid_request(await request.read(), request.headers):
            return web.Response(status=401)
        if not self._app:
            return web.Response(status=503)
        self._client.heard()
        response = await self._app.async_dispatch(await to_bolt_request(request))
        return await to_aiohttp_response(response)

    async def close(self) -> None:
        self._previews.close()
        await self._client.close()

    def working(self, cause: Incoming, language: str) -> AbstractAsyncContextManager[Preview]:
        return self._previews.show(cause)

    async def deliver(self, delivery: Delivery) -> list[Outcome]:
        return await Sender(self._client, self._directory, self._previews, delivery).deliver()

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        return await files.download(self._client, attachment, limit)

    async def thread_opening(self, chat: Chat) -> str:
        if not chat.thread:
            return ""
        try:
            channel = await self._directory.channel(chat)
            found = await self._client.conversations_replies(
                channel=channel, ts=chat.thread, limit=1
            )
        except Failure:
            return ""
        return "".join(_whole_text(parent) for parent in found["messages"][:1])

    async def _receive(self, host: Host) -> None:
        me = await self._client.auth_test()
        self._app = self._app or bolt_app(self._client, self._directory, host, me)
        if self._settings.slack_app_token:
            await socket_mode.listen(self._client, self._app, self._settings.slack_app_token)
        else:
            self._client.heard()
            await asyncio.sleep(CHECK_EVERY)


def _whole_text(message: Json) -> str:
    """An app's `text` is only its notification; what people see is in its blocks."""
    shown = [message.get("blocks"), message.get("attachments")] if message.get("bot_id") else []
    return _text_in(shown).strip() or words(message.get("text", ""))


def _text_in(node: object) -> str:
    if isinstance(node, list):
        return "".join(map(_text_in, node))
    if not isinstance(node, dict) or node.get("type") == "actions":
        return node if isinstance(node, str) else ""
    text = _text_in([node.get(key) for key in ("text", "fields", "elements", "blocks")])
    return text if node.get("type") in ("text", "link") else text.rstrip("\n") + "\n"
