"""Correcting the memory corrects whatever wrote it."""

import asyncio
import re
from collections.abc import Sequence
from typing import Literal

from bot.chat import Problem
from bot.locales import plain
from bot.records import Decision
from bot.review import decisions
from bot.scene import Scene
from knowledge.bullets import FEEDBACK, Bullet
from knowledge.duplicates import gist
from knowledge.edits import AnyEntry, Edit
from knowledge.entries import digest, file_name
from knowledge.history import BY_HAND, Commit
from knowledge.notes import Note
from knowledge.rules import Rule
from prompts import joined, tagged

Cause = Literal["missing rule", "rule not followed", "lost signal"]
MOST_PENDING, MOST_RULES = 10, 20
_EMPTIED_DAY = re.compile(r"(?m)^## \d{4}-\d\d-\d\d\s*(?=^## |\Z)")
_READS_FEEDBACK = re.compile(r"sweep|ingest|notes on .+")


async def retraction(
    scene: Scene, entry: AnyEntry, wrong: str, complaint: str, cause: Cause
) -> list[Edit]:
    """Take the entry back, and note for its job which commit and event it came from."""
    wrong = wrong.strip() if isinstance(entry, Note) else ""
    if wrong not in entry.text:
        raise Problem("upkeep.not_in_note")
    commit = await _origin(scene, entry, wrong)
    trailers = dict(re.findall(r"(?m)^(Job|Events): (.+)$", commit.body if commit else ""))
    job = trailers.get("Job", "chat" if commit and commit.author != BY_HAND else BY_HAND)
    events = getattr(entry, "event", 0) or trailers.get("Events")
    trace = [f"commit {commit.id[:8]}"] if commit else []
    trace += [f"event {events}"] if events else []
    text = plain(
        scene.language,
        "upkeep.was_wrong",
        text=(wrong or entry.text)[:200],
        complaint=complaint[:200],
        why=", ".join([plain(scene.language, f"upkeep.{cause.replace(' ', '_')}"), *trace]),
    )
    pending = False if _READS_FEEDBACK.fullmatch(job) else None  # Nothing else would tick its box.
    event = scene.event.id if scene.event else 0
    record = _bullet(scene, text, job).but(event=event, done=pending)
    return [Edit(None, record), Edit(entry, _taken_back(entry, wrong))]


def briefing(scene: Scene, job: str, former: Sequence[str] = ()) -> str:
    """What a job reads before it runs: its working rules, and unanswered complaints."""
    rules, pending = _working_rules(scene, [job, *former]), _pending(scene, [job, *former])
    return joined(
        tagged("notice", "\n".join(rules[-MOST_RULES:]), about="your working rules"),
        tagged("notice", "\n".join(bullet.text for bullet in pending), about="pending feedback"),
    )


async def answer_pending(
    scene: Scene, job: str, amendment: str, former: Sequence[str] = ()
) -> None:
    """Put the job's amendment to a steward. Until it has one, its feedback stays pending."""
    amendment = scene.core.redact(amendment).strip()[:300]
    if not (amendment and (pending := _pending(scene, [job, *former]))):
        return
    if gist(amendment) not in map(gist, _working_rules(scene, [job, *former])):
        question = Decision(
            kind="amend",
            subject=digest("amend", scene.space, job, gist(amendment)),
            space=scene.space,
            approve=(Edit(None, _bullet(scene, amendment, _rules_heading(job))),),
            events=tuple(bullet.event for bullet in pending if bullet.event),
        )
        decisions.offer(scene.core, question)
    read = [Edit(bullet, bullet.but(done=True)) for bullet in pending]
    await scene.change(scene.change_id("feedback"), "Mark feedback as read", read, job=job)


async def _origin(scene: Scene, entry: AnyEntry, wrong: str) -> Commit | None:
    """The first commit that holds it. Later ones may only have merged it, or put it back."""
    needle = wrong or (entry.text if isinstance(entry, Bullet) else entry.id)
    folder = entry.path.rpartition("/")[0]
    twins = [f"{folder}/{file_name(alias)}.md" for alias in getattr(entry, "aliases", ())]
    log = scene.core.repository.history.log
    if isinstance(entry, Bullet) and entry.event:
        needle += f" <!-- {entry.id}"
    commits = await asyncio.to_thread(log, f"-S{needle}", "--", entry.path, *twins)
    return commits[-1] if commits else None


def _bullet(scene: Scene, text: str, heading: str) -> Bullet:
    return Bullet.new(scene.space, FEEDBACK, text, day=scene.today, section=heading)


def _pending(scene: Scene, jobs: Sequence[str]) -> list[Bullet]:
    bullets = scene.here().bullets(FEEDBACK)
    return [b for b in bullets if b.section in jobs and b.done is False][-MOST_PENDING:]


def _working_rules(scene: Scene, jobs: Sequence[str]) -> list[str]:
    headings = set(map(_rules_heading, jobs))
    return [bullet.text for bullet in scene.here().bullets(FEEDBACK) if bullet.section in headings]


def _rules_heading(job: str) -> str:
    return f"Working rules for {job}"


def _taken_back(entry: AnyEntry, wrong: str) -> AnyEntry | None:
    """A note loses the wrong sentence, or is withheld if all of it is wrong."""
    if isinstance(entry, Rule):
        return entry.but(status="rejected")
    if not isinstance(entry, Note):
        return None
    rest = _EMPTIED_DAY.sub("", entry.text.replace(wrong, "")).strip() if wrong else ""
    return entry.but(**Note.read_body(rest.splitlines())) if rest else entry.but(grade="D")
