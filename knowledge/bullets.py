"""Facts and threads: one bullet each, in a file that people also write in."""

import re
from collections import Counter
from datetime import date
from typing import Any, Self, cast
from unicodedata import normalize

from knowledge.entries import Entry, Grade, digest, new_id, one_line
from knowledge.files import Unreadable
from knowledge.header import as_dates

ME, THREADS, FEEDBACK = "me.md", "threads.md", "review_feedback.md"
MARKER = re.compile(
    r"\s*(?:[-*+]\s+|[-*](?=[\u3400-\u9fff])|[•・－＊]\s*|\d{1,3}(?:[.)]\s+|、\s*))"
)
HEADING = re.compile(r"\s*(?:#+\s+|＃+\s*)(.*?)[\s:：#]*")
_BOX = re.compile(r"[\[［]([ xXｘＸ　])[\]］]\s*")
_COMMENT = re.compile(r"<!--\s*([a-z]-\w+)\s*([A-D]\b)?(.*?)(?:\be(\d+))?\s*-->\s*$", re.IGNORECASE)


class Bullet(Entry, frozen=True, kw_only=True, tag="bullet"):
    grade: Grade = "A"
    day: date | None = None
    event: int = 0
    section: str = ""  # The heading that it stands under.
    done: bool | None = None  # None when it has no checkbox.

    @classmethod
    def new(cls, space: str, file: str, text: str, **fields: Any) -> Self:
        id = new_id("t" if file == THREADS else "f")
        return cls(space=space, id=id, file=file, text=one_line(text), **fields)

    @property
    def fingerprint(self) -> str:
        return digest(self.text, self.done, self.grade)

    def written(self, lines: list[str], current: Self | None) -> list[str]:
        box = {None: "", False: "[ ] ", True: "[x] "}[self.done]
        source = (self.id, self.grade, self.day, self.event and f"e{self.event}")
        content = f"{box}{self.text} <!-- {' '.join(map(str, filter(None, source)))} -->"
        if current and current.section == self.section:
            n = self._line(lines)
            marker = cast(re.Match[str], MARKER.match(lines[n]))[0]
            return [*lines[:n], marker + content, *lines[n + 1 :]]
        return _inserted(self.removed(lines) if current else lines, self.section, f"- {content}")

    def removed(self, lines: list[str]) -> list[str]:
        n = self._line(lines)
        return lines[:n] + lines[n + 1 :]

    def _line(self, lines: list[str]) -> int:
        found = parse_bullets(self.space, self.file, lines)
        return next(n for n, bullet in found.items() if bullet.id == self.id)


def parse_bullets(space: str, file: str, lines: list[str]) -> dict[int, Bullet]:
    """The bullets by line index. One typed by hand takes its id from its text."""
    bullets, section, seen = {}, "", Counter[str]()
    for n, line in enumerate(lines):
        if heading := HEADING.fullmatch(line):
            section = heading[1]
        elif (marker := MARKER.match(line)) and (text := line[marker.end() :].strip()):
            box = _BOX.match(text)
            text, source = _source(text[box.end() :] if box else text, n + 1)
            seen[text] += 1
            values = {"id": f"h-{digest(file, text, seen[text])[:6]}", **source}
            done = bool(box[1].strip()) if box else None
            bullets[n] = Bullet(
                space=space, file=file, text=text, section=section, done=done, **values
            )
    return bullets


def _source(text: str, line: int) -> tuple[str, dict[str, Any]]:
    start = text.rfind("<!--")
    found = _COMMENT.match(normalize("NFKC", text[start:])) if start >= 0 else None
    if not found:
        return text, {}
    try:
        day = next(iter(as_dates(found[3])), None)
    except Unreadable as error:
        raise Unreadable(error.cause, error.detail, line) from None
    grade, event = (found[2] or "A").upper(), int(found[4] or 0)
    return text[:start].strip(), {
        "id": found[1].lower(),
        "grade": grade,
        "day": day,
        "event": event,
    }


def _inserted(lines: list[str], section: str, line: str) -> list[str]:
    """The line added at the end of its section, or of the file when it names none."""
    headings = {n: found[1] for n, text in enumerate(lines) if (found := HEADING.fullmatch(text))}
    start = next((n for n, name in headings.items() if name.casefold() == section.casefold()), None)
    if start is None:
        heading = [*([""] if lines else []), f"## {section}"] if section else []
        return [*lines, *heading, line]
    end = next((n for n in headings if n > start), len(lines))
    while not lines[end - 1].strip():
        end -= 1
    return [*lines[:end], line, *lines[end:]]
