"""No reply breaks a checkable rule silently: repair it, rewrite it, or say what it misses."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec import Struct

from bot.asking import Ask
from bot.chat import Problem
from bot.claims import Claim, claims
from bot.context import Context
from bot.describe import describe
from bot.records import GateResult
from bot.replies import Piece, marked_up, text_of
from bot.scene import Scene
from knowledge.checks import Check
from knowledge.rules import Rule
from prompts import joined, tagged

MAX_REWRITES = 2
MAX_JUDGED = 10
Rewrite = Callable[[Sequence[Piece], list[str]], Awaitable[list[Piece]]]


class Applies(Struct):
    applies: bool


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


def fails(check: Check, pieces: Sequence[Piece]) -> bool:
    """Each draft and title stands alone; the conversation around them counts as one text."""
    talk = text_of(pieces, "conversation")
    wholes = [Piece("conversation", talk), *(p for p in pieces if p.part != "conversation")]
    return any(p.text and check.covers(p.part) and not check.passes(p.text) for p in wholes)


async def judge(scene: Scene, request: str, reply: str, rules: Sequence[Rule]) -> list[Rule]:
    listed = "\n".join(f"{n}. {rule.worded}" for n, rule in enumerate(rules, 1))
    material = joined(
        tagged("rules", listed), tagged("request", request[-4000:]), tagged("reply", reply)
    )
    verdict = await scene.core.model.ask("judge", Broken, scene.person.id, material)
    return [rule for n, rule in enumerate(rules, 1) if n in verdict.broken]


class Gate:
    def __init__(self, scene: Scene, ask: Ask, context: Context) -> None:
        self._scene, self._ask, self._checks = scene, ask, context.checks
        repeated = [rule for rule in context.rules if rule.repeats and scene.core.model.can_judge]
        self._judged = sorted(repeated, key=lambda rule: rule.repeats[-1])[-MAX_JUDGED:]
        self._excused: dict[Check, GateResult | None] = {}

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
                attempt = await self._inspect(await rewrite(best.pieces, self._demands(best)))
            except Problem:
                break
            if attempt.pieces and attempt.faults < best.faults:
                best = attempt
        self._account(first, best)
        return best.pieces

    async def _inspect(self, pieces: list[Piece]) -> Attempt:
        attempt = Attempt(pieces)
        for check in self._checks:
            if fails(check, attempt.pieces) and not await self._excuse(check):
                mended = [
                    Piece(p.part, check.repair(p.text)) if check.covers(p.part) else p
                    for p in attempt.pieces
                ]
                if all(piece.text.strip() for piece in mended):
                    attempt.pieces = mended
                    attempt.repaired.append(check)
        # Looked at afresh, because one repair can break another check.
        for check in self._checks if self._excused else ():
            if fails(check, attempt.pieces) and not await self._excuse(check):
                attempt.failing.append(check)
        attempt.unbacked = {*claims(text_of(attempt.pieces, "conversation"))} - self._ask.backed
        if judged := [
            rule for rule in self._judged if not any(map(self._excused.get, rule.checks))
        ]:
            with suppress(Problem):
                attempt.judged = await judge(
                    self._scene, self._ask.text, marked_up(attempt.pieces), judged
                )
        return attempt

    async def _excuse(self, check: Check) -> GateResult | None:
        """Why a failing check does not hold for this reply, if it does not."""
        if check not in self._excused:
            self._excused[check] = await self._find_excuse(check)
        return self._excused[check]

    async def _find_excuse(self, check: Check) -> GateResult | None:
        words, rules = self._ask.words, self._checks[check]
        if check.waived_by(words):
            return "waived"
        conditional = all(rule.conditional for rule in rules)
        if not (conditional or check.touched_by(words)):
            return None
        material = joined(
            tagged("rules", "\n".join(rule.worded for rule in rules), demand=describe(check, "en")),
            tagged("request", self._ask.text[-4000:]),
        )
        try:
            verdict = await self._scene.core.model.ask(
                "applies", Applies, self._scene.person.id, material
            )
        except Problem:
            return "unsure"
        return None if verdict.applies else "elsewhere" if conditional else "waived"

    def _demands(self, attempt: Attempt) -> list[str]:
        return [
            *(
                f"{self._checks[check][0].text} ({describe(check, 'en')})"
                for check in attempt.failing
            ),
            *(rule.worded for rule in attempt.judged),
            *(f"Nothing was {claim}. Do not say that anything was." for claim in attempt.unbacked),
        ]

    def _account(self, first: Attempt, best: Attempt) -> None:
        """Record what happened to each rule, and say what the reply still misses."""
        record, scene = self._ask.record, self._scene

        def behind(checks: Sequence[Check]) -> list[Rule]:
            return [rule for check in checks for rule in self._checks[check]]

        missed = [*behind(best.failing), *best.judged]
        record.gate = {
            **{
                r.ref: why
                for check, why in self._excused.items()
                if why
                for r in self._checks[check]
            },
            **{rule.ref: "repaired" for rule in behind(first.repaired + best.repaired)},
            **{rule.ref: "rewritten" for rule in (*behind(first.failing), *first.judged)},
            **{rule.ref: "missed" for rule in missed},
        }
        present = [c for c in self._checks if any(c.covers(piece.part) for piece in best.pieces)]
        record.met = [
            rule.ref
            for rule in dict.fromkeys(behind(present))
            if rule.status == "active"
            and record.gate.get(rule.ref, "elsewhere" if rule.conditional else "repaired")
            in ("repaired", "rewritten")
        ]
        unsure = behind(
            [c for c, why in self._excused.items() if why == "unsure" and fails(c, best.pieces)]
        )
        for key, rules in (
            ("missed", missed),
            ("unsure", [r for r in unsure if not r.conditional]),
        ):
            if rules:
                scene.tell(
                    f"gate.{key}", rules=" / ".join(dict.fromkeys(rule.text for rule in rules))
                )
        for claim in sorted(best.unbacked):
            scene.tell(f"gate.not_{claim}")
