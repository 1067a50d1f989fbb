"""When a platform says that a message was edited or withdrawn, or that a chat has a new id."""

from msgspec.structs import replace

from bot.chat import Incoming
from bot.memory import forgetting, recall
from bot.records import Event
from bot.scene import Scene
from prompts import inert


def edit(scene: Scene, said: Incoming) -> None:
    db, original = scene.core.db, _original(scene, said)
    assert scene.event
    with db.transaction():
        if (
            original
            and said.text
            and original.person == scene.person.id
            and (original.due or 0) <= said.at
        ):
            for turn in db.turns.where(
                "chat = ? AND event = ? AND words != ''", original.chat, original.id
            ):
                start, _, end = turn.request.rpartition(inert(turn.words))
                db.turns.update(turn, words=said.text, request=start + inert(said.text) + end)
                scene.core.index.add(recall.turn_rows(turn, scene.person.name))
            db.events.update(
                original, text=said.text, due=said.at
            )  # Edits can arrive out of order.
        db.events.update(scene.event, text="")


def unsend(scene: Scene, said: Incoming) -> None:
    if original := _original(scene, said):
        forgetting.erase(scene.core, original.space, {original.id})
    else:  # It may overtake its message.
        scene.set_mark(f"unsent:{said.message_id}", True)


def move(scene: Scene, new_id: str) -> None:
    """The group keeps its space, its stewards and its history."""
    db, old = scene.core.db, scene.chat
    group, new = scene.core.people.group(old), replace(old, id=new_id)
    with db.transaction():
        db.groups.delete("id = ?", f"{old.platform}:{new_id}")
        db.groups.add(replace(group, id=f"{old.platform}:{new_id}", granted=True))
        db.run("UPDATE turns SET chat = ?, place = ? WHERE chat = ?", new.key, new, old.key)
        db.run("UPDATE reminders SET place = ? WHERE space = ?", new, group.space)
        db.run(
            "UPDATE OR REPLACE marks SET id = replace(id, ?1, ?2) WHERE id LIKE '%:' || ?1",
            old.key,
            new.key,
        )


def _original(scene: Scene, said: Incoming) -> Event | None:
    found = scene.core.outbox.find(scene.chat, said.message_id)
    return found if found and found.kind != "out" else None
