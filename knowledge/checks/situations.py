"""The conditions that an instruction states: when it holds, and when it does not."""

# ruff: noqa: E501 (a pattern reads best on one line)

import re
from collections.abc import Iterator

from knowledge.checks.patterns import either, rx_words
from knowledge.checks.wording import LONGEST_WORDING, TARGETS, masked, targets_in, tidied
from knowledge.chinese import folded

_CHAR = r"(?:[^,.;:!?\n()]|[.:,](?=\d))"
_START = r"(?:^|(?<=[,.;:!?\n])|(?<=[以之今]后)|(?<=from now on ))"
# With no comma, a condition that comes first runs up to where the instruction starts.
_ORDER = r"(?<!\bi)(?<!\bwe)(?<!\byou)(?<!\bto) (?:please|then|always|never|don'?t|do not|use|keep|reply|answer|respond|avoid|no)\b|就|请|不要|别|一律|都要|否则|不然|才"
_BODY = rf"((?:(?!{_ORDER}| unless\b| except\b|除非){_CHAR})++)"
_PEOPLE = r"(?:(?:my|our|the|a) )?(?:clients?|customers?|boss|manager|colleagues|coworkers|students|investors)\b"
_SITES = r"\b(?:slack|telegram|line|linkedin|instagram|ig|facebook|fb|twitter|threads|xiaohongshu)\b|小红书|脸书|微博|公众号"
# In each alternative, the one group is the condition.
_UNLESS = either(rf"""
    \b(?:unless|except(?: when| if| for)?|apart from|other than|but not (?:when|if|(?=in |for |on )))\b ?{_BODY}
    除非{_BODY}|除了({_CHAR}+?)(?:[以之]?外|(?=[,;]|$))|{_START}({_CHAR}+?)(?:除外|例外|不在此限)
    (?:\bbut |(?<=[,.;] )(?<!now on, )(?<!forward, ))(?!from now on)[a-z' ]{{1,30}} (?:fine|ok|okay|allowed) ((?:in|for|when|on|with) {_CHAR}+)
    (?:\bbut |但是?|不过)({_CHAR}+?)(?: (?:is|are) (?:fine|ok|okay|allowed)\b|可以用?(?=$|[,;!])|没关系)
""")
_WHEN = either(rf"""
    (?<!even )(?<!prefer )(?<!prefer it )\b(?:when(?:ever)?|if|while|any ?time|every time(?= i | you ))\s(?!(?:possible|you can|you don't mind)\b){_BODY}
    (?:如果|假如|要是|每当|只要(?=我|是)|凡是|遇到){_BODY}
    {_START} ?(?![以之今]后|从现在)(?:请|只有)?[当在]?((?:(?!不要|别){_CHAR})+?)(?:的时候|的话|(?<![小有平随同暂准及按临即定限多])时(?![间区刻段程态代期尚事差效薪机])候?)
    {_START} ?((?:for|in|on|during|at) {_CHAR}+|(?:针对|关于|对于|[在跟对给])(?!了|不起)(?:(?!{_ORDER}|用){_CHAR})+)(?=[,:])
    \b((?:with|for|to) {_PEOPLE})|\b((?:client|customer|work)(?= e-?mails))|((?:\b(?:on|for) |在)?(?:{_SITES})(?= ?的?(?:{TARGETS["draft"]}|{TARGETS["title"]})))|(\bon (?:{_SITES})|在 ?(?:{_SITES}) ?上?)
    ((?:写给|[给对跟])(?:客户|客人|老板|主管|同事))
""")
_DRAFT_KINDS = (
    r"\b(?:e-?mails?|mails?|letters?|subject lines?)\b|邮件|信件|[写回封的]信|主旨",
    r"\b(?:posts?|tweets?|captions?)\b|[贴发推]文|帖子|文案|小红书",
    r"\b(?:articles?|essays?|newsletters?)\b|文章",
)
_NO_CONDITION = r"(?:for (?:example|instance|now|the last time|\w+'s sake)|for the rest of .*|in (?:general|short|fact|that case)|on second thoughts?|at (?:least|most)\b.*|in (?:english|chinese))$"


def situation(words: str) -> tuple[str, str]:
    """The (when, unless) conditions in the person's own words, each "" when there is none."""
    if len(words) > LONGEST_WORDING:
        return "", ""
    _, *conditions = without_conditions(masked(words)[0])
    when, unless = ("; ".join(words[span].strip() for span in spans) for spans in conditions)
    return when, unless


def names_other_draft(rule: str, message: str) -> bool:
    """Whether one is about mail and the other about posts: a check cannot tell the two apart."""
    meant, asked = (
        {kind for kind in _DRAFT_KINDS if rx_words(kind).search(folded(words[:LONGEST_WORDING]))}
        for words in (rule, message)
    )
    return bool(meant and asked - meant)


def without_conditions(text: str) -> tuple[str, list[slice], list[slice]]:
    """Masked wording with its conditions blanked, and where the `when` and `unless` ones were."""
    unless = list(_conditions(_UNLESS, text))
    for found in unless:
        text = _blanked(text, found, "")
    when = []
    for found in list(_conditions(_WHEN, text)):
        # "When writing posts" names a target, and "when you reply" names nothing at all.
        idle = targets_in(rx_words(r"\byou\b|你").sub("", tidied(text[_span(found)]))) is not None
        when += [] if idle else [_span(found)]
        text = _blanked(
            text, found, text[_span(found)].replace("you ", "") if idle else _target(found)
        )
    return text, when, [_span(found) for found in unless]


def _conditions(pattern: str, text: str) -> Iterator[re.Match[str]]:
    for found in rx_words(pattern).finditer(text):
        if not rx_words(_NO_CONDITION).match(text[_span(found)]):
            yield found


def _target(found: re.Match[str]) -> str:
    """Of "for LinkedIn posts", the posts. Of "when I send you posts", nothing."""
    named = rx_words(f"(?:{TARGETS['title']}|{TARGETS['draft']})$").search(found[0])
    return named[0] if named and rx_words(r" ?(?:for|in|on) |[针对在]").match(found[0]) else ""


def _span(found: re.Match[str]) -> slice:
    return slice(*found.span(found.lastindex or 0))


def _blanked(text: str, found: re.Match[str], kept: str) -> str:
    spaced = f" {kept}" if found[0].startswith(" ") else kept
    return text[: found.start()] + spaced.ljust(len(found[0]), "\0") + text[found.end() :]
