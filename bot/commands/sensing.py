"""Commands about sources, the brief, results and projects."""

import re

from bot.asking import MAX_FILE
from bot.chat import Attachment, Outgoing, Problem
from bot.commands.chatting import ensure_topic
from bot.jobs import briefing, discovery, polling
from bot.memory import items, recall, results
from bot.records import OWNER
from bot.scene import ANSWER_WITHIN, Scene
from bot.tools import projects
from knowledge.dates import number
from knowledge.edits import Edit
from knowledge.words import fold

_CLOCK = re.compile(
    r"(?:at |每天)?(?P<before>早上|上午|下午|晚上)? ?"
    r"(?P<hour>[01]?\d|2[0-3]|十[一二]?|[一二两三四五六七八九])"
    r"(?:[:.点](?P<minute>[0-5]\d|半)?分?)? ?(?P<after>am|pm)?"
)
_OFF = ("off", "stop", "关", "关闭")
_LINK = re.compile(r"(?i)(?:https?|webcals?)://[^\s<>]+")


async def follow(scene: Scene, address: str) -> None:
    """Alone it lists the sources."""
    _require_steward(scene)
    if not address:
        _list_sources(scene)
        return
    link = _LINK.search(address)  # There may be words around it.
    source = await polling.follow(scene, link[0] if link else address)
    key = "source.calendar" if source.kind == "calendar" else "source.following"
    scene.tell(key, scene.button("unfollow", f"unfollow {source.id}"), title=source.title)


async def unfollow(scene: Scene, which: str) -> None:
    """By its number, or by a title that no other source here has."""
    if not which:
        await follow(scene, "")
        return
    sources = scene.core.db.sources
    named = [s for s in sources.where("space = ?", scene.space) if fold(s.title) == fold(which)]
    source = sources.get(fold(which)) if which.isdecimal() or len(named) != 1 else named[0]
    if not (source and source.space in scene.reach and scene.stewards(source.space)):
        raise Problem("source.unknown")
    polling.unfollow(scene.core, source)
    scene.tell("source.dropped", title=source.title)


async def brief(scene: Scene, argument: str) -> None:
    """Alone it shows this chat's brief now. With a time, or "off", it sets a person's daily one."""
    if not argument:
        await discovery.discover(Scene.tending(scene.core, scene.space))
        if not briefing.compose(scene, asked=True):
            is_unset = scene.chat.direct and not scene.person.brief
            scene.tell("brief.nothing_yet" if is_unset else "brief.nothing")
        return
    if not scene.chat.direct:
        raise Problem("access.in_private")
    clock = "" if fold(argument) in _OFF else _clock(argument)
    briefing.schedule(scene, clock)
    scene.tell("brief.set" if clock else "brief.off", time=clock, zone=scene.zone.key)


async def useful(scene: Scene, argument: str) -> None:
    id, _, answer = argument.partition(" ")
    clause = f"id = ? AND {items.PICKED} AND {items.READER} = ?"
    item = scene.core.db.events.first(clause, id, scene.space)
    if not (item and item.details):
        raise Problem("change.stale")
    item.details.useful = answer == "yes"
    scene.core.db.events.update(item, details=item.details)
    scene.tell("brief.more_like_it" if item.details.useful else "brief.less_like_it")


async def show_results(scene: Scene, argument: str) -> None:
    """With a file attached, or sent just before, it imports that first."""
    _require_steward(scene)
    if argument.startswith("remove "):
        _remove_result(scene, argument.removeprefix("remove "))
        return
    for file in _exports(scene):
        data = await scene.core.platforms[scene.chat.platform].download(file, MAX_FILE)
        await import_results(scene, file.name, data)
    compared = results.comparisons(scene)[:15]
    lines = [scene.text("result.heading"), *(results.describe(scene, one) for one in compared)]
    scene.said.append(Outgoing("\n".join(lines)) if compared else scene.notice("result.none"))


async def import_results(scene: Scene, name: str, data: bytes) -> None:
    rows = await scene.core.outside.read_results(name, data)
    scene.tell("result.recorded", count=len(rows), tied=await results.record(scene, rows))


async def project(scene: Scene, repository: str) -> None:
    """Give the topic in play a repository. Alone it shows that project's live status."""
    if scene.person.id != OWNER:
        raise Problem("access.owner_only")
    if not scene.topic:
        raise Problem("topic.needed")
    topic = await ensure_topic(scene, scene.topic)
    if not (repository or topic.repository):
        raise Problem("topic.no_repository")
    status = await projects.status(scene, repository or topic.repository)
    if repository not in ("", topic.repository):
        edit = Edit(topic, topic.but(repository=repository))
        await scene.change(scene.change_id("project"), f"Link topic {topic.id}", [edit])
    scene.tell("topic.status", name=topic.name, status=status)


def _require_steward(scene: Scene) -> None:
    if not scene.stewards():
        raise Problem("change.forbidden")


def _list_sources(scene: Scene) -> None:
    if not (sources := scene.core.db.sources.where("space = ?", scene.space)):
        raise Problem("source.none")
    titles = {
        source.id: " · ".join(filter(None, (source.title, source.fault))) for source in sources
    }
    lines = [scene.text("source.line", number=id, title=title) for id, title in titles.items()]
    scene.said.append(Outgoing("\n".join([*lines, "", scene.text("source.how")])))


def _clock(words: str) -> str:
    if not (found := _CLOCK.fullmatch(fold(words))):
        raise Problem("brief.how")
    hour, half = number(found["hour"]), found["before"] or found["after"]
    if (half, hour) == ("晚上", 12):
        hour = 0
    elif half and hour <= 12:
        hour = hour % 12 + 12 * (half in ("pm", "下午", "晚上"))
    return f"{hour:02}:{(found['minute'] or '00').replace('半', '30')}"


def _exports(scene: Scene) -> list[Attachment]:
    """LINE has no captions, so there the file is the message before."""
    if not (event := scene.event):
        return []
    clause = "chat = ? AND kind = 'message' AND person = ? AND id < ? AND at > ? ORDER BY id DESC"
    bounds = (event.chat, scene.person.id, event.id, event.at - ANSWER_WITHIN)
    before = scene.core.db.events.first(clause, *bounds)
    earlier = before.said.attachments if before and not before.text.startswith("/") else ()
    sheets = [file for file in earlier if file.name.lower().endswith((".csv", ".tsv", ".xlsx"))]
    return list(event.said.attachments) or sheets


def _remove_result(scene: Scene, id: str) -> None:
    events = scene.core.db.events
    if not (result := events.first("id = ? AND space = ? AND kind = 'result'", id, scene.space)):
        raise Problem("change.stale")
    events.delete("id = ?", result.id)
    scene.core.index.remove([recall.event_id(result.id)])
    scene.tell("result.removed")
