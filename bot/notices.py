"""What Heedful mentions in passing, once each: a file that it cannot read, a changed model."""

from bot.changes import fault_problem
from bot.context import context_of
from bot.records import OWNER
from bot.scene import Scene
from knowledge.entries import digest
from knowledge.secrets import HIDDEN
from knowledge.soul import SOUL, as_listed


async def see_hand_edits(scene: Scene) -> None:
    """Edits are in effect already. A turn waits for the commit only if SOUL.md changes a rule."""
    core = scene.core
    if core.changes.is_behind:
        await core.changes.settle([], scene.today)
    if edited := [space for space in scene.spaces() if not core.repository.is_settled(space)]:
        settling = core.changes.settle([space.name for space in edited], scene.today)
        if any(any(as_listed(s.sheet(SOUL).lines, s.rules, scene.today)) for s in edited):
            await settling
        else:
            core.spawn(settling)


def add_pending(scene: Scene) -> None:
    if scene.event and HIDDEN in scene.event.text:
        scene.tell("chat.secret_hidden")
    _faults(scene)
    left_out = context_of(scene).left_out if scene.turn else 0
    if left_out and scene.core.db.is_news(f"crowded:{scene.space}", left_out // 20):
        scene.tell("chat.crowded", scene.button("review", "review"), count=left_out)
    if scene.person.id == OWNER and scene.chat.direct:
        _offer_test(scene)


def _faults(scene: Scene) -> None:
    for space in scene.spaces():
        faults = [*space.faults, *scene.core.repository.uncommitted.get(space.name, ())]
        if space.name != scene.space and not (scene.chat.direct and scene.stewards(space.name)):
            continue
        name = f"faults:{space.name}"
        told: list[str] = scene.core.db.mark(name, [])
        now = [digest(fault) for fault in faults]
        if told != now:
            scene.core.db.set_mark(name, now)
            for fault in [fault for fault in faults if digest(fault) not in told][:3]:
                scene.tell_problem(fault_problem(fault))


def _offer_test(scene: Scene) -> None:
    db, setup = scene.core.db, digest(scene.core.model.name, [s.soul for s in scene.spaces()])
    was_known = db.mark("setup", "")
    if db.is_news("setup", setup) and was_known and db.cases.first("1"):
        scene.tell("test.offer", scene.button("test", "test"))
