"""Tools that only look, and only at the spaces that are visible in this chat."""

from typing import ClassVar

from msgspec import Struct

from bot import asking
from bot.memory import recall
from bot.scene import Scene
from bot.tools.kit import Refusal, Tool, Use
from knowledge.notes import Note
from knowledge.search import Row
from knowledge.search.query import excerpt
from prompts import inert, joined


class Search(Struct, Tool):
    """Search past conversations, notes, followed sources and results. Dates such as
    "last Wednesday" work. An empty query lists the latest observations and results."""

    name: ClassVar[str] = "search"
    query: str

    async def run(self, use: Use) -> str:
        scene = use.scene
        if self.query.strip():
            rows = await recall.search(scene, self.query, scene.visible)
        else:
            clause = """space = ? AND (kind = 'result' OR state = 'picked') AND text != ''
                        ORDER BY at DESC LIMIT 20"""
            rows = list(map(recall.event_row, scene.core.db.events.where(clause, scene.space)))
        found = [*_facts(scene, self.query), *(_hit(use, row, self.query) for row in rows)]
        return joined(*found) or "Nothing found."


class ReadNote(Struct, Tool):
    """Read a note in full."""

    name: ClassVar[str] = "read_note"
    title: str

    async def run(self, use: Use) -> str:
        spaces = (
            use.scene.core.repository.space(name, every_note=True)
            for name in reversed(use.scene.visible)
        )
        notes = (space.note(self.title.strip("[] ")) for space in spaces)
        note = next((note for note in notes if note and note.live), None)
        if not note:
            raise Refusal("No note has that title. Try search.")
        return _note(use, note, note.text[: asking.MAX_OUTSIDE])


class ReadPage(Struct, Tool):
    """Read a web page whose address they gave, or a search found."""

    name: ClassVar[str] = "read_page"
    url: str

    async def run(self, use: Use) -> str:
        if self.url not in use.ask.addresses:
            raise Refusal(
                "Only an address that they gave, exactly as given, or that a search found."
            )
        return await asking.read_page(use.scene, use.ask, self.url)


def _facts(scene: Scene, query: str) -> list[str]:
    """A long me.md is not all in the prompt."""
    found = recall.bullets(scene.spaces(), query)
    return [f"[{b.id} {b.day or ''}{' done' * bool(b.done)}] {b.text}" for b in found]


def _hit(use: Use, row: Row, query: str) -> str:
    if note := recall.note_of(use.scene, row):
        is_elsewhere = note.type == "feedback" and note.topic not in ("", use.scene.topic)
        return "" if is_elsewhere else _note(use, note, excerpt(row.text, query))
    heading = f"{use.scene.local(row.time):%Y-%m-%d} {row.speaker}"
    db, (kind, _, id) = use.scene.core.db, row.id.partition(":")
    if kind == "event":
        event = db.events.get(id)
        use.ask.addresses |= {event.details.url} - {""} if event and event.details else set()
    elif not ((turn := db.turns.get(id)) and turn.outside):
        return f"{heading}: {inert(excerpt(row.text, query))}"
    return use.ask.add_outside(excerpt(row.text, query), heading)


def _note(use: Use, note: Note, text: str) -> str:
    age = f"{note.day}, {(use.scene.today - note.day).days} days old" if note.day else "undated"
    heading = f"[[{note.title}]] ({note.id}, {note.type or 'note'}, {age})"
    use.ask.record.notes.append(note.ref)
    if note.grade == "C":
        return use.ask.add_outside(text, f"{heading}, unverified")
    return f"{heading}\n{inert(text)}"


TOOLS = (Search, ReadNote, ReadPage)
