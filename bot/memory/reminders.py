"""Reminders and recurring tasks, in the zone that they were set in."""

import time
from datetime import datetime
from zoneinfo import ZoneInfo

import msgspec

from bot.chat import Incoming, Problem
from bot.core import Core
from bot.memory.schedules import next_due
from bot.records import PENDING, WAITING, Decision, Details, Event, Reminder
from bot.scene import Scene

MAX_REMINDERS = 100  # For one person.
LATE = 300  # Seconds after which a reminder says that it is late.


async def add(scene: Scene, reminder: Reminder) -> None:
    db, asked = scene.core.db, (reminder.text, reminder.due, reminder.cron)
    count = db.value("SELECT count(*) FROM reminders WHERE person = ? AND due", scene.person.id)
    if count >= MAX_REMINDERS:
        raise Problem("reminder.too_many", count=MAX_REMINDERS)
    twins = (other for other in of(scene) if (other.text, other.due, other.cron) == asked)
    db.reminders.add(reminder := next(twins, reminder))
    _tell_set(scene, db.reminders.get(reminder.id) or reminder)
    may_push = getattr(scene.core.platforms.get(scene.chat.platform), "may_push", None)
    if may_push and not await may_push(scene.chat):
        scene.tell("reminder.quota")
    if scene.person.paused:
        scene.tell("reminder.paused")


async def confirmed(scene: Scene, decision: Decision) -> None:
    reminder = msgspec.json.decode(decision.action["reminder"], type=Reminder)
    reminder.due = max(next_due(reminder.cron, ZoneInfo(reminder.zone)) or 0, reminder.due or 0)
    await add(scene, reminder)


def when(reminder: Reminder) -> str:
    local = datetime.fromtimestamp(reminder.due or 0, ZoneInfo(reminder.zone))
    return f"{local:%Y-%m-%d %H:%M} ({reminder.zone})"


def of(scene: Scene) -> list[Reminder]:
    clause = "person = ? AND space = ? AND due ORDER BY due"
    return scene.core.db.reminders.where(clause, scene.person.id, scene.space)


def cancel(scene: Scene, id: str) -> None:
    reminder = _own(scene, id)
    scene.core.db.reminders.delete("id IN (?, ?)", reminder.id, _extra_id(reminder))
    scene.tell("reminder.cancelled", text=reminder.text)


def snooze(scene: Scene, id: str, minutes: int) -> None:
    """A repeating one keeps its schedule, and gets a single extra."""
    reminder = _own(scene, id)
    start = max(time.time(), 0 if reminder.cron else reminder.due or 0)
    later = msgspec.structs.replace(reminder, due=start + 60 * min(max(minutes, 1), 10**6), cron="")
    later.id = _extra_id(reminder) if reminder.cron else reminder.id
    with scene.core.db.transaction():
        scene.core.db.reminders.delete("id = ?", later.id)
        scene.core.db.reminders.add(later)
    _tell_set(scene, later)


def send_due(core: Core) -> None:
    """Each moves to the outbox in the transaction that advances it, so it goes out exactly once."""
    _label_held(core)
    for reminder in core.db.reminders.where("due <= ? ORDER BY due", time.time()):
        person, place = core.people.get(reminder.person), reminder.place
        if person.paused:
            continue
        # Nobody may be looking at a terminal by then.
        chat = core.direct_chat(person.id) or place if place.platform == "terminal" else place
        with core.db.transaction():
            if core.may_reach(chat):
                _send(Scene(core, chat, person, reminder.space), reminder)
            core.db.reminders.update(reminder, due=next_due(reminder.cron, ZoneInfo(reminder.zone)))


def _own(scene: Scene, id: str) -> Reminder:
    reminder = scene.core.db.reminders.get(id.lower())
    if not reminder or (reminder.person, reminder.space) != (scene.person.id, scene.space):
        raise Problem("reminder.unknown")
    return reminder


def _extra_id(reminder: Reminder) -> str:
    return f"{reminder.id}z"


def _tell_set(scene: Scene, reminder: Reminder) -> None:
    key = "reminder.set_repeating" if reminder.cron else "reminder.set"
    button = scene.button("cancel", f"drop {reminder.id}")
    scene.tell(key, button, text=reminder.text, when=when(reminder))


def _send(scene: Scene, reminder: Reminder) -> None:
    is_late = time.time() - (reminder.due or 0) > LATE
    if is_late or not reminder.task:
        _remind(scene, reminder, "reminder.late" if is_late else "reminder.due")
    if reminder.task:
        _queue_task(scene, reminder)


def _remind(scene: Scene, reminder: Reminder, key: str) -> None:
    """It replaces an earlier round that is still held, and carries its wording for being late."""
    db, values = scene.core.db, {"text": reminder.text, "when": when(reminder)}
    snooze = scene.button("snooze", f"snooze {reminder.id} 60")
    unsent = f"{WAITING} AND chat = ? AND instr(envelope, ?)"
    db.run(f"UPDATE events SET state = 'done' WHERE {unsent}", scene.chat.key, snooze.data)
    scene.tell(key, snooze, **values)
    scene.keep_in_history(scene.said)
    scene.store(urgent=True)
    if_late = Details(title=scene.text("reminder.late", **values))
    db.run(f"UPDATE events SET details = ? WHERE {unsent}", if_late, scene.chat.key, snooze.data)


def _label_held(core: Core) -> None:
    clause = f"{WAITING} AND details NOT NULL AND at < ?"
    for event in core.db.events.where(clause, time.time() - LATE):
        assert event.details
        core.db.events.update(event, text=event.details.title, details=None)


def _queue_task(scene: Scene, reminder: Reminder) -> None:
    """It runs with the rights of whoever set it, so in a group it comes from their account."""
    db, chat, now = scene.core.db, scene.chat, time.time()
    if db.events.first(f"{PENDING} AND key GLOB ?", f"task:{reminder.id}:*"):
        return
    origin = db.events.get(min(reminder.events, default=0))
    sender = chat.id if chat.direct else origin.said.sender if origin else ""
    key = f"task:{reminder.id}:{reminder.due}"
    task = Event(
        key=key,
        kind="task",
        state="pending",
        at=now,
        platform=chat.platform,
        chat=chat.key,
        space=reminder.space,
        text=reminder.text,
        incoming=Incoming(key=key, chat=chat, sender=sender, at=now),
    )
    db.events.add(task)
