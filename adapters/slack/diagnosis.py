"""Live checks for `heedful doctor` and `heedful setup`. None takes events away from `serve`."""

from adapters.slack.client import BAD_TOKEN, Client, Failure
from adapters.slack.manifest import scopes
from adapters.slack.socket_mode import socket_address
from bot.chat import Problem
from bot.locales import plain
from bot.settings import Settings


async def diagnose(settings: Settings, language: str) -> list[tuple[bool, str]]:
    if not settings.slack_bot_token:
        return [(False, plain(language, "slack.no_token"))]
    client = Client(settings)
    try:
        return [*await _bot(client, language), await _transport(client, settings, language)]
    except Failure as failure:
        key = "slack.bad_token" if failure.why in BAD_TOKEN else "slack.unreachable"
        return [(False, plain(language, key, why=failure.why))]
    finally:
        await client.close()


async def _bot(client: Client, language: str) -> list[tuple[bool, str]]:
    me = await client.auth_test()
    if not me.get("bot_id"):  # A person's token would make Heedful speak as them.
        return [(False, plain(language, "slack.bad_token"))]
    findings = [(True, plain(language, "slack.connected", name=me["user"], team=me["team"]))]
    granted = me.headers.get("x-oauth-scopes", "").replace(",", " ").split()
    if missing := ", ".join(sorted(scopes().difference(granted))):
        findings.append((False, plain(language, "slack.missing_scope", scopes=missing)))
    return findings


async def _transport(client: Client, settings: Settings, language: str) -> tuple[bool, str]:
    if not settings.slack_app_token:
        signed = bool(settings.slack_signing_secret)
        return signed, plain(language, "slack.http" if signed else "slack.no_transport")
    try:
        await socket_address(client, settings.slack_app_token)
    except Problem as problem:
        return False, plain(language, problem.key)
    return True, plain(language, "slack.socket")
