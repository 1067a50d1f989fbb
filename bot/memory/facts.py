"""Facts and threads. Code grades each one by how far it rests on the person's own words."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct

from bot.chat import Problem
from bot.learning.evidence import is_quoted, support
from bot.records import Decision
from bot.review import cards, decisions
from bot.scene import Scene
from knowledge.bullets import ME, THREADS, Bullet
from knowledge.chinese import has_han
from knowledge.dates import absolute
from knowledge.edits import Edit
from knowledge.entries import digest
from knowledge.words import terms

MAX_FACT = 500
THEIR_WORDS = 0.5  # The share of a fact's words that they must have used for it to count as said.
PLAN_FROM = 3  # An automatic change that rewrites or removes this many entries needs approval.
Section = Literal["me", "focus", "todo", "waiting"]
_HEADINGS = {"me": "", "focus": "Focus", "todo": "To do", "waiting": "Waiting for"}


class Fact(Struct):
    text: Annotated[str, Meta(description="One short line, in their language and their words")]
    quote: Annotated[str, Meta(description="Their exact words that say it")]
    section: Section = "me"
    replaces: Annotated[str, Meta(description="Id of the line that this updates")] = ""
    done: Annotated[bool, Meta(description="The thread in `replaces` is finished")] = False


class Placing(Struct):
    section: Section
    replaces: str = ""


def edits_for(scene: Scene, fact: Fact, words: str, event: int, day: date) -> list[Edit]:
    """None for what they did not say, such as the bot's own words, or what is known already."""
    if not is_quoted(fact.quote, words):
        return []
    known = [bullet for name in (ME, THREADS) for bullet in scene.here().bullets(name)]
    old = next((bullet for bullet in known if bullet.id == fact.replaces), None)
    if fact.done:
        return (
            [Edit(old, old.but(done=True, day=day))]
            if old and old.file != ME and not old.done
            else []
        )
    new = _bullet(scene, fact, words, event, day)
    twin = next((b for b in known if terms(b.text) == terms(new.text) and not b.done), None)
    if twin and (twin.grade == "A" or new.grade != "A"):
        return [Edit(old, None)] if old and old is not twin and new.grade == "A" else []
    outdated = [b for b in dict.fromkeys((old, twin)) if b and (new.grade == "A" or b.grade != "A")]
    return [*(Edit(bullet, None) for bullet in outdated), Edit(None, new)]


async def save(scene: Scene, id: str, edits: Sequence[Edit], *, trusted: bool = True) -> bool:
    """Commit with a receipt, or else ask a steward. Returns whether it is saved."""
    entry = edits[-1].entry
    if trusted and scene.may(*edits):
        gone = [e.before.text for e in edits[:-1] if e.before]
        key = (
            "fact.done"
            if getattr(entry, "done", False)
            else "fact.updated"
            if gone
            else "fact.saved"
        )
        receipt = scene.notice(
            key, scene.button("undo", f"undo {id}"), text=entry.text, old="; ".join(gone)
        )
        await scene.change(id, f"Remember {entry.id}", edits, receipt, job="chat")
        return True
    question = Decision(
        kind="remember",
        subject=id,
        space=scene.space,
        text=entry.text[:1500],
        approve=tuple(edits),
        events=scene.events,
    )
    if offered := decisions.offer(scene.core, question):
        scene.said.append(cards.question(scene, offered))
    return False


async def save_quietly(
    scene: Scene, edits: Sequence[Edit], job: str, events: Sequence[int]
) -> None:
    """What a job found. It sends no receipt, so a sweeping change is put to the person instead."""
    edits = list({edit.entry.ref: edit for edit in edits}.values())
    id = f"{job}-{digest(scene.space, events)}"
    if sum(bool(edit.before) for edit in edits) >= PLAN_FROM:
        plan = "\n".join(f"{'+' if edit.after else '−'} {edit.entry.text[:200]}" for edit in edits)
        question = Decision(
            kind="plan",
            subject=id,
            space=scene.space,
            text=plan,
            approve=tuple(edits),
            events=tuple(events),
        )
        decisions.offer(scene.core, question)
    elif edits:
        await scene.change(
            id,
            f"Update {', '.join(sorted({e.entry.file for e in edits}))}",
            edits,
            job=job,
            events=events,
        )


def _bullet(scene: Scene, fact: Fact, words: str, event: int, day: date) -> Bullet:
    translated = has_han(fact.quote) and not has_han(fact.text)  # Names keep their script.
    text = fact.quote if translated or not fact.text.strip() else fact.text
    if len(text) > MAX_FACT:
        raise Problem("fact.too_long", count=MAX_FACT)
    grade = "A" if support(text, words) >= THEIR_WORDS or text == words else "C"
    text = absolute(scene.core.redact(text), day)
    if not scene.chat.direct:
        text = f"{scene.person.name} ({scene.person.id}): {text}".strip()
    done = False if fact.section in ("todo", "waiting") else None
    file = ME if fact.section == "me" else THREADS
    return Bullet.new(
        scene.space,
        file,
        text,
        grade=grade,
        day=day,
        event=event,
        section=_HEADINGS[fact.section],
        done=done,
    )
