"""A keeper turns the events routed to one topic into its notes, and can write nowhere else."""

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
from knowledge.topics import Topic
from prompts import joined, tagged

BATCH = 20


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


async def run(core: Core, space: str) -> None:
    """Each topic's keeper runs at most once a day, unless a whole batch is waiting."""
    db, scene = core.db, Scene.tending(core, space)
    sql = "SELECT topic, max(event), count(*) FROM routes WHERE space = ? GROUP BY topic"
    for name, newest, count in db.run(sql, space).fetchall():
        topic, batch = scene.topic_named(name), f"keeper:{space}:{name}"
        if not (topic and core.model.can_judge):
            db.run("DELETE FROM routes WHERE space = ? AND topic = ?", space, name)
        elif (count >= BATCH or db.mark(batch, "") != str(scene.today)) and retrying.is_due(
            db, batch, newest
        ):
            queued = (
                "id IN (SELECT event FROM routes WHERE space = ? AND topic = ?) ORDER BY id LIMIT ?"
            )
            events = db.events.where(queued, space, name, BATCH)
            with retrying.attempt(db, batch, newest):
                await _keep(
                    scene, topic, [event for event in events if event.text and event.space == space]
                )
                db.run(
                    "DELETE FROM routes WHERE space = ? AND topic = ? AND event <= ?",
                    space,
                    name,
                    events[-1].id if events else newest,
                )
                db.set_mark(batch, str(scene.today))


async def _keep(scene: Scene, topic: Topic, events: list[Event]) -> None:
    events = [
        e for e in events if e.kind == "item" or scene.core.people.is_steward(e.person, scene.space)
    ]
    if not events:
        return
    job, by_id = f"keeper of {topic.name}", {event.id: event for event in events}
    kept = await scene.core.model.ask(
        "keep", Kept, scene.person.id, _material(scene, topic, job, events)
    )
    notebook = Notebook(scene)
    for written in kept.notes[:4]:
        sources = [_source(by_id[id]) for id in written.events if id in by_id]
        existing = notebook.find(written.title)
        if existing and (existing.topic != topic.name or existing.type in ("user", "feedback")):
            kept.signals.append(Signal("cross_topic", f"{existing.title}: {written.text}"))
        elif sources and written.title.strip() and written.text.strip():
            notebook.write(written.title, written.text[:4000], "project", "C", sources, topic.name)
    wake = (
        [Edit(topic, topic.but(status="active"))]
        if topic.status == "asleep" and topic.space == scene.space
        else []
    )
    await facts.save_quietly(scene, [*notebook.edits, *wake], job, list(by_id))
    for signal in kept.signals[:2]:
        _raise(scene, topic, signal, tuple(by_id))
    await feedback.answer_pending(scene, job, kept.amendment)


def _material(scene: Scene, topic: Topic, job: str, events: list[Event]) -> str:
    notes = [
        note
        for note in scene.here().notes
        if note.topic == topic.name and note.live and not note.is_source
    ]
    return joined(
        feedback.briefing(scene, job),
        tagged("notice", topic.text or topic.name, about=f"the remit of {topic.name}"),
        tagged(
            "notice",
            "\n".join(f"[[{note.title}]]: {note.text[-300:]}" for note in notes[-40:]),
            about="its notes",
        ),
        *(
            tagged(
                "outside" if e.kind == "item" else "words",
                e.text[:1500],
                event=e.id,
                on=scene.local(e.at).date(),
            )
            for e in events
        ),
    )


def _source(event: Event) -> str:
    return event.details.url if event.details and event.details.url else f"event {event.id}"


def _raise(scene: Scene, topic: Topic, signal: Signal, events: tuple[int, ...]) -> None:
    notes = [
        note
        for title in signal.notes
        if (note := scene.here().note(title)) and note.topic == topic.name
    ]
    subject = one_line(scene.core.redact(signal.subject))[:40]
    if signal.kind == "split":
        if notes and subject and not scene.topic_named(subject):
            decisions.offer(scene.core, governor.split(scene, topic, subject, notes))
        return
    text = f"{topic.name}: {one_line(scene.core.redact(signal.text))[:300]}"
    question = Decision(
        kind="signal",
        subject=digest("signal", scene.space, text),
        space=scene.space,
        text=text,
        events=events,
    )
    question.approve, question.action = (
        housekeeping.as_to_do(scene, scene.space, text),
        {"subject": subject},
    )
    decisions.offer(scene.core, question)
