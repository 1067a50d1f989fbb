"""Recognising a correction in a message, and acting on it before the next reply."""

import time

from bot import replies
from bot.asking import Ask
from bot.chat import Incoming, Outgoing, Problem
from bot.learning import proposing
from bot.learning.detector import Signal, detect, is_approval, is_reason
from bot.learning.evidence import bare, likeness
from bot.learning.lessons import Lesson
from bot.learning.redo import redo
from bot.learning.reflection import learn
from bot.locales import LANGUAGES, plain
from bot.records import Turn
from bot.review import cards, decisions, findings
from bot.scene import ANSWER_WITHIN, Scene
from knowledge.checks import derive
from prompts import joined

REASONS = ("long", "formal", "vague", "wrong")  # The last one teaches nothing about manner.
SUBSTANTIAL = 2000  # Characters of analysis that are worth keeping as a note.


async def respond(scene: Scene, ask: Ask) -> bool:
    """Act on any correction in the message. True when it needs no answer besides."""
    assert scene.event
    asked_about, signal = _take_question(scene), detect(ask.words)
    if asked_about and _answers_question(ask.words, signal):
        await take_reason(scene, asked_about, ask.words, clear=bool(signal and signal.clear))
        return True
    if ask.words.strip() == "👎":
        signal = Signal("redo")
    if not signal:
        return False
    turn = scene.quoted_turn() or scene.last_turn()
    if signal.kind == "redo":
        await start_over(scene, turn, signal, ask)
        return True
    lesson = Lesson(
        ask.words, signal.instruction or ask.words, scene.event.id, turn, outside=ask.outside
    )
    lesson.outside |= bool(turn and turn.outside)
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
        lesson = Lesson(
            ask.words if ask else reason, reason, scene.event.id, turn, True, turn.outside
        )
        lesson.fallback = "save" if standing and standing.clear else "drop"
        await _learn(scene, lesson)
    await redo(scene, turn, joined(reason, signal.rest), signal.part)
    if not reason and turn.reply:
        _ask_what_was_off(scene, turn)


async def take_reason(scene: Scene, turn: Turn, words: str, *, clear: bool = False) -> None:
    """Learn from the answer to "What was off?", then answer again with it in mind."""
    assert scene.event
    lesson = Lesson(words, words, scene.event.id, turn, rejected=True, outside=turn.outside)
    lesson.fallback = "save" if clear or derive(words) else "ask"
    for reason in REASONS[:-1]:
        if bare(words) in (bare(plain(language, f"button.{reason}")) for language in LANGUAGES):
            lesson.fallback, lesson.wording = "save", plain(scene.language, f"reason.{reason}")
    scene.set_mark(f"asked:{scene.person.id}", None)
    await _learn(scene, lesson)
    root = turn.root or turn.id
    latest = scene.core.db.turns.first(
        "chat = ? AND ? IN (id, root) ORDER BY id DESC", turn.chat, root
    )
    await redo(scene, latest or turn, words)


def react(scene: Scene, said: Incoming) -> None:
    sent = scene.core.outbox.find(scene.chat, said.message_id)
    turn = scene.core.db.turns.get(sent.turn) if sent else None
    if not (turn and turn.event and turn.person == scene.person.id):
        return
    scene.chat = turn.place  # A reaction does not say which thread it is in.
    is_new = turn.verdict != "corrected"
    scene.core.db.turns.update(
        turn, verdict="approved" if said.text == "👍" else "corrected", tallied=False
    )
    if said.text == "👎" and is_new:
        _ask_what_was_off(scene, turn)


async def look_back(scene: Scene, ask: Ask) -> None:
    """After an ordinary answer: what the message says of the reply before it, and what to offer."""
    assert scene.event and scene.turn
    said, before = scene.event.said, scene.last_turn()
    if before and before.person == scene.person.id:
        if said.forwarded and (detect(said.text) or is_reason(said.text)):
            scene.tell("redo.forwarded", scene.button("adopt", f"adopt {scene.event.id}"))
        elif is_approval(ask.words):
            scene.core.db.turns.update(before, verdict="approved")
            await _learn_from_acceptance(scene, before)
        elif _is_edit_of(ask.words, draft := replies.text_of(replies.parse(before.reply), "draft")):
            await _compare(scene, before, draft, ask.words)
    is_analysis = len(scene.turn.reply) >= SUBSTANTIAL and "<draft" not in scene.turn.reply
    if (
        is_analysis
        and scene.stewards()
        and scene.core.db.is_news(f"filing:{scene.chat.key}", str(scene.today))
    ):
        button = scene.button("file", f"file {scene.event.id}")
        scene.said.append(Outgoing(scene.text("note.offer"), "prompt", (button,)))


async def _learn(scene: Scene, lesson: Lesson, ask: Ask | None = None) -> bool:
    """A rule that cannot be saved is reported, and the answer still comes."""
    try:
        learned = await learn(scene, lesson)
    except Problem as problem:
        scene.tell_problem(problem)
        return True
    if learned and ask and not scene.said:
        ask.backed.add("saved")
    return learned


def _ask_what_was_off(scene: Scene, turn: Turn) -> None:
    scene.set_mark(f"asked:{scene.person.id}", [turn.id, time.time() + ANSWER_WITHIN])
    buttons = tuple(scene.button(r, f"reason {turn.id} {r}") for r in (*REASONS, "once"))
    scene.said.append(Outgoing(scene.text("redo.what_was_off"), "prompt", buttons))


def _take_question(scene: Scene) -> Turn | None:
    turn, until = scene.mark(f"asked:{scene.person.id}", (0, 0.0))
    if turn:
        scene.set_mark(f"asked:{scene.person.id}", None)
    return scene.core.db.turns.get(turn) if time.time() < until else None


def _answers_question(words: str, signal: Signal | None) -> bool:
    return not (signal and (signal.kind == "redo" or signal.rest)) and is_reason(words)


def _is_edit_of(words: str, draft: str) -> bool:
    return (
        len(draft) > 40
        and 0.4 < len(words) / len(draft) < 2
        and likeness(words, draft) > 0.4
        and words != draft
    )


async def _learn_from_acceptance(scene: Scene, accepted: Turn) -> None:
    first = scene.core.db.turns.get(accepted.root)
    if first and first.reply and not first.complaint:
        await _compare(scene, accepted, first.reply, accepted.reply)


async def _compare(scene: Scene, turn: Turn, rejected: str, kept: str) -> None:
    shown = (
        f"Request:\n{turn.request[-2000:]}\n\nRejected:\n{rejected[:4000]}\n\nKept:\n{kept[:4000]}"
    )
    for rule in await proposing.reflect_on(scene, "difference", shown, (turn.event, *scene.events)):
        if offered := decisions.offer(scene.core, findings.proposed(rule)):
            scene.said.append(cards.question(scene, offered))
