"""Buttons, the form that a button may open, and the App Home tab."""

import time

import msgspec
from msgspec.structs import replace

from adapters.slack.blocks import label, render
from adapters.slack.client import Client, Failure, Json
from adapters.slack.directory import Directory, thread_in
from adapters.slack.translating import NAME, chat_in
from bot.chat import Chat, Host, Incoming, Outgoing
from bot.locales import plain, say

FORM = "form"
HOME_BLOCKS = 100


class Interactions:
    def __init__(self, client: Client, directory: Directory, host: Host) -> None:
        self._client, self._directory, self._host = client, directory, host

    def tapped(self, body: Json) -> None:
        action, user, message = body["actions"][0], body["user"]["id"], body.get("message")
        channel = body["container"].get("channel_id", "")
        tap = Incoming(
            key=f"tap:{user}:{action['action_ts']}",
            chat=chat_in(channel, user, thread_in(message)) if message else Chat(NAME, user),
            sender=user,
            at=time.time(),
            kind="tap",
            text=action["action_id"].partition(":")[2],
            message_id=message["ts"] if message else "",
            **self._directory.person(user),
        )
        if action.get("value"):
            self._client.background(self._open_form(body["trigger_id"], tap, action))
        else:
            self._store(tap)

    def submitted(self, view: Json) -> None:
        tap = msgspec.json.decode(view["private_metadata"], type=Incoming)
        typed = view["state"]["values"][FORM][FORM]["value"] or ""
        self._store(replace(tap, at=time.time(), typed=typed))

    async def publish_home(self, user: str) -> None:
        language = self._host.language(NAME, user)
        entries = await self._host.overview(NAME, user)
        view = {"type": "home", "blocks": _home(entries, language)}
        await self._client.views_publish(user_id=user, view=view)

    def _store(self, tap: Incoming) -> None:
        self._host.receive(tap)
        if not tap.message_id:  # It came from the Home tab.
            self._client.background(self._refresh_home(tap))

    async def _refresh_home(self, tap: Incoming) -> None:
        await self._host.settled(tap.chat)
        await self.publish_home(tap.sender)

    async def _open_form(self, trigger: str, tap: Incoming, action: Json) -> None:
        language = self._host.language(NAME, tap.sender)
        try:
            await self._client.views_open(trigger_id=trigger, view=_form(tap, action, language))
        except Failure:
            self._store(tap)  # The core then asks for the words, as where there are no forms.


def _form(tap: Incoming, action: Json, language: str) -> Json:
    box = {"type": "plain_text_input", "action_id": FORM, "multiline": True}
    field = {
        "type": "input",
        "block_id": FORM,
        "label": label(plain(language, "slack.form_field")),
        "element": box | {"initial_value": action["value"]},
    }
    return {
        "type": "modal",
        "callback_id": FORM,
        "private_metadata": msgspec.json.encode(tap).decode(),
        "title": label(action["text"]["text"]),
        "submit": label(plain(language, "slack.form_save")),
        "close": label(plain(language, "slack.form_cancel")),
        "blocks": [field],
    }


def _home(entries: list[Outgoing], language: str) -> list[Json]:
    blocks: list[Json] = []
    for shown, entry in enumerate(entries or [Outgoing(say(language, "slack.home_empty"))]):
        more = _blocks(entry)
        if len(blocks) + len(more) >= HOME_BLOCKS:
            rest = say(language, "slack.home_more", count=len(entries) - shown)
            return blocks + _blocks(Outgoing(rest))
        blocks += more
    return blocks


def _blocks(entry: Outgoing) -> list[Json]:
    return [block for part in render(entry) for block in part.blocks()]
