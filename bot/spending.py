"""What model calls cost, and the daily cap."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from bot.chat import Problem
from bot.db import Store
from bot.records import OWNER
from bot.settings import Settings

# US dollars for a million tokens in and out. An unknown model is priced as Sonnet.
_PRICES = {
    "haiku-5": (0.10, 0.50),
    "haiku": (1, 5),
    "sonnet-4": (3, 15),
    "opus-5-6": (4, 20),
    "opus": (5, 25),
    "fable": (8, 40),
    "mythos": (8, 40),
    "": (2, 10),
}
_WEB_SEARCH = 0.01
_TYPICAL_OUTPUT = 1000
GUESTS_SHARE = 0.5


def price(model: str, usage: Mapping[str, Any]) -> float:
    rate_in, rate_out = next(rates for family, rates in _PRICES.items() if family in model)
    fresh, written, read = _inputs(usage)
    if "haiku-5" in model and fresh + written + read > 100_000:
        rate_in, rate_out = rate_in * 5, rate_out * 5
    weighed_in = fresh + 1.25 * written + 0.1 * read
    millionths = weighed_in * rate_in + usage.get("output_tokens", 0) * rate_out
    searches = (usage.get("server_tool_use") or {}).get("web_search_requests") or 0
    return float(millionths / 1e6 + searches * _WEB_SEARCH)


def estimate(model: str, request_bytes: int) -> float:
    return price(model, {"input_tokens": request_bytes // 3, "output_tokens": _TYPICAL_OUTPUT})


class Spending:
    def __init__(self, db: Store, settings: Settings) -> None:
        self._db, self._cap, self._zone = db, settings.daily_budget, ZoneInfo(settings.timezone)
        self._in_flight = Counter[bool]()  # Millionths of a dollar, by whether a guest asked.

    @property
    def today(self) -> date:
        return datetime.now(self._zone).date()

    @contextmanager
    def reserve(self, person: str, amount: float) -> Iterator[None]:
        """Raises when this call would pass the cap, counting those that are still running."""
        guest, micros = person != OWNER, round(amount * 1e6)
        sql = "SELECT total(cost), total(cost * (person != ?)) FROM spending WHERE day = ?"
        spent, by_guests = self._db.run(sql, OWNER, str(self.today)).fetchall()[0]
        if amount and spent + amount + self._in_flight.total() / 1e6 > self._cap:
            raise Problem("model.budget", dollars=f"{self._cap:g}")
        guests = by_guests + amount + self._in_flight[True] / 1e6
        if amount and guest and guests > self._cap * GUESTS_SHARE:
            raise Problem("model.guest_budget")
        self._in_flight[guest] += micros
        try:
            yield
        finally:
            self._in_flight[guest] -= micros

    def add(self, purpose: str, person: str, usage: Mapping[str, Any], cost: float) -> None:
        fresh, written, read = _inputs(usage)
        self._db.run(
            """INSERT INTO spending VALUES (?, ?, ?, 1, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
               calls = calls + 1, input = input + excluded.input, cached = cached + excluded.cached,
               output = output + excluded.output, cost = cost + excluded.cost""",
            *(str(self.today), purpose, person),
            *(fresh + written + read, read, usage.get("output_tokens", 0), cost),
        )

    def by(
        self, column: str, person: str, since: date
    ) -> list[tuple[str, int, int, int, int, float]]:
        """Calls, tokens in, of those cached, tokens out and cost. The owner sees everyone's."""
        return self._db.run(
            f"""SELECT {column}, sum(calls), sum(input), sum(cached), sum(output), sum(cost)
                FROM spending WHERE day >= ? AND ? IN (person, ?) GROUP BY 1 ORDER BY 1""",
            *(str(since), person, OWNER),
        ).fetchall()


def _inputs(usage: Mapping[str, Any]) -> tuple[int, int, int]:
    names = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    fresh, written, read = (usage.get(name) or 0 for name in names)
    return fresh, written, read
