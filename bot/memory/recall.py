"""Search over the log and the notes. The index is derived: it follows both, and can be rebuilt."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from itertools import batched
from pathlib import Path

from bot import replies
from bot.core import Core
from bot.learning.evidence import support
from bot.records import Event, Turn
from bot.scene import Scene
from knowledge.bullets import ME, THREADS, Bullet
from knowledge.entries import digest, new_id
from knowledge.notes import Note
from knowledge.search import Row
from knowledge.shelves import Survey
from knowledge.spaces import Space

BOT = "Heedful"
LOGGED = "kind IN ('item', 'result', 'imported') AND text != ''"  # The events that are indexed.
PASSAGE = 1500  # A note is indexed in passages of this many characters.
_BATCH = 50  # Passages, or ids of the log, indexed before replies get a turn.
_BULLETS = 5
_UNSCRUBBED = "unscrubbed"


async def search(scene: Scene, query: str, spaces: Sequence[str], limit: int = 10) -> list[Row]:
    await rebuild(scene.core)
    for name in spaces:
        await follow_notes(scene.core, name)
    return scene.core.index.search(query, spaces, now=scene.now, limit=limit)


async def look_up(scene: Scene, query: str, limit: int = 10) -> list[Row]:
    """A person's own search: all within their reach, facts and threads first."""
    spaces = map(scene.core.repository.space, scene.reach)
    lines = map(_line_row, await asyncio.to_thread(bullets, spaces, query))
    return [*lines, *await search(scene, query, scene.reach, limit)][:limit]


def bullets(spaces: Iterable[Space], query: str) -> list[Bullet]:
    """Facts and threads are not in the index."""
    known = (b for space in spaces for name in (ME, THREADS) for b in space.bullets(name))
    return [b for b in known if b.grade in "AB" and support(query, b.text) >= 0.5][-_BULLETS:]


def note_of(scene: Scene, row: Row) -> Note | None:
    if not row.id.startswith("note:"):
        return None
    id = row.id.removeprefix(f"note:{row.space}:").rpartition(":")[0]
    found = scene.core.repository.space(row.space).find(id)
    return found if isinstance(found, Note) else None


def words_id(turn: int) -> str:
    return f"words:{turn}"


def reply_id(turn: int) -> str:
    return f"reply:{turn}"


def turn_rows(turn: Turn, name: str) -> Iterator[Row]:
    if turn.words and not turn.root:
        speaker, words = name or turn.person, turn.words[:20_000]
        yield Row(words_id(turn.id), turn.space, turn.at, speaker, words, turn.chat)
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


def ensure_index(core: Core) -> None:
    """At start-up: finish in the background what a new version, a restore or a kill left."""
    if core.index.refill_from is not None:
        core.spawn(rebuild(core))
    if core.db.mark(_UNSCRUBBED, ""):
        core.spawn(scrub(core))


async def rebuild(core: Core) -> None:
    """Refill an index that is new. Several callers, in any process, share the work."""
    while core.index.refill_from is not None:
        with core.db.transaction():
            _refill_some(core)
        await give_way()


def remove(core: Core, ids: Iterable[str]) -> None:
    """Their words linger in the index's own tables and the write-ahead log until `scrub`."""
    core.index.remove(ids)
    core.db.set_mark(_UNSCRUBBED, new_id("removal"))


async def scrub(core: Core) -> None:
    removal = core.db.mark(_UNSCRUBBED, "")
    for _ in core.index.scrub():
        await give_way()
    is_blocked = core.db.value("PRAGMA wal_checkpoint(TRUNCATE)")
    if not is_blocked and core.db.mark(_UNSCRUBBED, "") == removal:
        core.db.set_mark(_UNSCRUBBED, None)


async def give_way() -> None:
    """A reply takes many turns of the loop, so with no pause it would wait for as many batches."""
    await asyncio.sleep(0.002)


async def follow_notes(core: Core, name: str) -> None:
    """Index the notes that changed, whoever changed them. While none has, none is even read."""
    mark, stamp = f"indexed:{name}", await asyncio.to_thread(_stamp, core.repository.root / name)
    if stamp == (before := core.db.mark(mark, "")):
        return
    passages = await asyncio.to_thread(_passages_by_id, core, name)
    indexed = {row.id: row for row in core.index.rows_under(f"note:{name}:")}
    changed = [id for id in indexed | passages if indexed.get(id) != passages.get(id)]
    for batch in batched(changed, _BATCH, strict=False):
        with core.db.transaction():
            if core.db.mark(mark, "") != before:  # Another has overtaken this, with newer notes.
                return
            core.index.remove(id for id in batch if id not in passages)
            core.index.add(passages[id] for id in batch if id in passages)
        await give_way()
    core.db.set_mark(mark, stamp)


def _refill_some(core: Core) -> None:
    """The turns and the events with the next few ids."""
    db, start = core.db, core.index.refill_from
    if start is None:
        return
    if not start:
        db.run("DELETE FROM marks WHERE id GLOB 'indexed:*'")
    names = {person.id: person.name for person in db.people.where()}
    step = _BATCH if core.platforms else 10 * _BATCH  # A command has no reply to give way to.
    among, end = "id >= ? AND id < ?", start + step
    turns = db.turns.where(f"{among} AND event", start, end)
    rows = [row for turn in turns for row in turn_rows(turn, names.get(turn.person, ""))]
    core.index.add([*rows, *map(event_row, db.events.where(f"{among} AND {LOGGED}", start, end))])
    later = (db.value(f"SELECT min(id) FROM {t} WHERE id >= ?", end) for t in ("turns", "events"))
    core.index.refill_from = min(filter(None, later), default=None)


def _stamp(space: Path) -> str:
    """Changes whenever a note does. Just after a save, the file's time cannot be relied on."""
    survey = Survey(str(space), [folder.name for folder in space.glob("[Nn][Oo][Tt][Ee][Ss]")])
    return new_id("unsure") if survey.unsure else digest(sorted(survey.files.items()))


def _passages_by_id(core: Core, name: str) -> dict[str, Row]:
    notes = core.repository.space(name, every_note=True).notes
    return {row.id: row for note in notes if note.live for row in _passages(note)}


def _line_row(bullet: Bullet) -> Row:
    text = "✓ " * bool(bullet.done) + bullet.text
    return Row(f"line:{bullet.id}", bullet.space, _noon(bullet.day), bullet.file, text)


def _noon(day: date | None) -> float:
    return datetime.combine(day, time(12), UTC).timestamp() if day else 0


def _passages(note: Note) -> Iterator[Row]:
    at = _noon(note.day)
    for n, start in enumerate(range(0, len(note.text) or 1, PASSAGE)):
        text = note.text[max(0, start - 100) : start + PASSAGE]
        yield Row(f"note:{note.space}:{note.id}:{n}", note.space, at, note.title, text)
