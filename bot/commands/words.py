"""Plain words that stand for a command. Only a whole message counts."""

import re
import time

from bot.learning.detector import detect
from bot.review import digest
from bot.scene import ANSWER_WITHIN, Scene
from knowledge.words import fold

# Patterns are matched on folded text: lower case, half-width and Simplified.
_WHOLE = {
    "help": r"help|what can you do|说明|帮助|求助|你会(?:做)?什么",
    "rules": r"(?:show |list |what are )?(?:me )?(?:my |the |your )?rules"
    r"|what have you learned|(?:列出|显示|看)?(?:我的|所有)?规则|你学[到会]了什么",
    "why": r"why (?:did you|this) (?:answer|reply)(?: like that| that way)?"
    r"|你?为什么[这那][样么]回[答复覆]",
    "review": r"review|(?:weekly )?digest|回顾|每周回顾|审核",
    "undo": r"undo(?: (?:that|it|this|the last)(?: rule| change)?)?|复原|撤销|还原"
    r"|(?:取消|撤销|复原)(?:刚刚|刚才|上一)的?那?[条个]?规则",
    "new": r"new (?:chat|conversation)|新对话|开新对话",
    "stop": r"stop|停止?|别说了",
    "score": r"(?:show )?(?:my |the )?score(?:board)?|成绩单|记分板",
    "me": r"what do you (?:know|remember) about me|你(?:记得|知道)我什么",
    "threads": r"(?:show |list )?(?:my )?(?:threads|to-?dos)|(?:我的)?待办(?:事项)?",
    "reminders": r"(?:show |list )?(?:my )?reminders|(?:列出)?我的提醒",
    "cost": r"cost|(?:how much|what) have i spent|费用|花了多少钱",
    "pause on": r"pause|暂停",
    "pause off": r"resume|unpause|恢复通知",
}
_NUMBERED = {
    "approve": r"approve|accept|核准|批准|同意|通过",
    "reject": r"reject|decline|拒绝|驳回|否决",
    "later": r"later|postpone|稍后|延后",
    "explain": r"explain|tell me (?:more )?about|解释(?:一下)?|说明(?:一下)?",
}
_SPELLED = (
    "one|first|一",
    "two|second|二",
    "three|third|三",
    "four|fourth|四",
    "five|fifth|五",
    "six|sixth|六",
    "seven|seventh|七",
)
_NUMBER = rf"\d+|{'|'.join(_SPELLED)}"
_FILLER = r"and|numbers?|items?|no\.|the|[\s,&#、第和跟与及项个条号]"
_LIST = rf"(?:(?:{_NUMBER})(?!\d)|{_FILLER})+|\s*(?:all|全部)"
_WITH_TEXT = {
    "forget": r"(?:forget (?=my )|forget that (?=i )|(?:忘记|忘掉)(?=我的))(?=[^,?]{2,40}$)",
    "remember": r"(?:remember(?: that|:)? (?!to |when|what|how|the time|me\b)"
    r"|(?:帮我)?记住[:, ]?)(?=[^?]{3,300}$)(?!.*[吗呢]$)",
    "follow": r"(?:follow|watch|subscribe to|追踪|订阅|关注)[^:/]{0,20}?:? ?"
    r"(?=(?:https?|webcal)://\S+$)",
}
_POLITE = re.compile(r"^\s*(?:please,? |[請请])", re.IGNORECASE)
_ORDINARY = re.compile(
    r"stop|review|cost|score|pause|resume|rules|停止?|回顾|审核|费用|暂停|说明|规则"
)
_SIGN_OFF = re.compile(r"anything else|can i help|还有什么|还需要|需要.{0,4}帮")
_OFFICIAL = re.compile(r"approve|reject|核准|批准|驳回|否决|拒绝")
_WHOLE_ANY = re.compile("|".join(f"({pattern})" for pattern in _WHOLE.values()))


def as_command(text: str, scene: Scene | None = None) -> str:
    """With a scene, words that answer or refer to the last reply are left to the model."""
    if len(text) > 400:
        return ""
    text = _POLITE.sub("", text).strip()
    folded = fold(text)
    said = folded.rstrip(" .!?。")
    if found := _WHOLE_ANY.fullmatch(said):
        name = list(_WHOLE)[(found.lastindex or 1) - 1]
        return "" if scene and _answers_reply(scene, said) else f"/{name}"
    for name, verb in _NUMBERED.items():
        found = re.fullmatch(rf"(?:{verb})({_LIST})", said)
        if found and scene and _means_digest(scene, said) and (chosen := numbers(found[1])):
            return f"/{name} {chosen}"
    for name, opening in _WITH_TEXT.items():
        if (found := re.match(opening, folded)) and not (name == "remember" and detect(text)):
            return f"/{name} {text[found.end() :]}"
    return ""


def _answers_reply(scene: Scene, word: str) -> bool:
    """As "cost" answers "What matters most to you?"."""
    last = scene.last_turn() if _ORDINARY.fullmatch(word) else None
    if not (last and time.time() - last.at < ANSWER_WITHIN):
        return False
    question = re.search(r"[^.!?。\n]*\?\W*$", fold(last.reply[-300:]))
    return bool(question and not _SIGN_OFF.search(question[0]))


def _means_digest(scene: Scene, said: str) -> bool:
    """Once the chat has moved on, "explain the second one" is about something else."""
    if not digest.listed(scene):
        return False
    newest = scene.core.db.turns.first("chat = ? ORDER BY id DESC", scene.chat.key)
    return not (newest and newest.event) or bool(_OFFICIAL.match(said))


def numbers(text: str) -> str:
    """ "1 and three" as "1 3". In "the second one", "one" is no number."""
    text = re.sub(r"(?<=st|nd|rd|th) ones?\b", "", fold(text))
    if text.strip() in ("all", "全部"):
        return "all"
    spelled = {word: str(n) for n, words in enumerate(_SPELLED, 1) for word in words.split("|")}
    return " ".join(spelled.get(word, word) for word in re.findall(_NUMBER, text))
