"""/forget removes a thing from the files, the log, the index and all that was derived from them.

Each step can be repeated, and the request is erased last, so after a kill it is simply run again.
"""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, replace

from bot.changes import hashed
from bot.chat import Problem
from bot.memory import agenda, erasing, purging, recall, summaries, tombstones
from bot.memory.erasing import erase as erase
from bot.memory.targets import Target, heading
from bot.records import Decision
from bot.review import cards, decisions
from bot.scene import Scene
from knowledge.bullets import Bullet
from knowledge.edits import Edit
from knowledge.notes import Note
from knowledge.soul import SOUL
from knowledge.spaces import Space
from knowledge.topics import Topic

ENTRIES_AT_ONCE, MESSAGES_AT_ONCE = 3, 8  # A request that matches more is confirmed first.
LISTED = 8


@dataclass
class Plan:
    target: Target
    edits: list[Edit]
    rows: erasing.Rows
    messages: int


async def forget(scene: Scene, words: str) -> None:
    if not scene.stewards():
        raise Problem("change.forbidden")
    plan = await _plan(scene, words)
    if _needs_a_second_look(plan) and not _was_begun(scene):
        _ask(scene, words, plan)
    else:
        await _carry_out(scene, plan)


async def confirmed(scene: Scene, decision: Decision) -> None:
    there = replace(scene, space=decision.space)
    await _carry_out(there, await _plan(there, decision.action["words"]), decision)


def was_just_used(scene: Scene) -> bool:
    """Whether what this person did last in this chat was to have something forgotten."""
    sql = """SELECT max(id) FROM events
             WHERE chat = ? AND kind IN ('message', 'tap') AND person = ? AND id < ?"""
    before = scene.core.db.value(sql, scene.chat.key, scene.person.id, max(scene.events, default=0))
    return bool(scene.core.db.changes.get(f"e{before}-forget"))


def _was_begun(scene: Scene) -> bool:
    return bool(scene.core.db.changes.get(scene.change_id("forget")))


def _files(scene: Scene) -> Space:
    return scene.core.repository.space(scene.space, every_note=True)


async def _edits(scene: Scene, target: Target) -> list[Edit]:
    return await asyncio.to_thread(lambda: target.edits(_files(scene)))


async def _plan(scene: Scene, words: str) -> Plan:
    target = await asyncio.to_thread(lambda: Target.of(words, _files(scene)))
    edits, rows = await _edits(scene, target), await erasing.find(scene.core, scene.space, target)
    rows["events"] -= set(scene.events)
    sql = """SELECT count(*) FROM events
             WHERE id IN (SELECT value FROM json_each(?)) AND kind != 'out'"""
    received = scene.core.db.value(sql, list(rows["events"]))
    return Plan(target, edits, rows, max(len(rows["turns"]), received))


def _needs_a_second_look(plan: Plan) -> bool:
    removed = [edit.entry for edit in plan.edits if not edit.after]
    return (
        len(plan.edits) > ENTRIES_AT_ONCE
        or plan.messages > MESSAGES_AT_ONCE
        or (plan.target.is_vague and bool(plan.edits or plan.messages))
        or any(isinstance(e, Topic) or (isinstance(e, Note) and e.grade != "C") for e in removed)
        or not all(plan.target.is_named(heading(entry)) for entry in removed)
    )


def _ask(scene: Scene, words: str, plan: Plan) -> None:
    counts = scene.text("forget.count", entries=len(plan.edits), messages=plan.messages)
    listed = (f"{'✎' if e.after else '−'} {heading(e.entry)[:120]}" for e in plan.edits[:LISTED])
    question = Decision(
        kind="forget",
        subject=scene.change_id("forget"),
        space=scene.space,
        person=scene.person.id,
        text="\n".join([counts, *listed]),
        action={"words": words},
        events=scene.events,
    )
    if offered := decisions.offer(scene.core, question):
        scene.said.append(cards.question(scene, offered))


async def _carry_out(scene: Scene, plan: Plan, asked: Decision | None = None) -> None:
    core, target, change = scene.core, plan.target, scene.change_id("forget")
    was_found = bool(plan.edits or any(plan.rows.values())) or _was_begun(scene)
    now = _bury(scene, plan, asked)
    was_found |= agenda.forget(core, scene.space)
    await core.changes.settle([scene.space], scene.today)  # A job may have been mid-commit.
    edits = await _edits(scene, target)
    if was_found or edits:
        await scene.change(change, "Forget", edits, job="forget", events=[now])
    await erasing.clear_journal(core, scene.space, target)
    await recall.follow_notes(core, scene.space)
    in_git = await purging.is_in_history(core, scene.space, hashed(target.named))
    _erase_request(scene, asked)
    await recall.scrub(core)
    if in_git:
        purging.offer(scene, change, hashed(target.named))
    else:
        scene.tell("forget.done" if was_found else "forget.nothing")
    await _tell_what_remains(scene, target)


def _bury(scene: Scene, plan: Plan, asked: Decision | None) -> int:
    """The tombstone goes first, so that no job commits it meanwhile. Returns its place in time."""
    db, facts = scene.core.db, [e.before for e in plan.edits if isinstance(e.before, Bullet)]
    sources = {event for fact in facts for event in (fact.event, *fact.also) if event}
    if asked:  # It is still needed, should this have to be run again.
        plan.rows["decisions"].discard(asked.id)
        plan.rows["events"] -= set(asked.events)
    with db.transaction(durable=True):
        now = tombstones.add(scene.core, scene.space, plan.target.named)
        erasing.remove(scene.core, scene.space, sources, plan.rows)
        if plan.edits or plan.messages:  # A summary may have put it in any words.
            summaries.drop(scene.core, scene.space)
        else:
            summaries.prune(scene.core, scene.space, plan.target.is_in)
        for topic in (e.before for e in plan.edits if isinstance(e.before, Topic) and not e.after):
            _leave_topic(scene, topic.name)
    return now


def _leave_topic(scene: Scene, name: str) -> None:
    db = scene.core.db
    db.run("DELETE FROM routes WHERE space = ? AND topic = ?", scene.space, name)
    db.run("DELETE FROM marks WHERE instr(id, ?)", f"{scene.space}:{name}")
    for chat in {scene.chat.key, *summaries.chats_of(scene.core, scene.space)}:
        if db.mark(f"topic:{chat}", "") == name:
            db.set_mark(f"topic:{chat}", None)
            db.set_mark(f"pinned:{chat}", None)


def _erase_request(scene: Scene, asked: Decision | None) -> None:
    """The /forget message names the thing too, and so does the question that followed it."""
    events = [*scene.events]
    if asked:
        shown = scene.core.db.events.where("kind = 'out' AND instr(envelope, ?)", asked.id)
        events += [*asked.events, *(event.id for event in shown)]
        scene.core.db.decisions.delete("id = ?", asked.id)
    erasing.remove(scene.core, scene.space, events, defaultdict(set))


async def _tell_what_remains(scene: Scene, target: Target) -> None:
    """Hand-kept instructions, a file that cannot be read and the shared space are not touched."""
    here, paths = await asyncio.to_thread(_files, scene), set()
    for space in scene.spaces():
        if space.name != scene.space:
            paths |= {entry.path for entry in space.entries if target.is_named(entry.text)}
        if target.is_named("\n".join(space.sheet(SOUL).lines)):
            paths.add(f"{space.name}/{SOUL}")
    if paths:
        scene.tell("forget.still_in", paths=", ".join(sorted(paths)))
    if unread := sorted({fault.path for fault in here.faults}):
        scene.tell("forget.unread", paths=", ".join(unread))
