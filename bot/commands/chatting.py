"""Commands about the conversation itself."""

from zoneinfo import available_timezones

from bot.chat import Problem
from bot.learning import corrections
from bot.learning.detector import Signal, detect
from bot.learning.lessons import Lesson
from bot.learning.reflection import learn
from bot.locales import plain
from bot.scene import Scene
from knowledge.edits import Edit
from knowledge.entries import file_name
from knowledge.topics import Topic

_NONE = ("off", "none", "無", "无", "取消", "關閉", "关闭")


async def redo(scene: Scene, argument: str) -> None:
    signal = detect(f"redo {argument}") if argument else None
    signal = signal if signal and signal.part else Signal("redo", argument)
    await corrections.start_over(scene, scene.quoted_turn() or scene.last_turn(), signal)


async def reason(scene: Scene, argument: str) -> None:
    """An answer to "What was off?": the turn's number, then a reason's name or their own words."""
    number, _, why = argument.partition(" ")
    turn = scene.core.db.turns.first(
        "id = ? AND chat = ? AND space = ?", number, scene.chat.key, scene.space
    )
    if not turn or turn.complaint:
        raise Problem("redo.answered")
    if not (turn.person == scene.person.id or scene.mark(f"asked:{scene.person.id}", None)):
        raise Problem("redo.not_yours")
    if why == "once":
        scene.set_mark(f"asked:{scene.person.id}", None)
        scene.tell("redo.once")
    elif why in ("wrong", ""):
        scene.expect(f"reason {turn.id}")
        scene.tell("redo.what_is_right")
    else:
        words = plain(scene.language, f"button.{why}") if why in corrections.REASONS else why
        await corrections.take_reason(scene, turn, words)


async def adopt(scene: Scene, argument: str) -> None:
    """Someone else's feedback becomes a rule only once its wording has been approved."""
    event = scene.core.db.events.first(
        "id = ? AND chat = ? AND kind = 'message'", argument, scene.chat.key
    )
    if not (event and event.text and event.space == scene.space):
        raise Problem("change.stale")
    if scene.core.db.changes.get(f"e{event.id}-learn"):
        raise Problem("redo.answered")
    about = scene.core.db.turns.first(
        "chat = ? AND event BETWEEN 1 AND ? ORDER BY id DESC", event.chat, event.id - 1
    )
    lesson = Lesson(
        event.text, event.text, event.id, about, rejected=True, outside=True, fallback="ask"
    )
    if not await learn(scene, lesson):
        scene.tell("redo.no_rule")


async def new(scene: Scene, _: str) -> None:
    scene.set_mark("new", scene.core.db.value("SELECT max(id) FROM turns"))
    scene.set_mark("summary", None)
    scene.core.pictures.pop(scene.chat.key, None)
    if not scene.mark("pinned", False):
        scene.set_mark("topic", None)
    scene.tell("chat.new")


async def stop(scene: Scene, _: str) -> None:
    """The inbox has already cancelled the reply."""
    last = scene.last_turn()
    scene.tell("chat.stopped" if last and not last.reply else "chat.nothing_to_stop")


async def cancel(scene: Scene, _: str) -> None:
    scene.tell("chat.cancelled")


async def topic(scene: Scene, name: str) -> None:
    if not name:
        known = ", ".join(topic.name for topic in scene.topics() if topic.status == "active") or "–"
        scene.tell("topic.current" if scene.topic else "topic.none", name=scene.topic, known=known)
        return
    if not scene.stewards():
        raise Problem("change.forbidden")
    chosen = None if name.lower() in _NONE else await ensure_topic(scene, name)
    scene.set_mark("topic", chosen and chosen.name)
    scene.set_mark("pinned", chosen and True)
    scene.tell("topic.pinned" if chosen else "topic.cleared", name=chosen and chosen.name)


async def ensure_topic(scene: Scene, name: str) -> Topic:
    if not (topic := scene.topic_named(name) or scene.topic_named(file_name(name))):
        topic = Topic.new(scene.space, name, created=scene.today)
        await scene.change(scene.change_id("topic"), f"Add topic {topic.id}", [Edit(None, topic)])
    return topic


async def timezone(scene: Scene, name: str) -> None:
    if name:
        wanted = name.lower().replace(" ", "_")
        zones = (z for z in sorted(available_timezones()) if f"/{z.lower()}".endswith(f"/{wanted}"))
        if not (zone := next(zones, "")):
            raise Problem("chat.bad_zone")
        scene.core.db.people.update(scene.person, zone=zone)
    scene.tell("chat.zone", zone=scene.zone.key, time=f"{scene.now:%H:%M}")


async def pause(scene: Scene, argument: str) -> None:
    paused = {"on": True, "off": False}.get(argument.lower(), not scene.person.paused)
    scene.on_store.append(lambda: scene.core.db.people.update(scene.person, paused=paused))
    scene.tell("chat.paused" if paused else "chat.resumed")
