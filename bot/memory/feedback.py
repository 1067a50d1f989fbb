"""Correcting the memory corrects whatever wrote it."""

import asyncio
import re
from collections.abc import Sequence
from typing import Literal

from bot.records import Decision
from bot.review import decisions
from bot.scene import Scene
from knowledge.bullets import FEEDBACK, Bullet
from knowledge.edits import AnyEntry, Edit
from knowledge.entries import digest
from knowledge.history import BY_HAND
from knowledge.notes import Note
from knowledge.rules import Rule
from prompts import joined, tagged

Cause = Literal["missing rule", "rule not followed", "lost signal"]


async def retraction(
    scene: Scene, entry: AnyEntry, wrong: str, complaint: str, cause: Cause
) -> list[Edit]:
    """Take the entry back, and note for its job which commit and event it came from."""
    needle = wrong if isinstance(entry, Note) and wrong and wrong in entry.text else entry.id
    commits = await asyncio.to_thread(
        scene.core.repository.history.log, "-1", f"-S{needle}", "--", entry.path
    )
    body = commits[0].body if commits else ""
    trailers = dict(re.findall(r"(?m)^(Job|Events): (.+)$", body))
    trace = (
        f"commit {commits[0].id[:8]}, event {trailers.get('Events', '?')}" if commits else BY_HAND
    )
    text = f'"{(wrong or entry.text)[:200]}" was wrong: "{complaint[:200]}" ({cause}; {trace})'
    event = scene.event.id if scene.event else 0
    note = Bullet.new(
        scene.space,
        FEEDBACK,
        text,
        day=scene.today,
        event=event,
        done=False,
        section=trailers.get("Job", BY_HAND),
    )
    return [Edit(None, note), Edit(entry, _taken_back(entry, wrong))]


def briefing(scene: Scene, job: str) -> str:
    """What a job reads before it runs: its working rules, and unanswered complaints."""
    rules = [b.text for b in scene.here().bullets(FEEDBACK) if b.section == _rules_heading(job)]
    return joined(
        tagged("notice", "\n".join(rules[-20:]), about="your working rules"),
        tagged("notice", "\n".join(b.text for b in _pending(scene, job)), about="pending feedback"),
    )


async def answer_pending(scene: Scene, job: str, amendment: str) -> None:
    if not (pending := _pending(scene, job)) or not amendment.strip():
        return
    rule = Bullet.new(
        scene.space, FEEDBACK, amendment[:300], day=scene.today, section=_rules_heading(job)
    )
    events = tuple(bullet.event for bullet in pending)
    subject = digest("amend", [bullet.id for bullet in pending])
    decisions.offer(
        scene.core,
        Decision(
            kind="amend",
            subject=subject,
            space=scene.space,
            approve=(Edit(None, rule),),
            events=events,
        ),
    )
    read = [Edit(bullet, bullet.but(done=True)) for bullet in pending]
    await scene.change(f"feedback-{subject}", "Mark feedback as read", read, job=job)


def _pending(scene: Scene, job: str) -> Sequence[Bullet]:
    return [b for b in scene.here().bullets(FEEDBACK) if b.section == job and b.done is False][-10:]


def _rules_heading(job: str) -> str:
    return f"Working rules for {job}"


def _taken_back(entry: AnyEntry, wrong: str) -> AnyEntry | None:
    if isinstance(entry, Rule):
        return entry.but(status="rejected")
    if isinstance(entry, Note) and wrong.strip() and wrong in entry.text:
        return entry.but(text=entry.text.replace(wrong, "").strip("\n"))
    return entry.but(grade="D") if isinstance(entry, Note) else None
