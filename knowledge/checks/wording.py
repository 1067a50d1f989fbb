"""How people name the things that checks are about, in English and in Chinese.

Patterns here read plain wording: lower case, half width, Simplified, one character a quotation.
"""

# ruff: noqa: E501 (a pattern reads best on one line)

import re

from knowledge.checks.patterns import either, rx_words
from knowledge.chinese import HAN, folded

LONGEST_WORDING = 2000
QUOTE = "[\ue000-\ue7ff]"
PICTURE = "[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?"
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: " ", 0x3002: ";"}
# A quotation, or a word that is named without quotation marks. The one group is the term.
_QUOTATION = either(r"""
    "([^"\n]+)"|“([^“”\n]+)”|「([^「」\n]+)」|『([^『』\n]+)』|`([^`\n]+)`
    (?<![a-z0-9])['‘]((?:[^'\n]|'(?=[a-z]))++)'
    (?<=the word )([a-z][a-z-]+)\b(?! (?:count|limit))(?<!count)(?<!limit)
    (?:(?<=n't say )|(?<=not say )|(?<=never say )|(?<=stop saying ))(?!that|this|more|much|what|\w*thing|stuff|again)([a-z]{3,}[a-rt-z])(?=[.!]|$| again| any ?more)
    (?<=[说用写])([^\s,;"“「『说用写]{1,8})(?= ?这[两三四几]?个[词字])
""")

LAYOUT = {
    "no_emoji": r"\bemojis?\b|\bemoticons?\b|\bsmileys\b|表情符号?|表情图[案示标]|绘文字|表情(?![包贴])",
    "no_lists": r"\bbullet(?:ed)?[ -]?(?:points?|lists?)\b|\bbullets\b|\b(?:numbered )?lists?\b|条列式?|列点|分点|项目符号|列表|清单",
    "no_tables": r"\btables?\b|表格",
    "no_headings": r"\b(?:section |sub-?)?(?:headings?|headers)\b|小?标题",
    "no_bold": r"\bbold(?:face|ing| text| type)?\b|粗体字?|加粗",
}
MARKS = {
    "!": r"\bexclamation(?: marks?| points?|s)\b|[惊感]叹号",
    "—": r"\b(?:em|long)[ -]?dash(?:es)?\b|破折号",
    ";": r"\bsemi-?colons?\b|分号",
    ":": r"\bcolons\b|冒号",
    ",": r"\bcommas?\b|逗[号点]",
    "?": r"\bquestion marks?\b|问号",
    "…": r"\bellips[ei]s\b|省略号|删节号",
    "#": r"\bhash ?tags?\b|话题标签|主题标签",
    "~": r"\btildes?\b|波浪[号线]",
}
SCRIPTS = {
    "traditional": r"\btraditional(?: chinese)?(?: characters| script)?\b|(?:台湾的?)?[繁正]体(?:中文|字)?|繁中",
    "simplified": r"\bsimplified(?: chinese)?(?: characters| script)?\b|简体(?:中文|字)?|简中",
}
CASES = {
    "lower": r"\b(?:all[ -])?lower[ -]?case(?: letters)?\b|小写(?:字母)?",
    "upper": r"\b(?:all[ -])?(?:upper[ -]?case|capitals?)(?: letters)?\b|\ball[ -]caps\b|大写(?:字母)?",
}
TARGETS = {
    "title": r"\b(?:(?:post|e-?mail|article) )?(?:titles?|headlines?|subject lines?)\b|(?:贴文|文章|邮件|笔记)?的?(?:标题|主旨)",
    "draft": r"\b(?:blog |social media )?(?:drafts?|posts?|e-?mails?|mails?|tweets?|captions?|articles?|newsletters?)\b|草稿|[内正]文|[贴发推]文|帖子|文案|文章|笔记|(?:电子)?邮件|信件|写信|的信",
    "conversation": r"\b(?:repl(?:y|ies|ying)|answer(?:s|ing)?|respon(?:ses?|d|ding)|messages?|conversations?)\b|回[答复覆应话]|答案|讯息|消息",
}
# Words that add nothing to an instruction. A bare "you" or 我 is not one: "you never use emoji".
FILLER = either(r"""
    \b(?:from (?:now|here|today|this point) (?:on(?:wards?| out)?|forward)|(?:go|mov)ing forward|henceforth|starting (?:now|today)|for the rest of (?:this|the|our) (?:chat|conversation)|(?:how many times do i have to tell|i(?:'ve| have) (?:already )?(?:told|asked)) you(?: before)?|future|next time|at all(?: times)?|every time|by default|any ?more|no matter what)\b
    \b(?:(?:can|could|would|will) you|you (?:should|must|need to|have to)|i(?: want| need|'d like| would like)(?: you to)?|i(?:'d)? prefer|i (?:already |just )?(?:said|told you))\b
    \b(?:(?:the )?user (?:prefers|wants)|make sure|be sure|(?:in )?this (?:chat|group|channel)|(?:to|with|for) (?:me|us)|thank you|new rule|such as|in length)\b
    \b(?:please|pls|thanks|ok|okay|hey|also|and|but|so|just|only|always|ever|again|now|here|remember|rule|actually|strictly|entirely|whatsoever|absolutely|instead)\b
    \b(?:keep|make|use|write|writing|drafting|give|be|stay|(?:should|must)(?: have)?|short|brief|concise|long|plain|text|prose|paragraphs(?= +[\ue800-\uefff]))\b
    \b(?:a|an|the|your|my|our|all|any|every|each|per|everything|it|them|they|yourself|things|me|in|for|of|to|with|that)\b|\bor(?= (?:in )?(?:titles|posts|drafts|e-?mails))|\(taiwan\)
    我?(?:不是|都|已经)?(?:跟你)?[说讲](?:过了?|了)(?:很多|好?几|多少)?[次遍]?了?|(?<![不别要])说话|后续|未来|后面
    从(?:现在|今天|今|[这下]次)(?:开始|起|以后)?|[以之今往日]后|接下来|下次|每[次则篇封个条]|一律|一定|永远|总是|始终|务必|必须|应该|绝对|千万|统一|默认|预设|全部|全程|所有|任何|完全
    我?(?:希望|需要|想要)你?|我要你?|[跟和对给帮]我(?:说话|讲话|聊天|对话|沟通)?|(?<=[答复覆回])我|(?:请|麻烦|拜托)你?|谢谢|记[住得]|注意|还有|另外|而且|并且|对了
    你(?=的|说话|[以之今]后|要|不要|别|必须|应该|回|可以不要)|可不可以|能不能|(?:可以|能)(?=.*吗)|好不好|[好行]?吗|(?:这个|本)(?:群组?|频道)|这里
    保持|控制|限制|维持|简短|简洁|长度|字数|内容|使用|就[好行]|即可|(?<=[\ue800-\uefff])了|[都要再也就只在的里中写用改吧喔哦啦啊呀唷请并]
""")
NEGATION = either(r"""
    \bi(?:'d| would)? (?:rather|prefer(?: it)?)(?: if| that)? you (?:didn'?t|did not|don'?t|not)\b|\bi (?:do not|don'?t|never) want you (?:to|(?=\w+ing))
    (?:不要|别|不用)(?:老是?|总是|一直|动不动就?)
    \b(?:do not|don'?t|does not|doesn't|never|(?:should|must)(?: not|n't| never)|not to|stop|quit|avoid|refrain from|no more|no longer|no|not|without|zero)\b
    (?<!要)不要|不准|不许|(?<!可)不可以?|(?<!能)不能|不得|(?<!需)不需要?|不必|(?<!用)不用|(?<![特分区个级类性告])别(?![的人])|禁止|禁用|避免|停止|勿|(?<![使加带含放])不(?=[使加带含放])
""")


