"""The wordings of an instruction."""

# ruff: noqa: E501 (a pattern reads best on one line)

from bot.learning.detector.clauses import PARTICLES
from bot.learning.detector.roles import COULD_YOU, VERB
from bot.learning.detector.subjects import STYLE
from bot.learning.phrases import Phrases

CONDITION = Phrases(
    r"\b(?:when|whenever|if|time|for|in)\b|时|的话|如果|只要|每|凡是|遇到|碰到|我[问说贴传发给叫请]|你|写"
)
# A situation that comes up again and again in the chat, as against one in the person's life.
SITUATION = Phrases(r"""
    (?:if|when|whenever) (?:i (?:ask|say|send|paste|give|type|write|share|message|text)\b(?! (?:my|him|her|them|to|yes|no)\b)|you(?:'re| are) (?:not sure|unsure|uncertain|\w+ing)|you (?:don'?t know|can'?t)|in doubt|unsure)
    (?:when|whenever) (?:writing|drafting|replying|answering|translating|summari[sz]ing|explaining|giving|quoting|citing)\b
    (?:如果|要是|当)?我(?:用.{1,3})?(?:问|发|传|贴|说|打|丢|给你|叫你|让你|请你)(?:.*(?:时候?|的话)$|(?<=[问说])$)|(?:如果|要是)?你?(?:不确定|不知道|不懂)(?:的话|的时候|时|就)
    你?(?:帮我)?(?:写|翻译|回答|回复|回覆|整理|总结|解释|推荐)[^,我一这那]{0,6}(?:的时候|时(?![间代]))
""")
WORDING = Phrases(
    r"^我不?(?:喜欢|习惯|想看)|[都要是不][讲说写]|\b(?:we (?:say|write|spell|call)|spelled|spelt)\b"
)
PERMISSION = Phrases(rf"""
    (?:you (?:can|may)|feel free to|it'?s (?:ok|okay|fine) to) (?:go back to \w+|{VERB})|{STYLE}(?: points?)? (?:is|are) (?:fine|ok|okay|allowed|welcome)\b
    你?又?可以再?[用加放]{STYLE}|{STYLE}(?:符号)?可以用
""")
INSTRUCTION = Phrases(rf"""
    ^(?:{COULD_YOU}|you (?:should|must|will|need to|have to|are to) )?(?:only |just |please )*{VERB}
    ^(?:{COULD_YOU}|you (?:should |must )?)?(?:do not|don'?t|never|always|stop|quit|no|not|only|less|fewer|max(?:imum)?|at most|under|short(?:er)?|plain)\b
    ^(?:should|must|needs? to) (?!i\b|we\b)
    ^i(?:'d| would)? (?:want|like|prefer|need|expect|use|don'?t want) (?!to\b)
    \b(?:repl(?:y|ies)|answers?|responses?|titles?|posts?|drafts?|dates|everything) (?:should|must|needs? to|in|under|go(?:es)?)\b|^{PERMISSION}
    ^(?!我(?!问|说|贴|传|发|给|叫|请|让|要你|的)|.*(?:想(?!法)|打算|(?<![不开])会(?![议的])|可能)).{{0,14}}?(?:不要|别(?![人的])|不用|不准|不许|禁止|请|一律|都|记得|务必|尽量|直接|只|先|少|改|用|叫我|称呼|给[我个出]|帮我|控制|保持|加上|附|要|就|[一短]点|以内|超过|省[掉略]|[拿去删]掉|统一|不能|不可以|写成?|标[上注]|按|照|避[开免]|必须|最多|至少|放在?[最前后])
""")
_YOU_MUST = rf"(?:{COULD_YOU}|you (?:should|must|need to|have to|are to) |(?:remember|be sure) to |make sure (?:to|(?:that )?you) |(?:can we agree|promise(?: me)?)(?: that)? (?:you'll|you will|to) )"
# An order that can hardly be anything else, whatever it is about.
ORDER = Phrases(rf"""
    {_YOU_MUST}?(?:always|never(?: ever)?|(?:do(?: not|n'?t) )?ever) (?!give up|say never|be \w+ing){VERB}|(?:do not|don'?t|never) do (?:that|this) again
    (?:永远|再也)(?:不要|别|不准|不许)(?:再|给我)?[用加写排放提编猜删改问发叫骗]|你?(?:不要|别|不用|不必|不需要)(?:每次|每句|动不动)
""")
PROHIBITION = Phrases(rf"not to {VERB}|(?:不要|别)[用加写说排放提]")
# Lasting with no marker, provided that the subject is Heedful's replies.
HABIT = Phrases(rf"""
    {ORDER}|{_YOU_MUST}?(?:(?:stop|quit) (?:\w+ing|with)|(?:cut it out|knock it off) with)\b|(?:all )?your (?:answers|replies|responses) (?:should|must|need to|have to)\b
    we (?:always |never |don'?t )?(?:say|write|spell it) □|(?:always|never) □|no more\b(?! than)|no .*\bever$|enough with\b|(?:(?:i |you )?(?:do not|don'?t)|no need to) .*\b(?:again|any ?more|ever|every|each time|all the time)\b|(?:do not|don'?t) (?:keep|always)\b
    (?:do not|don'?t) (?:call|address) me\b|(?:call|address) me (?:as )?(?!at\b|back|when|if|later|tomorrow|an? |in\b|on\b|crazy)\S+(?: \S+)?$
    keep (?:all )?(?:your |all )?(?:answers|replies|responses)|i (?:prefer|like(?! (?:your|the|these|those)\b)|want) .*\b(?:answers|replies|responses)\b(?! (?:to|for|from|on)\b)
    i (?:never|always|don'?t ever) want (?!to (?!see|hear))|(?:your |my |all )?(?:{STYLE}|replies|answers|titles|posts|drafts|e-?mails|dates|times|prices|numbers) (?:should|must) (?:always|never)\b
    (?=.*{STYLE}){PERMISSION}.*(?:\b(?:again|now)|了)$
    [^我]{{0,10}}?(?:永远|绝对|再也|一概|任何时候)都?(?:不要|别|不准|不许|不能|要|用)|(?:(?:所有|任何|全部)的?|每[篇封则份个条张]).{{0,8}}都(?:要|不要|别|用|得|不能)
    (?:你的)?(?:回答|回复|回覆)的?时?候?都?(?:不要|别|不能|请|尽量|要|最多|控制|保持)|我(?:比较)?(?:喜欢|偏好).{{1,8}}的(?:回答|回复|回覆)
    [^我]{{0,8}}(?:不要|别)再(?:用|加|写|说|出现|提|放)
    {COULD_YOU}?你?(?:回答|回复|回覆)?时?(?:(?:不要|别|不准|不许|不用)(?:再|老是?|总是|一直|每次|每句|动不动)|永远|始终|(?:千万|绝对|再也)(?:不要|别)|停止)
    (?:不要|别)(?:叫|称呼|喊)我|(?:叫|称呼)我.{{1,6}}就(?:好|行|可以)|(?:记住|记得).*(?:都|不要|别)|(?:所有|每[个则次条]|你的)(?:回答|回复|回覆).*(?:都|要)
""")
BAN = Phrases(rf"""
    (?:do not|don'?t|no|avoid)(?: use| add| using| any| so many)* {STYLE}(?: points?| marks?)?{PARTICLES}$
    (?:lose|drop|ditch|cut|skip|cut out|i (?:hate|don'?t (?:like|want))) (?:the |all the )?{STYLE}(?: points?| marks?)?{PARTICLES}$
    (?:不要|别|不准|少|禁止|我(?:不喜欢|讨厌))(?:用|使用|加|放)?{STYLE}(?:符号|式)?{PARTICLES}$
""")
AGAIN = Phrases(r"(?:once )?again$|我?再(?:说|讲|强调|提醒你?)一[次遍]$|又来了|还是一样")
RELAPSE = Phrases(r"""
    (?:why (?:do|are|did) )?you(?:'re| are)? (?:keep|still) \w+ing|you always \w+|you(?:'ve|'re)? \w+(?:ed|ing) .*\bagain$|again with\b
    你?(?:怎么|为什么|干嘛)(?:又|还在|还是|老是|总是|一直)|你(?:又|老是|总是|还是)|又[用加]
""")
# A clause with a subject of its own tells of someone's habits, and orders nothing.
SUBJECT = Phrases(
    r"^(?:i|we|he|she|they|my|our|his|her|people)\b|[他她]|(?<![给帮问跟叫回])我(?!们?的)"
)
RESOLUTION = Phrases(r"""
    \b(?:i|we)(?:'ll| will|(?:'m|'re| am| are) (?:going to|gonna)| want to| plan| promise| swear| decided?| hope| should)
    我们?(?:要|想|会|决定|打算|一定|再也|不再|就|得)
""")
ADDRESSED = Phrases(rf"""
    ^(?:in (?:the )?future|next time|moving forward) {VERB}|\b(?:you|your|me|please|for future reference|don'?t|do not|never|always|i (?:ask|say|send|paste|type|share))\b|你|请|帮我|给我|我[问说发传贴]
    ^(?:以后|今后|往后|下次)[^我会]{{0,8}}(?:都|一律|不要|别|不准|记得|先[问说给查]|[照按]这|这样)|^之后(?:都?(?:不要|别)|都(?:比?照|按|这样))
""")
# An instruction that leans on something else in the chat cannot stand as a rule by itself.
UNCLEAR = Phrases(r"""
    \b(?:like|do|doing|say|saying|use|using) (?:this|that|it|so)\b(?! \w)|\b(?:this|that) (?:way|format|style|tone|word)\b
    \b(?:write|make|put|translate) it\b|\b(?:above|the same)\b|[这那]样|[这那]么(?:写|说|做)|[这那][种个]|上面|刚才
""")
