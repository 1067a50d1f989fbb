"""Long polling. An update is confirmed by the poll after it, so only once it is stored."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Coroutine
from typing import Any

from telegram import Update
from telegram.error import Conflict, InvalidToken, RetryAfter, TelegramError

from adapters.telegram.client import Client, seconds
from adapters.telegram.translating import Translator
from bot.chat import Host, Incoming, Problem
from bot.locales import plain

log = logging.getLogger(__name__)

POLL_SECONDS = 25
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 30.0

type Background = Callable[[Coroutine[Any, Any, object]], None]


class Receiver:
    def __init__(
        self, client: Client, host: Host, background: Background, heard: Callable[[], None]
    ) -> None:
        self._client, self._host, self._background, self._heard = client, host, background, heard
        self._translator: Translator | None = None
        self._offset: int | None = None

    async def run(self) -> None:
        healthy, fault, pause = False, "", FIRST_PAUSE
        while True:
            try:
                # Until a poll has worked, ask for an answer at once, so that health is known.
                await self._poll(POLL_SECONDS if healthy else 0)
            except InvalidToken:
                raise Problem("telegram.bad_token") from None
            except (TelegramError, sqlite3.Error, OSError) as error:
                if fault != (fault := _describe(error)):
                    log.warning("%s", fault)
                await self._client.polling.shutdown()  # A connection can be dead yet look open.
                await asyncio.sleep(seconds(error) if isinstance(error, RetryAfter) else pause)
                healthy = False
                if isinstance(error, TelegramError):  # A full disk is no reason to spare Telegram.
                    pause = min(pause * 2, LONGEST_PAUSE)
                continue
            if healthy and fault:  # A rival spoils only long polls; a quick one proves nothing.
                log.info("Telegram is working again.")
                fault, pause = "", FIRST_PAUSE
            healthy = True

    async def _poll(self, timeout: int) -> None:
        translator = self._translator = self._translator or Translator(await self._client.get_me())
        # An offset is used once. Kept, it would discard every update after ids restart lower.
        offset, self._offset = self._offset, None
        updates = await self._client.get_updates_unparsed(offset, timeout)
        if events := [event for raw in updates if (event := self._read(translator, raw))]:
            self._host.receive(*events)
        self._heard()
        for raw in updates:
            self._offset = raw["update_id"] + 1
            if query := raw.get("callback_query"):
                self._background(self._client.answer_callback_query(query["id"]))

    def _read(self, translator: Translator, raw: dict[str, Any]) -> Incoming | None:
        try:
            return translator.translate(Update.de_json(raw, self._client))
        except (TypeError, KeyError, ValueError, AttributeError) as error:
            kind = type(error).__name__
            log.warning(
                "Skipped Telegram update %s, which is unreadable (%s).", raw["update_id"], kind
            )
            return None


def _describe(error: Exception) -> str:
    if isinstance(error, Conflict):
        return plain("en", "telegram.webhook" if "webhook" in str(error) else "telegram.rival")
    if isinstance(error, TelegramError):
        why = "flood limit" if isinstance(error, RetryAfter) else error
        return f"Telegram is not answering: {why}. Still trying."
    return f"Telegram's messages cannot be stored, so they wait there: {error}."
