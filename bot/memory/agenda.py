"""The coming appointments of each calendar. Each poll replaces them, so they are not events."""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from bot.core import Core
from bot.outside import Item
from bot.records import Source
from bot.scene import Scene
from knowledge.entries import one_line


class Appointment(NamedTuple):
    start: float
    end: float
    title: str


def keep(core: Core, source: Source, found: list[Item]) -> None:
    rows = [(item.at, item.until, core.redact(one_line(item.title))) for item in found]
    core.db.set_mark(f"calendar:{source.id}", rows or None)


def today(scene: Scene) -> list[str]:
    """A line for each appointment that touches today. One in two calendars is listed once."""
    dawn = datetime.combine(scene.today, time(), scene.zone)
    start, end = dawn.timestamp(), (dawn + timedelta(1)).timestamp()
    found = (a for a in _all(scene) if a.start < end and (a.start >= start or a.end > start))
    return list(dict.fromkeys(_line(scene, one, start, end) for one in sorted(found)))


def _all(scene: Scene) -> list[Appointment]:
    db, rows = scene.core.db, list[Appointment]()
    for source in db.sources.where("space = ? AND kind = 'calendar'", scene.space):
        rows += db.mark(f"calendar:{source.id}", [])
    return [Appointment(*row) for row in rows]


def _line(scene: Scene, one: Appointment, start: float, end: float) -> str:
    title = one.title or scene.text("brief.untitled")
    if one.start <= start and one.end >= end:
        return scene.text("brief.all_day", title=title)
    key, moment = ("until", one.end) if one.start < start else ("appointment", one.start)
    return scene.text(f"brief.{key}", time=f"{scene.local(moment):%H:%M}", title=title)
