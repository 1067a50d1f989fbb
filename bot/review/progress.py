"""The digest's opening lines: how the rules are coming along."""

import time
from collections.abc import Sequence
from datetime import date, timedelta

from bot.scene import Scene
from knowledge.rules import Rule

NAMED = 3


def so_far(scene: Scene, names: Sequence[str]) -> str:
    rules = [rule for rule in _rules(scene, names) if rule.live]
    if not rules:
        return scene.text("digest.no_rules")
    active = [rule for rule in rules if rule.status == "active"]
    parts = [scene.text("digest.progress", active=len(active), graduated=len(rules) - len(active))]
    if rising := [rule for rule in active if rule.confidence != "high"]:
        nearest = max(rising, key=lambda rule: rule.days)
        parts.append(scene.text("digest.nearest", rule=nearest.text, days=nearest.days))
    return " ".join(parts)


def last_month(scene: Scene, names: Sequence[str]) -> str:
    """In a month's first digest: what the month before brought."""
    end = scene.today.replace(day=1)
    start = (end - timedelta(1)).replace(day=1)
    if not scene.core.db.is_news(f"month:{scene.person.id}", str(end)):
        return ""
    found = _between(scene, _rules(scene, names), start, end)
    counts = {name: len(rules) for name, rules in found.items()}
    lines = [
        scene.text(f"digest.{name}", rule=rule.text[:120])
        for name, rules in found.items()
        for rule in rules[:NAMED]
    ]
    heading = scene.text("digest.month", month=f"{start:%Y-%m}", **counts)
    return "\n".join([heading, *lines]) if lines else ""


def _between(scene: Scene, rules: list[Rule], start: date, end: date) -> dict[str, list[Rule]]:
    def within(day: date | None) -> bool:
        return bool(day and start <= day < end)

    clause = "state = 'done' AND at > ? AND instr(edits, 'archived')"
    changes = scene.core.db.changes.where(clause, time.time() - 70 * 86400)
    retired = {e.entry.ref for c in changes if within(scene.local(c.at).date()) for e in c.edits}
    return {
        "learned": [rule for rule in rules if within(rule.created) and rule.grade == "A"],
        "graduated": [rule for rule in rules if within(rule.graduated)],
        "retired": [rule for rule in rules if rule.status == "archived" and rule.ref in retired],
    }


def _rules(scene: Scene, names: Sequence[str]) -> list[Rule]:
    return [rule for name in names for rule in scene.core.repository.space(name).rules]
