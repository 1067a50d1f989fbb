"""What shows only across turns: a recurring subject, a kind of request that keeps failing."""

import time
from contextlib import suppress

from bot import replies
from bot.chat import Problem
from bot.learning import proposing
from bot.memory.notes import Notebook
from bot.records import Decision, Turn
from bot.review import cards, decisions
from bot.review.score import KIND
from bot.scene import Scene
from knowledge.entries import digest
from knowledge.notes import Note

OFTEN = 3
ARTICLE = 800  # Characters. A titled draft this long is kept, with its versions.
DRAFTS = "notes/drafts"


async def notice(scene: Scene, turns: list[Turn]) -> None:
    if scene.stewards():
        _offer_write_up(scene)
        await _propose_from_complaints(scene)
    for turn in turns:
        if scene.core.people.is_steward(turn.person, scene.space):
            with suppress(Problem):
                await _keep_article(Scene.tending(scene.core, scene.space), turn)


def _offer_write_up(scene: Scene) -> None:
    sql = """SELECT subject FROM turns WHERE space = ? AND at > ? AND subject != '' AND NOT root
             GROUP BY subject HAVING count(*) >= ?"""
    for (subject,) in scene.core.db.run(
        sql, scene.space, time.time() - 7 * 86400, OFTEN
    ).fetchall():
        key = digest("write_up", scene.space, subject)
        if not (scene.core.db.decisions.first("subject = ?", key) or scene.here().note(subject)):
            question = Decision(
                kind="write_up",
                subject=key,
                space=scene.space,
                text=subject,
                action={"subject": subject},
            )
            if offered := decisions.offer(scene.core, question):
                scene.said.append(cards.question(scene, offered))
                scene.store(quiet=True)
            return


async def _propose_from_complaints(scene: Scene) -> None:
    db, cursor = scene.core.db, f"complaints:{scene.space}"
    recent = "space = ? AND at > ? AND id > ? AND verdict = 'corrected' AND NOT root"
    bounds = (scene.space, time.time() - 30 * 86400, db.mark(cursor, 0))
    if kind := db.value(
        f"SELECT {KIND} FROM turns WHERE {recent} GROUP BY 1 HAVING count(*) >= ?", *bounds, OFTEN
    ):
        turns = db.turns.where(f"{recent} AND {KIND} = ? ORDER BY id DESC LIMIT 8", *bounds, kind)
        db.set_mark(cursor, turns[0].id)
        shown = "\n\n".join(
            f"Request: {t.words[:300]}\nReply: {t.reply[:600]}\nComplaint: {t.complaint}"
            for t in turns
        )
        await proposing.reflect_on(scene, "complaints", shown, [turn.event for turn in turns])


async def _keep_article(scene: Scene, turn: Turn) -> None:
    pieces = replies.parse(turn.reply)
    title, text = replies.text_of(pieces, "title"), replies.text_of(pieces, "draft")
    if turn.rejected or not title or len(text) < ARTICLE or not scene.core.db.turns.get(turn.id):
        return
    notebook, title = Notebook(scene), f"{title[:50]} (draft)"
    old, sources = notebook.find(title), [f"event {turn.event}"]
    if old and scene.core.redact(text).strip() in old.text:
        return
    number = old.text.count("## Version ") + 1 if old else 1
    version = f"## Version {number}, {scene.today}\n\n{scene.core.redact(text)}"
    if old:
        body = Note.read_body(f"{old.text}\n\n{version}".splitlines())
        notebook.put(old, old.but(**body, updated=scene.today, sources=(*old.sources, *sources)))
    else:
        notebook.write(title, version, "project", "C", sources, turn.topic, DRAFTS)
    await scene.change(
        f"e{turn.event}-draft", "Keep a draft", notebook.edits, job="drafts", events=[turn.event]
    )
