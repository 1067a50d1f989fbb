"""What Slack's events leave out: names, locales, direct channels and a message's thread."""

import asyncio
from contextlib import suppress

from adapters.slack.client import Client, Failure, Json
from bot.chat import Chat

LOOKUP_TIMEOUT = 1.5  # An event must be acknowledged within three seconds.
REMEMBERED = 2000  # Messages.


class Directory:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._people: dict[str, Json] = {}
        self._direct_channels: dict[str, str] = {}
        self._threads: dict[tuple[str, str], str] = {}

    def person(self, user: str) -> Json:
        """Fields for `Incoming`. Nothing waits for a look-up, so at first they may be missing."""
        if user not in self._people:
            self._people[user] = {}
            self._client.background(self._look_up(user))
        return self._people[user]

    async def channel(self, chat: Chat) -> str:
        if not chat.direct:
            return chat.id
        if chat.id not in self._direct_channels:
            opened = await self._client.conversations_open(users=chat.id)
            self.note_direct(chat.id, opened["channel"]["id"])
        return self._direct_channels[chat.id]

    def note_direct(self, user: str, channel: str) -> None:
        self._direct_channels[user] = channel

    def note_sent(self, channel: str, ts: str, thread: str) -> None:
        self._threads[channel, ts] = thread
        if len(self._threads) > REMEMBERED:
            del self._threads[next(iter(self._threads))]

    async def thread_of(self, channel: str, ts: str) -> str:
        if (channel, ts) not in self._threads:
            with suppress(Failure, TimeoutError):
                async with asyncio.timeout(LOOKUP_TIMEOUT):
                    found = await self._client.reactions_get(channel=channel, timestamp=ts)
                self.note_sent(channel, ts, thread_in(found["message"]))
        return self._threads.get((channel, ts), "")

    async def _look_up(self, user: str) -> None:
        try:
            found = (await self._client.users_info(user=user, include_locale=True))["user"]
        except Failure as failure:
            if failure.status != "refused":
                del self._people[user]  # Their next message asks again.
        else:
            name = name_in(found.get("profile", {}))
            self._people[user] = {"sender_name": name, "locale": found.get("locale", "")}


def thread_in(message: Json) -> str:
    """A message with replies names itself as its thread, but it is still in the channel."""
    thread: str = message.get("thread_ts", "")
    return "" if thread == message.get("ts") else thread


def name_in(profile: Json) -> str:
    return str(profile.get("display_name") or profile.get("real_name") or "")
