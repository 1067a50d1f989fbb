"""The month's pushes, of which a reserve is kept for reminders."""

import asyncio
import math
import time

from adapters.line.api import Api, kind
from bot.chat import Chat

FRESH = 300.0  # Seconds for which LINE's count is trusted, less what has been pushed since.
RESERVE_SHARE, RESERVE_MOST = 0.2, 200


class Quota:
    """Its methods raise `Fault` when LINE will not say."""

    def __init__(self, api: Api) -> None:
        self.left = self.reserve = 0.0
        self._api = api
        self._read_at = -math.inf
        self._reading = asyncio.Lock()

    async def read(self) -> None:
        async with self._reading:
            if abs(time.time() - self._read_at) < FRESH:
                return
            quota = await self._api.call("get_message_quota")
            if quota.value is None:
                self.left, self.reserve = math.inf, 0
            else:
                used = await self._api.call("get_message_quota_consumption")
                self.left = max(quota.value - used.total_usage, 0)
                self.reserve = min(math.ceil(quota.value * RESERVE_SHARE), RESERVE_MOST)
            self._read_at = time.time()

    async def take(self, chat: Chat, *, urgent: bool) -> int | None:
        """Count a push before it is made, so that chats side by side cannot overdraw."""
        cost = await self._cost(chat)
        if self.left - cost < (0 if urgent else self.reserve):
            return None
        self.left -= cost
        return cost

    async def covers_reminder(self, chat: Chat) -> bool:
        return await self._cost(chat) <= self.left

    async def _cost(self, chat: Chat) -> int:
        """A push to a group counts once for each member."""
        await self.read()
        if chat.direct or self.left == math.inf:
            return 1
        return int((await self._api.call(f"get_{kind(chat)}_member_count", chat.id)).count)
