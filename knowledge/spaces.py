"""A space as its files stand now. Only a file that has changed is read again."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any

from msgspec import Struct

from knowledge.blocks import blocks
from knowledge.bullets import FEEDBACK, ME, THREADS, Bullet, parse_bullets
from knowledge.entries import Entry, file_name
from knowledge.files import Fault, Unreadable
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.shelves import Shelf, Survey, listing, repeated
from knowledge.soul import SOUL, persona
from knowledge.topics import Topic, fold

WATCHED_NOTES = 100
_SHEETS = {name.lower() for name in (SOUL, ME, THREADS, FEEDBACK)}


class Sheet(Struct, frozen=True):
    """One of the files at the top of a space."""

    file: str
    lines: list[str]
    bullets: dict[int, Bullet]

    @classmethod
    def parse(cls, space: str, file: str, lines: list[str]) -> Sheet:
        if file.lower() == SOUL.lower():
            return cls(file, lines, {})
        bullets = parse_bullets(space, file, lines)
        # A wrapped bullet's text is whole, so its further lines are blanked, not shown twice.
        wrapped = {n for b in blocks(lines) if b.span.start in bullets for n in b.span[1:]}
        return cls(file, ["" if n in wrapped else line for n, line in enumerate(lines)], bullets)


class Space:
    def __init__(
        self,
        name: str,
        sheets: Shelf[Sheet],
        rules: Shelf[Rule],
        topics: Shelf[Topic],
        notes: Shelf[Note],
        closed: Fault | None = None,
    ) -> None:
        self.name, self.shelves, self._closed = name, (sheets, rules, topics, notes), closed
        self.topics, self.notes = topics.items, notes.items

    @classmethod
    def empty(cls, name: str, closed: Fault | None = None) -> Space:
        kinds: tuple[Any, ...] = (Sheet, Rule, Topic, Note)
        a, b, c, d = (Shelf(name, kind.parse, Survey("", []), {}) for kind in kinds)
        return cls(name, a, b, c, d, closed)

    def updated(self, root: str, *, every_note: bool = False, with_notes: bool = True) -> Space:
        """Notes can number thousands, so unless asked it watches their folders and the newest."""
        try:
            top = sorted(entry.name for entry in listing(root))
        except OSError as error:
            closed = Unreadable("system", error.strerror).at(self.name)
            return self if closed == self._closed else Space.empty(self.name, closed)

        def named(*names: str) -> list[str]:
            return [name for name in top if name.lower() in names]

        sheets, rules, topics, notes = self.shelves
        watched = None if every_note else WATCHED_NOTES
        shelves = (
            sheets.updated(root, named(*_SHEETS)),
            rules.updated(root, named("rules")),
            topics.updated(root, named("topics")),
            notes.updated(root, named("notes"), watched) if with_notes else notes,
        )
        return self if shelves == self.shelves and not self._closed else Space(self.name, *shelves)

    def changed_since(self, earlier: Space) -> set[str]:
        pairs: Iterable[Any] = zip(self.shelves, earlier.shelves, strict=True)
        return {f"{self.name}/{file}" for new, old in pairs for file in new.changed_since(old)}

    def sheet(self, name: str) -> Sheet:
        """SOUL.md, me.md and the like, in whatever letter case the file has."""
        return next(iter(self._sheets(name)), None) or Sheet(name, [], {})

    def bullets(self, name: str) -> list[Bullet]:
        return [bullet for sheet in self._sheets(name) for bullet in sheet.bullets.values()]

    def note(self, title: str) -> Note | None:
        """The note with this title or alias, as its file is at this moment."""
        known = self.titles.get(fold(title)) or self.titles.get(fold(file_name(title)))
        note = known and self.shelves[3].fresh(known.file)
        return note if isinstance(note, Note) else None

    def find(self, id: str) -> Entry | None:
        pages = (shelf.by_id[id] for shelf in self.shelves[1:] if id in shelf.by_id)
        return self._bullets_by_id.get(id) or next(pages, None)

    def fault_in(self, file: str) -> Fault | None:
        return self._closed or self._faults_by_path.get(f"{self.name}/{file}".lower())

    def line_of(self, entry: Entry) -> int:
        return self._bullet_lines.get(entry.id, 1)

    def day_of(self, entry: Bullet | Note) -> date:
        return entry.day or self.saved_on(entry)

    def saved_on(self, entry: Entry) -> date:
        files = (shelf.survey.files for shelf in self.shelves)
        saved = next(stamps[entry.file][0] for stamps in files if entry.file in stamps)
        return datetime.fromtimestamp(saved / 1e9, UTC).astimezone().date()

    @cached_property
    def rules(self) -> list[Rule]:
        """In prompt order: graduated first, then oldest first, so that the cache holds."""
        rules = (rule for rule in self.shelves[1].items if rule.text)
        return sorted(rules, key=lambda r: (r.status != "graduated", r.created or date.min))

    @cached_property
    def soul(self) -> str:
        return persona(self.sheet(SOUL).lines, self.rules)

    @cached_property
    def titles(self) -> dict[str, Note]:
        """Notes by folded title and alias. A title beats an alias, and a live note beats both."""
        titles: dict[str, Note] = {}
        for live in (False, True):
            notes = [note for note in self.notes if note.live is live]
            titles |= {fold(alias): note for note in notes for alias in note.aliases}
            titles |= {fold(note.title): note for note in notes if note.is_source}
            titles |= {fold(note.title): note for note in notes if not note.is_source}
        return titles

    @cached_property
    def entries(self) -> list[Entry]:
        bullets = [bullet for sheet in self.shelves[0].items for bullet in sheet.bullets.values()]
        return [*self.rules, *bullets, *self.topics, *self.notes]

    @cached_property
    def faults(self) -> list[Fault]:
        sheets = self.shelves[0].items
        blank = [rule for rule in self.shelves[1].items if not rule.text and rule.created]
        return [
            *filter(None, [self._closed]),
            *(fault for shelf in self.shelves for fault in shelf.faults),
            *repeated((b, n + 1) for sheet in sheets for n, b in sheet.bullets.items()),
            *(Fault(rule.path, "empty") for rule in blank),
        ]

    @cached_property
    def _faults_by_path(self) -> dict[str, Fault]:
        return {fault.path.lower(): fault for fault in self.faults}

    @cached_property
    def _bullets_by_id(self) -> dict[str, Bullet]:
        return {b.id: b for sheet in self.shelves[0].items for b in sheet.bullets.values()}

    @cached_property
    def _bullet_lines(self) -> dict[str, int]:
        return {b.id: n + 1 for sheet in self.shelves[0].items for n, b in sheet.bullets.items()}

    def _sheets(self, name: str) -> list[Sheet]:
        return [sheet for sheet in self.shelves[0].items if sheet.file.lower() == name.lower()]
