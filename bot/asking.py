"""A message, read into a request: the person's own words kept apart from everything else."""

import re
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from bot.chat import Attachment, Incoming, Problem
from bot.memory import ingesting
from bot.records import Event, Record
from bot.scene import Scene
from prompts import inert, joined, tagged

MAX_FILE = 20 * 2**20
MAX_FILES = 10
MAX_OUTSIDE = 60_000  # Characters of one file or page that the reply model reads.
LONG_PASTE = 3000  # A longer message is mostly someone else's text, and is kept as a source.
OVERHEARD = 500  # Characters of each message that was not said to Heedful.
ADDRESS = re.compile(r"""https?://[^\s<>"'`，。、）」\])]+(?<![.,;:!?])""")


@dataclass
class Ask:
    """One request, and what happens while it is answered."""

    text: str  # As the history keeps it.
    words: str = ""  # What the person said themselves: the only evidence there is.
    outside: bool = False
    blocks: list[dict[str, Any]] = field(default_factory=list)  # Pictures and PDFs.
    guidance: str = ""  # For this reply alone, such as how a redo must differ.
    repeated: bool = False  # A redo or a recurring task: its words were acted on before.
    addresses: set[str] = field(default_factory=set)  # Pages that may be fetched.
    backed: set[str] = field(default_factory=set)  # What the reply may claim to have done.
    record: Record = field(default_factory=Record)

    def add_outside(self, text: str, source: str) -> str:
        self.outside = True
        if len(text) > MAX_OUTSIDE:
            source += f" (the first {MAX_OUTSIDE} of {len(text)} characters)"
        return tagged("outside", text[:MAX_OUTSIDE], source=source)


async def read_message(scene: Scene, said: Incoming) -> Ask | None:
    """None when nothing readable is left; the person has then been told why."""
    ask = Ask("", "" if said.forwarded else said.text)
    if len(said.attachments) > MAX_FILES:
        raise Problem("chat.too_many_files", count=MAX_FILES)
    parts = [
        await _thread_opening(scene, said, ask),
        _overheard(scene, said, ask),
        await _quoted(scene, said, ask),
        ask.add_outside(said.text, "forwarded message") if said.forwarded else "",
    ]
    files = [await _attachment(scene, attachment, ask) for attachment in said.attachments]
    if said.attachments and not (any(files) or ask.words):
        return None
    if len(said.text) > LONG_PASTE:
        ask.outside = True
        ingesting.keep(scene, "", said.text)
    ask.addresses = set(ADDRESS.findall(ask.words))
    page = await _bare_link(scene, ask)
    speaker = {"name": scene.person.name, "id": scene.person.id or "unknown"}
    own = inert(ask.words) if scene.chat.direct else tagged("from", ask.words, **speaker)
    ask.text = joined(*parts, *files, page, own) or "(no words)"
    return ask


async def read_page(scene: Scene, ask: Ask, address: str) -> str:
    page = await scene.core.outside.read_page(address)
    text = scene.core.redact(page.text)
    if address in ask.words:
        ingesting.keep(scene, page.title, text, address)
    return ask.add_outside(f"{page.title}\n{text}", address)


async def _thread_opening(scene: Scene, said: Incoming, ask: Ask) -> str:
    chat, core = scene.chat, scene.core
    if chat.thread in ("", said.message_id) or scene.last_turn():
        return ""
    opening = await core.platforms[chat.platform].thread_opening(chat)
    return ask.add_outside(core.redact(opening), "start of this thread") if opening else ""


def _overheard(scene: Scene, said: Incoming, ask: Ask) -> str:
    """The group's talk in the last hour, since Heedful last answered."""
    if scene.chat.direct:
        return ""
    last = scene.last_turn()
    clause = "chat = ? AND kind = 'heard' AND id > ? AND at > ? ORDER BY id DESC LIMIT 12"
    since = last.event if last else 0
    heard = scene.core.db.events.where(clause, scene.chat.key, since, said.at - 3600)
    lines = [f"{e.said.sender_name} ({e.person}): {e.text[:OVERHEARD]}" for e in heard if e.text]
    return ask.add_outside("\n".join(lines[::-1]), "said in this chat, not to you") if lines else ""


async def _quoted(scene: Scene, said: Incoming, ask: Ask) -> str:
    """With its files, since a quote is the only way to show Heedful a photo in a LINE group."""
    quoted = scene.core.outbox.find(scene.chat, said.quoted_id)
    if quoted and quoted.space not in scene.reach:
        quoted = None
    text = said.quoted_text or (quoted.text if quoted else "")
    attachments = quoted.said.attachments[:MAX_FILES] if quoted and quoted.incoming else ()
    files = [await _attachment(scene, replace(file, voice=False), ask) for file in attachments]
    if not text or (quoted and _is_vouched_for(scene, quoted)):
        return joined(tagged("quoted", text), *files)
    return joined(ask.add_outside(text, "quoted message"), *files)


def _is_vouched_for(scene: Scene, quoted: Event) -> bool:
    """Their own typed words, or Heedful's where no outside text went into them."""
    if quoted.kind == "out":
        turn = scene.core.db.turns.get(quoted.turn)
        return not (turn and turn.outside)
    return quoted.person == scene.person.id and not quoted.said.forwarded


async def _attachment(scene: Scene, attachment: Attachment, ask: Ask) -> str:
    assert scene.event
    core, name = scene.core, attachment.name or attachment.media_type or "file"
    try:
        data = await core.platforms[scene.chat.platform].download(attachment, MAX_FILE)
        reading = await core.reader(attachment, data)
        if reading.data and not reading.text and core.model.kind != "claude":
            raise Problem("chat.cannot_see")
    except Problem as problem:
        scene.tell_problem(problem)
        return ""
    text = core.redact(reading.text)
    if attachment.voice and not scene.event.said.forwarded:
        ask.words = joined(ask.words, text)
        return ""
    ingesting.keep(scene, attachment.name, text)
    if reading.data and core.model.kind == "claude":
        kind = "image" if reading.media_type.startswith("image/") else "document"
        source = {"media_type": reading.media_type, "data": b64encode(reading.data).decode()}
        ask.blocks.append({"type": kind, "source": {"type": "base64", **source}})
        text = text[:LONG_PASTE]
    return ask.add_outside(text or "(attached)", name)


async def _bare_link(scene: Scene, ask: Ask) -> str:
    """A link with nothing else can only mean "read this", so no model is asked whether to."""
    words = ask.words.strip()
    return await read_page(scene, ask, words) if words in ask.addresses else ""
