"""Writing notes. An existing note is added to, never rewritten or copied."""

import re
from collections.abc import Sequence
from typing import Literal

from bot.learning.evidence import bare
from bot.scene import Scene
from knowledge.edits import Edit
from knowledge.entries import Grade, file_name
from knowledge.notes import PROTECTED, Note, links
from knowledge.words import keywords

NoteType = Literal["project", "reference", "user", "feedback"]
MAX_NOTE = 200_000  # Characters.


class Notebook:
    """The note edits of one change."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._space = scene.core.repository.space(scene.space, every_note=True)
        self._edits: dict[str, Edit] = {}

    @property
    def edits(self) -> list[Edit]:
        return list(self._edits.values())

    def find(self, title: str) -> Note | None:
        """By title or alias, or by the same words in another order or form."""
        title = file_name(title)
        written = [edit.after for edit in self._edits.values() if isinstance(edit.after, Note)]
        if note := self._space.note(title):
            return next((new for new in written if new.id == note.id), note)
        words = set(keywords(title))
        for note in (*written, *self._space.notes):
            if bare(note.title) == bare(title) or (
                words and not note.is_source and set(keywords(note.title)) == words
            ):
                return note
        return None

    def write(
        self,
        title: str,
        text: str,
        type: NoteType,
        grade: Grade,
        sources: Sequence[str],
        topic: str = "",
        folder: str = "notes",
    ) -> Note:
        scene, text = self._scene, self._scene.core.redact(text)[:MAX_NOTE]
        if old := self.find(title):
            return self._add_to(old, text, grade, sources)
        new = Note.new(scene.space, scene.core.redact(title), text, type, folder, grade=grade)
        return self.put(None, new.but(topic=topic, created=scene.today, sources=tuple(sources)))

    def instructs(self, note: Note) -> bool:
        """Whether the note is read as the person's own word, so that outside text stays out."""
        linked = (self._space.note(t) for rule in self._space.rules for t in links(rule.text))
        return note.type in PROTECTED or any(other and other.id == note.id for other in linked)

    def put(self, before: Note | None, after: Note) -> Note:
        earlier = self._edits.get(after.id)
        self._edits[after.id] = Edit(earlier.before if earlier else before, after)
        return after

    def _add_to(self, old: Note, text: str, grade: Grade, sources: Sequence[str]) -> Note:
        """An archived note comes back. One that was taken back as wrong starts afresh."""
        today, is_wrong = self._scene.today, old.grade == "D"
        known = "" if is_wrong else bare(old.text)
        fresh = [part.strip() for part in re.split(r"\n\s*\n", text) if bare(part) not in known]
        if not fresh:
            return old
        parts = fresh if is_wrong else [old.text, f"## {today}", *fresh]
        new = old.but(
            **Note.read_body("\n\n".join(parts).splitlines()),
            updated=today,
            status=old.status if old.live else "",
            grade=grade if is_wrong else max(old.grade, grade),  # Later letters are weaker.
            sources=tuple(dict.fromkeys((*old.sources, *sources))),
        )
        return self.put(old, new)
