import asyncio
import json
import os
import re
import signal
import socket
import sys

import pytest
import uvicorn

from adapters.mcp import client
from adapters.mcp.config import read_config
from tests.standins import mcp_server
from tests.standins.outside import open_world, refused

LIBRARY = {"command": sys.executable, "args": [mcp_server.__file__]}


def configure(home, **servers):
    (home / "mcp.json").write_text(json.dumps({"mcpServers": servers}), "utf-8-sig")


async def test_a_child_server(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(client, "FIRST_WAIT", 60)
    monkeypatch.setattr(client, "RETRY_SECONDS", 0.2)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret")
    library = LIBRARY | {"env": {"SHELF": "top"}}
    missing = {"command": str(tmp_path / "missing")}
    configure(tmp_path, missing=missing, library=library, off=LIBRARY | {"disabled": True})
    async with open_world(tmp_path) as world:
        assert await world.call_remote("library__shelve", {"title": "紅樓夢"}) == "Shelved 紅樓夢"
        tools = [(tool.name, tool.read_only, tool.in_groups) for tool in await world.remote_tools()]
        assert tools == [("library__shelf", True, False), ("library__shelve", False, False)]
        shelf = json.loads(await world.call_remote("library__shelf", {}))
        assert shelf["books"] == ["紅樓夢"]
        assert {"SHELF", "ANTHROPIC_API_KEY"} & set(shelf["environment"]) == {"SHELF"}
        with refused("outside.tool_failed") as caught:
            await world.call_remote("library__shelve", {"title": "紅樓夢"})
        assert "already shelved" in caught.value.values["why"]
        with refused("outside.no_tool"):
            await world.call_remote("library__burn", {})

        os.kill(shelf["pid"], signal.SIGKILL)
        with refused("outside.tool_silent"):
            await world.call_remote("library__shelf", {})
        while not await world.remote_tools():  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        restarted = json.loads(await world.call_remote("library__shelf", {}))
    assert caplog.text.count("MCP server missing") == 1
    with pytest.raises(ProcessLookupError):
        os.kill(restarted["pid"], 0)


async def test_a_server_over_http(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 60)
    app, tokens = mcp_server.server.streamable_http_app(), set()

    async def watched(scope, receive, send):
        if scope["type"] == "http":
            tokens.add(dict(scope["headers"]).get(b"authorization"))
        await app(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(watched, log_config=None))
        serving = asyncio.create_task(server.serve([listener]))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        remote = {"type": "http", "url": url, "headers": {"Authorization": "Bearer t"}}
        configure(tmp_path, **{"書房 " * 30: remote | {"groups": True}})
        async with open_world(tmp_path) as world:
            read, write = await world.remote_tools()
            assert re.fullmatch("[A-Za-z0-9_-]{1,64}", write.name)
            assert (write.name != read.name, write.in_groups) == (True, True)
            assert write.schema["required"] == ["title"]
            assert await world.call_remote(write.name, {"title": "Emma"}) == "Shelved Emma"
            server.should_exit = True
            await serving
            with refused("outside.tool_silent"):
                await world.call_remote(read.name, {})
    assert tokens == {b"Bearer t"}


async def test_a_silent_server_holds_up_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.1)
    configure(tmp_path, mute={"command": sys.executable, "args": ["-c", "open(0).read()"]})
    async with open_world(tmp_path) as world:
        assert await world.remote_tools() == await world.remote_tools() == []


@pytest.mark.parametrize("text", ["{", "[]", "{}", '{"mcpServers": {"a": {"args": "b"}}}'])
async def test_a_bad_file_is_logged_once(tmp_path, caplog, text):
    (tmp_path / "mcp.json").write_text(text)
    async with open_world(tmp_path) as world:
        assert await world.remote_tools() == await world.remote_tools() == []
    assert caplog.text.count("mcp.json") == 1


@pytest.mark.parametrize(
    ("whole", "named"),
    [({"servers": {}}, "mcpServers"), ({"mcpServers": {"shelf": {"args": "-v"}}}, "shelf.*args")],
)
def test_a_mistake_in_the_file_is_named(tmp_path, whole, named):
    (path := tmp_path / "mcp.json").write_text(json.dumps(whole))
    with pytest.raises(ValueError, match=named):
        read_config(path)
