"""A standing instruction, set apart from the rest of its message."""

import re

from bot.learning.detector.clauses import MASK, Clause, Sentence, as_said, flat, own_words, text_of
from bot.learning.detector.lasting import lasting_clause
from bot.learning.detector.markers import LATER, REMEMBER
from bot.learning.detector.one_offs import is_one_off
from bot.learning.detector.orders import SITUATION, UNCLEAR
from bot.learning.detector.restarts import REDO
from bot.learning.detector.roles import adjusts, is_aside, is_question, is_remark, split_off_request
from bot.learning.detector.signal import Signal
from bot.learning.detector.subjects import LONGEST_TERM
from knowledge.checks import derive

LONGEST_CLEAR = 240
_LIST = re.compile(r"[:：] *(?:\r?\n|1[.)、])")


def find_standing(message: str, sentences: list[Sentence]) -> Signal | None:
    sentences = _with_afterthoughts(sentences)
    alone = sum(c.text not in ("", "ever") for c in flat(sentences)) == 1
    for i, sentence in enumerate(sentences):
        if not (found := lasting_clause(sentence, alone=alone)):
            continue
        at, certain = found
        rule, after = _rule_around(sentence, at)
        later = sentences[i + 1 :]
        while not after and later:
            so_far = message[rule[0].start : later[0][0].end]
            if not (_continues_rule(later[0]) or _is_step(so_far, later[0])):
                break
            rule, later = rule + later[0], later[1:]
        earlier = flat(sentences[:i]) + sentence[: sentence.index(rule[0])]
        rest = _rest(message, earlier, after + flat(later))
        marked = LATER.regex.search(text_of(rule))
        others = earlier + after + flat(later)
        if rest and not certain and not (marked and all(map(is_aside, others))):
            return None
        instruction = as_said(message, rule)
        certain |= bool(marked and derive(instruction))
        return Signal("standing", instruction, rest, clear=certain and _is_clear(instruction))
    return None


def _with_afterthoughts(sentences: list[Sentence]) -> list[Sentence]:
    """A bare "Ever." or "Remember that." belongs to the sentence before it."""
    joined: list[Sentence] = []
    for sentence in sentences:
        text = text_of(sentence)
        if joined and (LATER.regex.fullmatch(text) or REMEMBER.regex.fullmatch(text)):
            joined[-1] = joined[-1] + sentence
        else:
            joined.append(sentence)
    return joined


def _rule_around(sentence: Sentence, at: int) -> tuple[list[Clause], list[Clause]]:
    """The clauses of a sentence that make up its instruction, and any request that follows."""
    apart = [i for i, c in enumerate(sentence) if REDO.regex.fullmatch(c.text)]
    apart += [i for i, c in enumerate(sentence[:at]) if is_question(c) or not c.text]
    start = max((i + 1 for i in apart if i < at), default=0)
    stop = min((i for i in apart if i > at), default=len(sentence))
    more, after = sentence[at + 1 : stop], list[Clause]()
    if not _has_steps(sentence[start:stop]):
        more, after = split_off_request(more)
    return sentence[start : at + 1] + more, after + sentence[stop:]


def _has_steps(rule: list[Clause]) -> bool:
    """After "do the report like this:" or "when I say go,", a request is a step of the rule."""
    leads = (LATER.regex.sub("", c.text).strip() for c in rule if c.introduces)
    introduced = any(lead and not derive(lead) for lead in leads)
    return introduced or any(SITUATION.regex.match(c.text) for c in rule[:2])


def _is_step(rule: str, sentence: Sentence) -> bool:
    """Whether the sentence goes on with a list that the rule has announced."""
    return bool(_LIST.search(rule)) and not any(map(is_question, sentence))


def _continues_rule(sentence: Sentence) -> bool:
    said = [c for c in sentence if c.text]
    if not said or is_one_off(said[0].text):
        return False
    return bool(lasting_clause(sentence, alone=False)) or adjusts(said[0])


def _rest(message: str, *stretches: list[Clause]) -> str:
    return " ".join(as_said(message, s) for s in stretches if not all(map(is_remark, s)))


def _is_clear(instruction: str) -> bool:
    text = own_words(instruction)
    # A quoted word or two is the thing to ban or use; a longer quotation is someone else's text.
    return (
        len(instruction.encode(errors="replace")) <= LONGEST_CLEAR
        and text.count(MASK) <= LONGEST_TERM
        and not UNCLEAR.regex.search(text)
    )
