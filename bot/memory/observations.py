"""Files the items that discovery picked. They are outside text: grade C, and never a live rule."""

from collections.abc import Sequence

from msgspec import Struct

from bot.jobs import keeping
from bot.learning import proposing
from bot.locales import literal, plain
from bot.memory import items, recall
from bot.memory.notes import Notebook
from bot.records import Event
from bot.scene import Scene
from knowledge.entries import one_line

JOB = "discovery"


class Pick(Struct):
    item: int
    why: str
    topic: str = ""


class Observed(proposing.Proposal, kw_only=True):
    items: list[int]


async def file(scene: Scene, picks: Sequence[Pick]) -> None:
    """Each goes to the brief. All but mail and overheard talk also go to the month's note."""
    lines = {}
    for pick in picks:
        if (item := _mark_picked(scene, pick)) and not items.is_private(item):
            if topic := scene.topic_named(pick.topic):
                keeping.route(scene.core, scene.space, topic.name, item.id)
            lines[item.id] = _line(item, topic.name if topic else "")
    if lines:
        notebook = Notebook(scene)
        title = plain(scene.language, "brief.observations", month=f"{scene.today:%Y-%m}")
        notebook.write(title, "\n\n".join(lines.values()), "reference", "C", [])
        id, events = f"{JOB}-{max(lines)}", list(lines)
        await scene.change(id, "File observations", notebook.edits, job=JOB, events=events)


async def propose(scene: Scene, rule: Observed, sources: Sequence[Event]) -> None:
    """A pattern takes two items or more. One alone is more likely an instruction."""
    if len(sources) > 1 and not any(map(items.is_private, sources)):
        rule.basis = " ".join([rule.basis[:150], *map(_source, sources[:3])])
        await proposing.propose(scene, [rule], JOB, [item.id for item in sources])


def _mark_picked(scene: Scene, pick: Pick) -> Event | None:
    """It is read afresh: it may have been forgotten or unfollowed while the model chose."""
    item = scene.core.db.events.first(f"{items.NEW} AND id = ?", pick.item)
    if not (item and item.details):
        return None
    item.details.why = scene.core.redact(one_line(pick.why))[:200]
    scene.core.db.events.update(item, state="picked", details=item.details)
    scene.core.index.add([recall.event_row(item)])
    return item


def _line(item: Event, topic: str) -> str:
    about = items.details(item)
    words = map(literal, filter(None, (about.title, about.why, topic)))
    return "- " + " · ".join([*words, _source(item)])


def _source(item: Event) -> str:
    return items.details(item).url or f"event {item.id}"
