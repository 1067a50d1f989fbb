"""Cutting text to a platform's length. LINE, Slack and Telegram all count UTF-16 units."""

import re
from collections.abc import Iterator

_BREAKS = ("\n\n", "\n", "。", ". ", "，", " ")
_JOINED = re.compile("[\u200d\ufe0f\u20e3\u0300-\u036f\U0001f3fb-\U0001f3ff]")


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def head(text: str, limit: int) -> str:
    return text[:limit].encode("utf-16-le", "replace")[: limit * 2].decode("utf-16-le", "ignore")


def first_piece(text: str, limit: int) -> str:
    """Cut after a paragraph, line, sentence or word where possible, and never inside an emoji."""
    piece = head(text, limit)
    if (end := len(piece)) == len(text):
        return piece
    while end > limit // 4 + 1 and (_JOINED.match(text, end) or text[end - 1] == "\u200d"):
        end -= 1
    found = ((text.rfind(mark, end // 2, end), mark) for mark in _BREAKS)
    return piece[: next((at + len(mark) for at, mark in found if at >= 0), end)]


def pieces(text: str, limit: int) -> Iterator[str]:
    while piece := first_piece(text, limit):
        yield piece
        text = text[len(piece) :]
