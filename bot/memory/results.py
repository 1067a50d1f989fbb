"""How pieces did, tied to the rules that they were written under."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import batched
from math import sqrt
from statistics import median
from typing import Literal

from msgspec import Struct

from bot.core import Core
from bot.learning.evidence import bare
from bot.memory import recall
from bot.memory.pieces import Draft, Drafts, rules_of
from bot.outside import Result
from bot.records import OWNER, Decision, Details, Event
from bot.review import findings
from bot.scene import Scene
from knowledge.entries import digest
from knowledge.rules import SHARED, Rule
from knowledge.spaces import Space

ENOUGH = 5  # Pieces on each side before a comparison says anything.
_CLEAR = 1.64  # Standard deviations, which chance exceeds one time in twenty.
_BATCH = 100  # Rows of an export that are stored before replies get a turn.


class Comparison(Struct):
    rule: Rule
    metric: str
    given: list[float]
    without: list[float]

    @property
    def verdict(self) -> Literal["too_few", "no_help", "unclear", "helps"]:
        if min(len(self.given), len(self.without)) < ENOUGH:
            return "too_few"
        if self._lead() >= _CLEAR:
            return "helps"
        return "unclear" if median(self.given) > median(self.without) else "no_help"

    @property
    def figures(self) -> str:
        sides = (self.given, self.without)
        return " / ".join(f"{_figure(median(s)) if s else '–'} (n={len(s)})" for s in sides)

    def _lead(self) -> float:
        """The Mann-Whitney statistic, as a z-score: one viral post counts as one win."""
        n, m = len(self.given), len(self.without)
        wins = sum((a > b) + (a == b) / 2 for a in self.given for b in self.without)
        return (wins - n * m / 2) / sqrt(n * m * (n + m + 1) / 12)


async def record(scene: Scene, reported: Sequence[Result]) -> int:
    """The rows of an export. Returns how many were tied to a draft."""
    drafts, tied = Drafts(scene), 0
    for batch in batched(reported, _BATCH, strict=False):
        with scene.core.db.transaction():
            rows = []
            for result in batch:
                draft = drafts.named(result)
                rows.append(recall.event_row(store(scene, result, draft)))
                tied += bool(draft)
            scene.core.index.add(rows)
        await asyncio.sleep(0)
    return tied


def store(scene: Scene, result: Result, draft: Draft | None) -> Event:
    """A piece's later figure replaces its earlier. `Details.source` is its draft's turn."""
    events = scene.core.db.events
    piece = (
        (draft.turn.id, draft.number) if draft else (bare(result.piece) or result.piece, result.day)
    )
    key = f"result:{digest(scene.space, piece)}"
    if not (event := events.first("key = ?", key)):
        events.add(event := _new_event(scene, key, result))
    details = Details(
        title=scene.core.redact(draft.name if draft else result.piece)[:200],
        source=draft.turn.id if draft else 0,
        metrics=(event.details.metrics if event.details else {}) | result.metrics,
        rules=rules_of(scene, draft) if draft else None,
    )
    events.update(event, text=f"{details.title}: {listed(details.metrics)}", details=details)
    return event


def listed(metrics: dict[str, float]) -> str:
    return ", ".join(f"{name} {_figure(value)}" for name, value in metrics.items())


def comparisons(scene: Scene) -> list[Comparison]:
    """Of every rule that is visible here, on the pieces written here."""
    return _comparisons(scene.core, scene.space, [r for s in scene.spaces() for r in s.rules])


def describe(scene: Scene, compared: Comparison) -> str:
    values = {"rule": compared.rule.text, "metric": compared.metric, "figures": compared.figures}
    return scene.text(f"result.{compared.verdict}", **values)


def demotions(core: Core, space: Space) -> Iterator[Decision]:
    """One that was rejected comes up again only after `ENOUGH` more pieces."""
    # Shared rules are the owner's to retire, and other people's results are not the owner's to see.
    where = f"people/{OWNER}" if space.name == SHARED else space.name
    for compared in _comparisons(core, where, space.rules):
        if compared.verdict == "no_help":
            evidence = len(compared.given) // ENOUGH
            decision = findings.retirement("unhelpful", compared.rule, evidence)
            decision.text = f"{compared.metric}: {compared.figures}"
            yield decision


def _comparisons(core: Core, where: str, rules: Sequence[Rule]) -> list[Comparison]:
    """Only Heedful's own drafts count: nobody knows what rules other pieces kept.

    A rule is compared within the topics that it was used in, as sites' audiences differ.
    """
    clause = "space = ? AND kind = 'result' AND details ->> 'source'"
    pieces = [event.details for event in core.db.events.where(clause, where) if event.details]
    sql = "SELECT id, topic FROM turns WHERE id IN (SELECT value FROM json_each(?))"
    topic_of = dict(core.db.run(sql, [piece.source for piece in pieces]))
    found = []
    for rule in (rule for rule in rules if rule.live):
        if given := [piece for piece in pieces if rule.ref in (piece.rules or ())]:
            topics = {topic_of.get(piece.source) for piece in given}
            alike = (piece for piece in pieces if topic_of.get(piece.source) in topics)
            found.append(
                _compare(rule, given, [p for p in alike if rule.ref not in (p.rules or ())])
            )
    return sorted(found, key=lambda compared: compared.verdict == "too_few")


def _compare(rule: Rule, given: list[Details], without: list[Details]) -> Comparison:
    """On the metric that both sides have most of."""
    mine, theirs = (Counter(name for p in side for name in p.metrics) for side in (given, without))
    metric = max(
        mine, key=lambda name: (min(mine[name], theirs[name]), mine[name], name == "likes")
    )
    sides = ([p.metrics[metric] for p in side if metric in p.metrics] for side in (given, without))
    return Comparison(rule, metric, *sides)


def _new_event(scene: Scene, key: str, result: Result) -> Event:
    day = datetime.combine(result.day, datetime.min.time(), scene.zone) if result.day else None
    return Event(
        key=key,
        kind="result",
        at=day.timestamp() if day else time.time(),
        space=scene.space,
        person=scene.person.id,
        turn=scene.event.id if scene.event else 0,
    )


def _figure(value: float) -> str:
    return f"{round(value, 4):,.12g}"
