"""Builds the core from the settings, and hands it the outside world."""

import logging
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, nullcontext
from importlib import import_module
from logging.handlers import RotatingFileHandler
from typing import Literal

from adapters.local_model import model_endpoint
from adapters.media import reader
from adapters.outside import World
from bot.chat import Platform, Problem
from bot.core import Core
from bot.locales import from_locale, system_locale
from bot.memory import recall
from bot.settings import Settings, variable
from knowledge.secrets import redact

Mode = Literal["interactive", "piped", "serve"]
# A platform needs one setting from each of its groups.
PLATFORMS: dict[str, list[tuple[str, ...]]] = {
    "telegram": [("telegram_bot_token",)],
    "slack": [("slack_bot_token",), ("slack_app_token", "slack_signing_secret")],
    "line": [("line_channel_secret",), ("line_channel_access_token",)],
}


def terminal_language() -> str:
    return from_locale(system_locale())


def configured(settings: Settings) -> list[str]:
    """The platforms that are set up. One that is half set up is a mistake, and is named."""
    names = []
    for name, groups in PLATFORMS.items():
        missing = [group for group in groups if not any(getattr(settings, key) for key in group)]
        if missing and len(missing) < len(groups):
            raise Problem("cli.half_set", name=" or ".join(map(variable, missing[0])))
        names += [name] * (not missing)
    return names


def platform(name: str, settings: Settings) -> Platform:
    """An SDK is imported only for a platform that is in use."""
    module = import_module(f"adapters.{name}")
    made: Platform = getattr(module, f"{name.capitalize()}Platform")(settings)
    return made


@asynccontextmanager
async def opened(
    settings: Settings, mode: Mode | None = None, platforms: Iterable[Platform] = ()
) -> AsyncIterator[Core]:
    """With no mode there is no model, so nothing is started, downloaded or spent."""
    async with (
        model_endpoint(settings, mode, terminal_language()) if mode else nullcontext() as endpoint
    ):
        read = reader(settings)
        core = Core(settings, World(settings, read), read, endpoint, platforms)
        try:
            recall.ensure_index(core)
            yield core
        finally:
            await core.close()


def favour_the_loop() -> None:
    """Or a reply or a page waits 5 ms for a busy thread at each system call."""
    sys.setswitchinterval(0.0002)


class _Redacting(logging.Formatter):
    def __init__(self, secrets: list[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record), self._secrets)


def start_logging(settings: Settings, *, to_file: bool) -> None:
    """A chat in the terminal logs to a file, so that nothing draws over its prompt."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = settings.home / "heedful.log"
    handler = (
        RotatingFileHandler(path, "a", 2**20, 1, "utf-8", delay=True)
        if to_file
        else logging.StreamHandler(sys.stderr)
    )
    handler.setFormatter(_Redacting(settings.secrets))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
