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
