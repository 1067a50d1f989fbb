"""When a platform says that a message was edited or withdrawn, or that a chat has a new id."""

from msgspec.structs import replace

from bot.asking import OVERHEARD
from bot.chat import Incoming
from bot.core import Core
from bot.memory import forgetting, recall
from bot.records import Event
from bot.scene import Scene
from prompts import inert

_SHORTEST_COPY = 8  # Characters. Anything shorter also occurs by chance.


def edit(scene: Scene, said: Incoming) -> None:
    """The history takes the new words. Nothing is answered again."""
    assert scene.event
    db, original = scene.core.db, _original(scene, said)
    if not original or original.state == "pending":
        return  # It overtook its message, and keeps its words for `take_edits`.
    with db.transaction():
        db.events.update(scene.event, text="")
        if original and _is_editable(scene, original, said):
            _reword_turns(scene, original, said.text)
            db.events.update(original, text=said.text, due=said.at)


def take_edits(core: Core, event: Event) -> None:
    """A message that was edited before its turn came is answered in its newest words."""
    if event.kind != "message" or event.said.joined or not (edits := _edits(core, event.said)):
        return
    with core.db.transaction():
        for edit in edits:
            if (edit.said.sender, edit.said.forwarded) == (event.said.sender, event.said.forwarded):
                core.db.events.update(event, text=edit.text, due=edit.at)
            core.db.events.update(edit, text="")


def unsend(scene: Scene, said: Incoming) -> None:
    for edit in _edits(scene.core, said):
        scene.core.db.events.update(edit, text="")
    if original := _original(scene, said):
        _erase_copies(scene, original)
        forgetting.erase(scene.core, original.space, {original.id})
    else:  # It may overtake its message.
        scene.set_mark(f"unsent:{said.message_id}", True)


def was_unsent(scene: Scene, event: Event) -> bool:
    """Whether its withdrawal came first. It is then erased unread."""
    name = f"unsent:{event.said.message_id}"
    if event.kind not in ("message", "heard") or not scene.mark(name, False):
        return False
    unsend(scene, event.said)
    scene.set_mark(name, None)
    return True


def move(scene: Scene, new_id: str) -> None:
    """The group keeps its space, its stewards and its history."""
    db, old = scene.core.db, scene.chat
    group, new = scene.core.people.group(old), replace(old, id=new_id)

    def write() -> None:
        db.groups.delete("id = ?", f"{old.platform}:{new_id}")
        db.groups.add(replace(group, id=f"{old.platform}:{new_id}", granted=True))
        db.groups.update(group, stewards=(), members=())
        db.run("UPDATE turns SET chat = ?, place = ? WHERE chat = ?", new.key, new, old.key)
        db.run("UPDATE reminders SET place = ? WHERE space = ?", new, group.space)
        sql = "UPDATE OR REPLACE marks SET id = replace(id, ?1, ?2) WHERE id LIKE '%:' || ?1"
        db.run(sql, old.key, new.key)

    scene.on_store.append(write)


def _original(scene: Scene, said: Incoming) -> Event | None:
    found = scene.core.outbox.find(scene.chat, said.message_id)
    return found if found and found.kind != "out" else None


def _edits(core: Core, said: Incoming) -> list[Event]:
    """Those of this message that have not been applied, oldest first."""
    clause = """chat = ? AND kind = 'edit' AND text != ''
                AND json_extract(incoming, '$.message_id') = ? ORDER BY at, id"""
    return core.db.events.where(clause, said.chat.key, said.message_id)


def _is_editable(scene: Scene, original: Event, said: Incoming) -> bool:
    """Not once it is erased, nor by one piece of a paste. `due` is when it was last edited."""
    is_whole = bool(original.text or original.said.attachments) and not original.said.joined
    is_newest = (original.due or 0) <= said.at
    return bool(said.text) and is_whole and is_newest and original.person == scene.person.id


def _reword_turns(scene: Scene, original: Event, words: str) -> None:
    core = scene.core
    clause = "chat = ? AND event = ? AND words != ''"
    for turn in core.db.turns.where(clause, original.chat, original.id):
        start, _, end = turn.request.rpartition(inert(turn.words))
        core.db.turns.update(turn, words=words, request=start + inert(words) + end)
        core.index.add(recall.turn_rows(turn, scene.person.name))


def _erase_copies(scene: Scene, original: Event) -> None:
    """Later requests repeat it if they quoted or overheard it."""
    if len(original.text) < _SHORTEST_COPY:
        return
    db = scene.core.db
    for copy in (original.text, original.text[:OVERHEARD]):
        sql = """UPDATE turns SET request = replace(request, ?1, '…')
                 WHERE space = ?2 AND event > ?3 AND instr(request, ?1) AND NOT instr(words, ?1)"""
        db.run(sql, inert(copy), original.space, original.id)
    sql = """UPDATE events SET incoming = json_remove(incoming, '$.quoted_text')
             WHERE space = ? AND id > ? AND json_extract(incoming, '$.quoted_id') = ?"""
    db.run(sql, original.space, original.id, original.said.message_id)
