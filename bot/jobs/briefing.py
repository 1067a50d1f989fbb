"""The optional morning brief. Nothing new, no message."""

import time
from contextlib import suppress
from datetime import datetime

from bot.chat import Outgoing, Problem
from bot.core import Core
from bot.jobs import discovery, polling
from bot.locales import Markdown
from bot.memory import agenda, items
from bot.records import Event, Person
from bot.scene import DESK, Scene
from knowledge.entries import digest, one_line
from knowledge.threads import due, threads

APPOINTMENTS, DUE, WAITING, READING = 20, 10, 5, 5  # The most that one brief lists.
TOO_LATE = 3 * 3600  # Seconds after its time, as when the machine was off.
SHOWN_UNTIL = "restored"  # A mark. Older items may have been in a brief that the backup missed.
_RECENT_PICKS = 3 * READING  # Older ones that never fitted in a brief are let go.
_ACTIVE = 2 * 86400  # The web is searched only for someone who has written lately.


async def run(core: Core) -> None:
    for person in core.db.people.where("brief != '' AND NOT paused"):
        if (
            _is_due(core, person)
            and (scene := Scene.reaching(core, person.id)).chat.platform != DESK
        ):
            await _catch_up(scene)
            with core.db.transaction():
                compose(scene, asked=False)
                scene.store()
                core.db.set_mark(f"brief:{person.id}", time.time())


def schedule(scene: Scene, clock: str) -> None:
    """The first comes when that time next does. An empty `clock` ends them."""
    scene.core.db.people.update(scene.person, brief=clock)
    scene.core.db.set_mark(f"brief:{scene.person.id}", time.time())


def compose(scene: Scene, *, asked: bool) -> bool:
    """False when there is nothing to say. Threads alone are news only when they have changed."""
    appointments, pressing, picks = agenda.today(scene), _threads(scene), _take_picks(scene)
    has_changed = scene.core.db.is_news(f"pressing:{scene.space}", digest("\n".join(pressing)))
    if not (picks or appointments or (pressing and (has_changed or asked))):
        return False
    lines = [scene.text("brief.heading", day=scene.today), *appointments[:APPOINTMENTS], *pressing]
    heading, cards = Outgoing("\n".join(lines)), [_card(scene, item) for item in picks]
    scene.said += [heading, *cards]
    # What was heard in a group is shown to its steward, but enters no other chat's prompt.
    own = [card for card, item in zip(cards, picks, strict=True) if item.space == scene.space]
    scene.keep_in_history([heading, *own], outside=True)
    return True


def _is_due(core: Core, person: Person) -> bool:
    now, (hour, minute) = datetime.now(core.zone_of(person)), map(int, person.brief.split(":"))
    moment = now.replace(hour=hour, minute=minute, second=0, microsecond=0).timestamp()
    last = core.db.mark(f"brief:{person.id}", 0.0)
    return last < moment <= now.timestamp() < moment + TOO_LATE


async def _catch_up(scene: Scene) -> None:
    """Recordings are left out: transcribing one could hold the brief up for long."""
    core, db = scene.core, scene.core.db
    await polling.poll(core, db.sources.where("space = ? AND kind != 'recordings'", scene.space))
    lately = db.turns.first("space = ? AND event AND at > ?", scene.space, time.time() - _ACTIVE)
    if lately and db.is_news(f"searched:{scene.person.id}", str(scene.today)):
        with suppress(Problem):
            await discovery.search_the_web(scene)
    await discovery.discover(Scene.tending(core, scene.space))


def _threads(scene: Scene) -> list[str]:
    space = scene.here()
    pressing = [t for t in threads(space, "todo", "focus") if (d := due(t)) and d <= scene.today]
    waiting = threads(space, "waiting")
    return [
        *(scene.text("brief.due", text=thread.text) for thread in pressing[-DUE:]),
        *(scene.text("brief.waiting", text=thread.text) for thread in waiting[-WAITING:]),
    ]


def _take_picks(scene: Scene) -> list[Event]:
    """The newest that no brief has shown yet."""
    db, mark = scene.core.db, f"briefed:{scene.space}"
    clause = f"{items.PICKED} AND {items.READER} = ? AND at > ? ORDER BY id DESC LIMIT ?"
    shown: list[int] = db.mark(mark, [])
    recent = db.events.where(clause, scene.space, db.mark(SHOWN_UNTIL, 0), _RECENT_PICKS)
    picks = [item for item in recent if item.id not in shown][:READING]
    db.set_mark(mark, sorted([*shown, *(item.id for item in picks)])[-10 * _RECENT_PICKS :])
    return picks


def _card(scene: Scene, item: Event) -> Outgoing:
    about = items.details(item)
    link = Markdown(f"<{about.url}>") if about.url else ""
    excerpt = "" if link else one_line(item.text)[:200]
    title = about.title or scene.text("brief.untitled")
    text = scene.text("brief.item", title=title, why=about.why or excerpt, link=link)
    buttons = (
        scene.button("useful", f"useful {item.id} yes"),
        scene.button("not_useful", f"useful {item.id} no"),
    )
    return Outgoing("\n".join(filter(None, text.splitlines())), "item", buttons)
