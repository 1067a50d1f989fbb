"""No reply breaks a checkable rule silently: repair it, rewrite it, or say what it misses."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec import Struct

from bot.asking import Ask
from bot.chat import Problem
from bot.claims import Claim, claims
from bot.context import Context
from bot.describe import describe
from bot.excuses import excuse
from bot.records import GateResult
from bot.replies import Piece, marked_up, text_of
from bot.scene import Scene
from knowledge.checks import Check
from knowledge.rules import Rule
from prompts import joined, tagged

MAX_REWRITES = 2
MAX_JUDGED = 10
type Rewrite = Callable[[Sequence[Piece], list[str]], Awaitable[list[Piece]]]


class Broken(Struct):
    broken: list[int]


@dataclass
class Attempt:
    pieces: list[Piece]
    repaired: list[Check] = field(default_factory=list)
    failing: list[Check] = field(default_factory=list)
    judged: list[Rule] = field(default_factory=list)
    unbacked: set[Claim] = field(default_factory=set)

    @property
    def faults(self) -> int:
        return len(self.failing) + len(self.judged) + len(self.unbacked)

    def repair(self, check: Check) -> None:
        """Unless nothing would be left, as of a reply that is one emoji."""
        mended = [
            Piece(p.part, check.repair(p.text)) if check.covers(p.part) else p for p in self.pieces
        ]
        if all(piece.text.strip() for piece in mended):
            self.pieces = mended
            self.repaired.append(check)


def fails(check: Check, pieces: Sequence[Piece]) -> bool:
    """Each draft and title stands alone; the conversation around them counts as one text."""
    talk = text_of(pieces, "conversation")
    wholes = [Piece("conversation", talk), *(p for p in pieces if p.part != "conversation")]
    return any(p.text and check.covers(p.part) and not check.passes(p.text) for p in wholes)


def aimed(check: Check, rejected: Sequence[Piece]) -> Check:
    """A limit that only the rejected draft breaks was meant for drafts."""
    on_draft = Check(check.name, check.value, "draft")
    is_missed = not (check.target or check.covers("draft") or fails(check, rejected))
    return on_draft if is_missed and fails(on_draft, rejected) else check


async def judge(scene: Scene, request: str, reply: str, rules: Sequence[Rule]) -> list[Rule]:
    listed = "\n".join(f"{n}. {rule.worded}" for n, rule in enumerate(rules, 1))
    material = joined(
        tagged("rules", listed), tagged("request", request[-4000:]), tagged("reply", reply)
    )
    verdict = await scene.core.model.ask("judge", Broken, scene.person.id, material)
    return [rule for n, rule in enumerate(rules, 1) if n in verdict.broken]


class Gate:
    def __init__(self, scene: Scene, ask: Ask, context: Context, once: Sequence[Rule] = ()) -> None:
        """`once` are demands made for this reply alone. They beat any rule, and the last wins."""
        self._scene, self._ask = scene, ask
        self._rules, self._checks = context.rules, context.checks
        self._excused: dict[Check, GateResult | None] = {}
        for rule in once:
            for new in rule.checks:
                kept = {c: rules for c, rules in self._checks.items() if not c.conflicts_with(new)}
                self._checks = {new: [rule]} | kept
                self._excused[new] = None
        repeated = [rule for rule in context.rules if rule.repeats and scene.core.model.can_judge]
        self._judged = sorted(repeated, key=lambda rule: rule.repeats[-1])[-MAX_JUDGED:]

    @property
    def can_stream(self) -> bool:
        shown = (check for check in self._checks if check.covers("conversation"))
        return not self._judged and all(check.streamable for check in shown)

    def streamed(self, text: str) -> str:
        for check in self._checks:
            if check.covers("conversation") and not check.waived_by(self._ask.words):
                text = check.repair(text)
        return text

    async def enforce(self, pieces: list[Piece], rewrite: Rewrite) -> list[Piece]:
        first = best = await self._inspect(pieces)
        for _ in range(MAX_REWRITES):
            if not best.faults:
                break
            try:
                rewritten = await rewrite(best.pieces, self._demands(best))
            except Problem:
                break
            if _is_whole(rewritten, best.pieces):
                attempt = await self._inspect(rewritten)
                best = attempt if attempt.faults < best.faults else best
        self._record(first, best)
        self._own_up(best)
        return best.pieces

    async def _inspect(self, pieces: list[Piece]) -> Attempt:
        attempt = Attempt(pieces)
        for check in self._checks:
            if await self._breaks(check, attempt):
                attempt.failing.append(check)
                attempt.repair(check)
        if attempt.pieces != pieces:  # One repair can break another check.
            attempt.failing = [c for c in self._checks if await self._breaks(c, attempt)]
        attempt.unbacked = claims(text_of(attempt.pieces, "conversation")) - self._ask.backed
        if judged := [r for r in self._judged if not any(map(self._excused.get, r.checks))]:
            with suppress(Problem):
                reply = marked_up(attempt.pieces)
                attempt.judged = await judge(self._scene, self._ask.text, reply, judged)
        return attempt

    async def _breaks(self, check: Check, attempt: Attempt) -> bool:
        if not fails(check, attempt.pieces):
            return False
        if check not in self._excused:
            rules = self._checks[check]
            self._excused[check] = await excuse(self._scene, self._ask, check, rules, self._rules)
        return not self._excused[check]

    def _demands(self, attempt: Attempt) -> list[str]:
        return [
            *(f"{self._checks[c][0].text} ({describe(c, 'en')})" for c in attempt.failing),
            *(rule.worded for rule in attempt.judged),
            *(f"Nothing was {claim}. Do not say that anything was." for claim in attempt.unbacked),
        ]

    def _behind(self, checks: Iterable[Check]) -> list[Rule]:
        return [rule for check in checks for rule in self._checks[check]]

    def _record(self, first: Attempt, best: Attempt) -> None:
        """What happened to each rule. Of several results, the later one here stands."""
        drafted = self._checks if text_of(best.pieces, "draft") else ()
        uncovered = (check for check in drafted if aimed(check, best.pieces) != check)
        results: list[tuple[GateResult | None, list[Rule]]] = [
            ("elsewhere", self._behind(uncovered)),
            *((why, self._checks.get(check, [])) for check, why in self._excused.items()),
            ("repaired", self._behind(first.repaired + best.repaired)),
            ("rewritten", self._behind(first.failing) + first.judged),
            ("missed", self._behind(best.failing) + best.judged),
        ]
        record = self._ask.record
        record.gate = {rule.ref: result for result, rules in results if result for rule in rules}
        tested = (c for c in self._checks if any(c.covers(piece.part) for piece in best.pieces))
        followed = (r for r in self._behind(tested) if _was_followed(r, record.gate.get(r.ref)))
        record.met = list(dict.fromkeys(rule.ref for rule in followed if rule.status == "active"))

    def _own_up(self, best: Attempt) -> None:
        doubted = (c for c, why in self._excused.items() if why == "unsure")
        unsure = self._behind(check for check in doubted if fails(check, best.pieces))
        admissions = {
            "missed": self._behind(best.failing) + best.judged,
            "unsure": [rule for rule in unsure if not rule.conditional],
        }
        for key, rules in admissions.items():
            if texts := dict.fromkeys(rule.text for rule in rules):
                self._scene.tell(f"gate.{key}", rules=" / ".join(texts))
        for claim in sorted(best.unbacked):
            self._scene.tell(f"gate.not_{claim}")


def _is_whole(rewritten: Sequence[Piece], original: Sequence[Piece]) -> bool:
    """Dropping the draft would pass any check on it."""
    return bool(text_of(rewritten, "draft" if text_of(original, "draft") else None))


def _was_followed(rule: Rule, result: GateResult | None) -> bool:
    """Passing says nothing of a conditional rule, whose situation may not have come up."""
    return result in ("repaired", "rewritten") if result else not rule.conditional
