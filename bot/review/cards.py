"""Decisions and rules as people see them."""

import re

from bot.chat import Outgoing
from bot.describe import describe
from bot.locales import Markdown, literal, plain
from bot.records import Case, Decision
from bot.review import decisions
from bot.scene import Scene
from knowledge.bullets import Bullet
from knowledge.rules import SHARED, Rule
from knowledge.soul import SOUL

_PLATFORMS = {"line": "LINE", "slack": "Slack", "telegram": "Telegram"}


def place(scene: Scene, space: str) -> Markdown:
    if space == SHARED or space.startswith("people/"):
        return scene.text("scope.everyone" if space == SHARED else "scope.direct")
    if space == scene.space and not scene.chat.direct:
        return scene.text("scope.this_group")
    group = scene.core.db.groups.first("space = ?", space)
    return scene.text(
        "scope.group", name=group.title if group and group.title else space.partition("/")[2]
    )


def scope(scene: Scene, rule: Rule) -> Markdown:
    text = place(scene, rule.space)
    narrowings = {
        "person": rule.person and (scene.core.people.get(rule.person).name or rule.person),
        "platform": _PLATFORMS.get(rule.platform, rule.platform),
        "topic": rule.topic,
        "when": rule.when,
        "unless": rule.unless,
    }
    for name, value in narrowings.items():
        text = scene.text(f"scope.{name}", scope=text, value=value) if value else text
    return text


def standing(scene: Scene, rule: Rule) -> Markdown:
    if rule.status != "active":
        return scene.text(f"status.{rule.status}")
    return scene.text(f"status.{rule.confidence}", count=rule.days)


def evidence(scene: Scene, rule: Rule) -> Markdown:
    if not rule.evidence:
        return scene.text("card.no_evidence")
    quotes = "; ".join(re.sub(r" \(event \d+\)$", "", quote)[:200] for quote in rule.evidence[-2:])
    whose = "you_said" if rule.by in ("", scene.person.id) else "they_said"
    whose = whose if rule.grade == "A" else "guess"
    day, _, words = quotes.partition(" ")
    if whose == "you_said" and words == f'"{rule.text}"':  # The rule is shown right beside it.
        return scene.text("card.you_said_so", day=day)
    return scene.text(f"card.{whose}", quotes=quotes)


def summary(scene: Scene, decision: Decision) -> Markdown:
    """`Decision.text` is plain text, whose lines are kept."""
    entry = decision.approve[0].entry if decision.approve else None
    text = decision.text or (entry.text if isinstance(entry, Bullet) else "")
    return scene.text(f"ask.{decision.kind}", text=text)


def question(scene: Scene, decision: Decision) -> Outgoing:
    """A decision that comes up in conversation: brief, as its reason is right above it."""
    lines, rule = [summary(scene, decision)], decisions.rule_of(decision)
    if rule:
        lines.append(scene.text("card.rule", rule=rule.text, scope=scope(scene, rule)))
    buttons = [
        scene.button("approve", f"approve {decision.id}"),
        scene.button("reject", f"reject {decision.id}"),
    ]
    if rule:
        buttons.append(scene.button("edit", f"edit {decision.id}", form=rule.text))
    return Outgoing("\n".join(lines), buttons=tuple(buttons))


def item(scene: Scene, decision: Decision, number: int = 0) -> Outgoing:
    """A decision in a list, with all that is needed to take it."""
    head, _, body = summary(scene, decision).partition("\n")
    lines, rule = [f"**{f'#{number} ' * bool(number)}{head}**", body], decisions.rule_of(decision)
    buttons = list(question(scene, decision).buttons)
    if rule:
        lines += _rule_lines(scene, decision, rule)
    elif decision.space != scene.space:
        lines.append(scene.text("card.place", scope=place(scene, decision.space)))
    if decision.other:
        buttons.insert(1, scene.button("other", f"prefer {decision.id}"))
    buttons.append(scene.button("later", f"later {decision.id}"))
    return Outgoing("\n".join(filter(None, lines)), "item", tuple(buttons))


def checks(scene: Scene, rule: Rule) -> str:
    separator = plain(scene.language, "card.separator")
    described = separator.join(describe(check, scene.language) for check in rule.checks)
    return scene.text("receipt.checks", checks=described) if described else ""


def replay(scene: Scene, rule: Rule) -> str:
    """Empty when the rule has not been replayed as it now stands."""
    case = _replayed(scene, rule)
    return figures(scene, case) if case else ""


def figures(scene: Scene, case: Case) -> Markdown:
    return scene.text(
        "card.replay", without=case.passed_without, given=case.passed_with, runs=case.runs
    )


def _replayed(scene: Scene, rule: Rule) -> Case | None:
    clause = "rule = ? AND runs AND tested = ? ORDER BY id DESC"
    return scene.core.db.cases.first(clause, rule.ref, rule.fingerprint)


def _rule_lines(scene: Scene, decision: Decision, rule: Rule) -> list[str]:
    current, is_graduation = _as_it_is(scene, decision, rule), decision.kind == "graduate"
    case = _replayed(scene, current)
    is_idle = is_graduation and case and case.passed_with <= case.passed_without
    return [
        scene.text("card.rule", rule=rule.text, scope=scope(scene, rule)),
        scene.text("card.file", path=f"{rule.space}/{SOUL}" if is_graduation else rule.path),
        evidence(scene, current),
        scene.text("card.confidence", standing=standing(scene, current)),
        replay(scene, current),
        scene.text("card.risk", risk=literal(rule.risk) or scene.text("card.usual_risk")),
        scene.text("advice.idle" if is_idle else f"advice.{decision.kind}"),
    ]


def _as_it_is(scene: Scene, decision: Decision, rule: Rule) -> Rule:
    """The rule that the decision starts from, with the days that it has earned since."""
    shown = next((e.before for e in decision.approve if isinstance(e.before, Rule)), rule)
    current = scene.seen(shown.space).find(shown.id)
    return current if isinstance(current, Rule) else shown
