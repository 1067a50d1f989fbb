"""Delivery. Only what definitely was not sent is held for another try."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import batched

from telegram import (
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    InputFile,
    LinkPreviewOptions,
    ReplyParameters,
)
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    RetryAfter,
    TelegramError,
    TimedOut,
)

from adapters.plaintext import unfenced
from adapters.telegram.client import Client, seconds
from adapters.telegram.rendering import Part, render, unformatted, verbatim
from bot.chat import LONG_DRAFT, Button, Delivery, Outcome, Outgoing
from bot.locales import plain

RETRY_IN = 3.0
ROW_WIDTH = 32  # Roughly the Latin letters that fit across a phone.
_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


class Floods:
    """How long Telegram has asked each chat to wait. Calling sooner lengthens the wait."""

    def __init__(self) -> None:
        self._until: dict[str, float] = {}

    def note(self, chat_id: str, flood: RetryAfter) -> None:
        self._until[chat_id] = time.monotonic() + seconds(flood)

    def wait(self, chat_id: str) -> float:
        return max(0.0, self._until.get(chat_id, 0) - time.monotonic())


class Sender:
    """Sends one delivery."""

    def __init__(
        self, client: Client, floods: Floods, delivery: Delivery, moved: Callable[[str, str], None]
    ) -> None:
        self._client, self._floods, self._delivery, self._moved = client, floods, delivery, moved
        chat, cause = delivery.chat, delivery.cause
        self._chat_id, self._thread = chat.id, int(chat.thread) if chat.thread else None
        self._reply: ReplyParameters | None = None
        asked = cause and cause.kind == "message" and cause.chat.key == chat.key
        if not chat.direct and cause and asked and cause.message_id:
            self._reply = ReplyParameters(int(cause.message_id), allow_sending_without_reply=True)

    async def deliver(self) -> list[Outcome]:
        outcomes = []
        wait: float | None = self._floods.wait(self._chat_id)
        for message in self._delivery.messages:
            if wait:
                outcomes.append(Outcome("held", sent_parts=message.sent_parts, retry_in=wait))
            else:
                outcomes.append(await self._message(message))
                wait = outcomes[-1].retry_in
        return outcomes

    async def _message(self, message: Outgoing) -> Outcome:
        if message.role != "draft":
            return await self._parts(message, render(message.text))
        if len(message.text) > LONG_DRAFT and not message.sent_parts:
            name = plain(self._delivery.language, "telegram.draft_file")
            outcome = await self._parts(message, [InputFile(unfenced(message.text)[0], name)])
            if outcome.status != "refused":  # A group may forbid files and still take text.
                return outcome
        return await self._parts(message, verbatim(message.text))

    async def _parts(self, message: Outgoing, parts: list[Part] | list[InputFile]) -> Outcome:
        if not parts and message.buttons:
            parts = [Part("…")]
        ids: list[str] = []
        doubt = ""
        for index in range(message.sent_parts, len(parts)):
            keyboard = _keyboard(message.buttons) if index == len(parts) - 1 else None
            try:
                ids += await self._part(parts[index], keyboard, "" if index else message.replaces)
            except TimedOut as error:
                doubt = str(error)
            except (BadRequest, Forbidden) as error:
                return Outcome("refused", tuple(ids), why=str(error))
            except RetryAfter as flood:
                self._floods.note(self._chat_id, flood)
                return Outcome("held", tuple(ids), index, seconds(flood), "flood limit")
            except TelegramError as error:
                return Outcome("held", tuple(ids), index, RETRY_IN, str(error))
            self._reply = None
        return Outcome("uncertain" if doubt else "sent", tuple(ids), why=doubt)

    async def _part(
        self, part: Part | InputFile, keyboard: InlineKeyboardMarkup | None, replaces: str
    ) -> list[str]:
        try:
            if replaces and isinstance(part, Part):
                with suppress(BadRequest):  # It may have been deleted: send a new one.
                    return [await self._edit(part, keyboard, replaces)]
            return [await self._send(part, keyboard)]
        except ChatMigrated as upgrade:
            self._moved(self._chat_id, str(upgrade.new_chat_id))
            # Message ids start again in the new chat, so the old ones mean nothing there.
            self._chat_id, self._reply = str(upgrade.new_chat_id), None
            return await self._part(part, keyboard, "")
        except BadRequest:
            if isinstance(part, InputFile) or not part.entities:
                raise
            *leading, last = unformatted(part)
            ids = [await self._send(piece, None) for piece in leading]
            return [*ids, await self._send(last, keyboard)]

    async def _send(self, part: Part | InputFile, keyboard: InlineKeyboardMarkup | None) -> str:
        if isinstance(part, InputFile):
            sent = await self._client.send_document(
                self._chat_id,
                part,
                reply_markup=keyboard,
                message_thread_id=self._thread,
                reply_parameters=self._reply,
            )
        else:
            sent = await self._client.send_message(
                self._chat_id,
                part.text,
                entities=part.entities or None,
                link_preview_options=_NO_PREVIEW,
                reply_markup=keyboard,
                message_thread_id=self._thread,
                reply_parameters=self._reply,
            )
        return str(sent.id)

    async def _edit(self, part: Part, keyboard: InlineKeyboardMarkup | None, old: str) -> str:
        try:
            await self._client.edit_message_text(
                part.text,
                self._chat_id,
                int(old),
                entities=part.entities or None,
                link_preview_options=_NO_PREVIEW,
                reply_markup=keyboard,
            )
        except BadRequest as error:
            if "not modified" not in str(error):
                raise
        return old


def _keyboard(buttons: tuple[Button, ...]) -> InlineKeyboardMarkup | None:
    """Buttons in a row share its width equally, so the longest label decides how many fit."""
    if not buttons:
        return None
    # A Chinese character takes about two letters' room, and three bytes.
    widest = max((len(button.label) + len(button.label.encode())) // 2 for button in buttons)
    across = min(4, max(1, ROW_WIDTH // (widest + 1)))
    keys = [InlineKeyboardButton(button.label, callback_data=button.data) for button in buttons]
    return InlineKeyboardMarkup(list(batched(keys, across, strict=False)))
