"""The questions that rules raise, as decisions. Nothing here writes, or calls a model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from bot.learning.evidence import bare
from bot.records import Decision
from knowledge.edits import Edit
from knowledge.entries import digest
from knowledge.rules import PROMPT_BUDGET, SHARED, Rule, conflicting
from knowledge.spaces import Space

OVERRIDDEN_DAYS = 3


def about_rules(space: Space, today: date) -> Iterator[Decision]:
    pairs = [(a, b) for a, b in conflicting(space.rules) if a.same_scope(b)]
    disputed = {rule.id for pair in pairs for rule in pair}
    yield from (_conflict(winner, loser) for winner, loser in pairs)
    for rule in space.rules:
        if rule.status == "proposed":
            yield proposed(rule)
        elif rule.status != "active" or rule.id in disputed:
            continue
        elif len(rule.overridden) >= OVERRIDDEN_DAYS and rule.confidence != "high":
            yield retirement("overridden", rule, len(rule.overridden) // OVERRIDDEN_DAYS)
        elif rule.confidence == "high":
            yield graduation(rule, today)
        elif rule.is_stale(today):
            yield retirement("stale", rule, rule.last_used)
    yield from _crowding(space)


def graduation(rule: Rule, today: date) -> Decision:
    """Only being said again is new evidence: days held pile up by themselves."""
    return _about("graduate", rule, rule.but(status="graduated", graduated=today), rule.repeats)


def proposed(rule: Rule) -> Decision:
    decision = _about("proposed", rule, rule.but(status="active", grade="A"))
    decision.reject = (Edit(rule, rule.but(status="rejected")),)
    return decision


def extension(rule: Rule) -> Decision:
    return _about("extend", rule, rule.but(person=""))


def retirement(kind: str, rule: Rule, evidence: object) -> Decision:
    return _about(kind, rule, rule.but(status="archived"), evidence)


def widened(rule: Rule, space: str, today: date) -> Rule:
    """Its text travels. Its evidence, which may be private, does not."""
    kept = {name: getattr(rule, name) for name in ("kind", "topic", "when", "unless", "checks")}
    return Rule.new(space, rule.text, created=today, **kept)


def widening(
    spaces: Sequence[Space], home: str, may_share: bool, today: date
) -> Iterator[Decision]:
    """A rule that was taught in several chats could hold for everyone, or in one's own chats."""
    copies: dict[object, dict[str, Rule]] = defaultdict(dict)
    for rule in (rule for space in spaces for rule in space.rules):
        if rule.live and not (rule.topic or rule.person or rule.conditional):
            copies[frozenset(rule.checks) or bare(rule.text)][rule.space] = rule
    target = SHARED if may_share else home
    for found in copies.values():
        if len(found) > 1 and not found.keys() & {SHARED, target}:
            rule = max(found.values(), key=lambda rule: rule.days)
            subject = digest("widen", target, sorted(rule.ref for rule in found.values()))
            edits = (
                Edit(None, widened(rule, target, today)),
                *(Edit(r, r) for r in found.values()),
            )
            yield Decision(
                kind="widen", subject=subject, space=target, text=str(len(found)), approve=edits
            )


def _conflict(winner: Rule, loser: Rule) -> Decision:
    def settled(kept: Rule, dropped: Rule) -> tuple[Edit, ...]:
        return Edit(kept, kept), Edit(dropped, dropped.but(status="archived"))

    subject = digest(
        "conflict", sorted((winner.fingerprint, loser.fingerprint)), winner.repeats, loser.repeats
    )
    return Decision(
        kind="conflict",
        subject=subject,
        space=winner.space,
        text=loser.text,
        approve=settled(winner, loser),
        other=settled(loser, winner),
    )


def _crowding(space: Space) -> Iterator[Decision]:
    if sum(len(rule.worded) for rule in space.rules if rule.live) > PROMPT_BUDGET:
        active = (rule for rule in space.rules if rule.status == "active")
        for rule in sorted(active, key=lambda r: (r.last_used or date.min, r.days))[:3]:
            yield retirement("crowded", rule, None)


def _about(kind: str, rule: Rule, after: Rule, evidence: object = None) -> Decision:
    subject = digest(kind, rule.ref, rule.fingerprint, evidence)
    return Decision(kind=kind, subject=subject, space=rule.space, approve=(Edit(rule, after),))
