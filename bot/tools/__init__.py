"""The reply model's tools. Each is authorised by who is speaking; none can approve anything."""

import time
from typing import TYPE_CHECKING, Any

import msgspec

from bot.asking import Ask
from bot.chat import Problem
from bot.locales import plain
from bot.records import OWNER, Event
from bot.scene import Scene
from bot.tools import projects, reading, reminding, remote, results, writing
from bot.tools.kit import Refusal, Tool, Use

if TYPE_CHECKING:
    from bot.streaming import Message

MAX_USES = 12  # In one turn.
_ALWAYS = (*reading.TOOLS, *writing.TOOLS, *reminding.TOOLS, *results.TOOLS)
_WEB_SEARCH = {"type": "web_search_20260318", "name": "web_search", "max_uses": 3}


async def offered(scene: Scene) -> list[dict[str, Any]]:
    """What is not configured is not offered."""
    if not scene.core.model.can_judge:
        return []
    own = (tool.definition() for tool in _own_tools(scene))
    return [*own, *await remote.definitions(scene), *web_search(scene)]


def web_search(scene: Scene) -> list[dict[str, Any]]:
    is_on = scene.core.settings.web_search and scene.core.model.kind == "claude"
    return [_WEB_SEARCH] if is_on else []


def found_on_the_web(message: Message) -> list[dict[str, Any]]:
    results = (b["content"] for b in message.blocks if b["type"] == "web_search_tool_result")
    return [hit for hits in results if isinstance(hits, list) for hit in hits]


class Toolbox:
    """The tool calls of one turn."""

    def __init__(self, scene: Scene, ask: Ask, saw_outside: bool) -> None:
        self._scene, self._ask, self._saw_outside = scene, ask, saw_outside
        self._uses, self._said = 0, len(scene.said)

    @property
    def has_acted(self) -> bool:
        """Code has told the person something, so an empty reply is no failure."""
        return bool(self._ask.backed) or len(self._scene.said) > self._said

    async def run(self, message: Message) -> list[dict[str, Any]]:
        if hits := found_on_the_web(message):
            self._ask.outside = True
            self._ask.addresses |= {hit["url"] for hit in hits}
        calls = [block for block in message.blocks if block["type"] == "tool_use"]
        return [await self._result(call) for call in calls] if message.stop == "tool_use" else []

    async def _result(self, call: dict[str, Any]) -> dict[str, Any]:
        scene, failed = self._scene, True
        try:
            text, failed = await self._use(call["name"], call.get("input")), False
        except (Refusal, msgspec.ValidationError) as refusal:
            text = str(refusal)
        except Problem as problem:
            text = plain("en", problem.key, **problem.values)
        event = Event(
            kind="tool",
            at=time.time(),
            chat=scene.chat.key,
            space=scene.space,
            person=scene.person.id,
            text=f"{call['name'][:64]}: {'failed' if failed else 'ok'}",
            turn=scene.event.id if scene.event else 0,
        )
        scene.core.db.events.add(event)
        result = {"type": "tool_result", "tool_use_id": call["id"]}
        return result | {"content": text, "is_error": failed}

    async def _use(self, name: str, arguments: Any) -> str:
        self._uses += 1
        if self._uses > MAX_USES:
            raise Refusal("No more tool calls in this turn. Answer with what you have.")
        use = Use(
            self._scene, self._ask, self._scene.change_id(f"tool{self._uses}"), self._saw_outside
        )
        for tool in _own_tools(self._scene):
            if tool.name == name:
                return await msgspec.convert(arguments, tool, strict=False).run(use)
        return await remote.call(use, name, arguments)


def _own_tools(scene: Scene) -> tuple[type[Tool], ...]:
    has_projects = scene.person.id == OWNER and any(topic.repository for topic in scene.topics())
    return (*_ALWAYS, *(projects.TOOLS if has_projects else ()))
