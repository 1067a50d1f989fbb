"""The weekly list of decisions: at most seven, the most urgent first."""

import asyncio
import time
from collections.abc import Iterator, Sequence

from bot.chat import Outgoing
from bot.learning.tally import tally
from bot.memory import results
from bot.records import OWNER, Decision
from bot.review import cards, decisions, findings, housekeeping, progress, score
from bot.scene import Scene

PAGE = 7
URGENCY = (
    *("overdue", "sync", "conflict", "graduate", "overridden", "unhelpful", "save"),
    *("proposed", "extend", "remember", "widen", "stale", "crowded", "write_up"),
)
# What is found afresh each time, and so lapses once it is no longer found.
_DERIVED = {
    "conflict",
    "graduate",
    "overridden",
    "unhelpful",
    "widen",
    "stale",
    "crowded",
    *housekeeping.DERIVED,
}
_OWN_WORDS = {"graduate", "conflict", "stale", "overridden", "crowded", "overdue", "widen", "save"}
TIDY = "tidy"


def spaces_to_review(scene: Scene) -> list[str]:
    """In a group only its own, so that nothing private is shown there."""
    names = scene.reach if scene.chat.direct else [scene.space]
    return [name for name in names if scene.stewards(name)]


async def refresh(scene: Scene, names: Sequence[str]) -> list[Decision]:
    """Bring the decisions up to date with the files, and return those that are open."""
    core = scene.core
    for name in names:
        await tally(core, name)
    spaces = await asyncio.to_thread(
        lambda: [core.repository.space(n, every_note=True) for n in names]
    )
    questions = list(
        findings.widening(spaces, scene.person.space, scene.person.id == OWNER, scene.today)
    )
    for space in spaces:
        questions += await asyncio.to_thread(list, findings.about_rules(space, scene.today))
        questions += results.demotions(core, space)
        questions += await housekeeping.questions(scene, space)
    read = decisions.reader(core)
    with core.db.transaction():
        found = {d.id for question in questions if (d := decisions.offer(core, question, read))}
        waiting = decisions.waiting(scene, names)
        for decision in waiting:
            if decision.kind in _DERIVED and decision.id not in found and not decision.person:
                core.db.decisions.update(decision, state="stale")
    return sorted((d for d in waiting if d.state == "open"), key=urgency)


async def review(scene: Scene, *, weekly: bool = False, is_first: bool = False) -> None:
    names = spaces_to_review(scene)
    due = [d for d in await refresh(scene, names) if d.due <= time.time()]
    ids = [d.id for d in due if d.kind in URGENCY]
    if any(d.kind in housekeeping.KINDS for d in due):
        ids.insert(min(len(ids), PAGE - 1), TIDY)
    looking_back = progress.last_month(scene, names) if weekly else ""
    if weekly and not (ids or is_first or looking_back):
        return
    heading = scene.text("digest.heading", count=len(ids)) if ids else scene.text("digest.nothing")
    lines = [
        heading,
        progress.so_far(scene, names),
        *score.lines(scene, names, brief=True),
        looking_back,
    ]
    scene.said.append(Outgoing("\n".join(filter(None, lines))))
    show(scene, ids)


def show(scene: Scene, ids: Sequence[str], start: int = 0) -> None:
    """Number the decisions, so that "approve 2" and "explain 2" can find them."""
    set_listed(scene, ids)
    shown = list(_items(scene, ids, start))
    if (left := len(ids) - start - PAGE) > 0:
        shown.append(
            scene.notice("digest.more", scene.button("more", f"more {start + PAGE}"), count=left)
        )
    scene.said += shown
    if shown:
        scene.keep_in_history([kept for item in shown if (kept := _for_the_model(scene, item))])


def listed(scene: Scene) -> list[str]:
    return scene.mark(f"listed:{scene.person.id}", [])


def set_listed(scene: Scene, ids: Sequence[str]) -> None:
    scene.set_mark(f"listed:{scene.person.id}", ids)


def _items(scene: Scene, ids: Sequence[str], start: int) -> Iterator[Outgoing]:
    for number, id in enumerate(ids[start : start + PAGE], start + 1):
        if id == TIDY:
            yield Outgoing(
                scene.text("digest.tidy", number=number), "item", (scene.button("show", TIDY),)
            )
        elif (
            (decision := scene.core.db.decisions.get(id))
            and decision.state == "open"
            and decision.space in scene.reach
        ):
            yield cards.item(scene, decision, number)


def _for_the_model(scene: Scene, item: Outgoing) -> Outgoing | None:
    """Nothing from another space, and of what outside text may have worded, only our heading."""
    decision = scene.core.db.decisions.get(item.buttons[0].data.rpartition(" ")[2])
    if not decision:
        return item
    if not {decision.space, *(e.entry.space for e in decision.approve)} <= set(scene.visible):
        return None
    return item if decision.kind in _OWN_WORDS else Outgoing(item.text.partition("\n")[0])


def urgency(decision: Decision) -> tuple[int, int, float]:
    order = (*URGENCY, *housekeeping.KINDS, decision.kind).index(decision.kind)
    rule = decisions.rule_of(decision)
    return order, -rule.days if rule else 0, decision.at
