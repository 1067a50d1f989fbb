"""The wordings that the detector knows, in English and Chinese.

Patterns read folded text (lower case, half width, Simplified), in which quotations are masked.
"""

# ruff: noqa: E501 (a pattern reads best on one line)

import re
from functools import cached_property


class Phrases:
    """Alternatives, one or more a line. Compiled at first use, which keeps start-up quick."""

    def __init__(self, lines: str) -> None:
        self._source = "|".join(line.strip() for line in lines.strip().splitlines())

    def __str__(self) -> str:
        return f"(?:{self._source})"

    @cached_property
    def regex(self) -> re.Pattern[str]:
        # With ASCII, \b also falls between a Latin word and a Chinese character.
        return re.compile(self._source, re.ASCII)


QUOTED = Phrases(r"""
    ```[\s\S]*?(?:```|$)|`[^`\n]+`|"[^"]*"|“[^“”]*”|「[^「」]*」|『[^『』]*』|《[^《》]*》
    (?<![a-z0-9])'[^'\n]+(?:'[a-z][^'\n]*)?'(?![a-z])|(?<![^\n])>[^\n]*|https?://[!-~]+
""")
# Whatever follows is something to work on, and is not addressed to Heedful.
MATERIAL = Phrases(r"""
    \b(?:translat|proofread|summari[sz]|rewrit|rephras|polish|edit|correct|fix|check|continu|complet)[^:\n]{0,60}[:\n]
    \b(?:following|below|said|says|wrote|writes|lyrics|sentence|text|message|e-?mail|quote)\b[^:\n]{0,30}:
    (?:翻译|翻成|译成|润色|改写|校对|总结|摘要|续写|修改|造句|以下|下面|下列|这句|这段|歌词|[^我]说|写道)[^:\n]{0,20}[:\n]
    (?:公告|通知|标语|告示|文案|讯息|消息|歌名|标题是|内容是?)[:\n]|^(?:请|帮我)*[写拟][^,:\n]{0,8}(?:公告|通知|告示),
    ^(?:please )?translate\b|^how (?:do|would) (?:you|i) say\b
""")
# A clause that hands over the words around it: "…, in Japanese?", "my boss said, …".
REPORTED = Phrases(r"""
    \b(?:he|she|they|(?:my|our|the|his|her) \w+) (?:just |always |once )?(?:said|says|told|tells|wrote|asked)\b
    \b(?:tell|ask|remind|text) (?:him|her|them|my|the)\b|\btranslate (?:this|that|it)\b
    (?:他|她|们|妈|爸|板|师|管|生|友|事|户|婆|公|东|理|监|导|方|长|家|哥|姐)(?:都|总是|常|一直|又|刚)?(?:(?:跟|对|和)我)?(?:说|讲|叫我|要我|告诉我)
    (?:跟|对|告诉|提醒)(?:他|她)|怎么(?:说|讲|翻)|(?:是什么|啥)意思|这句话?|造句|(?:显示|提示|跳出|弹出)$
""")

# Something that happened elsewhere, so a "try again" after it is not said to Heedful.
NARRATION = Phrases(r"""
    ^(?:if|when|step|error)\b|\b(?:failed|timed out|error|he|she)\b|如果|要是|的话|失败|错误|异常|超时|繁忙|[他她]|^(?:小孩|孩子|学生)
""")
CONDITION = Phrases(
    r"\b(?:when|whenever|if|time|for|in)\b|时|的话|如果|只要|每|凡是|遇到|碰到|我[问说贴传发给叫请]|你|写"
)
WORDING = Phrases(r"[都要是][讲说写]|\b(?:we (?:say|write|spell|call)|spelled|spelt)\b")

