"""The settings without their secrets, as a backup holds them."""

import json
import re
from itertools import pairwise
from typing import Any

import msgspec

from bot.settings import Settings
from knowledge.secrets import HIDDEN, redact

_SECRET = r"[\w-]*(?:key|token|secret|pass(?:word)?|auth(?:orization)?|sig(?:nature)?)"
_LOGIN = re.compile(r"(https?://|webcal://)[^/?#\s]*@|(://[^/:\s]*):[^/\s]*(?=@)", re.IGNORECASE)
_IN_ADDRESS = re.compile(rf"([?&]{_SECRET}=|/private-(?=[\da-f]{{16}}))[^&#/\s]+", re.IGNORECASE)
_OPTION = re.compile(rf"(-{_SECRET}|--header|-H)(=.*)?", re.IGNORECASE)


def without_login(address: str) -> str:
    return _IN_ADDRESS.sub(r"\1", _LOGIN.sub(r"\1\2", address))


def config_toml(settings: Settings) -> str:
    """Whatever is not a default, wherever it was set. `home` and `host` belong to one computer."""
    lines = []
    for field in msgspec.structs.fields(settings):
        value = getattr(settings, field.name)
        if field.name not in ("home", "host") and value not in (field.default, *settings.secrets):
            value = without_login(value) if isinstance(value, str) else value
            lines.append(f"{field.name} = {json.dumps(value, ensure_ascii=False)}\n")
    return "".join(lines)


def mcp_json(text: str) -> str:
    """Raises ValueError for a file that is not understood, where a secret could be anywhere."""
    whole = msgspec.json.decode(text, type=dict[str, Any])
    servers = msgspec.convert(whole.get("mcpServers"), dict[str, dict[str, Any]])
    clean = {name: {k: _blanked(k, v) for k, v in one.items()} for name, one in servers.items()}
    return json.dumps({"mcpServers": clean}, ensure_ascii=False, indent=2)


def _blanked(key: str, value: object) -> object:
    if isinstance(value, dict):  # env and headers
        return dict.fromkeys(value, "")
    if isinstance(value, list):
        return [_argument(*pair) for pair in pairwise(["", *map(str, value)])]
    return _argument(f"-{key}", value) if isinstance(value, str) else value


def _argument(previous: str, argument: str) -> str:
    if (option := _OPTION.fullmatch(previous)) and not option[2] and argument[:1] != "-":
        return HIDDEN
    if (option := _OPTION.fullmatch(argument)) and option[2]:
        return f"{option[1]}={HIDDEN}"
    return redact(without_login(argument))
