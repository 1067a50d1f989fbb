"""Whether one message asks for an exception to a check."""

# ruff: noqa: E501 (a pattern reads best on one line)

import re
from enum import IntEnum
from functools import lru_cache

from knowledge.checks.amounts import AMOUNT, NUMBER, number, unit
from knowledge.checks.languages import LANGUAGE_NAMES
from knowledge.checks.patterns import either, rx_words
from knowledge.checks.terms import canonical
from knowledge.checks.wording import (
    CASES,
    LAYOUT,
    LONGEST_WORDING,
    MARKS,
    NEGATION,
    PICTURE,
    SCRIPTS,
    TARGETS,
    any_of,
    masked,
    tidied,
)
from knowledge.chinese import folded


class Stance(IntEnum):
    SILENT = 0
    TOUCHES = 1
    WAIVES = 2


# A refusal or a complaint names a subject without asking for it.
_NOT_ASKED = either(rf"""
    (?:{NEGATION}(?! (?:problem|worries|forget|just|only)\b|忘|只)|\b(?:remove|drop|too many|fewer)\b|去掉|拿掉|删掉|太多|少用)(?:(?!\b(?:but|so|can you|please)\b| and (?:give|add|make|put|use)\b)[^,.;!?\n])*
    \b(?:when(?:ever)?|if) i\b[^,.;!?\n]*
    (?:\bwhy (?:did|do|are) you|\byou(?:'re| are)? (?:used|added|keep|kept|still|using)\b|你?(?:怎么|为什么)[又还]|你[又还])[^,.;!?\n]*
""")
_MATERIAL = r"(?:\b(?:translat|proofread|summari[sz])|翻译|摘要|总结|校对)[^:\n]{0,40}:"
_ASK = r"(?:\b(?:give|add|use|include|put|insert|show|make|create|suggest|pick|send|want|need|with|in|into|as|say)\b(?: (?!(?:about|of|on|at|what|how|why|the|this|that|my)\b)[\w'-]+){0,4}? (?:the (?=word )word )?|(?:给我|[加用做画列放来附]|推荐|整理成|改成|换成|转成)[^,.;!?的]{0,6}?)"
_VERBATIM = r"\b(?:verbatim|word for word|repeat (?:this|after me|exactly)|exactly as)\b|一字不[漏改差]|原封不动|照抄|逐字(?!稿)"
_INTO = r"(?:\b(?:in|into|to|use|speak) |[用成为说讲转]|翻译?)"
_LONG = r"\b(?:in (?:full |more |great |much )?(?:detail|depth)|at length|(?:detailed|in-depth|thorough|comprehensive|long(?:er)?) (?:answer|reply|explanation|version|guide|analysis|breakdown)|elaborate on|as long as you)\b|详细(?!地址|资料)|详尽|[写说讲答]得?[长多]一?[点些]|展开[说讲]|深入[说解分]"
_SHORT = r"\b(?:briefly|in short|yes or no|short(?:er)? (?:answer|version)|tl;?dr)\b|简短|简单[说讲]|短一[点些]"
_WRITE = r"(?:\b(?:write|draft|compose|prepare|create|make|give me|need|translate|rewrite)\b|[写拟]|起草|翻译|给我)[^.;!?\n]{0,40}?"
_DOCUMENT = r"\b(?:contract|agreement|essay|report|proposal|story|speech|itinerary|policy|resume|plan)\b|合[约同]|协议|报告|[企计]划|论文|作文|故事|[讲说]稿|行程|履历|简历"
_BARE = r"\b(?:nothing else|(?:just|only) the (?!same)|one word|yes or no)\b|只[要给回]"
# Roughly how many words each unit holds, to compare "500 words" with "three sentences".
_WORDS_IN = {"chars": 0.5, "words": 1, "bullets": 15, "sentences": 15, "paragraphs": 60}
_SIZES = r"\b(?:length|(?:\w+[ -])?(?:word|sentence|character|paragraph))|长度|[字句]数"
_ALSO_ASKS = {"no_bold": r"|^(?:please )?bold\b|[把请对][^,;]*加粗", "no_emoji": rf"|(?:\b(?:add|use|include|put) (?:an? |some )?|[加放]上?一?个?){PICTURE}"}  # fmt: skip
_SUBJECTS = {"no_closing_question": r"question|[反提发]问|问[题句我]", "full_width_punctuation": r"punctuation|标点|全[形角]"}  # fmt: skip
# The wordings that touch a check, and those that waive it.
_OTHERS = {
    "no_closing_question": (r"\b(?:role-?play|practi[sc]e)\b|角色扮演|练习", r"\b(?:ask|quiz|interview|test) me\b|[问考]我|面试我"),
    "json": (r"\b(?:prose|markdown|yaml|csv|table)\b|表格", r"\bin (?:plain (?:text|english|words)|prose)\b|纯文[字本]|白话"),
    "full_width_punctuation": (r"\bpunctuation\b|标点", r"\bhalf[ -]?width\b|半[形角]"),
}  # fmt: skip


