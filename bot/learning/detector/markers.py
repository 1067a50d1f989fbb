"""Words that say how long an instruction is to last."""

# ruff: noqa: E501 (a pattern reads best on one line)

from bot.learning.phrases import Phrases

ONE_OFF = Phrases(r"""
    \b(?:(?:this|one) time|(?:just )?this once|just once|for (?:now|today|the moment|once)|today only)\b
    \b(?:(?:for|in|on|just|only) this (?:one|reply|answer|message|post|e-?mail|draft|question|piece))\b
    \b(?:just|only) (?:today|here|now)\b|\btemporarily\b|\bone-off\b
    (?<!从)这一?次|这一?回(?![答复覆])|本次|暂时|暂且|就这一?[篇封则个题]|这一?[篇封则题](?:就|先)|今天(?:先|就)|先(?:不要|别|不用)|下不为例
""")
NOT_ONLY_NOW = Phrases(
    r"\bnot (?:just|only) (?:for )?(?:this|now|today)|不(?:只|仅|光|止)是?这|不是只有?这"
)
# Markers that can only mean "and from now on", and weaker ones that need an instruction after them.
FROM_NOW_ON = Phrases(r"""
    \b(?:from (?:now|here|today|this (?:point|moment)|tomorrow) (?:on(?:wards?| out)?|forward)|from now(?=,|$| (?:please|no|use|don'?t|always|never)\b)(?<![^,]from now)|going forward|henceforth|starting (?:now|today))\b
    \bfor the rest of (?:this|the|our) (?:conversation|chat|session|thread)\b|^(?:make (?:it )?a|get into the) habit (?:of|to)\b|\buntil i (?:say|tell you) otherwise\b
    (?<![^,])(?:(?:here'?s )?(?:a )?(?:new|standing|general|ground|house) (?:rule|instruction|order)|rule|make (?:it|this|that) a rule)(?![^,])
    从(?:现在|今天|此刻|今|此|[下这]一?次)(?:起|开始|[以之]后|往后)|即日起|今后(?!.{1,3}[年月天周])|(?<![^,])(?:我们?)?(?:给你|跟你)?(?:[定立订][一]?[个条]|新)(?:规矩|规则|规定)(?![^,])
""")
# 以后 also means "after": 回家以后, 吃完以后.
_NOT_AFTER_EVENT = "(?<![完了到家班课业婚饭学休])"
LATER = Phrases(rf"""
    {FROM_NOW_ON}
    \b(?:in (?:the )?future|moving forward|(?:for )?next time(?! (?:i|we)\b(?! (?:ask|say|send|paste|give|type|write|share|talk|chat)))|by default|at all times|(?:as|make (?:it|this|that)) a rule|new rule|for future reference)\b
    \b(?:for|in) (?:all )?(?:your )?(?:future|all|every) (?:repl|answer|respon|message|post|draft|e-?mail|conversation|chat)\w*
    \b(?:whenever|every time|each time|any ?time|when) (?:you (?!sa[iy]|(?<=when you )(?:mention|refer)|get a|have (?:a|time)|can\b|are (?:done|ready|free))\w+|i (?:ask|say|send|paste|give|type|write|share))
    \b(?:whenever|every time|any ?time) you're\b|\b(?:any|every)thing (?:that )?you (?:\w+ )?(?:suggest|recommend|write|send|draft|make|plan|give)\b|\b(?:from here on in|for good|permanently)$|^(?:ever|always|every time)$|\bfrom here$|\bfor the future$|\bunless i (?:say|tell you) otherwise\b
    \b(?:every|each) (?:reply|answer|response)\b|^(?:every|each|all) (?:e-?mail|post|draft|title|summar)\w*(?= (?:should|must|needs))
    \b(?:all )?future (?:repl|answer|respon|message|post|draft|e-?mail|summar|report)\w*
    \b(?:in|from) your (?:replies|answers|responses|messages)\b
    \b(?:in|on|for|from|of|to) (?:all|any)(?: of)? (?:my|your|our) (?:repl|answer|respon|message|post|draft|e-?mail)\w*
    ^(?:纪要|周报|报告|标题|贴文|文案|邮件|回答|回复|回覆|报价单?|金额|日期|摘要)(?:以后|往后|之后)
    ^(?:那么?|你|记住|记得|我希望你?|希望你?)?(?:以后|往后|日后|之后|下一?次|下回|(?:接下来|后面|后续|未来|将来)(?=.*[都律]|的?(?:回答|回复|回覆|对话))|每一?次|每回|每当)
    {_NOT_AFTER_EVENT}(?:以后|往后|下次)(?=[都请别就也少要改省用只]|不[要用准许]|一律|直接|记得|统一|可以|通通|全|尽量|帮我|给我)
    {_NOT_AFTER_EVENT}之后(?=都|一律|请|不要再|别再)|一律|^(?:默认|预设)(?=[都就用])|^(?:凡是|只要是?[我你]|只要(?:提到|写到|涉及|遇到)|不管|无论)
""")
# These may stand anywhere in a clause, but say "from now on" only in an order about the replies.
RECURRING = Phrases(rf"""
    \b(?:always$|(?:every|each) (?:time|week)|(?:for|in|on) (?:all|every|each)(?: of)?(?: my| your)? (?:\w+ )?(?:post|e-?mail|message|update|report|draft)s?|goes for all)\b
    {_NOT_AFTER_EVENT}(?:以后|往后)|每[次回篇封].{{0,4}}都|[别要]每[次回段句]|的时候都|一直都|固定[用都要]|默认[用给都]
""")
# "Remember" marks an instruction as lasting, but as often brings a plain fact.
REMEMBER = Phrases(r"""
    ^(?:(?:(?:can|could) you )?remember(?: this| that)?|(?:keep|bear) (?:this |that )?in mind|(?:don'?t|do not) forget|note(?: that| to self)?|for the record|rule)\b
    ^(?:你要?|给我|帮我|要)?(?:记住|记好|记着|记下来?|记起来|记一下|牢记|切记)(?:这一?点)?[了啦喔哦]?|^记得(?=我|$)
""")
