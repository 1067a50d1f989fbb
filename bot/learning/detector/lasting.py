"""Finding the clause of a sentence that gives a lasting instruction."""

from bot.learning.detector.clauses import LEAD, MASK, Clause, Sentence, text_of
from bot.learning.detector.markers import FROM_NOW_ON, LATER, RECURRING, REMEMBER
from bot.learning.detector.objections import TOLD_YOU
from bot.learning.detector.one_offs import is_one_off
from bot.learning.detector.orders import (
    ADDRESSED,
    AGAIN,
    BAN,
    CONDITION,
    HABIT,
    INSTRUCTION,
    ORDER,
    PROHIBITION,
    RELAPSE,
    RESOLUTION,
    SITUATION,
    SUBJECT,
    UNCLEAR,
    WORDING,
)
from bot.learning.detector.roles import REPORTED, REQUEST, is_aside, is_question, wants_answer
from bot.learning.detector.subjects import STYLE, is_about_replies


def lasting_clause(sentence: Sentence, *, alone: bool) -> tuple[int, bool] | None:
    """The clause that gives a lasting instruction, and whether it is surely about the replies."""
    one_off = is_one_off(text_of(sentence))
    for i, clause in enumerate(sentence):
        if REPORTED.regex.search(clause.text):
            return None
        if LATER.regex.search(clause.text):
            return _marked(sentence, i)
        if one_off:
            continue
        for way in (_repeated, _remembered, _habit, _situational):
            if found := way(sentence, i):
                return found
        if alone and BAN.regex.match(clause.text) and not clause.asks:
            return i, False
    return None if one_off else _recurring(sentence)


def _instructs(text: str) -> bool:
    return bool(INSTRUCTION.regex.search(text.strip().removeprefix("to ")))


def _habit(sentence: Sentence, i: int) -> tuple[int, bool] | None:
    """An instruction that lasts by its own wording: "never…", "stop…"."""
    clause = sentence[i]
    if not HABIT.regex.match(clause.text) or is_question(clause):
        return None
    about = is_about_replies(text_of(sentence[i : i + 2]))
    meant = about or ORDER.regex.match(clause.text)
    return (i, about) if meant and all(map(is_aside, sentence[:i])) else None


def _situational(sentence: Sentence, i: int) -> tuple[int, bool] | None:
    """An instruction for whenever something comes up: "if I write in Chinese, reply in Chinese"."""
    if i or not (situation := SITUATION.regex.match(sentence[0].text)):
        return None
    at = min(1, len(sentence) - 1)
    said = sentence[at].text[0 if at else situation.end() :].removeprefix("你")
    orders = (
        _instructs(said) and not REQUEST.regex.match(said) and not any(map(is_question, sentence))
    )
    meant = is_about_replies(said) or ORDER.regex.match(said)
    return (at, False) if orders and meant else None


def _recurring(sentence: Sentence) -> tuple[int, bool] | None:
    """An order about the replies with "always" or "every time" somewhere in it."""
    text = text_of(sentence)
    if any(map(wants_answer, sentence)) or not (
        is_about_replies(text) or UNCLEAR.regex.search(text)
    ):
        return None
    for i, clause in enumerate(sentence):
        if RECURRING.regex.search(clause.text) and not SUBJECT.regex.search(clause.text):
            near = sentence[max(i - 1, 0) : i + 1]
            return (i, False) if any(_instructs(c.text) for c in near) else None
    return None


def _repeated(sentence: Sentence, i: int) -> tuple[int, bool] | None:
    """An instruction that is being given again: "I told you, no emoji"."""
    text = sentence[i].text
    if RELAPSE.regex.match(text):  # It names the fault, and so is no rule as it stands.
        return (i, False) if STYLE.regex.search(text) or MASK in text else None
    if told := TOLD_YOU.regex.match(text) or AGAIN.regex.match(text):
        for j, said in enumerate([text[told.end() :], text_of(sentence[i + 1 : i + 2])], i):
            if is_about_replies(said) and (_instructs(said) or STYLE.regex.search(said)):
                return j, True
            orders = ORDER.regex.match(said.strip()) or PROHIBITION.regex.match(said.strip())
            if orders or (is_about_replies(said) and ",not " in text_of(sentence)):
                return j, False
    return None


def _remembered(sentence: Sentence, i: int) -> tuple[int, bool] | None:
    """An instruction with "remember" before or after it."""
    if not (marker := REMEMBER.regex.match(sentence[i].text)):
        return None
    rest = sentence[i].text[marker.end() :].strip()
    near = {j: c.text for j, c in enumerate(sentence) if abs(j - i) <= 2} | {i: rest}
    for j, said in near.items():
        worded = _instructs(said) or WORDING.regex.search(said)
        if worded and is_about_replies(said) and not is_question(sentence[j]):
            # "Remember, write the report today" may be a request.
            return None if REQUEST.regex.match(said) else (max(i, j), True)
    return None


def _marked(sentence: Sentence, i: int) -> tuple[int, bool] | None:
    """The same, for a sentence with "from now on" or its like in clause `i`."""
    text = text_of(sentence[i : i + 3])
    spelled_out = any(c.introduces and _unmarked(c) for c in sentence[i : i + 3])
    # In "from now on Lee has this client, write me a handover" the request is for today.
    states = _unmarked(sentence[i]) and not CONDITION.regex.search(sentence[i].text)
    for j in [*range(i, min(i + 3, len(sentence))), *range(i)[-1:]]:
        clause = sentence[j]
        if is_question(clause) or RESOLUTION.regex.match(_unmarked(clause)):
            return None
        if j > i and states and not spelled_out and REQUEST.regex.match(clause.text):
            return None
        if _instructs(_unmarked(clause)):
            about = is_about_replies(
                f"{text},{clause.text}" if _unmarked(sentence[i]) else text_of(sentence)
            )
            if about or ADDRESSED.regex.search(clause.text) or FROM_NOW_ON.regex.search(text):
                return max(i, j), about
    if len(sentence) - i <= 2 and STYLE.regex.search(text):
        return i, False
    plain = FROM_NOW_ON.regex.search(text) and any(_unmarked(c) for c in sentence)
    return (i, False) if plain and (spelled_out or len(sentence) - i <= 2) else None


def _unmarked(clause: Clause) -> str:
    return LEAD.regex.sub("", LATER.regex.sub("", clause.text), count=1).strip()
