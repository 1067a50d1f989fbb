"""A keeper turns the events routed to one topic into its notes, and can write nowhere else."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from bot.core import Core
from bot.jobs import retrying
from bot.memory import facts, feedback
from bot.memory.notes import Notebook
from bot.records import Decision, Event
from bot.review import decisions, governor, housekeeping
from bot.scene import Scene
from knowledge.edits import Edit
from knowledge.entries import digest, one_line
from knowledge.notes import Note
from knowledge.reshaping import notes_of
from knowledge.topics import Topic, fold
from prompts import joined, tagged

BATCH = 20  # Events.
MOST_NOTES, MOST_SIGNALS, NOTES_SHOWN = 4, 2, 40
_QUEUE = "SELECT event FROM routes WHERE space = ? AND topic = ? ORDER BY event LIMIT ?"
_IN = "IN (SELECT value FROM json_each(?))"


class Written(Struct):
    title: str
    text: str
    events: list[int]


class Signal(Struct):
    kind: Literal["conflict", "cross_topic", "no_home", "split"]
    text: str
    subject: str = ""
    notes: tuple[str, ...] = ()


class Kept(Struct):
    notes: list[Written]
    signals: list[Signal]
    amendment: str = ""


def route(core: Core, space: str, topic: str, event: int) -> None:
    """Once, when the event is first looked at. A topic's queue here is its cursor."""
    core.db.run("INSERT OR IGNORE INTO routes VALUES (?, ?, ?)", space, topic, event)


async def run(core: Core) -> None:
    """Empty every queue, so that nothing is left over to cost a call on an idle day."""
    sql = "SELECT space, topic, max(event) FROM routes GROUP BY space, topic"
    for space, name, newest in core.db.run(sql).fetchall():
        batch = f"keep:{space}:{name}"
        while retrying.is_due(core.db, batch, newest) and (
            ids := [id for (id,) in core.db.run(_QUEUE, space, name, BATCH)]
        ):
            with retrying.attempt(core.db, batch, newest):
                scene = Scene.tending(core, space)
                if topic := scene.topic_named(name):
                    await Keeper(scene, topic).take(ids)
                sql = f"DELETE FROM routes WHERE space = ? AND topic = ? AND event {_IN}"
                core.db.run(sql, space, name, ids)


