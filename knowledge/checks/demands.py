"""The wordings that compile to checks, each with the checks that it means."""

# ruff: noqa: E501 (a pattern reads best on one line)

import re
from collections.abc import Callable

from knowledge.checks.amounts import AMOUNT, number, unit
from knowledge.checks.check import Check
from knowledge.checks.languages import LANGUAGE_NAMES
from knowledge.checks.patterns import either, rx_words
from knowledge.checks.wording import (
    CASES,
    LAYOUT,
    MARKS,
    NEGATION,
    PICTURE,
    QUOTE,
    SCRIPTS,
    TARGETS,
    any_of,
    name_of,
)

type Meaning = Callable[[re.Match[str], list[str]], list[Check]]

# What stands inside a demand, as in "start every post with", is handed back to its clause.
_GAP = rf"(?P<gap>(?: (?:a|an|the|your|my|all|any|every|each|it|them|yourself|{any_of(TARGETS)})){{0,4}})"
_NOT = rf"{NEGATION}(?: ever| again|再)?"
_USE = r"(?:us(?:e|ing)|add(?:ing)?|includ(?:e|ing)|put(?:ting)?|send(?:ing)?|contain|have|mention(?:ing)?(?= [\ue000-\ue7ff])|format \w+ as|say(?:ing)?|call(?:ing)? me(?= [\ue000-\ue7ff])|writ(?:e|ing)(?: in| with)?|(?:reply|answer|respond)(?:ing)? (?:in|with)|in)\b|使用|加[上入]?|出现|给我|包含|带有?|叫我(?=[\ue000-\ue7ff])|[用放有说讲写打]"
_TERM = rf"(?:the (?:words?|phrases?|terms?|expressions?) |(?:words|phrases) like )?{QUOTE}(?:这[两三四几]?[个句种类些](?:词语?|字眼?|话|说法))?"
_MARKDOWN = r"\bmarkdown(?: formatting)?\b(?:格式|语法)?"
_THING = rf"{any_of(LAYOUT, MARKS, SCRIPTS)}|{_MARKDOWN}|{_TERM}|{PICTURE}"
_AND = r"(?:[, ](?:and|n?or) ?|[,、/]|以及|或[是者]?|[和跟与及]|(?=[\ue000-\ue7ff]))"
# After a comma, a thing must close its clause: "no emoji, tables are fine" bans one thing.
_CLOSES = r"(?=$|[,、/和跟与及或以了吧喔哦啦\ue000-\ue7ff]| (?:and|n?or|in|for|please|any|ever|at|again|from|because)\b)(?!以[内下])"
_THINGS = rf"(?:any |任何)?(?:{_THING})(?:{_AND}(?:any )?(?:{_THING}){_CLOSES}){{0,20}}"
_DISLIKE = r"\b(?:i|(?:the )?user) (?:(?:do not|don'?t|does not|doesn't|never) (?:like|want)(?: to see)?|hates?|dislikes?)|\b(?:drop|skip|omit|lose|leave out|(?:enough|stop|cut it out) with)(?: the)?|我?(?:不喜欢|不想看到|讨厌)你?|(?:(?<=prose )|(?<=paragraphs ))(?:instead of|rather than)|去掉|拿掉"
_SPEAK = r"\b(?:(?:reply|answer|respond|talk|speak|writ|communicat)(?:e|ing)?(?: to me| with me)?(?: only)? in|us(?:e|ing)(?: only)?|speak|write chinese in|switch to|stick to|in) |(?:使用|改用|改成|换成|[用说讲写以])"
_OVER = (
    r"\b(?:more|longer) than|\b(?:go(?:ing)? )?(?:over|beyond)|\bexceed(?:ing)?|超[过出]|[多大长]于"
)
_AT_MOST = r"(?: long)?[ ,](?:or (?:less|fewer)|max(?:imum)?|at (?:the )?most|tops|only|limit)\b|[以之]?内|以下|为限|(?:[讲说]完)?就[好够行]了?"
_SAY = r"(?:\b(?:use|say|write|call it|it's) |(?:要|请|改|一律|都){0,2}(?:使用|[用说写叫]成?))"


def _bans(found: re.Match[str], terms: list[str]) -> list[Check]:
    things = rx_words(_THING).findall(found["things"])
    return [check for thing in things for check in _ban(thing, terms)]


