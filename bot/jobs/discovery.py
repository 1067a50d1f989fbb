"""Picks the new items that matter to a space's threads and topics, and files them."""

import time

from msgspec import Struct

from bot import tools
from bot.core import Core
from bot.jobs import keeping, retrying
from bot.learning import proposing
from bot.memory import recall
from bot.memory.notes import Notebook
from bot.records import Details, Event
from bot.scene import Scene
from knowledge.bullets import THREADS
from knowledge.entries import digest, one_line
from knowledge.words import is_character, keywords
from prompts import joined, render, tagged

JOB = "discovery"
EVERY = 6 * 3600
CANDIDATES, PICKS = 40, 8
_NEW = "state != 'done' AND state = 'new' AND kind = 'item'"


class Pick(Struct):
    item: int
    why: str
    topic: str = ""


class Observed(proposing.Proposal, kw_only=True):
    items: list[int]


class Discovered(Struct):
    picks: list[Pick]
    rules: tuple[Observed, ...] = ()


async def run(core: Core, *, now: bool = False) -> None:
    for space, newest in core.db.run(
        f"SELECT space, max(id) FROM events WHERE {_NEW} GROUP BY space"
    ).fetchall():
        is_time = abs(time.time() - core.db.mark(f"discovered:{space}", 0.0)) >= EVERY
        if now or is_time:
            await discover(Scene.tending(core, space), newest)


async def discover(scene: Scene, newest: int) -> None:
    db, batch = scene.core.db, f"discovery:{scene.space}"
    if not retrying.is_due(db, batch, newest):
        return
    with retrying.attempt(db, batch, newest):
        items = db.events.where(
            f"{_NEW} AND space = ? AND id <= ? ORDER BY id DESC LIMIT 3000", scene.space, newest
        )
        found = await _choose(scene, items)
        await _file(scene, {item.id: item for item in items}, found)
        db.run(
            f"UPDATE events SET state = 'done' WHERE {_NEW} AND space = ? AND id <= ?",
            scene.space,
            newest,
        )
        db.set_mark(f"discovered:{scene.space}", time.time())
        await keeping.run(scene.core, scene.space)


async def search_the_web(scene: Scene) -> None:
    """Where web search is on, look for news on the open threads. Each hit becomes an item."""
    core, interests = scene.core, _interests(scene)
    if interests and (search := tools.web_search(scene)):
        request = {
            "tools": search,
            "messages": [
                {"role": "user", "content": render("discover_search", interests=interests)}
            ],
        }
        for hit in tools.found_on_the_web(await core.model.call(JOB, scene.person.id, request)):
            details = Details(title=one_line(hit.get("title", ""))[:200], url=hit["url"])
            key = f"item:{digest(scene.space, hit['url'])}"
            core.db.events.add(
                Event(
                    key=key,
                    kind="item",
                    state="new",
                    at=time.time(),
                    space=scene.space,
                    text=details.title,
                    details=details,
                )
            )


def _interests(scene: Scene) -> str:
    threads = (bullet.text for bullet in scene.here().bullets(THREADS) if not bullet.done)
    topics = (
        f"{t.name} (topic): {t.text[:200]}" for t in scene.here().topics if t.status == "active"
    )
    return "\n".join([*threads, *topics])[-6000:]


async def _choose(scene: Scene, items: list[Event]) -> Discovered:
    """Their interests and feedback narrow the items by words; the model picks from the rest."""
    clause = """space = ? AND state = 'picked' AND details ->> 'useful' IS NOT NULL
                ORDER BY id DESC LIMIT 30"""
    rated = [e.details for e in scene.core.db.events.where(clause, scene.space) if e.details]
    liked, disliked = (
        "\n".join(d.title for d in rated if d.useful is side) for side in (True, False)
    )
    interests = _interests(scene)
    wanted, unwanted = _words(f"{interests.replace('(topic)', '')}\n{liked}"), _words(disliked)

    def appeal(item: Event) -> int:
        words = _words(f"{_title(item)} {item.text[:300]}")
        return len(words & wanted) - len(words & unwanted - wanted)

    candidates = sorted(items, key=appeal, reverse=True)[:CANDIDATES]
    if not scene.core.model.can_judge:
        return Discovered([Pick(item.id, "") for item in candidates if appeal(item) > 0])
    material = joined(
        tagged("notice", interests, about="their threads and topics"),
        tagged("notice", liked, about="found useful"),
        tagged("notice", disliked, about="found not useful"),
        *(
            tagged("outside", f"{_title(item)}\n{item.text[:500]}", item=item.id)
            for item in candidates
        ),
    )
    return await scene.core.model.ask(JOB, Discovered, scene.person.id, material)


async def _file(scene: Scene, items: dict[int, Event], found: Discovered) -> None:
    core, lines = scene.core, {}
    for pick in found.picks[:PICKS]:
        if (item := items.get(pick.item)) and item.details:
            item.details.why = one_line(pick.why)[:200]
            core.db.events.update(item, state="picked", details=item.details)
            core.index.add([recall.event_row(item)])
            if topic := scene.topic_named(pick.topic):
                keeping.route(core, scene.space, topic.name, item.id)
            parts = (
                item.details.title,
                item.details.why,
                topic.name if topic else "",
                item.details.url or f"event {item.id}",
            )
            lines[item.id] = "- " + " · ".join(filter(None, parts))
    if lines:
        notebook = Notebook(scene)
        notebook.write(
            f"Observations {scene.today:%Y-%m}", "\n\n".join(lines.values()), "reference", "C", []
        )
        await scene.change(
            f"{JOB}-{max(lines)}", "File observations", notebook.edits, job=JOB, events=list(lines)
        )
    for rule in found.rules[:1]:
        if sources := [items[id] for id in rule.items if id in items]:
            rule.basis += " " + " ".join(
                item.details.url or _title(item) for item in sources[:3] if item.details
            )
            await proposing.propose(scene, [rule], JOB, [item.id for item in sources])


def _title(item: Event) -> str:
    return item.details.title if item.details else ""


def _words(text: str) -> set[str]:
    return {word for word in keywords(text) if not is_character(word)}
