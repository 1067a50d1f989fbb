"""What was typed, as `Incoming` events."""

import sqlite3
import time
from typing import Any
from uuid import uuid4

from adapters.terminal.attaching import attached
from adapters.terminal.choices import Choice, Choices
from bot.chat import Chat, Host, Incoming, Outgoing, Problem
from bot.locales import plain, say, system_locale

CHAT = Chat("terminal", "owner")
ATTACH = "/attach"


class Lines:
    def __init__(self, host: Host, choices: Choices) -> None:
        self._host, self.choices = host, choices

    @property
    def language(self) -> str:
        return self._host.language(CHAT.platform, CHAT.id)

    def commands(self) -> dict[str, str]:
        menu = {f"/{name}": about for name, about in self._host.menu(self.language)}
        return menu | {ATTACH: plain(self.language, "terminal.attach")}

    async def settled(self) -> None:
        await self._host.settled(CHAT)

    def enter(self, line: str) -> Outgoing | None:
        """Send a line. Returns a notice to show if it could not go."""
        text = _tidy(line)
        if choice := self.choices.picked(text):
            self.tap(choice)
        elif text.lower().split()[:1] == [ATTACH]:
            return self._attach(text.lstrip()[len(ATTACH) :].strip())
        elif text:
            self._send(text=text)
        return None

    def tap(self, choice: Choice, typed: str = "") -> None:
        data, message_id = choice.button.data, choice.message_id
        self._send(kind="tap", text=data, message_id=message_id, typed=_tidy(typed))

    def _attach(self, arguments: str) -> Outgoing | None:
        try:
            attachment, words = attached(arguments)
        except Problem as problem:
            return Outgoing(say(self.language, problem.key, **problem.values))
        self._send(text=words, attachments=(attachment,))
        return None

    def _send(self, **fields: Any) -> None:
        key = uuid4().hex
        fields = {"message_id": key, "locale": system_locale()} | fields
        event = Incoming(key=key, chat=CHAT, sender=CHAT.id, at=time.time(), **fields)
        self.choices.follow(event)
        try:
            self._host.receive(event)
        except (sqlite3.Error, OSError) as error:
            raise Problem("terminal.not_stored", why=error) from error


def _tidy(line: str) -> str:
    """A paste keeps its indentation. U+2028 is how a single piped line holds a line break."""
    text = line.encode(errors="replace").decode().replace("\u2028", "\n").rstrip().lstrip("\n")
    return text if "\n" in text else text.lstrip()
