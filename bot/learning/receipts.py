"""What a person is told after a rule was committed."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from bot.chat import Button, Outgoing
from bot.review import cards, decisions, findings
from bot.scene import Scene
from knowledge.rules import Rule

Verb = Literal["saved", "confirmed", "known", "refined", "retired", "proposed"]


class Outcome(Struct, frozen=True):
    verb: Verb
    rule: Rule
    replaced: Sequence[Rule] = ()
    rivals: Sequence[Rule] = ()  # Other people's rules that it clashes with.


def receipt(scene: Scene, outcome: Outcome, change: str) -> Outgoing:
    rule, verb = outcome.rule, outcome.verb
    if verb == "proposed" and (offered := decisions.offer(scene.core, findings.proposed(rule))):
        return cards.question(scene, offered)
    lines: list[str] = [
        scene.text(f"receipt.{verb}", rule=rule.text, scope=cards.scope(scene, rule))
    ]
    if rule.checks and verb != "retired":
        lines.append(cards.checks(scene, rule))
    lines += [scene.text("receipt.replaces", rule=old.text) for old in outcome.replaced]
    lines += [scene.text("receipt.clashes", rule=rival.text) for rival in outcome.rivals]
    return Outgoing("\n".join(lines), buttons=_buttons(scene, outcome, change))


def _buttons(scene: Scene, outcome: Outcome, change: str) -> tuple[Button, ...]:
    rule = outcome.rule
    if outcome.verb == "known":
        return ()
    buttons = [scene.button("undo", f"undo {change}")]
    if outcome.verb != "retired":
        buttons.append(scene.button("edit", f"edit {rule.id}", form=rule.text))
        buttons.append(scene.button("scope", f"scope {rule.id}"))
        if rule.person and (extension := decisions.offer(scene.core, findings.extension(rule))):
            buttons.append(scene.button("approve", f"approve {extension.id}"))
    return tuple(buttons)
