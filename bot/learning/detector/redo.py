"""A request to start over, with its reason and the part that it names."""

import re

from bot.learning.detector.clauses import MASK, PARTICLES, Clause, Sentence, as_said, flat, text_of
from bot.learning.detector.objections import DISPLEASURE, GRUMBLE, REJECTION, objects
from bot.learning.detector.restarts import (
    ANOTHER,
    BARE_REDO,
    CONSTRAINT,
    NUMBERED_PART,
    ONLY,
    ORDINALS,
    PRONOUN,
    REDO,
    REDO_WITHIN,
)
from bot.learning.detector.roles import is_aside, is_question, is_remark, split_off_request
from bot.learning.detector.signal import Signal
from knowledge.words import fold

LATEST_REDO = 6  # In clauses: a redo comes first, or after a few words of complaint.


def find_redo(message: str, sentences: list[Sentence]) -> Signal | None:
    clauses = flat(sentences)
    for i, clause in enumerate(clauses[:LATEST_REDO]):
        before, after = clauses[:i], clauses[i + 1 :]
        if command := _redo_command(clause, before, after):
            said, asked = split_off_request(after)
            said = _tail(message, clause, command) + said
            only = [c for c in said if ONLY.regex.match(c.text)]
            reason = _reason(message, before, [c for c in said if c not in only])
            part = _part(command[0]) or _part(text_of(only))
            return Signal("redo", reason, as_said(message, asked), part)
        if not (is_aside(clause) or REJECTION.regex.match(clause.text)):
            break
    return None


def _tail(message: str, clause: Clause, command: re.Match[str]) -> list[Clause]:
    """What follows the command in its own clause: "redo it but shorter"."""
    tail = clause.text[command.end() :].strip()
    if not tail or re.fullmatch(rf"{PARTICLES}吗?", tail):
        return []
    word = tail.split()[0]
    start = fold(message).rfind(word, clause.start, clause.end - len(tail) + len(word))
    return [Clause(start, clause.end, tail, False)]


def _reason(message: str, before: list[Clause], after: list[Clause]) -> str:
    """A bare "no" or "awful" gives none."""
    empty = (REJECTION.regex, GRUMBLE.regex)
    return as_said(
        message, [c for c in before + after if not any(e.fullmatch(c.text) for e in empty)]
    )


def _redo_command(
    clause: Clause, before: list[Clause], after: list[Clause]
) -> re.Match[str] | None:
    if any(c.text and not c.text.strip(MASK + " ") for c in after):
        return None  # "redo this: <text>" is about that text
    if not all(map(is_remark, before)) and any(map(is_question, after)):
        return None  # "Upload failed, try again. What does that mean?"
    text = re.sub(rf"{PARTICLES}吗?$", "", clause.text)
    if command := REDO.regex.fullmatch(text):
        return command
    command = REDO.regex.match(text)
    if command and CONSTRAINT.regex.match(text[command.end() :].strip()):
        return command
    objected = any(map(_rejects, before))
    alone = not any(c.text for c in before + after) and "呢" not in clause.text
    last = text.startswith(("rewrite", "换")) and not any(c.text for c in after)
    explained = any(map(_rejects, after[:1]))
    if (objected or explained or alone or last) and (command := BARE_REDO.regex.fullmatch(text)):
        return command
    if objected and (command := ANOTHER.regex.fullmatch(text)):
        return command
    says_so = objected or DISPLEASURE.regex.match(PRONOUN.regex.sub("", text, count=1))
    return REDO_WITHIN.regex.match(text) if says_so and not is_question(clause) else None


def _rejects(clause: Clause) -> bool:
    displeased = DISPLEASURE.regex.search(clause.text) and not clause.text.startswith(
        ("my ", "我的")
    )
    return bool(displeased or objects(clause) or REJECTION.regex.match(clause.text))


def _part(text: str) -> str:
    if numbered := NUMBERED_PART.regex.search(text):
        number = str(int(numbered[1] or numbered[2]))
        return "first" if number == "1" else number
    return next((name for name, words in ORDINALS.items() if re.search(words, text)), "")
