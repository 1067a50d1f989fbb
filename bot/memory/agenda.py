"""The coming appointments of each calendar. Each poll replaces them, so they are not events."""

from datetime import datetime, time, timedelta
from itertools import chain
from typing import NamedTuple

from bot.core import Core
from bot.memory import tombstones
from bot.outside import Item
from bot.records import Source
from bot.scene import Scene
from knowledge.entries import one_line


class Appointment(NamedTuple):
    start: float
    end: float
    title: str


def keep(core: Core, source: Source, found: list[Item]) -> None:
    known = [Appointment(item.at, item.until, core.redact(one_line(item.title))) for item in found]
    core.db.set_mark(f"calendar:{source.id}", _unnamed(core, source.space, known) or None)


def forget(core: Core, space: str) -> bool:
    """Apply a new tombstone. Returns whether any appointment named the thing."""
    before = _calendars(core, space)
    for mark, known in before.items():
        core.db.set_mark(mark, _unnamed(core, space, known) or None)
    return _calendars(core, space) != before


def today(scene: Scene) -> list[str]:
    """A line for each appointment that touches today. One in two calendars is listed once."""
    dawn = datetime.combine(scene.today, time(), scene.zone)
    start, end = dawn.timestamp(), (dawn + timedelta(1)).timestamp()
    known = chain(*_calendars(scene.core, scene.space).values())
    found = (a for a in known if a.start < end and (a.start >= start or a.end > start))
    return list(dict.fromkeys(_line(scene, one, start, end) for one in sorted(found)))


def _calendars(core: Core, space: str) -> dict[str, list[Appointment]]:
    """By the mark that holds them."""
    sources = core.db.sources.where("space = ? AND kind = 'calendar'", space)
    marks = (f"calendar:{source.id}" for source in sources)
    return {mark: list(map(Appointment._make, core.db.mark(mark, ()))) for mark in marks}


def _unnamed(core: Core, space: str, known: list[Appointment]) -> list[Appointment]:
    """One that names something forgotten keeps its time, or they might miss it."""
    is_forgotten = tombstones.matcher(core, space)
    return [one._replace(title="") if is_forgotten(one.title) else one for one in known]


def _line(scene: Scene, one: Appointment, start: float, end: float) -> str:
    title = one.title or scene.text("brief.untitled")
    if one.start <= start and one.end >= end:
        return scene.text("brief.all_day", title=title)
    key, moment = ("until", one.end) if one.start < start else ("appointment", one.start)
    return scene.text(f"brief.{key}", time=f"{scene.local(moment):%H:%M}", title=title)
