"""The SDK's client, with every way that a request can fail turned into one `Fault`."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from functools import cached_property
from typing import Any
from urllib.parse import quote

import aiohttp
import msgspec
from linebot.v3.messaging import ApiException, AsyncApiClient, AsyncMessagingApi, Configuration

from adapters.downloads import check_size, read_body
from bot.chat import Attachment, Chat, Problem
from bot.settings import Settings

TIMEOUT = aiohttp.ClientTimeout(total=15, sock_connect=5)
DOWNLOAD_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=5)
PREPARING_WAITS = (1.0, 2.0, 4.0, 8.0)  # Seconds between asks for audio that is not ready yet.
UNREACHABLE, UNANSWERED = 0, -1  # In place of an HTTP status: never sent; may have arrived.

log = logging.getLogger(__name__)


class _Sent(msgspec.Struct):
    id: str


class _Refusal(msgspec.Struct, rename="camel"):
    message: str = ""
    sent_messages: list[_Sent] = []


class Fault(Exception):
    def __init__(self, status: int, body: str = "", retry_after: str = "") -> None:
        super().__init__(
            {UNREACHABLE: "no connection", UNANSWERED: "no answer"}.get(status, f"HTTP {status}")
        )
        try:
            refusal = msgspec.json.decode(body, type=_Refusal)
        except msgspec.DecodeError:
            refusal = _Refusal()
        self.status, self.reason = status, refusal.message.lower()
        self.sent_ids = [sent.id for sent in refusal.sent_messages]
        self.retry_after = float(retry_after) if retry_after.isdecimal() else None


class Api:
    def __init__(self, settings: Settings) -> None:
        self.last_contact: float | None = None
        self._host = settings.line_api_url.rstrip("/")
        self._token = settings.line_channel_access_token
        self._outage = ""

    @cached_property
    def _sdk(self) -> Any:
        """Made on first use, because the SDK's session needs a running loop."""
        configuration = Configuration(host=self._host or None, access_token=self._token)
        configuration.connection_pool_maxsize = 0  # No limit; the default is five per core.
        return AsyncMessagingApi(AsyncApiClient(configuration))

    async def close(self) -> None:
        if sdk := vars(self).pop("_sdk", None):
            await sdk.api_client.close()

    async def call(self, method: str, *arguments: object) -> Any:
        """Call a method of the SDK's `AsyncMessagingApi`."""
        return await self._watch(getattr(self._sdk, method)(*arguments, _request_timeout=TIMEOUT))

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        check_size(attachment.size, limit)
        for wait in (0, *PREPARING_WAITS):
            await asyncio.sleep(wait)
            try:
                data: bytes | None = await self._watch(self._content(attachment.ref, limit))
            except Fault:
                break
            if data is not None:
                return data
        raise Problem("file.unavailable")

    async def _content(self, message_id: str, limit: int) -> bytes | None:
        """None while LINE prepares it. Streamed, as the SDK's own call reads any size whole."""
        client, host = self._sdk.api_client, self._host or "https://api-data.line.me"
        response = await client.rest_client.get_request(
            f"{host}/v2/bot/message/{quote(message_id, safe='')}/content",
            headers=dict(client.default_headers),
            _preload_content=False,
            _request_timeout=DOWNLOAD_TIMEOUT,
        )
        async with response:
            if response.status == 202:
                return None
            if response.status != 200:
                raise Fault(response.status)
            return await read_body(response, limit)

    async def _watch(self, request: Awaitable[Any]) -> Any:
        try:
            result = await request
        except ApiException as error:
            fault = Fault(error.status, error.body or "", error.headers.get("Retry-After", ""))
        except aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError:
            fault = Fault(UNREACHABLE)
        except aiohttp.ClientError, TimeoutError, ValueError:  # The last: an unreadable answer.
            fault = Fault(UNANSWERED)
        else:
            self.last_contact, self._outage = time.time(), ""
            return result
        outage = fault.status in (UNREACHABLE, UNANSWERED, 401) or fault.status >= 500
        if outage and self._outage != str(fault):
            self._outage = str(fault)
            log.warning("LINE is failing: %s.", fault)
        raise fault


def kind(chat: Chat) -> str:
    """LINE has two kinds of group chat, each with its own endpoints."""
    return "room" if chat.id.startswith("R") else "group"
