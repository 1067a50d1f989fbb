"""Finds a thing in state.db, and removes rows with all that came of them, down to the bytes."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any

from bot.core import Core
from bot.memory import recall
from bot.memory.targets import Target
from bot.records import Turn
from knowledge.edits import Edit

Rows = defaultdict[str, set[Any]]  # Ids, by table.
_BATCH = 200  # Rows read before replies get a turn.
_IN = "IN (SELECT value FROM json_each(?))"
# Every table that holds the text of a space, and where. Edits are looked into apart.
_TEXTS = {
    "events": (
        "text",
        "incoming ->> 'quoted_text'",
        "incoming ->> 'typed'",
        "(SELECT group_concat(value ->> 'name') FROM json_each(incoming, '$.attachments'))",
        "details ->> 'title'",
        "details ->> 'url'",
        "details ->> 'why'",
        "(SELECT group_concat(value ->> 'form') FROM json_each(envelope, '$.message.buttons'))",
    ),
    "turns": ("request", "reply", "complaint", "subject", "topic", "record ->> 'approach'"),
    "decisions": ("text", "action ->> 'words'", "action ->> 'body'", "action ->> 'arguments'"),
    "cases": ("request", "rejected", "complaint"),
    "reminders": ("text",),
}


async def find(core: Core, space: str, target: Target) -> Rows:
    rows: Rows = defaultdict(set)
    for table, columns in _TEXTS.items():
        async for batch in _scan(core, table, columns, space):
            rows[table] |= await asyncio.to_thread(_holding, table, batch, target)
    for decision in core.db.decisions.where("space = ?", space):
        if _holds((*decision.approve, *decision.reject, *decision.other), target):
            rows["decisions"].add(decision.id)
    return rows


def erase(core: Core, space: str, events: Iterable[int]) -> None:
    """No search or prompt finds them from now on. Their last bytes go in the background."""
    remove(core, space, events, defaultdict(set))
    core.spawn(recall.scrub(core))


def remove(core: Core, space: str, events: Iterable[int], rows: Rows) -> None:
    """With all that came of them. Keys stay, so that a redelivery is still dropped."""
    db, gone = core.db, [*events, *rows["events"]]
    with db.transaction():
        turns = _turns_with_redos(core, space, gone, list(rows["turns"]))
        ids = [turn.id for turn in turns]
        gone += [turn.event for turn in turns if turn.event]
        gone += _made_from(core, space, ids, gone)
        db.turns.delete(f"id {_IN}", ids)
        for table in ("decisions", "cases", "reminders"):
            derived = f"id {_IN} OR EXISTS (SELECT 1 FROM json_each(events) WHERE value {_IN})"
            sql = f"DELETE FROM {table} WHERE space = ? AND ({derived})"
            db.run(sql, space, list(rows[table]), gone)
        _blank(core, gone)
        said = [*map(recall.words_id, ids), *map(recall.reply_id, ids)]
        recall.remove(core, [*map(recall.event_id, gone), *said])
        for chat in {turn.chat for turn in turns}:
            db.set_mark(f"summary:{chat}", None)
            core.pictures.pop(chat, None)


async def clear_journal(core: Core, space: str, target: Target) -> None:
    """A change that held it can no longer be undone, which would bring it back."""
    sql = "SELECT id FROM changes WHERE state != 'pending'"
    for (id,) in core.db.run(sql).fetchall():
        change = core.db.changes.first("id = ? AND instr(edits, ?)", id, f'"space":"{space}"')
        if change and (
            change.job == "forget" or await asyncio.to_thread(_holds, change.edits, target)
        ):
            verb = change.title.partition(" ")[0]
            core.db.changes.update(change, title=verb, edits=(), receipt=(), chat="")


def _holding(table: str, batch: list[Any], target: Target) -> set[Any]:
    return {
        id
        for _, id, *texts in batch
        if target.is_in("\n".join(filter(None, texts)))
        or (table == "turns" and target.is_recalled(texts[0], texts[1]))
    }


def _holds(edits: Sequence[Edit], target: Target) -> bool:
    entries = (entry for edit in edits for entry in (edit.before, edit.after) if entry)
    return any(target.without(entry) != entry for entry in entries)


async def _scan(core: Core, table: str, columns: Sequence[str], space: str) -> AsyncIterator[Any]:
    sql = f"""SELECT rowid, id, {", ".join(columns)} FROM {table}
              WHERE rowid > ? AND +space = ? ORDER BY rowid LIMIT {_BATCH}"""
    last = 0
    while batch := core.db.run(sql, last, space).fetchall():
        last = batch[-1][0]
        yield batch


def _turns_with_redos(core: Core, space: str, events: list[int], ids: list[int]) -> list[Turn]:
    turns = core.db.turns
    first = turns.where(f"space = ? AND (event {_IN} OR id {_IN})", space, events, ids)
    return first + turns.where(f"space = ? AND root {_IN}", space, [turn.id for turn in first])


def _made_from(core: Core, space: str, turns: list[int], events: list[int]) -> list[int]:
    """A reply names its turn in `turn`; a source or a tool call names the message's event."""
    sql = f"""SELECT id FROM events
              WHERE space = ? AND iif(kind = 'out', turn {_IN}, turn {_IN})"""
    return [id for (id,) in core.db.run(sql, space, turns, events)]


def _blank(core: Core, events: list[int]) -> None:
    """A source gives up its key, so that it can be sent again."""
    core.db.run(
        f"""UPDATE events SET text = '', details = NULL, envelope = NULL, state = 'done',
            incoming = json_remove(incoming, '$.quoted_text', '$.typed', '$.attachments'),
            key = iif(kind = 'source', NULL, key)
            WHERE id {_IN}""",
        events,
    )
