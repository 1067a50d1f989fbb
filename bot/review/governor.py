"""Looks only at how topics are cut, and proposes a split, a merge, sleep or a new one."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import combinations

from bot.learning.evidence import likeness
from bot.records import Decision
from bot.scene import Scene
from knowledge.edits import Edit
from knowledge.entries import digest, file_name
from knowledge.notes import Note
from knowledge.spaces import Space
from knowledge.topics import Topic, fold
from knowledge.words import keywords

TOO_MANY_NOTES = 40
DORMANT_DAYS = 90
RECURRING = 5  # Times in 30 days that a subject came up with no topic.
UNTAKEN_DAYS = 14


def proposals(scene: Scene, space: Space) -> Iterator[Decision]:
    awake = [topic for topic in space.topics if topic.status == "active"]
    for topic in awake:
        notes = [note for note in space.notes if note.topic == topic.name and note.live]
        if len(notes) > TOO_MANY_NOTES:
            yield from _split_by_titles(scene, topic, notes)
        if (scene.today - _last_use(scene, space, topic, notes)).days >= DORMANT_DAYS:
            yield _decision(
                "sleep", space.name, topic.name, Edit(topic, topic.but(status="asleep"))
            )
    for one, other in combinations(awake[:100], 2):
        if set(one.names) & set(other.names) or (
            one.text and likeness(one.text, other.text) >= 0.6
        ):
            yield _merge(space, one, other)
    known = {name for topic in space.topics for name in topic.names}
    for name in dict.fromkeys(_homeless(scene, space)):
        if fold(name) not in known:
            yield _decision(
                "new_topic",
                space.name,
                name,
                Edit(None, Topic.new(space.name, name, created=scene.today)),
            )


def split(scene: Scene, topic: Topic, name: str, notes: Sequence[Note]) -> Decision:
    new = Topic.new(topic.space, name, created=scene.today)
    moves = (Edit(note, note.but(topic=new.name)) for note in notes)
    decision = _decision(
        "split", topic.space, f"{topic.name} → {new.name}", Edit(None, new), *moves
    )
    decision.text += "\n" + ", ".join(note.title for note in notes)[:1000]
    return decision


def _split_by_titles(scene: Scene, topic: Topic, notes: list[Note]) -> Iterator[Decision]:
    def words(note: Note) -> set[str]:
        return {word for word in re.findall(r"[^\W\d_]{2,}", note.title) if keywords(word)}

    counts = Counter(word for note in notes for word in sorted(words(note)))
    for word in [word for word, count in counts.most_common(10) if 5 <= count <= len(notes) * 0.6][
        :1
    ]:
        yield split(
            scene, topic, f"{topic.name} {word}", [note for note in notes if word in words(note)]
        )


def _merge(space: Space, kept: Topic, merged: Topic) -> Decision:
    aliases = tuple(dict.fromkeys((*kept.aliases, merged.name, *merged.aliases)))
    moves = [Edit(e, e.but(topic=kept.name)) for e in space.rules if e.topic == merged.name]
    moves += [Edit(e, e.but(topic=kept.name)) for e in space.notes if e.topic == merged.name]
    remit = "\n\n".join(dict.fromkeys(filter(None, (kept.text, merged.text))))
    joined = kept.but(aliases=aliases, text=remit, repository=kept.repository or merged.repository)
    return _decision(
        "merge",
        space.name,
        f"{merged.name} → {kept.name}",
        Edit(kept, joined),
        Edit(merged, None),
        *moves,
    )


def _last_use(scene: Scene, space: Space, topic: Topic, notes: list[Note]) -> date:
    spoken = scene.core.db.value(
        "SELECT max(at) FROM turns WHERE space = ? AND topic = ?", space.name, topic.name
    )
    days = (
        spoken and scene.local(spoken).date(),
        topic.created or space.saved_on(topic),
        *(n.day for n in notes),
    )
    return max(filter(None, days))


def _homeless(scene: Scene, space: Space) -> Iterator[str]:
    """Subjects that keep coming up, and those of signals that nobody has taken."""
    db, now = scene.core.db, time.time()
    sql = """SELECT subject FROM turns WHERE space = ? AND at > ? AND subject != '' AND topic = ''
             GROUP BY subject HAVING count(*) >= ? LIMIT 3"""
    yield from (
        file_name(name)
        for (name,) in db.run(sql, space.name, now - 30 * 86400, RECURRING).fetchall()
    )
    clause = "state = 'open' AND kind = 'signal' AND space = ? AND at < ?"
    for signal in db.decisions.where(clause, space.name, now - UNTAKEN_DAYS * 86400):
        if name := signal.action.get("subject"):
            yield file_name(name)


def _decision(kind: str, space: str, text: str, *edits: Edit) -> Decision:
    return Decision(
        kind=kind, subject=digest(kind, space, text), space=space, text=text, approve=edits
    )
