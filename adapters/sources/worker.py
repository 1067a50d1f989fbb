"""Strangers' files are parsed in another process, which is killed if one takes too long."""

import asyncio
import copyreg
import logging
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import anyio
from anyio import to_process

from bot.chat import Problem

SECONDS = 20
T = TypeVar("T")
log = logging.getLogger(__name__)
copyreg.pickle(Problem, lambda problem: (partial(Problem, problem.key, **problem.values), ()))


async def isolated(parse: Callable[..., T], *arguments: object) -> T:
    try:
        # The clock starts once a worker is free, so that a queue makes nobody fail.
        async with to_process.current_default_process_limiter(), asyncio.timeout(SECONDS):
            own = anyio.CapacityLimiter(1)
            return await to_process.run_sync(_run, parse, arguments, cancellable=True, limiter=own)
    except Problem:
        raise
    except Exception as error:  # noqa: BLE001  A process's boundary; parsers raise anything.
        log.warning("%s failed: %s", parse.__name__, type(error).__name__)
        raise Problem("outside.unreadable") from None


def _run(parse: Callable[..., T], arguments: tuple[object, ...]) -> T:
    """Calling through this module has the worker import it, and so learn to send a `Problem`."""
    return parse(*arguments)
