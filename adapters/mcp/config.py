"""mcp.json, in the shape that other MCP clients use. Reading it needs no SDK."""

from pathlib import Path
from typing import Any

import msgspec


class Config(msgspec.Struct, frozen=True):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    groups: bool = False
    disabled: bool = False


class _File(msgspec.Struct, rename="camel"):
    mcp_servers: dict[str, Any]


def read_config(path: Path) -> dict[str, Config]:
    """Raises OSError or ValueError."""
    servers = msgspec.json.decode(path.read_text("utf-8-sig"), type=_File).mcp_servers
    return {name: _config(name, fields) for name, fields in servers.items()}


def _config(name: str, fields: object) -> Config:
    try:
        return msgspec.convert(fields, Config)
    except msgspec.ValidationError as error:
        raise ValueError(f"{name}: {error}") from None
