"""Buttons as numbers."""

from msgspec import Struct

from bot.chat import Button, Incoming, Outgoing


class Choice(Struct, frozen=True):
    button: Button
    message_id: str
    passing: bool  # A question's answer, which any next step makes pointless.


class Choices:
    """Numbers last until the next message, so that a later "1" cannot undo an old receipt.

    Until then they only count up: a tap's answer leaves the rest of a digest in reach, and an
    unprompted message cannot take over the number that someone is about to type.
    """

    def __init__(self) -> None:
        self.showing: dict[int, Choice] = {}
        self._following = ""

    def follow(self, event: Incoming) -> None:
        """Call when an event is sent, and again when it is answered, as others may come between."""
        if event.key != self._following:
            self._following = event.key
            kept = self.showing if event.kind == "tap" else {}
            self.showing = {n: choice for n, choice in kept.items() if not choice.passing}

    def offer(self, message_id: str, message: Outgoing) -> list[str]:
        """Number a message's buttons, in place of any that it had, and return their captions."""
        numbered = dict(enumerate(message.buttons, max(self.showing, default=0) + 1))
        self.showing = {n: old for n, old in self.showing.items() if old.message_id != message_id}
        for number, button in numbered.items():
            self.showing[number] = Choice(button, message_id, message.role == "prompt")
        return [f"[{number}] {button.label}" for number, button in numbered.items()]

    def picked(self, line: str) -> Choice | None:
        line = line.strip()
        return self.showing.get(int(line)) if line.isdecimal() and len(line) < 5 else None
