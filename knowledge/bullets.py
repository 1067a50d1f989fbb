"""Facts and threads: one bullet each, in a file that people also write in."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import Any, Self
from unicodedata import normalize

from knowledge.blocks import Block, blocks
from knowledge.entries import Entry, Grade, digest, new_id, one_line
from knowledge.files import Changed, Unreadable
from knowledge.header import Header, as_dates

ME, THREADS, FEEDBACK = "me.md", "threads.md", "review_feedback.md"
BOX = re.compile(r"[\[［]([ xXｘＸ　])[\]］](?!\()\s*")
_COMMENT = re.compile(r"<!--([^<>]{1,2000})-->")
_SOURCE = re.compile(r"\s*([fth]-\w+)\s*([A-D]\b)?(.*)", re.IGNORECASE)
_EVENT = re.compile(r"\be(\d{1,18})\b", re.IGNORECASE)


class Bullet(Entry, frozen=True, kw_only=True, tag="bullet"):
    grade: Grade = "A"
    day: date | None = None
    event: int = 0
    also: tuple[int, ...] = ()  # The events of bullets that were merged into this one.
    section: str = ""  # The heading that it stands under.
    done: bool | None = None  # None when it has no checkbox.

    @classmethod
    def new(cls, space: str, file: str, text: str, **fields: Any) -> Self:
        id = new_id("t" if file == THREADS else "f")
        return cls(space=space, id=id, file=file, text=one_line(text), **fields)

    @property
    def fingerprint(self) -> str:
        return digest(self.text, self.done, self.grade)

    def stored(self) -> Self:
        text, fields = _read(self._content())
        return self.but(text=text, done=fields["done"])

    def written(self, lines: list[str], current: Self | None) -> list[str]:
        if current and current.section == self.section:
            span, marker = (block := current._block(lines)).span, block.marker or "- "
            return [*lines[: span.start], marker + self._content(), *lines[span.stop :]]
        rest = current.removed(lines) if current else lines
        return _inserted(rest, one_line(self.section), f"- {self._content()}")

    def removed(self, lines: list[str]) -> list[str]:
        span = self._block(lines).span
        return lines[: span.start] + lines[span.stop :]

    def _content(self) -> str:
        box = {None: "", False: "[ ] ", True: "[x] "}[self.done]
        events = (f"e{event}" for event in (self.event, *self.also) if event)
        source = " ".join(map(str, filter(None, (self.id, self.grade, self.day, *events))))
        text = " ".join(self.text.replace("\0", "").split())
        return f"{box}{text} <!-- {source} -->"

    def _block(self, lines: list[str]) -> Block:
        """Twins typed by hand are numbered in order, so removing one renames the others."""
        twin = None
        for block, bullet in _bullets(self.space, self.file, lines):
            if bullet.id == self.id:
                return block
            twin = block if bullet.text == self.text else twin
        if not twin:
            raise Changed(self.path)
        return twin


def parse_bullets(space: str, file: str, lines: list[str]) -> dict[int, Bullet]:
    """The bullets by line index. A line typed without its dash counts too."""
    return {block.span.start: bullet for block, bullet in _bullets(space, file, lines)}


def _bullets(space: str, file: str, lines: list[str]) -> Iterator[tuple[Block, Bullet]]:
    read, section = [], ""
    for block in _blocks(lines):
        if block.kind == "heading":
            section = block.text
        try:
            read.append((block, section, *_read("" if block.kind == "heading" else block.text)))
        except Unreadable as error:
            raise Unreadable(error.cause, error.detail, block.span.start + 1) from None
    taken, twins = {fields.get("id") for *_, fields in read}, Counter[str]()
    for block, section, text, fields in read:
        while text and "id" not in fields:  # One typed by hand takes its id from its text.
            twins[text] += 1
            if (id := f"h-{digest(file.lower(), text, twins[text])[:10]}") not in taken:
                fields = {**fields, "id": id}
        if text:
            yield block, Bullet(space=space, file=file, text=text, section=section, **fields)


@lru_cache(maxsize=16384)
def _read(text: str) -> tuple[str, dict[str, Any]]:
    box = BOX.match(text)
    text, done = (text[box.end() :], bool(box[1].strip())) if box else (text, None)
    for comment in reversed(list(_COMMENT.finditer(text))):
        if source := _SOURCE.match(normalize("NFKC", comment[1])):
            event, *also = list(map(int, _EVENT.findall(source[3]))) or [0]
            return f"{text[: comment.start()].rstrip()}{text[comment.end() :]}".strip(), {
                "id": source[1].lower(),
                "grade": (source[2] or "A").upper(),
                "day": next(iter(as_dates(_EVENT.sub("", source[3]))), None),
                "event": event,
                "also": tuple(also),
                "done": done,
            }
    return text, {"done": done}


def _blocks(lines: list[str]) -> Iterator[Block]:
    return blocks(lines, len(lines) - len(Header(lines).body))


def _inserted(lines: list[str], section: str, line: str) -> list[str]:
    """The line added at the end of its section. With none, it goes above the sections."""
    headings = [block for block in _blocks(lines) if block.kind == "heading"]
    if not section:
        titled = bool(headings) and len(headings[0].marker) == 1
        following = headings[1:] if titled else headings
    elif mine := next((h for h in headings if _key(h.text) == _key(section)), None):
        following = headings[headings.index(mine) + 1 :]
    else:
        return [*lines, *([""] if lines and lines[-1].strip() else []), f"## {section}", line]
    end = following[0].span.start if following else len(lines)
    while end and not lines[end - 1].strip():
        end -= 1
    return [*lines[:end], line, *lines[end:]]


def _key(section: str) -> str:
    return re.sub(r"[\s:：#-]", "", section).casefold()
