"""Compiling a person's instruction into checks, with no model.

A wrong check mangles replies, so a clause compiles only when every word of it is understood.
That is what leaves out "don't use too many emoji" and "no emoji in commit messages".
"""

# ruff: noqa: E501 (a pattern reads best on one line)

import re
from collections.abc import Iterator
from functools import partial

from knowledge.checks.check import PARTS, Check, Part
from knowledge.checks.demands import WORDINGS, Meaning
from knowledge.checks.languages import LANGUAGE_NAMES
from knowledge.checks.parse import CheckError, parse_checks
from knowledge.checks.patterns import either, rx_words
from knowledge.checks.situations import without_conditions
from knowledge.checks.vocabulary import KINDS
from knowledge.checks.wording import (
    LONGEST_WORDING,
    NEGATION,
    TARGETS,
    any_of,
    masked,
    name_of,
    targets_in,
    tidied,
)

SENTENCE = r"(?:[^.;!?\n]|\.(?=\d)|;(?= ?(?:use|say) [\ue000-\ue7ff]))+\??"
CLAUSE_END = r",|\b(?:and|but|because)\b|而且|并且|但是|另外|因为"
_DEMAND = "[\ue800-\uefff]"
# "No emoji — they look childish" gives a reason; "no emoji — in commit messages" gives a limit.
_STATEMENT = r"\b(?:i|it|they|we|is|are|too|since|look|reads?|hate|can'?t|don'?t|hard|easier|better)\b|[太很会不难因]|比较"
_LIMIT = r"\b(?:only|just|applies|fine|ok|for|in)\b|[只仅限除的]|适用"
_REASON = rf"(?=(?:—|–| --? )(?!.*(?:{_DEMAND}|{_LIMIT}))[^,]*(?:{_STATEMENT}))"
_REQUEST = r"\b(?:can|could|would|will) you\b|\bplease\b|\bok(?:ay)?\?|可以|能|好吗|好不好|行吗"
# Someone else's words, words to work on, a one-off or a hedge: the whole sentence is left alone.
_DOUBT = either(r"""
    \b(?:he|she|they|(?:my|our|the|his|her) \w+) (?:said|says|told|wrote)\b|[他她们板师管户]都?(?:说|要求)
    \btranslate\b|\b(?:forget|cancel|remove|delete) (?:the|that|this|my) rule\b|翻译|翻成|取消
    \b(?:this time|this once|for now|sometimes|usually|mostly|maybe|otherwise|or at least)\b|这次|这一次|暂时|有时|偶尔
""")
_OTHER_TEXT = rf"{TARGETS['draft']}|{TARGETS['title']}|\b(?:summar|report|code|commit|comment|document|write (?:a|an|me)\b)|写一|摘要|总结|报告|程式|代码|注[解释]|文[件档]"
_WRITING = r"(?<!\bi )\b(?:writ|draft)|(?<!我)[写拟]"


def derive(words: str) -> tuple[Check, ...]:
    """The checks that the words ask for. Their conditions are in `situation(words)`."""
    if len(words) > LONGEST_WORDING:
        return ()
    whole, terms = masked(words)
    text, when, _ = without_conditions(whole)
    checks = compiled(tidied(text), terms)
    if any(rx_words(_WRITING).search(whole[span]) for span in when):
        checks = list(map(_for_drafts, checks))
    sound = list(dict.fromkeys(filter(_is_sound, checks)))
    return tuple(one for one in sound if not any(map(one.conflicts_with, set(sound) - {one})))


def compiled(text: str, terms: list[str]) -> list[Check]:
    """The checks in tidied wording that has no conditions."""
    checks: list[Check] = []
    named: list[Part] = []
    for sentence in rx_words(SENTENCE).findall(text):
        asks = sentence.endswith("?") and not rx_words(_REQUEST).search(sentence)
        if asks or rx_words(_DOUBT).search(sentence):
            continue
        marked, demands = _marked(sentence.rstrip("?"), terms)
        if not rx_words(r"\b(?:them|they|it)\b").search(marked):
            named = []
        for clause, parts in _clauses(marked, named):
            named = parts
            for mark in rx_words(_DEMAND).findall(clause):
                checks += _aimed(demands[ord(mark) - 0xE800], parts)
    return [check for check in checks if not _one_of_several_languages(check, text)]


def _marked(sentence: str, terms: list[str]) -> tuple[str, list[list[Check]]]:
    """The sentence with one character for each demand, and the checks behind each."""
    demands: list[list[Check]] = []

    def mark(meaning: Meaning, found: re.Match[str]) -> str:
        demands.append(meaning(found, terms))
        replying = rx_words(r"\b(?:repl|answer|respon)").match(found[0])
        gap = found.groupdict().get("gap") or (" reply" if replying else "")
        return f"{gap} {chr(0xE800 + len(demands) - 1)}"

    for wording, meaning in WORDINGS:
        sentence = rx_words(wording).sub(partial(mark, meaning), sentence)
    return sentence, demands


def _clauses(sentence: str, carried: list[Part]) -> Iterator[tuple[str, list[Part]]]:
    """Each clause that is understood, with its targets. A target holds until another is named."""
    for phrase in rx_words(_REASON).sub(",", sentence).split(","):
        for clause in [phrase] if _has_one_target(phrase) else rx_words(CLAUSE_END).split(phrase):
            named = targets_in(clause)
            if named is not None:
                carried = _parts(named, clause) or carried
                yield clause, carried
            elif rx_words(_OTHER_TEXT).search(clause):
                return  # What follows may be about that text: "Summarise papers, 100 words at most".


def _has_one_target(phrase: str) -> bool:
    """As in "no emoji and no bold in posts", where the last words hold for both."""
    trailing = rx_words(rf"{_DEMAND} (?:in|for) [a-z -]+$").search(phrase)
    return bool(trailing) and len(targets_in(phrase) or []) == 1


def _parts(named: list[str], clause: str) -> list[Part]:
    """In "reply to emails" and "titles of posts", the narrower word is the target."""
    parts: list[Part] = [part for part in reversed(PARTS) if part in named]
    return parts if " or " in clause else parts[:1]


def _aimed(checks: list[Check], parts: list[Part]) -> list[Check]:
    """Replies are no narrower target: "no emoji in your replies" holds for drafts too."""
    targets = [part for part in parts if part != "conversation"]
    return [Check(one.name, one.value, part) for one in checks for part in targets] or checks


def _for_drafts(check: Check) -> Check:
    """Writing to clients means drafts, which a length or layout check must name."""
    covered = check.target or KINDS[check.name].everywhere
    return check if covered else Check(check.name, check.value, "draft")


def _one_of_several_languages(check: Check, text: str) -> bool:
    """As in "answer in English, then in Chinese", though not in "English, never Chinese"."""
    if check.name != "language":
        return False
    refused = rf"(?:{NEGATION}|instead of|不是)[^,;]{{0,12}}?{any_of(LANGUAGE_NAMES)}"
    others = {code: names for code, names in LANGUAGE_NAMES.items() if code != check.value}
    return name_of(rx_words(refused).sub("", text), others) is not None


def _is_sound(check: Check) -> bool:
    """It can be written to a rule's file, and its term is no template such as "Hi [name]"."""
    try:
        parse_checks(check.spec())
    except CheckError:
        return False
    return not rx_words(r"\[\w+\]|\{\w+\}|<\w+>|\w ?(?:\.\.\.|…)|XX|某某").search(str(check.value))
