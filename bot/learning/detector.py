"""Notice corrections by their wording alone. Precision comes first: the model catches the rest."""

import re
from typing import Literal

import msgspec

from bot.learning import phrases as p
from knowledge.checks import derive
from knowledge.words import CJK, fold

# In UTF-8 bytes, which weighs a Chinese character about as it weighs in meaning.
LONGEST_MESSAGE = 1200
LONGEST_CLEAR = 240
LONGEST_ASIDE = 60
LONGEST_TERM = 30
LATEST_REDO = 6  # In clauses: a redo comes first, or after a few words of complaint.
MASK = "□"

_SENTENCE = re.compile(r"\S(?:[^.!?。\n]|\.(?=\S))*[.!?。]*")
# Chinese is often typed with a space for a comma.
_BREAK = re.compile(rf"[,;:—–…~]+|\.\.+| - |(?<=[{CJK}]) (?=[{CJK}])|[.!?。]+$")
_EDGES = " \t\n,，;；:：、—–-"


class Signal(msgspec.Struct, frozen=True):
    """What a message says about Heedful's replies. Texts are in the person's own words."""

    kind: Literal["redo", "standing", "fix"]
    instruction: str = ""  # the lasting instruction, or the reason given with a redo or fix
    rest: str = ""  # a separate question, request or redo that still needs an answer
    part: str = ""  # a redo of "title", the "first" or "last" paragraph, or a numbered one
    clear: bool = False  # a standing instruction that is safe to save just as it was said


class _Clause(msgspec.Struct, frozen=True):
    start: int
    end: int  # includes the punctuation after it
    text: str  # folded, without that punctuation or an opening "please"
    asks: bool


_Sentence = list[_Clause]


def detect(message: str) -> Signal | None:
    """The correction that a message makes, if its wording leaves no doubt."""
    sentences = _read(message)
    return _standing(message, sentences) or _redo(message, sentences) or _fix(message, sentences)


def is_one_off(text: str) -> bool:
    """Whether the text says that it is for this time only."""
    own = _own_words(text)
    lasting = p.FROM_NOW_ON.regex.search(own) or p.NOT_ONLY_NOW.regex.search(own)
    return bool(p.ONE_OFF.regex.search(own)) and not lasting and "以后" not in own


def without_one_off(text: str) -> str:
    """ "No emoji this time" as "No emoji"."""
    for found in reversed(list(p.ONE_OFF.regex.finditer(fold(text)))):
        kept = found[0].removeprefix("先") if found[0].startswith("先") else ""
        text = text[: found.start()] + kept + text[found.end() :]
    return text.strip(_EDGES)


def is_instruction(text: str) -> bool:
    """Whether the text, if it were meant to last, would be a clear instruction about replies."""
    text = text.strip()
    if is_task(text):
        return False
    signal = detect(f"From now on, {text}" if text[:1].isascii() else f"以後{text}")
    return bool(signal and signal.clear and not signal.rest)


def is_task(text: str) -> bool:
    """A request such as "write me a poem", with nothing on manner or on the future."""
    said = p.LEAD.regex.sub("", fold(text).strip(), count=1)
    lasts = p.STYLE.regex.search(said) or p.LATER.regex.search(said)
    return bool(p.REQUEST.regex.match(said)) and not lasts


def is_dismissal(text: str) -> bool:
    return bool(p.DISMISSAL.regex.fullmatch(fold(text).strip(" .!。")))


def is_reason(text: str) -> bool:
    """Whether the text answers "What was off?", as opposed to moving on."""
    said = [c for sentence in _read(text) for c in sentence if c.text]
    if not said or is_approval(text):
        return False
    if signal := detect(text):
        return bool(signal.instruction)
    said = [c for c in said if not p.DISMISSAL.regex.match(c.text)]
    if not said or (_wants_answer(said[0]) and not _adjusts(said[0])):
        return False
    return any(p.REASON.regex.search(c.text) or p.FLAW.regex.search(c.text) for c in said)


def is_approval(text: str) -> bool:
    """Whether the text praises or accepts the last reply, and says nothing else."""
    said = [c for sentence in _read(text) for c in sentence]
    if any(c.asks for c in said) or re.search(r"\bbut\b", fold(text)):
        return False
    words = " ".join(c.text for c in said)
    remainder, praises = p.PRAISE.regex.subn(" ", words)
    remainder = re.sub(p.PARTICLES, "", p.ASSENT.regex.sub("", remainder))
    return praises > 0 and not re.search(r"[\w👎😡🙄]", remainder)


