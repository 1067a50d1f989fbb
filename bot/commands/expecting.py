"""Whether a message answers the question that a command asked, or has moved on."""

from bot.learning.detector import detect, is_approval, is_dismissal, is_instruction
from bot.learning.faithfulness import ENOUGH, share_said
from bot.review import decisions
from bot.scene import Scene
from knowledge.checks import derive
from knowledge.words import fold

LONGEST_NAME = 36  # Of a topic, in bytes.


def as_answer(scene: Scene, text: str, expected: str) -> str:
    """The command that the message completes; empty when it should be answered as any other."""
    if not expected or fold(text).endswith("?"):
        return ""
    if is_dismissal(text):
        return "/cancel"
    name, _, argument = expected.partition(" ")
    if name == "edit" and (old := _wording(scene, argument)) and not _is_rule(text, old):
        assert scene.event
        button = scene.button("reword", f"reword {argument} {scene.event.id}")
        scene.tell("rules.unchanged", button)
        return ""
    if name == "scope" and (len(text.encode()) > LONGEST_NAME or len(text.split()) > 4):
        return ""
    return f"/{expected} {text}"


def _wording(scene: Scene, id: str) -> str:
    decision = scene.core.db.decisions.get(id)
    rule = decisions.rule_of(decision) if decision else scene.find(id)
    return rule.text if rule else ""


def _is_rule(text: str, old: str) -> bool:
    if signal := detect(text):
        return signal.kind == "standing"
    is_like_old = min(share_said(old, text), share_said(text, old)) >= ENOUGH / 2
    return not is_approval(text) and bool(is_like_old or derive(text) or is_instruction(text))
