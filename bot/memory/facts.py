"""Facts and threads. Code grades each one by how far it rests on the person's own words."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct

from bot.changes import fault_problem
from bot.chat import Outgoing, Problem
from bot.learning.evidence import is_quoted, support
from bot.memory import summaries
from bot.memory.targets import naming
from bot.memory.wording import gist, graded, is_unfinished
from bot.records import Decision
from bot.review import cards, decisions
from bot.scene import Scene
from knowledge.bullets import ME, THREADS, Bullet
from knowledge.dates import absolute
from knowledge.edits import Edit
from knowledge.entries import Grade, digest, one_line
from knowledge.notes import Note
from knowledge.words import is_character, terms

MAX_FACT = 500
RESTATED = 0.6  # A guess that shares this much with a known fact is that fact, recalled.
PLAN_FROM = 3  # An automatic change that rewrites or removes this many entries needs approval.
Section = Literal["me", "focus", "todo", "waiting"]
_HEADINGS = {"me": "", "focus": "Focus", "todo": "To do", "waiting": "Waiting for"}
_SPEAKER = re.compile(r".{0,80}? \(([\w-]+)\): ")


class Fact(Struct):
    text: Annotated[str, Meta(description="One short line, in their language and their words")]
    quote: Annotated[str, Meta(description="Their exact words that say it")]
    section: Section = "me"
    replaces: Annotated[str, Meta(description="Id of the line that this updates")] = ""
    done: Annotated[bool, Meta(description="The thread in `replaces` is finished")] = False


def known(scene: Scene) -> list[Bullet]:
    return [b for name in (ME, THREADS) for b in scene.here().bullets(name) if not b.done]


def require_readable(scene: Scene, *files: str) -> None:
    for fault in scene.here().faults:
        name = fault.path.removeprefix(f"{scene.space}/").lower()
        if name in files and not scene.here().bullets(name):
            raise fault_problem(fault)


def listed(scene: Scene) -> str:
    """What is known, for a model that may name a line to replace. Threads get their own share."""
    sheets = ((b for b in known(scene) if b.file.lower() == name) for name in (ME, THREADS))
    return "\n".join("\n".join(f"{b.id}: {b.text}" for b in s)[-6000:] for s in sheets).strip()


def edits_for(scene: Scene, fact: Fact, words: str, event: int, day: date) -> list[Edit]:
    """None for what they did not say, such as the bot's own words, or what is known already."""
    if not (fact.quote == words or is_quoted(fact.quote, words)):
        return []
    old = next((bullet for bullet in known(scene) if bullet.id == fact.replaces), None)
    if old and event and old.event > event:  # They have said something newer since.
        return []
    if fact.done:
        is_over = old and _is_thread(old) and not is_unfinished(fact.quote)
        return [Edit(old, old.but(done=True, day=day))] if old and is_over else []
    if not (wording := graded(fact.text, fact.quote, words)):
        return []
    new = _bullet(scene, fact.section, *wording, event, day)
    return _superseding(known(scene), None if old and _is_anothers(scene, old) else old, new)


def as_written(scene: Scene, text: str, day: date, *, is_to_do: bool = False) -> str:
    """With absolute dates and no secrets; in a group, with who said it."""
    if len(text) > MAX_FACT:
        raise Problem("fact.too_long", count=MAX_FACT)
    speaker = "" if scene.chat.direct else f"{scene.person.name} ({scene.person.id}): "
    return one_line(speaker + absolute(scene.core.redact(text), day, is_to_do=is_to_do))


async def save(scene: Scene, id: str, edits: Sequence[Edit], *, trusted: bool = True) -> bool:
    """Commit with a receipt, or else ask a steward. Returns whether it is saved."""
    if trusted and scene.may(*edits):
        await scene.change(
            id, f"Remember {edits[-1].entry.id}", edits, _receipt(scene, id, edits), job="chat"
        )
        drop_from_summaries(scene, edits)
        return True
    text = edits[0].entry.text if len(edits) == 1 and not edits[0].before else _plan(edits)
    if offered := _offer(scene, "remember", id, text, edits, "chat", scene.events):
        scene.said.append(cards.question(scene, offered))
    return False