def _own_words(message: str) -> str:
    """The message folded, with quotations, code and material to work on masked."""
    text = p.QUOTED.regex.sub(lambda quote: MASK * len(quote[0]), fold(message))
    material = p.MATERIAL.regex.search(text)
    if material and not p.LATER.regex.search(text, 0, material.end()):
        return text[: material.end()].replace("\n", " ").ljust(len(text), MASK)
    return text


def _read(message: str) -> list[_Sentence]:
    if len(message.encode(errors="replace")) > LONGEST_MESSAGE:
        return []
    text = _own_words(message)
    return [_clauses(text, *sentence.span()) for sentence in _SENTENCE.finditer(text)]


def _clauses(text: str, start: int, stop: int) -> _Sentence:
    clauses = []
    for end, after in [*(b.span() for b in _BREAK.finditer(text, start, stop)), (stop, stop)]:
        if start < after:
            words = p.LEAD.regex.sub("", " ".join(text[start:end].split()), count=1)
            clauses.append(_Clause(start, after, words, "?" in text[end:after]))
        start = after
    return clauses


def _slice(message: str, clauses: list[_Clause]) -> str:
    said = [c for c in clauses if re.search(rf"[\w{MASK}]", c.text)]
    return message[said[0].start : said[-1].end].strip(_EDGES) if said else ""


def _is_question(clause: _Clause) -> bool:
    """A real question, which "could you stop that?" and "…好嗎?" are not."""
    if p.POLITE.regex.search(p.LATER.regex.sub("", clause.text).strip()):
        return False
    return clause.asks or bool(p.QUESTION.regex.search(clause.text))


def _wants_answer(clause: _Clause) -> bool:
    text = clause.text
    if polite := p.COULD_YOU.regex.match(text):
        text = text[polite.end() :]
    return bool(text) and (_is_question(clause) or bool(p.REQUEST.regex.match(text)))


def _adjusts(clause: _Clause) -> bool:
    """Whether a request is about the reply's manner ("make it shorter"), and not a new task."""
    return not _is_question(clause) and bool(p.ADJUSTMENT.regex.search(clause.text))


def _is_remark(clause: _Clause) -> bool:
    """Politeness, or a comment on the reply: nothing that needs an answer of its own."""
    return (
        not re.search(r"\w", clause.text)
        or (
            not _is_question(clause)
            and bool(p.REMARK.regex.search(clause.text) or _objects(clause) or _adjusts(clause))
        )
        or bool(p.UNDERSTOOD.regex.fullmatch(clause.text))
    )


def _is_aside(clause: _Clause) -> bool:
    """A remark, or any short statement that could be one, since complaints take many forms."""
    short = len(clause.text.encode(errors="replace")) <= LONGEST_ASIDE
    others = p.REPORTED.regex.search(clause.text) or p.NARRATION.regex.search(clause.text)
    return _is_remark(clause) or (short and not others and not _wants_answer(clause))


def _objects(clause: _Clause) -> bool:
    return any(phrases.regex.match(clause.text) for phrases in (p.FIX, p.COMPLAINT, p.TOLD_YOU))


def _split_off_request(clauses: list[_Clause]) -> tuple[list[_Clause], list[_Clause]]:
    for i, clause in enumerate(clauses):
        if _wants_answer(clause) and not _is_remark(clause):
            return clauses[:i], clauses[i:]
    return clauses, []


def _rest(message: str, *stretches: list[_Clause]) -> str:
    return " ".join(_slice(message, s) for s in stretches if not all(map(_is_remark, s)))


def _flat(sentences: list[_Sentence]) -> list[_Clause]:
    return [clause for sentence in sentences for clause in sentence]


def _standing(message: str, sentences: list[_Sentence]) -> Signal | None:
    alone = sum(c.text not in ("", "ever") for c in _flat(sentences)) == 1
    for i, sentence in enumerate(sentences):
        if not (found := _lasting(sentence, alone=alone)):
            continue
        at, certain = found
        rule, after = _rule_around(sentence, at)
        later = sentences[i + 1 :]
        while not after and later and _continues_rule(later[0]):
            rule, later = rule + later[0], later[1:]
        earlier = _flat(sentences[:i]) + sentence[: sentence.index(rule[0])]
        rest = _rest(message, earlier, after + _flat(later))
        if rest and not certain:
            return None
        instruction = _slice(message, rule)
        certain |= bool(p.LATER.regex.search(_text(rule)) and derive(instruction))
        return Signal("standing", instruction, rest, clear=certain and _is_clear(instruction))
    return None


