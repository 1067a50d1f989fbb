"""When a reminder falls due. Times are those on the wall, so daylight saving moves none."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

SHORTEST_REPEAT = 15 * 60
FURTHEST = 50 * 365 * 86400


def first_due(at: str, cron: str, zone: ZoneInfo) -> float:
    """Raises ValueError with a reason that the model can act on."""
    if not cron:
        return _moment(at, zone)
    first = _first_repeat(cron, zone)
    with suppress(ValueError):  # Given both, the repeats start at `at`.
        return max(first, _moment(at, zone))
    return first


def next_due(cron: str, zone: ZoneInfo) -> float | None:
    return next(_repeats(cron, zone), None) if cron else None


def _moment(at: str, zone: ZoneInfo) -> float:
    """A time that the clocks skip comes an hour later; one that they repeat, at its next turn."""
    moment, now = datetime.fromisoformat(at), time.time()
    if ":" not in at:
        raise ValueError("Give a time of day too.")
    turns = (moment.replace(tzinfo=moment.tzinfo or zone, fold=n).timestamp() for n in (0, 1))
    due = next((turn for turn in turns if turn >= now - 60), None)
    if due is None or due > now + FURTHEST:
        raise ValueError("That time has passed." if due is None else "That is too far ahead.")
    return due


def _first_repeat(cron: str, zone: ZoneInfo) -> float:
    try:
        times = list(islice(_repeats(cron, zone), 100))
    except CronSimError:
        times = []
    if not times:
        raise ValueError("That is not a five-field cron expression that ever occurs.")
    if any(later - earlier < SHORTEST_REPEAT for earlier, later in pairwise(times)):
        raise ValueError("It may repeat at most every 15 minutes.")
    return times[0]


def _repeats(cron: str, zone: ZoneInfo) -> Iterator[float]:
    """In the hour that the clocks repeat, cronsim also yields times from its first pass."""
    last = time.time()
    for moment in CronSim(cron, datetime.fromtimestamp(last, zone)):
        if moment.timestamp() > last:
            yield (last := moment.timestamp())
