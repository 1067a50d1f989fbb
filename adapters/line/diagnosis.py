"""Checks of the LINE channel, and the registration of its webhook."""

import logging
import math
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from linebot.v3.messaging import SetWebhookEndpointRequest, TestWebhookEndpointRequest
from msgspec.structs import replace

from adapters.line.api import Api, Fault
from adapters.line.events import is_signed, parse
from adapters.line.quota import Quota
from bot.locales import plain
from bot.settings import Settings

type Finding = tuple[bool, str, dict[str, object]]  # Whether all is well, a text's key, its values.

log = logging.getLogger(__name__)


async def diagnose(settings: Settings, language: str) -> list[tuple[bool, str]]:
    return await _report(_check_channel, settings, language)


async def register_webhook(
    settings: Settings, public_url: str, language: str
) -> list[tuple[bool, str]]:
    """Point the channel at `public_url`, and have LINE call it, whether or not `serve` runs."""
    return await _report(_try_address, replace(settings, public_url=public_url.strip()), language)


async def keep_registered(api: Api, settings: Settings) -> None:
    if (await _registered(api))[0] != _wanted(settings):
        async for ok, key, values in _register(api, settings):
            log.log(logging.INFO if ok else logging.WARNING, "%s", plain("en", key, **values))


@asynccontextmanager
async def _answering_tests(settings: Settings) -> AsyncIterator[None]:
    async def answer(request: web.Request) -> web.Response:
        body = await request.read()
        if not is_signed(body, request.headers, settings.line_channel_secret):
            return web.Response(status=401)
        return web.Response(status=503 if parse(body) else 200)  # Nothing is stored here.

    app = web.Application()
    app.router.add_post("/line", answer)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    with suppress(OSError):  # The port is taken, presumably by `serve`, which will answer.
        await web.TCPSite(runner, settings.host, settings.port).start()
    try:
        yield
    finally:
        await runner.cleanup()


async def _report(
    checks: Callable[[Api, Settings], AsyncIterator[Finding]], settings: Settings, language: str
) -> list[tuple[bool, str]]:
    if not (settings.line_channel_secret and settings.line_channel_access_token):
        return [(False, plain(language, "line.incomplete"))]
    lines = []
    api = Api(settings)
    try:
        async with _answering_tests(settings):
            async for ok, key, values in checks(api, settings):
                lines.append((ok, plain(language, key, **values)))
    except Fault as fault:
        key = "line.bad_token" if fault.status == 401 else "line.unreachable"
        lines.append((False, plain(language, key, why=fault)))
    finally:
        await api.close()
    return lines


async def _check_channel(api: Api, settings: Settings) -> AsyncIterator[Finding]:
    bot = await api.call("get_bot_info")
    yield True, "line.connected", {"name": bot.display_name, "id": bot.basic_id}
    if not re.fullmatch("[0-9a-f]{32}", settings.line_channel_secret):
        yield False, "line.odd_secret", {}
    quota = Quota(api)
    await quota.read()
    if quota.left < math.inf:
        ample = quota.left > quota.reserve
        yield ample, "line.quota" if ample else "line.quota_short", {"count": int(quota.left)}
    address, active = await _registered(api)
    if not address:
        yield False, "line.no_webhook", {}
    elif settings.public_url and address != _wanted(settings):
        yield False, "line.other_webhook", {"address": address, "wanted": _wanted(settings)}
    else:
        yield await _test(api, address, active, settings)


async def _try_address(api: Api, settings: Settings) -> AsyncIterator[Finding]:
    """A mistyped address must not take the place of one that works."""
    before, _ = await _registered(api)
    findings = [finding async for finding in _register(api, settings)]
    if before and not all(ok for ok, _, _ in findings):
        await _point_at(api, before)
        del findings[:-1]
    for finding in findings:
        yield finding


async def _register(api: Api, settings: Settings) -> AsyncIterator[Finding]:
    address = _wanted(settings)
    if not settings.public_url:
        yield False, "line.no_webhook", {}
        return
    try:
        await _point_at(api, address)
    except Fault as fault:
        if fault.status != 400:
            raise
        yield False, "line.bad_address", {"address": address}
        return
    yield True, "line.registered", {"address": address}
    yield await _test(api, address, (await _registered(api))[1], settings)


async def _point_at(api: Api, address: str) -> None:
    await api.call("set_webhook_endpoint", SetWebhookEndpointRequest.construct(endpoint=address))


async def _test(api: Api, address: str, active: bool, settings: Settings) -> Finding:
    if not active:
        return False, "line.webhook_off", {}
    result = await api.call("test_webhook_endpoint", TestWebhookEndpointRequest(endpoint=address))
    if result.success:
        return True, "line.webhook_works", {"address": address}
    if result.status_code == 401:
        return False, "line.wrong_secret", {}
    why = f"{result.reason} {result.status_code or ''}".strip()
    return False, "line.webhook_fails", {"address": address, "why": why, "port": settings.port}


async def _registered(api: Api) -> tuple[str, bool]:
    try:
        webhook = await api.call("get_webhook_endpoint")
    except Fault as fault:
        if fault.status != 404:
            raise
        return "", False
    return webhook.endpoint, webhook.active


def _wanted(settings: Settings) -> str:
    return settings.public_url.rstrip("/").removesuffix("/line") + "/line"
