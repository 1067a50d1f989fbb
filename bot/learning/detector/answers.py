"""Short answers to a reply or to a question of Heedful's."""

# ruff: noqa: E501 (a pattern reads best on one line)

import re

from bot.learning.detector.clauses import FILLER, PARTICLES, read
from bot.learning.detector.detecting import detect
from bot.learning.detector.objections import FLAW
from bot.learning.detector.roles import adjusts, wants_answer
from bot.learning.phrases import Phrases
from knowledge.words import fold

REASON = Phrases(r"""
    \b(?:too|not|no|never|less|more|fewer|without|should(?:n'?t)?|wrong|missing|lacks?|needs?|instead|rather|stop|avoid)\b
    n't\b|\b(?:dont|didnt|sound(?:s|ed)|felt|feels|reads|looks|looked|seem(?:s|ed)|shorter|longer|simpler|clearer|friendlier|warmer)\b
    ^(?:it|that|you|the \w+)(?:'s| was| is| were| had| used| forgot| missed| left| made| got| kept)\b|^(?:use|keep|make it|be|i (?:wanted|meant|asked|prefer|hate))\b
    太|不|没|别|错|像|应该|一点|一些|有点|过于|少了|漏|缺|改|换|要更|^用|我要的
""")
DISMISSAL = Phrases(r"""
    (?:never ?mind|nvm|forget (?:it|that|about it)|nothing|no(?:pe)?$|no (?:reason|thanks|worries|problem|idea)|skip|cancel)\b
    (?:(?:it|that)(?:'s| is| was) (?:fine|ok|okay|all right|alright|nothing)|all good|not sure|(?:it )?doesn'?t matter|(?:i )?don'?t (?:know|worry))\b
    算了|没事|没什么|没关系|没问题|不用了|不用$|没有$|不知道|不重要|不要紧|说不上来|跳过|取消|随便$
""")
PRAISE = Phrases(r"""
    (?:(?:that|this|it)(?: one)?(?:'?s| is| was| looks| sounds| reads) |looks |sounds )?(?:so |much |way |really |very |just |a lot |far )*(?:perfect|great|better|good|excellent|awesome|brilliant|nice|lovely|wonderful|amazing|spot on|fantastic|beautiful)(?: now| job| work| one| answer| to me)?
    (?:(?:that|this)(?:'?s| is) )?(?:exactly|just) (?:right|it|what i (?:wanted|needed|meant|was looking for|asked for))|exactly|that'?s (?:it|right|the one|more like it)
    (?:i )?(?:love|like) (?:it|this|that)(?: one)?|(?:you )?nailed it|well done|lgtm|(?:that|this) works|[👍👌💯👏🎉❤😍🙌]+
    (?:这样|这个|这次|这一?版|现在|写[得的]|改[得的]|回答得)?(?:就对|好多|好很多|很好|非常好|太好|真好|超好|[很太超真好]?[棒赞]|很?完美|很?不错|比较好|就可以|可以了|就很好|顺多|自然多)
    这(?:样|次|版)(?:才?对|可以|好|行)|就是(?:这样|这个|要这样)|这?[就正才]是我想?要的|我?很(?:喜欢|满意)|没错
""")
ASSENT = Phrases(rf"{FILLER}|(?:yes|yeah|yep|wow|ah|a lot|so much|very much)\b|[对好哇]")


def is_dismissal(text: str) -> bool:
    return bool(DISMISSAL.regex.fullmatch(fold(text).strip(" .!。")))


def is_reason(text: str) -> bool:
    """Whether the text answers "What was off?", as opposed to moving on."""
    said = [c for sentence in read(text) for c in sentence if c.text]
    if not said or is_approval(text):
        return False
    if signal := detect(text):
        return bool(signal.instruction)
    said = [c for c in said if not DISMISSAL.regex.match(c.text)]
    if not said or (wants_answer(said[0]) and not adjusts(said[0])):
        return False
    return any(REASON.regex.search(c.text) or FLAW.regex.search(c.text) for c in said)


def is_approval(text: str) -> bool:
    """Whether the text praises or accepts the last reply, and says nothing else."""
    said = [c for sentence in read(text) for c in sentence]
    if any(c.asks for c in said) or re.search(r"\bbut\b", fold(text)):
        return False
    words = " ".join(c.text for c in said)
    remainder, praises = PRAISE.regex.subn(" ", words)
    remainder = re.sub(PARTICLES, "", ASSENT.regex.sub("", remainder))
    return praises > 0 and not re.search(r"[\w👎😡🙄]", remainder)
