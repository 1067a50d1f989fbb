"""An album or a split paste comes as several messages, and is folded into the first."""

import asyncio
import time
from contextlib import suppress

from msgspec.structs import replace

from bot import commands
from bot.core import Core
from bot.records import PENDING, Event

WAIT = 2.0  # Seconds for the next piece to arrive.
SPAN = 30  # Seconds from the first piece to the last.


async def gather(core: Core, event: Event, arrival: asyncio.Event) -> None:
    while event.said.fragment and (piece := await _next_piece(core, event, arrival)):
        if not _continues(event, piece):
            return
        _fold(core, event, piece)


async def _next_piece(core: Core, event: Event, arrival: asyncio.Event) -> Event | None:
    """The sender's next event, since others in a group may speak between the pieces."""
    clause = f"{PENDING} AND chat = ? AND id > ? AND json_extract(incoming, '$.sender') = ?"
    values, deadline = (event.chat, event.id, event.said.sender), time.monotonic() + WAIT
    with suppress(TimeoutError):
        while not (piece := core.db.events.first(f"{clause} ORDER BY id", *values)):
            arrival.clear()
            await asyncio.wait_for(arrival.wait(), deadline - time.monotonic())
    return piece


def _continues(event: Event, piece: Event) -> bool:
    """Forwarded words never join typed ones: only those are evidence."""
    said, more = event.said, piece.said
    is_alike = (piece.kind, more.forwarded) == ("message", said.forwarded) and more.to != "other"
    return is_alike and abs(piece.at - event.at) <= SPAN and not commands.name_in(piece.text)


def _fold(core: Core, event: Event, piece: Event) -> None:
    said, more = event.said, piece.said
    whole = replace(
        said,
        text="",
        attachments=said.attachments + more.attachments,
        fragment=more.fragment,
        joined=said.joined or bool(said.text and more.text),
        to="me" if more.to == "me" else said.to,
    )
    text = "\n".join(filter(None, (said.text, more.text)))
    with core.db.transaction():
        core.db.events.update(event, text=text, incoming=whole)
        core.db.events.update(piece, kind="piece", state="done", text="", incoming=None)
        core.outbox.remember(said.chat, more.message_id, event.id)
