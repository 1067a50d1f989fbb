"""Reply tokens. Each event brings one, good for a single free reply within a minute."""

import asyncio
import time

LIFE = 55.0  # Seconds; the rest of the minute is left for the network.
EVENT_LIFE = 20 * 60  # Even a redelivered token dies this long after its event.


def ticket(token: str, sent_at: float) -> dict[str, str]:
    expires = min(time.time() + LIFE, sent_at + EVENT_LIFE)
    return {"token": token, "expires": f"{expires:.3f}"} if token else {}


class Tokens:
    """One chat's tokens. Any of them can carry any answer, so none is wasted."""

    def __init__(self) -> None:
        self.sending = asyncio.Lock()
        self.button_waiting = False  # The chat ends in a button that fetches what is held.
        self._expiry: dict[str, float] = {}
        self._spent: set[str] = set()

    def add(self, ticket: dict[str, str]) -> None:
        now = time.time()
        self._expiry = {token: end for token, end in self._expiry.items() if end > now}
        self._spent &= self._expiry.keys()
        if ticket and ticket["token"] not in self._expiry and float(ticket["expires"]) > now:
            self._expiry[ticket["token"]] = float(ticket["expires"])
            self.button_waiting = False

    def spend(self, token: str) -> None:
        self._spent.add(token)

    def usable(self) -> list[str]:
        """The soonest to expire comes first, which leaves the later ones to later turns."""
        now = time.time()
        fresh = (each for each, end in self._expiry.items() if end > now)
        unspent = (each for each in fresh if each not in self._spent)
        return sorted(unspent, key=self._expiry.__getitem__)

    def time_left(self) -> float:
        """Seconds until no free reply is possible."""
        usable = self.usable()
        return self._expiry[usable[-1]] - time.time() if usable else 0
