"""One cheap look at a chat after it goes quiet. Other upkeep follows it, so idle days are free."""

import time
from collections.abc import Iterable
from contextlib import suppress

from bot.asking import LONG_PASTE
from bot.chat import Problem
from bot.core import Core
from bot.jobs import keeping, patterns, retrying
from bot.jobs.swept import JOB, Subject, Swept, SweptFact, material
from bot.learning import proposing
from bot.learning.detector import is_approval
from bot.learning.evidence import is_quoted, support
from bot.learning.lessons import Lesson
from bot.learning.reflection import learn
from bot.learning.tally import tally
from bot.memory import facts, feedback
from bot.memory.wording import gist
from bot.records import Turn
from bot.review import replay
from bot.scene import Scene
from knowledge.bullets import ME, THREADS, Bullet
from knowledge.edits import Edit
from knowledge.entries import one_line

BATCH = 30  # Turns. A chat that never goes quiet is swept whenever it has this many.
MAX_FACTS = 15  # From one batch.


async def run(core: Core) -> None:
    sql = """SELECT chat, max(id) FROM turns WHERE NOT swept
             GROUP BY chat HAVING max(at) <= ? OR count(*) >= ?"""
    quiet_since = time.time() - 60 * core.settings.quiet_minutes
    for chat, newest in core.db.run(sql, quiet_since, BATCH).fetchall():
        turns = core.db.turns.where("NOT swept AND chat = ? ORDER BY id LIMIT ?", chat, BATCH)
        is_free = turns and chat not in core.answering
        if is_free and retrying.is_due(core.db, f"sweep:{chat}", newest):
            with retrying.attempt(core.db, f"sweep:{chat}", newest):
                await sweep(core, turns)


async def sweep(core: Core, turns: list[Turn]) -> None:
    scene = _scene(core, turns[-1])
    try:
        if core.model.can_judge and any(map(_has_substance, turns)):
            await _review(scene, turns)
    except Problem as problem:
        if not _is_hopeless(scene, turns, problem):
            await tally(core, scene.space)  # It needs no model, so it need not wait for one.
            raise
    _mark_swept(core, turns)
    await tally(core, scene.space)
    await patterns.notice(scene, turns)
    with suppress(Problem):
        await replay.run_for_candidates(core, scene.space)


def _scene(core: Core, turn: Turn) -> Scene:
    return Scene(core, turn.place, core.people.get(turn.person), turn.space)


def _has_substance(turn: Turn) -> bool:
    return len(turn.words.encode()) > 8 and not is_approval(turn.words)


def _is_hopeless(scene: Scene, turns: list[Turn], problem: Problem) -> bool:
    """A full batch that the model keeps refusing or garbling must not hold up all later ones."""
    if len(turns) < BATCH or problem.key not in ("model.garbled", "model.refused"):
        return False
    first, failures = scene.mark("unusable", (0, 0))
    failures = failures + 1 if first == turns[0].id else 1
    scene.set_mark("unusable", (turns[0].id, failures))
    return failures >= len(retrying.WAITS)


def _mark_swept(core: Core, turns: list[Turn]) -> None:
    with core.db.transaction():
        for turn in _still_there(core, turns).values():
            core.db.turns.update(turn, swept=True)
            if turn.topic and not turn.rejected:
                keeping.route(core, turn.space, turn.topic, turn.event)


def _still_there(core: Core, turns: Iterable[Turn]) -> dict[int, Turn]:
    """Read again, because something may have been forgotten or withdrawn meanwhile."""
    return {turn.id: found for turn in turns if (found := core.db.turns.get(turn.id))}


async def _review(scene: Scene, asked: list[Turn]) -> None:
    core, graves = scene.core, _graves(scene)
    facts.require_readable(scene, ME, THREADS)  # Or what is found would be lost.
    swept = await core.model.ask(JOB, Swept, scene.person.id, material(scene, asked))
    turns = _still_there(core, asked)
    is_whole = len(turns) == len(asked) and _graves(scene) == graves
    if is_whole and swept.summary and min(turns) > scene.mark("new", 0):
        scene.set_mark("summary", core.redact(swept.summary)[:2000])
    _note_followed(scene, list(turns.values()), swept.followed)
    _note_subjects(scene, turns, swept.subjects)
    await _save_facts(scene, list(turns.values()), swept.facts[:MAX_FACTS])
    for correction in swept.corrections[:3]:
        if correction.turn in turns and (turn := core.db.turns.get(correction.turn)):
            await _learn(core, turn, correction.quote)
    if is_whole and scene.person.id and any(turn.verdict for turn in asked):
        await proposing.propose(scene, swept.proposals[:1], JOB, [turn.event for turn in asked])
    if is_whole and scene.stewards():
        await feedback.answer_pending(scene, JOB, swept.amendment)


