"""Tools that write. Each needs the person's own words, and code sends the receipt."""

from typing import Annotated, ClassVar, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta, Struct

from bot.db import as_json
from bot.learning.lessons import Lesson
from bot.learning.reflection import learn
from bot.memory import facts, feedback, reminders, results
from bot.memory.notes import Notebook, NoteType
from bot.outside import Result
from bot.records import Decision, Reminder
from bot.tools.kit import ASKED, Refusal, Tool, Use
from knowledge.bullets import Bullet
from knowledge.entries import digest
from knowledge.notes import Note
from knowledge.rules import Rule

Quote = Annotated[str, Meta(description="Their exact words in this message that ask for it")]
_DONE = "Done, and they have been told. Do not repeat it."


class Learn(Struct, Tool):
    """They said how you should answer or work from now on, taught you a procedure, or gave
    samples of their style. Not for a one-off request or a fact."""

    name: ClassVar[str] = "learn"
    quote: Quote

    async def run(self, use: Use) -> str:
        use.require_quote(self.quote)
        scene = use.scene
        assert scene.event
        lesson = Lesson(
            use.ask.words,
            self.quote,
            scene.event.id,
            scene.last_turn(),
            outside=use.ask.outside,
            fallback="ask",
        )
        lesson.outside |= bool(lesson.about and lesson.about.outside)
        lesson.samples = use.ask.text if use.ask.outside else ""
        if not await learn(scene, lesson):
            return "No rule was saved. Follow it for this reply."
        change = scene.core.db.changes.get(f"e{scene.event.id}-learn")
        if change and any(
            isinstance(edit.after, Rule) and edit.after.live for edit in change.edits
        ):
            use.ask.backed.add("saved")
            return _DONE
        return ASKED


class Remember(facts.Fact, Tool):
    """Save a lasting fact that they stated (section "me"), or add, update or finish a thread."""

    name: ClassVar[str] = "remember"

    async def run(self, use: Use) -> str:
        use.require_quote(self.quote)
        scene = use.scene
        assert scene.event
        edits = facts.edits_for(scene, self, use.ask.words, scene.event.id, scene.today)
        trusted = use.is_theirs(self.text) and not (use.ask.outside and self.replaces)
        if edits and not await facts.save(scene, use.id, edits, trusted=trusted):
            return ASKED
        use.ask.backed.add("saved")
        return _DONE if edits else "That is saved already."


class Retract(Struct, Tool):
    """They say that something you remembered is wrong. Takes it back."""

    name: ClassVar[str] = "retract"
    id: Annotated[str, Meta(description="Of the fact, thread or note")]
    quote: Quote
    cause: feedback.Cause
    wrong: Annotated[str, Meta(description="In a note: the exact wrong sentence")] = ""

    async def run(self, use: Use) -> str:
        use.require_quote(self.quote)
        scene, entry = use.scene, use.scene.here().find(self.id)
        if not isinstance(entry, Bullet | Note | Rule):
            raise Refusal("Nothing here has that id.")
        edits = await feedback.retraction(scene, entry, self.wrong, self.quote, self.cause)
        text = self.wrong or entry.text[:200]
        if use.is_exposed:
            return use.ask_first(
                Decision(kind="plan", space=scene.space, text=f"− {text}", approve=tuple(edits))
            )
        receipt = scene.notice("fact.retracted", scene.button("undo", f"undo {use.id}"), text=text)
        await scene.change(use.id, f"Retract {entry.id}", edits, receipt, job="chat")
        use.ask.backed.add("saved")
        return _DONE


class SaveNote(Struct, Tool):
    """Save conclusions or an observation, such as what a screenshot shows, when they ask. Search
    first: an existing title adds to that note."""

    name: ClassVar[str] = "save_note"
    title: str
    text: Annotated[str, Meta(description="Markdown; link notes as [[title]]")]
    quote: Quote
    type: NoteType = "reference"

    async def run(self, use: Use) -> str:
        use.require_quote(self.quote)
        scene, notebook = use.scene, Notebook(use.scene)
        note = notebook.write(
            self.title, self.text, self.type, "C", [f"event {n}" for n in scene.events], scene.topic
        )
        if not notebook.edits:
            return "That note says so already."
        is_harmless = note.type not in ("user", "feedback") or not use.is_exposed
        if not (is_harmless and scene.stewards()):
            text = f"{note.title}\n{self.text[:1500]}"
            return use.ask_first(
                Decision(
                    kind="remember", space=scene.space, text=text, approve=tuple(notebook.edits)
                )
            )
        receipt = scene.notice(
            "note.filed", scene.button("undo", f"undo {use.id}"), titles=note.title
        )
        await scene.change(use.id, f"Write note {note.id}", notebook.edits, receipt, job="chat")
        use.ask.backed.add("saved")
        return _DONE


