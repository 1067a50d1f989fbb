"""The wordings of a request to start over."""

# ruff: noqa: E501 (a pattern reads best on one line)

from bot.learning.detector.roles import COULD_YOU
from bot.learning.phrases import Phrases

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

# A redo names nothing new: besides its verb, it has only words that point at the last reply.
_WORK = "(?:one|thing|bit|answer|reply|response|draft|version|attempt|post|e-?mail|message|text|translation|summary|explanation|plan|list|table|report|outline|letter|story|poem)"
_IT = rf"(?:(?:just |only )?(?:(?:the|your|that|this) (?:last |previous |whole |entire )?{_WORK}|(?:the )?{PART}|(?:all (?:of )?)?(?:it|that|this|these|those|them)|everything)(?: only| for me)?)"
_OTHER = r"(?:another|one more|an alternat\w+|(?:an? |some )?(?:completely |totally |entirely |whole |brand |very )?(?:different|new|fresh|other|better|second))"
_ANEW = rf"(?:(?:over )?(?:again|agian|agin)|over|afresh|fresh|anew|(?:completely |totally )?differently|once more|one more time|from (?:scratch|the (?:top|start|beginning|ground up)|zero|square one|a (?:blank|clean) \w+)|(?:in |with |from )?{_OTHER} (?:way|approach|angle|direction))"
_WHOLLY = r"(?:completely|entirely|totally|fully)"
_DISCARD = rf"(?:scrap|scratch|bin|ditch|forget|ignore|disregard|discard|delete|drop|wipe|erase|toss|trash|chuck|throw)(?: out| away| about)? {_IT}(?: out| away)?"
_LEAD_IN = Phrases(rf"""
    {COULD_YOU}|(?:can|could|may) i (?:get|have|see) |i(?: want| need|'d like| would like) (?!to\b)|(?:how|what) about |why (?:don'?t (?:you|we)|not)\s
    (?:(?:do )?you )?mind |(?:i think )?(?:you|we) (?:(?:need|have) to|should|must|can|could|'d better) |(?:shall|should) we |time to\s
    (?:no+|nope|nah|yeah|wrong|maybe|perhaps|honestly|let me see|please|just|{_WHOLLY}) |(?:{_DISCARD}|go back|go ahead|think again) (?:and|then|&)\s
""")
_GIVE = r"(?:(?:giv(?:e|ing) (?:me|it|this|that)|(?:writ|mak|tak|us|hav|generat)(?:e|ing)|try(?:ing)?|do|draft|show|send|go (?:in|with|for)|come up with|think of)(?: me)? )"
_MAKE = r"(?:do|(?:re)?writ|answer|draft|explain|put|(?:re)?phras|(?:re)?word|generat|run|mak|translat|summari[sz]|approach|tackl|attempt|rework)(?:e|ing)?"

