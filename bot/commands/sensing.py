"""Commands about sources, the brief, results and projects."""

import re
from unicodedata import normalize

from bot.asking import MAX_FILE
from bot.chat import Outgoing, Problem
from bot.commands.chatting import ensure_topic
from bot.jobs import briefing, polling
from bot.memory import results
from bot.records import OWNER
from bot.scene import Scene
from knowledge.edits import Edit


async def follow(scene: Scene, address: str) -> None:
    """Alone it lists the sources."""
    if not scene.stewards():
        raise Problem("change.forbidden")
    if address:
        source = await polling.follow(scene, address)
        scene.tell(
            "source.following",
            scene.button("unfollow", f"unfollow {source.id}"),
            title=source.title,
        )
        return
    if not (sources := scene.core.db.sources.where("space = ?", scene.space)):
        raise Problem("source.none")
    lines = [scene.text("source.line", number=s.id, title=s.title, fault=s.fault) for s in sources]
    buttons = (
        scene.button("unfollow_number", f"unfollow {s.id}", number=s.id) for s in sources[-8:]
    )
    scene.said.append(Outgoing("\n".join(lines), buttons=tuple(buttons)))


async def unfollow(scene: Scene, id: str) -> None:
    source = scene.core.db.sources.get(id)
    if not (source and source.space in scene.reach and scene.stewards(source.space)):
        raise Problem("source.unknown")
    scene.core.db.sources.delete("id = ?", source.id)
    scene.core.db.set_mark(f"calendar:{source.id}", None)
    scene.tell("source.dropped", title=source.title)


async def brief(scene: Scene, argument: str) -> None:
    """Alone it shows the brief now. With a time, or "off", it sets the morning one."""
    if not scene.chat.direct:
        raise Problem("access.in_private")
    time = re.fullmatch(r"([01]?\d|2[0-3])(?::([0-5]\d))?", normalize("NFKC", argument))
    if time or argument.lower() in ("off", "關閉", "关闭"):
        scene.core.db.people.update(
            scene.person, brief=f"{int(time[1]):02}:{time[2] or '00'}" if time else ""
        )
        scene.tell(
            "brief.set" if time else "brief.off", time=scene.person.brief, zone=scene.zone.key
        )
    elif argument or not briefing.compose(scene, asked=True):
        scene.tell("brief.how" if argument else "brief.nothing")


async def useful(scene: Scene, argument: str) -> None:
    id, _, answer = argument.partition(" ")
    item = scene.core.db.events.first("id = ? AND space = ? AND kind = 'item'", id, scene.space)
    if not (item and item.details):
        raise Problem("change.stale")
    item.details.useful = answer == "yes"
    scene.core.db.events.update(item, details=item.details)
    scene.tell("brief.more_like_it" if item.details.useful else "brief.less_like_it")


async def show_results(scene: Scene, _: str) -> None:
    """With a file attached, it imports that first."""
    if not scene.stewards():
        raise Problem("change.forbidden")
    for file in scene.event.said.attachments if scene.event else ():
        await import_results(
            scene,
            file.name,
            await scene.core.platforms[scene.chat.platform].download(file, MAX_FILE),
        )
    lines = [
        results.describe(scene, compared)
        for compared in results.comparisons(scene.core, scene.here())[:15]
    ]
    scene.said.append(
        Outgoing(
            "\n".join([scene.text("result.heading"), *lines])
            if lines
            else scene.text("result.none")
        )
    )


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
    status = await scene.core.outside.project_status(repository or topic.repository)
    if repository:
        await scene.change(
            scene.change_id("project"),
            f"Give topic {topic.id} a repository",
            [Edit(topic, topic.but(repository=repository))],
        )
    scene.tell("topic.status", name=topic.name, status=scene.core.redact(status)[:3000])
