"""A redo of one part of a reply: its title, or one paragraph."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot import replies
from bot.answering import Composer, Exchange
from bot.asking import Ask
from bot.chat import Problem
from bot.replies import Piece
from knowledge.checks import Check, Part
from prompts import inert, render

_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![ \t]*\n))*(?<!\s)")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")


@dataclass
class Gap:
    """The place of a part. Code fills it, so that the rest stays byte for byte."""

    pieces: list[Piece]
    index: int  # Of the piece that holds it.
    start: int
    end: int
    is_title: bool

    def filled(self, text: str) -> list[Piece]:
        old = self.pieces[self.index]
        new = Piece(old.part, old.text[: self.start] + text + old.text[self.end :])
        return [*self.pieces[: self.index], new, *self.pieces[self.index + 1 :]]

    def filling(self, pieces: Sequence[Piece]) -> str:
        after = len(self.pieces[self.index].text) - self.end
        text = pieces[self.index].text
        return text[self.start : len(text) - after].strip() or text

    def part_in(self, answer: str) -> str:
        """The model may wrap its answer in a draft, or add a remark."""
        found = replies.parse(answer)
        kinds: tuple[Part | None, ...] = (
            ("title", "draft", None) if self.is_title else ("draft", None)
        )
        text = next(filter(None, (replies.text_of(found, kind) for kind in kinds)), "")
        return text.partition("\n")[0] if self.is_title else text


def again(ask: Ask, gap: Gap, demands: Sequence[Check]) -> Composer:
    """`demands` are for the new part alone. Standing rules are held against the whole."""

    def whole(answer: str) -> list[Piece]:
        text = gap.part_in(answer)
        for check in demands:
            text = check.repair(text)
        return gap.filled(text) if text else []

    async def compose(exchange: Exchange) -> list[Piece]:
        if not (pieces := whole(await exchange.generate())):
            raise Problem("model.empty")
        return await exchange.gated(pieces, whole, gap.filling)

    shown = inert(replies.text_of(gap.filled("[[[GAP]]]")))
    ask.guidance = render("redo_part", text=shown, part="title" if gap.is_title else "paragraph")
    return compose


def locate(pieces: list[Piece], part: str) -> Gap | None:
    """The piece that holds a named part, and the part's place in it. A draft comes first."""
    kinds = ("title", "draft", "conversation") if part == "title" else ("draft", "conversation")
    n = next((n for kind in kinds for n, piece in enumerate(pieces) if piece.part == kind), None)
    if n is None or not part:
        return None
    text = pieces[n].text
    if pieces[n].part == "title":
        return Gap(pieces, n, 0, len(text), is_title=True)
    spans = [found.span() for found in _PARAGRAPH.finditer(text)]
    if part == "title" or len(spans) < 2:
        spans = [found.span() for found in _LINE.finditer(text)]
    position = {"title": 1, "first": 1, "last": len(spans)}.get(part) or int(part)
    if len(spans) < 2 or not 0 < position <= len(spans):
        return None
    return Gap(pieces, n, *spans[position - 1], is_title=part == "title")
