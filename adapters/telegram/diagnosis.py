"""Live checks for `heedful doctor` and `heedful setup`. None polls, so `serve` is undisturbed."""

from telegram.error import InvalidToken, TelegramError

from adapters.telegram.client import Client
from bot.locales import plain
from bot.settings import Settings


async def diagnose(settings: Settings, language: str) -> list[tuple[bool, str]]:
    if not settings.telegram_bot_token:
        return [(False, plain(language, "telegram.no_token"))]
    client = Client(settings)
    try:
        me, webhook = await client.get_me(), await client.get_webhook_info()
    except InvalidToken:
        return [(False, plain(language, "telegram.bad_token"))]
    except TelegramError as error:
        return [(False, plain(language, "telegram.unreachable", why=error))]
    finally:
        await client.shutdown()
    findings = [(True, plain(language, "telegram.connected", name=me.username))]
    if webhook.url:
        findings.append((False, plain(language, "telegram.webhook")))
    if me.can_join_groups and not me.can_read_all_group_messages:
        findings.append((False, plain(language, "telegram.privacy")))
    return findings
