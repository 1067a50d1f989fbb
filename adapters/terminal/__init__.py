"""The owner's chat in the terminal: a prompt on a screen, or one message a line from a pipe."""

import asyncio
import os
import sys
from contextlib import AbstractAsyncContextManager
from typing import Protocol, TextIO
from uuid import uuid4

from adapters.terminal.attaching import read_file
from adapters.terminal.choices import Choices
from adapters.terminal.lines import CHAT, Lines
from bot.chat import Attachment, Chat, Delivery, Host, Incoming, Outcome, Outgoing, Preview
from bot.settings import Settings


class View(Protocol):
    async def run(self, lines: Lines) -> None: ...

    async def show(self, message: Outgoing, choices: list[str]) -> None: ...

    def working(self, language: str) -> AbstractAsyncContextManager[Preview]: ...


class TerminalPlatform:
    name = CHAT.platform
    last_contact: float | None = None  # There is no service to hear from.

    def __init__(
        self, settings: Settings, stdin: TextIO | None = None, stdout: TextIO | None = None
    ) -> None:
        self.choices = Choices()
        self._view = _view(stdin or sys.stdin, stdout or sys.stdout)

    async def run(self, host: Host) -> None:
        """Returns at the end of input."""
        await self._view.run(Lines(host, self.choices))

    async def close(self) -> None:
        """The streams belong to the caller."""

    def working(self, cause: Incoming, language: str) -> AbstractAsyncContextManager[Preview]:
        return self._view.working(language)

    async def deliver(self, delivery: Delivery) -> list[Outcome]:
        if delivery.cause:
            self.choices.follow(delivery.cause)
        outcomes: list[Outcome] = []
        for message in delivery.messages:
            message_id = message.replaces or uuid4().hex
            try:
                await self._view.show(message, self.choices.offer(message_id, message))
            except OSError as error:
                held = Outcome("held", why=f"the output is closed: {error.strerror}")
                return outcomes + [held] * (len(delivery.messages) - len(outcomes))
            outcomes.append(Outcome("sent", (message_id,)))
        return outcomes

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        return await asyncio.to_thread(read_file, attachment, limit)

    async def thread_opening(self, chat: Chat) -> str:
        return ""


def _view(stdin: TextIO, stdout: TextIO) -> View:
    if stdin.isatty() and stdout.isatty() and os.environ.get("TERM") not in ("dumb", "unknown"):
        from adapters.terminal.screen import Screen

        return Screen(stdin, stdout)
    from adapters.terminal.pipe import Pipe

    return Pipe(stdin, stdout)
