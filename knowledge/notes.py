"""A note: one subject in one file, joined to others by [[links]]."""

import re
from datetime import date
from typing import Any, ClassVar, Literal, Self

from knowledge.entries import Grade, Page, file_name, new_id

LINK = re.compile(r"\[\[([^\[\]|#\n]+)(?:[|#][^\[\]\n]*)?\]\]")
PROTECTED = ("user", "feedback")  # Types that upkeep never removes.
SOURCES = "notes/sources"  # Ingested texts, kept as they came.


class Note(Page, frozen=True, kw_only=True, tag="note"):
    PREFIX: ClassVar[str] = "n"
    ALWAYS_WRITTEN: ClassVar[tuple[str, ...]] = ("grade",)

    type: str = ""  # project, reference, user or feedback; a vault's own types are kept.
    status: str = ""  # Such as "in progress" or "archived".
    topic: str = ""
    grade: Grade = "A"
    created: date | None = None
    updated: date | None = None
    aliases: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # Addresses, [[source notes]] and "event 812".

    @classmethod
    def new(
        cls,
        space: str,
        title: str,
        text: str,
        type: Literal["project", "reference", "user", "feedback"],
        folder: str = "notes",
        **fields: Any,
    ) -> Self:
        file, id = f"{folder}/{file_name(title)}.md", new_id(cls.PREFIX)
        text = cls.read_body(text.replace("\0", "").splitlines())["text"]
        return cls(space=space, id=id, file=file, text=text, type=type, **fields)

    @classmethod
    def parse(cls, space: str, file: str, lines: list[str]) -> Self:
        note = super().parse(space, file, lines)
        return note.but(type=note.type.lower(), status=note.status.lower())

    @property
    def title(self) -> str:
        return self.file.rpartition("/")[2][: -len(".md")]

    @property
    def live(self) -> bool:
        return self.status.casefold() != "archived" and self.grade != "D"

    @property
    def is_source(self) -> bool:
        return self.file.lower().startswith(f"{SOURCES}/")

    @property
    def day(self) -> date | None:
        return self.updated or self.created


def links(text: str) -> list[str]:
    """The titles that a text links to."""
    return [title for name in LINK.findall(text) if (title := _title(name))]


def _title(target: str) -> str:
    """In a table, Obsidian escapes the bar of [[title\\|label]]."""
    return target.strip("\\ ").rpartition("/")[2].removesuffix(".md")
