"""`heedful review` and `heedful undo`."""

import time
from collections.abc import Sequence

from adapters.cli.desk import as_text, desk, show_said, words
from adapters.cli.errors import explain
from adapters.cli.output import ask, is_attended, show, show_json
from bot import commands
from bot.chat import Button, Outgoing, Problem
from bot.records import Decision
from bot.review import cards, deciding, decisions, digest
from bot.scene import Scene
from bot.settings import Settings

PAGE = 20
_LISTED = "printed"  # The mark that holds the ids of the last list, in order.


async def review(settings: Settings, yes: bool, as_json: bool) -> None:
    async with desk(settings) as scene:
        waiting = await digest.refresh(scene, digest.spaces_to_review(scene))
        due = [decision for decision in waiting if decision.due <= time.time()]
        if as_json:
            show_json([_record(scene, decision, number) for number, decision in _list(scene, due)])
        elif not due:
            show(words(scene, "digest.nothing"))
        elif is_attended() and not yes:
            for number, decision in _list(scene, due):
                await _put_to_owner(scene, cards.item(scene, decision, number))
        else:
            _show_page(scene, due)


async def decide(settings: Settings, verdict: deciding.Verdict, items: Sequence[str]) -> int:
    """One that fails does not stop the others."""
    status = 0
    async with desk(settings) as scene:
        listed: list[str] = scene.mark(_LISTED, [])
        ids = {str(number): id for number, id in enumerate(listed, 1)}
        for item in dict.fromkeys(items):
            try:
                decision = decisions.claim(scene, ids.get(item.strip("#,"), item))
                await deciding.decide(scene, decision, verdict)
            except Problem as problem:
                unknown = Problem("cli.no_decision") if problem.key == "decision.unknown" else None
                show(f"{item}: {explain(unknown or problem, scene.language)}", aside=True)
                status = 1
            show_said(scene)
    return status


async def undo(settings: Settings, change: str) -> None:
    async with desk(settings) as scene:
        await commands.run(scene, f"/undo {change}")


def _list(scene: Scene, due: Sequence[Decision]) -> list[tuple[int, Decision]]:
    scene.set_mark(_LISTED, [decision.id for decision in due])
    return list(enumerate(due, 1))


def _show_page(scene: Scene, due: Sequence[Decision]) -> None:
    for number, decision in _list(scene, due[:PAGE]):
        show(f"{as_text(cards.item(scene, decision, number).text)}\n{decision.id}\n")
    if len(due) > PAGE:
        show(words(scene, "digest.more", count=len(due) - PAGE))
    show(words(scene, "cli.decide_how"))


def _record(scene: Scene, decision: Decision, number: int) -> dict[str, object]:
    text = as_text(cards.item(scene, decision).text)
    about = {"id": decision.id, "kind": decision.kind, "space": decision.space}
    return {"number": number, **about, "text": text}


async def _put_to_owner(scene: Scene, card: Outgoing) -> None:
    """A choice does what its button does in a chat. An edit brings the card back, reworded."""
    show(f"\n{as_text(card.text)}")
    if not (button := await _choice(scene, card.buttons)):
        return
    typed = await ask(f"{button.label}:", default=button.form) if button.form else ""
    try:
        if typed or not button.form:
            await commands.run(scene, f"/{button.data} {typed}")
    except Problem as problem:
        scene.tell_problem(problem)
    if scene.said and scene.said[-1].role == "item":
        await _put_to_owner(scene, scene.said.pop())
    show_said(scene)


async def _choice(scene: Scene, buttons: Sequence[Button]) -> Button | None:
    numbered = dict(enumerate(buttons, 1))
    show("  ".join(f"[{number}] {button.label}" for number, button in numbered.items()))
    while answer := await ask(words(scene, "cli.choose")):
        if answer.isdecimal() and (button := numbered.get(int(answer[:4]))):
            return button
    return None
