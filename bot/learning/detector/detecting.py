"""The three kinds of correction, tried in turn."""

from bot.learning.detector.clauses import flat, read
from bot.learning.detector.fix import find_fix
from bot.learning.detector.redo import find_redo
from bot.learning.detector.roles import ATTRIBUTION, is_task
from bot.learning.detector.signal import Signal
from bot.learning.detector.standing import find_standing


def detect(message: str) -> Signal | None:
    """The correction that a message makes, if its wording leaves no doubt."""
    sentences = read(message)
    if any(ATTRIBUTION.regex.search(clause.text) for clause in flat(sentences)[1:]):
        return None
    return (
        find_standing(message, sentences)
        or find_redo(message, sentences)
        or find_fix(message, sentences)
    )


def is_instruction(text: str) -> bool:
    """Whether the text, if it were meant to last, would be a clear instruction about replies."""
    text = text.strip()
    if is_task(text):
        return False
    signal = detect(f"From now on, {text}" if text[:1].isascii() else f"以後{text}")
    return bool(signal and signal.clear and not signal.rest)
