"""Commands that list and take decisions."""

import time
from collections.abc import Iterator

from bot.chat import Outgoing, Problem
from bot.commands.words import numbers
from bot.records import Decision
from bot.review import cards, deciding, decisions, digest, housekeeping, score
from bot.scene import Scene


async def review(scene: Scene, _: str) -> None:
    if not scene.stewards():
        raise Problem("change.forbidden")
    await digest.review(scene)


async def more(scene: Scene, start: str) -> None:
    digest.show(scene, digest.listed(scene), int(start) if start.isdecimal() else 0)
    if not scene.said:
        scene.tell("digest.nothing")


async def tidy(scene: Scene, _: str) -> None:
    waiting = decisions.waiting(scene, digest.spaces_to_review(scene))
    chores = [d for d in waiting if d.kind in housekeeping.KINDS and d.due <= time.time()]
    if not chores:
        raise Problem("digest.nothing")
    chores.sort(key=lambda decision: housekeeping.KINDS.index(decision.kind))
    earlier = digest.listed(scene)  # Numbering goes on, so that the digest's numbers stay true.
    digest.show(scene, [*earlier, *(decision.id for decision in chores)], len(earlier))


async def approve(scene: Scene, argument: str) -> None:
    await _decide(scene, argument, "approved")


async def reject(scene: Scene, argument: str) -> None:
    await _decide(scene, argument, "rejected")


async def prefer(scene: Scene, argument: str) -> None:
    await _decide(scene, argument, "other")


async def later(scene: Scene, argument: str) -> None:
    for decision in _chosen(scene, argument):
        scene.core.db.decisions.update(decision, due=time.time() + decisions.LATER)
        scene.tell("digest.later")


async def explain(scene: Scene, argument: str) -> None:
    for decision in _chosen(scene, argument):
        listed = digest.listed(scene)
        number = listed.index(decision.id) + 1 if decision.id in listed else 0
        card = cards.item(scene, decision, number)
        kind = decision.kind if decision.kind in ("graduate", "conflict") else "other"
        scene.said.append(
            Outgoing(f"{card.text}\n\n{scene.text(f'explain.{kind}')}", "notice", card.buttons)
        )


async def show_score(scene: Scene, _: str) -> None:
    names = digest.spaces_to_review(scene) or [scene.space]
    scene.said.append(Outgoing("\n".join(score.lines(scene, names)) or scene.text("score.none")))


async def _decide(scene: Scene, argument: str, verdict: deciding.Verdict) -> None:
    for decision in _chosen(scene, argument):
        if verdict == "other" and not decision.other:
            raise Problem("decision.unknown")
        await deciding.decide(scene, decision, verdict)


def _chosen(scene: Scene, argument: str) -> Iterator[Decision]:
    """By id, or by their numbers in the last list. One that fails does not stop the others."""
    listed = digest.listed(scene)
    if argument.startswith("d-"):
        ids = argument.split()[:1]
    elif numbers(argument) == "all":
        ids = [id for id in listed[: digest.PAGE] if id != digest.TIDY]
    else:
        ids = [
            listed[int(n) - 1] if 0 < int(n[:6]) <= len(listed) else ""
            for n in numbers(argument).split()
        ]
    for id in dict.fromkeys(ids or [""]):
        try:
            if id == digest.TIDY:
                scene.tell("digest.see_first", scene.button("show", digest.TIDY))
            else:
                yield decisions.claim(scene, id)
        except Problem as problem:
            scene.tell_problem(problem)
