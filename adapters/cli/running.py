"""`heedful` and `heedful serve`: platforms, inbox and jobs in one process."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, suppress

from filelock import FileLock, Timeout

from adapters.cli import wiring
from bot import codes
from bot.chat import Platform, Problem
from bot.core import Core
from bot.inbox import Inbox
from bot.jobs.runner import Runner
from bot.locales import plain
from bot.people import TERMINAL
from bot.records import OWNER
from bot.settings import Settings

DRAIN = 8.0  # Seconds, which fits within the ten that Docker allows after SIGTERM.
log = logging.getLogger(__name__)


async def chat(settings: Settings) -> None:
    wiring.start_logging(settings, to_file=True)
    mode: wiring.Mode = "interactive" if sys.stdin.isatty() else "piped"
    with _claimed(settings, "terminal"):
        terminal = wiring.platform("terminal", settings)
        async with wiring.opened(settings, mode, [terminal]) as core:
            owner = core.people.get(OWNER)
            core.db.people.update(owner, language=owner.language or wiring.terminal_language())
            async with running(core, drain=0) as inbox:
                await terminal.run(inbox)
                if mode == "piped":  # Nobody is waiting to leave, so the last receipts are shown.
                    await inbox.idle()
                    inbox.resume()
                    await inbox.idle()


async def serve(settings: Settings) -> None:
    wiring.start_logging(settings, to_file=False)
    if not (names := wiring.configured(settings)):
        raise Problem("cli.no_platform")
    with _claimed(settings, "serve"):
        platforms = [wiring.platform(name, settings) for name in names]
        async with wiring.opened(settings, "serve", platforms) as core:
            core.model.client  # noqa: B018  The SDK's import takes a second; no webhook can wait.
            gc.freeze()  # Full collections would otherwise walk the SDKs' classes, for up to 90 ms.
            async with running(core) as inbox:
                await _listen(core, inbox)


@asynccontextmanager
async def running(core: Core, drain: float = DRAIN) -> AsyncIterator[Inbox]:
    wiring.favour_the_loop()
    inbox = Inbox(core)
    jobs = asyncio.create_task(Runner(core, inbox).run())
    inbox.resume()
    try:
        yield inbox
    finally:
        jobs.cancel()
        await inbox.drain(drain)
        await asyncio.gather(jobs, return_exceptions=True)
        await asyncio.gather(*(platform.close() for platform in core.platforms.values()))


async def _listen(core: Core, inbox: Inbox) -> None:
    """Receive until a signal says to stop, or every platform has failed."""
    from adapters import http

    platforms, failed = list(core.platforms.values()), set[str]()
    async with http.listening(core.settings, platforms, failed):
        receiving = asyncio.gather(*(_receive(platform, inbox, failed) for platform in platforms))
        for number in (signal.SIGTERM, signal.SIGINT):
            with suppress(NotImplementedError):
                asyncio.get_running_loop().add_signal_handler(number, receiving.cancel)
        _announce(core)
        with suppress(asyncio.CancelledError):
            await receiving
            raise Problem("cli.all_failed")


async def _receive(platform: Platform, inbox: Inbox, failed: set[str]) -> None:
    """One platform's failure leaves the others running."""
    try:
        await platform.run(inbox)
    except Problem as problem:
        log.error("%s", plain(wiring.terminal_language(), problem.key, **problem.values))
    except Exception:
        log.exception("%s stopped.", platform.name)
    failed.add(platform.name)


def _announce(core: Core) -> None:
    names = ("LINE" if name == "line" else name.capitalize() for name in core.platforms)
    _print("cli.serving", names=", ".join(names), home=core.settings.home)
    paired = [account for account in core.people.accounts_of(OWNER) if account.id != TERMINAL]
    if not (core.settings.owner or paired):
        core.db.codes.delete("person = ?", OWNER)
        _print("cli.pairing", code=codes.issue(core.db, OWNER), hours=codes.HOURS)


def _print(key: str, **values: object) -> None:
    print(plain(wiring.terminal_language(), key, **values), flush=True)


def _claimed(settings: Settings, role: str) -> AbstractContextManager[object]:
    """Two processes on one platform would answer the same stored message."""
    try:
        return FileLock(settings.home / f"{role}.lock").acquire(blocking=False)
    except Timeout:
        raise Problem(f"cli.{role}_running", home=settings.home) from None
