"""From what lint, evolve, dream and the governor find, to decisions."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from bot.learning import proposing
from bot.locales import plain
from bot.records import Decision
from bot.review import decisions, governor
from bot.scene import Scene
from knowledge import lint, tidying
from knowledge.bullets import THREADS, Bullet
from knowledge.edits import Edit
from knowledge.entries import digest
from knowledge.findings import Finding
from knowledge.rules import SHARED
from knowledge.spaces import Space

# These fold into the digest's one "Tidy up" item, in this order.
KINDS = (
    "dream",
    "plan",
    "amend",
    "attention",
    "split",
    "merge",
    "new_topic",
    "sleep",
    "suggestion",
)
# These are found afresh each time, and lapse once they are no longer found.
DERIVED = ("overdue", "dream", "merge", "new_topic", "sleep", "suggestion")
DAY = 86400
DREAM_EVERY = 7 * DAY
ASKED_FOR = 13 * DAY  # Two digests. A chore that is ignored for longer stops being shown.
PLAN_STEPS = 20  # All of a plan is shown before it is approved, so it has to fit in a message.
MOST_SUGGESTIONS = 5
RECURRING_WEEKS = 3
_ASKED_SINGLY = ("settle", "stale_rule")  # The digest has an item of its own for each of these.
_WORTH_A_TO_DO = ("stalled", "thin_hub", "broken_link")
_YEAR = re.compile(r"(?<!\d)\d{4}\s*[-/.年－／．]\s*(?=\d\d?\s*[-/.月－／．]\s*\d)")


async def questions(scene: Scene, space: Space) -> list[Decision]:
    """What the digest should ask about a space. It calls neither git nor a model."""
    _let_rest(scene, space)
    faults, ideas, steps = await asyncio.to_thread(_survey, scene, space)
    ideas += [*_recurring(scene, space), *(f for f in faults if f.kind in _WORTH_A_TO_DO)]
    return [
        *_overdue(space, faults),
        *_due_dream(scene, space, steps),
        *governor.proposals(scene, space),
        *_suggestions(scene, space, ideas),
    ]


async def evolve(scene: Scene, space: Space) -> list[Finding]:
    ideas = await asyncio.to_thread(tidying.suggestions, space, scene.today)
    return ideas + _recurring(scene, space)


async def dream(scene: Scene, space: Space) -> Decision | None:
    """Everything that there is to tidy, whatever was turned down before."""
    steps = await asyncio.to_thread(tidying.dream, space, scene.today)
    return _plan(scene, space, steps) if steps else None


async def offer_dream(scene: Scene, space: Space) -> Decision | None:
    """For someone who asked for it. They see it now, so the digest leaves it out."""
    if not (plan := await dream(scene, space)):
        return None
    plan.subject += scene.change_id("dream")
    plan.person, plan.due = scene.person.id, time.time() + decisions.EXPIRY
    return decisions.offer(scene.core, plan)


async def reflect_on_lint(scene: Scene, found: Sequence[Finding]) -> None:
    """A recurring fault may call for a working rule. Each set of them is considered once."""
    here = [finding for finding in found if finding.path.startswith(f"{scene.space}/")]
    kinds = sorted(kind for kind, count in Counter(f.kind for f in here).items() if count >= 3)
    if kinds and scene.core.db.is_news(f"linted:{scene.space}", kinds):
        listed = "\n".join(worded(scene, finding) for finding in here if finding.kind in kinds)
        await proposing.reflect_on(scene, "lint", listed, scene.events)


def worded(scene: Scene, finding: Finding) -> str:
    """As plain text, naming the file and the line."""
    text = _sentence(scene, finding.key, finding)
    is_placed = not finding.line or finding.path in text
    return text if is_placed else f"{finding.path}:{finding.line} {text}"


def as_to_do(scene: Scene, space: str, text: str) -> tuple[Edit, ...]:
    """Dates lose their year, or one that is merely mentioned would be taken for a deadline."""
    text = _YEAR.sub("", text)[:400]
    to_do = Bullet.new(space, THREADS, text, day=scene.today, section="To do", done=False)
    return (Edit(None, to_do),)


def _survey(scene: Scene, space: Space) -> tuple[list[Finding], list[Finding], list[Finding]]:
    """Those of lint's findings that can become a question, then evolve's, then dream's."""
    repository, today = scene.core.repository, scene.today
    links = lint.linking(space, repository.space(SHARED), repository)
    faults = [*lint.deadlines(space, today), *links]
    return faults, tidying.suggestions(space, today), tidying.dream(space, today)


