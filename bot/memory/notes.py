"""Writing notes. An existing note is added to, never rewritten or copied."""

import re
from collections.abc import Sequence
from typing import Literal

from bot.learning.evidence import bare
from bot.scene import Scene
from knowledge.edits import Edit
from knowledge.entries import Grade, file_name
from knowledge.notes import Note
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
        if not (old := self.find(title)):
            fields = {
                "grade": grade,
                "topic": topic,
                "created": scene.today,
                "sources": tuple(sources),
            }
            return self.put(
                None, Note.new(scene.space, scene.core.redact(title), text, type, folder, **fields)
            )
        known = bare(old.text)
        fresh = [part.strip() for part in re.split(r"\n\s*\n", text) if bare(part) not in known]
        if not fresh:
            return old
        added = Note.read_body("\n\n".join([old.text, f"## {scene.today}", *fresh]).splitlines())
        return self.put(
            old,
            old.but(
                **added,
                updated=scene.today,
                grade=max(old.grade, grade),  # Later letters are weaker.
                sources=tuple(dict.fromkeys((*old.sources, *sources))),
            ),
        )

    def put(self, before: Note | None, after: Note) -> Note:
        earlier = self._edits.get(after.id)
        self._edits[after.id] = Edit(earlier.before if earlier else before, after)
        return after
