"""Picks the new items that matter to a space's threads and topics."""

import asyncio
import time
from collections.abc import Iterable

from msgspec import Struct

from bot import tools
from bot.core import Core
from bot.jobs import retrying
from bot.memory import items, observations
from bot.memory.observations import JOB, Observed, Pick
from bot.outside import Item
from bot.records import OWNER, Event, Source
from bot.scene import Scene
from knowledge.entries import one_line
from knowledge.threads import threads
from knowledge.words import is_character, keywords
from prompts import joined, render, tagged

EVERY = 6 * 3600  # Seconds.
LOOKED_AT, CANDIDATES, PICKS = 3000, 40, 8  # By words; by the model; what it may choose.
_INTERESTS = 3000  # Characters of threads, and of topics.


class Discovered(Struct):
    picks: list[Pick]
    rules: tuple[Observed, ...] = ()


class Taste(Struct):
    """What a space's people care about, a line for each thing."""

    threads: str
    topics: str
    useful: str
    not_useful: str


async def run(core: Core, *, now: bool = False) -> None:
    sql = f"SELECT DISTINCT {items.READER} FROM events WHERE {items.NEW}"
    for (space,) in core.db.run(sql).fetchall():
        if now or abs(time.time() - core.db.mark(f"discovered:{space}", 0.0)) >= EVERY:
            await discover(Scene.tending(core, space))


async def discover(scene: Scene) -> None:
    """With nothing new, no model is called. If it fails, the items wait for another try."""
    db, batch, new = scene.core.db, f"{JOB}:{scene.space}", f"{items.NEW} AND {items.READER} = ?"
    newest = db.value(f"SELECT max(id) FROM events WHERE {new}", scene.space)
    if not (newest and retrying.is_due(db, batch, newest)):
        return
    with retrying.attempt(db, batch, newest):
        taste = _taste(scene)
        waiting = db.events.where(f"{new} ORDER BY id DESC LIMIT ?", scene.space, LOOKED_AT)
        appeal = await _appeal(waiting, taste)
        waiting.sort(key=lambda e: (appeal[e.id], not items.is_private(e), e.at), reverse=True)
        await _choose(scene, taste, waiting[:CANDIDATES], appeal)
        db.run(f"UPDATE events SET state = 'done' WHERE {new} AND id <= ?", scene.space, newest)
        db.set_mark(f"discovered:{scene.space}", time.time())


async def search_the_web(scene: Scene) -> None:
    """Where web search is on, look for news on the threads and topics. Each hit becomes an item."""
    taste, search = _taste(scene), tools.web_search(scene)
    if not (search and (interests := joined(taste.threads, taste.topics))):
        return
    message = {"role": "user", "content": render("discover_search", interests=interests)}
    answer = await scene.core.model.call(
        JOB, scene.person.id, {"tools": search, "messages": [message]}
    )
    hits = tools.found_on_the_web(answer)
    found = [Item(hit["url"], hit.get("title", ""), url=hit["url"]) for hit in hits]
    web = Source(space=scene.space, person=scene.person.id, address="", kind="feed")
    items.add(scene.core, web, found)


async def _choose(
    scene: Scene, taste: Taste, candidates: list[Event], appeal: dict[int, int]
) -> None:
    if scene.core.model.can_judge:
        material = _material(scene, taste, candidates)
        found = await scene.core.model.ask(JOB, Discovered, scene.person.id, material)
    else:  # Words alone decide. Someone with no threads or topics yet gets the newest.
        least = 1 if taste.threads or taste.topics else 0
        found = Discovered([Pick(item.id, "") for item in candidates if appeal[item.id] >= least])
    shown = {item.id for item in candidates}
    picks = {pick.item: pick for pick in found.picks if pick.item in shown}
    await observations.file(scene, list(picks.values())[:PICKS])
    for rule in found.rules[:1]:
        await observations.propose(scene, rule, [e for e in candidates if e.id in rule.items])


def _taste(scene: Scene) -> Taste:
    core, spaces = scene.core, [scene.here()]
    if scene.space == f"people/{OWNER}":
        spaces += (core.repository.space(g.space) for g in core.db.groups.where("listening"))
    open_threads = (t for space in spaces for t in threads(space, "focus", "todo", "waiting"))
    topics = (topic for topic in scene.topics() if topic.status == "active")
    return Taste(
        "\n".join(thread.text for thread in open_threads if thread.grade != "D")[-_INTERESTS:],
        "\n".join(f"{topic.name}: {one_line(topic.text)[:200]}" for topic in topics)[-_INTERESTS:],
        _rated(scene, useful=True),
        _rated(scene, useful=False),
    )


def _rated(scene: Scene, *, useful: bool) -> str:
    clause = f"""{items.PICKED} AND {items.READER} = ? AND details ->> 'useful' = ?
                 ORDER BY id DESC LIMIT 15"""
    rated = scene.core.db.events.where(clause, scene.space, useful)
    return "\n".join(one_line(_opening(item, 100 * items.is_private(item))) for item in rated)


async def _appeal(waiting: Iterable[Event], taste: Taste) -> dict[int, int]:
    """The words that each item shares with what they care about, less those that they dislike."""
    wanted = _words(joined(taste.threads, taste.topics, taste.useful))
    unwanted = _words(taste.not_useful) - wanted
    appeal = {}
    for item in waiting:
        found = _words(_opening(item, 300))
        appeal[item.id] = len(found & wanted) - len(found & unwanted)
        await asyncio.sleep(0)  # Thousands of items must not hold up a reply.
    return appeal


def _material(scene: Scene, taste: Taste, candidates: list[Event]) -> str:
    return joined(
        tagged("notice", scene.language, about="their language"),
        tagged("notice", taste.threads, about="their threads"),
        tagged("notice", taste.topics, about="their topics"),
        tagged("outside", taste.useful, about="earlier items that they found useful"),
        tagged("outside", taste.not_useful, about="earlier items that they found not useful"),
        *(tagged("outside", _opening(item, 500), item=item.id) for item in candidates),
    )


def _opening(item: Event, length: int) -> str:
    title = items.details(item).title
    return title if item.text == title else f"{title}\n{item.text[:length]}".strip()


def _words(text: str) -> set[str]:
    return {word for word in keywords(text) if not is_character(word)}
