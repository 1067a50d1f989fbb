"""Slack's messages, reactions and commands as `Incoming` events."""

import re
import time
from collections.abc import Collection
from typing import Literal

from msgspec.structs import replace

from adapters.slack.client import Json
from adapters.slack.directory import Directory, name_in, thread_in
from bot.chat import Attachment, Chat, Incoming

NAME = "slack"
LONG_PASTE = 3500  # Slack's apps cut a longer paste into messages of 4,000 characters at most.
THUMBS = {"+1": "👍", "thumbsup": "👍", "-1": "👎", "thumbsdown": "👎"}
_SPOKEN = (None, "file_share", "thread_broadcast", "me_message")
_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<(@\w+|!(?:here|channel|everyone|subteam))")
_CODE_OR_EMOJI = re.compile(r"```.*?```|`[^`\n]*`|://\S+|(:[\w+-]+:)(?::skin-tone-\d:)?", re.S)


class Translator:
    def __init__(self, me: str, commands: Collection[str], directory: Directory) -> None:
        self._me, self._commands, self._directory = me, commands, directory

    def message(self, event: Json) -> Incoming | None:
        if event.get("subtype") in ("message_changed", "message_deleted"):
            return self._change(event)
        said = self._said(event["channel"], event)
        return said if said and (said.text or said.attachments or event.get("text")) else None

    async def reaction(self, event: Json) -> Incoming | None:
        item, user = event["item"], event["user"]
        thumb = THUMBS.get(event["reaction"].partition("::")[0])
        if not thumb or item["type"] != "message" or event.get("item_user", self._me) != self._me:
            return None
        thread = await self._directory.thread_of(item["channel"], item["ts"])
        return Incoming(
            key=f"reaction:{item['channel']}:{user}:{event['event_ts']}",
            chat=chat_in(item["channel"], user, thread),
            sender=user,
            at=float(event["event_ts"]),
            kind="reaction",
            text=thumb,
            message_id=item["ts"],
            **self._directory.person(user),
        )

    def left(self, event: Json, event_id: str) -> Incoming:
        chat = chat_in(event["channel"], event["user"])
        return Incoming(key=event_id, chat=chat, sender=event["user"], at=time.time(), kind="left")

    def command(self, body: Json) -> Incoming:
        return Incoming(
            key=f"command:{body['trigger_id']}",
            chat=chat_in(body["channel_id"], body["user_id"]),
            sender=body["user_id"],
            at=time.time(),
            text="/" + (words(body.get("text", "")).lstrip("/!") or "help"),
            **self._directory.person(body["user_id"]) or {"sender_name": body.get("user_name", "")},
        )

    def _said(self, channel: str, message: Json) -> Incoming | None:
        user, ts = message.get("user", ""), message["ts"]
        automatic = message.get("bot_id") or user in ("", "USLACKBOT", self._me)
        if automatic or message.get("subtype") not in _SPOKEN:
            return None
        text = self._own_words(message)
        to = "me" if _is_direct(channel) else self._addressee(message)
        if _is_direct(channel):
            self._directory.note_direct(user, channel)
        opens_thread = to == "me" and not _is_direct(channel)
        shared: Json = next((a for a in message.get("attachments", ()) if a.get("is_share")), {})
        quote, name = words(shared.get("text", "")), name_in(message.get("user_profile", {}))
        return Incoming(
            key=f"{channel}:{ts}",  # A mention comes as two events, and either may be repeated.
            chat=chat_in(channel, user, thread_in(message) or (ts if opens_thread else "")),
            sender=user,
            at=float(ts),
            text=text or quote,
            message_id=ts,
            to=to,
            quoted_id=shared.get("ts", "") if text else "",
            quoted_text=quote if text else "",
            forwarded=bool(quote and not text),
            attachments=tuple(_attachment(file, user) for file in message.get("files", ())),
            fragment=len(text) >= LONG_PASTE,
            **self._directory.person(user) or {"sender_name": name},
        )

    def _change(self, event: Json) -> Incoming | None:
        old, new = event.get("previous_message"), event.get("message")
        before = self._said(event["channel"], old) if old else None
        if not before:
            return None
        key, at = f"{before.key}:{event['ts']}", float(event["ts"])
        change = replace(before, key=key, at=at, attachments=(), fragment=False)
        if not new or new.get("subtype") == "tombstone":  # What a deleted parent leaves behind.
            return replace(change, kind="unsend", text="", quoted_text="")
        after = self._said(event["channel"], new)
        if not after or after.text == before.text:  # A link preview or a reply is a change too.
            return None
        return replace(change, kind="edit", text=after.text, forwarded=after.forwarded)

    def _own_words(self, message: Json) -> str:
        text = words(message.get("text", ""), self._me)
        if self._is_command(text):
            return "/" + text[1:]
        # Slash commands do not work in threads, so people type this one as text.
        return re.sub(r"^/heedful\s+", "/", text)

    def _is_command(self, text: str) -> bool:
        name = re.match(r"!(\w+)", text)
        return bool(name and name[1].lower() in self._commands)

    def _addressee(self, message: Json) -> Literal["me", "other", "thread", "room"]:
        text = message.get("text", "")
        mentions = _MENTION.findall(text)
        if f"@{self._me}" in mentions or self._is_command(text):
            return "me"
        if mentions:
            return "other"
        if not thread_in(message):
            return "room"
        return "me" if message.get("parent_user_id") == self._me else "thread"


def chat_in(channel: str, user: str, thread: str = "") -> Chat:
    return Chat(NAME, user if _is_direct(channel) else channel, _is_direct(channel), thread)


def words(text: str, me: str = "") -> str:
    """Slack's markup as the person typed it, less any mention of `me`."""
    text = re.sub(rf"<@{me}(?:\|[^<>]*)?>[,:，：]? ?", "", text)
    text = _CODE_OR_EMOJI.sub(_emoji, _TOKEN.sub(_token, text))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _is_direct(channel: str) -> bool:
    return channel.startswith("D")


def _token(match: re.Match[str]) -> str:
    target, label = match[1], match[2]
    if target[0] == "@":
        return target  # An id says who is meant; a name does not.
    if target[0] == "#":
        return f"#{label}" if label else target
    if target[0] == "!":
        return label or f"@{target[1:]}"
    if label and label != re.sub(r"^\w+:(//)?", "", target) and label != target:
        return f"[{label}]({target})"
    return label or target


def _emoji(match: re.Match[str]) -> str:
    if not match[1]:
        return match[0]
    from emoji import emojize

    if match[1][1:-1].isdigit() and match.string[match.end() : match.end() + 1].isdigit():
        return match[0]  # A ratio, such as 1:100:5.
    return emojize(match[1], language="alias")


def _attachment(file: Json, sender: str) -> Attachment:
    spoken = file.get("subtype") == "slack_audio" and file.get("user") == sender
    name, media_type = file.get("name") or "", file.get("mimetype") or ""
    return Attachment(file["id"], name, media_type, file.get("size") or 0, spoken)
