"""`heedful` and `heedful serve`: platforms, inbox and jobs in one process."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator, Sequence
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
    with _claimed(settings, "terminal"):
        terminal = wiring.platform("terminal", settings)
        async with wiring.opened(
            settings, "interactive" if sys.stdin.isatty() else "piped", [terminal]
        ) as core:
            owner = core.people.get(OWNER)
            core.db.people.update(owner, language=owner.language or wiring.terminal_language())
            async with running(core, drain=0) as inbox:
                await terminal.run(inbox)


async def serve(settings: Settings) -> None:
    from adapters import http

    wiring.start_logging(settings, to_file=False)
    if not (names := wiring.configured(settings)):
        raise Problem("cli.no_platform")
    stop, failed = asyncio.Event(), set[str]()
    with _claimed(settings, "serve"):
        platforms = [wiring.platform(name, settings) for name in names]
        async with wiring.opened(settings, "serve", platforms) as core, running(core) as inbox:
            core.model.client  # noqa: B018  Importing the SDK takes a second, which no webhook can spare.
            gc.freeze()  # Full collections would otherwise walk the SDKs' classes, for up to 90 ms.
            for number in (signal.SIGTERM, signal.SIGINT):
                with suppress(NotImplementedError):
                    asyncio.get_running_loop().add_signal_handler(number, stop.set)
            async with http.listening(settings, platforms, failed), asyncio.TaskGroup() as group:
                tasks = [
                    group.create_task(_receive(p, inbox, failed, stop, len(names)))
                    for p in platforms
                ]
                _announce(core, names)
                await stop.wait()
                for task in tasks:
                    task.cancel()
    if len(failed) == len(names):
        raise Problem("cli.all_failed")


@asynccontextmanager
async def running(core: Core, drain: float = DRAIN) -> AsyncIterator[Inbox]:
    inbox = Inbox(core)
    jobs = asyncio.create_task(Runner(core, inbox).run())
    try:
        yield inbox
    finally:
        jobs.cancel()
        await inbox.drain(drain)
        await asyncio.gather(jobs, return_exceptions=True)
        await asyncio.gather(*(platform.close() for platform in core.platforms.values()))


async def _receive(
    platform: Platform, inbox: Inbox, failed: set[str], stop: asyncio.Event, total: int
) -> None:
    """One platform's failure leaves the others running."""
    try:
        await platform.run(inbox)
    except Problem as problem:
        log.error("%s", plain(wiring.terminal_language(), problem.key, **problem.values))
    except Exception:
        log.exception("%s stopped.", platform.name)
    failed.add(platform.name)
    if len(failed) == total:
        stop.set()


def _announce(core: Core, names: Sequence[str]) -> None:
    language = wiring.terminal_language()
    print(
        plain(language, "cli.serving", names=", ".join(names), home=core.settings.home), flush=True
    )
    known = {*core.settings.owner, *(account.id for account in core.people.accounts_of(OWNER))} - {
        TERMINAL
    }
    if not known:
        core.db.codes.delete("person = ?", OWNER)
        print(
            plain(language, "cli.pairing", code=codes.issue(core.db, OWNER), hours=codes.HOURS),
            flush=True,
        )


def _claimed(settings: Settings, role: str) -> AbstractContextManager[object]:
    """Two processes on one platform would answer the same stored message."""
    try:
        return FileLock(settings.home / f"{role}.lock").acquire(blocking=False)
    except Timeout:
        raise Problem(f"cli.{role}_running", home=settings.home) from None