def _lasting(sentence: _Sentence, *, alone: bool) -> tuple[int, bool] | None:
    """The clause that gives a lasting instruction, and whether it is surely about the replies."""
    one_off = is_one_off(_text(sentence))
    for i, clause in enumerate(sentence):
        if p.REPORTED.regex.search(clause.text):
            return None
        if p.LATER.regex.search(clause.text):
            return _marked(sentence, i)
        if one_off:
            continue
        if found := _repeated(sentence, i) or _remembered(sentence, i) or _habit(sentence, i):
            return found
        if alone and p.BAN.regex.match(clause.text) and not clause.asks:
            return i, False
    return None


def _text(clauses: list[_Clause]) -> str:
    return ",".join(clause.text for clause in clauses)


def _about(text: str) -> bool:
    """Whether it speaks of the replies. A short quotation is a word to use or to avoid."""
    return bool(p.ABOUT_REPLIES.regex.search(text)) or 0 < text.count(MASK) <= LONGEST_TERM


def _instructs(text: str) -> bool:
    return bool(p.INSTRUCTION.regex.search(text.strip().removeprefix("to ")))


def _habit(sentence: _Sentence, i: int) -> tuple[int, bool] | None:
    """An instruction that lasts by its own wording: "never…", "stop…"."""
    clause = sentence[i]
    if not p.HABIT.regex.match(clause.text) or _is_question(clause):
        return None
    about = _about(_text(sentence[i : i + 2]))
    meant = about or p.ORDER.regex.match(clause.text)
    return (i, about) if meant and all(map(_is_aside, sentence[:i])) else None


def _repeated(sentence: _Sentence, i: int) -> tuple[int, bool] | None:
    """An instruction that is being given again: "I told you, no emoji"."""
    text = sentence[i].text
    if p.RELAPSE.regex.match(text):  # It names the fault, and so is no rule as it stands.
        return (i, False) if p.STYLE.regex.search(text) or MASK in text else None
    if told := p.TOLD_YOU.regex.match(text) or p.AGAIN.regex.match(text):
        for j, said in enumerate([text[told.end() :], _text(sentence[i + 1 : i + 2])], i):
            if _about(said) and (_instructs(said) or p.STYLE.regex.search(said)):
                return j, True
            if p.ORDER.regex.match(said.strip()) or (_about(said) and ",not " in _text(sentence)):
                return j, False
    return None


def _remembered(sentence: _Sentence, i: int) -> tuple[int, bool] | None:
    """An instruction with "remember" before or after it."""
    if not (marker := p.REMEMBER.regex.match(sentence[i].text)):
        return None
    rest = sentence[i].text[marker.end() :].strip()
    near = {j: c.text for j, c in enumerate(sentence) if i - 1 <= j <= i + 2} | {i: rest}
    for j, said in near.items():
        worded = _instructs(said) or p.WORDING.regex.search(said)
        if worded and _about(said) and not _is_question(sentence[j]):
            # "Remember, write the report today" may be a request.
            return None if p.REQUEST.regex.match(said) else (max(i, j), True)
    return None


def _marked(sentence: _Sentence, i: int) -> tuple[int, bool] | None:
    """The same, for a sentence with "from now on" or its like in clause `i`."""
    text = _text(sentence[i : i + 3])
    # In "from now on Lee has this client, write me a handover" the request is for today.
    states = _unmarked(sentence[i]) and not p.CONDITION.regex.search(sentence[i].text)
    for j in [*range(i, min(i + 3, len(sentence))), *range(i)[-1:]]:
        clause = sentence[j]
        if _is_question(clause) or p.RESOLUTION.regex.match(_unmarked(clause)):
            return None
        if j > i and states and p.REQUEST.regex.match(clause.text):
            return None
        if _instructs(_unmarked(clause)):
            about = _about(f"{text},{clause.text}")
            if about or p.ADDRESSED.regex.search(clause.text) or p.FROM_NOW_ON.regex.search(text):
                return max(i, j), about
    if len(sentence) - i <= 2 and p.STYLE.regex.search(text):
        return i, False
    plain = p.FROM_NOW_ON.regex.search(text) and any(_unmarked(c) for c in sentence)
    return (i, False) if plain and len(sentence) - i <= 2 else None


def _unmarked(clause: _Clause) -> str:
    return p.LEAD.regex.sub("", p.LATER.regex.sub("", clause.text), count=1).strip()


