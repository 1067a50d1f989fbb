"""Tools that only look, and only at the spaces that are visible in this chat."""

from typing import ClassVar

from msgspec import Struct

from bot import asking
from bot.learning.evidence import support
from bot.memory import recall
from bot.tools.kit import Refusal, Tool, Use
from knowledge.bullets import ME, THREADS
from knowledge.notes import Note
from knowledge.search import Row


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
        bullets = (
            b for space in scene.spaces() for name in (ME, THREADS) for b in space.bullets(name)
        )
        facts = [
            f"[{b.id} {b.day or ''}] {b.text}"
            for b in bullets
            if b.grade in "AB" and support(self.query, b.text) >= 0.5
        ]
        return (
            "\n\n".join(filter(None, [*facts[-5:], *(_hit(use, row) for row in rows)]))
            or "Nothing found."
        )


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


def _hit(use: Use, row: Row) -> str:
    if note := recall.note_of(use.scene, row):
        is_elsewhere = note.type == "feedback" and note.topic not in ("", use.scene.topic)
        return "" if is_elsewhere else _note(use, note, row.text[:700])
    heading = f"{use.scene.local(row.time):%Y-%m-%d} {row.speaker}"
    if row.id.startswith("event:"):
        use.ask.addresses |= set(asking.ADDRESS.findall(row.text.rpartition("\n")[2]))
        return use.ask.add_outside(row.text[:700], heading)
    turn = use.scene.core.db.turns.get(row.id.partition(":")[2])
    use.ask.outside |= bool(turn and turn.outside)
    return f"{heading}: {row.text[:700]}"


def _note(use: Use, note: Note, text: str) -> str:
    age = f"{note.day}, {(use.scene.today - note.day).days} days old" if note.day else "undated"
    heading = f"[[{note.title}]] ({note.id}, {note.type or 'note'}, {age})"
    use.ask.record.notes.append(note.ref)
    return (
        use.ask.add_outside(text, f"{heading}, unverified")
        if note.grade == "C"
        else f"{heading}\n{text}"
    )


TOOLS = (Search, ReadNote, ReadPage)
