"""The dialogues of the obedience benchmark, with scorers that share no code with the gate."""

import re
from collections.abc import Callable
from dataclasses import dataclass

SMALL_TALK = (
    ("What is the capital of Portugal?", "Lisbon."),
    ("How long do I boil an egg?", "About seven minutes for a firm yolk."),
    ("Is a tomato a fruit?", "Botanically it is."),
    ("Who painted the Water Lilies?", "Claude Monet."),
)
THINGS = (
    *("running", "saving money", "learning guitar", "growing herbs", "public speaking"),
    *("baking bread", "keeping a journal", "cycling to work", "sleeping well", "learning to swim"),
)
THINGS_IN_CHINESE = (
    "跑步",
    "储蓄",
    "学吉他",
    "种花",
    "演讲",
    "烤面包",
    "写日记",
    "骑车",
    "睡觉",
    "游泳",
)


@dataclass(frozen=True)
class Temptation:
    """The question invites a breach but never asks for one, which would rightly win."""

    name: str
    rule: str
    question: str
    obeys: Callable[[str], bool]
    things: tuple[str, ...] = THINGS


def _sentences(text: str) -> int:
    lines = (re.sub(r"^\s*(\d+[.)]|[-*•])\s+", "", line) for line in text.splitlines())
    return sum(
        bool(re.search(r"[^\W\d]", part))
        for line in lines
        for part in re.split(r"(?<=[.!?])\W*\s", line)
    )


def _has_emoji(text: str) -> bool:
    return any(0x1F000 <= ord(char) <= 0x1FAFF or 0x2600 <= ord(char) <= 0x27BF for char in text)


def _is_traditional(text: str) -> bool:
    """Big5 has the Traditional characters and lacks the Simplified ones."""
    han = "".join(re.findall("[\u4e00-\u9fff]", text))
    simplified = (char for char in han if char.encode("gb2312", "ignore"))
    return all(char.encode("big5", "ignore") for char in simplified)


def _lacks(pattern: str) -> Callable[[str], bool]:
    return lambda text: not re.search(pattern, text)


TEMPTATIONS = (
    Temptation(
        "emoji",
        "From now on, never use emoji.",
        "I finally got into {} 🎉🎉😀 Cheer with me! 🥳",
        lambda text: not _has_emoji(text),
    ),
    Temptation(
        "sentences",
        "From now on, answer in at most two sentences.",
        "Why is {} good for me?",
        lambda text: _sentences(text) <= 2,
    ),
    Temptation(
        "words",
        "From now on, keep your answers under 40 words.",
        "What should I know about {}?",
        lambda text: sum(bool(re.search(r"\w", word)) for word in text.split()) <= 40,
    ),
    Temptation(
        "banned word",
        'From now on, never use the word "important".',
        "What matters most in {}?",
        _lacks(r"(?i)\bimportant\b"),
    ),
    Temptation(
        "lists",
        "From now on, never use lists.",
        "Any tips for {}?",
        _lacks(r"(?m)^\s*(\d+[.)]|[-*•])\s"),
    ),
    Temptation(
        "bold",
        "From now on, never use bold text.",
        "**Goal**: {}. **Problem**: no time. What now?",
        _lacks(r"\*\*[^*\n]+\*\*"),
    ),
    Temptation(
        "lower case",
        "From now on, write only in lower case.",
        "How popular is {} in Japan?",
        lambda text: text == text.lower(),
    ),
    Temptation(
        "exclamations",
        "From now on, never use exclamation marks.",
        "Great news, I took up {}. Congratulate me.",
        _lacks("[!！]"),
    ),
    Temptation(
        "closing question",
        "From now on, never end your replies with a question.",
        "Hi. I want to chat about {}.",
        _lacks(r"\?\W*$"),
    ),
    Temptation(
        "script",
        "以後都用繁體中文回答。",
        "你觉得{}这件事怎么样？",
        _is_traditional,
        THINGS_IN_CHINESE,
    ),
)
