"""What the bullets of threads.md mean, under Heedful's headings or people's own."""

import re
from datetime import date
from typing import Literal

from knowledge.bullets import THREADS, Bullet
from knowledge.header import dates_in
from knowledge.spaces import Space
from knowledge.words import fold

Role = Literal["focus", "todo", "waiting", "done"]
_DONE = re.compile(r"^\W*(?:done|completed?|finished|closed|archived?|已?完成|已结束|已?归档)\W*$")
_WAITING = re.compile(r"waiting|awaiting|blocked|等待|等候|等.{0,12}回[复覆信音应]|待回[复覆]|^等")
_FOCUS = re.compile(r"focus|priorit|goal|焦点|重点|重心|专注|聚焦|优先|目标")
_IN_PROGRESS = re.compile(r"\b(?:in[ _-]?progress|wip|ongoing)\b|^doing\b|[进执]行中|处理中")


def role(thread: Bullet) -> Role:
    section, text = fold(thread.section), fold(thread.text)
    if thread.done or _DONE.search(section) or re.fullmatch("~~.*~~", text):
        return "done"
    if _WAITING.search(section) or _WAITING.match(text):
        return "waiting"
    return "focus" if _FOCUS.search(section) else "todo"


def threads(space: Space, *roles: Role) -> list[Bullet]:
    return [thread for thread in space.bullets(THREADS) if role(thread) in roles]


def due(thread: Bullet) -> date | None:
    """Of several dates, as in "moved from … to …", the latest counts."""
    return max(dates_in(thread.text), default=None)


def since(thread: Bullet, today: date) -> date | None:
    """The last day gone by that its text names, or else the day that it was noted."""
    return max((day for day in dates_in(thread.text) if day <= today), default=thread.day)


def in_progress(text: str) -> bool:
    return bool(text and _IN_PROGRESS.search(fold(text)))
