"""An edit says what one entry was and what it becomes. Its inverse is the two swapped."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from knowledge.bullets import Bullet
from knowledge.entries import Entry, Page
from knowledge.files import Fault, read_lines
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.spaces import Space
from knowledge.topics import Topic

AnyEntry = Rule | Bullet | Note | Topic


class Stale(Exception):
    """An entry is no longer what the change took it for."""


class Blocked(Exception):
    """The change would write to a file that has a fault."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Edit(msgspec.Struct, frozen=True):
    """Both sides have the same space and id. To move an entry, remove it and add it."""

    before: AnyEntry | None
    after: AnyEntry | None

    @property
    def entry(self) -> AnyEntry:
        entry = self.after or self.before
        assert entry
        return entry

    def fits(self, space: Space) -> bool:
        """Whether the entry is still as it was when this edit was made."""
        return _fingerprint(space.find(self.entry.id)) == _fingerprint(self.before)


def inverse(edits: Sequence[Edit]) -> list[Edit]:
    return [Edit(edit.after, edit.before) for edit in reversed(edits)]


def plan(
    root: Path, edits: Sequence[Edit], spaces: dict[str, Space]
) -> dict[str, list[str] | None]:
    """The new lines of each file, or None to delete it. An edit already made changes nothing."""
    files: dict[str, list[str] | None] = {}
    for edit in edits:
        space = spaces[edit.entry.space]
        current = space.find(edit.entry.id)
        entry = current or edit.entry
        if isinstance(entry, Bullet):
            entry = entry.but(file=space.sheet(entry.file).file)
        if fault := space.fault_in(entry.file):
            raise Blocked(fault)
        if _fingerprint(current) not in (_fingerprint(edit.before), _fingerprint(edit.after)):
            raise Stale
        lines = files[entry.path] or [] if entry.path in files else read_lines(root / entry.path)
        if edit.after is None:
            files[entry.path] = current.removed(lines) if current else lines or None
        elif current is None and lines and isinstance(entry, Page):
            raise Stale  # Another entry has that file name.
        else:
            after = _merged(current, edit.before, edit.after) if current else entry
            files[entry.path] = lines if after == current else after.written(lines, current)
    return files


def _merged(current: Entry, before: Entry | None, after: Entry) -> Entry:
    """Only what the edit changed is applied, so days and quotes added since then stay."""
    changes: dict[str, object] = {}
    for name in after.__struct_fields__ if before else ():
        was, now, new = (getattr(entry, name) for entry in (before, current, after))
        if was != new and was != now and isinstance(new, tuple):
            kept = [item for item in now if item in new or item not in was]
            changes[name] = (*kept, *(item for item in new if item not in (*was, *now)))
        elif was != new:
            changes[name] = new
    return current.but(**changes)


def _fingerprint(entry: Entry | None) -> str:
    return entry.fingerprint if entry else ""
