"""What a reply says that Heedful has done, so that code can hold it against what was done."""

# ruff: noqa: E501 (a pattern reads best on one line)

import re
from typing import Literal

from bot.learning.phrases import QUOTED, Phrases
from knowledge.words import fold

Claim = Literal["saved", "scheduled", "sent"]

_I = r"\bi(?:'ve| have)?(?: (?:just|now|already|also|successfully|gone ahead and))* "
_I_WILL = r"\bi(?:'ll| will)(?: (?:always|also|definitely|certainly|be sure to|make sure to))* "
_DONE = r"(?:^|[,:—] ?)(?:(?:it|that|this|(?:your|the) (?:\w+ )?{0})(?:'s| is| has been|'s been) (?:now )?)"
# Chinese drops the subject, so a claim must open its clause.
_ZH = r"(?:^|[,:~ ])(?:好的?|那|这[个点些件]事?|{0})?我?(?:都|也|刚刚?)?"
_FOR_YOU = r"(?:[帮为替给]你)"
_OBJECT = r"(?:[把将][^,]{1,24}?)?"


def _chinese(things: str, verbs: str) -> str:
    done = rf"已经?(?:成功)?{_FOR_YOU}?{_OBJECT}(?:{verbs})|{_FOR_YOU}{_OBJECT}(?:{verbs})[^,]{{0,16}}了"
    return rf"{_ZH.format(things)}(?:{done})(?![的过后])"


_CLAIMS: dict[Claim, Phrases] = {
    "saved": Phrases(rf"""
        {_I}(?:saved|stored|memori[sz]ed|recorded|noted (?:that|this|it|your)|made a note|written (?:that|this|it) down)\b(?! you\b| (?:\w+ )?(?:time|space|the best))
        {_I}(?:added|committed|updated|put)\b.{{0,60}}\b(?:my (?:memory|notes|records)|to memory|your (?:preferences|profile|notes|rules|to-?do list))
        {_I_WILL}(?:remember\b|never forget|keep (?:that|this|it) in mind (?:from now|going forward|for (?:next|(?:the )?future)|in (?:the )?future))
        \bi won'?t forget\b|{_DONE.format("(?:preference|note|rule)s?")}(?:saved|stored)(?:$| (?:to|in) (?:my )?memory| for (?:later|next))
        (?:^|[,:—] ?)(?:(?:preference|note|rule) )?saved(?:$|[,:]| to (?:my )?memory)|^memory updated
        (?:^|[,:—] ?)(?:consider (?:it|that) )?remembered$|\bconsider (?:it|that) saved|{_I}(?:got )?(?:it|that|this) (?:saved|stored|on file)\b
        \b(?:is|'s) now in my (?:memory|notes)|(?:^|[,:—] ?|\bbeen )added to your (?:notes|profile|to-?do list)
        {_chinese("你的(?:偏好|设定|喜好)", "记住|记下|记录|记好|记在|记到|储存|保存|存[好下到进入起]|加[入到进](?:你的)?(?:待办|笔记|记忆)|更新你的(?:资料|偏好)")}
        {_ZH.format("你说的")}{_OBJECT}(?:记住|记下来?|记起来|记好|存好|存起来)[了啰啦]|我(?:一定|都|以后)?会{_FOR_YOU}?(?:一直|永远|牢牢)?(?:记住|记得|记着|牢记)(?!提醒)
    """),
    "scheduled": Phrases(rf"""
        {_I}(?:scheduled\b|(?:set(?: up)?|created|added)\b.{{0,30}}\b(?:reminder|alarm|timer)|(?:added|put)\b.{{0,60}}\byour calendar)
        {_I_WILL}(?:(?:remind|ping|nudge|notify|alert) you\b(?! that\b| of the\b)|send you a reminder)
        {_DONE.format("(?:reminder|alarm)")}scheduled\b|(?:^|[,:—] ?)(?:your |the |a )?(?:reminder|alarm)(?: is| has been)?(?: now)? (?:set|scheduled|created|in for)\b
        {_chinese("", "(?:设[定置好]?|建立|创建|新增|添加|安排|加入|加到)[^,]{0,20}(?:提醒|闹钟|行事历|日历|日程)|排程|排定")}
        (?:^|[,: ])(?:提醒|闹钟)(?:已经?(?:设|建立|创建)|设[定置]?好了)|我(?:到时候?)?会[^,不]{{0,20}}(?:提醒|通知)你|[点分天时候]我?(?:会|再|准时)提醒你
        ^(?:好[的啊]?|ok|没问题),[^,可要]{{0,12}}[点分半](?:提醒|叫)你
    """),
    "sent": Phrases(rf"""
        {_I}(?:sent|e-?mailed|forwarded|texted|messaged)\b(?! (?:you )?(?:above|earlier|before))
        {_DONE.format("(?:e-?mail|message|invit(?:e|ation))")}sent(?:$|,| to\b)|(?:^|[,:—] ?)(?:(?:e-?mail|message|invite) )?sent(?:$|,)|^(?:e-?mail|message|invite) sent to\b
        {_chinese("(?:邮件|信件?|讯息|消息|邀请)", "寄[出给到送]|发[送出给]|传[送给]|送出|转[寄发]")}
        {_ZH.format("(?:邮件|信件?|讯息|消息)")}{_OBJECT}(?:寄出|发出|送出)去?了$
    """),
}
# Words earlier in the sentence that make it a supposition, a denial or someone else's speech.
_HEDGE = Phrases(r"""
    \b(?:if|once|when|after|before|until|unless|whether|suppose|imagine|pretend|wish|say|says|said|write|example|cannot|can'?t|don'?t|not|never)\b
    \b(?:tell me|let me know|the \w+|that) (?:\w+ )*?and $|\b(?:the|any|every) \w+ (?:that )?$
    如果|假如|要是|只要|若|一旦|的话|是否|确认|确定|确保|无法|不能|没有|没办法|例如|比如|说[,:]|显示|告诉我
""")
_SENTENCE = re.compile(r"([^.!?。\n]+)([.!?。\n]?)")
_OFFER = re.compile(r"\blet me know if .*")
HEDGE_REACH = 200  # In characters.
_DECORATION = re.compile(r"[^\w\s,.:;!?。'—~□-]|_")


def claims(reply: str) -> set[Claim]:
    """What the reply says, in its own voice, that it has saved, scheduled or sent."""
    own = _DECORATION.sub("", QUOTED.regex.sub("□", fold(reply)))
    found: set[Claim] = set()
    for words, stop in _SENTENCE.findall(own):
        sentence = _OFFER.sub("", words).strip()
        if stop == "?" or sentence.endswith(("吗", "的话")) or " if you" in sentence:
            continue
        for claim, phrases in _CLAIMS.items():
            if (said := phrases.regex.search(sentence)) and not _is_hedged(sentence, said.start()):
                found.add(claim)
    return found


def _is_hedged(sentence: str, start: int) -> bool:
    end = start + sentence.startswith((",", ":"), start)
    return bool(_HEDGE.regex.search(sentence, max(start - HEDGE_REACH, 0), end))
