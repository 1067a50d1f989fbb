"""Rules that nobody stated: drawn from a pattern or from outside text, and only ever proposed."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from bot.chat import Problem
from bot.learning.evidence import likeness
from bot.scene import Scene
from knowledge.edits import Edit
from knowledge.entries import one_line
from knowledge.rules import MAX_LENGTH, Rule, clean, quoted
from prompts import joined, tagged

MAX_WAITING = 20  # Undecided proposals in one space. More would never be read.


class Proposal(Struct):
    text: str
    basis: str
    kind: Literal["user", "operational", "knowledge"] = "user"
    topic: str = ""
    risk: str = ""


class Proposals(Struct):
    rules: list[Proposal]


async def reflect_on(
    scene: Scene, occasion: str, material: str, events: Sequence[int]
) -> list[Rule]:
    """`occasion` is one of those that prompts/propose.md explains."""
    known = "\n".join(f"- {rule.text}" for rule in scene.here().rules[-60:])
    shown = joined(tagged("rules", known), tagged("material", material[:12_000], occasion=occasion))
    try:
        found = await scene.core.model.ask("propose", Proposals, scene.person.id, shown)
        return await propose(scene, found.rules, occasion, events)
    except Problem:
        return []


async def propose(
    scene: Scene, proposals: Sequence[Proposal], job: str, events: Sequence[int]
) -> list[Rule]:
    """What exists in any state, rejected included, is not proposed again."""
    known, new = list(scene.here().rules), []
    room = MAX_WAITING - sum(rule.status == "proposed" for rule in known)
    for proposal in proposals[: max(0, min(2, room))]:
        text = clean(scene.core.redact(proposal.text))
        if 0 < len(text) <= MAX_LENGTH and all(likeness(text, rule.text) < 0.7 for rule in known):
            new.append(_rule(scene, proposal, text, events))
            known.append(new[-1])
    if new:
        edits = [Edit(None, rule) for rule in new]
        await scene.change(scene.change_id(job), "Propose a rule", edits, job=job, events=events)
    return new


def _rule(scene: Scene, proposal: Proposal, text: str, events: Sequence[int]) -> Rule:
    topic = scene.topic_named(proposal.topic)
    rule = Rule.new(
        scene.space,
        text,
        kind=proposal.kind,
        status="proposed",
        topic=topic.name if topic else "",
        person="" if scene.stewards() else scene.person.id,
        created=scene.today,
        risk=one_line(proposal.risk)[:200],
        evidence=(quoted(scene.today, scene.core.redact(proposal.basis), max(events, default=0)),),
    )
    return rule.reworded(text).but(grade="C")  # With the checks and conditions of its words.
