"""The outside world, as the core sees it. Each part is imported when it is first used."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.chat import Problem, Reader
from bot.outside import Item, Polled, RemoteTool, Result, Section
from bot.settings import Settings

if TYPE_CHECKING:
    from adapters.mcp.client import Servers
    from adapters.pages import Web
    from adapters.projects import GitHub


class World:
    def __init__(self, settings: Settings, reader: Reader) -> None:
        self._settings, self._reader = settings, reader
        self._opened = AsyncExitStack()
        self._servers: Servers | None = None

    async def read_page(self, url: str) -> Item:
        return await self._web.read(await self._web.fetch(url.strip(), {}))

    async def poll(self, address: str, cursor: Mapping[str, str], zone: str) -> Polled:
        address = address.strip()
        if address.lower().startswith(("imap://", "imaps://")):
            from adapters.sources import mail

            return await mail.poll(address, cursor, self._settings)
        if folder := _folder(address):
            from adapters.sources import recordings

            return await recordings.poll(folder, cursor, self._reader)
        from adapters.sources import web

        return await web.poll(address, cursor, zone, self._web)

    async def project_status(self, repository: str) -> list[Section]:
        from adapters.projects import local_status

        folder = _folder(repository)
        return await (local_status(folder) if folder else self._github.status(repository))

    async def open_issue(self, repository: str, title: str, body: str, key: str) -> str:
        if _folder(repository):
            raise Problem("outside.not_github", name=repository)
        return await self._github.open_issue(repository, title, body, key)

    async def closed_issues(self, repository: str) -> set[str]:
        return await self._github.closed_issues(repository)

    async def read_results(self, name: str, data: bytes) -> list[Result]:
        from adapters.sources.worker import isolated
        from adapters.spreadsheets import read_results

        return await isolated(read_results, name, data)

    async def remote_tools(self) -> list[RemoteTool]:
        config = self._settings.home / "mcp.json"
        if not self._servers and config.exists():
            # The SDK takes most of a second to import, and other chats need not wait for it.
            client = await asyncio.to_thread(import_module, "adapters.mcp.client")
            self._servers = self._servers or client.Servers(config)
        return await self._servers.tools() if self._servers else []

    async def call_remote(self, name: str, arguments: Mapping[str, Any]) -> str:
        await self.remote_tools()  # A tap may come after a restart.
        if not self._servers:
            raise Problem("outside.no_tool", name=name)
        return await self._servers.call(name, arguments)

    async def close(self) -> None:
        await self._opened.aclose()
        if self._servers:
            await self._servers.close()

    @cached_property
    def _web(self) -> Web:
        from adapters.pages import Web

        web = Web(self._settings.private_hosts, self._reader)
        self._opened.push_async_callback(web.close)
        return web

    @cached_property
    def _github(self) -> GitHub:
        from adapters.projects import GitHub

        github = GitHub(self._settings.github_api_url, self._settings.github_token)
        self._opened.push_async_callback(github.close)
        return github


def _folder(address: str) -> Path | None:
    path = Path(address).expanduser() if address.startswith("~/") else Path(address)
    return path if path.is_absolute() else None
