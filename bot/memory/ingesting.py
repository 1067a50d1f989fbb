"""A page, file or long text is kept as a source, then compiled into linked notes."""

import re

from msgspec import Struct

from bot.chat import Problem
from bot.learning import proposing
from bot.memory import facts, feedback, recall
from bot.memory.notes import Notebook, NoteType
from bot.records import Details, Event
from bot.scene import Scene
from knowledge.entries import digest, file_name
from knowledge.notes import LINK, SOURCES, Note, links
from prompts import joined, tagged

JOB = "ingest"
SHORTEST = 400  # Characters. Anything shorter is in the log, and needs no note.
SECTION, MAX_SECTIONS = 14_000, 15  # Characters; model calls for one source.
NOTES_A_SECTION = 4


class Compiled(Struct):
    title: str
    text: str
    type: NoteType = "reference"
    opinion: bool = False


class Compilation(Struct):
    notes: list[Compiled]
    amendment: str = ""


def keep(scene: Scene, title: str, text: str, address: str = "") -> bool:
    """Queue a source, once. Only a steward fills a space."""
    if len(text) < SHORTEST or not (scene.event and scene.stewards()):
        return False
    _release_if_undone(scene, key := f"source:{digest(scene.space, text)}")
    source = Event(
        key=key,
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
    parts = await _compile(scene, source.text) if with_model else []
    if not scene.core.db.events.first("id = ? AND text != ''", source.id):
        return  # It was forgotten or withdrawn meanwhile.
    notebook, events = Notebook(scene), (source.turn, source.id)
    kept, notes = _file(scene, notebook, source, parts)
    edits, updates = notebook.edits, []
    if facts.needs_approval(edits):
        edits, updates = [e for e in edits if not e.before], [e for e in edits if e.before]
    id, filed = _change_id(source), {edit.entry.id for edit in edits}
    titles = ", ".join([note.title for note in notes if note.id in filed] or [kept.title])
    receipt = scene.notice("note.filed", scene.button("undo", f"undo {id}"), titles=titles)
    await scene.change(id, f"Ingest {kept.id}", edits, receipt, job=JOB, events=events)
    await facts.save_quietly(scene, updates, JOB, events)
    if notes:
        await proposing.reflect_on(scene, JOB, joined(*(note.text for note in notes)), events)


def _change_id(source: Event) -> str:
    return f"e{source.id}-ingest"


def _release_if_undone(scene: Scene, key: str) -> None:
    db = scene.core.db
    earlier = db.events.first("key = ?", key)
    if earlier and db.changes.first("id = ? AND state = 'undone'", _change_id(earlier)):
        db.events.update(earlier, key=None)


def _file(
    scene: Scene, notebook: Notebook, source: Event, parts: list[Compiled]
) -> tuple[Note, list[Note]]:
    """The source as it came, and the notes made from it. None is ever about the person."""
    assert source.details
    origin = [*filter(None, [source.details.url]), f"event {source.turn}"]
    title = f"{file_name(source.details.title)[:40]} ({scene.today} {source.id})"
    kept = notebook.write(title, source.text, "reference", "C", origin, scene.topic, SOURCES)
    parts = [p for p in parts if not ((old := notebook.find(p.title)) and notebook.instructs(old))]
    notes: dict[str, Note] = {}
    for part in parts:
        text = scene.text("note.opinion") + f" {part.text}" if part.opinion else part.text
        kind: NoteType = "project" if part.type == "project" else "reference"
        sources = [f"[[{kept.title}]]", *origin]
        note = notebook.write(part.title, text, kind, "C", sources, scene.topic)
        notes[note.id] = note
    _link(notebook, list(notes.values()))
    return kept, list(notes.values())


def _link(notebook: Notebook, notes: list[Note]) -> None:
    """Whatever the model did, a source's notes lead to each other, and no link leads nowhere."""

    def checked(link: re.Match[str]) -> str:
        target = notebook.find(link[1])
        return link[0].replace(link[1], target.title, 1) if target else link[1]

    new = {edit.entry.id for edit in notebook.edits if not edit.before}
    for note in (note for note in notes if note.id in new):
        text = LINK.sub(checked, note.text)
        others = notes[1:] if note is notes[0] else notes[:1]
        missing = " · ".join(f"[[{n.title}]]" for n in others if n.title not in links(text))
        notebook.put(None, note.but(text=joined(text, missing and f"→ {missing}")))


async def _compile(scene: Scene, text: str) -> list[Compiled]:
    """One call a section. A garbled answer costs only its section, unless all are garbled."""
    parts: list[Compiled] = []
    sections, garbled = _sections(text), 0
    for section in sections:
        try:
            parts += await _compile_section(scene, section, [part.title for part in parts])
        except Problem as problem:
            garbled += 1
            if problem.key != "model.garbled" or garbled == len(sections):
                raise
    return parts


async def _compile_section(scene: Scene, section: str, written: list[str]) -> list[Compiled]:
    hits = await recall.search(scene, section[:300], [scene.space], limit=20)
    notes = filter(None, (recall.note_of(scene, hit) for hit in hits))
    related = dict.fromkeys(written, "") | {n.title: n.text[:300] for n in notes if not n.is_source}
    listed = "\n".join(f"[[{title}]] {text}" for title, text in related.items())
    material = joined(
        feedback.briefing(scene, JOB),
        tagged("notice", listed, about="notes that exist"),
        tagged("outside", section),
    )
    found = await scene.core.model.ask(JOB, Compilation, scene.person.id, material)
    await feedback.answer_pending(scene, JOB, found.amendment)
    usable = (n for n in found.notes if n.title.strip() and 0 < len(n.text.strip()) <= SECTION)
    return list(usable)[:NOTES_A_SECTION]


def _sections(text: str) -> list[str]:
    sections: list[str] = []
    while text.strip() and len(sections) < MAX_SECTIONS:
        breaks = (text.rfind(mark, SECTION - 600, SECTION) for mark in ("\n#", "\n\n", "\n"))
        end = next((n for n in breaks if n > 0), SECTION) if len(text) > SECTION else len(text)
        sections.append(text[:end])
        text = text[end:]
    return sections
