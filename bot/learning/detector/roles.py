"""What a clause does: ask, request, report or remark."""

# ruff: noqa: E501 (a pattern reads best on one line)

import re

from bot.learning.detector.clauses import LEAD, Clause
from bot.learning.detector.markers import LATER
from bot.learning.detector.objections import objects
from bot.learning.detector.subjects import STYLE
from bot.learning.phrases import Phrases
from knowledge.words import fold

LONGEST_ASIDE = 60
# A clause that hands over the words around it: "…, in Japanese?", "my boss said, …".
REPORTED = Phrases(r"""
    \b(?:he|she|they|(?:my|our|the|his|her) \w+) (?:just |always |once )?(?:said|says|told|tells|wrote|asked)\b
    \b(?:tell|ask|remind|text) (?:him|her|them|my|the)\b|\btranslate (?:this|that|it)\b
    (?:他|她|们|妈|爸|板|师|管|生|友|事|户|婆|公|东|理|监|导|方|长|家|哥|姐)(?:都|总是|常|一直|又|刚)?(?:(?:跟|对|和)我)?(?:说|讲|叫我|要我|告诉我)
    (?:跟|对|告诉|提醒)(?:他|她)|怎么(?:说|讲|翻)|(?:是什么|啥)意思|这句话?|造句|(?:显示|提示|跳出|弹出)$
""")
# Words that hand over the whole message.
ATTRIBUTION = Phrases(r"""
    \bwho (?:said|wrote|sang)\b|\b(?:he|she|they|the \w+) (?:said|says|told (?:me|us))$|谁[说写唱]的$
""")
# Something that happened elsewhere, so a "try again" after it is not said to Heedful.
NARRATION = Phrases(r"""
    ^(?:if|when|step|error)\b|\b(?:failed|timed out|error|he|she)\b|如果|要是|的话|失败|错误|异常|超时|繁忙|[他她]|^(?:小孩|孩子|学生)
""")
COULD_YOU = Phrases(r"""
    (?:can|could|would|will) (?:you|u|we)(?: please| just)* |i(?: want| need|'d like| would like) you to\s
    let'?s |你?(?:可不可以|能不能|可以|能否|能)(?:请你)?|我?(?:希望|要|想请)你
""")
VERB = Phrases(r"""
    (?:use|answer|reply|respond|write|speak|talk|say|call|address|refer|keep|make|be|give|show|tell|ask)\b
    (?:add|include|put|start|begin|end|finish|sign|skip|avoid|drop|omit|leave|cut|limit|stick|format|cite)\b
    (?:mention|explain|translate|summari[sz]e|suggest|recommend|list|provide|send|check|convert|spell|go)\b
    (?:apologi[sz]e|assume|treat|remember|prefer|default|lead|get|greet|repeat|bold|capitali[sz]e|number)\b
    (?:wrap|quote|link|round|remind|offer|confirm|double.check|swear|guess|open|close|try|sound|act|attach)\b
    (?:bring|pad|hedge|lecture|preface|highlight|specify|state|label|sort|group|name|run|follow|match|exclude|remove|ditch|lose|append|display|present|print|note)\b
    (?:do|book|schedule|cc|copy|share|save|delete|change|edit|rewrite|invent|fabricate|extract|verify|test|proofread|search|read|draft|create|generate|output|return|prefix|tag|mark|flag|warn|correct|fix|abbreviate|shorten|split|break|separate|indent|italici[sz]e|underline|space|double.space|order|rank|compare|calculate|count|define|describe|point|reference|credit|thank|praise|compliment|pick|choose|prioriti[sz]e|consider|focus|stay|wait|ping|notify|message|email|post|publish|touch|reveal|disclose|insert|replace|swap|set|plan|pretend|rely|speculate|sugar.?coat|talk)\b
""")
QUESTION = Phrases(r"""
    ^(?:what|who|where|which|why|how|when (?:is|are|do|does|did|will|should|can))\b
    ^(?:is|are|was|does|did|should|shall|will|would|can|could|do (?:i|you|we|they))\b
    \?|怎么|怎样|如何|为什么|为何|什么(?!都|的|玩意|鬼|啦)|哪|多少|是否|是不是|会不会|要不要|该不该|有没有|[吗呢]$
""")
POLITE = Phrases(rf"""
    ^{COULD_YOU}(?:not |stop |quit |always |never |avoid |不要|别|都|少|再|只|用|直接|{VERB}(?! me\b))
    ^(?:回答|回复|回覆)?{COULD_YOU}.{{0,6}}(?:不要|别再)
    ^(?:do|would) you mind (?:not|never|always)\b|^{COULD_YOU}(?:call|address) me|(?:好吗|好不好|可以吗|行吗|行不行)$|^(?:回答|回复|回覆)?(?:可以|能不能|可不可以)(?:不要|别|都)
    ^(?:不要|别)(?!.*是什么).*(?:什么|怎么|哪|要不要|是否|是不是|有没有)
""")
REQUEST = Phrases(r"""
    (?:tell|give|show|write|draft|explain|describe|list|find|make|create|help|suggest|recommend)\b
    (?:translate|summari[sz]e|plan|remind|calculate|compare|search|look up|send|i need|i want an?)\b
    (?!.{0,6}时候?[要请都别不记])(?:现在|帮我|帮忙|给我|告诉我|写|介绍|解释|推荐|翻译|列出|查|提醒我|说说|讲个|讲一|我想(?:问|知道))
""")
ADJUSTMENT = Phrases(rf"""
    ^(?:{COULD_YOU})?(?:(?:make|keep) (?:it|them|things|your|answers|replies)\b|be (?:more|less|brief|concise)|use\b|no (?!idea)|don'?t (?!know)|avoid\b)
    ^(?:give|tell|show) me (?:just|only|the answer)|^(?:write|say|explain) it\b|^(?:with(?:out)?|more|less|fewer|only|shorter|longer)\b
    ^(?:也|就|要|再)?(?:不要|别(?![人的])|不用|用|改|少|直接|只要|尽量)|^.{{1,6}}[一短]点[吧啦]?$|就(?:好|行|可以)了?$
""")
PART_NOUNS = "(?:title|tone|answer|reply|ending|intro|first|second|last|format)"
REMARK = Phrases(rf"""
    ^(?:it|they|that|those|this|these|you|your|the {PART_NOUNS})\b|^i(?:'m| am) (?:allergic|vegetarian|vegan)|^i (?:really |just )?(?:hate|don'?t (?:like|need|want)|can'?t (?:stand|read)|prefer|find|know|mean it)
    ^(?:no+|nope|nah|yes|great|good|nice|perfect|wrong|ever|remember|note|listen|look|(?:stop|quit) (?:it|that)|too \w+|not (?:\w+ ?){{1,3}})$
    ^(?:这|那样|你|很|太|好|真|有点|看[了得起着不]|读起|听起|感觉|写[得的]|不[对行好是太够喜]|我(?:真的|很)?(?:不喜欢|不想|不需要|讨厌|看不|不习惯|觉得|受不了|比较|会看))|^记[住得]了?$|^我(?:不吃|不喝|吃素|对.{{1,6}}过敏)
""")
UNDERSTOOD = Phrases(
    r"got it|understood|understand|will you|can you|all ?right|(?:知道|懂|明白|记住|可以|好|行)了?[吗没]|好不好"
)