def _ban(thing: str, terms: list[str]) -> list[Check]:
    if name := name_of(thing, LAYOUT):
        return [Check(name)]
    if script := name_of(thing, SCRIPTS):
        return [Check("script", other) for other in SCRIPTS if other != script]
    if "markdown" in thing:
        return [Check(name) for name in ("no_bold", "no_headings", "no_tables")]
    term = name_of(thing, MARKS) or (_quoted(thing, terms) or [thing])[0]
    listed = [one for one in term.split("、") if one]  # 「首先、其次」 names two words.
    return [Check("banned", one) for one in listed or [term]]


def _quoted(text: str, terms: list[str]) -> list[str]:
    return [terms[ord(mask) - 0xE000] for mask in rx_words(QUOTE).findall(text)]


def _each_term(name: str) -> Meaning:
    return lambda found, terms: [Check(name, term) for term in _quoted(found[0], terms)]


def _replacement(old: int, new: int) -> Meaning:
    def meaning(found: re.Match[str], terms: list[str]) -> list[Check]:
        pair = _quoted(found[0], terms)
        return [Check("replace", (pair[old], pair[new]))]

    return meaning


def _limit(*bounds: str, shift: int = 0) -> Meaning:
    return lambda found, _: [
        Check(f"{bound}_{unit(found['unit'])}", number(found["number"]) + shift) for bound in bounds
    ]


def _choice(name: str, names: dict[str, str]) -> Meaning:
    return lambda found, _: [Check(name, name_of(found[0], names))]


def _script(found: re.Match[str], _: list[str]) -> list[Check]:
    """Who writes 用繁體 is answered in Chinese already. Who asks in English wants that too."""
    speaks = rx_words("^(?:reply|answer|respond|talk|speak).* chinese$").search(found[0])
    return [Check("script", name_of(found[0], SCRIPTS))] + [Check("language", "zh")] * bool(speaks)


def _just(name: str) -> Meaning:
    return lambda _, __: [Check(name)]


_STARTS = rf"\b(?:start|begin|open)(?:n?ing)?{_GAP} (?:with|by saying):? "
_ENDS = rf"\b(?:end|finish|close|sign)(?:ing)?(?: off)?{_GAP}(?: off)? (?:with|as):? "
_OPENING, _CLOSING = "(?:开头|开场)", "(?:结尾|最后|文末|句尾|结束)"
_TERMS = rf"{_TERM}(?:{_AND}{_TERM}){{0,20}}"
_PUT = rf"(?:都|要|统一|一律|一定|请|必须){{0,3}}(?:{_USE}|附上|是):?"
_ASKING = r"(?:[问加用有]?(?:问题|问句)|[反追提]问我?|问我问题)"

