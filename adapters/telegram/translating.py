"""Telegram's updates as `Incoming` events."""

import time
from typing import Any, Literal

import telegram
from msgspec.structs import replace
from telegram import CallbackQuery, Message, MessageEntity, MessageReactionUpdated, Update, User

from adapters.telegram.media import attachments, described
from bot.chat import Chat, Incoming

NAME = "telegram"
LONG_PASTE = 2000  # Apps cut a paste at a break anywhere in the second half of 4,096 characters.
FRAGMENT_GAP = 3  # Seconds.


class Translator:
    def __init__(self, me: User) -> None:
        self._me = me
        self._handle = f"@{me.username}".lower()
        self._unfinished: dict[tuple[str, str], float] = {}  # (chat, sender) -> last fragment

    def translate(self, update: Update) -> Incoming | None:
        if update.callback_query:
            return _tap(update.callback_query)
        if update.message_reaction:
            return _reaction(update.update_id, update.message_reaction)
        message = update.message or update.edited_message
        if not message:
            return None
        if message.migrate_to_chat_id or message.migrate_from_chat_id:
            old, new = message.migrate_from_chat_id, message.migrate_to_chat_id
            return moved(str(old or message.chat_id), str(new or message.chat_id))
        if (gone := message.left_chat_member) and not gone.is_bot:
            left = self._message(update.update_id, message)
            return replace(left, kind="left", chat=_chat(message.chat), **_person(gone))
        if _from_a_bot(message):
            return None
        event = self._message(update.update_id, message)
        if update.edited_message:
            worded = message.text or message.caption  # A live location is edited as it moves.
            return replace(event, kind="edit", attachments=(), fragment=False) if worded else None
        return self._continued(event) if event.text or event.attachments or message.text else None

    def _message(self, update_id: int, message: Message) -> Incoming:
        quoted, sent = _quoted(message), (message.edit_date or message.date).timestamp()
        quote = message.quote.text if message.quote else self._words(quoted) if quoted else ""
        forwarded = bool(message.forward_origin or message.via_bot)
        return Incoming(
            key=_key(update_id, message.chat_id, message.id, sent),
            chat=_chat(message.chat, message),
            at=sent,
            text=self._words(message),
            message_id=str(message.id),
            to=self._addressee(message),
            quoted_id=str(quoted.id) if quoted else "",
            quoted_text=quote,
            forwarded=forwarded,
            attachments=attachments(message, forwarded),
            fragment=bool(message.media_group_id) or len(message.text or "") >= LONG_PASTE,
            **_person(None if message.sender_chat else message.from_user),
        )

    def _continued(self, event: Incoming) -> Incoming:
        """Only the first piece of an album or a split paste carries the mention."""
        speaker = event.chat.key, event.sender
        if event.at - self._unfinished.pop(speaker, 0) <= FRAGMENT_GAP:
            event = replace(event, to="me")
        if event.fragment and event.to == "me":
            self._unfinished[speaker] = event.at
        return event

    def _addressee(self, message: Message) -> Literal["me", "other", "room"]:
        if message.chat.type == "private":
            return "me"
        for_me = []
        for entity, text in {} if message.forward_origin else _entities(message).items():
            if entity.type == "bot_command" and entity.offset == 0:
                return "me" if "@" not in text or text.lower().endswith(self._handle) else "other"
            if entity.type in ("mention", "text_mention"):
                for_me.append(self._mentions_me(entity, text))
        if quoted := _quoted(message):
            for_me.append(quoted.from_user == self._me)
        return "me" if any(for_me) else "other" if for_me else "room"

    def _mentions_me(self, entity: MessageEntity, text: str) -> bool:
        return entity.user == self._me or (entity.type, text.lower()) == ("mention", self._handle)

    def _words(self, message: Message) -> str:
        """The text without Heedful's name, with the code marks and addresses that apps take out."""
        source = (message.text or message.caption or "").encode("utf-16-le")
        words, done = "", 0
        for entity, text in _entities(message).items():
            if entity.offset >= done and (written := self._written(entity, text)) != text:
                words += source[done * 2 : entity.offset * 2].decode("utf-16-le") + written
                done = entity.offset + entity.length
        return (words + source[done * 2 :].decode("utf-16-le")).strip() or described(message)

    def _written(self, entity: MessageEntity, text: str) -> str:
        match entity.type:
            case "bot_command" if text.lower().endswith(self._handle):
                return text.partition("@")[0]
            case "text_link":
                return f"[{text}]({entity.url})"
            case "code":
                return f"`{text}`"
            case "pre":
                return f"```{entity.language or ''}\n{text}\n```"
        return "" if self._mentions_me(entity, text) else text


def moved(old: str, new: str) -> Incoming:
    """Both chats announce an upgrade, and so does a failed send. All three share one key."""
    chat = Chat(NAME, old, direct=False)
    return Incoming(
        key=f"moved:{old}", chat=chat, sender="", at=time.time(), kind="moved", text=new
    )


def _key(update_id: int, chat_id: int, message_id: int, sent: float) -> str:
    """Update ids start again at random after a quiet week, so one alone may come round twice."""
    return f"{update_id}:{chat_id}:{message_id}:{sent:.0f}"


def _tap(query: CallbackQuery) -> Incoming | None:
    if not query.message or not query.data:
        return None
    return Incoming(
        key=f"tap:{query.id}",
        chat=_chat(query.message.chat, query.message),
        at=time.time(),
        kind="tap",
        text=query.data,
        message_id=str(query.message.message_id),
        **_person(query.from_user),
    )


def _reaction(update_id: int, change: MessageReactionUpdated) -> Incoming | None:
    added = (
        getattr(new, "emoji", "") for new in change.new_reaction if new not in change.old_reaction
    )
    thumb = next((emoji for emoji in added if emoji in ("👍", "👎")), None)
    if not thumb or (change.user and change.user.is_bot):
        return None
    return Incoming(
        key=_key(update_id, change.chat.id, change.message_id, change.date.timestamp()),
        chat=_chat(change.chat),
        at=change.date.timestamp(),
        kind="reaction",
        text=str(thumb),
        message_id=str(change.message_id),
        **_person(change.user),
    )


def _chat(chat: telegram.Chat, message: object = None) -> Chat:
    # Replies in an ordinary supergroup have a thread id too, but they are not topics.
    topic = isinstance(message, Message) and message.is_topic_message and message.message_thread_id
    return Chat(NAME, str(chat.id), chat.type == "private", str(topic or ""), chat.title or "")


def _person(user: User | None) -> dict[str, Any]:
    if not user:
        return {"sender": ""}
    locale = user.language_code or ""
    return {"sender": str(user.id), "sender_name": user.full_name, "locale": locale}


def _from_a_bot(message: Message) -> bool:
    if message.sender_chat:  # An anonymous admin's message names a placeholder bot as its sender.
        return bool(message.is_automatic_forward)
    return bool(message.from_user and message.from_user.is_bot)


def _quoted(message: Message) -> Message | None:
    """Every message in a topic "replies" to the notice that opened it."""
    quoted = message.reply_to_message
    return quoted if quoted and not quoted.forum_topic_created else None


def _entities(message: Message) -> dict[MessageEntity, str]:
    return message.parse_entities() if message.text else message.parse_caption_entities()
