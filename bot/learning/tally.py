"""Counts the days on which a rule held, was approved or was overridden. It needs no model."""

from collections import defaultdict
from datetime import date, timedelta
from typing import Literal

from bot.core import Core
from bot.records import Turn
from bot.scene import Scene
from knowledge.edits import Edit
from knowledge.rules import READY_DAYS, Rule

OFTEN, WITHIN_DAYS = 3, 30  # Exceptions count against a rule only when they are this frequent.
Days = Literal["confirmed", "held", "overridden"]


async def tally(core: Core, space: str) -> None:
    """A turn counts once its author has carried on, or has said what they thought of it."""
    turns = core.db.turns.where(
        """space = ? AND NOT tallied AND (verdict != '' OR rejected OR EXISTS (
            SELECT 1 FROM turns AS later WHERE later.space = turns.space AND later.at >= turns.at
            AND later.person = turns.person AND later.id > turns.id AND later.event))""",
        space,
    )
    for person in {turn.person for turn in turns} - {""}:
        scene = Scene.at_desk(core, person, space)
        if edits := _edits(scene, [turn for turn in turns if turn.person == person]):
            await scene.change(
                scene.change_id("tally"), "Count the days that rules held", edits, job="tally"
            )
    sql = "UPDATE turns SET tallied = 1 WHERE id IN (SELECT value FROM json_each(?))"
    core.db.run(sql, [turn.id for turn in turns])


def _edits(scene: Scene, turns: list[Turn]) -> list[Edit]:
    days: dict[tuple[str, Days], set[date]] = defaultdict(set)
    for turn in turns:
        day = scene.local(turn.at).date()
        if turn.verdict != "corrected" and not turn.rejected:
            for ref in turn.record.met:
                days[ref, "confirmed" if turn.verdict else "held"].add(day)
        for ref in (ref for ref, result in turn.record.gate.items() if result == "waived"):
            days[ref, "overridden"] |= _frequent_exceptions(scene, ref, day)
    rules = {rule.ref: rule for rule in scene.rules() if _counts_for(scene, rule)}
    counted: dict[str, Rule] = {}
    for (ref, name), new in days.items():
        if ref in rules and (name == "overridden" or rules[ref].days < 2 * READY_DAYS):
            counted[ref] = counted.get(ref, rules[ref]).on(name, *new)
    return [Edit(rules[ref], rule) for ref, rule in counted.items() if rule != rules[ref]]


def _counts_for(scene: Scene, rule: Rule) -> bool:
    is_author = rule.by in ("", scene.person.id)
    return rule.status == "active" and is_author and scene.may(Edit(rule, rule))


def _frequent_exceptions(scene: Scene, ref: str, day: date) -> set[date]:
    since = str(day - timedelta(WITHIN_DAYS))
    earlier: list[str] = scene.core.db.mark(f"exceptions:{ref}", [])
    recent = sorted({str(day), *(other for other in earlier if other >= since)})
    scene.core.db.set_mark(f"exceptions:{ref}", recent)
    return set(map(date.fromisoformat, recent)) if len(recent) >= OFTEN else set()
