"""The dashboard: pages rendered from the core's own calls, for one person on this computer."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from adapters.cli import wiring
from adapters.web import acting, editing, memory, pages, rules
from adapters.web.door import LOOPBACK, Door, add_headers
from adapters.web.visit import DESK, Desk, asset, route
from bot.chat import Problem
from bot.core import Core
from bot.locales import plain
from bot.records import OWNER
from bot.settings import Settings
from knowledge.files import MAX_BYTES

ROUTES = (
    web.get("/", route(pages.overview)),
    web.get("/rules", route(rules.listing)),
    web.get("/rule", route(rules.detail)),
    web.get("/decisions", route(pages.pending)),
    web.get("/memory", route(memory.listing)),
    web.get("/search", route(memory.search)),
    web.get("/file", route(editing.show)),
    web.post("/file", route(editing.save)),
    web.get("/lint", route(pages.findings)),
    web.get("/spending", route(pages.spending)),
    web.post("/tap", route(acting.tap)),
    web.get(r"/static/{name:style\.css|icon\.svg}", asset),
)


async def serve(settings: Settings, port: int, person: str) -> int:
    """Print the login link, then serve until interrupted."""
    wiring.start_logging(settings, to_file=False)
    wiring.favour_the_loop()
    async with wiring.opened(settings) as core, dashboard(core, port, person) as link:
        print(plain(wiring.terminal_language(), "web.ready", link=link), flush=True)
        await asyncio.Event().wait()
    return 0


@asynccontextmanager
async def dashboard(core: Core, port: int = 0, person: str = "") -> AsyncIterator[str]:
    """Yields the login link. `person` is an id or an account, such as telegram:12345."""
    holder = core.people.holder(core.people.account(person)) if ":" in person else person
    desk = Desk(core, holder or OWNER)
    if not desk.is_open:
        raise Problem("web.nobody", person=person)
    with _listener(port, core.settings.port) as listener:
        door = Door(listener.getsockname()[1])
        # A form spells each byte of a file with up to six characters.
        app = web.Application(middlewares=[door.guard], client_max_size=7 * MAX_BYTES)
        app[DESK] = desk
        app.add_routes([*ROUTES, web.get("/login", door.login, allow_head=False)])
        app.on_response_prepare.append(add_headers)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            core.spawn(desk.prepare())
            yield door.link
        finally:
            await runner.cleanup()
            await desk.close()


def _listener(port: int, webhooks: int) -> socket.socket:
    """The webhooks' port is often tunnelled to the internet, even while `serve` is down."""
    if port and port == webhooks:
        raise Problem("web.webhook_port", port=port)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise Problem("web.port", port=port, detail=os.strerror(error.errno or 0)) from None
    if listener.getsockname()[1] != webhooks:
        return listener
    with listener:
        return _listener(0, webhooks)