async def save_quietly(
    scene: Scene, edits: Sequence[Edit], job: str, events: Sequence[int]
) -> None:
    """What a job found. It tells them only if it replaces their fact, and asks if it does much."""
    edits = list({edit.entry.ref: edit for edit in edits}.values())
    id = f"{job}-{digest(scene.space, events)}"
    if needs_approval(edits):
        _offer(scene, "plan", id, _plan(edits), edits, job, events)
    elif edits:
        title = f"Update {', '.join(sorted({edit.entry.file for edit in edits}))}"
        replaced = [e.before for e in edits if isinstance(e.before, Bullet) and not e.after]
        is_loss = any(old.grade == "A" and not _is_thread(old) for old in replaced)
        receipt = [_receipt(scene, id, edits)] if is_loss else []
        await scene.change(id, title, edits, *receipt, job=job, events=events)
        drop_from_summaries(scene, edits)


def needs_approval(edits: Sequence[Edit]) -> bool:
    return sum(bool(edit.before) for edit in edits) >= PLAN_FROM


def drop_from_summaries(scene: Scene, edits: Sequence[Edit]) -> None:
    """Or a fact that was superseded or taken back would still reach the prompt."""
    kept = {term for edit in edits if edit.after for term in terms(edit.after.text)}
    for old in (edit.before for edit in edits if isinstance(edit.before, Bullet)):
        if gone := {term for term in naming(old.text) - kept if not is_character(term)}:
            summaries.prune(scene.core, old.space, lambda s: _repeats(s, gone))


def _repeats(sentence: str, words: set[str]) -> bool:
    return 2 * len(words.intersection(terms(sentence))) >= len(words)


def _is_thread(bullet: Bullet) -> bool:
    return bullet.file.lower() == THREADS


def _is_anothers(scene: Scene, bullet: Bullet) -> bool:
    """In a group, what one member says of themselves does not outdate what another said."""
    speaker = _SPEAKER.match(bullet.text)
    is_personal = not (scene.chat.direct or _is_thread(bullet))
    return bool(is_personal and speaker and speaker[1] != scene.person.id)


def _superseding(others: list[Bullet], old: Bullet | None, new: Bullet) -> list[Edit]:
    twin = next((bullet for bullet in others if gist(bullet.text) == gist(new.text)), None)
    if new.grade != "A":  # A guess may replace only another guess.
        if twin or any(support(new.text, b.text) >= RESTATED for b in others if b is not old):
            return []
        return [*([Edit(old, None)] if old and old.grade == "C" else []), Edit(None, new)]
    if twin and twin.grade == "A":
        return [Edit(old, None)] if old and old is not twin else []
    return [*(Edit(bullet, None) for bullet in {old, twin} if bullet), Edit(None, new)]


def _bullet(
    scene: Scene, section: Section, text: str, grade: Grade, event: int, day: date
) -> Bullet:
    return Bullet.new(
        scene.space,
        ME if section == "me" else THREADS,
        as_written(scene, text, day, is_to_do=section == "todo"),
        grade=grade,
        day=day,
        event=event,
        section=_HEADINGS[section],
        done=False if section in ("todo", "waiting") else None,
    )


def _receipt(scene: Scene, id: str, edits: Sequence[Edit]) -> Outgoing:
    new, old = edits[-1].after, "; ".join(edit.before.text for edit in edits if edit.before)
    if not isinstance(new, Bullet):
        key = "retracted"
    elif new.done or new.grade == "C":
        key = "done" if new.done else "guessed"
    else:
        key = "updated" if old else "saved"
    undo = scene.button("undo", f"undo {id}")
    return scene.notice(f"fact.{key}", undo, text=edits[-1].entry.text, old=old)


def _offer(
    scene: Scene,
    kind: str,
    id: str,
    text: str,
    edits: Sequence[Edit],
    job: str,
    events: Sequence[int],
) -> Decision | None:
    question = Decision(
        kind=kind,
        subject=id,
        space=scene.space,
        text=text,
        approve=tuple(edits),
        action={"job": job},
        events=tuple(events),
    )
    return decisions.offer(scene.core, question)


def _plan(edits: Sequence[Edit]) -> str:
    return "\n".join(one_line(_step(edit))[:200] for edit in edits)


def _step(edit: Edit) -> str:
    before, after = edit.before, edit.after
    if isinstance(after, Note):
        return f"+ {after.title}: {after.text.removeprefix(before.text if before else '')}"
    sign = "−" if not after else "✓" if isinstance(after, Bullet) and after.done else "+"
    return f"{sign} {edit.entry.text}"
