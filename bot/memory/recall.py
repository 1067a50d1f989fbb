"""Search over the log and the notes. The index is derived: it follows both, and can be rebuilt."""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time

from bot import replies
from bot.core import Core
from bot.records import Event, Turn
from bot.scene import Scene
from knowledge.entries import digest
from knowledge.notes import Note
from knowledge.search import Row

BOT = "Heedful"
PASSAGE = 1500  # A note is indexed in passages of this many characters.
_BATCH = 50  # Notes indexed before replies get a turn.


async def search(scene: Scene, query: str, spaces: Sequence[str], limit: int = 10) -> list[Row]:
    for name in spaces:
        await follow_notes(scene.core, name)
    return scene.core.index.search(query[:1000], spaces, now=scene.now, limit=limit)


def note_of(scene: Scene, row: Row) -> Note | None:
    kind, _, rest = row.id.partition(":")
    found = (
        scene.core.repository.space(row.space).find(rest.split(":")[-2]) if kind == "note" else None
    )
    return found if isinstance(found, Note) else None


def words_id(turn: int) -> str:
    return f"words:{turn}"


def reply_id(turn: int) -> str:
    return f"reply:{turn}"


def turn_rows(turn: Turn, name: str) -> Iterator[Row]:
    if turn.words and not turn.root:
        yield Row(
            words_id(turn.id),
            turn.space,
            turn.at,
            name or turn.person,
            turn.words[:20_000],
            turn.chat,
        )
    if turn.reply and not turn.rejected:
        text = replies.text_of(replies.parse(turn.reply))
        yield Row(reply_id(turn.id), turn.space, turn.at, BOT, text, turn.chat)


def event_id(event: int) -> str:
    return f"event:{event}"


def event_row(event: Event) -> Row:
    """An imported message, a feed item or a result."""
    assert event.details
    text = "\n".join(filter(None, (event.text[: PASSAGE * 2], event.details.url)))
    return Row(event_id(event.id), event.space, event.at, event.details.title, text, event.chat)


def rebuild(core: Core) -> None:
    with core.db.transaction():
        core.index.clear()
        core.db.run("DELETE FROM marks WHERE id LIKE 'indexed:%'")
        names = {person.id: person.name for person in core.db.people.where()}
        for turn in core.db.turns.where("event"):
            core.index.add(turn_rows(turn, names.get(turn.person, "")))
        core.index.add(
            map(
                event_row,
                core.db.events.where("kind IN ('item', 'result', 'imported') AND text != ''"),
            )
        )
    core.indexed.clear()


async def follow_notes(core: Core, name: str) -> None:
    """Index the notes that changed since the last look, whoever changed them."""
    notes = await asyncio.to_thread(lambda: core.repository.space(name, every_note=True).notes)
    if core.indexed.get(name) is notes:
        return
    before: dict[str, list[str]] = core.db.mark(f"indexed:{name}", {})
    passages = {note.id: list(_passages(note)) for note in notes if note.live}
    now = {id: [digest(row) for row in rows] for id, rows in passages.items()}
    changed = [id for id in before.keys() | now.keys() if before.get(id) != now.get(id)]
    for start in range(0, len(changed), _BATCH):
        with core.db.transaction():
            for id in changed[start : start + _BATCH]:
                core.index.remove(f"note:{name}:{id}:{n}" for n in range(len(before.get(id, ()))))
                core.index.add(passages.get(id, ()))
        await asyncio.sleep(0)
    if changed:
        core.db.set_mark(f"indexed:{name}", now)
    core.indexed[name] = notes


def _passages(note: Note) -> Iterator[Row]:
    at = datetime.combine(note.day, time(12), UTC).timestamp() if note.day else 0
    for n, start in enumerate(range(0, len(note.text) or 1, PASSAGE)):
        text = note.text[max(0, start - 100) : start + PASSAGE]
        yield Row(f"note:{note.space}:{note.id}:{n}", note.space, at, note.title, text)
