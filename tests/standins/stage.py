"""What every platform's stand-in offers, so that one dialogue can be played on all of them."""

from dataclasses import dataclass, field
from typing import Protocol


@dataclass
class Seen:
    """One message from Heedful, as a person sees it now: markup rendered, edits applied."""

    id: str
    text: str
    buttons: dict[str, str] = field(default_factory=dict)  # label -> data


class Stage(Protocol):
    """An async context manager. An action returns once Heedful has acknowledged it."""

    name: str

    def env(self) -> dict[str, str]:
        """Settings that point Heedful at this stand-in."""

    def user(self, number: int) -> str:
        """A user id in the platform's own shape."""

    def group(self, number: int) -> str: ...

    async def say(self, user, text, *, group=None, mention=True, quote=None, name="Sam") -> str:
        """Send a message, optionally quoting a message id. Returns the new message's id."""

    async def send_file(self, user, name, data, media_type, *, caption="", voice=False) -> str: ...

    async def tap(self, user, seen: Seen, label, *, group=None) -> None: ...

    def seen(self, chat) -> list[Seen]:
        """Heedful's messages to a user or group id, oldest first; a carousel card counts as one."""
