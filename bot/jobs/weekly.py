"""Sends each steward their digest at the set local time. One that was missed arrives once."""

from datetime import date, datetime, timedelta

from bot.core import Core
from bot.records import Person
from bot.review import digest
from bot.scene import DESK, Scene

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def last_time(now: datetime, schedule: str) -> datetime:
    day, _, clock = schedule.partition(" ")
    hour, minute = map(int, clock.split(":"))
    moment = now.replace(hour=hour, minute=minute, second=0, microsecond=0)
    moment -= timedelta((now.weekday() - _WEEKDAYS.index(day[:3].lower())) % 7)
    return moment if moment <= now else moment - timedelta(7)


async def run(core: Core) -> None:
    for person in core.db.people.where("NOT paused AND id != ''"):
        due = last_time(datetime.now(core.zone_of(person)), core.settings.digest_time)
        mark = f"digest:{person.id}"
        sent = core.db.mark(mark, "")
        if not _is_owed(person, due, sent):
            continue
        scene = Scene.reaching(core, person.id)
        # A later date means that the clock was set back: start again from here, in silence.
        if scene.chat.platform != DESK and sent < str(due.date()):
            await digest.review(scene, weekly=True, is_first=not sent)
        with core.db.transaction():
            if scene.said:
                _send(scene)
            core.db.set_mark(mark, str(due.date()))


def _is_owed(person: Person, due: datetime, sent: str) -> bool:
    """Not on their first day, nor twice in a week when their zone or the schedule changes."""
    if not sent:
        return due.timestamp() >= person.joined + 86400
    return abs((due.date() - date.fromisoformat(sent)).days) >= 6


def _send(scene: Scene) -> None:
    """Last week's digest, if it is still being held, is overtaken by this one."""
    sql = "UPDATE events SET state = 'done' WHERE chat = ? AND kind = 'out' AND turn = ?"
    scene.core.db.run(sql, scene.chat.key, scene.mark("digest", -1))
    turn = scene.turn
    scene.store()
    scene.set_mark("digest", turn and turn.id)
