"""Bolt's listeners. Each only stores, and Slack is acknowledged once it has returned."""

import re
import sqlite3

from msgspec.structs import replace
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.slack.client import Client, Json, sdk_log
from adapters.slack.directory import Directory
from adapters.slack.interacting import FORM, Interactions
from adapters.slack.translating import NAME, Translator
from bot.chat import Host, Incoming

_ANY = re.compile("")


class Listeners:
    def __init__(self, client: Client, directory: Directory, host: Host, me: str) -> None:
        self._client, self._directory, self._host = client, directory, host
        self._translator = Translator(me, {name for name, _ in host.menu("en")}, directory)
        self._interactions = Interactions(client, directory, host)

    async def message(self, event: Json, body: Json) -> None:
        self._store(self._translator.message(event), event.get("user_team") or body["team_id"])

    async def reaction(self, event: Json, body: Json) -> None:
        self._store(await self._translator.reaction(event), body["team_id"])

    async def left(self, event: Json, body: Json) -> None:
        self._host.receive(self._translator.left(event, body["event_id"]))

    async def command(self, ack: AsyncAck, body: Json) -> None:
        self._host.receive(self._translator.command(body))
        await ack()

    async def tap(self, ack: AsyncAck, body: Json) -> None:
        self._interactions.tapped(body)
        await ack()

    async def form(self, ack: AsyncAck, view: Json) -> None:
        self._interactions.submitted(view)
        await ack()

    async def opened(self, event: Json) -> None:
        self._directory.person(event["user"])  # So that their first message has a name and locale.
        if event.get("tab") == "home":
            self._client.background(self._interactions.publish_home(event["user"]))

    async def other(self) -> None:
        """Slack repeats an event that is not acknowledged, and in the end stops sending any."""

    async def failed(self, error: Exception) -> None:
        """Bolt has withheld the acknowledgement. The host reports its own storage."""
        if not isinstance(error, sqlite3.Error):
            sdk_log.error("A Slack event could not be read.", exc_info=error)

    def _store(self, event: Incoming | None, team: str) -> None:
        if event:  # A stream into a channel must name its reader's workspace.
            self._host.receive(replace(event, ticket={"team": team}))


def bolt_app(client: Client, directory: Directory, host: Host, me: AsyncSlackResponse) -> AsyncApp:
    identity = AuthorizeResult.from_auth_test_response(
        auth_test_response=me, bot_token=client.token
    )

    async def authorize() -> AuthorizeResult:
        return identity

    app = AsyncApp(
        name=NAME,
        client=client,
        logger=sdk_log,
        authorize=authorize,
        process_before_response=True,
        request_verification_enabled=False,  # The webhook does it, before anything is parsed.
        attaching_conversation_kwargs_enabled=False,
    )
    listeners = Listeners(client, directory, host, me["user_id"])
    app.event("message")(listeners.message)
    app.event("app_mention")(listeners.message)
    app.event("reaction_added")(listeners.reaction)
    app.event("member_left_channel")(listeners.left)
    app.event("app_home_opened")(listeners.opened)
    app.event(_ANY)(listeners.other)
    app.command(_ANY)(listeners.command)
    app.action(_ANY)(listeners.tap)
    app.view(FORM)(listeners.form)
    app.error(listeners.failed)
    return app
