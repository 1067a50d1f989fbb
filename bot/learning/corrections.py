"""Recognising a correction in a message, and acting on it before the next reply."""

import time

from bot.answering import answer
from bot.asking import Ask
from bot.chat import Incoming, Outgoing, Problem
from bot.learning.detector import (
    LONGEST_MESSAGE,
    Signal,
    detect,
    is_instruction,
    is_one_off,
    is_reason,
)
from bot.learning.evidence import bare
from bot.learning.lessons import Lesson
from bot.learning.redo import attempts_at, demanded_once, redo
from bot.learning.reflection import learn
from bot.locales import LANGUAGES, plain
from bot.records import Turn
from bot.scene import ANSWER_WITHIN, Scene
from knowledge.checks import derive
from prompts import joined

REASONS = ("long", "formal", "vague", "wrong")  # The last one teaches nothing about manner.


async def respond(scene: Scene, ask: Ask) -> bool:
    """Act on any correction in the message. True when it needs no answer besides."""
    signal = Signal("redo") if ask.words.strip() == "👎" else detect(ask.words)
    asked_about = scene.core.db.turns.get(scene.take("asked", 0))
    if asked_about and _answers_question(ask.words, signal):
        await take_reason(scene, asked_about, ask.words, clear=bool(signal and signal.clear))
        return True
    if not (signal or is_one_off(ask.words[:LONGEST_MESSAGE])):
        return False
    turn = scene.quoted_turn() or scene.last_turn()
    if signal and signal.kind == "redo":
        await start_over(scene, turn, signal, ask)
        return True
    if signal and await _take_instruction(scene, turn, signal, ask):
        return True
    if not (signal and signal.clear) and (once := demanded_once(scene, ask.words, turn)):
        await answer(scene, ask, once=once)
        return True
    return False


async def _take_instruction(scene: Scene, turn: Turn | None, signal: Signal, ask: Ask) -> bool:
    """Learn from a standing instruction or an objection. True when that was all of the message."""
    assert scene.event
    outside = ask.outside or bool(turn and turn.outside)
    lesson = Lesson(
        ask.words, signal.instruction or ask.words, scene.event.id, turn, outside=outside
    )
    if signal.kind == "standing":
        lesson.fallback = "save" if signal.clear else "ask"
    elif turn:
        scene.core.db.turns.update(turn, verdict="corrected", complaint=ask.words)
        lesson.rejected = True
    learned = bool(signal.instruction) and await _learn(scene, lesson, ask)
    if turn and (then := detect(signal.rest)) and then.kind == "redo":
        await redo(scene, turn, signal.instruction, then.part)
        return True
    has_more = signal.rest or signal.kind == "fix" or scene.event.said.attachments
    return learned and not has_more


async def start_over(
    scene: Scene, turn: Turn | None, signal: Signal, ask: Ask | None = None
) -> None:
    assert scene.event
    if not turn:
        raise Problem("redo.nothing")
    if reason := signal.instruction:
        standing = detect(reason)
        words = ask.words if ask else reason
        lesson = Lesson(words, reason, scene.event.id, turn, rejected=True, outside=turn.outside)
        lesson.fallback = "save" if standing and standing.clear else "drop"
        await _learn(scene, lesson)
    await redo(scene, turn, joined(reason, signal.rest), signal.part)
    if not reason and turn.reply:
        _ask_what_was_off(scene, turn)


async def take_reason(scene: Scene, turn: Turn, words: str, *, clear: bool = False) -> None:
    """Learn from the answer to "What was off?", then answer again with it in mind."""
    assert scene.event
    lesson = Lesson(words, words, scene.event.id, turn, rejected=True, outside=turn.outside)
    lesson.fallback = "save" if clear or derive(words) or is_instruction(words) else "ask"
    for reason in REASONS[:-1]:
        if bare(words) in (bare(plain(language, f"button.{reason}")) for language in LANGUAGES):
            lesson.fallback, lesson.wording = "save", plain(scene.language, f"reason.{reason}")
    scene.on_store.append(lambda: scene.set_mark(f"asked:{scene.person.id}", None))
    scene.on_store.append(lambda: scene.core.db.turns.update(turn, complaint=words))
    await _learn(scene, lesson)
    await redo(scene, [turn, *attempts_at(scene, turn)][-1], words)


def react(scene: Scene, said: Incoming) -> None:
    turn = scene.turn_of(said.message_id)
    if not (turn and turn.person == scene.person.id):
        return
    scene.chat = turn.place  # A reaction does not say which thread it is in.
    is_new = turn.verdict != "corrected"
    scene.core.db.turns.update(
        turn, verdict="approved" if said.text == "👍" else "corrected", tallied=False
    )
    if said.text == "👎" and is_new:
        _ask_what_was_off(scene, turn)


async def _learn(scene: Scene, lesson: Lesson, ask: Ask | None = None) -> bool:
    """A rule that cannot be saved is reported, and the answer still comes."""
    try:
        learned = await learn(scene, lesson)
    except Problem as problem:
        scene.tell_problem(problem)
        return True
    if learned and ask and not any(message.buttons for message in scene.said):  # Not just asked.
        ask.backed.add("saved")
    return learned


def _ask_what_was_off(scene: Scene, turn: Turn) -> None:
    scene.set_mark(f"asked:{scene.person.id}", [turn.id, time.time() + ANSWER_WITHIN])
    buttons = tuple(scene.button(r, f"reason {turn.id} {r}") for r in (*REASONS, "once"))
    scene.said.append(Outgoing(scene.text("redo.what_was_off"), "prompt", buttons))


def _answers_question(words: str, signal: Signal | None) -> bool:
    return not (signal and (signal.kind == "redo" or signal.rest)) and is_reason(words)