def is_task(text: str) -> bool:
    """A request such as "write me a poem", with nothing on manner or on the future."""
    said = LEAD.regex.sub("", fold(text).strip(), count=1)
    lasts = STYLE.regex.search(said) or LATER.regex.search(said)
    return bool(REQUEST.regex.match(said)) and not lasts


def is_question(clause: Clause) -> bool:
    """A real question, which "could you stop that?" and "…好嗎?" are not."""
    if POLITE.regex.search(LATER.regex.sub("", clause.text).strip()):
        return False
    return clause.asks or bool(QUESTION.regex.search(clause.text))


def wants_answer(clause: Clause) -> bool:
    text = clause.text
    if polite := COULD_YOU.regex.match(text):
        text = text[polite.end() :]
    return bool(text) and (is_question(clause) or bool(REQUEST.regex.match(text)))


def adjusts(clause: Clause) -> bool:
    """Whether a request is about the reply's manner ("make it shorter"), and not a new task."""
    return not is_question(clause) and bool(ADJUSTMENT.regex.search(clause.text))


def is_remark(clause: Clause) -> bool:
    """Politeness, or a comment on the reply: nothing that needs an answer of its own."""
    return (
        not re.search(r"\w", clause.text)
        or (
            not is_question(clause)
            and bool(REMARK.regex.search(clause.text) or objects(clause) or adjusts(clause))
        )
        or bool(UNDERSTOOD.regex.fullmatch(clause.text))
    )


def is_aside(clause: Clause) -> bool:
    """A remark, or any short statement that could be one, since complaints take many forms."""
    short = len(clause.text.encode(errors="replace")) <= LONGEST_ASIDE
    others = REPORTED.regex.search(clause.text) or NARRATION.regex.search(clause.text)
    return is_remark(clause) or (short and not others and not wants_answer(clause))


def split_off_request(clauses: list[Clause]) -> tuple[list[Clause], list[Clause]]:
    for i, clause in enumerate(clauses):
        if wants_answer(clause) and not is_remark(clause):
            return clauses[:i], clauses[i:]
    return clauses, []
