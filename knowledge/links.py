"""The [[links]] of a space: where each leads, and which lead nowhere."""

import re
from collections import defaultdict
from collections.abc import Iterator

from knowledge.entries import Entry
from knowledge.notes import Note, links
from knowledge.spaces import Space
from knowledge.topics import fold

_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_ATTACHMENT = re.compile(r"(?i)\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|m4a|wav|canvas|base|docx?)$")
_FILES = ("soul", "me", "threads", "index", "learned", "review_feedback")


class Links:
    """Shared's notes can be linked from any space."""

    def __init__(self, space: Space, shared: Space | None = None) -> None:
        self.inbound = defaultdict[str, set[str]](set)  # Who links to each note, by ref.
        self.linking: set[str] = set()
        self.broken: list[tuple[Entry, str]] = []
        self.to_archived: list[tuple[Entry, str]] = []
        self._notes = (shared or space).titles | space.titles
        self._others = {*_FILES, *_names(space), *_names(shared or space)}
        for entry in space.entries:
            for title in _targets(entry):
                self._follow(entry, title)

    def joins(self, one: Note, other: Note) -> bool:
        return one.ref in self.inbound[other.ref] or other.ref in self.inbound[one.ref]

    def _follow(self, entry: Entry, title: str) -> None:
        note = self._notes.get(fold(title))
        if note is entry:
            return
        self.linking.add(entry.ref)
        if note:
            self.inbound[note.ref].add(entry.ref)
            if note.status == "archived":
                self.to_archived.append((entry, title))
        elif fold(title) not in self._others and not _ATTACHMENT.search(title):
            self.broken.append((entry, title))


def _targets(entry: Entry) -> list[str]:
    """Retired entries and ingested texts are records, which nobody needs to repair."""
    if not getattr(entry, "live", True) or (isinstance(entry, Note) and entry.is_source):
        return []
    text = "\n".join((_CODE.sub("", entry.text), *getattr(entry, "sources", ())))
    return list(dict.fromkeys(links(text)))


def _names(space: Space) -> Iterator[str]:
    """What else a link may name. An unreadable note is reported already."""
    paths = [*(rule.file for rule in space.rules), *(fault.path for fault in space.faults)]
    yield from (fold(path.rpartition("/")[2][: -len(".md")]) for path in paths)
    yield from (name for topic in space.topics for name in topic.names)
