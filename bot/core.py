"""Everything that one home consists of. `adapters/cli` builds it and hands in the outside world."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any
from zoneinfo import ZoneInfo

from bot.changes import Changes
from bot.chat import Chat, Platform, Reader
from bot.db import Store
from bot.endpoint import Endpoint
from bot.model import Model
from bot.outbox import Outbox
from bot.outside import Outside
from bot.people import People
from bot.records import Person
from bot.settings import Settings
from bot.spending import Spending
from knowledge.repository import Repository
from knowledge.search import Index
from knowledge.secrets import redact


class Core:
    def __init__(
        self,
        settings: Settings,
        outside: Outside,
        reader: Reader,
        endpoint: Endpoint | None = None,
        platforms: Iterable[Platform] = (),
    ) -> None:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings, self.outside, self.reader = settings, outside, reader
        self.platforms = {platform.name: platform for platform in platforms}
        self.db = Store(settings.home / "state.db")
        self.repository = Repository(settings.home / "knowledge")
        self.repository.create()
        self.index = Index(self.db.database)
        self.people = People(self.db, settings)
        self.spending = Spending(self.db, settings)
        self.model = Model(endpoint, self.spending)
        self.outbox = Outbox(self.db, self.people, self.platforms)
        self.changes = Changes(self.db, self.repository, self.outbox)
        self.answering: dict[str, tuple[str, asyncio.Task[Any]]] = {}  # chat -> sender, reply
        self.pictures: dict[str, tuple[int, list[dict[str, Any]]]] = {}  # chat -> event, blocks
        self.background: set[asyncio.Task[Any]] = set()
        self._secrets = [*settings.secrets, endpoint.api_key if endpoint else ""]

    def redact(self, text: str) -> str:
        return redact(text, self._secrets)

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """Start short work that no reply waits for, though shutting down does."""
        task = asyncio.create_task(work)
        self.background.add(task)
        task.add_done_callback(self.background.discard)

    def zone_of(self, person: Person) -> ZoneInfo:
        return ZoneInfo(person.zone or self.settings.timezone)

    def direct_chat(self, person: str) -> Chat | None:
        """Where to reach someone: the chat that they used last, of those this process serves."""
        places = [account.id.split(":", 1) for account in self.people.accounts_of(person)]
        places.sort(key=lambda place: place[0] not in self.platforms)
        return Chat(places[0][0], places[0][1]) if places else None

    def may_reach(self, chat: Chat) -> bool:
        """False once the person or the group has been revoked."""
        return self.people.may_reach(chat)

    async def close(self) -> None:
        await asyncio.gather(*self.background, return_exceptions=True)
        async with self.changes.writing:
            await self.model.close()
            await self.outside.close()
            self.db.connection.close()
