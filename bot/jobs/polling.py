"""Looks at each source on a schedule, and stores what is new as events of its space."""

import asyncio
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

from bot.chat import Problem
from bot.core import Core
from bot.jobs import discovery, tracking
from bot.locales import plain
from bot.memory import agenda, items
from bot.outside import Item, Polled
from bot.records import OWNER, Source
from bot.scene import Scene
from knowledge.entries import one_line
from knowledge.secrets import HIDDEN

EVERY = 1800  # Seconds.
MAX_SOURCES = 200  # In one space.
FIRST_LOOK = 5  # Of a feed's back issues, discovery sees this many. The rest can be searched.
_WEB = ("http://", "https://", "webcal://", "webcals://")


async def run(core: Core) -> None:
    now = time.time()
    due = core.db.sources.where("polled NOT BETWEEN ? AND ?", now - EVERY, now)
    await poll(core, [source for source in due if _has_reader(core, source)])
    await discovery.run(core)
    await tracking.run(core)
    if core.db.is_news("items expired", int(now // 86400)):
        while items.expire(core, at_most=200):  # noqa: ASYNC110  Replies go on in between.
            await asyncio.sleep(0)


async def poll(core: Core, sources: Sequence[Source]) -> int:
    """Side by side, so that a failing one holds up no other. Returns the number of new items."""
    storing = asyncio.Lock()
    return sum(await asyncio.gather(*(_poll(core, source, storing) for source in sources)))


async def follow(scene: Scene, address: str) -> Source:
    core, address = scene.core, address.strip()
    _check_address(scene, address)
    if known := core.db.sources.first("space = ? AND address = ?", scene.space, address):
        return known
    if len(core.db.sources.where("space = ?", scene.space)) >= MAX_SOURCES:
        raise Problem("source.too_many", count=MAX_SOURCES)
    polled = await core.outside.poll(address, {}, scene.zone.key)
    source = Source(space=scene.space, person=scene.person.id, address=address, kind=polled.kind)
    # Never the whole address: that of a private calendar is its password.
    source.title = core.redact(one_line(polled.title))[:80] or urlsplit(address).hostname or "/"
    with core.db.transaction():
        core.db.sources.add(source)
        _store(core, source, polled)
    return source


def unfollow(core: Core, source: Source) -> None:
    sql = f"UPDATE events SET state = 'done' WHERE {items.NEW} AND details ->> 'source' = ?"
    with core.db.transaction():
        core.db.sources.delete("id = ?", source.id)
        core.db.run(sql, source.id)
        core.db.set_mark(f"listed by:{source.id}", None)
        agenda.keep(core, source, [])


def _check_address(scene: Scene, address: str) -> None:
    """Mail and folders use the owner's password and disk, so no one else may name or see them."""
    if HIDDEN in address:
        raise Problem("source.secret" if address.lower().startswith(_WEB) else "source.password")
    if not address.lower().startswith(_WEB) and scene.space != f"people/{OWNER}":
        raise Problem("source.web_only")


def _has_reader(core: Core, source: Source) -> bool:
    """False once its person or group has been revoked."""
    if groups := core.db.groups.where("space = ?", source.space):
        return any(map(core.people.is_allowed, groups))
    return source.person == OWNER or bool(core.people.accounts_of(source.person))


async def _poll(core: Core, source: Source, storing: asyncio.Lock) -> int:
    scene = Scene.reaching(core, source.person)
    core.db.sources.update(source, polled=time.time())
    try:
        polled = await core.outside.poll(source.address, source.cursor, scene.zone.key)
    except Problem as problem:
        _report(scene, source, problem)
        return 0
    async with storing:  # One at a time, so that replies go on in between.
        await asyncio.sleep(0)
        return _store(core, source, polled) if core.db.sources.get(source.id) else 0


def _report(scene: Scene, source: Source, problem: Problem) -> None:
    """Once for each outage, and at most once a week for a source that comes and goes."""
    db, was_working = scene.core.db, not source.fault
    db.sources.update(source, fault=plain(scene.language, problem.key, **problem.values))
    if was_working and db.is_news(f"failing:{source.id}", f"{scene.today:%G-%V}"):
        button = scene.button("unfollow", f"unfollow {source.id}")
        scene.tell("source.failing", button, title=source.title, fault=source.fault)
        scene.store(quiet=True)


def _store(core: Core, source: Source, polled: Polled) -> int:
    with core.db.transaction():
        core.db.sources.update(
            source, kind=polled.kind, cursor=polled.cursor, fault="", polled=time.time()
        )
        if not polled.changed:
            return 0
        if polled.kind == "calendar":
            agenda.keep(core, source, polled.items)
            return 0
        if polled.kind == "feed":
            return _store_entries(core, source, polled.items)
        return items.add(core, source, polled.items)


def _store_entries(core: Core, source: Source, entries: list[Item]) -> int:
    """A feed may go on listing an entry that has expired here, so its last listing is kept."""
    mark, keys = f"listed by:{source.id}", [items.key(source, entry) for entry in entries]
    before: list[str] | None = core.db.mark(mark, None)
    core.db.set_mark(mark, keys)
    if before is None:
        newest, rest = entries[:FIRST_LOOK], entries[FIRST_LOOK:]
        return items.add(core, source, newest) + items.add(core, source, rest, "done")
    unlisted = (entry for entry, key in zip(entries, keys, strict=True) if key not in before)
    return items.add(core, source, unlisted)
