"""One message a line in, plain text out."""

import asyncio
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, nullcontext
from io import TextIOWrapper
from threading import Thread
from typing import TextIO

from adapters.plaintext import plain_text
from adapters.terminal.controls import harmless
from adapters.terminal.lines import Lines
from bot.chat import Outgoing, Preview


class Pipe:
    def __init__(self, stdin: TextIO, stdout: TextIO) -> None:
        self._stdin, self._stdout, self._heard = stdin, stdout, True
        if isinstance(stdin, TextIOWrapper) and not stdin.isatty():
            stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)
        if isinstance(stdout, TextIOWrapper):
            stdout.reconfigure(encoding="utf-8")

    async def run(self, lines: Lines) -> None:
        await lines.settled()  # What an earlier run left unanswered comes first.
        while self._heard and (line := await self._next_line()):
            if notice := lines.enter(line):
                await self.show(notice, [])
            await lines.settled()

    async def show(self, message: Outgoing, choices: list[str]) -> None:
        text = message.text if message.role == "draft" else plain_text(message.text)
        shown = "\n".join(filter(None, [text, "  ".join(choices)]))
        try:
            self._stdout.write(f"{harmless(shown)}\n\n")
            self._stdout.flush()
        except OSError:
            self._heard = False  # As after `| head`: more answers would be paid for and unread.
            raise

    def working(self, language: str) -> AbstractAsyncContextManager[Preview]:
        return nullcontext(lambda _: None)

    async def _next_line(self) -> str:
        """In a daemon thread, because the loop's own threads would hold up exit until a line."""
        line: Future[str] = Future()
        line.set_running_or_notify_cancel()

        def read() -> None:
            try:
                line.set_result(self._stdin.readline())
            except (OSError, ValueError) as error:
                line.set_exception(error)

        Thread(target=read, daemon=True).start()
        return await asyncio.wrap_future(line)