class Keeper:
    def __init__(self, scene: Scene, topic: Topic) -> None:
        self._scene, self._topic = scene, topic
        # People read these in git and review_feedback.md. Aliases cover topics merged into it.
        self._job, *self._former_jobs = (f"notes on {n}" for n in (topic.name, *topic.aliases))

    async def take(self, ids: Sequence[int]) -> None:
        scene = self._scene
        await self._wake()
        if not (scene.core.model.can_judge and (events := self._events(ids))):
            return
        kept = await scene.core.model.ask("keep", Kept, scene.person.id, self._material(events))
        if [(e.id, e.text) for e in self._events(ids)] != [(e.id, e.text) for e in events]:
            await self.take(ids)  # One was withdrawn or forgotten meanwhile.
            return
        plan, sources = self._waiting_plan(), [event.id for event in events]
        edits, strays = await asyncio.to_thread(self._write, kept.notes[:MOST_NOTES], events, plan)
        await self._save(edits, sources, plan)
        for signal in [*kept.signals, *strays][:MOST_SIGNALS]:
            self._raise(signal, tuple(sources))
        await feedback.answer_pending(scene, self._job, kept.amendment, self._former_jobs)

    async def _wake(self) -> None:
        scene, topic = self._scene, self._topic
        governor.note_use(scene, topic)
        if topic.status == "asleep" and topic.space == scene.space:
            awake = Edit(topic, topic.but(status="active"))
            await scene.change(scene.change_id("wake"), f"Wake {topic.id}", [awake], job=self._job)

    def _events(self, ids: Sequence[int]) -> list[Event]:
        """Only a steward fills a space."""
        scene = self._scene
        clause = f"id {_IN} AND space = ? AND text != '' ORDER BY id"
        return [
            event
            for event in scene.core.db.events.where(clause, ids, scene.space)
            if event.kind == "item" or scene.core.people.is_steward(event.person, scene.space)
        ]

    def _material(self, events: Sequence[Event]) -> str:
        scene, topic = self._scene, self._topic
        notes = sorted(notes_of(scene.here(), topic), key=lambda note: str(note.day or ""))
        listed = (f"[[{note.title}]]: {note.text[-300:]}" for note in notes[-NOTES_SHOWN:])
        return joined(
            feedback.briefing(scene, self._job, self._former_jobs),
            tagged("notice", topic.text[:2000] or topic.name, about=f"the remit of {topic.name}"),
            tagged("notice", "\n".join(listed), about="its notes"),
            *(
                tagged(_tag(e), e.text[:1500], event=e.id, on=scene.local(e.at).date())
                for e in events
            ),
        )

    def _write(
        self, notes: Sequence[Written], events: Sequence[Event], plan: Decision | None
    ) -> tuple[list[Edit], list[Signal]]:
        """What would land outside the topic comes back as signals. It blocks, to read the notes."""
        notebook, strays, by_id = Notebook(self._scene), [], {event.id: event for event in events}
        for edit in plan.approve if plan else ():
            if isinstance(edit.before, Note | None) and isinstance(edit.after, Note):
                notebook.put(edit.before, edit.after)
        for written in notes:
            sources = [_source(by_id[id]) for id in written.events if id in by_id]
            if not (sources and written.title.strip() and written.text.strip()):
                continue
            if title := self._title_for(written.title, notebook):
                notebook.write(
                    title, written.text[:4000], "project", "C", sources, self._topic.name
                )
            else:
                strays.append(Signal("cross_topic", f"{written.title}: {written.text}"))
        return notebook.edits, strays

    def _title_for(self, title: str, notebook: Notebook) -> str:
        """Empty if the note is not this keeper's. One that is no longer read gets a successor."""
        if (note := notebook.find(title)) and not note.live:
            note = notebook.find(title := f"{note.title[:45]} {self._scene.today:%Y-%m}")
        if not note:
            return title
        is_mine = fold(note.topic) in self._topic.names and not notebook.instructs(note)
        return title if is_mine and note.live and not note.is_source else ""

    def _waiting_plan(self) -> Decision | None:
        """It is added to, since writing past it would make it stale and lose what it holds."""
        waiting = decisions.waiting(self._scene, [self._scene.space])
        plans = (d for d in waiting if d.kind == "plan" and d.action.get("job") == self._job)
        return next(plans, None)

    async def _save(self, edits: list[Edit], events: list[int], plan: Decision | None) -> None:
        if plan and tuple(edits) == plan.approve:
            return
        sources = [*(plan.events if plan else ()), *events]
        await facts.save_quietly(self._scene, edits, self._job, sources)
        if plan:
            self._scene.core.db.decisions.update(plan, state="stale")

    def _raise(self, signal: Signal, events: tuple[int, ...]) -> None:
        scene, topic = self._scene, self._topic
        subject = one_line(scene.core.redact(signal.subject))[:40]
        if signal.kind == "split":
            named = set(map(fold, signal.notes))
            notes = [note for note in notes_of(scene.here(), topic) if fold(note.title) in named]
            if notes and subject and not scene.topic_named(subject):
                decisions.offer(scene.core, governor.split(scene, topic, subject, notes))
        elif words := one_line(scene.core.redact(signal.text))[:300]:
            text, homeless = f"{topic.name}: {words}", subject if signal.kind == "no_home" else ""
            question = Decision(
                kind="attention",
                subject=digest("attention", scene.space, fold(homeless or text)),
                space=scene.space,
                text=text,
                approve=housekeeping.as_to_do(scene, scene.space, text),
                action={"subject": homeless},
                events=events,
            )
            decisions.offer(scene.core, question)


def _tag(event: Event) -> str:
    return "words" if event.incoming and not event.incoming.forwarded else "outside"


def _source(event: Event) -> str:
    return event.details.url if event.details and event.details.url else f"event {event.id}"
