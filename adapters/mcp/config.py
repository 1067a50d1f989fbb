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


def read_config(path: Path) -> dict[str, Config]:
    """Raises OSError or ValueError."""
    whole = msgspec.json.decode(path.read_text("utf-8-sig"), type=dict[str, Any])
    return msgspec.convert(whole.get("mcpServers"), dict[str, Config])
