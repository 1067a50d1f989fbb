"""Why a check that a reply fails may not hold for that reply."""

from collections.abc import Sequence

from msgspec import Struct

from bot.asking import Ask
from bot.chat import Problem
from bot.describe import describe
from bot.records import GateResult
from bot.scene import Scene
from knowledge.checks import Check, names_other_draft, permits
from knowledge.rules import Rule
from prompts import joined, tagged


class Applies(Struct):
    applies: bool


async def excuse(
    scene: Scene, ask: Ask, check: Check, rules: Sequence[Rule], loaded: Sequence[Rule]
) -> GateResult | None:
    """None when it holds. `rules` are those that demand it."""
    if check.waived_by(ask.words):
        return "waived"
    exceptions = [rule for rule in loaded if _makes_exception(rule, check, rules)]
    if any(rule.topic and not rule.conditional for rule in exceptions):
        return "elsewhere"
    is_conditional = exceptions or all(
        rule.conditional or (check.target and names_other_draft(rule.text, ask.words))
        for rule in rules
    )
    if not (is_conditional or check.touched_by(ask.words)):
        return None
    worded = "\n".join(rule.worded for rule in (*rules, *exceptions))
    material = joined(
        tagged("rules", worded, demand=describe(check, "en")), tagged("request", ask.text[-4000:])
    )
    try:
        verdict = await scene.core.model.ask("applies", Applies, scene.person.id, material)
    except Problem:
        return "unsure"
    if verdict.applies:
        return None
    return "elsewhere" if is_conditional else "waived"


def _makes_exception(rule: Rule, check: Check, demanding: Sequence[Rule]) -> bool:
    """As "emoji are fine for Acme" does. It cannot overrule a rule that is narrower still."""
    is_outranked = not rule.topic and any(other.topic for other in demanding)
    return rule not in demanding and not is_outranked and permits(rule.text, check)
