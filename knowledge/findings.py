"""What lint, evolve and dream report."""

from typing import Literal

from msgspec import Struct

from knowledge.edits import Edit
from knowledge.entries import Entry
from knowledge.spaces import Space

Severity = Literal["red", "yellow", "green"]


class Finding(Struct, frozen=True):
    severity: Severity
    kind: str
    path: str
    line: int  # 0 when it is about no file.
    detail: str
    edits: tuple[Edit, ...] = ()  # The mechanical fix, if there is one.

    @property
    def key(self) -> str:
        """Its text in the locales, which may take {path}, {line}, {title} and {detail}."""
        return self.kind if self.kind.startswith("fault.") else f"lint.{self.kind}"


def about(
    space: Space, entry: Entry, severity: Severity, kind: str, detail: str, *edits: Edit
) -> Finding:
    """A finding at an entry's place. It offers no fix that a faulty file would block."""
    blocked = any(space.fault_in(edit.entry.file) for edit in edits)
    line = space.line_of(entry)
    return Finding(severity, kind, entry.path, line, detail, () if blocked else edits)
