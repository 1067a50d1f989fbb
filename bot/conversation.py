"""What one admitted event means: a command, a correction, or something to answer."""

from bot import commands, notices
from bot.answering import answer
from bot.asking import Ask, read_message
from bot.chat import FETCH, Incoming, Problem
from bot.learning import corrections, hindsight
from bot.memory import recall, revisions
from bot.scene import Scene
from knowledge.topics import named_in

MAX_MESSAGE = 100_000  # Characters.


async def handle(scene: Scene) -> None:
    assert scene.event
    said = scene.event.said
    await notices.see_hand_edits(scene)
    match scene.event.kind:
        case "message":
            try:
                await _message(scene, said)
            except Problem as problem:
                scene.tell_problem(problem)
            notices.add_pending(scene)
        case "tap" if said.text != FETCH:
            scene.take_expected()
            await commands.run(scene, f"/{said.text} {said.typed}")
        case "task":
            await answer(scene, Ask(text=said.text, words=said.text, repeated=True))
        case "reaction":
            corrections.react(scene, said)
            await hindsight.after_reaction(scene, said)
        case "edit":
            revisions.edit(scene, said)
        case "unsend":
            revisions.unsend(scene, said)
        case "moved":
            revisions.move(scene, said.text)
        case "left":
            people = scene.core.people
            people.replace_member(people.group(scene.chat), scene.person.id)


def file_away(scene: Scene) -> None:
    """Store what was said and make it searchable, in the transaction that ends the event."""
    turn = scene.turn
    scene.store()
    if turn and turn.event:
        scene.core.index.add(recall.turn_rows(turn, scene.person.name))


async def _message(scene: Scene, said: Incoming) -> None:
    if len(said.text) > MAX_MESSAGE:
        raise Problem("chat.too_long", count=f"{MAX_MESSAGE:,}")
    expected = scene.take_expected()
    is_typed = not said.forwarded and (not said.attachments or said.text.startswith("/"))
    if is_typed and await commands.obey(scene, said.text, expected):
        return
    if not (ask := await read_message(scene, said)):
        return
    _follow_topic(scene, ask.words)
    if not await corrections.respond(scene, ask):
        await answer(scene, ask)
        await hindsight.look_back(scene, ask)


def _follow_topic(scene: Scene, words: str) -> None:
    named = named_in(words, scene.topics())
    if named and named[-1].name != scene.topic and not scene.mark("pinned", False):
        scene.set_mark("topic", named[-1].name)
        scene.tell("topic.switched", name=named[-1].name)
