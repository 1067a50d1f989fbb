"""Looks at each source on a schedule, and stores what is new as events of its space."""

import asyncio
import time
from collections.abc import Sequence

from bot.chat import Problem
from bot.core import Core
from bot.jobs import discovery
from bot.locales import plain
from bot.memory import recall
from bot.outside import Polled
from bot.records import OWNER, Details, Event, Source
from bot.scene import Scene
from knowledge.entries import digest, one_line
from knowledge.secrets import HIDDEN

EVERY = 1800  # Seconds.
MAX_SOURCES = 200  # In one space.


async def run(core: Core) -> None:
    await poll(
        core, core.db.sources.where("polled NOT BETWEEN ? AND ?", time.time() - EVERY, time.time())
    )
    await discovery.run(core)


async def poll(core: Core, sources: Sequence[Source]) -> int:
    """Side by side, so that a failing one holds up no other. Returns the number of new items."""
    return sum(await asyncio.gather(*(_poll(core, source) for source in sources)))


async def follow(scene: Scene, address: str) -> Source:
    """Mail and folders use the owner's password and disk, so only the owner may name them."""
    core = scene.core
    if HIDDEN in address:
        raise Problem("source.secret")
    if scene.person.id != OWNER and not address.lower().startswith(
        ("http://", "https://", "webcal://")
    ):
        raise Problem("access.owner_only")
    if known := core.db.sources.first("space = ? AND address = ?", scene.space, address):
        return known
    if len(core.db.sources.where("space = ?", scene.space)) >= MAX_SOURCES:
        raise Problem("source.too_many", count=MAX_SOURCES)
    polled = await core.outside.poll(address, {}, scene.zone.key)
    source = Source(space=scene.space, person=scene.person.id, address=address, kind=polled.kind)
    source.title = one_line(polled.title)[:80] or polled.kind
    core.db.sources.add(source)
    _store(core, source, polled)
    return source


async def _poll(core: Core, source: Source) -> int:
    scene = Scene.reaching(core, source.person)
    core.db.sources.update(source, polled=time.time())
    try:
        return _store(
            core, source, await core.outside.poll(source.address, source.cursor, scene.zone.key)
        )
    except Problem as problem:
        is_first = not source.fault
        core.db.sources.update(source, fault=plain(scene.language, problem.key, **problem.values))
        if is_first and core.db.is_news(f"failing:{source.id}", f"{scene.today:%G-%V}"):
            scene.tell(
                "source.failing",
                scene.button("unfollow", f"unfollow {source.id}"),
                title=source.title,
                fault=source.fault,
            )
            scene.store(quiet=True)
        return 0


def _store(core: Core, source: Source, polled: Polled) -> int:
    fresh = []
    with core.db.transaction():
        if polled.kind == "calendar" and polled.changed:
            core.db.set_mark(
                f"calendar:{source.id}",
                [(i.at, i.all_day, core.redact(i.title)) for i in polled.items],
            )
        for item in polled.items if polled.kind != "calendar" else ():
            # An article that two feeds carry is one item.
            key = digest(
                source.space,
                item.url if polled.kind == "feed" and item.url else (source.address, item.key),
            )
            details = Details(
                title=core.redact(one_line(item.title))[:200], url=item.url, source=source.id
            )
            event = Event(
                key=f"item:{key}",
                kind="item",
                state="new",
                at=item.at or time.time(),
                space=source.space,
                details=details,
            )
            event.text = core.redact(item.text or item.title)
            if core.db.events.add(event):
                fresh.append(recall.event_row(event))
        core.index.add(fresh)
        core.db.sources.update(source, cursor=polled.cursor, fault="", polled=time.time())
    return len(fresh)