FILLER = Phrases(r"""
    (?:please|pls|plz|ok(?:ay)?|oh|hey|hi|hmm+|um+|ugh|well|so|and|but|also|then|now|just|btw|sorry)\b
    (?:thanks?(?: you)?(?: again)?|thx|cheers|actually|seriously|by the way|one more thing|heedful|kindly)\b
    请你?|麻烦你?|拜托你?|谢谢你?|谢啦|感谢|多谢|好的|好吧|嗯+|呃|唉|哎|欸|喂|对了|还有|另外|那就|不好意思
""")
LEAD = Phrases(rf"(?:{FILLER}|[ ,.!?。~:;…*-])*+")
PARTICLES = r"(?:[ 吧啦了喔哦啊呀嘛耶欸哈呢]|please|pls|thanks|好吗|好不好|可以吗|行吗|谢谢)*"
COULD_YOU = Phrases(r"""
    (?:can|could|would|will) (?:you|u|we)(?: please| just)* |i(?: want| need|'d like| would like) you to\s
    let'?s |你?(?:可不可以|能不能|可以|能否|能)(?:请你)?|我?(?:希望|要|想请)你
""")
QUESTION = Phrases(r"""
    ^(?:what|who|where|which|why|how|when (?:is|are|do|does|did|will|should|can))\b
    ^(?:is|are|was|does|did|should|shall|will|would|can|could|do (?:i|you|we|they))\b
    \?|怎么|怎样|如何|为什么|为何|什么(?!都|的)|哪|多少|是否|是不是|会不会|要不要|该不该|有没有|[吗呢]$
""")
REQUEST = Phrases(r"""
    (?:tell|give|show|write|draft|explain|describe|list|find|make|create|help|suggest|recommend)\b
    (?:translate|summari[sz]e|plan|remind|calculate|compare|search|look up|send|i need|i want an?)\b
    (?!.{0,6}时候?[要请都别不记])(?:现在|帮我|帮忙|给我|告诉我|写|介绍|解释|推荐|翻译|列出|查|提醒我|说说|讲个|讲一|我想(?:问|知道))
""")
ONE_OFF = Phrases(r"""
    \b(?:(?:this|one) time|(?:just )?this once|just once|for (?:now|today|the moment|once)|today only)\b
    \b(?:(?:for|in|on|just|only) this (?:one|reply|answer|message|post|e-?mail|draft|question|piece))\b
    \b(?:just|only) (?:today|here|now)\b|\btemporarily\b|\bone-off\b
    这一?次|这一?回(?![答复覆])|本次|暂时|暂且|就这一?[篇封则个题]|这一?[篇封则题](?:就|先)|今天(?:先|就)|先(?:不要|别|不用)|下不为例
""")
NOT_ONLY_NOW = Phrases(
    r"\bnot (?:just|only) (?:for )?(?:this|now|today)|不(?:只|仅|光|止)是?这|不是只有?这"
)

# What a reply looks and sounds like.
STYLE = Phrases(r"""
    \b(?:emojis?|emoticons?|bullet(?:s|ed)?|(?:numbered )?lists|markdown|bold|italics?|head(?:ing|er)s?|tables)\b
    \b(?:hashtags?|exclamation|(?:em.?)?dash(?:es)?|semicolons?|punctuation|(?:upper|lower).?case|caps|jargon|slang)\b
    \b(?:disclaimers?|caveats?|preambles?|filler|fluff|small talk|pleasantries|follow.up questions?|buzzwords?)\b
    \b(?:apolog\w+|swear\w*|flatter\w*|lectur\w+|hedg\w+|sugar.?coat\w*|(?:call|address)(?:ing)? me)\b
    表情|颜文字|贴图|条列|列点|分点|项目符号|编号|清单|表格|粗体|加粗|标题|[惊感]叹号|破折号|标点|[全半][形角]|敬语|术语
    套话|口头禅|陈词滥调|综上所述|总而言之|ai ?[味腔]|前言|寒暄|场面话|网络用语|免责|客套|废话|道歉|开场白|说教|奉承|马屁|反问|叫我|称呼|喊我|用语|成语|语气词|井号|星号
""")
ABOUT_REPLIES = Phrases(rf"""
    {STYLE}
    \b(?:repl(?:y|ies|ying)|answer\w*|respon[ds]\w*|sentences?|words?|paragraphs?|characters|tone|format\w*)\b
    \b(?:english|chinese|japanese|mandarin|traditional|simplified|spelling|metric|grams|celsius|units|\d\d.hour)\b
    \b(?:short(?:er)?|brief(?:er)?|concise|formal|casual|polite|direct|verbose|wordy|plain|blunt|to the point)\b
    \b(?:(?:say|writ|explain|mention|suggest|recommend|translat|summari[sz]|cit|repeat|greet)(?:e|ing)?)\b
    \b(?:sign(?:ing)?|(?:ask|tell|giv|show|remind)(?:e|ing)? me|(?:start|end|begin|open|clos)(?:e|ing)? (?:\w+ ){{0,3}}with)\b
    \b(?:headlines?|captions?|subject lines?|intros?|times|prices|numbers|currency|options|tl;?dr|bottom line|conclusions?|recipes?|recap|questions?)\b
    \b(?:sources?|citations?|links?|examples?|code|comments|summary|titles?|drafts?|posts?|e-?mails?|dates|asking)\b
    回答|回复|回覆|回应|回我|答案|句|字|词|段落|语气|口气|口吻|格式|排版|风格|[中英日]文|[繁简正]体|[公英]制|摄氏|单位|小时制
    简短|简洁|精简|啰嗦|正式|口语|结论|重点|来源|出处|链接|连结|例子|举例|代码|程式|注释|注解|摘要|总结|开头|结尾|署名|落款
    报价|价格|币|时间|纪要|报告|周报|信件?|行程|食谱|菜单|选项|方案|版本|签名|问候|名称|人名|贴文|文案|邮件|日期|金额|翻译|解释|推荐|建议|重复|问我|提醒我|给我|跟我|写|说|讲|提到
""")

