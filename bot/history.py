"""The earlier turns of a chat, as the reply model is shown them."""

from collections.abc import Sequence
from typing import Any

from bot.records import Turn
from bot.scene import Scene
from prompts import joined, tagged

ROOM = {"claude": (40_000, 60), "capable": (8_000, 20), "tiny": (1_500, 6)}  # Characters, turns.


def recent(scene: Scene) -> list[Turn]:
    """Whole turns. When there are too many, half go at once, so that the cache holds meanwhile."""
    room, most = ROOM[scene.core.model.kind]
    start = max(scene.mark("new", 0), scene.mark("trimmed", 0))
    clause = """chat = ? AND +space = ? AND id > ? AND NOT rejected AND reply != ''
                ORDER BY id DESC LIMIT ?"""
    turns = scene.core.db.turns.where(clause, scene.chat.key, scene.space, start, most + 1)
    sizes = [min(len(turn.request), room // 2) + min(len(turn.reply), room // 2) for turn in turns]
    if len(turns) > most or sum(sizes) > room:
        keep = max([1, *(n for n in range(most // 2 + 1) if sum(sizes[:n]) <= room // 2)])
        scene.set_mark("trimmed", turns[keep].id)
        turns = turns[:keep]
    return turns[::-1]


def messages(scene: Scene, turns: Sequence[Turn]) -> list[dict[str, Any]]:
    half = ROOM[scene.core.model.kind][0] // 2
    listed: list[dict[str, Any]] = []
    for turn in turns:
        reply = turn.reply if turn.event else tagged("notice", turn.reply)
        listed.append({"role": "user", "content": clipped(turn.request, half) or "(no message)"})
        listed.append({"role": "assistant", "content": clipped(reply, half)})
    if listed:
        listed[0]["content"] = joined(_summary(scene), listed[0]["content"])
        listed[-1]["content"] = [cached(listed[-1]["content"])]
    return listed


def _summary(scene: Scene) -> str:
    is_trimmed = scene.mark("trimmed", 0) > scene.mark("new", 0)
    summary = scene.mark("summary", "") if is_trimmed else ""
    return tagged("notice", summary, about="earlier in this chat")


def cached(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}


def clipped(text: str, room: int) -> str:
    """Both ends are kept: a tag stays closed, and the person's words come last."""
    return text if len(text) <= room else f"{text[: room // 2]}\n[…]\n{text[-room // 2 :]}"
