"""The ways of saying that a reply was wrong or unwelcome."""

# ruff: noqa: E501 (a pattern reads best on one line)

from bot.learning.detector.clauses import PARTICLES, Clause
from bot.learning.detector.subjects import STYLE
from bot.learning.phrases import Phrases

_WRONG = r"(?:wrong|incorrect|inaccurate|false|mistaken|not (?:quite |really )?(?:right|correct|true|accurate|it))"
_ZH_WRONG = r"(?:不太?对|不太?正确|不准确|有误|错了|错误|是错的|有错|有问题|不符合?|不一致)"
FIX = Phrases(rf"""
    (?:no+,? )?(?:that|this|it|you|(?:your|the|that) (?:\w+ )?(?:answer|reply|response|calculation|translation|result))(?:'?s|'re| is| are| was| seems| looks)(?: still| all| just| completely| totally)? {_WRONG}
    (?:still )?{_WRONG}(?: answer| again)?$|(?:that|this) (?:isn'?t|can'?t be|doesn'?t (?:seem|sound|look)) (?:right|correct|true)
    (?:(?:that|this|it)(?:'?s| is) not |(?:that|this) isn'?t |not )what i (?:\w+ )?(?:ask|mean|want|said|need|was|had)
    no+,? i (?:meant?|said|asked|wanted)\b|i (?:meant|asked (?:you )?for|didn'?t (?:ask|say|mean that))\b
    (?:the|that|your) (?:\w+ )?(?:date|time|name|number|total|figure|price|maths?|spelling|link|step|line|point|part|title)s? (?:is|are|was) (?:still )?(?:{_WRONG}|off|broken)$
    (?:that|this) (?:doesn'?t|does not|didn'?t) (?:answer|address)|the \w+ you (?:gave|wrote|sent)(?: me)? (?:doesn'?t|does not|didn'?t|is {_WRONG})
    (?:that|this)(?:'s| is) not how (?:you|i)\b|you(?:'re| are) missing\b|wrong (?:one|date|day|name|file|language|person|city)$
    (?:第.{{1,2}}[条步点段行句项题个]|名字|日期|时间|数字|金额|价格|单位|格式|顺序)也?都?(?:好像)?[写打算搞弄]?{_ZH_WRONG}{PARTICLES}$|你(?:给|写)的.{{1,4}}(?:[跑用打]不|不能|报错)
    你(?:把.{{1,8}})?(?:[搞弄写说记][混反]|[少多漏][算写看]了)|我是[说问指]|[跟和与]我(?:要求|说|要)的不(?:一样|同|符)
    (?:i think )?you(?:'ve| have)? (?:forgot|mixed up|confused|misspel\w+|skipped|missed|misunderstood|misread|ignored|left out|got (?:\w+ ){{1,3}}wrong|made (?:an? |that |it )(?:mistake|error|up))
    you (?:still )?(?:didn'?t|did not|haven'?t) (?:answer|follow|include|listen|read|understand)|are you (?:really |quite )?(?:sure|certain)\b
    (?:i (?:don'?t think|doubt) (?:that|this)(?:'s| is) (?:right|correct|true))|i (?:think|believe) (?:that|this|you)(?:'s|'re| is| are) {_WRONG}
    (?:还是|这|这个|这样|完全|好像|根本|又)*{_ZH_WRONG}{PARTICLES}$|不是[这那](?:样|个)(?:的|意思)?{PARTICLES}$
    (?:我觉得)?你?(?:好像|又|完全|是不是)*(?:搞|弄|说|算|写|理解|记|看|答|翻译?|听)错了|你(?:好像|又)?(?:错了|误会|误解|漏了|漏掉|忘了|忽略了|遗漏)|答非所问
    (?:我觉得)?(?:你|上面|上述|刚才|刚刚)[^,]{{0,12}}(?:回答|答案|回复|回覆|计算|理解|翻译|说法|结果|[说写算给]的)[^,]{{0,14}}{_ZH_WRONG}
    我(?:说|问|要|指)的(?:不?是)|我的意思是|我不是(?:这个意思|问|要)|这?不是我(?:想?要|问|说)的|你确定|确定[吗嘛]$|你(?:并|根本|完全|还是)?没有?(?:回答|按照?|理解|遵[守循]|改)
    (?:我[觉感][得觉])?你[^,]{{0,10}}(?:{_ZH_WRONG}|不够)|(?:这个)?(?:答案|回答|结果|计算)[^,]{{0,4}}(?:{_ZH_WRONG}|不完整)|(?:不要|别)[瞎乱][编造说写]
    你再?(?:好好|仔细)(?:看|读|想|检查)|你再(?:看|读|想|检查|算)|你看清楚|谁[跟和]你说|我哪有说|我(?:可|又|并)?没有?(?:说|让你|叫你)
""")
_FLAW = r"(?:long|short|formal|casual|wordy|verbose|vague|generic|stiff|salesy|cheesy|technical|complicated|robotic|boring|dry|blunt)"
_ZH_FLAW = r"(?:长|短|正式|随便|口语|啰嗦|冗长|生硬|官方|笼统|空泛|复杂|无聊|浮夸|夸张|死板|严肃|肉麻|文绉绉)"
COMPLAINT = Phrases(rf"""
    (?:(?:that|this|it)(?:'?s| is| was| sounds| reads) )?(?:still |way |a bit |far |much )*too {_FLAW}(?: and (?:too )?\w+)?{PARTICLES}$
    (?:这个?|这样|你?写[得的]|你?回答得?|语气|还是)*(?:太|有点太?|过于){_ZH_FLAW}{PARTICLES}$
""")
FLAW = Phrases(rf"{STYLE}|\b(?:{_FLAW}|tone|length)\b|{_ZH_FLAW}[了啦]?$|语气|废话")
# Displeasure that does not say what was off.
GRUMBLE = Phrases(rf"""
    (?:(?:that|this|it)(?: one)?(?:'?s| is| was) )?(?:so |really |just |still )*(?:meh|awful|terrible|horrible|bad|worse|useless|rubbish|garbage|a mess|way off|not (?:it|quite|great|good enough|even close|working))
    (?:that|this|it) (?:sucks|isn'?t working)|i (?:really )?hate (?:it|that|this)|yeah no|no(?: no)+
    (?:这[个版篇]?|你?写[得的]|还是|真|好|太|很|都)*(?:什么(?:玩意儿?|鬼)?|不太?(?:行|好|优|满意|喜欢)|烂|差)了?{PARTICLES}
""")
REJECTION = Phrases(r"""
    (?:no+|nope|nah|(?:that's |this is )?(?:no|not) good|not (?:this|that|like that)|i don'?t like (?:it|that|this))$
    (?:none|neither) of (?:these|those|them)|(?:这[个些]?|这样|这版|写[得的]|.个)?(?:都|还是)?(?:不行|不好|不是|不要|不满意|不喜欢|不ok)
""")
# Words of displeasure anywhere in a clause: too loose alone, but they make "another one" a redo.
DISPLEASURE = Phrases(r"""
    \b(?:meh|nah|nope|awful|terrible|horrible|(?<!not )bad|worse|useless|boring|bland|lame|cringe\w*|rubbish|garbage|trash|mess|sucks|hate|harder|way off|robotic|generic|none of|neither|(?<!not )too (?!good|funny|cute|cool|true)\w+)\b
    (?:\bnot|n'?t) (?:really |quite |very )?(?:like|love|feeling|work|good|great|it|right|what|even close|happy|a fan)|👎
    不太?(?:行|好|对|优|ok|满意|喜欢|合适|适合|够|自然|通顺|能用)|不是[这我]|什么(?:玩意|鬼|啦)|不要了|打掉|删[了掉]|不算|没意思|没感觉|不像|跑题|离题|偏了|乱七八糟|作废|没法用|烂|差|怪|难[看懂听]|无聊|普通|太(?![好棒赞强厉感谢])
""")
# Having to say it again: of an instruction it is a standing one, of a fact it is a fix.
TOLD_YOU = Phrases(r"""
    (?:(?:as|like|i thought) )?i(?:'ve| have)? (?:already |just )?(?:(?:told|asked|keep telling) you(?! about)|said(?! (?:yes|no) to|hi\b|good))(?: (?:this|that|before|already|twice|earlier|last time|\w+ times))*\b
    how many (?:more )?times (?:do|have|must|did) i(?: (?:have|need) to)? \w+(?: you| it| this)?|didn'?t i (?:just |already )?(?:tell you|ask you|say)
    for the (?:last|\w+th|third|second) time|we(?:'ve| have)? (?:talked about|been over|discussed) this
    我?(?:不是|都|就|已经|早就|明明|之前|上次|刚刚?才?)*(?:跟你|和你)?(?:说|讲|告诉|提醒|交代|强调)(?:过(?!的)你?|了(?=.{1,3}[次遍]))了?(?:(?:很多|好多|好几|多少|几|.{1,2})[次遍])?了?吗?
    (?:我?(?:不是|都|就)|跟你(?=说了))(?:跟你|和你)?(?:说|讲|叫你|让你)了?(?=.)(?![的话过])|我?说了(?=不要|别|要)|(?:到底)?还?要我?(?:说|讲)(?:几|多少)[次遍]
""")


def objects(clause: Clause) -> bool:
    return any(phrases.regex.match(clause.text) for phrases in (FIX, COMPLAINT, TOLD_YOU))
