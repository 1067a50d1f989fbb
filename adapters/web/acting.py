"""A button on a page does what the same button does in a chat."""

from aiohttp import web
from msgspec.structs import replace

from adapters.web.visit import Visit
from bot import commands
from bot.chat import Button, Outgoing, Problem
from bot.locales import literal

# What the buttons on decisions, rules and their receipts do. Other commands may need a chat.
VERBS = {"approve", "reject", "prefer", "later", "graduate", "edit", "scope", "retire"}
VERBS |= {"undo", "drop"}


async def tap(visit: Visit) -> web.Response:
    command, typed, space = await visit.form("command", "typed", "space")
    if command.partition(" ")[0] not in VERBS:
        raise Problem("web.in_chat")
    scene = visit.scene_in(space)
    try:
        await commands.run(scene, f"/{command} {typed}")
    except Problem as problem:
        scene.tell_problem(problem)
        scene.said += [Outgoing(literal(typed))] if typed else []  # So that it is not lost.
    if scene.said and scene.said[-1].role == "prompt" and (expected := scene.take_expected()):
        # Where a chat waits for a message, a page has a field.
        scene.said[-1] = replace(scene.said[-1], buttons=(Button("", expected),))
    came_from = visit.request.headers.get("Referer", "")
    back = came_from if came_from.startswith(f"http://{visit.request.host}/") else "/decisions"
    return visit.redirect(back, scene.said, space)
