"""Where the model is: Claude when it is set, else a real model on this machine."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from bot.endpoint import Endpoint
from bot.settings import Settings

Mode = Literal["interactive", "piped", "serve"]


@asynccontextmanager
async def model_endpoint(settings: Settings, mode: Mode, language: str) -> AsyncIterator[Endpoint]:
    """A server that answers until the block ends. Raises `Problem` when there can be none."""
    if settings.anthropic_api_key or settings.anthropic_base_url:
        yield claude(settings, settings.anthropic_api_key)
        return
    from adapters.local_model import choosing, server

    choice = await choosing.choose(settings, mode, language)
    if isinstance(choice, choosing.PastedKey):
        yield claude(settings, choice.key)
        return
    async with server.shared(settings.home, choice) as endpoint:
        choosing.announce(endpoint, mode, language)
        yield endpoint


def claude(settings: Settings, key: str) -> Endpoint:
    url = settings.anthropic_base_url or "https://api.anthropic.com"
    # The SDK sends nothing without a key, even to a server that wants none.
    return Endpoint(url, key or "no-key-set", settings.model, settings.cheap_model, "claude")
