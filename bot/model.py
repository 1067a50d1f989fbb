"""The model: every call is priced first, retried within bounds, and trusted only once validated."""

import asyncio
import logging
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

import prompts
from bot.chat import Problem
from bot.db import as_json
from bot.endpoint import Endpoint
from bot.schemas import schema
from bot.spending import Spending, estimate, price

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic

    from bot.streaming import Message

WAITS: tuple[float, ...] = (0.5, 2.0)  # Seconds before the second and third try.
LONGEST_WAIT = 20
DEADLINE = 600
_RESTARTING = ("model.unreachable", "model.down")  # How a local server looks after a crash.
_MAX_TOKENS = {"claude": 16_000, "capable": 2_000, "tiny": 160}
_FILE_BYTES = 15_000  # What a picture or PDF is guessed to weigh, in bytes of text.
log = logging.getLogger(__name__)


class Model:
    def __init__(self, endpoint: Endpoint | None, spending: Spending) -> None:
        self.endpoint, self._spending = endpoint, spending
        self.kind = endpoint.kind if endpoint else "tiny"
        self.name = endpoint.model if endpoint else ""

    @property
    def can_judge(self) -> bool:
        return self.kind != "tiny"

    @cached_property
    def client(self) -> AsyncAnthropic:
        if not self.endpoint:
            raise Problem("model.missing")
        from bot.streaming import connect

        return connect(self.endpoint)

    async def close(self) -> None:
        if "client" in self.__dict__:
            await self.client.close()

    async def call(
        self,
        purpose: str,
        person: str,
        request: dict[str, Any],
        heard: Callable[[Message], None] = lambda _: None,
    ) -> Message:
        from bot.streaming import Passing

        request = {"model": self.name, "max_tokens": _MAX_TOKENS[self.kind], **request}
        tries = 0
        while True:
            try:
                return await self._try(purpose, person, request, heard)
            except Passing as failure:
                is_restarting = self.kind != "claude" and failure.key in _RESTARTING
                waits = WAITS * 5 if is_restarting else WAITS
                if tries >= len(waits) or failure.wait > LONGEST_WAIT:
                    raise
                log.warning("The model failed (%s); trying again.", failure.key)
                await asyncio.sleep(max(waits[tries], failure.wait))
                tries += 1

    async def ask[T](
        self, task: str, shape: type[T], person: str, material: str, *, cheap: bool = True
    ) -> T:
        """A judgement in the given shape. Raises `Problem` when there is no usable one."""
        if not (self.endpoint and self.can_judge):
            raise Problem("model.cannot_judge")
        request = {
            "model": self.endpoint.cheap_model if cheap else self.name,
            # Other servers ignore the format, so the prompt states it too.
            "system": prompts.render("judgement", task=_task(task), schema=as_json(schema(shape))),
            "messages": [{"role": "user", "content": material}],
            "output_config": {"format": {"type": "json_schema", "schema": schema(shape)}},
        }
        text = (await self.call(task, person, request)).text
        try:
            return msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1], type=shape)
        except msgspec.DecodeError:
            raise Problem("model.garbled") from None

    def estimate(self, model: str, request_bytes: int) -> float:
        return estimate(model, request_bytes) if self.kind == "claude" else 0

    async def _try(
        self, purpose: str, person: str, request: dict[str, Any], heard: Callable[[Message], None]
    ) -> Message:
        from bot.streaming import Message, stream

        message = Message()
        with self._spending.reserve(person, self.estimate(request["model"], _weight(request))):
            try:
                async with asyncio.timeout(DEADLINE):
                    await stream(self.client, request, message, lambda: heard(message))
            except TimeoutError:
                raise Problem("model.slow") from None
            finally:
                self._charge(purpose, person, request["model"], message)
        if message.stop == "refusal":
            raise Problem("model.refused")
        return message

    def _charge(self, purpose: str, person: str, model: str, message: Message) -> None:
        if not message.usage:
            return
        if not message.stop:  # Cut short: the final count never came.
            message.usage["output_tokens"] = len(message.text.encode()) // 3
        message.cost = price(model, message.usage) if self.kind == "claude" else 0
        self._spending.add(purpose, person, message.usage, message.cost)


def _task(name: str) -> str:
    return prompts.render(name, checks=prompts.render("checks") if name == "reflect" else "")


def _weight(request: dict[str, Any]) -> int:
    contents = (message["content"] for message in request["messages"])
    blocks = (block for content in contents if isinstance(content, list) for block in content)
    files = [len(block["source"]["data"]) for block in blocks if "source" in block]
    return len(msgspec.json.encode(request)) - sum(files) + len(files) * _FILE_BYTES
