"""What an import has found so far. Every entry and message is made here, so all are redacted."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from knowledge.bullets import THREADS, Bullet
from knowledge.checks import derive, situation
from knowledge.duplicates import gist
from knowledge.edits import AnyEntry
from knowledge.entries import digest, file_name, one_line
from knowledge.notes import Note
from knowledge.rules import MAX_LENGTH, Rule, clean
from knowledge.secrets import redact
from knowledge.spaces import Space
from knowledge.topics import Topic, fold

_DEEPEST = 8


class Said(NamedTuple):
    key: str  # The same in every export that holds the message.
    chat: str
    time: float
    speaker: str
    text: str


class Skipped(NamedTuple):
    path: str
    reason: str  # The text "skipped.<reason>" in the locales, which takes {detail}.
    detail: str


class Found(NamedTuple):
    entries: list[AnyEntry]
    messages: list[Said]
    skipped: list[Skipped]


class Finds:
    """An entry that the space has already is given as it stands there."""

    def __init__(self, space: Space, today: date, secrets: Sequence[str]) -> None:
        self._secrets, self._safe_name = secrets, cache(self._safe)
        self.space, self.today, self.path = space, today, ""
        self.entries: dict[str, AnyEntry] = {}
        self.messages: dict[str, Said] = {}
        self.skipped: list[Skipped] = []
        self._known: dict[str, Any] = {_id(entry): entry for entry in space.entries}
        self._files = {entry.file.casefold() for entry in space.entries}
        self._repeats = Counter[tuple[str, object]]()
        self.count = 0  # Of everything met, repeats included.

    def skip(self, reason: str, detail: object = "") -> None:
        self.count += 1
        path, detail = (one_line(self._safe(str(text))) for text in (self.path, detail))
        self.skipped.append(Skipped(path, reason, detail[:100]))

    def rule(self, text: str, source: str = "", *, whole: bool = False, **fields: Any) -> None:
        """A rule that runs long is shortened, and links to a note that holds all of it."""
        text = clean(self._safe(text))
        fields = {
            k: one_line(self._safe(v)) if isinstance(v, str) else v for k, v in fields.items()
        }
        if len(text) > MAX_LENGTH and not whole:
            title = file_name(text[:40] + " " + digest(text)[:4])
            self.note(title, text, type="feedback")
            text = f"{text[: MAX_LENGTH - 70]}… [[{title}]]"
        stated = zip(("when", "unless"), ("", "") if whole else situation(text), strict=True)
        fields |= {name: fields.get(name) or condition for name, condition in stated}
        fields = {"grade": "B", "created": self.today, "checks": derive(text), **fields}
        if fields.get("topic"):
            fields["topic"] = self._topic(fields["topic"])
        quote = f'"{source}" ' if source else ""
        evidence = one_line(self._safe(f"{fields['created']} {quote}({self.path})"))
        if text:
            self._add(Rule.new(self.space.name, text, evidence=(evidence,), **fields))

    def bullet(self, file: str, text: str, **fields: Any) -> None:
        fields = {"grade": "B", "day": self.today, **fields}
        self._add(Bullet.new(self.space.name, file, self._safe(text), **fields).stored())

    def note(self, title: str, text: str, folders: tuple[str, ...] = (), **fields: Any) -> None:
        folder = "/".join(["notes", *(file_name(self._safe(name)) for name in folders[:_DEEPEST])])
        fields = {"type": "reference", "grade": "B", "created": self.today, **fields}
        fields["sources"] = (*fields.get("sources", ()), self._safe(self.path))
        self._add(
            Note.new(self.space.name, self._safe(title), self._safe(text), folder=folder, **fields)
        )

    def said(self, chat: str, mark: object, time: float, speaker: str, text: str) -> None:
        """`mark` tells a message from the rest of its chat; equal ones are numbered."""
        self.count += 1
        self._repeats[self.path, mark] += 1
        key = digest(ascii(mark), self._repeats[self.path, mark])
        self.messages[key] = Said(
            key, self._safe_name(chat), time, self._safe_name(speaker), self._safe(text).strip()
        )

    def _safe(self, text: str) -> str:
        return redact(text.encode(errors="replace").decode().replace("\0", ""), self._secrets)

    def _topic(self, name: str) -> str:
        """A rule applies while its topic is in play, so the topic must exist."""
        known = next((topic for topic in self.space.topics if fold(name) in topic.names), None)
        topic = known or Topic.new(self.space.name, name, created=self.today)
        self._add(topic if known or topic.name == name else topic.but(aliases=(name,)))
        return topic.name

    def _add(self, entry: AnyEntry) -> None:
        id, self.count = _id(entry), self.count + 1
        if id in self.entries:
            return
        entry = entry.but(id=id, file=f"rules/{id}.md" if isinstance(entry, Rule) else entry.file)
        if known := self.space.find(id) or self._known.get(id):
            self.entries[id] = known  # type: ignore[assignment]
        elif self.space.fault_in(entry.file):
            self.skip("blocked", entry.file)
        elif entry.file.casefold() in self._files and not isinstance(entry, Bullet):
            self.skip("taken", entry.file)
        else:
            self._files.add(entry.file.casefold())
            self.entries[id] = entry


def _id(entry: object) -> str:
    match entry:
        case Rule():
            added = ("" if c in entry.text else c for c in (entry.when, entry.unless))
            scope = (fold(entry.topic), *added, entry.platform, entry.person)
            return f"r-{digest(gist(entry.text), scope)}"
        case Bullet():
            return f"{'t' if entry.file.lower() == THREADS else 'f'}-{digest(gist(entry.text))}"
        case Note():
            return f"n-{digest(entry.title, entry.text)}"
    assert isinstance(entry, Topic)
    return f"p-{digest(fold(entry.name))}"
