"""One Socket Mode connection.

The SDK's own client retries a spent address or a revoked token for ever, and tells nobody.
"""

import aiohttp
from slack_bolt.async_app import AsyncApp, AsyncBoltRequest

from adapters.slack.client import BAD_TOKEN, Client, Failure, Json, failures
from bot.chat import Problem

HEARTBEAT = 15.0


async def listen(client: Client, app: AsyncApp, app_token: str) -> None:
    """Return when Slack asks for a new connection; raise `Failure` when this one is lost."""
    address = await socket_address(client, app_token)
    with failures():
        async with client.http().ws_connect(address, heartbeat=HEARTBEAT, autoping=False) as socket:
            async for frame in socket:
                if frame.type is aiohttp.WSMsgType.ERROR:
                    break
                client.heard()
                if frame.type is aiohttp.WSMsgType.PING:
                    await socket.pong(frame.data)
                envelope = frame.json() if frame.type is aiohttp.WSMsgType.TEXT else {}
                if envelope.get("reason") in ("warning", "refresh_requested"):
                    return
                if "envelope_id" in envelope:
                    client.background(_handle(app, socket, envelope))
    raise Failure("held", "the connection closed")


async def socket_address(client: Client, app_token: str) -> str:
    try:
        return str((await client.apps_connections_open(app_token=app_token))["url"])
    except Failure as failure:
        if failure.why in BAD_TOKEN or failure.why == "missing_scope":
            raise Problem("slack.bad_app_token") from None
        raise


async def _handle(app: AsyncApp, socket: aiohttp.ClientWebSocketResponse, envelope: Json) -> None:
    request = AsyncBoltRequest(mode="socket_mode", body=envelope["payload"])
    if (await app.async_dispatch(request)).status == 200:
        with failures():
            await socket.send_json({"envelope_id": envelope["envelope_id"]})
