"""A space as its files stand now. Only a file that has changed is read again."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from knowledge.bullets import FEEDBACK, ME, THREADS, Bullet, parse_bullets
from knowledge.entries import Entry
from knowledge.files import Fault, Unreadable, read_lines
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.soul import SOUL, persona
from knowledge.topics import Topic, fold

T = TypeVar("T")
Stamps = dict[str, tuple[int, int, int]]
_SHEETS = {name.lower(): name for name in (SOUL, ME, THREADS, FEEDBACK)}


class Shelf(Generic[T]):
    """The parsed files of one folder. It never changes, so threads can share it."""

    def __init__(self, stamps: Stamps, files: dict[str, T | Fault]) -> None:
        self.stamps, self.files = stamps, files
        self.items = [item for item in files.values() if not isinstance(item, Fault)]

    def updated(
        self, root: str, space: str, stamps: Stamps, parse: Callable[[str, str, list[str]], T]
    ) -> "Shelf[T]":
        if stamps == self.stamps:
            return self

        def read(file: str) -> T | Fault:
            if self.stamps.get(file) == stamps[file]:
                return self.files[file]
            try:
                return parse(space, file, read_lines(Path(root, file)))
            except Unreadable as error:
                return error.at(f"{space}/{file}")

        return Shelf(stamps, {file: read(file) for file in sorted(stamps)})

    @cached_property
    def faults(self) -> list[Fault]:
        unread = [item for item in self.files.values() if isinstance(item, Fault)]
        return unread + _repeated([item for item in self.items if isinstance(item, Entry)])

    @cached_property
    def by_title(self) -> dict[str, T]:
        notes = [(item, item) for item in self.items if isinstance(item, Note)]
        aliases = {fold(alias): item for note, item in notes for alias in note.aliases}
        return aliases | {fold(note.title): item for note, item in notes}


class Sheet:
    """One of the files at the top of a space."""

    def __init__(self, space: str, file: str, lines: list[str]) -> None:
        self.file, self.lines = file, lines
        self.bullets = {} if file.lower() == SOUL.lower() else parse_bullets(space, file, lines)


class Space:
    def __init__(
        self,
        name: str,
        sheets: Shelf[Sheet],
        rules: Shelf[Rule],
        topics: Shelf[Topic],
        notes: Shelf[Note],
        notes_stamp: int = 0,
    ) -> None:
        self.name, self.notes_stamp = name, notes_stamp
        self.shelves = (sheets, rules, topics, notes)
        self.topics, self.notes = topics.items, notes.items

    @classmethod
    def empty(cls, name: str) -> "Space":
        return cls(name, Shelf({}, {}), Shelf({}, {}), Shelf({}, {}), Shelf({}, {}))

    def updated(self, root: str, *, every_note: bool) -> "Space":
        """Notes can number thousands, so unless asked it looks only when their folder changed."""
        sheets, rules, topics, notes = self.shelves
        top = {entry.name.lower(): entry for entry in _listing(root)}

        def folder(name: str) -> Stamps:
            return dict(_walk(top[name].path, top[name].name)) if name in top else {}

        stamps = {top[name].name: _stamp(top[name]) for name in _SHEETS if name in top}
        notes_stamp = _stamp(top["notes"])[0] if "notes" in top else 0
        if every_note or notes_stamp != self.notes_stamp:
            notes = notes.updated(root, self.name, folder("notes"), Note.parse)
        shelves = (
            sheets.updated(root, self.name, stamps, Sheet),
            rules.updated(root, self.name, folder("rules"), Rule.parse),
            topics.updated(root, self.name, folder("topics"), Topic.parse),
            notes,
        )
        same = shelves == self.shelves and notes_stamp == self.notes_stamp
        return self if same else Space(self.name, *shelves, notes_stamp)

    def sheet(self, name: str) -> Sheet:
        """SOUL.md, me.md and the like, in whatever letter case the file has."""
        for sheet in self.shelves[0].items:
            if sheet.file.lower() == name.lower():
                return sheet
        return Sheet(self.name, name, [])

    def bullets(self, name: str) -> list[Bullet]:
        return list(self.sheet(name).bullets.values())

    def note(self, title: str) -> Note | None:
        return self.shelves[3].by_title.get(fold(title))

    def find(self, id: str) -> Entry | None:
        return self._by_id.get(id)

    def fault_in(self, file: str) -> Fault | None:
        path = f"{self.name}/{file}".lower()
        return next((fault for fault in self.faults if fault.path.lower() == path), None)

    @cached_property
    def rules(self) -> list[Rule]:
        """In prompt order: graduated first, then oldest first, so that the cache holds."""
        rules = (rule for rule in self.shelves[1].items if rule.text)
        return sorted(rules, key=lambda r: (r.status != "graduated", r.created or date.min))

    @cached_property
    def soul(self) -> str:
        return persona(self.sheet(SOUL).lines, self.rules)

    @cached_property
    def entries(self) -> list[Entry]:
        bullets = [bullet for sheet in self.shelves[0].items for bullet in sheet.bullets.values()]
        return [*self.rules, *bullets, *self.topics, *self.notes]

    @cached_property
    def faults(self) -> list[Fault]:
        bullets = [self.bullets(name) for name in (ME, THREADS, FEEDBACK)]
        blank = [rule for rule in self.shelves[1].items if not rule.text and rule.created]
        return [
            *(fault for shelf in self.shelves for fault in shelf.faults),
            *(fault for sheet in bullets for fault in _repeated(sheet)),
            *(Fault(rule.path, "empty") for rule in blank),
        ]

    @cached_property
    def _by_id(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.entries}


def _repeated(entries: list[Entry] | list[Bullet]) -> list[Fault]:
    counts = Counter(entry.id for entry in entries)
    faults = (Fault(entry.path, "repeated", entry.id) for entry in entries if counts[entry.id] > 1)
    return list(dict.fromkeys(faults))


def _listing(path: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(path) as entries:
            return [entry for entry in entries if entry.name[0] != "."]
    except (FileNotFoundError, NotADirectoryError):
        return []


def _walk(path: str, relative: str) -> Iterator[tuple[str, tuple[int, int, int]]]:
    for entry in _listing(path):
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, f"{relative}/{entry.name}")
        elif entry.name[-3:].lower() == ".md":
            yield f"{relative}/{entry.name}", _stamp(entry)


def _stamp(entry: os.DirEntry[str]) -> tuple[int, int, int]:
    try:
        status = entry.stat()
    except FileNotFoundError:  # An editor is replacing it.
        return 0, 0, 0
    return status.st_mtime_ns, status.st_size, status.st_ino
