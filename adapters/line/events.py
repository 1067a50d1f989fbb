"""A webhook's events, as `Incoming`.

The SDK's parser loses a whole webhook to one odd event, and a message to one missing field
that Heedful does not need. These shapes ask only for what is used.
"""

import json
import logging
import mimetypes
import re
from collections.abc import Iterable, Mapping

import msgspec
from linebot.v3 import SignatureValidator
from msgspec.structs import replace

from adapters.line.bubbles import TEXT_UNITS
from adapters.line.tokens import ticket
from bot.chat import Attachment, Chat, Incoming

_COMMAND = re.compile(r"[/／]([A-Za-z]+)(?:\s+|$)")
_MEDIA = {"image": "image/jpeg", "audio": "audio/mp4", "video": "video/mp4"}

log = logging.getLogger(__name__)


class _Shape(msgspec.Struct, frozen=True, rename="camel"):
    pass


class Source(_Shape, frozen=True):
    user_id: str = ""
    group_id: str = ""
    room_id: str = ""


class Mentionee(_Shape, frozen=True):
    index: int
    length: int
    type: str = "user"
    is_self: bool = False


class Mention(_Shape, frozen=True):
    mentionees: tuple[Mentionee, ...] = ()


class Message(_Shape, frozen=True):
    id: str
    type: str
    text: str = ""
    mention: Mention = Mention()
    quoted_message_id: str = ""
    keywords: tuple[str, ...] = ()
    image_set: object = None
    file_name: str = ""
    file_size: int = 0
    title: str = ""
    address: str = ""
    latitude: float = 0
    longitude: float = 0


class Postback(_Shape, frozen=True):
    data: str


class Unsend(_Shape, frozen=True):
    message_id: str


class Left(_Shape, frozen=True):
    members: tuple[Source, ...] = ()


class Event(_Shape, frozen=True):
    type: str
    timestamp: int
    source: Source = Source()
    mode: str = "active"
    webhook_event_id: str = ""
    reply_token: str = ""
    message: Message | None = None
    postback: Postback | None = None
    unsend: Unsend | None = None
    left: Left = Left()

    @property
    def chat(self) -> Chat:
        group = self.source.group_id or self.source.room_id
        return Chat("line", group or self.source.user_id, direct=not group)


def is_signed(body: bytes, headers: Mapping[str, str], secret: str) -> bool:
    try:
        signature = headers.get("X-Line-Signature", "")
        return bool(SignatureValidator(secret).validate(body.decode(), signature))
    except UnicodeError:
        return False


def parse(body: bytes) -> list[Event]:
    """The readable events, oldest first. Raises ValueError if this is no webhook at all."""
    events = []
    for raw in msgspec.convert(json.loads(body), _Webhook).events:
        try:
            # Encoding replaces half an emoji, which could not be stored.
            data = json.dumps(_without_nulls(raw), ensure_ascii=False).encode(errors="replace")
            events.append(msgspec.json.decode(data, type=Event))
        except msgspec.DecodeError as error:
            log.warning("Skipped a LINE event that could not be read: %s.", error)
    # In standby another service has taken the chat over.
    heard = (event for event in events if event.chat.id and event.mode != "standby")
    return sorted(heard, key=lambda event: event.timestamp)


class _Webhook(_Shape, frozen=True):
    events: list[object]


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return value


def translate(events: Iterable[Event]) -> list[Incoming]:
    found = [each for event in events for each in _incoming(event)]
    # LINE has no captions: words that arrive with a file follow it as a message of their own.
    last = {(each.chat, each.sender): each for each in found if each.kind == "message"}
    return [
        replace(each, fragment=True)
        if each.attachments and last[each.chat, each.sender] is not each
        else each
        for each in found
    ]


def _incoming(event: Event) -> list[Incoming]:
    chat, message, sender = event.chat, event.message, event.source.user_id
    base = Incoming(
        key=event.webhook_event_id
        or f"{event.type}:{chat.id}:{message.id if message else sender}:{event.timestamp}",
        chat=chat,
        sender=sender,
        at=event.timestamp / 1000,
        ticket=ticket(event.reply_token, event.timestamp / 1000),
    )
    if event.postback:
        return [replace(base, kind="tap", text=event.postback.data)]
    if event.unsend:
        return [replace(base, kind="unsend", message_id=event.unsend.message_id)]
    if message and event.type == "messageEdited":
        return [replace(_message(base, message), kind="edit", attachments=())]
    if message and event.type == "message":
        return [_message(base, message)]
    gone = (member.user_id for member in event.left.members)
    return [replace(base, key=f"{base.key}:{id}", kind="left", sender=id) for id in gone]


def _message(base: Incoming, message: Message) -> Incoming:
    text, mentionees = _words(message), message.mention.mentionees
    if command := _COMMAND.match(text):
        text = f"/{command[1]} {text[command.end() :]}".rstrip()
    if base.chat.direct or command or any(each.is_self for each in mentionees):
        to = "me"  # A group has room for only one bot, so every command is ours.
    else:
        to = "other" if any(each.type == "user" for each in mentionees) else "room"
    return replace(
        base,
        text=text,
        to=to,
        message_id=message.id,
        quoted_id=message.quoted_message_id,
        attachments=_attachments(message),
        # Even an album's last photo, since they come in any order.
        fragment=message.image_set is not None or len(text) > 0.95 * TEXT_UNITS,
    )


def _words(message: Message) -> str:
    if message.type == "sticker":
        keywords = ", ".join(message.keywords[:3])
        return f"[sticker{': ' if keywords else ''}{keywords}] {message.text}".strip()
    if message.type == "location":
        place = (message.title, message.address, f"{message.latitude}, {message.longitude}")
        return f"[location: {'; '.join(filter(None, place))}]"
    units = message.text.encode("utf-16-le")  # Mentions are placed in UTF-16 units.
    for each in sorted(message.mention.mentionees, key=lambda each: -each.index):
        if each.is_self:
            after = units[2 * (each.index + each.length) :]
            units = units[: 2 * each.index] + after.removeprefix(b" \0")
    return units.decode("utf-16-le", errors="replace").strip()


def _attachments(message: Message) -> tuple[Attachment, ...]:
    if message.type in ("text", "sticker", "location"):
        return ()
    name, voice = message.file_name, message.type == "audio"
    media_type = _MEDIA.get(message.type) or mimetypes.guess_type(name)[0] or ""
    return (Attachment(message.id, name, media_type, message.file_size, voice),)
