"""Commands that look after the repository and the bill."""

import asyncio
from datetime import timedelta

from bot.chat import Outgoing, Problem
from bot.locales import literal
from bot.records import OWNER
from bot.review import cards, digest, housekeeping, replay
from bot.scene import Scene
from knowledge.findings import Finding
from knowledge.lint import lint
from knowledge.spaces import Space

SHOWN, PLANS_SHOWN = 15, 3
COST_DAYS = 7


async def show_lint(scene: Scene, _: str) -> None:
    found = await asyncio.to_thread(lint, scene.core.repository, _names(scene), scene.today)
    _list(scene, found, "upkeep.clean")
    if scene.event:
        scene.core.spawn(housekeeping.reflect_on_lint(scene, found))


async def evolve(scene: Scene, _: str) -> None:
    found = [
        finding
        for space in await _spaces(scene)
        for finding in await housekeeping.evolve(scene, space)
    ]
    _list(scene, found, "upkeep.no_ideas")


async def dream(scene: Scene, _: str) -> None:
    for space in await _spaces(scene):
        if plan := await housekeeping.offer_dream(scene, space):
            scene.said.append(cards.item(scene, plan))
        if len(scene.said) == PLANS_SHOWN:
            break
    if not scene.said:
        scene.tell("upkeep.tidy")


async def test(scene: Scene, argument: str) -> None:
    trials = [
        t
        for t in replay.trials(scene.core, _names(scene))
        if scene.person.id in (OWNER, t.case.person)
    ]
    if not trials:
        raise Problem("test.none")
    if argument != "yes":
        scene.tell(
            "test.estimate",
            scene.button("test", "test yes"),
            count=len(trials),
            dollars=f"{replay.estimate(scene.core, trials):.2f}",
        )
        return
    for trial in trials:
        await replay.run(scene.core, trial)
    trials.sort(key=lambda trial: not trial.regressed)
    scene.said.append(Outgoing("\n".join(replay.describe(scene, trial) for trial in trials[:30])))


async def cost(scene: Scene, _: str) -> None:
    if not scene.chat.direct:
        raise Problem("access.in_private")
    spending = scene.core.spending
    lines = [
        scene.text("cost.heading", days=COST_DAYS, cap=f"{scene.core.settings.daily_budget:g}")
    ]
    for column in ("day", "purpose"):
        lines.append(scene.text(f"cost.by_{column}"))
        for name, calls, tokens, cached, output, dollars in spending.by(
            column, scene.person.id, spending.today - timedelta(COST_DAYS - 1)
        ):
            label = scene.text(f"purpose.{name}") if column == "purpose" else name
            hits = round(100 * cached / tokens) if tokens else 0
            lines.append(
                scene.text(
                    "cost.line",
                    name=label,
                    dollars=f"{dollars:.4f}",
                    calls=calls,
                    tokens=f"{tokens:,}",
                    hits=hits,
                    output=f"{output:,}",
                )
            )
    scene.said.append(Outgoing("\n".join(lines) if len(lines) > 3 else scene.text("cost.none")))


def _names(scene: Scene) -> list[str]:
    if not (names := digest.spaces_to_review(scene)):
        raise Problem("change.forbidden")
    return names


async def _spaces(scene: Scene) -> list[Space]:
    names = _names(scene)
    return await asyncio.to_thread(
        lambda: [scene.core.repository.space(name, every_note=True) for name in names]
    )


def _list(scene: Scene, found: list[Finding], otherwise: str) -> None:
    lines = [
        f"- {scene.text(f'upkeep.{f.severity}')} {literal(housekeeping.worded(scene, f))}"
        for f in found[:SHOWN]
    ]
    lines += [scene.text("upkeep.more", count=len(found) - SHOWN)] * (len(found) > SHOWN)
    scene.said.append(Outgoing("\n".join(lines) or scene.text(otherwise)))
