"""A topic: what something is about. The body of its file is its remit."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import PurePosixPath
from typing import Any, ClassVar, Literal, Self
from unicodedata import normalize

from knowledge import words
from knowledge.entries import Page, file_name, new_id


class Topic(Page, frozen=True, kw_only=True, tag="topic"):
    PREFIX: ClassVar[str] = "p"

    aliases: tuple[str, ...] = ()
    format: Literal["", "plain", "markdown", "html"] = ""  # How its drafts are written.
    status: Literal["active", "asleep"] = "active"
    created: date | None = None
    sources: tuple[str, ...] = ()
    repository: str = ""

    @classmethod
    def new(cls, space: str, name: str, remit: str = "", **fields: Any) -> Self:
        file = f"topics/{file_name(name)}.md"
        return cls(space=space, id=new_id(cls.PREFIX), file=file, text=remit, **fields)

    @property
    def name(self) -> str:
        return PurePosixPath(self.file).stem

    @property
    def names(self) -> list[str]:
        return [fold(name) for name in (self.name, *self.aliases)]


def fold(text: str) -> str:
    return text.lower() if text.isascii() else words.fold(normalize("NFC", text))


def named_in(text: str, topics: Iterable[Topic]) -> list[Topic]:
    """The topics that a text names, in the order of their last mention."""
    topics = list(topics)
    folded = fold(text) if topics else ""
    ends = {
        topic: (found.end(), len(name))
        for topic in topics
        for name in topic.names
        if name in folded
        for found in re.finditer(_whole(name), folded)
    }
    return sorted(ends, key=ends.__getitem__)


def _whole(name: str) -> str:
    return rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])" if name.isascii() else re.escape(name)
