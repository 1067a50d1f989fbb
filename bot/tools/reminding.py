"""Tools for reminders. Someone sees and changes only their own, in the space that they set them."""

import re
from typing import Annotated, ClassVar, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct

from bot.db import as_json
from bot.memory import facts, reminders, schedules
from bot.records import Decision, Reminder
from bot.scene import Scene
from bot.tools.kit import DONE, Quote, Refusal, Tool, Use
from knowledge.entries import digest, one_line
from knowledge.words import fold

_CHANGE = re.compile(
    r"remind|cancel|snooze|stop|delete|remove|postpone|later|提醒|取消|删|延|晚|停"
)


class Remind(Struct, Tool):
    """Set a reminder or a recurring task. Give `at` or `cron`, in their local time; both, for
    repeats that start later."""

    name: ClassVar[str] = "remind"
    text: str
    quote: Quote
    at: Annotated[str, Meta(description="As in 2027-03-01T09:00")] = ""
    cron: str = ""
    task: Annotated[bool, Meta(description="`text` is a request for you to carry out then")] = False
    zone: Annotated[str, Meta(description="IANA zone, only if they named a place")] = ""

    async def run(self, use: Use) -> str:
        use.require_quote(self.quote)
        if not use.scene.person.id:
            raise Refusal("Not set: this app does not say who is asking.")
        try:
            reminder = self._reminder(use)
        except (ValueError, ZoneInfoNotFoundError, OSError) as error:
            raise Refusal(f"Not set: {error}") from None
        if not use.is_theirs(reminder.text):
            return use.ask_first(_question(reminder))
        await reminders.add(use.scene, reminder)
        use.ask.backed |= {"scheduled", "saved"}
        return DONE

    def _reminder(self, use: Use) -> Reminder:
        scene = use.scene
        zone = ZoneInfo(self.zone) if self.zone else scene.zone
        return Reminder(
            id=f"m-{digest(use.id)[:8]}",
            person=scene.person.id,
            space=scene.space,
            place=scene.chat,
            text=scene.core.redact(self.text.strip() or self.quote)[: facts.MAX_FACT],
            due=schedules.first_due(self.at, self.cron, zone),
            cron=self.cron,
            zone=zone.key,
            task=self.task,
            events=scene.events,
        )


class Reminders(Struct, Tool):
    """List their reminders, or cancel or snooze one."""

    name: ClassVar[str] = "reminders"
    action: Literal["list", "cancel", "snooze"]
    id: str = ""
    minutes: int = 60

    async def run(self, use: Use) -> str:
        if self.action == "list":
            return _listed(use.scene) or "None."
        if use.ask.outside or use.ask.repeated or (use.is_exposed and not _asks_to_change(use)):
            raise Refusal("Not in this turn. They can use /reminders.")
        if self.action == "cancel":
            reminders.cancel(use.scene, self.id)
        else:
            reminders.snooze(use.scene, self.id, self.minutes)
        use.ask.backed.add("scheduled")
        return DONE


def _asks_to_change(use: Use) -> bool:
    """Outside text in the history must not cancel a reminder on the back of a "thanks"."""
    return bool(_CHANGE.search(fold(use.ask.words)))


def _question(reminder: Reminder) -> Decision:
    return Decision(
        kind="remind",
        space=reminder.space,
        person=reminder.person,
        text=f"{reminders.when(reminder)}{' ↻' * bool(reminder.cron)} {reminder.text}",
        action={"reminder": as_json(reminder)},
    )


def _listed(scene: Scene) -> str:
    """With the last few that went out, which can still be snoozed."""
    clause = "person = ? AND space = ? AND due IS NULL ORDER BY rowid DESC LIMIT 5"
    sent = scene.core.db.reminders.where(clause, scene.person.id, scene.space)
    return "\n".join(
        one_line(f"{r.id} {reminders.when(r) if r.due else 'sent'} {r.cron} {r.text}")
        for r in (*reminders.of(scene), *sent)
    )


TOOLS = (Remind, Reminders)