_ZH_WORK = "(?:回答|答案|回复|回覆|内容|版本|草稿|稿子?|文案|贴文|文章|邮件|信|翻译|方案|行程|计划|报告|摘要|大纲|表格)"
_ZH_IT = rf"(?>只要?|就|把|帮我|帮忙|给我|我们|你|您|全部|整[个篇份段封则体]|全?[删砍][了掉]|舍弃|放弃|忽略|全文|通通|都|完全|彻底|[这那]一?[个段篇版次份封则些]?|(?:上面|以上|刚才|刚刚|前面)的?|还是|要不要?|不如|不然|干脆|直接|再|请|麻烦|(?:{PART})的?|{_ZH_WORK}|的?部分)*?"
_MEASURE = "[次遍下个版份篇段封则组批张首]"
_ONCE = rf"(?:一?{_MEASURE}|过|看看?|试试看?|给我|就?[好行]|即可|(?:新|别|不一样|不同|其他)的|{_ZH_WORK})*"
_ZH_MAKE = "(?:撰写|写|做|来|生成|产[生出]?|输出|出|回答|回复|回覆|作答|解答|答|回|翻译?|计?算|想想?|思考|构思|弄|搞|跑|给我?|整理|整|说明?|讲|解释|描述|表[达述]|排版?|安排|规划|起草|草?拟|列|画|编[写辑排]?|创作|组织|总结|推荐|设计|分析|修?改写?|润色|调整)"
_ZH_WAY = "(?:方式|方法|说法|讲法|写法|做法|角度|方向|思路|风格|语气|口吻|版本|切入点)"
_ZH_OTHER = rf"(?:换一?[个种](?:别的|新的|不同的?|不一样的)?|[用从换]?(?:别的|另外?一[个种]|(?:完全)?(?:不同的?|不一样的)|其他的?)){_ZH_WAY}"
_ZH_ANEW = rf"重新(?:再?(?:帮我|给我)?{_ZH_MAKE}|(?!启动|开|安装|登|连|载|设[定置]|认识|介绍)[^ 一]{{2}}(?=一{_MEASURE}))?"
_REDO = Phrases(rf"""
    (?:(?:re-?do|regenerat|retry|re-?roll|redraft|rethink)(?:e|ing)?(?: {_IT})?(?: {_ANEW}| {_WHOLLY})*|{_WHOLLY} re(?:write|work)(?: {_IT})?)
    (?:re(?:write|work) (?:the (?:whole|entire) \w+|it all|everything|{_IT} {_WHOLLY})|(?:(?:it|this|that) needs |do |give it )?(?:an? (?:complete|total|full) rewrite|a re-?do|redoing|to be (?:redone|rewritten)))
    (?:(?:start|try|go|begin|rewrite)(?:ing)?(?: {_IT})?|{_MAKE} {_IT}|(?:do|write|answer|generate)(?= again)|say {_IT}(?! again))(?: all)?(?: {_ANEW})+
    {_GIVE}?{_OTHER} (?:version|draft|answer|response|take|attempt|approach|angle|direction|go|try|shot|stab|crack|pass|ones)(?: (?:at|on|of) {_IT})?(?: {_ANEW})*
    (?:try something (?:else|different|new)|{_GIVE}something {_WHOLLY} (?:else|different|new)|(?:go )?back to (?:the drawing board|square one)|(?:take it |again )?from the top|(?:a )?clean slate|(?:it|this|that) redone)
    {_DISCARD} (?:and|then) (?:{_GIVE}|start with )(?:{_OTHER}(?: \w+)?|something (?:else|new|different))
""")
_ZH_REDO = Phrases(rf"""
    (?:{_ZH_OTHER}[再来]?)?(?:{_ZH_ANEW}|(?:重(?:{_ZH_MAKE}|试)){{1,3}}|(?:打掉|砍掉|推倒|推翻)重[练来做写]|[从重][头零]再?(?:来|写|做|开始)){_ONCE}(?:{PART}{_ONCE})?
    (?:{_ZH_OTHER}[再来]?{_ZH_MAKE}?|再(?:帮我|给我)?(?:试|{_ZH_MAKE})一?[次遍版]|再试(?:试|一下|看看)|(?:给我|{_ZH_MAKE})?(?:另外?一个|一?个(?:不同的|不一样的|别的|新的?))版本|再(?:给我|{_ZH_MAKE})一?个版本|换一?[版批组](?!本)|另外?{_ZH_MAKE}一{_MEASURE}){_ONCE}
""")
REDO = Phrases(rf"{_LEAD_IN}*{_REDO}|{COULD_YOU}?{_ZH_IT}{_ZH_REDO}")
# Alone or after a complaint this is a redo. Otherwise it asks for an edit, or for more of the same.
BARE_REDO = Phrases(rf"""
    {_LEAD_IN}*(?:re(?:write|work)(?: {_IT})?|again|do.over|scrap (?:that|it)|one more time|once more|from scratch)
    {COULD_YOU}?{_ZH_IT}(?:换[一几]?个(?:别的)?|换别的|换掉|再来|再(?:想|给我?|来)[一几]个|换一?[个种].{{1,6}}的{_ZH_WAY})
""")
ANOTHER = Phrases(rf"""
    {_LEAD_IN}*{_GIVE}?(?:{_OTHER}(?: {_WORK})?|(?:{_OTHER}|more) (?:ideas|options|suggestions|titles|names)|something (?:else|new|different|better))
    {_LEAD_IN}*(?:(?:scrap|bin|ditch|toss|trash) {_IT}|take (?:two|2)|restart|do better|any(?:thing)? (?:others?|else|better))
    (?:还?有没有|还?有)(?:别|其他|更好)的|(?:整个|全部|都)换掉|换一?[个种].{{0,6}}的
    {COULD_YOU}?{_ZH_IT}(?:再(?:帮我|给我)?{_ZH_MAKE}|换){_ONCE}
""")
# After a complaint, a word for starting over is enough. The match is empty: all of it is the reason.
REDO_WITHIN = Phrases(rf"""
    (?!.*\b(?:i|we|he|she|they|had to)\b(?! (?:gave|sent|said|asked|told)))(?=.*\b(?:redo|regenerate|(?:start|try|do it|write it) (?:over|again)|from scratch)\b)
    (?!.*(?:[他她想]|我(?![给的说们])|打算|准备|只好|已经|了$))(?=.*(?:重新?{_ZH_MAKE}|重新开始|[从重]头.{{1,2}}一[遍次]))
""")
PRONOUN = Phrases(r"^(?:this|that|it)(?:'?s| is| was) (?:so |really |way )?")
CONSTRAINT = Phrases(r"""
    (?:but|and|with(?:out)?|w(?=/)|using|like|in|as|so|this time|no|not|more|less|too|make|keep|because|properly|it'?s|that'?s|(?!later)\w+er)\b|太|但|不要|别|要|用|这次|得|[^ ]{1,3}一点
""")
