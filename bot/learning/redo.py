"""Redo means start over: the rejected answer leaves the context, and the next one must differ."""

import re
from contextlib import suppress
from difflib import SequenceMatcher

from msgspec import Struct

from bot import replies
from bot.answering import Composer, Exchange, answer
from bot.asking import ADDRESS, Ask
from bot.chat import Problem
from bot.memory import recall
from bot.records import Turn
from bot.replies import Piece
from bot.scene import Scene
from knowledge.words import terms
from prompts import inert, joined, render, tagged

TOO_CLOSE = 0.8
_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![ \t]*\n))*(?<!\s)")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")


class Approach(Struct):
    approach: str


async def redo(scene: Scene, turn: Turn, reason: str = "", part: str = "") -> None:
    db, root = scene.core.db, turn.root or turn.id
    pieces = replies.parse(turn.reply)
    span = _locate(pieces, part)
    if turn.reply and not (span or turn.record.approach):
        turn.record.approach = await _approach(scene, turn)
    verdict = "corrected" if turn.reply else ""
    db.turns.update(
        turn, rejected=True, verdict=verdict, record=turn.record, complaint=reason or turn.complaint
    )
    scene.core.index.remove([recall.reply_id(turn.id)])
    attempts = db.turns.where("chat = ? AND ? IN (id, root) ORDER BY id", turn.chat, root)
    ask = Ask(
        joined(turn.request, inert(reason)), joined(turn.words, reason), turn.outside, repeated=True
    )
    ask.addresses = set(ADDRESS.findall(ask.words))
    if span:
        compose = _part_again(ask, pieces, span, part)
    else:
        compose = _whole_again(ask, [attempt for attempt in attempts if attempt.reply])
    try:
        await answer(scene, ask, compose)
    finally:
        if scene.turn:
            scene.turn.root, scene.turn.swept = root, turn.swept


def _whole_again(ask: Ask, rejected: list[Turn]) -> Composer:
    approaches = "\n".join(f"- {turn.record.approach}" for turn in rejected if turn.record.approach)
    ask.guidance = render("redo", approaches=approaches) if rejected else ""

    async def compose(exchange: Exchange) -> list[Piece]:
        text = await exchange.generate()
        if any(_closeness(text, turn.reply) > TOO_CLOSE for turn in rejected):
            ask.guidance = joined(ask.guidance, render("redo_closer"))
            with suppress(Problem):
                text = await exchange.generate()
        return await exchange.gated(replies.parse(text))

    return compose


def _part_again(ask: Ask, pieces: list[Piece], span: tuple[int, int, int], part: str) -> Composer:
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


def _locate(pieces: list[Piece], part: str) -> tuple[int, int, int] | None:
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


async def _approach(scene: Scene, turn: Turn) -> str:
    """What the answer did, in words that do not bring its text back."""
    layout = "a list" if re.search(r"(?m)^\s*(?:[-*•]|\d+[.、])\s", turn.reply) else "prose"
    shape = f"{layout}, about {len(turn.reply)} characters"
    with suppress(Problem):
        material = tagged("reply", turn.reply[:4000])
        named = (
            await scene.core.model.ask("approach", Approach, scene.person.id, material)
        ).approach
        if _closeness(named, turn.reply) < TOO_CLOSE:
            return f"{inert(named[:160])} ({shape})"
    return shape


def _closeness(one: str, other: str) -> float:
    return SequenceMatcher(None, terms(one[:3000]), terms(other[:3000]), autojunk=False).ratio()
