"""Runs the jobs in whichever process holds the lease. A reply never waits for one."""

import asyncio
import logging
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count

from filelock import FileLock, Timeout

from bot.core import Core
from bot.inbox import Inbox
from bot.jobs import briefing, compiling, keeping, polling, sweeping, syncing, weekly
from bot.memory import reminders

type Job = Callable[[Core], Awaitable[None]]
JOBS: tuple[Job, ...] = (
    sweeping.run,
    compiling.run,
    polling.run,
    keeping.run,
    briefing.run,
    weekly.run,
    syncing.run,
)
_GIVE_WAY = (sweeping.run, compiling.run, keeping.run)  # They take up again where they were.
TICK = 1.0  # Seconds between looks at the inbox, the outbox and the reminders.
JOB_TICKS = 5
log = logging.getLogger(__name__)


class Runner:
    def __init__(self, core: Core, inbox: Inbox) -> None:
        self._core, self._inbox = core, inbox
        self._lease = FileLock(core.settings.home / "jobs.lock")
        self._running: dict[Job, asyncio.Task[None]] = {}

    async def run(self) -> None:
        core = self._core
        core.spawn(core.changes.settle([], core.spending.today))  # Finishes the journal.
        try:
            for tick in count():
                self._tick(with_jobs=tick % JOB_TICKS == JOB_TICKS - 1)
                await asyncio.sleep(TICK)
        finally:
            for task in self._running.values():
                task.cancel()
            await asyncio.gather(*self._running.values(), return_exceptions=True)
            self.release()

    def release(self) -> None:
        self._lease.release()

    async def catch_up(self) -> None:
        """Do everything that is due now, and wait for it to be delivered."""
        self._tick(with_jobs=False)
        for job in JOBS if self._has_lease() else ():
            await asyncio.wait([self._start(job)])
        self._inbox.resume()
        await self._inbox.idle()

    def _tick(self, *, with_jobs: bool) -> None:
        core = self._core
        try:
            if self._has_lease():
                reminders.send_due(core)
                self._run_jobs(start=with_jobs)
            self._inbox.resume()
        except sqlite3.Error as error:
            self._inbox.report_storage(error)

    def _run_jobs(self, *, start: bool) -> None:
        """A local model answers one call at a time, and a reply goes first."""
        if self._core.model.kind != "claude" and self._core.answering:
            for task in filter(None, map(self._running.get, _GIVE_WAY)):
                task.cancel()
        elif start:
            for job in JOBS:
                self._start(job)

    def _has_lease(self) -> bool:
        if not self._lease.is_locked:
            with suppress(Timeout):
                self._lease.acquire(blocking=False)
        return self._lease.is_locked

    def _start(self, job: Job) -> asyncio.Task[None]:
        if job not in self._running or self._running[job].done():
            self._running[job] = asyncio.create_task(self._guarded(job))
        return self._running[job]

    async def _guarded(self, job: Job) -> None:
        try:
            await job(self._core)
        except sqlite3.OperationalError as error:  # A full disk, say. A later tick comes back.
            self._inbox.report_storage(error)
        except Exception:
            log.exception("The job %s failed.", job.__module__)
