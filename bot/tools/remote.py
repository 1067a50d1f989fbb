"""Tools of the MCP servers that the owner configured. They act with the owner's access."""

from typing import Any

from bot.db import as_json
from bot.outside import RemoteTool
from bot.records import OWNER, Decision
from bot.scene import Scene
from bot.tools.kit import Refusal, Use


async def definitions(scene: Scene) -> list[dict[str, Any]]:
    return [
        {"name": t.name, "description": t.description, "input_schema": t.schema}
        for t in await _available(scene)
    ]


async def call(use: Use, name: str, arguments: Any) -> str:
    """After outside text, even a read needs a tap: its arguments could carry data out."""
    scene = use.scene
    tool = next((tool for tool in await _available(scene) if tool.name == name), None)
    if not tool or not isinstance(arguments, dict):
        raise Refusal("There is no such tool.")
    if tool.read_only and not use.ask.outside:
        return use.ask.add_outside(
            scene.core.redact(await scene.core.outside.call_remote(name, arguments)), name
        )
    action = {"name": name, "arguments": as_json(arguments)}
    if len(action["arguments"]) > 3000:
        raise Refusal("Those arguments are too long to show for approval.")
    return use.ask_first(
        Decision(
            kind="remote",
            space=scene.space,
            person=OWNER,
            text=" ".join(action.values()),
            action=action,
        )
    )


async def _available(scene: Scene) -> list[RemoteTool]:
    if scene.chat.direct and scene.person.id != OWNER:
        return []
    return [
        tool
        for tool in await scene.core.outside.remote_tools()
        if scene.chat.direct or tool.in_groups
    ]
