"""Tools of the MCP servers that the owner configured. They act with the owner's access."""

from typing import Any

from bot.db import as_json
from bot.outside import RemoteTool
from bot.records import OWNER, Decision
from bot.scene import Scene
from bot.tools.kit import Refusal, Use

MAX_SHOWN = 3000  # Characters of arguments that a person is asked to approve.


async def definitions(scene: Scene) -> list[dict[str, Any]]:
    return [
        {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
        for tool in await _available(scene)
    ]


async def call(use: Use, name: str, arguments: Any) -> str:
    core = use.scene.core
    tool = next((tool for tool in await _available(use.scene) if tool.name == name), None)
    if not tool or not isinstance(arguments, dict):
        raise Refusal("There is no such tool.")
    if not (tool.read_only and _is_unprompted(use, arguments)):
        return _ask_owner(use, name, as_json(arguments))
    return use.ask.add_outside(core.redact(await core.outside.call_remote(name, arguments)), name)


def _is_unprompted(use: Use, arguments: dict[str, Any]) -> bool:
    """Outside text may be asking for even a read, whose arguments could carry data out.

    When that text is only in earlier turns, arguments in the person's own words will do.
    """
    words = [
        str(value) for value in arguments.values() if not isinstance(value, int | float | None)
    ]
    return not use.ask.outside and all(map(use.is_theirs, filter(None, words)))


def _ask_owner(use: Use, name: str, arguments: str) -> str:
    if len(arguments) > MAX_SHOWN:
        raise Refusal("Those arguments are too long to show for approval.")
    action, text = {"name": name, "arguments": arguments}, f"{name} {arguments}"
    return use.ask_first(
        Decision(kind="remote", space=use.scene.space, person=OWNER, text=text, action=action)
    )


async def _available(scene: Scene) -> list[RemoteTool]:
    if scene.chat.direct and scene.person.id != OWNER:
        return []
    tools = await scene.core.outside.remote_tools()
    return [tool for tool in tools if scene.chat.direct or tool.in_groups]
