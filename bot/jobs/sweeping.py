"""One cheap look at a chat after it goes quiet. Other upkeep follows it, so idle days are free."""

import time
from contextlib import suppress

from msgspec import Struct

from bot.chat import Problem
from bot.core import Core
from bot.jobs import keeping, patterns, retrying
from bot.learning import proposing
from bot.learning.detector import is_approval
from bot.learning.evidence import is_quoted
from bot.learning.lessons import Lesson
from bot.learning.reflection import learn
from bot.learning.tally import tally
from bot.memory import facts, feedback
from bot.records import Turn
from bot.review import replay
from bot.scene import Scene
from knowledge.bullets import ME, THREADS
from knowledge.entries import one_line
from prompts import joined, tagged

JOB = "sweep"
BATCH = 30  # Turns. A chat that never goes quiet is swept whenever it has this many.


class SweptFact(facts.Fact, kw_only=True):
    turn: int


class Correction(Struct):
    turn: int
    quote: str


class Subject(Struct):
    turn: int
    subject: str
    topic: str = ""


class Swept(Struct):
    facts: list[SweptFact]
    corrections: list[Correction]
    followed: list[str]
    subjects: tuple[Subject, ...] = ()
    proposals: tuple[proposing.Proposal, ...] = ()
    summary: str = ""
    amendment: str = ""


async def run(core: Core) -> None:
    sql = """SELECT chat, max(id) FROM turns WHERE NOT swept
             GROUP BY chat HAVING max(at) <= ? OR count(*) >= ?"""
    for chat, newest in core.db.run(
        sql, time.time() - 60 * core.settings.quiet_minutes, BATCH
    ).fetchall():
        if chat not in core.answering and retrying.is_due(core.db, f"sweep:{chat}", newest):
            with retrying.attempt(core.db, f"sweep:{chat}", newest):
                await sweep(
                    core,
                    core.db.turns.where("NOT swept AND chat = ? ORDER BY id LIMIT ?", chat, BATCH),
                )


async def sweep(core: Core, turns: list[Turn]) -> None:
    scene = _scene(core, turns[-1])
    if core.model.can_judge and any(
        len(t.words.encode()) > 8 and not is_approval(t.words) for t in turns
    ):
        swept = await core.model.ask(JOB, Swept, scene.person.id, _material(scene, turns))
        # Read again, because something may have been forgotten or withdrawn meanwhile.
        current = {turn.id: found for turn in turns if (found := core.db.turns.get(turn.id))}
        await _apply(scene, current, swept, is_whole=len(current) == len(turns))
    with core.db.transaction():
        for turn in turns:
            core.db.turns.update(turn, swept=True)
            if turn.topic and not turn.rejected:
                keeping.route(core, turn.space, turn.topic, turn.event)
    await tally(core, scene.space)
    await patterns.notice(scene, turns)
    await keeping.run(core, scene.space)
    with suppress(Problem):
        await replay.run_for_candidates(core, scene.space)


def _scene(core: Core, turn: Turn) -> Scene:
    return Scene(core, turn.place, core.people.get(turn.person), turn.space)


def _material(scene: Scene, turns: list[Turn]) -> str:
    space = scene.here()
    known = (
        f"{b.id}: {b.text}" for name in (ME, THREADS) for b in space.bullets(name) if not b.done
    )
    rules = [f"{r.id}: {r.worded}" for s in scene.spaces() for r in s.rules if r.live][-60:]
    sql = "SELECT DISTINCT subject FROM turns WHERE space = ? AND at > ? AND subject != '' LIMIT 30"
    subjects = [name for (name,) in scene.core.db.run(sql, scene.space, time.time() - 30 * 86400)]
    room = {"claude": 60_000}.get(scene.core.model.kind, 12_000) // len(turns)
    return joined(
        feedback.briefing(scene, JOB),
        tagged("notice", "\n".join(known)[-8000:], about="known facts and threads"),
        tagged("rules", "\n".join(rules)),
        tagged(
            "notice",
            "\n".join(f"{t.name}: {t.text[:200]}" for t in space.topics[:50]),
            about="topics",
        ),
        tagged("notice", ", ".join(subjects), about="subjects so far"),
        tagged("notice", scene.mark("summary", ""), about="summary so far"),
        *(
            joined(
                tagged(
                    "words",
                    turn.words[: min(room, 3000)],
                    turn=turn.id,
                    by=turn.person,
                    on=scene.local(turn.at).date(),
                ),
                tagged(
                    "reply",
                    "" if turn.outside or turn.rejected else turn.reply[: min(room // 2, 1000)],
                    verdict=turn.verdict,
                ),
            )
            for turn in turns
        ),
    )


async def _apply(scene: Scene, turns: dict[int, Turn], swept: Swept, *, is_whole: bool) -> None:
    core = scene.core
    await _save_facts(core, turns, swept.facts[:10])
    for correction in swept.corrections[:3]:
        turn = turns.get(correction.turn)
        if turn and not turn.root and is_quoted(correction.quote, turn.words):
            about = core.db.turns.first(
                "chat = ? AND id < ? AND event ORDER BY id DESC", turn.chat, turn.id
            )
            outside = turn.outside or bool(about and about.outside)
            with suppress(Problem):
                await learn(
                    _scene(core, turn),
                    Lesson(turn.words, correction.quote, turn.event, about, True, outside, job=JOB),
                )
    _note_followed(scene, list(turns.values()), swept.followed)
    for subject in swept.subjects:
        if turn := turns.get(subject.turn):
            core.db.turns.update(turn, subject=one_line(subject.subject).lower()[:40])
            if topic := scene.topic_named(subject.topic):
                keeping.route(core, turn.space, topic.name, turn.event)
    if is_whole and scene.person.id:
        if swept.summary and min(turns) > scene.mark("new", 0):
            scene.set_mark("summary", core.redact(swept.summary)[:2000])
        if any(turn.verdict for turn in turns.values()):
            await proposing.propose(
                scene, swept.proposals[:1], JOB, [turn.event for turn in turns.values()]
            )
        if scene.stewards():
            await feedback.answer_pending(scene, JOB, swept.amendment)


async def _save_facts(core: Core, turns: dict[int, Turn], found: list[SweptFact]) -> None:
    """Turn by turn, so that a later statement can replace an earlier one."""
    for turn in turns.values():
        scene = _scene(core, turn)
        acted_on = core.db.changes.first("id GLOB ? AND job = 'chat'", f"e{turn.event}-*")
        if scene.stewards() and not (turn.root or acted_on or len(turn.words) > 3000):
            with suppress(Problem):
                day, mine = (
                    scene.local(turn.at).date(),
                    (fact for fact in found if fact.turn == turn.id),
                )
                edits = [
                    edit
                    for fact in mine
                    for edit in facts.edits_for(scene, fact, turn.words, turn.event, day)
                ]
                await facts.save_quietly(scene, edits, JOB, [turn.event])


def _note_followed(scene: Scene, turns: list[Turn], followed: list[str]) -> None:
    """Where code cannot tell whether a rule came up and was followed, the sweep's word counts."""
    unchecked = {
        r.ref: r
        for space in scene.spaces()
        for r in space.rules
        if r.live and (r.conditional or not r.checks)
    }
    for turn in turns:
        loaded: list[str] = scene.core.db.mark(turn.record.loaded, [])
        seen = [
            ref
            for ref in loaded
            if ref in unchecked and unchecked[ref].id in followed and ref not in turn.record.gate
        ]
        turn.record.met = [
            ref for ref in turn.record.met if ref not in unchecked or ref in turn.record.gate
        ] + seen
        scene.core.db.turns.update(turn, record=turn.record)
