"""From what lint, evolve, dream and the governor find, to decisions. None of it calls a model."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from bot.learning import proposing
from bot.locales import plain
from bot.records import Decision
from bot.review import governor
from bot.scene import Scene
from knowledge import tidying
from knowledge.bullets import THREADS, Bullet
from knowledge.edits import Edit
from knowledge.entries import digest
from knowledge.findings import Finding
from knowledge.lint import lint
from knowledge.spaces import Space

# These fold into the digest's one "Tidy up" item, in this order.
KINDS = ("dream", "plan", "amend", "signal", "split", "merge", "new_topic", "sleep", "suggestion")
DERIVED = ("overdue", "dream", "merge", "sleep", "suggestion")
PLAN_STEPS = 20  # All of a plan is shown before it is approved, so it has to fit in a message.
DREAM_EVERY = 7 * 86400
_WORTH_ASKING = ("stalled", "stalled_thread", "thin_hub", "broken_link")
_RECURRING_WEEKS = 3


async def questions(scene: Scene, space: Space) -> list[Decision]:
    core, today = scene.core, scene.today
    if not space.entries:
        return []
    found = await asyncio.to_thread(lint, core.repository, [space.name], today)
    ideas = [f for f in found if f.kind in _WORTH_ASKING][:3] + await evolve(scene, space)
    last_dream = core.db.value(
        "SELECT max(at) FROM changes WHERE job = 'dream' AND instr(edits, ?)",
        f'"space":"{space.name}"',
    )
    plan = await dream(scene, space) if time.time() - (last_dream or 0) >= DREAM_EVERY else None
    return [
        *_overdue(space, found),
        *filter(None, [plan]),
        *governor.proposals(scene, space),
        *(_suggestion(scene, space, idea) for idea in ideas[:8]),
    ]


async def evolve(scene: Scene, space: Space) -> list[Finding]:
    sql = """SELECT subject FROM turns WHERE space = ? AND at > ? AND subject != ''
             GROUP BY subject HAVING count(DISTINCT cast(at / 604800 AS INTEGER)) >= ? LIMIT 3"""
    asked = scene.core.db.run(
        sql, space.name, time.time() - 60 * 86400, _RECURRING_WEEKS
    ).fetchall()
    recurring = [Finding("green", "recurring", space.name, 1, subject) for (subject,) in asked]
    return await asyncio.to_thread(tidying.suggestions, space, scene.today) + recurring


async def dream(scene: Scene, space: Space) -> Decision | None:
    steps = (await asyncio.to_thread(tidying.dream, space, scene.today))[:PLAN_STEPS]
    edits = tuple(edit for step in steps for edit in step.edits)
    subject = digest(
        "dream", [edit.before and (edit.before.ref, edit.before.fingerprint) for edit in edits]
    )
    plan = "\n".join(f"• {worded(scene, step)}" for step in steps)
    return (
        Decision(kind="dream", subject=subject, space=space.name, text=plan, approve=edits)
        if steps
        else None
    )


async def reflect_on_lint(scene: Scene, found: Sequence[Finding]) -> None:
    """A recurring fault may call for a working rule. Each set of them is considered once."""
    here = [finding for finding in found if finding.path.startswith(f"{scene.space}/")]
    kinds = sorted(kind for kind, count in Counter(f.kind for f in here).items() if count >= 3)
    if kinds and scene.core.db.is_news(f"linted:{scene.space}", kinds):
        listed = "\n".join(worded(scene, finding) for finding in here if finding.kind in kinds)
        await proposing.reflect_on(scene, "lint", listed, scene.events)


def worded(scene: Scene, finding: Finding) -> str:
    """As plain text, naming the file and the line."""
    key = "evolve.recurring" if finding.kind == "recurring" else finding.key
    text = plain(
        scene.language, key, path=finding.path, line=finding.line, detail=finding.detail[:200]
    )
    return (
        text
        if finding.path in text or finding.kind == "recurring"
        else f"{finding.path}:{finding.line} {text}"
    )


def as_to_do(scene: Scene, space: str, text: str) -> tuple[Edit, ...]:
    return (
        Edit(
            None,
            Bullet.new(space, THREADS, text[:400], day=scene.today, section="To do", done=False),
        ),
    )


def _suggestion(scene: Scene, space: Space, finding: Finding) -> Decision:
    subject, text = (
        digest("suggestion", finding.kind, finding.path, finding.detail),
        worded(scene, finding),
    )
    return Decision(
        kind="suggestion",
        subject=subject,
        space=space.name,
        text=text,
        approve=as_to_do(scene, space.name, text),
    )


def _overdue(space: Space, found: Sequence[Finding]) -> Iterator[Decision]:
    late = {finding.detail for finding in found if finding.kind == "overdue"}
    for thread in (thread for thread in space.bullets(THREADS) if thread.text in late):
        subject = digest("overdue", thread.ref, thread.text)
        yield Decision(
            kind="overdue",
            subject=subject,
            space=space.name,
            approve=(Edit(thread, thread.but(done=True)),),
        )