class Metric(Struct):
    name: Annotated[str, Meta(description="In English, such as likes or views")]
    value: float


class RecordResult(Struct, Tool):
    """They reported how a published piece did, in words or in a screenshot."""

    name: ClassVar[str] = "record_result"
    piece: Annotated[str, Meta(description="Its title; empty for the latest draft")]
    metrics: list[Metric]

    async def run(self, use: Use) -> str:
        if (
            not (use.scene.stewards() and self.metrics)
            or use.ask.repeated
            or (use.ask.outside and not use.ask.blocks)
        ):
            raise Refusal(
                "Results come from a steward's own words or screenshot, or from /results."
            )
        reported = Result(
            self.piece, {metric.name.lower()[:30]: metric.value for metric in self.metrics}
        )
        tied = await results.record(use.scene, [reported], last_draft=True)
        use.scene.tell("result.recorded", count=1, tied=tied)
        use.ask.backed.add("saved")
        return _DONE


class Remind(Struct, Tool):
    """Set a reminder or a recurring task. Give `at` or `cron`, in their local time."""

    name: ClassVar[str] = "remind"
    text: str
    quote: Quote
    at: Annotated[str, Meta(description="As in 2027-03-01T09:00")] = ""
    cron: str = ""
    task: Annotated[bool, Meta(description="`text` is a request for you to carry out then")] = False
    zone: Annotated[str, Meta(description="IANA zone, only if they named a place")] = ""

    async def run(self, use: Use) -> str:
        use.require_quote(self.quote)
        scene = use.scene
        try:
            zone = ZoneInfo(self.zone) if self.zone else scene.zone
            due = reminders.first_due(self.at, self.cron, zone)
        except (ValueError, ZoneInfoNotFoundError, OSError) as error:
            raise Refusal(f"Not set: {error}") from None
        text = scene.core.redact(self.text)[: facts.MAX_FACT]
        reminder = Reminder(
            id=f"m-{digest(use.id)[:6]}",
            person=scene.person.id,
            space=scene.space,
            place=scene.chat,
            text=text,
            due=due,
            cron=self.cron,
            zone=zone.key,
            task=self.task,
            events=scene.events,
        )
        if not use.is_theirs(text):
            shown, action = f"{reminders.when(reminder)} {text}", {"reminder": as_json(reminder)}
            return use.ask_first(
                Decision(
                    kind="remind",
                    space=scene.space,
                    person=scene.person.id,
                    text=shown,
                    action=action,
                )
            )
        await reminders.add(scene, reminder)
        use.ask.backed |= {"scheduled", "saved"}
        return _DONE


class Reminders(Struct, Tool):
    """List their reminders, or cancel or snooze one."""

    name: ClassVar[str] = "reminders"
    action: Literal["list", "cancel", "snooze"]
    id: str = ""
    minutes: int = 60

    async def run(self, use: Use) -> str:
        scene = use.scene
        if self.action == "list":
            clause = "person = ? AND space = ? ORDER BY rowid DESC LIMIT 100"
            found = scene.core.db.reminders.where(clause, scene.person.id, scene.space)
            return (
                "\n".join(
                    f"{r.id} {reminders.when(r) if r.due else 'sent'} {r.cron} {r.text}"
                    for r in found
                )
                or "None."
            )
        if use.ask.outside or use.ask.repeated:
            raise Refusal("Not in this turn. They can use /reminders.")
        if self.action == "cancel":
            reminders.cancel(scene, self.id)
        else:
            reminders.snooze(scene, self.id, self.minutes)
        use.ask.backed.add("scheduled")
        return _DONE


TOOLS = (Learn, Remember, Retract, SaveNote, RecordResult, Remind, Reminders)
