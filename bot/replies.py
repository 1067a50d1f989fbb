"""A reply in pieces: conversation, and drafts with their titles."""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape

from msgspec import Struct

from bot.chat import Outgoing
from knowledge.checks import Part

_DRAFT = re.compile(
    r"""(?<!`)<draft(?:\s+title=(?:"([^"\n]*)"|'([^'\n]*)'))?\s*>(.*?)(?:</draft>|\Z)""", re.DOTALL
)
_STRAY = re.compile(r"(?<!`)</?(?:notice|draft)>(?!`)")


class Piece(Struct, frozen=True):
    part: Part
    text: str


def parse(text: str) -> list[Piece]:
    pieces, start = [], 0
    for found in _DRAFT.finditer(text):
        pieces.append(Piece("conversation", text[start : found.start()]))
        pieces.append(Piece("title", unescape(found[1] or found[2] or "")))
        pieces.append(Piece("draft", found[3].strip("\n")))
        start = found.end()
    pieces.append(Piece("conversation", text[start:]))
    tidy = (
        Piece(p.part, _STRAY.sub("", p.text).strip()) if p.part == "conversation" else p
        for p in pieces
    )
    return [piece for piece in tidy if piece.text.strip()]


def marked_up(pieces: Sequence[Piece]) -> str:
    """The form that the model writes and the history keeps."""
    return "\n\n".join(
        f"<draft{_attribute(title)}>\n{piece.text}\n</draft>"
        if piece.part == "draft"
        else piece.text
        for title, piece in _titled(pieces)
    )


def to_messages(pieces: Sequence[Piece]) -> list[Outgoing]:
    return [
        Outgoing(
            f"{title}\n\n{piece.text}" if title else piece.text,
            "draft" if piece.part == "draft" else "reply",
        )
        for title, piece in _titled(pieces)
    ]


def text_of(pieces: Sequence[Piece], part: Part | None = None) -> str:
    return "\n\n".join(piece.text for piece in pieces if part in (None, piece.part))


def opening(text: str) -> str:
    """What can be shown of a reply that is still arriving: the conversation before any draft."""
    return re.split(r"<draft|<[a-z]{0,5}$", text, maxsplit=1)[0]


def _titled(pieces: Sequence[Piece]) -> Iterator[tuple[str, Piece]]:
    title = ""
    for piece in pieces:
        if piece.part != "title":
            yield title, piece
        title = piece.text if piece.part == "title" else ""


def _attribute(title: str) -> str:
    return f' title="{escape(title, quote=False).replace(chr(34), "&quot;")}"' if title else ""