def _sentence(scene: Scene, key: str, finding: Finding) -> str:
    title = finding.path.rpartition("/")[2].removesuffix(".md")
    place = {"path": finding.path, "line": finding.line, "title": title}
    return plain(scene.language, key, detail=finding.detail[:200], **place)


def _let_rest(scene: Scene, space: Space) -> None:
    """Until it expires. A plan keeps asking, as it holds something that was really said."""
    sql = """UPDATE decisions SET due = at + ? WHERE state = 'open' AND space = ?
             AND max(at, due) < ? AND kind != 'plan' AND kind IN (SELECT value FROM json_each(?))"""
    scene.core.db.run(sql, decisions.EXPIRY, space.name, time.time() - ASKED_FOR, KINDS)


def _overdue(space: Space, faults: Sequence[Finding]) -> Iterator[Decision]:
    late = {finding.line for finding in faults if finding.kind == "overdue"}
    for thread in (thread for thread in space.bullets(THREADS) if space.line_of(thread) in late):
        subject = digest("overdue", thread.ref, thread.text)
        ticked = Edit(thread, thread.but(done=True))
        yield Decision(kind="overdue", subject=subject, space=space.name, approve=(ticked,))


def _due_dream(scene: Scene, space: Space, steps: Sequence[Finding]) -> list[Decision]:
    """A step that was rejected or undone does not come back as part of another plan."""
    if not (steps := [step for step in steps if step.kind not in _ASKED_SINGLY]):
        return []
    db, week_ago = scene.core.db, time.time() - DREAM_EVERY
    applied = "SELECT max(at) FROM changes WHERE job = 'dream' AND instr(edits, ?)"
    last, answered = db.value(applied, f'"space":"{space.name}"') or 0, set[str]()
    for plan in db.decisions.where("space = ? AND kind = 'dream'", space.name):
        if answer := db.changes.get(decisions.change_id(plan)):
            last = max(last, answer.at)
            answered.update(plan.action["steps"].split())
    fresh = [step for step in steps if _step_key(step) not in answered]
    return [_plan(scene, space, fresh)] if fresh and last <= week_ago else []


def _plan(scene: Scene, space: Space, steps: Sequence[Finding]) -> Decision:
    shown, left = steps[:PLAN_STEPS], len(steps) - PLAN_STEPS
    lines = [f"• {worded(scene, step)}" for step in shown]
    lines += [plain(scene.language, "upkeep.next_time", count=left)] if left > 0 else []
    keys = " ".join(map(_step_key, shown))
    return Decision(
        kind="dream",
        subject=digest("dream", keys),
        space=space.name,
        text="\n".join(lines),
        approve=tuple(edit for step in shown for edit in step.edits),
        action={"steps": keys},
    )


def _step_key(step: Finding) -> str:
    return digest(step.kind, sorted(edit.entry.ref for edit in step.edits))


def _recurring(scene: Scene, space: Space) -> list[Finding]:
    sql = """SELECT subject FROM turns WHERE space = ? AND at > ? AND subject != '' AND NOT root
             GROUP BY subject HAVING count(DISTINCT cast((? - at) / 604800 AS INTEGER)) >= ?
             ORDER BY count(*) DESC LIMIT 10"""
    now = time.time()
    asked = scene.core.db.run(sql, space.name, now - 60 * DAY, now, RECURRING_WEEKS).fetchall()
    unwritten = (subject for (subject,) in asked if not space.note(subject))
    return [Finding("green", "recurring", space.name, 0, subject) for subject in unwritten]


def _suggestions(scene: Scene, space: Space, ideas: Sequence[Finding]) -> list[Decision]:
    """Those that were answered make room for the rest."""
    sql = "SELECT subject FROM decisions WHERE state IN ('approved', 'rejected') AND space = ?"
    answered = {subject for (subject,) in scene.core.db.run(sql, space.name)}
    fresh = [idea for idea in ideas if _idea_key(idea) not in answered]
    return [_suggestion(scene, space, idea) for idea in fresh[:MOST_SUGGESTIONS]]


def _suggestion(scene: Scene, space: Space, idea: Finding) -> Decision:
    text = _sentence(scene, f"evolve.{idea.kind}", idea)
    to_do = as_to_do(scene, space.name, text)
    subject = _idea_key(idea)
    return Decision(kind="suggestion", subject=subject, space=space.name, text=text, approve=to_do)


def _idea_key(idea: Finding) -> str:
    """One more link to a hub is no new evidence."""
    return digest("suggestion", idea.kind, idea.path, idea.kind != "thin_hub" and idea.detail)
