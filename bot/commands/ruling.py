"""/rules: listing rules, and graduating or retiring one."""

import re

from bot.chat import Outgoing, Problem
from bot.learning.receipts import Outcome, Verb, receipt
from bot.review import cards, deciding, decisions, findings
from bot.scene import Scene
from knowledge.edits import Edit
from knowledge.rules import Rule
from knowledge.words import fold

PAGE = 6
LONGEST_PAGED = 12  # A filter rides in its More button, which Telegram limits to 64 bytes.


async def rules(scene: Scene, argument: str) -> None:
    """A number opens that rule, and other words filter. The More button skips some with "+6"."""
    live = [r for space in reversed(scene.spaces()) for r in reversed(space.rules) if r.live]
    numbered = {str(number): rule for number, rule in enumerate(live, 1)}
    if chosen := numbered.get(fold(argument)):
        await rule(scene, chosen.id)
        return
    paged = re.fullmatch(r"\+(\d{1,9}) ?(.*)", argument)
    start, words = (int(paged[1]), paged[2]) if paged else (0, argument)
    wanted = "" if fold(words) in ("all", "全部") else fold(words)
    found = [(n, r) for n, r in numbered.items() if wanted in fold(f"{r.text} {r.topic}")]
    if not (page := found[start : start + PAGE]):
        raise Problem("rules.no_match" if live else "rules.none")
    lines = [scene.text("rules.heading", count=len(found)), *(_line(scene, *row) for row in page)]
    buttons = [scene.button("number", f"rule {rule.id}", number=n) for n, rule in page]
    if start + PAGE < len(found) and len(words) <= LONGEST_PAGED:
        buttons.append(scene.button("more", f"rules +{start + PAGE} {words}".strip()))
    scene.said.append(Outgoing("\n".join(lines), buttons=tuple(buttons)))


async def rule(scene: Scene, id: str) -> None:
    found = _find(scene, id)
    lines = [
        scene.text("card.rule", rule=found.text, scope=cards.scope(scene, found)),
        cards.checks(scene, found),
        cards.evidence(scene, found),
        scene.text("card.confidence", standing=cards.standing(scene, found)),
        cards.replay(scene, found),
    ]
    buttons = [
        scene.button("edit", f"edit {found.id}", form=found.text),
        scene.button("scope", f"scope {found.id}"),
        scene.button("retire", f"retire {found.id}"),
    ]
    if found.status == "active":
        buttons.insert(0, scene.button("graduate", f"graduate {found.id} {found.fingerprint}"))
    scene.said.append(Outgoing("\n".join(filter(None, lines)), buttons=tuple(buttons)))


async def graduate(scene: Scene, argument: str) -> None:
    id, _, seen = argument.partition(" ")
    found = _find(scene, id)
    if not scene.stewards(found.space):
        raise Problem("change.forbidden")
    if found.status == "graduated":
        raise Problem("decision.already_approved")
    if found.status != "active" or seen not in ("", found.fingerprint):
        raise Problem("change.stale")
    others = (r for r in scene.core.repository.space(found.space).rules if r.live and r != found)
    if any(other.same_scope(found) and other.contradicts(found) for other in others):
        raise Problem("rules.disputed")
    question = findings.graduation(found, scene.today)
    question.subject += scene.change_id("graduate")  # Asking for it overrides an earlier no.
    if offered := decisions.offer(scene.core, question):
        await deciding.decide(scene, offered, "approved")


async def retire(scene: Scene, id: str) -> None:
    found = changeable(scene, id)
    await change_rule(scene, found, found.but(status="archived"), "retired")


def changeable(scene: Scene, id: str) -> Rule:
    """The rule, if it is still in use or proposed, and this person may change it."""
    found = _find(scene, id)
    if found.status in ("archived", "rejected"):
        raise Problem("rules.gone")
    if not scene.may(Edit(found, found)):
        raise Problem("change.forbidden")
    return found


async def change_rule(scene: Scene, old: Rule, new: Rule, verb: Verb) -> None:
    id = scene.change_id("rule")
    told = receipt(scene, Outcome(verb, new), id)
    await scene.change(id, f"Change rule {old.id}", [Edit(old, new)], told)


def _find(scene: Scene, id: str) -> Rule:
    if not isinstance(found := scene.find(id), Rule):
        raise Problem("rules.gone")
    return found


def _line(scene: Scene, number: str, rule: Rule) -> str:
    scope, standing = cards.scope(scene, rule), cards.standing(scene, rule)
    return scene.text("rules.line", number=number, rule=rule.text, scope=scope, standing=standing)
