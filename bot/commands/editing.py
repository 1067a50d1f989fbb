"""The Edit and Scope buttons: what a rule says, and where it applies."""

from bot.chat import Outgoing, Problem
from bot.commands.chatting import ensure_topic
from bot.commands.ruling import change_rule, changeable
from bot.learning.faithfulness import ENOUGH, share_said
from bot.learning.receipts import Outcome, receipt
from bot.records import OWNER, Decision
from bot.review import cards, decisions, digest, findings
from bot.scene import Scene
from knowledge.edits import Edit
from knowledge.rules import MAX_LENGTH, SHARED, Rule, clean

# Approving these writes the rule, so an edit waits for that. The others would retire it.
_ADOPTING = ("graduate", "proposed", "save", "extend", "widen")


async def edit(scene: Scene, argument: str) -> None:
    """Reword a rule, or the rule that a decision is about."""
    id, _, text = argument.partition(" ")
    decision = decisions.claim(scene, id) if id.startswith("d-") else None
    pending = decisions.rule_of(decision) if decision else None
    is_adopting = decision and decision.kind in _ADOPTING
    old = pending if pending and is_adopting else changeable(scene, pending.id if pending else id)
    if not (text := clean(text)):
        _ask_for(scene, f"edit {id}", "rules.type_new", rule=old.text)
    elif len(text) > MAX_LENGTH:
        raise Problem("rules.too_long", count=MAX_LENGTH)
    elif decision and is_adopting:
        _reword_decision(scene, decision, _reworded(old, text))
    else:
        await change_rule(scene, old, _reworded(old, text), "refined")


async def reword(scene: Scene, argument: str) -> None:
    """They confirm that a message which was answered as a request was the new wording."""
    id, _, number = argument.partition(" ")
    clause = "id = ? AND chat = ? AND person = ? AND kind = 'message' AND text != ''"
    if not (event := scene.core.db.events.first(clause, number, scene.chat.key, scene.person.id)):
        raise Problem("change.stale")
    await edit(scene, f"{id} {event.text}")


async def scope(scene: Scene, argument: str) -> None:
    id, _, rest = argument.partition(" ")
    rule, (choice, _, name) = changeable(scene, id), rest.partition(" ")
    match choice:
        case "topic" if name or scene.topic not in ("", rule.topic):
            topic = await ensure_topic(scene, name or scene.topic)
            await change_rule(scene, rule, rule.but(topic=topic.name), "saved")
        case "topic":
            _ask_for(scene, f"scope {id} topic", "topic.type_name")
        case "app" if scene.chat.platform in scene.core.platforms:
            await change_rule(scene, rule, rule.but(platform=scene.chat.platform), "saved")
        case "here" | "mine" | "everyone":
            spaces = {"here": rule.space, "mine": scene.person.space, "everyone": SHARED}
            await _widen(scene, rule, spaces[choice])
        case _:
            buttons = [scene.button(c, f"scope {id} {c}") for c in _scopes(scene, rule)]
            scene.tell("rules.where", *buttons, rule=rule.text, scope=cards.scope(scene, rule))


def _scopes(scene: Scene, rule: Rule) -> list[str]:
    offered = {
        "topic": scene.stewards() or scene.topics(),
        "app": scene.chat.platform in scene.core.platforms,
        "here": rule.space not in (scene.person.space, SHARED),
        "mine": True,
        "everyone": scene.person.id == OWNER,
    }
    return [choice for choice, is_offered in offered.items() if is_offered]


def _ask_for(scene: Scene, command: str, question: str, **values: object) -> None:
    scene.expect(command)
    cancel = scene.button("cancel", "cancel")
    scene.said.append(Outgoing(scene.text(question, **values), "prompt", (cancel,)))


def _reworded(rule: Rule, text: str) -> Rule:
    """A condition that the old words stated goes with them. Exceptions to them no longer count."""
    conditions = {"when": rule.when, "unless": rule.unless}
    stated = {name: "" for name, c in conditions.items() if share_said(c, rule.text) >= ENOUGH}
    return rule.but(**stated, overridden=(), conflicts=()).reworded(text)


def _reword_decision(scene: Scene, decision: Decision, new: Rule) -> None:
    """The old buttons lapse, so that nobody approves words that they have not seen."""
    edits = tuple(Edit(e.before, new) if e.entry.ref == new.ref else e for e in decision.approve)
    lapsed = decision.id
    scene.core.db.decisions.update(decision, state="stale")
    decision.approve, decision.state = edits, "open"
    if offered := decisions.offer(scene.core, decision):
        digest.set_listed(
            scene, [offered.id if id == lapsed else id for id in digest.listed(scene)]
        )
        scene.said.append(cards.item(scene, offered))


async def _widen(scene: Scene, rule: Rule, space: str) -> None:
    if space == rule.space:
        await change_rule(scene, rule, rule.but(topic="", platform=""), "saved")
        return
    if any(r.live and r.text == rule.text for r in scene.core.repository.space(space).rules):
        raise Problem("rules.there_already")
    copy, id = findings.widened(rule, space, scene.today).but(topic=""), scene.change_id("rule")
    superseded = [Edit(rule, rule.but(status="archived"))] if SHARED in (space, rule.space) else []
    edits, told = [*superseded, Edit(None, copy)], receipt(scene, Outcome("saved", copy), id)
    await scene.change(id, f"Widen rule {rule.id}", edits, told)
