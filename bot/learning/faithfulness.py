"""Whether a rule that the model worded says what the person said. Code cannot read meaning, so
a doubt costs little: the rule is saved in their own words, or they are asked."""

import re

from bot.learning.evidence import bare
from knowledge.checks import derive, lifts
from knowledge.words import CJK, fold, is_character, keywords

ENOUGH = 0.5  # The share of a text's words that must have been said.
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\S))+[.!?。！？]*")
_FORBIDS = re.compile(
    r"\b(?:no|not|never|dont|stop|avoid|without|skip|omit|less|fewer|too)\b|n't|[不别勿禁免太]"
)
_DISFAVOURS = re.compile(r"\b(?:than|instead|rather|hate|dislike|only)\b|[少只比]|讨厌")
# The words in which any rule is put.
_FRAMING = frozenset(
    keywords(
        """answer reply response respond message use keep make give write put say always never
        ever every now please avoid stop without instead rather only again unless ask user must
        回答 回复 使用 保持 请 一律 以后 今后 之后 每次 时候 避免 别 勿 再 写 说 加 中 里"""
    )
)
# A complaint and its remedy share a subject, though no word: "too wordy", "be brief".
_SUBJECTS = [
    frozenset(words.split())
    for words in (
        "long longer short shorter brief concis wordi verbos rambl length 长 短 简 洁 精 啰 嗦 冗",
        "formal stiff casual friend friendlier relax warm natur tone 正 式 语 气 轻 松 口 硬",
        "vagu generic specif concret exampl detail 空 泛 具 体 例 细 节",
        "jargon technic plain simpl simpler 术 白 浅 懂",
    )
]


def sentence_with(quote: str, words: str) -> str:
    """A quote can leave out what limits it: "no emoji" of "no emoji in commit messages"."""
    sentences = (found.strip() for found in _SENTENCE.findall(words))
    return next((sentence for sentence in sentences if bare(quote) in bare(sentence)), quote)


def share_said(text: str, words: str) -> float:
    """How much of what a text is about occurs in `words`."""
    wanted, said = set(substance(text)), set(keywords(words))
    said = said.union(*(subject for subject in _SUBJECTS if subject & said))
    return len(wanted & said) / len(wanted) if wanted else 0


def is_faithful(text: str, quote: str, words: str) -> bool:
    text = re.sub(r"\[\[.*?\]\]", "", text)
    own = derive(words) or derive(quote)
    invents_check = own and any(a.conflicts_with(b) for a in derive(text) for b in own)
    return share_said(text, words) >= ENOUGH and not (invents_check or reverses(text, quote, words))


def is_faithful_refinement(text: str, old: str, words: str) -> bool:
    """What it adds must have been said: the old rule's words vouch for nothing new."""
    added = " ".join(set(substance(text)) - set(substance(old)))
    is_said = not added or share_said(added, words) >= ENOUGH
    return is_said and not reverses(text, old, old)


def reverses(text: str, quote: str, words: str) -> bool:
    """As "always apologise" does "stop apologising"."""
    sentence = sentence_with(quote, words)
    if any(lifts(text, check) for check in derive(sentence)):
        return True
    said, added = set(substance(quote)), set(substance(text)) - set(substance(quote))
    is_remedy = any(subject & said and subject & added for subject in _SUBJECTS)
    if is_remedy or set(derive(text)) & set(derive(quote)):
        return False
    if _forbids(text) and _DISFAVOURS.search(fold(sentence)):
        return False
    return _forbids(text) not in (_forbids(quote), _forbids(sentence))


def _forbids(text: str) -> bool:
    return bool(_FORBIDS.search(fold(text)))


def substance(text: str) -> list[str]:
    """What a text is about, in order. Of Chinese, characters: pairs change with any rewording."""
    terms = [term for term in keywords(text) if term not in _FRAMING]
    return [term for term in terms if is_character(term) or not re.match(f"[{CJK}]", term)]
