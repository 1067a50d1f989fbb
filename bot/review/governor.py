"""Looks only at how topics are cut, and proposes a split, a merge, sleep or a new one."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from bot.records import Decision
from bot.scene import Scene
from knowledge import reshaping
from knowledge.edits import Edit
from knowledge.entries import digest, file_name
from knowledge.notes import Note
from knowledge.rules import SHARED
from knowledge.spaces import Space
from knowledge.topics import Topic, fold, named_in

TOO_MANY_NOTES = 40
DORMANT_DAYS = 90
RECURRING_DAYS = 5  # Days in the last 30 on which a subject came up with no topic.
UNTAKEN_DAYS = 14
MOST_NEW_TOPICS = 3


def proposals(scene: Scene, space: Space) -> Iterator[Decision]:
    for topic in (topic for topic in space.topics if topic.status == "active"):
        notes = reshaping.notes_of(space, topic)
        if len(notes) > TOO_MANY_NOTES:
            yield split(scene, topic, *reshaping.part_to_split(topic, notes))
        last = _last_use(scene, space, topic)
        if (scene.today - last).days >= DORMANT_DAYS:
            edits = [Edit(topic, topic.but(status="asleep"))]
            yield _decision("sleep", (topic.ref, last), topic.name, edits)
    yield from _merges(scene, space)
    yield from _new_topics(scene, space)


def note_use(scene: Scene, topic: Topic) -> None:
    scene.core.db.set_mark(f"used:{topic.ref}", str(scene.today))


def split(scene: Scene, topic: Topic, name: str, notes: Sequence[Note]) -> Decision:
    """After a no, it is asked again only once the topic has grown by another forty notes."""
    space = scene.core.repository.space(notes[0].space)
    new = Topic.new(space.name, name, created=scene.today)
    edits = [Edit(None, new), *(Edit(note, note.but(topic=new.name)) for note in notes)]
    size = (len(reshaping.notes_of(space, topic)) - 1) // TOO_MANY_NOTES
    titles = ", ".join(note.title for note in notes)
    text = f"{topic.name} → {new.name} ({len(notes)})\n{titles[:1000]}{'…' * (len(titles) > 1000)}"
    return _decision("split", (topic.ref, size, size or new.name), text, edits)


def _merges(scene: Scene, space: Space) -> Iterator[Decision]:
    for kept, merged in reshaping.overlapping(space):
        if space.name != SHARED or not _is_used_elsewhere(scene, merged):
            pair, text = sorted((kept.ref, merged.ref)), f"{merged.name} → {kept.name}"
            yield _decision("merge", pair, text, reshaping.merge(space, kept, merged))
    for alias, topic in reshaping.left_behind(space):
        edits = reshaping.moves(space, {fold(alias)}, topic)
        refs = [edit.entry.ref for edit in edits]
        yield _decision("merge", refs, f"{alias} → {topic.name}", edits)


def _is_used_elsewhere(scene: Scene, topic: Topic) -> bool:
    """A merge changes one space, so it would strand what others have filed under the name."""
    repository = scene.core.repository
    others = (repository.space(name) for name in repository.names() if name != topic.space)
    return any(reshaping.filed_under(space, topic.names) for space in others)


def _last_use(scene: Scene, space: Space, topic: Topic) -> date:
    spoken = scene.core.db.mark(f"used:{topic.ref}", "")
    days = (
        date.fromisoformat(spoken) if spoken else None,
        topic.created or space.saved_on(topic),
        *(space.day_of(note) for note in reshaping.notes_of(space, topic)),
    )
    return max(filter(None, days))


def _new_topics(scene: Scene, space: Space) -> list[Decision]:
    found: dict[str, Decision] = {}
    for name in map(file_name, (*_untaken(scene, space), *_recurring(scene, space))):
        topics = (*space.topics, *scene.core.repository.space(SHARED).topics)
        edits = [Edit(None, Topic.new(space.name, name, created=scene.today))]
        question = _decision("new_topic", fold(name), name, edits)
        answered = "subject = ? AND state IN ('approved', 'rejected')"
        if not (
            named_in(name, topics) or scene.core.db.decisions.first(answered, question.subject)
        ):
            found.setdefault(fold(name), question)
    return list(found.values())[:MOST_NEW_TOPICS]


def _untaken(scene: Scene, space: Space) -> list[str]:
    """What a keeper found no home for, and nobody has answered."""
    clause = "state = 'open' AND space = ? AND kind = 'attention' AND at < ?"
    signals = scene.core.db.decisions.where(clause, space.name, time.time() - UNTAKEN_DAYS * 86400)
    return [name for signal in signals if (name := signal.action.get("subject"))]


def _recurring(scene: Scene, space: Space) -> list[str]:
    """The topic in play says little, as it lingers. A subject has a home if a keeper took it."""
    sql = "SELECT subject, event, at FROM turns WHERE space = ? AND at > ? AND subject != ''"
    turns = scene.core.db.run(sql, space.name, time.time() - 30 * 86400).fetchall()
    filed = {source for note in space.notes if turns and note.topic for source in note.sources}
    remits = fold("\n".join(topic.text for topic in space.topics))
    housed = {subject for subject, event, _ in turns if f"event {event}" in filed}
    days = defaultdict[str, set[date]](set)
    for subject, _, at in turns:
        if subject not in housed and fold(subject) not in remits:
            days[subject].add(scene.local(at).date())
    often = (subject for subject in days if len(days[subject]) >= RECURRING_DAYS)
    return sorted(often, key=lambda subject: -len(days[subject]))


def _decision(kind: str, evidence: object, text: str, edits: Sequence[Edit]) -> Decision:
    space = edits[0].entry.space
    subject = digest(kind, space, evidence)
    return Decision(kind=kind, subject=subject, space=space, text=text, approve=tuple(edits))
