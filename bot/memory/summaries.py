"""A chat's summary stands in for its trimmed turns, so it must not outlive what it repeats."""

import re
from collections.abc import Callable

from bot.core import Core

_SENTENCE_END = re.compile(r"(?<=[.!?;] )|(?<=[。！？；\n])")


def chats_of(core: Core, space: str) -> list[str]:
    sql = "SELECT DISTINCT chat FROM events WHERE space = ? AND kind = 'message'"
    return [chat for (chat,) in core.db.run(sql, space)]


def drop(core: Core, space: str) -> None:
    prune(core, space, lambda _: True)


def prune(core: Core, space: str, is_outdated: Callable[[str], bool]) -> None:
    """Take sentences out of the summaries of a space's chats."""
    sql = """SELECT id FROM marks WHERE id GLOB 'summary:*' AND EXISTS (
             SELECT 1 FROM events WHERE chat = substr(marks.id, 9) AND +space = ?)"""
    for (name,) in core.db.run(sql, space).fetchall():
        sentences = _SENTENCE_END.split(core.db.mark(name, ""))
        core.db.set_mark(name, "".join(s for s in sentences if not is_outdated(s)).strip() or None)