def masked(words: str) -> tuple[str, list[str]]:
    """Plain wording in which each character keeps its position, and the terms that were quoted."""
    terms: list[str] = []

    def mask(found: re.Match[str]) -> str:
        terms.append(words[slice(*found.span(found.lastindex or 0))].strip())
        return chr(0xE000 + len(terms) - 1).ljust(len(found[0]), "\0")

    text = rx_words("[\0\ue000-\uefff]").sub("\ufffd", folded(words).translate(_HALF_WIDTH))
    return rx_words(_QUOTATION).sub(mask, text), terms


def tidied(text: str) -> str:
    """Without padding and spare spaces. Between Chinese characters a space is a comma."""
    text = rx_words(r"[ \t\r]+").sub(" ", text.replace("\0", "").replace("*", ""))
    text = rx_words(f"(?<=[{HAN}]) (?=[{HAN}])").sub(",", text)
    return rx_words(f"(?<=[{HAN},]) | (?=[{HAN},])").sub("", text).strip()


def targets_in(text: str) -> list[str] | None:
    """The parts that a text names, or None if it says anything besides filler."""
    named = [part for part, names in TARGETS.items() if rx_words(names).search(text)]
    title, draft = rx_words(TARGETS["title"]), rx_words(TARGETS["draft"])
    if "title" in named and not draft.search(title.sub("", text)):
        named = [part for part in named if part != "draft"]  # "Post titles" are titles.
    known = rf"{'|'.join(TARGETS.values())}|{FILLER}|[\s,:()~\-—–•\ue800-\uefff]"
    return None if rx_words(known).sub("", text) else named


def name_of(text: str, names: dict[str, str]) -> str | None:
    return next((key for key, name in names.items() if rx_words(name).search(text)), None)


def any_of(*tables: dict[str, str]) -> str:
    return "(?:" + "|".join(name for table in tables for name in table.values()) + ")"
