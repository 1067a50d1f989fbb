"""How pieces did, tied to the rules that they were written under."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from statistics import median

from msgspec import Struct

from bot import replies
from bot.core import Core
from bot.learning.evidence import bare, support
from bot.memory import recall
from bot.outside import Result
from bot.records import Decision, Details, Event, Turn
from bot.review import findings
from bot.scene import Scene
from knowledge.entries import digest
from knowledge.rules import Rule
from knowledge.spaces import Space

ENOUGH = 5  # Pieces on each side before a comparison says anything.


class Comparison(Struct):
    rule: Rule
    metric: str
    given: list[float]
    without: list[float]

    @property
    def is_enough(self) -> bool:
        return min(len(self.given), len(self.without)) >= ENOUGH

    @property
    def helps(self) -> bool:
        return median(self.given) > median(self.without)


async def record(scene: Scene, reported: Sequence[Result], *, last_draft: bool = False) -> int:
    """Returns how many were tied to a draft. A piece's later figure replaces its earlier."""
    db, tied = scene.core.db, 0
    clause = "space = ? AND instr(reply, '<draft') AND NOT rejected ORDER BY id DESC LIMIT 500"
    drafts = [(turn, bare(turn.reply)) for turn in db.turns.where(clause, scene.space)]
    for start in range(0, len(reported), 50):
        with db.transaction():
            for result in reported[start : start + 50]:
                turn = _draft_of(result.piece, drafts, loosely=last_draft)
                tied += bool(turn)
                _store(scene, result, turn)
        await asyncio.sleep(0)  # A large export must not hold up replies.
    return tied


def comparisons(core: Core, space: Space) -> list[Comparison]:
    """A piece that Heedful did not write counts as written without its rules."""
    pieces = [
        e.details
        for e in core.db.events.where("space = ? AND kind = 'result'", space.name)
        if e.details
    ]
    used, found = {ref for piece in pieces for ref in piece.rules or ()}, []
    for rule in (rule for rule in space.rules if rule.live and rule.ref in used):
        given = [piece for piece in pieces if rule.ref in (piece.rules or ())]
        others = [piece for piece in pieces if rule.ref not in (piece.rules or ())]
        for metric, _ in Counter(name for piece in given for name in piece.metrics).most_common(1):
            sides = (
                [p.metrics[metric] for p in side if metric in p.metrics] for side in (given, others)
            )
            found.append(Comparison(rule, metric, *sides))
    return found


def describe(scene: Scene, compared: Comparison) -> str:
    verdict = "too_few" if not compared.is_enough else "helps" if compared.helps else "no_help"
    return scene.text(
        f"result.{verdict}",
        rule=compared.rule.text,
        metric=compared.metric,
        figures=_figures(compared),
    )


def demotions(core: Core, space: Space) -> Iterator[Decision]:
    for compared in comparisons(core, space):
        if compared.is_enough and not compared.helps:
            decision = findings.retirement(
                "unhelpful", compared.rule, len(compared.given) // ENOUGH
            )
            decision.text = f"{compared.metric}: {_figures(compared)}"
            yield decision


def _figures(compared: Comparison) -> str:
    sides = (compared.given, compared.without)
    return " / ".join(f"{median(side):,g} (n={len(side)})" if side else "– (n=0)" for side in sides)


def _draft_of(piece: str, drafts: list[tuple[Turn, str]], *, loosely: bool) -> Turn | None:
    name = bare(piece)
    exact = (turn for turn, text in drafts if len(name) >= 4 and name in text)
    near = (
        turn
        for turn, _ in drafts[:20]
        if loosely and (not name or support(piece, turn.request + turn.reply) >= 0.6)
    )
    return next(exact, None) or next(near, None)


def _store(scene: Scene, result: Result, turn: Turn | None) -> None:
    db = scene.core.db
    title = result.piece or (
        replies.text_of(replies.parse(turn.reply), "draft")[:60] if turn else ""
    )
    key = f"result:{digest(scene.space, turn.id if turn else bare(title))}"
    earlier = db.events.first("key = ?", key)
    metrics = (earlier.details.metrics if earlier and earlier.details else {}) | result.metrics
    loaded: list[str] = db.mark(turn.record.loaded, []) if turn else []
    used = tuple(
        ref
        for ref in loaded
        if turn and turn.record.gate.get(ref) not in ("waived", "elsewhere", "missed")
    )
    details = Details(title=scene.core.redact(title)[:200], metrics=metrics, rules=used)
    text = f"{details.title}: " + ", ".join(f"{name} {value:g}" for name, value in metrics.items())
    at = (
        datetime.combine(result.day, datetime.min.time(), scene.zone).timestamp()
        if result.day
        else time.time()
    )
    event = earlier or Event(
        key=key,
        kind="result",
        at=at,
        space=scene.space,
        person=scene.person.id,
        turn=scene.event.id if scene.event else 0,
    )
    db.events.add(event)
    db.events.update(event, text=text, details=details)
    scene.core.index.add([recall.event_row(event)])
