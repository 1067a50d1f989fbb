"""Checks of the model for `heedful doctor` and `heedful setup`. They cost and download nothing."""

from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from adapters.local_model import cache, claude
from bot.locales import plain
from bot.settings import Settings

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "host.docker.internal")


async def diagnose(settings: Settings, language: str) -> list[tuple[bool, str]]:
    if not (settings.anthropic_api_key or settings.anthropic_base_url):
        return [_local(settings, language)]
    from bot.streaming import connect

    endpoint = claude(settings, settings.anthropic_api_key)
    async with connect(endpoint) as client:
        models = dict.fromkeys((endpoint.model, endpoint.cheap_model))
        findings = [await _remote(client, model, language) for model in models]
    return list(dict.fromkeys(findings))


def _local(settings: Settings, language: str) -> tuple[bool, str]:
    if not settings.local_model:
        return True, plain(language, "local.undecided")
    model = cache.MODELS[settings.local_model]
    key = "local.ready" if model.path.exists() and cache.program() else "local.not_downloaded"
    return True, plain(language, key, name=model.name)


async def _remote(client: AsyncAnthropic, model: str, language: str) -> tuple[bool, str]:
    import anthropic

    address = urlsplit(str(client.base_url))
    server = address.netloc.rpartition("@")[2]  # An address may carry a password.
    try:
        key = await _look_for(client, model)
    except anthropic.AuthenticationError, anthropic.PermissionDeniedError:
        key = "bad_key"
    except anthropic.NotFoundError:
        key = "no_messages"
    except anthropic.APIStatusError as error:
        return False, plain(language, "local.failing", server=server, status=error.status_code)
    except anthropic.APIConnectionError:
        key = "unreachable_here" if address.hostname in _THIS_MACHINE else "unreachable"
    return key in ("connected", "reached"), plain(
        language, f"local.{key}", server=server, name=model
    )


async def _look_for(client: AsyncAnthropic, model: str) -> str:
    import anthropic

    with suppress(anthropic.NotFoundError):
        await client.models.retrieve(model, timeout=10)
        return "connected"
    if client.base_url.host == "api.anthropic.com":
        return "unknown_model"
    # Other servers need not list their models. An empty request is free, and tries address and key.
    try:
        await client.post("/v1/messages", cast_to=object, body={}, options={"timeout": 10})
    except anthropic.APIStatusError as error:
        if error.status_code in (401, 403, 404):
            raise
    return "reached"
