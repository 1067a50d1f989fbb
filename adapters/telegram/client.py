"""python-telegram-bot over aiohttp, with failures that say whether a request may have arrived."""

import logging
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from telegram import Bot
from telegram.error import NetworkError, RetryAfter, TimedOut
from telegram.request import BaseRequest, RequestData

from bot.settings import Settings

CONNECT_TIMEOUT = 10.0
ANSWER_TIMEOUT = 20.0
UPDATES = ("message", "edited_message", "callback_query", "message_reaction")

logging.getLogger("telegram").setLevel(logging.INFO)  # Its debug lines hold the token and texts.


class Transport(BaseRequest):
    """Raises `TimedOut` if a request may have arrived, and plain `NetworkError` if it has not.

    Errors name only the kind of fault, because every address contains the token.
    """

    def __init__(self, address: str) -> None:
        url = urlsplit(address)
        self._proxy = None if proxy_bypass(url.netloc) else getproxies().get(url.scheme)
        self._session: aiohttp.ClientSession | None = None

    @property
    def session(self) -> aiohttp.ClientSession:
        self._session = self._session or aiohttp.ClientSession(proxy=self._proxy)
        return self._session

    @property
    def read_timeout(self) -> float:
        return ANSWER_TIMEOUT

    async def initialize(self) -> None:
        """The session opens on first use, and again after a shutdown."""

    async def shutdown(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: object = None,
        write_timeout: object = None,
        connect_timeout: object = None,
        pool_timeout: object = None,
    ) -> tuple[int, bytes]:
        wait = read_timeout if isinstance(read_timeout, float) else ANSWER_TIMEOUT
        timeout = aiohttp.ClientTimeout(total=CONNECT_TIMEOUT + wait, connect=CONNECT_TIMEOUT)
        form = request_data and _form(request_data)
        try:
            async with self.session.request(method, url, data=form, timeout=timeout) as response:
                body = await response.read()
        except (
            aiohttp.ClientConnectorError,
            aiohttp.ClientHttpProxyError,
            aiohttp.ConnectionTimeoutError,
        ) as error:
            raise NetworkError(f"no connection ({type(error).__name__})") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise TimedOut(f"no answer ({type(error).__name__})") from None
        if response.content_type != "application/json" or response.status >= 500:
            fault = TimedOut if response.ok or response.status == 504 else NetworkError
            raise fault(f"no usable answer (HTTP {response.status})")
        return response.status, body


class Client(Bot):
    def __init__(self, settings: Settings) -> None:
        root = settings.telegram_api_url.rstrip("/")
        sending, polling = Transport(root), Transport(root)
        token = settings.telegram_bot_token
        super().__init__(token, f"{root}/bot", f"{root}/file/bot", sending, polling)
        with self._unfrozen():
            self.sending, self.polling = sending, polling

    async def get_updates_unparsed(self, offset: int | None, timeout: int) -> list[dict[str, Any]]:
        """`get_updates` fails a whole batch for one update that it cannot parse, and logs it."""
        data = {"offset": offset, "timeout": timeout, "allowed_updates": UPDATES}
        return list(await self._post("getUpdates", data, read_timeout=timeout + ANSWER_TIMEOUT))

    async def shutdown(self) -> None:
        await self.sending.shutdown()
        await self.polling.shutdown()


def seconds(flood: RetryAfter) -> float:
    return flood._retry_after.total_seconds()  # The public property warns of a coming change.


def _form(data: RequestData) -> aiohttp.FormData:
    form = aiohttp.FormData(data.json_parameters, quote_fields=False)
    for field, (name, content, media_type) in data.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=media_type)
    return form
