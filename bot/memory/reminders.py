"""Reminders and recurring tasks, in the zone of the person who set them."""

import time
from datetime import datetime
from zoneinfo import ZoneInfo

import msgspec
from cronsim import CronSim, CronSimError

from bot.chat import Incoming, Problem
from bot.core import Core
from bot.records import Decision, Event, Reminder
from bot.scene import Scene

MAX_REMINDERS = 100  # For one person.
LATE = 300  # Seconds after which a reminder says that it is late.
SHORTEST_REPEAT = 15 * 60


def first_due(at: str, cron: str, zone: ZoneInfo) -> float:
    """Raises ValueError with a reason that the model can act on."""
    now = datetime.now(zone)
    try:
        if cron:
            times = CronSim(cron, now)
            first, second = next(times).timestamp(), next(times).timestamp()
            if second - first < SHORTEST_REPEAT:
                raise ValueError("It may repeat at most every 15 minutes.")
            return first
    except (CronSimError, StopIteration):
        raise ValueError("That is not a five-field cron expression that ever occurs.") from None
    moment = datetime.fromisoformat(at)
    due = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
    if due < now.timestamp() - 60:
        raise ValueError("That time has passed.")
    return due


async def add(scene: Scene, reminder: Reminder) -> None:
    db = scene.core.db
    if (
        db.value("SELECT count(*) FROM reminders WHERE person = ? AND due", scene.person.id)
        >= MAX_REMINDERS
    ):
        raise Problem("reminder.too_many", count=MAX_REMINDERS)
    db.reminders.add(reminder)
    key = "reminder.set_repeating" if reminder.cron else "reminder.set"
    scene.tell(
        key, scene.button("cancel", f"drop {reminder.id}"), text=reminder.text, when=when(reminder)
    )
    may_push = getattr(scene.core.platforms.get(scene.chat.platform), "may_push", None)
    if may_push and not await may_push(scene.chat):
        scene.tell("reminder.quota")
    if scene.person.paused:
        scene.tell("reminder.paused")


async def confirmed(scene: Scene, decision: Decision) -> None:
    await add(scene, msgspec.json.decode(decision.action["reminder"], type=Reminder))


def when(reminder: Reminder) -> str:
    local = datetime.fromtimestamp(reminder.due or 0, ZoneInfo(reminder.zone))
    return f"{local:%Y-%m-%d %H:%M} ({reminder.zone})"


def of(scene: Scene) -> list[Reminder]:
    return scene.core.db.reminders.where(
        "person = ? AND space = ? AND due ORDER BY due", scene.person.id, scene.space
    )


def own(scene: Scene, id: str) -> Reminder:
    reminder = scene.core.db.reminders.get(id.lower())
    if not reminder or (reminder.person, reminder.space) != (scene.person.id, scene.space):
        raise Problem("reminder.unknown")
    return reminder


def cancel(scene: Scene, id: str) -> None:
    reminder = own(scene, id)
    scene.core.db.reminders.delete("id = ?", reminder.id)
    scene.tell("reminder.cancelled", text=reminder.text)


def snooze(scene: Scene, id: str, minutes: int) -> None:
    """A repeating one keeps its schedule, and gets a single extra."""
    reminder = own(scene, id)
    start = max(time.time(), 0 if reminder.cron else reminder.due or 0)
    later = msgspec.structs.replace(reminder, due=start + 60 * min(max(minutes, 1), 10**6), cron="")
    later.id = f"{reminder.id}z" if reminder.cron else reminder.id
    scene.core.db.reminders.delete("id = ?", later.id)
    scene.core.db.reminders.add(later)
    scene.tell("reminder.set", text=later.text, when=when(later))


def send_due(core: Core) -> None:
    """Each moves to the outbox in the transaction that advances it, so it goes out exactly once."""
    for reminder in core.db.reminders.where("due <= ?", time.time()):
        person = core.people.get(reminder.person)
        if person.paused:
            continue
        chat = (
            core.direct_chat(person.id) if reminder.place.platform == "terminal" else reminder.place
        )
        following = first_due("", reminder.cron, ZoneInfo(reminder.zone)) if reminder.cron else None
        with core.db.transaction():
            if chat and core.may_reach(chat):
                _send(Scene(core, chat, person, reminder.space), reminder)
            core.db.reminders.update(reminder, due=following)


def _send(scene: Scene, reminder: Reminder) -> None:
    key = "reminder.late" if time.time() - (reminder.due or 0) > LATE else "reminder.due"
    if not reminder.task or key == "reminder.late":
        scene.tell(
            key,
            scene.button("snooze", f"snooze {reminder.id} 60"),
            text=reminder.text,
            when=when(reminder),
        )
        scene.keep_in_history(scene.said)
        scene.store(urgent=True)
    if reminder.task:
        accounts = scene.core.db.accounts.where(
            "person = ?", reminder.person
        ) + scene.core.people.accounts_of(reminder.person)
        senders = [
            a.id.partition(":")[2] for a in accounts if a.id.startswith(f"{scene.chat.platform}:")
        ]
        sender = (
            scene.chat.id
            if scene.chat.direct
            else next(iter(senders), reminder.person.partition("-")[2])
        )
        key, now = f"task:{reminder.id}:{reminder.due}", time.time()
        said = Incoming(key=key, chat=scene.chat, sender=sender, at=now)
        task = Event(
            key=key,
            kind="task",
            state="pending",
            at=now,
            platform=scene.chat.platform,
            chat=scene.chat.key,
            text=reminder.text,
            incoming=said,
        )
        scene.core.db.events.add(task)
