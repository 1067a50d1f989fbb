"""What sources yield, kept as events. One that nobody picked expires; its `due` says when."""

import time
from collections.abc import Iterable

from bot.core import Core
from bot.memory import recall
from bot.outside import Item
from bot.records import OWNER, Details, Event, Source
from knowledge.entries import digest, one_line

KEPT = 60 * 86400  # Seconds.
MAX_KEPT = 50_000  # Past this, the oldest expire early.
# The space whose brief an item is for. It is the owner who has Heedful listen to a group.
READER = f"iif(key LIKE 'heard:%', 'people/{OWNER}', space)"
NEW = "state != 'done' AND state = 'new' AND kind = 'item'"  # The first part selects an index.
PICKED = "state != 'done' AND state = 'picked' AND details IS NOT NULL"


def add(core: Core, source: Source, found: Iterable[Item], state: str = "new") -> int:
    """Returns how many had not been seen before. Only the "new" ones go to discovery."""
    events = (_event(core, source, item, state) for item in found)
    with core.db.transaction():
        added = [event for event in events if core.db.events.add(event)]
        core.index.add(map(recall.event_row, added))
    return len(added)


def key(source: Source, item: Item) -> str:
    """An article that two feeds carry is one item."""
    identity = item.url if source.kind == "feed" and item.url else (source.address, item.key)
    return f"{'mail' if source.kind == 'mail' else 'item'}:{digest(source.space, identity)}"


def is_private(item: Event) -> bool:
    """Mail and overheard talk are other people's words, and stay out of git."""
    return not (item.key or "").startswith("item:")


def details(item: Event) -> Details:
    return item.details or Details()


def expire(core: Core, at_most: int) -> int:
    sql = """DELETE FROM events WHERE id IN (
                 SELECT id FROM (
                     SELECT id, due, row_number() OVER (ORDER BY id DESC) AS place FROM events
                     WHERE kind = 'item' AND state != 'picked' AND due IS NOT NULL)
                 WHERE due < ? OR place > ? LIMIT ?)
             RETURNING id"""
    with core.db.transaction():
        gone = core.db.run(sql, time.time(), MAX_KEPT, at_most).fetchall()
        core.index.remove(recall.event_id(id) for (id,) in gone)
    return len(gone)


def _event(core: Core, source: Source, item: Item, state: str) -> Event:
    now, title = time.time(), core.redact(one_line(item.title))[:200]
    return Event(
        key=key(source, item),
        kind="item",
        state=state,
        at=item.at if 0 < item.at < now else now,
        due=None if source.kind == "recordings" else now + KEPT,
        space=source.space,
        text=core.redact(item.text or item.title),
        details=Details(title=title, url=item.url, source=source.id),
    )
