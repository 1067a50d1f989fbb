"""In a group, which messages are for Heedful. The rest are only logged, and teach nothing."""

import time

from bot import commands
from bot.core import Core
from bot.memory import items
from bot.records import Details, Event, Group


def is_for_us(core: Core, event: Event, group: Group) -> bool:
    said = event.said
    if said.to == "other":
        return False
    if said.text.startswith("/") and commands.name_in(said.text) and not said.forwarded:
        return True
    if group.listening:
        return False
    person, quoted = _speaker(core, event), core.outbox.find(said.chat, said.quoted_id)
    _, awaited_until = core.db.mark(f"expect:{person}:{event.chat}", ("", 0.0))
    return (
        said.to == "me"
        or awaited_until > time.time()
        or bool(quoted and quoted.kind == "out")
        or (said.to == "thread" and _has_floor(core, event, person))
    )


def overhear(core: Core, event: Event, group: Group) -> None:
    core.db.events.update(event, kind="heard", space=group.space, person=_speaker(core, event))
    if group.listening and event.text:
        item = Event(
            key=f"heard:{event.id}",
            kind="item",
            state="new",
            at=event.at,
            space=group.space,
            text=event.text,
            due=time.time() + items.KEPT,
            turn=event.id,  # So that it is erased with its message.
            details=Details(title=f"{group.title}: {event.said.sender_name}"),
        )
        core.db.events.add(item)


def _speaker(core: Core, event: Event) -> str:
    said = event.said
    return core.people.holder(core.people.sender(said)) if said.sender else ""


def _has_floor(core: Core, event: Event, person: str) -> bool:
    """In a thread that Heedful has joined, whether nobody has spoken since this person did."""
    chat, events = event.said.chat, core.db.events
    ours = events.first("chat = ? AND kind = 'out'", event.chat)
    ours = ours or core.outbox.find(chat, chat.thread)
    clause = "chat = ? AND id < ? AND kind IN ('message', 'heard') ORDER BY id DESC"
    before = events.first(clause, event.chat, event.id)
    in_dialogue = not before or (before.kind, before.person) == ("message", person)
    return bool(ours and ours.kind == "out") and in_dialogue