def _rule_around(sentence: _Sentence, at: int) -> tuple[list[_Clause], list[_Clause]]:
    """The clauses of a sentence that make up its instruction, and any request that follows."""
    apart = [i for i, c in enumerate(sentence) if p.REDO.regex.fullmatch(c.text)]
    apart += [i for i, c in enumerate(sentence[:at]) if _is_question(c) or not c.text]
    start = max((i + 1 for i in apart if i < at), default=0)
    stop = min((i for i in apart if i > at), default=len(sentence))
    more, after = _split_off_request(sentence[at + 1 : stop])
    return sentence[start : at + 1] + more, after + sentence[stop:]


def _continues_rule(sentence: _Sentence) -> bool:
    said = [c for c in sentence if c.text]
    if not said or is_one_off(said[0].text):
        return False
    return bool(_lasting(sentence, alone=False)) or _adjusts(said[0])


def _is_clear(instruction: str) -> bool:
    text = _own_words(instruction)
    # A quoted word or two is the thing to ban or use; a longer quotation is someone else's text.
    return (
        len(instruction.encode(errors="replace")) <= LONGEST_CLEAR
        and text.count(MASK) <= LONGEST_TERM
        and not p.UNCLEAR.regex.search(text)
    )


def _redo(message: str, sentences: list[_Sentence]) -> Signal | None:
    clauses = _flat(sentences)
    for i, clause in enumerate(clauses[:LATEST_REDO]):
        before, after = clauses[:i], clauses[i + 1 :]
        if command := _redo_command(clause, before, after):
            said, asked = _split_off_request(after)
            said = _tail(message, clause, command) + said
            only = [c for c in said if p.ONLY.regex.match(c.text)]
            reason = _reason(message, before, [c for c in said if c not in only])
            part = _part(command[0]) or _part(_text(only))
            return Signal("redo", reason, _slice(message, asked), part)
        if not (_is_aside(clause) or p.REJECTION.regex.match(clause.text)):
            break
    return None


def _tail(message: str, clause: _Clause, command: re.Match[str]) -> list[_Clause]:
    """What follows the command in its own clause: "redo it but shorter"."""
    tail = clause.text[command.end() :].strip()
    if not tail or re.fullmatch(rf"{p.PARTICLES}吗?", tail):
        return []
    word = tail.split()[0]
    start = fold(message).rfind(word, clause.start, clause.end - len(tail) + len(word))
    return [_Clause(start, clause.end, tail, False)]


def _reason(message: str, before: list[_Clause], after: list[_Clause]) -> str:
    """A bare "no" gives none."""
    reasons = [c for c in before if not p.REJECTION.regex.fullmatch(c.text)]
    return _slice(message, reasons + after)


def _redo_command(
    clause: _Clause, before: list[_Clause], after: list[_Clause]
) -> re.Match[str] | None:
    if any(c.text and not c.text.strip(MASK + " ") for c in after):
        return None  # "redo this: <text>" is about that text
    if not all(map(_is_remark, before)) and any(map(_is_question, after)):
        return None  # "Upload failed, try again. What does that mean?"
    text = re.sub(rf"{p.PARTICLES}吗?$", "", clause.text)
    if command := p.REDO.regex.fullmatch(text):
        return command
    command = p.REDO.regex.match(text)
    if command and p.CONSTRAINT.regex.match(text[command.end() :].strip()):
        return command
    objected = any(_objects(c) or p.REJECTION.regex.match(c.text) for c in before)
    alone = not any(c.text for c in before + after)
    last = text.startswith(("rewrite", "换")) and not any(c.text for c in after)
    return p.BARE_REDO.regex.fullmatch(text) if objected or alone or last else None


def _part(text: str) -> str:
    if numbered := p.NUMBERED_PART.regex.search(text):
        number = str(int(numbered[1] or numbered[2]))
        return "first" if number == "1" else number
    return next((name for name, words in p.ORDINALS.items() if re.search(words, text)), "")


def _fix(message: str, sentences: list[_Sentence]) -> Signal | None:
    clauses = _flat(sentences)
    opening = [c for c in clauses if c.text][:2]
    if not any(map(_objects, opening)) or p.REPORTED.regex.search(opening[0].text):
        return None
    if not (
        _is_remark(opening[0]) or _objects(opening[0]) or p.REJECTION.regex.match(opening[0].text)
    ):
        return None
    return Signal("fix", _slice(message, clauses))