# Markers that can only mean "and from now on", and weaker ones that need an instruction after them.
FROM_NOW_ON = Phrases(r"""
    \b(?:from (?:now|here|today|this point) on(?:wards?| out)?|going forward|henceforth|starting (?:now|today))\b
    从(?:现在|今天|此刻|今|此)(?:起|开始|以后|往后)|即日起|今后
""")
LATER = Phrases(rf"""
    {FROM_NOW_ON}
    \b(?:in (?:the )?future|moving forward|(?:for )?next time|by default|at all times|(?:as|make (?:it|this|that)) a rule|new rule|for future reference)\b
    \b(?:for|in) (?:all )?(?:your )?(?:future|all|every) (?:repl|answer|respon|message|post|draft|e-?mail|conversation|chat)\w*
    \b(?:whenever|every time|each time|any ?time|when) (?:you (?!sa[iy]|mention|refer|get a|have (?:a|time)|can\b|are (?:done|ready|free))\w+|i (?:ask|say|send|paste|give|type|write|share))
    \b(?:any|every)thing (?:that )?you (?:\w+ )?(?:suggest|recommend|write|send|draft|make|plan|give)\b|\b(?:from here on in|for good|permanently)$|^ever$
    \b(?:every|each) (?:reply|answer|response)\b|^(?:every|each|all) (?:e-?mail|post|draft|title|summar)\w*(?= (?:should|must|needs))
    \b(?:in|from) your (?:replies|answers|responses|messages)\b
    \b(?:in|on|for|from|of|to) (?:all|any)(?: of)? (?:my|your|our) (?:repl|answer|respon|message|post|draft|e-?mail)\w*
    ^(?:纪要|周报|报告|标题|贴文|文案|邮件|回答|回复|回覆|报价单?|金额|日期|摘要)(?:以后|往后|之后)
    ^(?:那么?|你|记住|记得|我希望你?|希望你?)?(?:以后|往后|日后|之后|下次|下回|接下来(?=.*[都律])|每次|每当)
    (?<![完了到])(?:以后|往后|下次)(?=[都请别就也少要改省用只]|不[要用准许]|一律|直接|记得|统一|可以|通通|全|尽量|帮我|给我)
    (?<![完了到])之后(?=都|一律|请|不要再|别再)|一律|^(?:默认|预设)(?=[都就用])|^(?:凡是|只要是?我)
""")
# "Remember" marks an instruction as lasting, but as often brings a plain fact.
REMEMBER = Phrases(r"""
    ^(?:remember(?: this| that)?|(?:keep|bear) (?:this |that )?in mind|(?:don'?t|do not) forget|note(?: that| to self)?|for the record|rule)\b
    ^(?:你要?|给我|帮我|要)?(?:记住|记好|记着|记下来?|记起来|记一下|牢记|切记)(?:这一?点)?[了啦喔哦]?|^记得(?=我|$)
""")
VERB = Phrases(r"""
    (?:use|answer|reply|respond|write|speak|talk|say|call|address|refer|keep|make|be|give|show|tell|ask)\b
    (?:add|include|put|start|begin|end|finish|sign|skip|avoid|drop|omit|leave|cut|limit|stick|format|cite)\b
    (?:mention|explain|translate|summari[sz]e|suggest|recommend|list|provide|send|check|convert|spell|go)\b
    (?:apologi[sz]e|assume|treat|remember|prefer|default|lead|get|greet|repeat|bold|capitali[sz]e|number)\b
    (?:wrap|quote|link|round|remind|offer|confirm|double.check|swear|guess|open|close|try|sound|act|attach)\b
    (?:bring|pad|hedge|lecture|preface|highlight|specify|state|label|sort|group|name|run|follow|match|exclude|remove|ditch|lose|append|display|present|print|note)\b
""")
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
    ^(?!我(?!问|说|贴|传|发|给|叫|请|让|要你|的)|.*(?:想|打算|会|可能)).{{0,14}}?(?:不要|别(?![人的])|不用|不准|不许|禁止|请|一律|都|记得|务必|尽量|直接|只|先|少|改|用|叫我|称呼|给我|帮我|控制|保持|加上|附|要|就|[一短]点|以内|超过|省[掉略]|[拿去删]掉|统一|不能|不可以|写成?|标[上注]|按|照|避[开免]|必须|最多|至少|放在?[最前后])
