"""The one public port: the platforms' webhooks, and /healthz."""

import logging
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from aiohttp import web

from bot.chat import Platform, Problem
from bot.settings import Settings

MAX_BODY = 2**21
SILENT_FOR = 600  # Seconds. Even when nobody writes, each adapter makes contact twice as often.
log = logging.getLogger(__name__)


@asynccontextmanager
async def listening(
    settings: Settings, platforms: Sequence[Platform], failed: set[str]
) -> AsyncIterator[None]:
    """With no webhook to serve, a port that is taken costs only the health check."""

    async def health(_: web.Request) -> web.Response:
        report = {platform.name: _health(platform, failed) for platform in platforms}
        ok = all(state["ok"] for state in report.values())
        return web.json_response({"ok": ok, "platforms": report}, status=200 if ok else 503)

    app = web.Application(client_max_size=MAX_BODY)
    app.router.add_get("/healthz", health)
    for platform in platforms:
        if webhook := getattr(platform, "webhook", None):
            app.router.add_post(f"/{platform.name}", webhook)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        await web.TCPSite(runner, settings.host, settings.port).start()
    except OSError as error:
        if _needs_port(settings):
            await runner.cleanup()
            raise Problem("cli.port", port=settings.port, detail=error.strerror) from None
        log.warning("/healthz is off. HEEDFUL_PORT %s: %s", settings.port, error.strerror)
    try:
        yield
    finally:
        await runner.cleanup()


def _needs_port(settings: Settings) -> bool:
    slack_over_http = settings.slack_bot_token and not settings.slack_app_token
    return bool(settings.line_channel_secret or slack_over_http)


def _health(platform: Platform, failed: set[str]) -> dict[str, object]:
    contact = platform.last_contact
    is_recent = contact is not None and time.time() - contact < SILENT_FOR
    return {"ok": is_recent and platform.name not in failed, "last_contact": contact}