def stance(name: str, value: object, target: str | None, message: str) -> Stance:
    half = LONGEST_WORDING // 2  # Around a long paste, the request is at one end or the other.
    ends = message if len(message) <= 2 * half else f"{message[:half]}\n{message[-half + 1 :]}"
    whole, asked, terms = _read(ends)
    if name.startswith(("max_", "min_")) and isinstance(value, int):
        found = _on_length(name, value, target, whole, asked)
    elif name in ("required", "starts_with", "ends_with"):
        found = _on_required(subject(name, value, terms), whole)
    else:
        found = _graded(asked, *_wordings(name, value, terms))
    return max(found, _graded(asked, _VERBATIM))


def mentions(name: str, value: object, words: str) -> bool:
    text = folded(words)
    if isinstance(value, int):
        return any(number(found[0]) == value for found in rx_words(NUMBER).finditer(text))
    if names := {"script": SCRIPTS, "case": CASES, "language": LANGUAGE_NAMES}.get(name):
        return bool(
            rx_words(any_of(names) if name != "language" else names[str(value)]).search(text)
        )
    if value is None:
        return bool(rx_words(_SUBJECTS.get(name) or subject(name, value, [])).search(text))
    return all(
        _has_term(text, str(term)) for term in (value if isinstance(value, tuple) else [value])
    )


def _has_term(text: str, term: str) -> bool:
    mark = MARKS.get(canonical(term))
    return folded(term) in text or bool(mark and rx_words(mark).search(text))


def subject(name: str, value: object, terms: list[str]) -> str:
    """A pattern for what a check is about, in a wording that quoted these terms."""
    if name.startswith(("max_", "min_")):
        return _SIZES
    if name in LAYOUT or value is None:
        return LAYOUT.get(name, name.replace("_", " "))
    term = str(value[0] if isinstance(value, tuple) else value)
    masks = [chr(0xE000 + i) for i, one in enumerate(terms) if canonical(one) == canonical(term)]
    bare = rf"(?<![a-z]){re.escape(folded(term))}(?![a-z])"
    return "|".join([MARKS.get(canonical(term), bare), *masks])


@lru_cache(maxsize=4)  # Every check of a turn asks about the same message.
def _read(message: str) -> tuple[str, str, list[str]]:
    """The person's own wording, the part of it that asks for things, and its quoted terms."""
    text, terms = masked(message)
    whole = tidied(text)
    if material := rx_words(_MATERIAL).search(whole):
        whole = whole[: material.end()]
    return whole, rx_words(_NOT_ASKED).sub("", whole), terms


def _graded(text: str, touches: str, waives: str | None = None) -> Stance:
    if waives and rx_words(waives).search(text):
        return Stance.WAIVES
    return Stance.TOUCHES if rx_words(touches).search(text) else Stance.SILENT


