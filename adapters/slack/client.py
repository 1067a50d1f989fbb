"""The Web API on one connection pool, with failures that say whether a request may have arrived."""

import asyncio
import logging
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, Literal
from urllib.parse import urlsplit
from urllib.request import proxy_bypass

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.locales import plain
from bot.settings import Settings

log = logging.getLogger(__name__)
sdk_log = logging.getLogger("adapters.slack.sdk")
sdk_log.setLevel(logging.ERROR)  # Its lower levels hold people's texts.

CONNECT_TIMEOUT = 10.0
ANSWER_TIMEOUT = 20.0
RETRY_IN = 3.0
LAST_CALLS = 1.0  # Seconds for tidying up, such as deleting a preview, when Heedful stops.
BAD_TOKEN = {"invalid_auth", "not_authed", "account_inactive", "not_allowed_token_type"}
BAD_TOKEN |= {"token_revoked", "token_expired"}
_PASSING = {"ratelimited", "rate_limited", "service_unavailable", "request_timeout"}
_MAYBE_DONE = {"fatal_error", "internal_error"}

type Json = dict[str, Any]


class Failure(Exception):
    """`why` is Slack's error code or the kind of fault; it never holds a token or an address."""

    def __init__(
        self, status: Literal["held", "uncertain", "refused"], why: str, retry_in: float = RETRY_IN
    ) -> None:
        super().__init__(why)
        self.status, self.why, self.retry_in = status, why, retry_in


class Client(AsyncWebClient):
    def __init__(self, settings: Settings) -> None:
        # The SDK's own retry after a cut connection could post a message twice.
        super().__init__(
            settings.slack_bot_token, settings.slack_api_url, logger=sdk_log, retry_handlers=[]
        )
        if self.proxy and proxy_bypass(urlsplit(self.base_url).netloc):
            self.proxy = None
        self.last_contact: float | None = None
        self._tasks: set[asyncio.Task[object]] = set()

    def http(self) -> aiohttp.ClientSession:
        if not self.session:
            timeout = aiohttp.ClientTimeout(connect=CONNECT_TIMEOUT, sock_read=ANSWER_TIMEOUT)
            self.session = aiohttp.ClientSession(timeout=timeout, proxy=self.proxy)
        return self.session

    async def api_call(self, api_method: str, **request: Any) -> AsyncSlackResponse:
        self.http()
        with failures():
            return await super().api_call(api_method, **request)

    def heard(self) -> None:
        """Only the receiving side calls this: being able to send does not prove health."""
        self.last_contact = time.time()

    def background(self, work: Coroutine[Any, Any, object]) -> None:
        """Start work that no answer waits for."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    async def close(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=LAST_CALLS)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        session, self.session = self.session, None
        if session:
            await session.close()

    def _finished(self, task: asyncio.Task[object]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            trace = None if isinstance(error, Failure) else error
            log.warning("A Slack request failed: %s", error, exc_info=trace)


@contextmanager
def failures() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        raise _failure(error.response) from None
    except (
        aiohttp.ClientConnectorError,
        aiohttp.ClientHttpProxyError,
        aiohttp.ConnectionTimeoutError,
    ) as error:
        raise Failure("held", f"no connection ({type(error).__name__})") from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise Failure("uncertain", f"no answer ({type(error).__name__})") from None


def _failure(response: AsyncSlackResponse | aiohttp.ClientResponse) -> Failure:
    if not isinstance(response, AsyncSlackResponse):
        return Failure("uncertain", "no usable answer")
    answer = response.data if isinstance(response.data, dict) else {}
    status, code = response.status_code, answer.get("error")
    why = code or f"no usable answer (HTTP {status})"
    if code == "missing_scope":
        log.warning("%s", plain("en", "slack.missing_scope", scopes=answer.get("needed")))
    if code in _MAYBE_DONE or (not code and status in (200, 504)):
        return Failure("uncertain", why)
    if not code or code in _PASSING or code in BAD_TOKEN:
        wait = response.headers.get("Retry-After", "")
        return Failure("held", why, float(wait) if wait.isdigit() else RETRY_IN)
    return Failure("refused", why)
