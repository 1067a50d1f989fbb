"""An edit says what one entry was and what it becomes. Its inverse is the two swapped."""

from collections.abc import Sequence

import msgspec

from knowledge.bullets import Bullet
from knowledge.entries import Entry
from knowledge.files import Fault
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
        super().__init__(fault)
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
        return is_among(space.find(self.entry.id), [self.before])


def inverse(edits: Sequence[Edit]) -> list[Edit]:
    return [Edit(edit.after, edit.before) for edit in reversed(edits)]


def is_among(current: Entry | None, states: Sequence[Entry | None]) -> bool:
    if current is None:
        return None in states
    entries, mark = list(filter(None, states)), current.fingerprint
    return any(e.fingerprint == mark for e in entries) or any(
        entry.stored().fingerprint == mark for entry in entries
    )
