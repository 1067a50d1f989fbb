"""The rules, and each one's evidence and history."""

from aiohttp import web

from adapters.web.history import revisions
from adapters.web.visit import Page, Visit
from bot import commands
from bot.describe import describe
from bot.scene import Scene
from knowledge.rules import READY_DAYS, Rule
from knowledge.spaces import Space
from knowledge.words import fold

LEVELS = ("graduated", "high", "medium", "low", "proposed", "archived", "rejected")


async def listing(visit: Visit) -> web.Response:
    space, topic, wanted, words = (visit.query.get(k, "") for k in ("space", "topic", "level", "q"))
    rules = [rule for each in await visit.spaces(space) for rule in _shown(visit.scene, each)]
    found = [
        rule
        for rule in rules
        if (level(rule) == wanted if wanted else rule.live or rule.status == "proposed")
        and topic in ("", rule.topic)
        and (not words or fold(words.strip()) in fold(rule.worded))
    ]
    return visit.render(
        "rules",
        page=Page(found, visit.number),
        topics=sorted({rule.topic for rule in rules} - {""}),
        levels=LEVELS,
        ready=READY_DAYS,
    )


async def detail(visit: Visit) -> web.Response:
    [space] = await visit.spaces(visit.query.get("space") or visit.scene.space)
    rule = next((r for r in _shown(visit.scene, space) if r.id == visit.query.get("id")), None)
    if not rule:
        raise web.HTTPNotFound
    scene, is_steward = visit.scene_in(space.name), visit.scene.stewards(space.name)
    if is_steward and rule.live:
        await commands.run(scene, f"/rule {rule.id}")
    return visit.render(
        "rule",
        rule=rule,
        ready=READY_DAYS,
        checks=[describe(check, scene.language) for check in rule.checks],
        buttons=[button for message in scene.said for button in message.buttons],
        is_steward=is_steward,
        history=await revisions(visit, space.name, rule.file),
    )


def level(rule: Rule) -> str:
    return rule.confidence if rule.status == "active" else rule.status


def _shown(scene: Scene, space: Space) -> list[Rule]:
    """By topic, the surest first. Who is not its steward sees only the rules that govern them."""
    rules = space.rules
    if rules and not scene.stewards(space.name):
        rules = [rule for rule in rules if rule.live and rule.person in ("", scene.person.id)]
    return sorted(rules, key=lambda rule: (rule.topic, LEVELS.index(level(rule)), -rule.days))
