"""The optional morning brief. Nothing new, no message."""

import time
from contextlib import suppress
from datetime import datetime

from bot.chat import Outgoing, Problem
from bot.core import Core
from bot.jobs import discovery
from bot.locales import Markdown
from bot.records import Event
from bot.scene import Scene
from knowledge.entries import digest
from knowledge.threads import due, threads

READING = 5
_ACTIVE = 2 * 86400  # The web is searched only for someone who has written lately.


async def run(core: Core) -> None:
    for person in core.db.people.where("brief != '' AND NOT paused"):
        now = datetime.now(core.zone_of(person))
        if f"{now:%H:%M}" < person.brief or core.db.mark(f"brief:{person.id}", "") == str(
            now.date()
        ):
            continue
        scene = Scene.reaching(core, person.id)
        if core.db.is_news(f"searched:{person.id}", str(now.date())) and core.db.turns.first(
            "space = ? AND event AND at > ?", person.space, time.time() - _ACTIVE
        ):
            with suppress(Problem):
                await discovery.search_the_web(scene)
        await discovery.run(core, now=True)
        with core.db.transaction():
            compose(scene, asked=False)
            scene.store()
            core.db.set_mark(f"brief:{person.id}", str(now.date()))


def compose(scene: Scene, *, asked: bool) -> bool:
    db, cursor = scene.core.db, f"briefed:{scene.person.id}"
    items = db.events.where(
        "space = ? AND state = 'picked' AND id > ? ORDER BY id DESC LIMIT ?",
        scene.space,
        db.mark(cursor, 0),
        READING,
    )
    appointments, open_threads = _appointments(scene), _threads(scene)
    changed = db.is_news(f"threads:{scene.person.id}", digest(open_threads))
    if not (items or appointments or (open_threads and (changed or asked))):
        return False
    scene.said.append(
        Outgoing(
            "\n".join([scene.text("brief.heading", day=scene.today), *appointments, *open_threads])
        )
    )
    scene.said += [_reading(scene, item) for item in items]
    scene.keep_in_history(scene.said, outside=True)
    if items:
        db.set_mark(cursor, items[0].id)
    return True


def _appointments(scene: Scene) -> list[str]:
    found: list[tuple[float, bool, str]] = []
    for source in scene.core.db.sources.where("space = ? AND kind = 'calendar'", scene.space):
        found += scene.core.db.mark(f"calendar:{source.id}", [])
    today = sorted(
        (at, all_day, title)
        for at, all_day, title in found
        if scene.local(at).date() == scene.today
    )
    return [
        scene.text(
            "brief.all_day" if all_day else "brief.appointment",
            time=f"{scene.local(at):%H:%M}",
            title=title,
        )
        for at, all_day, title in today[:20]
    ]


def _threads(scene: Scene) -> list[str]:
    pressing = [
        t for t in threads(scene.here(), "todo", "focus") if (day := due(t)) and day <= scene.today
    ]
    return [
        *(scene.text("brief.due", text=thread.text) for thread in pressing[:10]),
        *(
            scene.text("brief.waiting", text=thread.text)
            for thread in threads(scene.here(), "waiting")[:5]
        ),
    ]


def _reading(scene: Scene, item: Event) -> Outgoing:
    assert item.details
    url = item.details.url
    link = (
        Markdown(f"<{url}>")
        if url.startswith(("http://", "https://")) and not set(url) & set("<> \n")
        else ""
    )
    buttons = (
        scene.button("useful", f"useful {item.id} yes"),
        scene.button("not_useful", f"useful {item.id} no"),
    )
    return Outgoing(
        scene.text("brief.item", title=item.details.title, why=item.details.why, link=link).strip(),
        "item",
        buttons,
    )