def _wordings(name: str, value: object, terms: list[str]) -> tuple[str, str | None]:
    if name in _OTHERS:
        return _OTHERS[name]
    if name == "script":
        other = _besides(SCRIPTS, value)
        chinese = r"(?![a-z ]*\b(?:terms|form|english|way)\b)(?! (?!for|please|this)[a-z])"
        japanese = r"\b(?:in|into|to) japanese\b|\bkanji\b|日[文语]|汉字"
        return (
            rf"{other}(?:(?<![dl])|{chinese})|{japanese}",
            rf"{_INTO}{other}(?:(?<![dl])|{chinese})",
        )
    if name == "language":
        other = _besides(LANGUAGE_NAMES, value)
        touches = rf"\btranslat|翻[译成]|{other}(?:(?<![a-z])| (?:word|phrase|sentence|version))"
        return touches, rf"{_INTO}{other}(?! (?!for|please|this|and|so|to|with)[a-z])"
    if name == "case":
        other = rf"(?:{_besides(CASES, value)}(?<!capital)(?<!capitals))"
        return rf"{other}|\bcapitali[sz]|大小写", _ASK + other
    thing = f"(?:{subject(name, value, terms)})"
    return _on_thing(name, thing)


def _on_thing(name: str, thing: str) -> tuple[str, str]:
    if name in ("no_tables", "no_lists"):  # Not the furniture, nor a list in a program.
        thing = rf"(?<!book a )(?<!reserve a )(?<!python )(?<!linked ){thing}(?! (?:for (?:\d|two|four)|tennis|comprehension))"
    if name == "no_headings":  # 標題 alone is more often a title.
        return thing, rf"{_ASK}{thing}(?<![^小]标题)"
    if name == "no_lists":  # "A list of sights" can be a sentence.
        return thing, rf"{_ASK}{thing}(?!(?<=a list) of)"
    return thing, f"{_ASK}{thing}{_ALSO_ASKS.get(name, '')}"


def _besides(names: dict[str, str], value: object) -> str:
    return any_of({key: name for key, name in names.items() if key != value})


def _on_required(term: str, whole: str) -> Stance:
    omitted = rf"(?:{NEGATION}|\b(?:skip|omit|drop|leave out)\b|省略)[^,.;!?\n]{{0,20}}?"
    ends = r"\b(?:greeting|sign-?off|signature|opening|closing)\b|开头|结尾|署名|签名|问候"
    return _graded(whole, f"{_BARE}|{omitted}(?:{ends})", f"{omitted}(?:{term})")


def _on_length(name: str, limit: int, target: str | None, whole: str, asked: str) -> Stance:
    if target == "title" and not rx_words(TARGETS["title"]).search(whole):
        return Stance.SILENT
    bound, measure = name.split("_")
    sizes = _sizes_asked(whole, measure, titles=target == "title")
    if any(size > limit if bound == "max" else size < limit for size in sizes):
        return Stance.WAIVES
    if sizes:
        return Stance.SILENT
    if bound == "min":
        return _graded(asked, _BARE, _SHORT)
    if target == "title":
        return _graded(asked, r"\blong(?:er)?\b|长")
    texts = _DOCUMENT if target == "draft" else rf"{_DOCUMENT}|{TARGETS['draft']}|\bletter\b|信"
    return _graded(
        asked, rf"{_WRITE}(?:{texts})|\bstep[ -]by[ -]step\b|\belaborate\b|一步一?步", _LONG
    )


def _sizes_asked(text: str, measure: str, titles: bool) -> list[float]:
    """The amounts that a message asks for, in the limit's own unit."""
    asking = r"(?:\b(?:in|about|around|least|to|me|write|use|an?|with|of|under|within) |[写用约少成给到篇我要个]|^|,)"
    sizes = []
    for found in rx_words(f"{asking}{AMOUNT}(?<!点)").finditer(text):
        before = rx_words(r"[,.;]| with | and ").split(text[: found.start() + 1])[-1]
        after = text[found.end() : found.end() + 7]
        about_title = rx_words(TARGETS["title"]).search(before + after)
        if bool(about_title) == titles and found["number"] != "a":
            same = {unit(found["unit"]), measure} == {"chars", "words"} and not found[0].isascii()
            ratio = 1 if same else _WORDS_IN[unit(found["unit"])] / _WORDS_IN[measure]
            sizes.append(number(found["number"]) * ratio)
    return sizes
