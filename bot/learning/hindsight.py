"""What an ordinary message says of the reply before it: praise, an edit, a reviewer's feedback."""

from bot import replies
from bot.asking import Ask
from bot.chat import Incoming, Outgoing
from bot.learning import proposing
from bot.learning.detector import detect, is_approval, is_reason
from bot.learning.evidence import likeness
from bot.records import Turn
from bot.review import cards, decisions, findings
from bot.scene import Scene

SUBSTANTIAL = 2000  # Characters of analysis that are worth keeping as a note.


async def look_back(scene: Scene, ask: Ask) -> None:
    """Runs after every ordinary answer, and calls a model only when there is a difference."""
    assert scene.event and scene.turn
    said, before = scene.event.said, scene.last_turn()
    if before and before.person == scene.person.id:
        if said.forwarded and (detect(said.text) or is_reason(said.text)):
            scene.tell("redo.forwarded", scene.button("adopt", f"adopt {scene.event.id}"))
        elif is_approval(ask.words):
            scene.core.db.turns.update(before, verdict="approved", tallied=False)
            await _learn_from_acceptance(scene, before)
        elif _is_edit_of(ask.words, draft := replies.text_of(replies.parse(before.reply), "draft")):
            await _compare(scene, before, draft, ask.words)
    if len(scene.turn.reply) >= SUBSTANTIAL and "<draft" not in scene.turn.reply:
        _offer_filing(scene, scene.event.id)


async def after_reaction(scene: Scene, said: Incoming) -> None:
    """A 👍 accepts a redone answer as words of praise do."""
    turn = scene.turn_of(said.message_id)
    if turn and turn.verdict == "approved" and turn.person == scene.person.id:
        await _learn_from_acceptance(scene, turn)


def _offer_filing(scene: Scene, event: int) -> None:
    if scene.stewards() and scene.core.db.is_news(f"filing:{scene.chat.key}", str(scene.today)):
        button = scene.button("file", f"file {event}")
        scene.said.append(Outgoing(scene.text("note.offer"), "prompt", (button,)))


def _is_edit_of(words: str, draft: str) -> bool:
    return (
        len(draft) > 40
        and 0.4 < len(words) / len(draft) < 2
        and likeness(words, draft) > 0.4
        and words != draft
    )


async def _learn_from_acceptance(scene: Scene, accepted: Turn) -> None:
    first = scene.core.db.turns.get(accepted.root)
    is_unexplained = first and first.reply and not first.complaint
    if first and is_unexplained and scene.core.db.is_news(f"accepted:{accepted.chat}", accepted.id):
        await _compare(scene, accepted, first.reply, accepted.reply)


async def _compare(scene: Scene, turn: Turn, rejected: str, kept: str) -> None:
    shown = (
        f"Request:\n{turn.request[-2000:]}\n\nRejected:\n{rejected[:4000]}\n\nKept:\n{kept[:4000]}"
    )
    for rule in await proposing.reflect_on(scene, "difference", shown, (turn.event, *scene.events)):
        if offered := decisions.offer(scene.core, findings.proposed(rule)):
            scene.said.append(cards.question(scene, offered))
