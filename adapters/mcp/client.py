"""The tools of the MCP servers in mcp.json. Each server has a task that keeps its connection."""

import asyncio
import logging
import os
import re
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import httpx2
import msgspec
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from mcp.types import TextContent, Tool

from adapters.mcp.config import Config, read_config
from bot.chat import Problem
from bot.outside import RemoteTool

FIRST_WAIT, SECONDS, RETRY_SECONDS, CHARACTERS = 5, 60, 300, 20_000
log = logging.getLogger(__name__)


class Servers:
    def __init__(self, file: Path) -> None:
        self._servers = [Server(name, one) for name, one in _read(file).items() if not one.disabled]
        self._patient_until = asyncio.get_running_loop().time() + FIRST_WAIT

    async def tools(self) -> list[RemoteTool]:
        """Only the first turn waits. A server that starts slowly joins a later one."""
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._patient_until):
                for server in self._servers:
                    await server.tried.wait()
        return [server.describe(name) for server in self._servers for name in server.tools]

    async def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        """An approved call may come just after a restart, so it waits for a slow start."""
        for server in sorted(self._servers, key=lambda server: name not in server.tools):
            await server.tried.wait()
            if name in server.tools:
                return await server.call(name, arguments)
        raise Problem("outside.no_tool", name=name)

    async def close(self) -> None:
        for server in self._servers:
            server.task.cancel()
        await asyncio.gather(*(server.task for server in self._servers), return_exceptions=True)


class Server:
    def __init__(self, name: str, config: Config) -> None:
        self.name, self.config = name, config
        self.tools: dict[str, Tool] = {}
        self.tried, self._lost = asyncio.Event(), asyncio.Event()
        self.task = asyncio.create_task(self._keep())

    def describe(self, name: str) -> RemoteTool:
        tool = self.tools[name]
        read_only = bool(tool.annotations and tool.annotations.read_only_hint)
        about = (tool.description or "")[:2000]
        return RemoteTool(name, about, tool.input_schema, read_only, self.config.groups)

    async def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Never tried twice: a call that got no answer may still have done its work."""
        try:
            async with asyncio.timeout(SECONDS):
                result = await self._client.call_tool(self.tools[name].name, dict(arguments))
        except ConnectionClosedError, SessionNotFoundError, TimeoutError:
            self.tools = {}
            self._lost.set()
            raise Problem("outside.tool_silent", name=name) from None
        except (MCPError, RuntimeError, ValueError) as error:
            raise Problem("outside.tool_failed", name=name, why=str(error)[:500]) from None
        parts = [p.text if isinstance(p, TextContent) else f"[{p.type}]" for p in result.content]
        text = "\n".join(parts) or msgspec.json.encode(result.structured_content).decode()
        if result.is_error:
            raise Problem("outside.tool_failed", name=name, why=text[:500])
        return text if len(text) <= CHARACTERS else f"{text[:CHARACTERS]}\n[cut short]"

    async def _keep(self) -> None:
        level = logging.WARNING
        while True:
            try:
                await self._hold()
            except Exception as error:  # noqa: BLE001  The top of this task.
                log.log(level, "MCP server %s is not working: %s", self.name, _kind(error))
                level = logging.DEBUG
                self.tried.set()
                await asyncio.sleep(RETRY_SECONDS)

    async def _hold(self) -> None:
        async with asyncio.timeout(SECONDS) as starting, AsyncExitStack() as stack:
            stack.callback(self._lost.clear)
            client = Client(await self._transport(stack))
            self._client = await stack.enter_async_context(client)
            pages = [await client.list_tools()]
            while pages[-1].next_cursor:
                pages.append(await client.list_tools(cursor=pages[-1].next_cursor))
            self.tools = {_name(self.name, tool.name): tool for p in pages for tool in p.tools}
            stack.callback(self.tools.clear)
            starting.reschedule(None)
            self.tried.set()
            await self._lost.wait()

    async def _transport(self, stack: AsyncExitStack) -> Any:
        config = self.config
        if config.url:
            http = httpx2.AsyncClient(headers=config.headers, timeout=None)
            await stack.enter_async_context(http)
            return streamable_http_client(
                config.url, http_client=http, keep_open_on_network_error=True
            )
        # The SDK adds only PATH, HOME and the like to `env`, so none of our secrets is passed on.
        child = StdioServerParameters(command=config.command, args=config.args, env=config.env)
        return stdio_client(child, stack.enter_context(Path(os.devnull).open("w")))  # noqa: ASYNC230


def _read(file: Path) -> dict[str, Config]:
    try:
        return read_config(file)
    except (OSError, ValueError) as error:
        log.warning("%s has no usable mcpServers: %s", file, error)
        return {}


def _kind(error: BaseException) -> str:
    """Never an error's text, which may quote an address that holds a token."""
    return _kind(error.exceptions[0]) if isinstance(error, ExceptionGroup) else type(error).__name__


def _name(server: str, tool: str) -> str:
    name = f"{server}__{tool}"
    if re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) and "__" not in f"{server}_":
        return name
    mark = sha256(repr((server, tool)).encode()).hexdigest()[:8]
    return f"{re.sub('[^A-Za-z0-9-]', '_', name)[:55]}_{mark}"
