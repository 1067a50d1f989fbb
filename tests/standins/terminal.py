"""A person at the other end of a pipe. A dialogue that a terminal cannot have is skipped."""

import asyncio
import os
import re
import shlex
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pytest

from adapters.terminal import TerminalPlatform
from bot.chat import Button, Outgoing
from tests.standins.stage import Seen

PATIENCE = 30  # Seconds for Heedful to store a line.


class Printout(StringIO):
    def __init__(self):
        super().__init__()
        self.pieces = []

    def write(self, text):
        self.pieces.append(text)
        return super().write(text)


class Witness:
    """The host, with each stored event also put on a queue."""

    def __init__(self, host, stored):
        self._host, self._stored = host, stored

    def __getattr__(self, name):
        return getattr(self._host, name)

    def receive(self, event):
        self._host.receive(event)
        self._stored.put_nowait(event)


class Wired(TerminalPlatform):
    def __init__(self, settings, stdin, stage):
        super().__init__(settings, stdin, stage.output)
        self._stage = stage

    async def run(self, host):
        await super().run(Witness(host, self._stage.stored))

    async def deliver(self, delivery):
        start = len(self._stage.output.pieces)
        outcomes = await super().deliver(delivery)
        printed = self._stage.output.pieces[start:]
        for message, outcome, text in zip(delivery.messages, outcomes, printed, strict=True):
            self._stage.note(outcome.message_ids[0], message, text.removesuffix("\n\n"))
        return outcomes


class TerminalStage:
    name = "terminal"

    def __init__(self):
        self.output = Printout()
        self.stored = asyncio.Queue()
        self._messages = {}
        self._keyboard = None

    async def __aenter__(self):
        self._folder = TemporaryDirectory()
        return self

    async def __aexit__(self, *error):
        self.end_input()
        self._folder.cleanup()

    def platform(self, settings):
        """Each call is a new run, with a new pipe."""
        self.end_input()
        reading, writing = os.pipe()
        self._keyboard = os.fdopen(writing, "w", encoding="utf-8", buffering=1)
        self._platform = Wired(settings, os.fdopen(reading, encoding="utf-8"), self)
        return self._platform

    def end_input(self):
        if self._keyboard:
            self._keyboard.close()

    def env(self):
        return {}

    def user(self, number):
        return "owner" if number <= 1 else pytest.skip("Only the owner is at the terminal.")

    def group(self, number):
        pytest.skip("The terminal has no groups.")

    async def say(self, user, text, *, group=None, mention=True, quote=None, name="Sam"):
        if quote:
            pytest.skip("The terminal has no quotes.")
        await asyncio.to_thread(self._keyboard.write, text.replace("\n", "\u2028") + "\n")
        return (await asyncio.wait_for(self.stored.get(), PATIENCE)).message_id

    async def send_file(self, user, name, data, media_type, *, caption="", voice=False):
        if voice:
            pytest.skip("The terminal has no voice notes.")
        path = Path(mkdtemp(dir=self._folder.name), name)
        await asyncio.to_thread(path.write_bytes, data)
        return await self.say(user, f"/attach {shlex.quote(str(path))} {caption}")

    async def tap(self, user, seen, label, *, group=None):
        """A lapsed button is numbered again, so that dialogues about late taps can run here."""
        wanted, choices = (seen.id, seen.buttons[label]), self._platform.choices

        def number():
            showing = choices.showing.items()
            return next((n for n, c in showing if (c.message_id, c.button.data) == wanted), None)

        if not number():
            choices.offer(seen.id, Outgoing("", buttons=(Button(label, wanted[1]),)))
        await self.say(user, str(number()))

    def seen(self, chat):
        return list(self._messages.values())

    def note(self, message_id, message, printed):
        labels = []
        if message.buttons:
            printed, _, choices = printed.rpartition("\n")
            labels = re.split(r"(?:^|  )\[\d+\] ", choices)[1:]
        buttons = dict(zip(labels, (button.data for button in message.buttons), strict=True))
        self._messages[message_id] = Seen(message_id, printed, buttons)
