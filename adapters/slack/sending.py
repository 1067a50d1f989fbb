"""Delivery. Only what definitely was not sent is held for another try."""

from contextlib import suppress

from adapters.plaintext import unfenced
from adapters.slack import files
from adapters.slack.blocks import Part, render
from adapters.slack.client import Client, Failure, Json
from adapters.slack.directory import Directory
from adapters.slack.previewing import Previews
from bot.chat import LONG_DRAFT, Delivery, Outcome, Outgoing
from bot.locales import plain

_BAD_BLOCKS = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long")
_NOT_A_MEMBER = ("not_in_channel", "channel_not_found")


class Sender:
    """Sends one delivery."""

    def __init__(
        self, client: Client, directory: Directory, previews: Previews, delivery: Delivery
    ) -> None:
        self._client, self._directory, self._previews = client, directory, previews
        self._delivery, self._chat = delivery, delivery.chat
        self._channel = ""

    async def deliver(self) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for message in self._delivery.messages:
            if outcomes and outcomes[-1].status == "held":
                wait = outcomes[-1].retry_in
                outcomes.append(Outcome("held", sent_parts=message.sent_parts, retry_in=wait))
            else:
                outcomes.append(await self._message(message))
        if any(outcome.why in _NOT_A_MEMBER for outcome in outcomes):
            self._ask_for_invitation()
        return outcomes

    async def _message(self, message: Outgoing) -> Outcome:
        try:
            self._channel = await self._directory.channel(self._chat)
        except Failure as failure:
            return _unsent(failure, [], message.sent_parts)
        long_draft = message.role == "draft" and len(message.text) > LONG_DRAFT
        if long_draft and not message.sent_parts and not message.buttons:
            outcome = await self._file(message.text)
            if outcome.status != "refused":  # A workspace may forbid files and still take text.
                return outcome
        return await self._parts(message)

    async def _file(self, draft: str) -> Outcome:
        name = plain(self._delivery.language, "slack.draft_file")
        text, _ = unfenced(draft)
        try:
            file = await files.upload(self._client, self._channel, self._chat.thread, name, text)
        except Failure as failure:
            doubt = Outcome("uncertain", why=failure.why)
            return doubt if failure.status == "uncertain" else _unsent(failure, [], 0)
        return Outcome("sent", (file,))

    async def _parts(self, message: Outgoing) -> Outcome:
        ids: list[str] = []
        doubt = ""
        for index, part in list(enumerate(render(message)))[message.sent_parts :]:
            try:
                ids.append(await (self._post(part) if index else self._first(part, message)))
            except Failure as failure:
                if failure.status != "uncertain":
                    return _unsent(failure, ids, index)
                doubt = failure.why
            else:
                self._directory.note_sent(self._channel, ids[-1], self._chat.thread)
        return Outcome("uncertain" if doubt else "sent", tuple(ids), why=doubt)

    async def _first(self, part: Part, message: Outgoing) -> str:
        if message.replaces:
            return await self._replace(part, message.replaces)
        if message.role == "reply" and (streamed := await self._previews.take(self._chat)):
            return await self._complete(part, streamed)
        return await self._post(part)

    async def _replace(self, part: Part, old: str) -> str:
        try:
            return await self._update(part, old)
        except Failure as failure:
            if failure.status != "refused":  # An update is safe to repeat.
                raise Failure("held", failure.why, failure.retry_in) from None
        return await self._post(part)

    async def _complete(self, part: Part, streamed: str) -> str:
        """The reply takes its preview's place, unless it has links: those need a new message."""
        if not part.has_links:
            with suppress(Failure):
                return await self._update(part, streamed)
        self._client.background(self._client.chat_delete(channel=self._channel, ts=streamed))
        return await self._post(part)

    async def _update(self, part: Part, ts: str) -> str:
        blocks = part.blocks(links=False)  # An update cannot turn link previews off.
        await self._client.chat_update(
            channel=self._channel, ts=ts, text=part.notification, blocks=blocks, parse="none"
        )
        return ts

    async def _post(self, part: Part) -> str:
        try:
            return await self._send(part.notification, part.blocks())
        except Failure as failure:
            if failure.why not in _BAD_BLOCKS:
                raise
        return await self._send(part.notification, part.plain_blocks())

    async def _send(self, notification: str, blocks: list[Json]) -> str:
        sent = await self._client.chat_postMessage(
            channel=self._channel,
            thread_ts=self._chat.thread or None,
            text=notification,
            blocks=blocks,
            mrkdwn=False,
            unfurl_links=False,
            unfurl_media=False,
        )
        return str(sent["ts"])

    def _ask_for_invitation(self) -> None:
        """/heedful works in channels where Heedful cannot answer, which would look like silence."""
        if (cause := self._delivery.cause) and not self._chat.direct:
            hint = plain(self._delivery.language, "slack.not_invited")
            self._client.background(self._client.chat_postMessage(channel=cause.sender, text=hint))


def _unsent(failure: Failure, ids: list[str], sent_parts: int) -> Outcome:
    if failure.status == "refused":
        return Outcome("refused", tuple(ids), why=failure.why)
    return Outcome("held", tuple(ids), sent_parts, failure.retry_in, failure.why)
