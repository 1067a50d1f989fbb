"""Words that show a clause to be about Heedful's replies."""

# ruff: noqa: E501 (a pattern reads best on one line)

from bot.learning.detector.clauses import MASK
from bot.learning.phrases import Phrases

LONGEST_TERM = 30
# What a reply looks and sounds like.
STYLE = Phrases(r"""
    \b(?:emojis?|emoticons?|bullet(?:s|ed)?|(?:numbered )?lists|markdown|bold|italics?|head(?:ing|er)s?|tables)\b
    \b(?:hashtags?|exclamation|(?:em.?)?dash(?:es)?|semicolons?|punctuation|(?:upper|lower).?case|caps|jargon|slang)\b
    \b(?:disclaimers?|caveats?|preambles?|filler|fluff|small talk|pleasantries|follow.up questions?|buzzwords?)\b
    \b(?:apolog\w+|swear\w*|flatter\w*|lectur\w+|hedg\w+|sugar.?coat\w*|(?:call|address)(?:ing)? me)\b
    表情|颜文字|贴图|条列|列点|分点|项目符号|编号|清单|表格|粗体|加粗|标题|[惊感]叹号|破折号|标点|[全半][形角]|敬语|术语
    套话|口头禅|陈词滥调|综上所述|总而言之|ai ?[味腔]|前言|寒暄|场面话|网络用语|免责|客套|废话|道歉|问我问题|开场白|说教|奉承|马屁|反问|叫我|称呼|喊我|用语|成语|语气词|井号|星号
""")
ABOUT_REPLIES = Phrases(rf"""
    {STYLE}
    \b(?:repl(?:y|ies|ying)|answer\w*|respon[ds]\w*|sentences?|words?|paragraphs?|characters|tone|templates?|style|format\w*)\b
    \b(?:english|chinese|japanese|mandarin|traditional|simplified|spelling|metric|grams|celsius|units|\d\d.hour)\b
    \b(?:short(?:er)?|brief(?:er)?|concise|formal|casual|polite|direct|verbose|wordy|chatty|plain|blunt|to the point)\b
    \b(?:(?:say|writ|explain|mention|suggest|recommend|translat|summari[sz]|cit|repeat|greet)(?:e|ing)?)\b
    \b(?:sign(?:ing)?|(?:ask|tell|giv|show|remind)(?:e|ing)? me|(?:start|end|begin|open|clos)(?:e|ing)? (?:\w+ ){{0,3}}with)\b
    \b(?:headlines?|captions?|subject lines?|intros?|times|prices|numbers|currency|options|tl;?dr|bottom line|conclusions?|recipes?|recap|questions?)\b
    \b(?:sources?|citations?|links?|examples?|code|comments|summar(?:y|ies)|translations?|explanations?|reports?|titles?|drafts?|posts?|e-?mails?|dates|asking)\b
    回答|回复|回覆|回应|回我|答案|句|字|词|段落|语气|口气|口吻|格式|排版|风格|[中英日]文|[繁简正]体|[公英]制|摄氏|单位|小时制
    简短|简洁|精简|啰嗦|正式|口语|结论|重点|来源|出处|链接|连结|例子|举例|代码|程式|注释|注解|摘要|总结|开头|结尾|署名|落款
    报价|价格|币|时间|纪要|纪录|记录|话题|报告|周报|信件?|行程|食谱|菜单|选项|方案|版本|签名|问候|名称|人名|贴文|文案|邮件|日期|金额|翻译|解释|推荐|建议|重复|问我|提醒我|给我|跟我|写|说|讲|提到
""")


def is_about_replies(text: str) -> bool:
    """Whether it speaks of the replies. A short quotation is a word to use or to avoid."""
    return bool(ABOUT_REPLIES.regex.search(text)) or 0 < text.count(MASK) <= LONGEST_TERM
