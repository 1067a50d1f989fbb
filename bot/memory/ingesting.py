"""A page, file or long text is kept as a source, then compiled into linked notes."""

from msgspec import Struct

from bot.chat import Problem
from bot.learning import proposing
from bot.memory import recall
from bot.memory.notes import Notebook, NoteType
from bot.records import Details, Event
from bot.scene import Scene
from knowledge.entries import digest, file_name
from knowledge.notes import SOURCES, Note
from prompts import joined, tagged

SHORTEST = 400  # Characters. Anything shorter is in the log, and needs no note.
SECTION, MAX_SECTIONS = 14_000, 15


class Compiled(Struct):
    title: str
    text: str
    type: NoteType = "reference"
    opinion: bool = False


class Compilation(Struct):
    notes: list[Compiled]


def keep(scene: Scene, title: str, text: str, address: str = "") -> bool:
    """Queue a source, once. Only a steward fills a space."""
    if len(text) < SHORTEST or not (scene.event and scene.stewards()):
        return False
    source = Event(
        key=f"source:{digest(scene.space, text)}",
        kind="source",
        state="new",
        at=scene.event.at,
        chat=scene.chat.key,
        space=scene.space,
        person=scene.person.id,
        text=text,
        turn=scene.event.id,
        due=0,
        incoming=scene.event.incoming,
        details=Details(title=title or text.strip().partition("\n")[0][:40], url=address),
    )
    return scene.core.db.events.add(source)


async def compile_source(scene: Scene, source: Event, *, with_model: bool) -> None:
    assert source.details
    notebook, events = Notebook(scene), (source.turn, source.id)
    origin = [*filter(None, [source.details.url]), f"event {source.turn}"]
    title = f"{file_name(source.details.title)[:40]} ({scene.today} {source.id})"
    kept = notebook.write(title, source.text, "reference", "C", origin, scene.topic, SOURCES)
    written: dict[str, Note] = {}
    for section in _sections(source.text) if with_model else ():
        for part in await _compile(scene, section, list(written)):
            if part.title.strip() and part.text.strip():
                text = f"(An author's opinion.) {part.text}" if part.opinion else part.text
                kind = (
                    part.type if part.type == "project" else "reference"
                )  # Never about the person.
                existing = notebook.find(part.title)
                if not existing or existing.type not in ("user", "feedback"):
                    note = notebook.write(
                        part.title, text, kind, "C", [f"[[{kept.title}]]", *origin], scene.topic
                    )
                    written[note.title] = note
    id = f"e{source.id}-ingest"
    receipt = scene.notice(
        "note.filed", scene.button("undo", f"undo {id}"), titles=", ".join(written or [kept.title])
    )
    if (
        await scene.change(
            id, f"Ingest {kept.id}", notebook.edits, receipt, job="ingest", events=events
        )
        and written
    ):
        await proposing.reflect_on(
            scene, "ingest", joined(*(note.text for note in written.values())), events
        )


async def _compile(scene: Scene, section: str, written: list[str]) -> list[Compiled]:
    hits = await recall.search(scene, section[:300], [scene.space], limit=20)
    related = {
        note.title: note.text[:300]
        for note in (recall.note_of(scene, hit) for hit in hits)
        if note and not note.is_source
    }
    listed = "\n".join(
        [
            *(f"[[{title}]]: {text}" for title, text in related.items()),
            *(f"[[{title}]]" for title in written),
        ]
    )
    material = joined(
        tagged("notice", listed, about="notes that exist"), tagged("outside", section)
    )
    found = await scene.core.model.ask("ingest", Compilation, scene.person.id, material)
    if any(len(note.text) > SECTION for note in found.notes):
        raise Problem("model.garbled")
    return found.notes[:4]


def _sections(text: str) -> list[str]:
    sections: list[str] = []
    while text.strip() and len(sections) < MAX_SECTIONS:
        breaks = (text.rfind(mark, SECTION // 2, SECTION) for mark in ("\n#", "\n\n", "\n"))
        end = next((n for n in breaks if n > 0), SECTION) if len(text) > SECTION else len(text)
        sections.append(text[:end])
        text = text[end:]
    return sections
