"""Sends each steward their digest at the set local time. One that was missed arrives once."""

from datetime import datetime, timedelta

from bot.core import Core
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
        sent = core.db.mark(f"digest:{person.id}", "")
        is_too_soon = (
            not sent and due.timestamp() < person.joined + 86400
        )  # There is no week to tell of.
        if is_too_soon or (
            sent and abs((due.date() - datetime.fromisoformat(sent).date()).days) < 6
        ):
            continue
        if sent > str(due.date()):  # The clock was set back: start again from here, in silence.
            core.db.set_mark(f"digest:{person.id}", str(due.date()))
            continue
        scene = Scene.reaching(core, person.id)
        if scene.chat.platform != DESK:
            await digest.review(scene, weekly=True, is_first=not sent)
        with core.db.transaction():
            if scene.said:
                _send(scene)
            core.db.set_mark(f"digest:{person.id}", str(due.date()))


def _send(scene: Scene) -> None:
    """Last week's digest, if it is still being held, is overtaken by this one."""
    sql = "UPDATE events SET state = 'done' WHERE chat = ? AND kind = 'out' AND turn = ?"
    scene.core.db.run(sql, scene.chat.key, scene.mark("digest", -1))
    turn = scene.turn
    scene.store()
    scene.set_mark("digest", turn and turn.id)
