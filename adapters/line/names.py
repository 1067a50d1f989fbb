"""People's names and languages, and groups' titles. Webhooks carry none of them."""

import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from adapters.line.api import Api, Fault, kind
from bot.chat import Chat, Incoming

FRESH = 3600.0  # Seconds before a name, or a failure to get one, is asked for again.


class Names:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._asked: dict[tuple[str, str], float] = {}
        self._names: dict[str, str] = {}
        self._locales: dict[str, str] = {}

    def label(self, event: Incoming) -> Incoming:
        """Add what is known already. A webhook never waits for a look-up."""
        title = "" if event.chat.direct else self._names.get(event.chat.id, "")
        return replace(
            event,
            chat=replace(event.chat, title=title),
            sender_name=self._names.get(event.sender, ""),
            locale=self._locales.get(event.sender, ""),
        )

    def look_ups(self, chat: Chat, user: str) -> list[Coroutine[Any, Any, None]]:
        """Those that are due, to be run in the background."""
        due = []
        for subject in filter(None, {chat.id, user}):
            if time.time() - self._asked.get((chat.id, subject), 0) > FRESH:
                self._asked[chat.id, subject] = time.time()
                due.append(self._person(chat, user) if subject == user else self._group(chat))
        return due

    async def _person(self, chat: Chat, user: str) -> None:
        with suppress(Fault):
            if chat.direct:
                profile = await self._api.call("get_profile", user)
                self._locales[user] = profile.language or ""
            else:
                profile = await self._api.call(f"get_{kind(chat)}_member_profile", chat.id, user)
            self._names[user] = profile.display_name

    async def _group(self, chat: Chat) -> None:
        if kind(chat) == "group":  # A room has no title.
            with suppress(Fault):
                summary = await self._api.call("get_group_summary", chat.id)
                self._names[chat.id] = summary.group_name
