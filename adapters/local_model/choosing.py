"""Which model to use when no key is set. Only a person at a terminal is ever asked."""

import re
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from adapters.local_model import Mode
from adapters.local_model.cache import Installed, Kind, install, tell
from adapters.local_model.server import running
from bot.chat import Problem
from bot.endpoint import Endpoint
from bot.locales import plain
from bot.settings import Settings, save_setting

_CLAUDE_KEY = re.compile(r"sk-ant-[\w-]{8,}", re.ASCII)


class PastedKey(NamedTuple):
    key: str


async def choose(settings: Settings, mode: Mode, language: str) -> Installed | PastedKey:
    shared = running(settings.home)
    if shared == "tiny" and mode == "serve" and settings.local_model != "tiny":
        raise Problem("local.tiny_running")
    kind = shared or settings.local_model or None
    if mode == "interactive":
        return await _in_person(settings.home, kind, language)
    if mode == "serve":
        return await install(kind or "capable", language)
    return await _unless_unavailable(kind or "tiny", language) or await install("tiny", language)


def announce(endpoint: Endpoint, mode: Mode, language: str) -> None:
    if endpoint.kind == "tiny" or mode == "serve":
        tell(language, f"local.using_{endpoint.kind}", name=endpoint.model)


async def _unless_unavailable(kind: Kind, language: str) -> Installed | None:
    """None, after saying why, when it is the capable model that cannot be downloaded."""
    try:
        return await install(kind, language)
    except Problem as problem:
        if problem.key != "local.no_capable":
            raise
        tell(language, "local.unavailable", **problem.values)
        return None


async def _in_person(home: Path, kind: Kind | None, language: str) -> Installed | PastedKey:
    if kind and (installed := await _unless_unavailable(kind, language)):
        return installed
    offer = "local.offer_again" if kind else "local.offer"
    while True:
        choice = await _pick(offer, language)
        if isinstance(choice, PastedKey):
            save_setting(home, "anthropic_api_key", choice.key)
            tell(language, "local.key_saved", path=home / ".env")
            return choice
        if installed := await _unless_unavailable(choice, language):
            save_setting(home, "local_model", choice)
            return installed
        offer = "local.offer_again"


async def _pick(offer: str, language: str) -> Kind | PastedKey:
    tell(language, offer)
    tell(language, "local.options")
    while True:
        answer = await _ask(language, "local.which")
        if answer in ("2", "3"):
            return "capable" if answer == "2" else "tiny"
        if answer == "1":
            answer = await _ask(language, "local.paste_key", hidden=True)
            if answer and not _CLAUDE_KEY.search(answer):
                tell(language, "local.not_a_key")
        if found := _CLAUDE_KEY.search(answer):
            return PastedKey(found[0])


async def _ask(language: str, key: str, hidden: bool = False) -> str:
    from prompt_toolkit import PromptSession

    try:
        answer = await PromptSession[str](plain(language, key), is_password=hidden).prompt_async()
    except EOFError, KeyboardInterrupt:
        raise Problem("local.not_chosen") from None
    return normalize("NFKC", answer).strip(" .。")  # A Chinese keyboard types "３".
