"""Ticks off a handed-out task in threads.md once its GitHub issue is closed."""

import logging
import time

from bot.chat import Problem
from bot.core import Core
from bot.scene import Scene
from knowledge.edits import Edit
from knowledge.threads import threads

JOB = "tracking"
EVERY = 6 * 3600  # Seconds.
log = logging.getLogger(__name__)


async def run(core: Core) -> None:
    if not core.db.is_news(JOB, int(time.time() // EVERY)):
        return
    sql = """SELECT DISTINCT space, action ->> 'repository' FROM decisions
             WHERE state = 'approved' AND kind = 'issue'"""
    for space, repository in core.db.run(sql).fetchall():
        try:
            await _tick_off(Scene.tending(core, space), repository)
        except Problem as problem:
            log.warning("The issues of a project could not be checked: %s", problem.key)


async def _tick_off(scene: Scene, repository: str) -> None:
    if not any("/issues/" in thread.text for thread in threads(scene.here(), "waiting")):
        return
    closed = await scene.core.outside.closed_issues(repository)
    edits = [
        Edit(thread, thread.but(done=True))
        for thread in threads(scene.here(), "waiting")
        if closed.intersection(thread.text.split())
    ]
    if edits:
        await scene.change(scene.change_id(JOB), "Tick off closed issues", edits, job=JOB)
