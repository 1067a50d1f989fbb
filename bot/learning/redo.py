"""Redo means start over: the rejected answer leaves the context, and the next one must differ."""

import re
from contextlib import suppress
from difflib import SequenceMatcher

from msgspec import Struct

from bot import replies
from bot.answering import Composer, Exchange, answer
from bot.asking import ADDRESS, Ask
from bot.chat import Problem
from bot.gate import aimed
from bot.learning import parts
from bot.learning.detector import without_one_off
from bot.memory import recall
from bot.records import Turn
from bot.replies import Piece
from bot.scene import Scene
from knowledge.checks import Check, derive
from knowledge.rules import Rule
from knowledge.words import terms
from prompts import inert, joined, render, tagged

TOO_CLOSE = 0.8


class Approach(Struct):
    approach: str


async def redo(scene: Scene, turn: Turn, reason: str = "", part: str = "") -> None:
    root, gap = turn.root or turn.id, parts.locate(replies.parse(turn.reply), part)
    if turn.reply and not (gap or turn.record.approach):
        turn.record.approach = await _approach(scene, turn)
    _return_to_topic(scene, turn)
    _reject(scene, turn, reason)
    attempts = attempts_at(scene, turn)
    ask = _ask_again(scene, turn, reason, attempts)
    if gap:
        demands = derive(without_one_off(reason))
        compose = parts.again(ask, gap, demands)
        on_title = tuple(Check(c.name, c.value, "title") for c in demands if gap.is_title)
        once = [Rule.new(scene.space, reason, checks=on_title)]
    else:
        compose = _whole_again(ask, [attempt for attempt in attempts if attempt.reply])
        once = [rule for t in attempts for rule in demanded_once(scene, t.complaint, t)]
    try:
        await answer(scene, ask, compose, once)
    finally:
        if scene.turn:
            scene.turn.root, scene.turn.swept = root, turn.swept


def attempts_at(scene: Scene, turn: Turn) -> list[Turn]:
    clause = "chat = ? AND ? IN (id, root) ORDER BY id"
    return scene.core.db.turns.where(clause, turn.chat, turn.root or turn.id)


def demanded_once(scene: Scene, words: str, about: Turn | None) -> list[Rule]:
    """What the words demand of one reply, as a rule that is never saved."""
    faulted = replies.parse(about.reply) if about else []
    checks = tuple(aimed(check, faulted) for check in derive(without_one_off(words)))
    return [Rule.new(scene.space, words, checks=checks)] if checks else []


def _reject(scene: Scene, turn: Turn, reason: str) -> None:
    scene.core.db.turns.update(
        turn,
        rejected=True,
        verdict="corrected" if turn.reply else "",
        record=turn.record,
        complaint=reason or turn.complaint,
    )
    scene.core.index.remove([recall.reply_id(turn.id)])


def _return_to_topic(scene: Scene, turn: Turn) -> None:
    """An older reply is redone under its own client's rules."""
    last = scene.last_turn()
    if last and last.id > turn.id and turn.topic != scene.topic and not scene.mark("pinned", False):
        scene.set_mark("topic", turn.topic or None)
        scene.tell("topic.switched" if turn.topic else "topic.cleared", name=turn.topic)


def _ask_again(scene: Scene, turn: Turn, reason: str, attempts: list[Turn]) -> Ask:
    """Tools may write only if no attempt has used any, so that nothing is done twice."""
    db, events = scene.core.db, [attempt.event for attempt in attempts]
    ask = Ask(joined(turn.request, inert(reason)), joined(turn.words, reason), turn.outside)
    ask.addresses = set(ADDRESS.findall(ask.words))
    among = "IN (SELECT value FROM json_each(?))"
    caused = f"EXISTS (SELECT 1 FROM json_each(events) WHERE value {among})"
    if db.changes.first(f"chat = ? AND state = 'done' AND {caused}", turn.chat, events):
        ask.backed.add("saved")
    if db.reminders.first(caused, events):
        ask.backed.add("scheduled")
    acted = f"chat = ? AND kind IN ('tool', 'task') AND iif(kind = 'tool', turn, id) {among}"
    is_theirs = all(attempt.person == scene.person.id for attempt in attempts)
    ask.repeated = bool(ask.backed or not is_theirs or db.events.first(acted, turn.chat, events))
    return ask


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


async def _approach(scene: Scene, turn: Turn) -> str:
    """What the answer did, in words that do not bring its text back."""
    layout = "a list" if re.search(r"(?m)^\s*(?:[-*•]|\d+[.、])\s", turn.reply) else "prose"
    shape = f"{layout}, about {len(turn.reply)} characters"
    with suppress(Problem):
        material = tagged("reply", turn.reply[:4000])
        named = await scene.core.model.ask("approach", Approach, scene.person.id, material)
        if _closeness(named.approach, turn.reply) < TOO_CLOSE:
            return f"{inert(named.approach[:160])} ({shape})"
    return shape


def _closeness(one: str, other: str) -> float:
    return SequenceMatcher(None, terms(one[:3000]), terms(other[:3000]), autojunk=False).ratio()
