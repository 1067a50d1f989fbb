"""One llama-server for each home. Whoever holds the lock runs it; the others stand by."""

import asyncio
import os
import secrets
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import msgspec
from filelock import FileLock, Timeout

from adapters.local_model import keeper
from adapters.local_model.cache import MODELS, Installed, Kind
from bot.chat import Problem
from bot.endpoint import Endpoint
from bot.settings import is_secret

START_SECONDS = 300
_LOOPBACK = "127.0.0.1"


class Record(msgspec.Struct, frozen=True):
    """What another process needs in order to use the server."""

    kind: Kind
    port: int
    key: str

    @property
    def endpoint(self) -> Endpoint:
        name = MODELS[self.kind].name
        return Endpoint(f"http://{_LOOPBACK}:{self.port}", self.key, name, name, self.kind)


def running(home: Path) -> Kind | None:
    """Which model another process is serving for this home."""
    server = _Server(home)
    try:
        with server.lock:
            return None
    except Timeout:
        return record.kind if (record := server.read()) else None


@asynccontextmanager
async def shared(home: Path, installed: Installed) -> AsyncIterator[Endpoint]:
    server = _Server(home)
    hosting = asyncio.create_task(server.host(installed))
    try:
        yield await server.ready(hosting)
    finally:
        hosting.cancel()
        await asyncio.gather(hosting, return_exceptions=True)


class _Server:
    def __init__(self, home: Path) -> None:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = home / "local-model"
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.lock = FileLock(self.folder / "lock", blocking=False)
        self.log = self.folder / "server.log"
        self.in_use: Record | None = None

    def read(self) -> Record | None:
        try:
            return msgspec.json.decode((self.folder / "server.json").read_bytes(), type=Record)
        except FileNotFoundError, msgspec.DecodeError:
            return None

    async def host(self, installed: Installed) -> None:
        """Run the server whenever nobody else does: after its host left, or after a crash."""
        while True:
            try:
                with self.lock:
                    await self._run(installed.program, self._publish(installed.kind))
                if not self.in_use:
                    raise Problem("local.stopped", log=self.log)
            except Timeout:
                pass
            await asyncio.sleep(0.5)

    async def ready(self, hosting: asyncio.Task[None]) -> Endpoint:
        try:
            async with asyncio.timeout(START_SECONDS), aiohttp.ClientSession() as session:
                while not (await asyncio.wait([hosting], timeout=0.05))[0]:
                    if (record := self.read()) and await _answers(session, record.endpoint):
                        self.in_use = record
                        return record.endpoint
        except TimeoutError:
            raise Problem("local.slow", seconds=START_SECONDS, log=self.log) from None
        raise hosting.exception() or asyncio.CancelledError

    def _publish(self, kind: Kind) -> Record:
        """Keep the last address if it is free, since another process may still be using it."""
        last = self.read()
        if last and _free_port(last.port):
            record = Record(kind, last.port, last.key)
        else:
            record = Record(kind, _free_port(0), secrets.token_urlsafe())
        record = self.in_use or record
        (self.folder / "server.json").touch(mode=0o600)
        (self.folder / "server.json").write_bytes(msgspec.json.encode(record))
        return record

    async def _run(self, program: str, record: Record) -> None:
        command = [sys.executable, "-I", "-S", keeper.__file__, program]
        command += ["--model", str(MODELS[record.kind].path)]
        command += ["--host", _LOOPBACK, "--port", str(record.port)]
        with self.log.open("wb") as log:
            child = await asyncio.create_subprocess_exec(
                *command,
                stdin=asyncio.subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=_environment(record),
                start_new_session=True,  # Ctrl-C in the terminal stops a reply, not the model.
            )
        assert child.stdin
        try:
            await child.wait()
        finally:
            child.stdin.close()
            await child.wait()


def _environment(record: Record) -> dict[str, str]:
    """Options as variables, so that users can override them and `ps` does not show the key."""
    defaults = {
        "LLAMA_ARG_CTX_SIZE": str(MODELS[record.kind].context),
        "LLAMA_ARG_CACHE_RAM": "1024",
        "LLAMA_ARG_JINJA": "1",
        "LLAMA_ARG_REASONING": "off",
        "LLAMA_ARG_UI": "0",
        "LLAMA_ARG_ENDPOINT_SLOTS": "0",
    }
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not (is_secret(name.lower()) or name.startswith("ANTHROPIC_"))
    }
    return {**defaults, **inherited, "LLAMA_API_KEY": record.key}


def _free_port(wanted: int) -> int:
    """That port, or any for 0. The answer is 0 when it is taken."""
    try:
        with socket.create_server((_LOOPBACK, wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        return 0


async def _answers(session: aiohttp.ClientSession, endpoint: Endpoint) -> bool:
    try:
        async with session.get(f"{endpoint.base_url}/health") as response:
            return response.ok
    except aiohttp.ClientError:
        return False