# In order: an earlier wording takes its words away from the later ones.
WORDINGS: list[tuple[str, Meaning]] = [
    (rf"{_NOT} ?(?:{_USE}) ?{_TERM}[,;] ?{_SAY}{_TERM}|\binstead of {_TERM},? ?{_SAY}{_TERM}", _replacement(0, 1)),
    (rf"\b(?:replace|change|swap) {_TERM} (?:with|to|for|by) {_TERM}|[把将]?{_TERM}(?:都|要|一律|请){{0,2}}(?:[改换写说][成为作]|替换[成为]|改[用叫]){_TERM}", _replacement(0, 1)),
    (rf"{_SAY}{_TERM}[, ]?(?:instead of|rather than|(?:and )?not|never|来?(?:代替|取代)|而?不是|而非|(?:不要|别)[用说写叫]?成?) ?{_TERM}", _replacement(1, 0)),
    (rf"{_NOT} (?:{_STARTS}){_TERMS}|{_NOT}[用以拿]{_TERMS}[当做作来]?为?{_OPENING}|{_OPENING}{_NOT}(?:{_USE})?{_TERMS}", _each_term("not_starts_with")),
    (rf"{_NOT} (?:{_ENDS}){_TERMS}|{_NOT}[用以拿]{_TERMS}[当做作来]?为?{_CLOSING}|{_CLOSING}{_NOT}(?:{_USE}|问)?{_TERMS}", _each_term("not_ends_with")),
    (rf"{_STARTS}{_TERM}|[用以]{_TERM}[当做作来]?为?{_OPENING}|{_OPENING}{_PUT}{_TERM}", _each_term("starts_with")),
    (rf"{_ENDS}{_TERM}|[用以]{_TERM}[当做作来]?为?{_CLOSING}|{_CLOSING}{_PUT}{_TERM}", _each_term("ends_with")),
    (either(rf"""
        {_NOT} (?:{_ENDS})(?:a )?(?:follow-up )?questions?\b
        {_NOT} (?:(?:ask|add)(?:ing)? (?:me )?)?(?:a )?(?:closing questions?|(?:follow-up )?questions? at the end)\b
        {_CLOSING}{_NOT}{_ASKING}|{_NOT}在?{_CLOSING}{_ASKING}|{_NOT}[用以](?:问题|问句|反问){_CLOSING}
    """), _just("no_closing_question")),
    (rf"(?:{_NOT}|不)(?: (?:be|write|use|give me|reply with|answer in|make))?{_GAP} ?写?(?:{_OVER}) ?{AMOUNT}", _limit("max")),
    (rf"(?:{_NOT}|不)(?: (?:be|write|use))? ?(?:(?:less|fewer|shorter) than|[少低]于) ?{AMOUNT}", _limit("min")),
    (rf"(?:\bat least|\b(?:a )?minimum(?: of)?|[至最]少[要写有]?|起码) ?{AMOUNT}(?:以上)?", _limit("min")),
    (rf"{AMOUNT}(?:[ ,](?:or more|minimum|at least)\b|以上)", _limit("min")),
    (rf"(?:\b(?:less|fewer|shorter) than|[少小]于) ?{AMOUNT}", _limit("max", shift=-1)),
    (rf"(?:\bexactly|[刚正恰]好) ?{AMOUNT}", _limit("min", "max")),
    (rf"(?:\b(?:at most|(?:a )?max(?:imum)?(?: of)?|up to|within|under|below|only|(?:keep|limit|restrict|cap){_GAP} (?:to|at))|(?:最多|至多|顶多|上限|只)[用写说回给要能列]{{0,2}}|限制?在?|控制在):? ?{AMOUNT}(?:{_AT_MOST})?", _limit("max")),
    (rf"{AMOUNT}(?:{_AT_MOST})", _limit("max")),
    # "In one sentence" is a limit, while "in 100 words" is only a rough size.
    (rf"(?:\b(?:in|with) |用){AMOUNT}(?:(?<=sentence)|(?<=sentences)|(?<=paragraph)|(?<=paragraphs)|(?<=[句话段]))", _limit("max")),
    (r"\b(?:plain text only|only (?:use )?plain text)\b|只[用要]纯文[字本]", lambda _, terms: _ban("markdown", terms)),
    (rf"(?:{_NOT}|{_DISLIKE}) ?(?:(?:{_USE}) ?)?(?P<things>{_THINGS})(?! only)", _bans),
    (rf"(?P<things>{any_of(LAYOUT, MARKS)}|{_TERM})(?: (?:is|are) (?:not allowed|banned|forbidden)\b|-free\b|(?:都|也|一律|就)?(?:不要|别|不准)再?(?:用|加|出现|说)(?=了?(?:,|$)))", _bans),
    (rf"(?:\b(?:(?:don'?t|never) forget to )?(?:include|mention|contain|add) |(?:都|要|必须|一律|[别不]要?忘[了记])(?:包含|[加附带]上|提到|有)){_TERM}(?:(?: and |[,、和]){_TERM}){{0,20}}", _each_term("required")),
    (rf"(?:{_SPEAK}){any_of(SCRIPTS)}|{any_of(SCRIPTS)} only\b|(?<=一律){any_of(SCRIPTS)}", _script),
    (rf"(?:{_SPEAK}){any_of(LANGUAGE_NAMES)}|{any_of(LANGUAGE_NAMES)} only\b", _choice("language", LANGUAGE_NAMES)),
    (rf"(?:{_SPEAK}|全部?|一律){any_of(CASES)}(?<!capital letters)(?<!capitals)|{any_of(CASES)} only\b", _choice("case", CASES)),
    (rf"(?:{_SPEAK}|\b(?:with|as|output|return|be) |输出|回传|返回)(?:only )?(?:valid )?json\b(?: format\b|格式)?(?:输出)?|\bjson only\b", _just("json")),
    (r"(?:\bus(?:e|ing) |使?用)(?:full[ -]?width punctuation|全[形角]的?标点(?:符号)?)|标点(?:符号)?(?:都|要|一律|请){0,2}使?用全[形角]", _just("full_width_punctuation")),
]  # fmt: skip
