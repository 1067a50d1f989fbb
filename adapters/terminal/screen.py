"""A prompt that is always open. A reply streams just above it, and finished messages above that."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from typing import TextIO

from prompt_toolkit import PromptSession
from prompt_toolkit.application import in_terminal
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import ANSI, StyleAndTextTuples, to_formatted_text
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output
from rich.console import Console

from adapters.terminal.choices import Choice
from adapters.terminal.controls import harmless
from adapters.terminal.lines import ATTACH, Lines
from adapters.terminal.painting import paint, paint_choices
from bot.chat import Outgoing, Preview
from bot.locales import plain, say

DELAY = 0.15  # A quicker answer just appears.
FRAME = 0.06


class Screen:
    def __init__(self, stdin: TextIO, stdout: TextIO) -> None:
        self._stdout, self._console = stdout, Console(file=stdout)
        self._session: PromptSession[str] = PromptSession(
            self._prompt,
            input=create_input(stdin),
            output=create_output(stdout),
            prompt_continuation="  ",
            complete_while_typing=Condition(self._typing_a_command),
        )
        self._answering = self._editing = False
        self._streamed = ""  # The reply so far.
        self._above: StyleAndTextTuples = []

    async def run(self, lines: Lines) -> None:
        self._session.completer, self._session.key_bindings = _Commands(lines), self._keys(lines)
        await self.show(Outgoing(say(lines.language, "terminal.welcome")), [])
        with suppress(EOFError):
            while True:
                try:
                    await self._take(lines, await self._ask())
                except KeyboardInterrupt:
                    await self.show(Outgoing(say(lines.language, "terminal.leave")), [])

    async def show(self, message: Outgoing, choices: list[str]) -> None:
        draft = message.role == "draft"
        text = f"{harmless(message.text)}\n" if draft else paint(self._console, message.text)
        async with in_terminal():
            if draft or message.role == "reply":
                self._streamed, self._above = "", []
            self._stdout.write(f"{text}{paint_choices(self._console, choices)}\n")
            self._stdout.flush()

    @asynccontextmanager
    async def working(self, language: str) -> AsyncIterator[Preview]:
        def preview(text: str) -> None:
            self._streamed = text

        self._answering, self._streamed = True, ""
        task = asyncio.create_task(self._stream(plain(language, "terminal.answering")))
        try:
            yield preview
        finally:
            task.cancel()
            self._answering, self._above = False, []
            self._session.app.invalidate()

    async def _stream(self, status: str) -> None:
        """A long reply is repainted less often, so that typing stays quick."""
        shown, pause = None, DELAY
        while True:
            await asyncio.sleep(pause)
            if shown != (shown := self._streamed):
                began = time.monotonic()
                painted = paint(self._console, shown).splitlines(keepends=True) if shown else []
                tail = "".join(painted[-max(1, self._console.height - 6) :])
                self._above = [*to_formatted_text(ANSI(tail)), ("italic", f"{status}\n")]
                self._session.app.invalidate()
                pause = max(FRAME, 4 * (time.monotonic() - began))

    async def _ask(self, default: str = "") -> str:
        try:
            return await self._session.prompt_async(default=default, set_exception_handler=False)
        finally:
            self._stdout.write("\n")
            self._stdout.flush()

    async def _take(self, lines: Lines, line: str) -> None:
        if (choice := lines.choices.picked(line)) and choice.button.form:
            await self._edit(lines, choice)
        elif notice := lines.enter(line):
            await self.show(notice, [])

    async def _edit(self, lines: Lines, choice: Choice) -> None:
        await self.show(Outgoing(say(lines.language, "terminal.edit")), [])
        self._editing = True
        with suppress(KeyboardInterrupt):
            if (typed := await self._ask(choice.button.form)).strip():
                lines.tap(choice, typed)
        self._editing = False

    def _prompt(self) -> StyleAndTextTuples:
        above = [] if self._session.app.is_done else self._above
        return [*above, ("bold ansicyan", "> ")]

    def _typing_a_command(self) -> bool:
        return self._session.default_buffer.text.startswith("/")

    def _keys(self, lines: Lines) -> KeyBindings:
        keys = KeyBindings()
        stoppable = Condition(lambda: self._answering and not self._editing)

        @keys.add("c-c", filter=stoppable)
        @keys.add("<sigint>", filter=stoppable)
        def stop(_: KeyPressEvent) -> None:
            lines.enter("/stop")

        keys.add("escape", "enter")(lambda event: event.current_buffer.newline(copy_margin=False))
        return keys


class _Commands(Completer):
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        if typed.startswith(f"{ATTACH} "):
            path = Document(typed.removeprefix(f"{ATTACH} "))
            yield from PathCompleter(expanduser=True).get_completions(path, event)
        elif typed.startswith("/"):
            for command, about in self._lines.commands().items():
                if command.startswith(typed):
                    yield Completion(command, -len(typed), display_meta=about)