def _graves(scene: Scene) -> object:
    return scene.core.db.value("SELECT count(*) FROM tombstones WHERE space = ?", scene.space)


def _is_their_own(turn: Turn) -> bool:
    """A redo repeats earlier words, and a long paste is mostly someone else's."""
    return not turn.root and len(turn.words) <= LONG_PASTE


def _was_asked(core: Core, turn: Turn, purpose: str) -> bool:
    """They got "Save this?" at the time, and their answer stands."""
    return bool(core.db.decisions.first("subject GLOB ?", f"e{turn.event}-{purpose}*"))


async def _learn(core: Core, turn: Turn, quote: str) -> None:
    if _is_their_own(turn) and is_quoted(quote, turn.words) and not _was_asked(core, turn, "learn"):
        before = "chat = ? AND id < ? AND event ORDER BY id DESC"
        about = core.db.turns.first(before, turn.chat, turn.id)
        outside = turn.outside or bool(about and about.outside)
        lesson = Lesson(turn.words, quote, turn.event, about, True, outside, job=JOB)
        with suppress(Problem):
            await learn(_scene(core, turn), lesson)


async def _save_facts(scene: Scene, turns: list[Turn], found: list[SweptFact]) -> None:
    """Turn by turn, so that each commit names its source; as one plan if they rewrite much."""
    core = scene.core
    edits = [edit for turn in turns for edit in _edits(_scene(core, turn), turn, found)]
    if facts.needs_approval(list({edit.entry.ref: edit for edit in edits}.values())):
        await facts.save_quietly(scene, edits, JOB, [turn.event for turn in turns])
        return
    for turn in turns:
        with suppress(Problem):
            speaker = _scene(core, turn)
            await facts.save_quietly(speaker, _edits(speaker, turn, found), JOB, [turn.event])


def _edits(scene: Scene, turn: Turn, found: list[SweptFact]) -> list[Edit]:
    db, edits = scene.core.db, []
    mine = {tuple(gist(fact.text)): fact for fact in found if fact.turn == turn.id}
    if not (mine and scene.stewards() and _is_their_own(turn) and db.turns.get(turn.id)):
        return []
    was_saved = db.changes.first("id GLOB ? AND job = 'chat'", f"e{turn.event}-*")
    if was_saved or _was_asked(scene.core, turn, "tool"):  # It may have been undone or rejected.
        return []
    later = (edit.before for edit in scene.core.changes.made_after(turn.event))
    gone = [old.text for old in later if isinstance(old, Bullet) and old.space == scene.space]
    for fact in mine.values():
        if any(support(fact.text, text) == 1 for text in gone):
            continue
        with suppress(Problem):
            day = scene.local(turn.at).date()
            edits += facts.edits_for(scene, fact, turn.words, turn.event, day)
    return edits


def _note_subjects(scene: Scene, turns: dict[int, Turn], subjects: Iterable[Subject]) -> None:
    for subject in subjects:
        if turn := turns.get(subject.turn):
            scene.core.db.turns.update(turn, subject=one_line(subject.subject).lower()[:40])
            if topic := scene.topic_named(subject.topic):
                keeping.route(scene.core, turn.space, topic.name, turn.event)


def _note_followed(scene: Scene, turns: list[Turn], followed: list[str]) -> None:
    """Where code cannot tell whether a rule came up and was followed, the sweep's word counts."""
    unchecked = {rule.ref: rule.id for rule in scene.rules() if rule.conditional or not rule.checks}
    for turn in turns:
        record = turn.record
        judged = {ref: id for ref, id in unchecked.items() if ref not in record.gate}
        loaded: list[str] = scene.core.db.mark(record.loaded, [])
        record.met = [ref for ref in record.met if ref not in judged]
        record.met += [ref for ref in loaded if judged.get(ref) in followed]
        scene.core.db.turns.update(turn, record=record, tallied=False)
