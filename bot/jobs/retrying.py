"""A failed batch is tried a few times. After that it waits until something is added to it."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from bot.chat import Problem
from bot.db import Store

WAITS = (60, 600, 600)
log = logging.getLogger(__name__)


def tries(db: Store, batch: str, newest: object) -> int:
    last, count, _ = db.mark(f"tried:{batch}", (None, 0, 0.0))
    return count if last == newest else 0


def is_due(db: Store, batch: str, newest: object) -> bool:
    count = tries(db, batch, newest)
    *_, due = db.mark(f"tried:{batch}", (None, 0, 0.0))
    return not count or (count < len(WAITS) and time.time() >= due)


@contextmanager
def attempt(db: Store, batch: str, newest: object) -> Iterator[None]:
    """Counted before the work, so that a crash counts too."""
    count = tries(db, batch, newest)
    wait = WAITS[min(count, len(WAITS) - 1)]
    db.set_mark(f"tried:{batch}", [newest, count + 1, time.time() + wait])
    try:
        yield
    except asyncio.CancelledError:  # It gave way to a reply, or to shutting down.
        db.set_mark(f"tried:{batch}", [newest, count, 0])
        raise
    except Problem as problem:
        log.warning("%s failed: %s", batch, problem.key)
    else:
        db.set_mark(f"tried:{batch}", None)