""")
# Lasting with no marker, provided that the subject is Heedful's replies.
HABIT = Phrases(rf"""
    (?:{COULD_YOU}|you (?:should|must|need to) |remember to |make sure (?:to|you) )?(?:(?:always|never(?: ever)?|do(?: not|n'?t) ever) (?!give up|say never|be \w+ing){VERB}|(?:stop|quit) (?:\w+ing|with)\b)
    we (?:always |never |don'?t )?(?:say|write|spell it) □|no more\b(?! than)|no .*\bever$|enough with\b|(?:i )?(?:do not|don'?t) .*\b(?:again|any ?more|ever|every|all the time)\b|(?:do not|don'?t) (?:keep|always)\b
    (?:do not|don'?t) (?:call|address) me\b|(?:call|address) me (?:as )?(?!at\b|back|when|if|later|tomorrow|an? |in\b|on\b|crazy)\S+(?: \S+)?$
    keep (?:all )?(?:your |all )?(?:answers|replies|responses)|i (?:prefer|like(?! (?:your|the|these|those)\b)|want) .*\b(?:answers|replies|responses)\b(?! (?:to|for|from|on)\b)
    i (?:never|always|don'?t ever) want (?!to (?!see|hear))|(?:your |my |all )?(?:{STYLE}|replies|answers|titles|posts|drafts|e-?mails|dates|times|prices|numbers) (?:should|must) (?:always|never)\b
    (?=.*{STYLE}){PERMISSION}.*(?:\b(?:again|now)|了)$
    [^我]{{0,10}}?(?:永远|绝对|再也|一概|任何时候)都?(?:不要|别|不准|不许|不能|要|用)|(?:(?:所有|任何|全部)的?|每[篇封则份个条张]).{{0,8}}都(?:要|不要|别|用|得|不能)
    (?:你的)?(?:回答|回复|回覆)的?时?候?都?(?:不要|别|不能|请|尽量|要|最多|控制|保持)|我(?:比较)?(?:喜欢|偏好).{{1,8}}的(?:回答|回复|回覆)
    [^我]{{0,8}}(?:不要|别)再(?:用|加|写|说|出现|提|放)
    {COULD_YOU}?你?(?:回答|回复|回覆)?时?(?:(?:不要|别|不准|不许|不用)(?:再|老是?|总是|一直|每次|每句|动不动)|永远|(?:千万|绝对|再也)(?:不要|别)|停止)
    (?:不要|别)(?:叫|称呼|喊)我|(?:叫|称呼)我.{{1,6}}就(?:好|行|可以)|(?:记住|记得).*(?:都|不要|别)|(?:所有|每[个则次条]|你的)(?:回答|回复|回覆).*(?:都|要)
""")
# Having to say it again: of an instruction it is a standing one, of a fact it is a fix.
TOLD_YOU = Phrases(r"""
    (?:(?:as|like|i thought) )?i(?:'ve| have)? (?:already |just )?(?:(?:told|asked|keep telling) you(?! about)|said(?! (?:yes|no) to|hi\b|good))(?: (?:this|that|before|already|twice|earlier|last time|\w+ times))*\b
    how many (?:more )?times (?:do|have|must|did) i(?: (?:have|need) to)? \w+(?: you| it| this)?|didn'?t i (?:just |already )?(?:tell you|ask you|say)
    for the (?:last|\w+th|third|second) time|we(?:'ve| have)? (?:talked about|been over|discussed) this
    我?(?:不是|都|就|已经|早就|明明|之前|上次|刚刚?才?)*(?:跟你|和你)?(?:说|讲|告诉|提醒|交代|强调)(?:过(?!的)你?|了(?=.{1,3}[次遍]))了?(?:(?:很多|好多|好几|多少|几|.{1,2})[次遍])?了?吗?
    (?:我?(?:不是|都|就)|跟你(?=说了))(?:跟你|和你)?(?:说|讲|叫你|让你)了?(?=.)(?![的话过])|我?说了(?=不要|别|要)|(?:到底)?还?要我?(?:说|讲)(?:几|多少)[次遍]
""")
AGAIN = Phrases(r"(?:once )?again$|又来了|还是一样")
RELAPSE = Phrases(r"""
    (?:why (?:do|are|did) )?you(?:'re| are)? (?:keep|still) \w+ing|you(?:'ve|'re)? \w+(?:ed|ing) .*\bagain$|again with\b
    你?(?:怎么|为什么|干嘛)(?:又|还在|还是|老是|总是|一直)|你(?:又|老是|总是|还是)|又[用加]
""")
BAN = Phrases(rf"""
    (?:do not|don'?t|no|avoid)(?: use| add| using| any| so many)* {STYLE}(?: points?| marks?)?{PARTICLES}$
    (?:lose|drop|ditch|cut|skip|cut out|i (?:hate|don'?t (?:like|want))) (?:the |all the )?{STYLE}(?: points?| marks?)?{PARTICLES}$
    (?:不要|别|不准|少|禁止|我(?:不喜欢|讨厌))(?:用|使用|加|放)?{STYLE}(?:符号|式)?{PARTICLES}$
""")
RESOLUTION = Phrases(r"""
    \b(?:i|we)(?:'ll| will|(?:'m|'re| am| are) (?:going to|gonna)| want to| plan| promise| swear| decided?| hope| should)
    我们?(?:要|想|会|决定|打算|一定|再也|不再|就|得)
""")
# An instruction that leans on something else in the chat cannot stand as a rule by itself.
UNCLEAR = Phrases(r"""
    \b(?:like|do|doing|say|saying|use|using) (?:this|that|it|so)\b(?! \w)|\b(?:this|that) (?:way|format|style|tone|word)\b
    \b(?:write|make|put|translate) it\b|\b(?:above|the same)\b|[这那]样|[这那]么(?:写|说|做)|[这那][种个]|上面|刚才
""")

PART_NOUNS = "(?:title|tone|answer|reply|ending|intro|first|second|last|format)"
POLITE = Phrases(rf"""
    ^{COULD_YOU}(?:not |stop |quit |always |never |avoid |不要|别|都|少|再|只|用|直接|{VERB}(?! me\b))
    ^(?:回答|回复|回覆)?{COULD_YOU}.{{0,6}}(?:不要|别再)
    ^{COULD_YOU}(?:call|address) me|(?:好吗|好不好|可以吗|行吗|行不行)$|^(?:回答|回复|回覆)?(?:可以|能不能|可不可以)(?:不要|别|都)
    ^(?:不要|别).*(?:什么|怎么|哪|要不要|是否|是不是|有没有)
""")
ADDRESSED = Phrases(r"""
    \b(?:you|your|me|please|don'?t|do not|never|always)\b|你|请|帮我|给我
    ^(?:以后|今后|往后|下次)[^我会]{0,8}(?:都|一律|不要|别|不准|记得)|^之后都?(?:不要|别)
""")
# An order that can hardly be anything else, whatever it is about.
ORDER = Phrases(rf"(?:always|never|do(?: not|n'?t) ever|not to) {VERB}|(?:不要|别)[用加写说排放提]")
ADJUSTMENT = Phrases(rf"""
    ^(?:{COULD_YOU})?(?:(?:make|keep) (?:it|them|things|your|answers|replies)\b|be (?:more|less|brief|concise)|use\b|no (?!idea)|don'?t (?!know)|avoid\b)
    ^(?:give|tell|show) me (?:just|only|the answer)|^(?:write|say|explain) it\b|^(?:with(?:out)?|more|less|fewer|only|shorter|longer)\b
    ^(?:也|就|要|再)?(?:不要|别(?![人的])|不用|用|改|少|直接|只要|尽量)|^.{{1,6}}[一短]点[吧啦]?$|就(?:好|行|可以)了?$
""")
REMARK = Phrases(rf"""
    ^(?:it|they|that|those|this|these|you|your|the {PART_NOUNS})\b|^i(?:'m| am) (?:allergic|vegetarian|vegan)|^i (?:really |just )?(?:hate|don'?t (?:like|need|want)|can'?t (?:stand|read)|prefer|find|know|mean it)
    ^(?:no+|nope|nah|yes|great|good|nice|perfect|wrong|ever|remember|note|listen|look|(?:stop|quit) (?:it|that)|too \w+|not (?:\w+ ?){{1,3}})$
    ^(?:这|那样|你|很|太|好|真|有点|看[了得起着不]|读起|听起|感觉|写[得的]|不[对行好是太够喜]|我(?:真的|很)?(?:不喜欢|不想|不需要|讨厌|看不|不习惯|觉得|受不了|比较|会看))|^记[住得]了?$|^我(?:不吃|不喝|吃素|对.{{1,6}}过敏)
""")
UNDERSTOOD = Phrases(
    r"got it|understood|understand|will you|can you|all ?right|(?:知道|懂|明白|记住|可以|好|行)了?[吗没]|好不好"
)

ORDINALS = {
    "title": "title|headline|heading|subject(?: line)?|标题|主旨",
    "first": "(?:first|1st|opening) paragraph|intro(?:duction)?|opening|第[一1]段|首段|开头",
    "last": "(?:last|final|closing) paragraph|ending|conclusion|最后一?段|末段|结尾",
    "2": "(?:second|2nd) paragraph|第[二2]段",
    "3": "(?:third|3rd) paragraph|第三段",
    "4": "(?:fourth|4th) paragraph|第四段",
    "5": "(?:fifth|5th) paragraph|第五段",
}
NUMBERED_PART = Phrases(r"paragraph (\d\d?)|第(\d\d?)段")
PART = Phrases("\n".join([*ORDINALS.values(), r"paragraph \d\d?|第\d\d?段"]))
ONLY = Phrases(
    rf"(?:only |only do )?the {PART}(?: only)?$|(?:只要?|就)[改换]?{PART}(?:就好|就行|的?部分)?$"
)
_IT = rf"(?:(?:just |only )?(?:it|that(?: one)?|this(?: one)?|everything|(?:the|your|that) (?:last |previous |whole )?(?:one|thing|answer|reply|response|draft|post|e-?mail|translation)|(?:the )?{PART})(?: only)?)"
_ZH_IT = rf"(?:只要?|就|把|帮我|给我|你|全部|整[个篇份段封则]|全?[删砍][了掉]|全文|通通|都|这[个段篇版次份封则]?|那[个段]?|还是|要不|干脆|直接|再|请|麻烦|{PART}|的?部分)*"
_ONCE = r"(?:一?[次遍下个版份篇段封则组批]|过|看看?|试试|给我|就?[好行]|即可)*"
_ZH_MAKE = "(?:写|做|来|生成|产生|产出|回答|回复|回覆|答|翻译?|计?算|想想?|思考|弄|给我?|整理|说明?|讲|解释|排|安排|规划|拟|列|画|编|组织|总结|推荐|设计|分析|改)"
_OTHER = r"(?:another|(?:an? |some )?(?:completely |totally |whole )?(?:different|new|fresh|other))"
_ANEW = rf"(?:again|over|afresh|fresh|anew|differently|once more|one more time|from (?:scratch|the top|zero)|(?:in |with |from )?{_OTHER} (?:way|approach|angle|direction))"
_DISCARD = (
    r"(?:(?:scrap|scratch|bin|ditch|forget|delete|toss|trash|throw) (?:it|that|this)(?: \w+)? and )"
)
_ZH_OTHER = r"(?:换一?[个种]|用?(?:别的|另一[个种]|(?:完全)?不同的?|其他的?))(?:方式|方法|说法|讲法|写法|做法|角度|方向|思路|风格|语气|口吻|版本|切入点)"
REDO = Phrases(rf"""
    {COULD_YOU}?{_DISCARD}?(?:(?:re-?do|regenerate|retry)(?: {_IT})?(?: {_ANEW})*|rewrite (?:the (?:whole|entire) \w+|it all|everything))
    {COULD_YOU}?{_DISCARD}?(?:(?:start|try|go|begin)(?: {_IT})?|(?:do|(?:re)?write|answer|draft|explain|put|phrase|word) {_IT}|say {_IT}(?! again))(?: all)?(?: {_ANEW})+
    (?:{COULD_YOU}|can i (?:get|have|see) )?{_DISCARD}?(?:give (?:me|it) |write |try |take |use |have )?{_OTHER} (?:version|draft|answer|take|attempt|approach|angle|go|try|shot|stab|crack|pass|ones)(?: at {_IT})?
    {COULD_YOU}?(?:try something (?:completely |totally )?(?:else|different)|(?:go )?back to the drawing board|(?:take it |again )?from the top)
    {COULD_YOU}?{_ZH_IT}(?:{_ZH_OTHER})?(?:重新(?:再?(?:帮我|给我)?{_ZH_MAKE})?|重(?:{_ZH_MAKE}|试)|(?:打掉|砍掉|推倒|推翻)重[练来做写]|[从重]头再?(?:来|写|开始)){_ONCE}(?:{PART}{_ONCE})?
    {COULD_YOU}?{_ZH_IT}(?:{_ZH_OTHER}[再来]?{_ZH_MAKE}?{_ONCE}|再(?:试|{_ZH_MAKE})一[次遍版]|再试试|再?(?:给我|来|写)另?一个(?:不同的|别的|新的?)?版本|换一[版批组])
""")
# With an instruction after it, this asks for an edit of the reply and not for a fresh start.
BARE_REDO = Phrases(rf"""
    {COULD_YOU}?(?:rewrite(?: {_IT})?|again|do.over|scrap (?:that|it)|one more time|once more|from scratch)|{_ZH_IT}(?:换[一几]?个(?:别的)?|换别的|再来|再(?:想|给我?|来)[一几]个)
""")
CONSTRAINT = Phrases(r"""
    (?:but|and|with(?:out)?|using|in|as|so|this time|no|not|more|less|too|make|keep|because|properly|it'?s|that'?s|(?!later)\w+er)\b|太|但|不要|别|要|用|这次|得|[^ ]{1,3}一点
""")

_WRONG = r"(?:wrong|incorrect|inaccurate|false|mistaken|not (?:quite |really )?(?:right|correct|true|accurate|it))"
_ZH_WRONG = r"(?:不太?对|不太?正确|不准确|有误|错了|错误|是错的|有错|有问题|不符合?|不一致)"
FIX = Phrases(rf"""
    (?:no+,? )?(?:that|this|it|you|(?:your|the|that) (?:\w+ )?(?:answer|reply|response|calculation|translation|result))(?:'?s|'re| is| are| was| seems| looks)(?: still| all| just| completely| totally)? {_WRONG}
    (?:still )?{_WRONG}(?: answer| again)?$|(?:that|this) (?:isn'?t|can'?t be|doesn'?t (?:seem|sound|look)) (?:right|correct|true)
    (?:(?:that|this|it)(?:'?s| is) not |(?:that|this) isn'?t |not )what i (?:\w+ )?(?:ask|mean|want|said|need|was|had)
    no+,? i (?:meant?|said|asked|wanted)\b|i (?:meant|asked (?:you )?for|didn'?t (?:ask|say|mean that))\b
    (?:i think )?you(?:'ve| have)? (?:forgot|missed|misunderstood|misread|ignored|left out|got (?:\w+ ){{1,3}}wrong|made (?:an? |that |it )(?:mistake|error|up))
    you (?:still )?(?:didn'?t|did not|haven'?t) (?:answer|follow|include|listen|read|understand)|are you (?:really |quite )?(?:sure|certain)\b
    (?:i (?:don'?t think|doubt) (?:that|this)(?:'s| is) (?:right|correct|true))|i (?:think|believe) (?:that|this|you)(?:'s|'re| is| are) {_WRONG}
    (?:还是|这|这个|这样|完全|好像|根本|又)*{_ZH_WRONG}{PARTICLES}$|不是[这那](?:样|个)(?:的|意思)?{PARTICLES}$
    (?:我觉得)?你?(?:好像|又|完全|是不是)*(?:搞|弄|说|算|写|理解|记|看|答|翻译?|听)错了|你(?:好像|又)?(?:错了|误会|误解|漏了|漏掉|忘了|忽略了|遗漏)|答非所问
    (?:我觉得)?(?:你|上面|上述|刚才|刚刚)[^,]{{0,12}}(?:回答|答案|回复|回覆|计算|理解|翻译|说法|结果|[说写算给]的)[^,]{{0,14}}{_ZH_WRONG}
    我(?:说|问|要|指)的(?:不?是)|我的意思是|我不是(?:这个意思|问|要)|这?不是我(?:想?要|问|说)的|你确定|确定[吗嘛]$|你(?:并|根本|完全|还是)?没有?(?:回答|按照?|理解|遵[守循]|改)
    (?:我[觉感][得觉])?你[^,]{{0,10}}(?:{_ZH_WRONG}|不够)|(?:答案|回答|结果|计算)[^,]{{0,4}}(?:{_ZH_WRONG}|不完整)|(?:不要|别)[瞎乱][编造说写]
    你再?(?:好好|仔细)(?:看|读|想|检查)|你再(?:看|读|想|检查|算)|你看清楚|谁[跟和]你说|我哪有说|我(?:可|又|并)?没有?(?:说|让你|叫你)
""")
_FLAW = r"(?:long|short|formal|casual|wordy|verbose|vague|generic|stiff|salesy|cheesy|technical|complicated|robotic|boring|dry|blunt)"
_ZH_FLAW = r"(?:长|短|正式|随便|口语|啰嗦|冗长|生硬|官方|笼统|空泛|复杂|无聊|浮夸|夸张|死板|严肃|肉麻|文绉绉)"
COMPLAINT = Phrases(rf"""
    (?:(?:that|this|it)(?:'?s| is| was| sounds| reads) )?(?:still |way |a bit |far |much )*too {_FLAW}(?: and (?:too )?\w+)?{PARTICLES}$
    (?:这个?|这样|你?写[得的]|你?回答得?|语气|还是)*(?:太|有点太?|过于){_ZH_FLAW}{PARTICLES}$
""")
REJECTION = Phrases(r"""
    (?:no+|nope|nah|(?:that's |this is )?(?:no|not) good|not (?:this|that|like that)|i don'?t like (?:it|that|this))$
    (?:none|neither) of (?:these|those|them)|(?:这[个些]?|这样|这版|写[得的]|.个)?(?:都|还是)?(?:不行|不好|不是|不要|不满意|不喜欢|不ok)
""")
REASON = Phrases(r"""
    \b(?:too|not|no|never|less|more|fewer|without|should(?:n'?t)?|wrong|missing|lacks?|needs?|instead|rather|stop|avoid)\b
    n't\b|\b(?:dont|didnt|sound(?:s|ed)|felt|feels|reads|looks|looked|seem(?:s|ed)|shorter|longer|simpler|clearer|friendlier|warmer)\b
    ^(?:it|that|you|the \w+)(?:'s| was| is| were| had| used| forgot| missed| left| made| got| kept)\b|^(?:use|keep|make it|be|i (?:wanted|meant|asked|prefer|hate))\b
    太|不|没|别|错|像|应该|一点|一些|有点|过于|少了|漏|缺|改|换|要更|^用|我要的
""")
FLAW = Phrases(rf"{STYLE}|\b(?:{_FLAW}|tone|length)\b|{_ZH_FLAW}[了啦]?$|语气|废话")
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
