"""An objection to the last reply."""

from bot.learning.detector.clauses import Sentence, as_said, flat
from bot.learning.detector.objections import REJECTION, objects
from bot.learning.detector.roles import REPORTED, is_remark
from bot.learning.detector.signal import Signal


def find_fix(message: str, sentences: list[Sentence]) -> Signal | None:
    clauses = flat(sentences)
    opening = [c for c in clauses if c.text][:2]
    if not any(map(objects, opening)) or REPORTED.regex.search(opening[0].text):
        return None
    if not (is_remark(opening[0]) or objects(opening[0]) or REJECTION.regex.match(opening[0].text)):
        return None
    return Signal("fix", as_said(message, clauses))
