"""A message as sentences of clauses, with whatever is not the person's own words masked."""

# ruff: noqa: E501 (a pattern reads best on one line)

import re

import msgspec

from bot.learning.detector.markers import LATER
from bot.learning.phrases import QUOTED, Phrases
from knowledge.words import fold

# In UTF-8 bytes, which weighs a Chinese character about as it weighs in meaning.
LONGEST_MESSAGE = 1200
MASK = "□"
_SENTENCE = re.compile(r"\S(?:[^.!?。\n]|\.(?=\S))*[.!?。]*")
# Chinese is often typed with a space for a comma, or with nothing: 太长了重写.
_BREAK = Phrases(r"""
    [,;:—–…~]+|\.\.+| - |(?<=[^\0-\u2fff]) (?=[^\0-\u2fff])|[.!?。]+$|(?<=[了啦])(?=重[写来做新])|(?<=不[行对好])(?=重[写来做新])
""")
EDGES = " \t\n,，;；:：、—–-"
# Whatever follows is something to work on, and is not addressed to Heedful.
MATERIAL = Phrases(r"""
    \b(?:translat|proofread|summari[sz]|rewrit|rephras|polish|edit|correct|fix|check|continu|complet)[^:\n]{0,60}[:\n]
    \b(?:following|below|said|says|wrote|writes|lyrics|sentence|text|message|e-?mail|quote)\b[^:\n]{0,30}:
    (?:翻译|翻成|译成|润色|改写|校对|总结|摘要|续写|修改|造句|以下|下面|下列|这句|这段|歌词|[^我]说|写道)[^:\n]{0,20}[:\n]
    (?:公告|通知|标语|告示|文案|讯息|消息|歌名|标题是|内容是?)[:\n]|^(?:请|帮我)*[写拟][^,:\n]{0,8}(?:公告|通知|告示),
    ^(?:please )?translate\b|^how (?:do|would) (?:you|i) say\b
""")
FILLER = Phrases(r"""
    (?:please|pls|plz|ok(?:ay)?|oh|hey|hi|hmm+|um+|ugh|well|so|and|but|also|then|now|just|btw|sorry)\b
    (?:thanks?(?: you)?(?: again)?|thx|cheers|actually|seriously|by the way|one more thing|heedful|kindly)\b
    请你?|麻烦你?|拜托你?|谢谢你?|谢啦|感谢|多谢|好的|好吧|嗯+|呃|唉|哎|欸|喂|对了|还有|另外|那就|不好意思
""")
LEAD = Phrases(rf"(?:{FILLER}|[ ,.!?。~:;…*-])*+")
PARTICLES = (
    r"(?:[ 吧啦了喔哦啊呀嘛耶欸哈呢]|please|pls|thanks|好吗|好不好|可以吗|行吗|谢谢|拜托|麻烦了?)*"
)


class Clause(msgspec.Struct, frozen=True):
    start: int
    end: int  # includes the punctuation after it
    text: str  # folded, without that punctuation or an opening "please"
    asks: bool = False
    introduces: bool = False  # ends in a colon


type Sentence = list[Clause]


def own_words(message: str) -> str:
    """The message folded, with quotations, code and material to work on masked."""
    text = QUOTED.regex.sub(lambda quote: MASK * len(quote[0]), fold(message))
    material = MATERIAL.regex.search(text)
    if material and not LATER.regex.search(text, 0, material.end()):
        return text[: material.end()].replace("\n", " ").ljust(len(text), MASK)
    return text


def read(message: str) -> list[Sentence]:
    if len(message.encode(errors="replace")) > LONGEST_MESSAGE:
        return []
    text = own_words(message)
    return [_clauses(text, *sentence.span()) for sentence in _SENTENCE.finditer(text)]


def _clauses(text: str, start: int, stop: int) -> Sentence:
    clauses = []
    for end, after in [*(b.span() for b in _BREAK.regex.finditer(text, start, stop)), (stop, stop)]:
        if start < after:
            words = LEAD.regex.sub("", " ".join(text[start:end].split()), count=1)
            clauses.append(
                Clause(start, after, words, "?" in text[end:after], ":" in text[end:after])
            )
        start = after
    return clauses


def as_said(message: str, clauses: list[Clause]) -> str:
    said = [c for c in clauses if re.search(rf"[\w{MASK}]", c.text)]
    return message[said[0].start : said[-1].end].strip(EDGES) if said else ""


def text_of(clauses: list[Clause]) -> str:
    return ",".join(clause.text for clause in clauses)


def flat(sentences: list[Sentence]) -> list[Clause]:
    return [clause for sentence in sentences for clause in sentence]
