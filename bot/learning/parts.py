"""A redo of one part of a reply: its title, or one paragraph."""

import re

from bot import replies
from bot.answering import Composer, Exchange
from bot.asking import Ask
from bot.replies import Piece
from prompts import inert, render

_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![ \t]*\n))*(?<!\s)")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")


def again(ask: Ask, pieces: list[Piece], span: tuple[int, int, int], part: str) -> Composer:
    """Code puts the new part in its place, so that the rest stays byte for byte."""
    n, start, end = span
    kind = "title" if part == "title" else pieces[n].part

    def spliced(text: str) -> list[Piece]:
        changed = Piece(pieces[n].part, pieces[n].text[:start] + text + pieces[n].text[end:])
        return [*pieces[:n], changed, *pieces[n + 1 :]]

    def as_part(text: str) -> list[Piece]:
        found = replies.parse(text)
        new = (
            replies.text_of(found, kind)
            or replies.text_of(found, "draft")
            or replies.text_of(found)
        )
        return [Piece(kind, new.partition("\n")[0] if kind == "title" else new)] if new else []

    async def compose(exchange: Exchange) -> list[Piece]:
        new = as_part(await exchange.generate())
        return spliced(replies.text_of(await exchange.gated(new, as_part))) if new else pieces

    ask.guidance = render(
        "redo_part",
        text=inert(replies.text_of(spliced("[[[GAP]]]"))),
        part="title" if part == "title" else "paragraph",
    )
    return compose


def locate(pieces: list[Piece], part: str) -> tuple[int, int, int] | None:
    """The piece that holds a named part, and the part's place in it. A draft comes first."""
    kinds = ("title", "draft", "conversation") if part == "title" else ("draft", "conversation")
    n = next((n for kind in kinds for n, piece in enumerate(pieces) if piece.part == kind), None)
    if n is None or not part:
        return None
    text = pieces[n].text
    if pieces[n].part == "title":
        return n, 0, len(text)
    spans = [found.span() for found in _PARAGRAPH.finditer(text)]
    if part == "title" or len(spans) < 2:
        spans = [found.span() for found in _LINE.finditer(text)]
    position = {"title": 1, "first": 1, "last": len(spans)}.get(part) or int(part)
    return (n, *spans[position - 1]) if len(spans) > 1 and 0 < position <= len(spans) else None
