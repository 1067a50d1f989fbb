"""The Slack adapter, through Bolt and the Slack SDK, against the stand-in."""

import asyncio
import json
import logging
import sqlite3
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server
from yarl import URL

from adapters.slack import SlackPlatform, client, platform, previewing, socket_mode
from adapters.slack.diagnosis import diagnose
from adapters.slack.files import may_see_token
from adapters.slack.manifest import manifest
from bot.chat import Attachment, Button, Chat, Delivery, Outgoing, Problem
from bot.settings import load_settings
from tests.standins.slack import APP_TOKEN, BOT, TOKEN, SlackStage, signed
from tests.standins.stage import Seen

SAM, KIM, TEAM = "U7001", "U7002", "C9001"
DIRECT, CHANNEL = Chat("slack", SAM), Chat("slack", TEAM, direct=False)
THREE_PARTS = "\n\n".join(letter * 3000 for letter in "abc")
RULE = Outgoing("No emoji.", "item", (Button("Keep", "k:1"), Button("Edit", "e:1", "No emoji.")))
NOISY = (
    "<!channel> <@U7002> <!subteam^S1> @here https://a.example/x?y=1 b.example "
    "[c](https://c.example) ![](https://d.example/i.png) e&#46;example https\\://f\\.example"
)
both_transports = pytest.mark.parametrize("transport", ["socket", "http"])
over_http = pytest.mark.parametrize("transport", ["http"])


class Host:
    def __init__(self):
        self.stored, self.failures, self.entries = {}, 0, []
        self.idle = asyncio.Event()

    @property
    def events(self):
        return list(self.stored.values())

    def receive(self, *events):
        if self.failures:
            self.failures -= 1
            raise sqlite3.OperationalError("database or disk is full")
        for event in events:
            self.stored.setdefault(event.key, event)

    def menu(self, language):
        return [("help", ""), ("rules", "")]

    def language(self, platform, sender):
        return "zh-Hant" if sender == KIM else "en"

    async def overview(self, platform, sender):
        return self.entries

    async def settled(self, chat):
        await self.idle.wait()


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    monkeypatch.setattr(platform, "FIRST_PAUSE", 0.005)
    monkeypatch.setattr(client, "LAST_CALLS", 0.2)
    monkeypatch.setattr(previewing, "DELAY", 0.005)
    monkeypatch.setattr(previewing, "INTERVAL", 0.002)


@pytest.fixture
def transport():
    return "socket"


@pytest.fixture
async def stage(transport):
    async with SlackStage(transport) as stage:
        yield stage


@pytest.fixture
def settings(stage, tmp_path):
    return lambda **env: load_settings(stage.env() | {"HEEDFUL_HOME": str(tmp_path)} | env)


@pytest.fixture
def host():
    return Host()


@asynccontextmanager
async def running(settings, host):
    slack, app = SlackPlatform(settings), web.Application()
    app.router.add_post("/slack", slack.webhook)
    async with Server(app, port=settings.port if settings.slack_signing_secret else 0):
        task = asyncio.create_task(slack.run(host))
        try:
            yield slack
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
            await slack.close()


@pytest.fixture
async def slack(stage, settings, host):
    async with running(settings(), host) as slack:
        await stage.until(lambda: slack.last_contact)
        yield slack


async def send(slack, *messages, chat=DIRECT, cause=None):
    messages = [Outgoing(m, "reply") if isinstance(m, str) else m for m in messages]
    return await slack.deliver(Delivery(chat, messages, "key", "en", cause))


def texts(stage, chat=SAM):
    return [seen.text for seen in stage.seen(chat)]


def thread(ts):
    return Chat("slack", TEAM, False, ts)


async def asked(stage, host):
    await stage.say(SAM, "hello", group=TEAM)
    return host.events[-1]


async def streamed(stage, preview, text):
    before = len(stage.calls)
    preview(text)
    await stage.until(lambda: any("Stream" in name for name, _ in stage.calls[before:]))


# Receiving.


@both_transports
async def test_a_direct_message_is_answered_in_the_persons_chat(slack, stage, host):
    ts = await stage.say(SAM, "Is 1 < 2 & 3 > 2? &lt; 你好")
    [event] = host.events
    assert (event.chat, event.sender, event.sender_name, event.to) == (DIRECT, SAM, "Sam", "me")
    assert (event.text, event.message_id) == ("Is 1 < 2 & 3 > 2? &lt; 你好", ts)
    [outcome] = await send(slack, "**Yes.**")
    assert stage.seen(SAM) == [Seen(outcome.message_ids[0], "Yes.")]
    assert not stage.requests("conversations.open")


@both_transports
async def test_an_event_is_acknowledged_only_once_it_is_stored(slack, stage, host):
    stage.retry_after, host.failures = 0.05, 2
    await stage.say(SAM, "hello")
    assert [event.text for event in host.events] == ["hello"]


@both_transports
async def test_a_mention_is_one_event_however_it_is_delivered(slack, stage, host):
    ts = await stage.say(SAM, "hello", group=TEAM)
    first = host.stored.copy()
    host.stored.clear()
    await stage.event(stage.messages[TEAM][ts] | {"channel": TEAM, "type": "app_mention"})
    assert host.stored.keys() == first.keys()
    [event] = host.events
    assert (event.chat, event.text, event.to) == (thread(ts), "hello", "me")
    await send(slack, "Hi.", chat=event.chat)
    assert stage.requests("chat.postMessage")[0]["thread_ts"] == ts


@pytest.mark.parametrize(
    ("text", "threaded", "to", "words"),
    [
        ("lunch?", False, "room", "lunch?"),
        ("shorter", True, "thread", "shorter"),
        (f"<@{KIM}> see this", True, "other", f"@{KIM} see this"),
        ("<!here> see this", True, "other", "@here see this"),
        (f"<@{BOT}>: ask <@{KIM}>", True, "me", f"ask @{KIM}"),
        (f"<@{BOT}>", False, "me", ""),
        ("!rules all", False, "me", "/rules all"),
        (f"<@{BOT}> !rules", True, "me", "/rules"),
        (f"<@{BOT}> /heedful rules", True, "me", "/rules"),
        ("!important", False, "room", "!important"),
    ],
)
async def test_who_a_channel_message_is_for(slack, stage, host, text, threaded, to, words):
    parent = await stage.post(KIM, "plans", group=TEAM)
    ts = await stage.post(SAM, text, group=TEAM, thread=parent if threaded else None)
    event = host.events[-1]
    assert (event.to, event.text) == (to, words)
    assert event.chat == thread(parent if threaded else ts if to == "me" else "")


async def test_a_reply_under_heedfuls_post_is_for_it_and_has_its_opening(slack, stage, host):
    opening = "Shall we meet at 2pm? " + "Details. " * 60 + "Room 4."
    [post] = await send(slack, Outgoing(opening, buttons=RULE.buttons), chat=CHANNEL)
    await stage.post(SAM, "make it 3pm", group=TEAM, thread=post.message_ids[0])
    [event] = host.events
    assert (event.to, event.chat) == ("me", thread(post.message_ids[0]))
    assert await slack.thread_opening(event.chat) == opening


async def test_thread_openings(slack, stage):
    ts = await stage.post(KIM, "Q&amp;A in <#C1|general>", group=TEAM)
    assert await slack.thread_opening(thread(ts)) == "Q&A in #general"
    assert await slack.thread_opening(thread("1.000000")) == ""
    assert await slack.thread_opening(DIRECT) == ""


@pytest.mark.parametrize(
    ("markup", "typed"),
    [
        ("<https://a.example/?x=1&amp;y=2>", "https://a.example/?x=1&y=2"),
        ("<http://a.example|a.example> <mailto:s@a.example|s@a.example>", "a.example s@a.example"),
        ("<https://a.example|the plan>", "[the plan](https://a.example)"),
        (":-1::skin-tone-3: :our_logo: `:smile:` 1:100:5", "👎 :our_logo: `:smile:` 1:100:5"),
    ],
)
async def test_markup_arrives_as_it_was_typed(slack, stage, host, markup, typed):
    await stage.post(SAM, markup)
    assert host.events[0].text == typed


async def test_bots_notices_and_unknown_events_are_acknowledged_and_dropped(slack, stage, host):
    await stage.post(KIM, f"<@{BOT}> hi", group=TEAM, bot_id="B2")
    await stage.post(BOT, "my own words", group=TEAM)
    await stage.post(SAM, "has joined", group=TEAM, subtype="channel_join")
    await stage.event({"type": "pin_added", "user": SAM})
    assert host.events == []


async def test_a_shared_message_is_a_quote_or_a_forward(slack, stage, host):
    ts = await stage.say(SAM, "Always use emoji")
    await stage.say(SAM, "why?", quote=ts)
    await stage.say(SAM, "", quote=ts)
    _, quote, forward = host.events
    assert (quote.text, quote.quoted_id, quote.quoted_text) == ("why?", ts, "Always use emoji")
    assert (quote.forwarded, forward.forwarded, forward.text) == (False, True, "Always use emoji")


async def test_names_and_locales_are_looked_up_once_and_never_waited_for(slack, stage, host):
    stage.fail("users.info", "hang")
    await stage.post(SAM, "hello", user_profile={})
    assert host.events[0].sender_name == ""
    await stage.until(lambda: stage.requests("users.info"))
    while not host.events[-1].locale:
        await stage.post(KIM, "你好", name="小美", locale="zh-TW", user_profile={})
    assert (host.events[-1].sender_name, host.events[-1].locale) == ("小美", "zh-TW")
    assert len(stage.requests("users.info")) == 2


@both_transports
async def test_slash_commands(slack, stage, host):
    await stage.command(SAM, "remember R&D is on 3")
    await stage.command(SAM, "", group=TEAM)
    assert [(event.text, event.chat) for event in host.events] == [
        ("/remember R&D is on 3", DIRECT),
        ("/help", CHANNEL),
    ]


async def test_a_command_where_heedful_cannot_answer_is_explained_in_private(slack, stage, host):
    stage.uninvited.add(TEAM)
    await stage.command(SAM, "rules", group=TEAM)
    [outcome] = await send(slack, "Rules", chat=CHANNEL, cause=host.events[0])
    await stage.until(lambda: stage.seen(SAM))
    assert (outcome.status, "/invite" in texts(stage)[0]) == ("refused", True)


@pytest.mark.parametrize("group", [None, TEAM])
async def test_edits_and_deletions_belong_to_their_messages_chat(slack, stage, host, group):
    ts = await stage.say(SAM, "at 2pm", group=group)
    await send(slack, "Noted.", chat=host.events[0].chat)
    await stage.edit(SAM, ts, f"<@{BOT}> at 3pm", group)
    await stage.edit(SAM, ts, f"<@{BOT}> at 3pm", group)  # As when a link preview is added.
    await stage.unsend(SAM, ts, group)
    assert [(e.kind, e.text) for e in host.events[1:]] == [("edit", "at 3pm"), ("unsend", "")]
    assert {(e.chat, e.message_id, e.sender) for e in host.events} == {
        (host.events[0].chat, ts, SAM)
    }


@pytest.mark.parametrize("restarted", [False, True])
async def test_taps_and_reactions_carry_their_messages_thread(stage, settings, host, restarted):
    other = SlackPlatform(settings())
    async with running(settings(), host) as slack:
        cause = await asked(stage, host)
        await send(other if restarted else slack, RULE, chat=cause.chat)
        await other.close()
        [seen] = stage.seen(TEAM)
        await stage.tap(KIM, seen, "Keep", group=TEAM)
        await stage.react(KIM, seen, "-1::skin-tone-2", TEAM)
        await stage.react(KIM, seen, "tada", TEAM)
        await stage.react(KIM, Seen(cause.message_id, ""), "👎", TEAM)
    assert [(e.kind, e.text, e.chat, e.message_id, e.sender) for e in host.events[1:]] == [
        ("tap", "k:1", cause.chat, seen.id, KIM),
        ("reaction", "👎", cause.chat, seen.id, KIM),
    ]
    assert len(stage.requests("reactions.get")) == restarted


async def test_a_post_stays_in_its_channel_when_it_gets_replies(slack, stage, host):
    await send(slack, RULE, chat=CHANNEL)
    [seen] = stage.seen(TEAM)
    await stage.post(KIM, "hm", group=TEAM, thread=seen.id)
    await stage.tap(SAM, seen, "Keep", group=TEAM)
    assert host.events[-1].chat == CHANNEL


@both_transports
async def test_edit_opens_a_form(slack, stage, host):
    await send(slack, RULE)
    [seen] = stage.seen(SAM)
    await stage.tap(SAM, seen, "Edit")
    assert stage.modals[SAM]["blocks"][0]["element"]["initial_value"] == "No emoji."
    assert host.events == []
    await stage.submit(SAM, "No emoji <ever>.")
    [tap] = host.events
    assert (tap.kind, tap.text, tap.typed) == ("tap", "e:1", "No emoji <ever>.")
    assert (tap.chat, tap.message_id) == (DIRECT, seen.id)


async def test_a_form_that_cannot_open_is_a_plain_tap(slack, stage, host):
    await send(slack, RULE, Outgoing("Long", buttons=(Button("Edit", "e:2", "x" * 2001),)))
    stage.fail("views.open", "expired_trigger_id")
    for seen in stage.seen(SAM):
        await stage.tap(SAM, seen, "Edit")
    await stage.until(lambda: len(host.events) == 2)
    assert {(tap.text, tap.typed) for tap in host.events} == {("e:1", ""), ("e:2", "")}


async def test_home_is_refreshed_once_a_tap_has_been_handled(slack, stage, host):
    host.entries = [RULE]
    await stage.open_app(KIM)
    await stage.until(lambda: stage.home(KIM))
    await stage.tap(KIM, stage.home(KIM)[0], "Keep")
    assert (host.events[0].chat, host.events[0].message_id) == (Chat("slack", KIM), "")
    host.entries = []
    host.idle.set()
    await stage.until(lambda: "還沒有內容" in stage.home(KIM)[0].text)
    assert len(stage.requests("views.publish")) == 2


async def test_a_full_home_says_how_much_is_left_out(slack, stage, host):
    host.entries = [RULE] * 80
    await stage.open_app(SAM)
    await stage.until(lambda: stage.home(SAM))
    *rules, note = stage.home(SAM)
    assert (len(rules), note.text[:8]) == (49, "31 more.")


# Connections.


@pytest.mark.parametrize("reason", [None, "refresh_requested"])
async def test_the_socket_reconnects(slack, stage, host, reason):
    [old] = stage.sockets
    stage.fail("apps.connections.open", 503, "drop")
    await stage.disconnect(reason)
    await stage.until(lambda: stage.sockets and old not in stage.sockets)
    await stage.say(SAM, "still there?")
    assert len(host.events) == 1


async def test_a_quiet_socket_still_counts_as_contact(stage, settings, host, monkeypatch):
    monkeypatch.setattr(socket_mode, "HEARTBEAT", 0.3)
    async with running(settings(), host) as slack:
        await stage.until(lambda: slack.last_contact)
        first = slack.last_contact
        await stage.until(lambda: slack.last_contact > first)
        assert len(stage.requests("apps.connections.open")) == 1


@pytest.mark.parametrize(
    ("env", "key"),
    [
        ({"SLACK_BOT_TOKEN": "xoxb-wrong"}, "slack.bad_token"),
        ({"SLACK_BOT_TOKEN": APP_TOKEN}, "slack.bad_token"),
        ({"SLACK_APP_TOKEN": TOKEN}, "slack.bad_app_token"),
        ({"SLACK_APP_TOKEN": ""}, "slack.no_transport"),
    ],
)
async def test_a_bad_credential_is_named_by_run_and_by_doctor(settings, host, env, key):
    slack = SlackPlatform(settings(**env))
    with pytest.raises(Problem) as problem:
        await slack.run(host)
    await slack.close()
    good, line = (await diagnose(settings(**env), "en"))[-1]
    assert (problem.value.key, good) == (key, False)
    assert next(iter(env)) in line


@over_http
async def test_the_webhook_takes_only_fresh_signed_requests(slack, stage):
    body = json.dumps({"type": "url_verification", "challenge": "abc"})

    async def post(headers):
        address = f"http://127.0.0.1:{stage.port}/slack"
        headers |= {"Content-Type": "application/json"}
        async with aiohttp.request("POST", address, data=body, headers=headers) as response:
            return response.status, "abc" in await response.text()

    assert await post(signed(body)) == (200, True)
    for bad in ({}, signed(body, "wrong"), signed(body + " "), signed(body, at=time.time() - 400)):
        assert await post(bad) == (401, False)


@pytest.mark.parametrize(("secret", "status"), [("", 404), ("set", 503)])
async def test_the_webhook_is_shut_without_a_secret_or_a_host(settings, secret, status):
    app = web.Application()
    app.router.add_post("/", SlackPlatform(settings(SLACK_SIGNING_SECRET=secret)).webhook)
    async with (
        Server(app) as server,
        aiohttp.request(
            "POST", server.make_url("/"), data="{}", headers=signed("{}", secret)
        ) as got,
    ):
        assert got.status == status


@both_transports
async def test_doctor_names_a_missing_scope(stage, settings):
    assert [good for good, _ in await diagnose(settings(), "zh-Hans")] == [True, True]
    stage.scopes -= {"im:history", "files:read"}
    [fault] = [line for good, line in await diagnose(settings(), "en") if not good]
    assert "files:read, im:history" in fault
    assert "reinstall" in fault
    stage.fail("auth.test", 503)
    assert "HTTP 503" in (await diagnose(settings(), "en"))[0][1]


async def test_the_log_names_a_missing_scope_and_holds_no_secret(slack, stage, caplog):
    caplog.set_level(logging.DEBUG)
    stage.scopes.remove("chat:write")
    await stage.say(SAM, "private words")
    [outcome] = await send(slack, "private words")
    assert (outcome.status, outcome.why) == ("refused", "missing_scope")
    assert "chat:write" in caplog.text
    assert not any(secret in caplog.text for secret in (TOKEN, APP_TOKEN, "private words"))


def test_the_manifest_fits_either_transport():
    assert json.loads(manifest())["settings"]["socket_mode_enabled"]
    http = manifest("https://bot.example/")
    assert not json.loads(http)["settings"]["socket_mode_enabled"]
    assert http.count('"https://bot.example/slack"') == 3


def test_the_manifest_loads_no_sdk_and_the_platform_no_other():
    code = (
        "import sys, adapters.slack.manifest as m; m.manifest(); print('slack_sdk' in sys.modules);"
        "from adapters.slack import SlackPlatform; print({'telegram', 'linebot'} & {*sys.modules})"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[1])
    assert printed.split() == [b"False", b"set()"]


# Sending.


async def test_an_item_is_updated_in_place_or_sent_anew(slack, stage):
    [sent] = await send(slack, RULE)
    [ts] = sent.message_ids
    stage.fail("chat.update", "drop")
    done = Outgoing("Graduated.", "item", replaces=ts)
    assert [(await send(slack, done))[0].status for _ in range(2)] == ["held", "sent"]
    assert stage.seen(SAM) == [Seen(ts, "Graduated.")]
    stage.messages[stage.channel(SAM)].clear()
    await send(slack, done)
    assert texts(stage) == ["Graduated."]


@pytest.mark.parametrize("fault", ["hang", "drop", "fatal_error", 504])
async def test_a_part_in_doubt_is_not_repeated(stage, settings, monkeypatch, fault):
    monkeypatch.setattr(client, "ANSWER_TIMEOUT", 0.5)
    slack = SlackPlatform(settings())
    stage.fail("chat.postMessage", None, fault)
    [outcome] = await send(slack, THREE_PARTS)
    await slack.close()
    assert (outcome.status, len(outcome.message_ids)) == ("uncertain", 2)
    assert [call["text"][0] for call in stage.requests("chat.postMessage")] == ["a", "b", "c"]


@pytest.mark.parametrize(("fault", "wait"), [(429, 7), (503, 3), ("service_unavailable", 3)])
async def test_what_was_not_sent_is_held_and_resumed(slack, stage, fault, wait):
    stage.fail("chat.postMessage", None, fault)
    first, second = await send(slack, THREE_PARTS, "after")
    assert (first.status, first.sent_parts, first.retry_in) == ("held", 1, wait)
    assert (second.status, second.retry_in) == ("held", wait)
    await send(slack, Outgoing(THREE_PARTS, "reply", sent_parts=1), "after")
    assert [text.strip() for text in texts(stage)] == [*THREE_PARTS.split(), "after"]


async def test_an_outage_holds_everything(tmp_path):
    async with SlackStage() as gone:
        slack = SlackPlatform(load_settings(gone.env() | {"HEEDFUL_HOME": str(tmp_path)}))
    assert [outcome.status for outcome in await send(slack, "a", "b")] == ["held", "held"]
    await slack.close()


async def test_refused_formatting_falls_back_to_plain_text(slack, stage):
    stage.fail("chat.postMessage", "invalid_blocks")
    await send(slack, Outgoing("**a** < [b](https://b.example)", buttons=RULE.buttons[:1]))
    [seen] = stage.seen(SAM)
    assert (seen.text, seen.buttons) == ("a < b (https://b.example)", {"Keep": "k:1"})


async def test_model_text_pings_nobody_and_previews_nothing(slack, stage, host):
    cause = await asked(stage, host)
    async with slack.working(cause, "en") as preview:
        for end in range(1, len(NOISY) + 1):
            if NOISY[end - 1] != " ":
                await streamed(stage, preview, NOISY[:end])
    reply, _ = await send(slack, NOISY, Outgoing(NOISY, "draft"), chat=cause.chat)
    await send(slack, Outgoing(NOISY, replaces=reply.message_ids[0]), chat=cause.chat)
    await stage.until(lambda: stage.requests("chat.delete"))
    assert stage.violations == []
    assert texts(stage, TEAM)[0].startswith("<!channel> <@U7002> <!subteam^S1> @here https://a.")
    assert texts(stage, TEAM)[1:] == [NOISY]


async def test_the_stand_in_notices_pings_and_previews(stage, settings):
    raw = client.Client(settings())
    await raw.chat_postMessage(channel=TEAM, text="<!here> https://a.example")
    await raw.close()
    assert stage.violations == ["notified <!here>", "previewed https://a.example"]
    stage.violations.clear()


# While an answer is written.


async def test_a_quick_answer_costs_one_request(slack, stage, host):
    cause = await asked(stage, host)
    async with slack.working(cause, "en") as preview:
        preview("Hi")
    await send(slack, "Hi.", chat=cause.chat)
    assert [name for name, _ in stage.calls if name[:5] in ("chat.", "react")] == [
        "chat.postMessage"
    ]


@pytest.mark.parametrize("delivered_inside", [False, True])
async def test_the_reply_completes_its_stream(slack, stage, host, delivered_inside):
    cause = await asked(stage, host)
    async with slack.working(cause, "en") as preview:
        await streamed(stage, preview, "One")
        await streamed(stage, preview, "One two")
        if delivered_inside:
            [outcome] = await send(slack, "One, two, three.", chat=cause.chat)
    if not delivered_inside:
        [outcome] = await send(slack, "One, two, three.", chat=cause.chat)
    assert stage.seen(TEAM) == [Seen(outcome.message_ids[0], "One, two, three.")]
    assert stage.requests("chat.appendStream")[0]["markdown_text"] == " two"
    assert not stage.requests("chat.postMessage")


@pytest.mark.parametrize(
    ("method", "fault"),
    [
        ("chat.startStream", "channel_type_not_supported"),
        ("chat.stopStream", 429),
        ("chat.stopStream", "hang"),
        ("chat.update", 503),
    ],
)
async def test_a_failed_stream_still_ends_in_one_whole_reply(
    slack, stage, host, monkeypatch, method, fault
):
    monkeypatch.setattr(previewing, "PATIENCE", 0.1)
    cause = await asked(stage, host)
    stage.fail(method, fault)
    async with slack.working(cause, "en") as preview:
        await streamed(stage, preview, "One")
    [outcome] = await send(slack, "One, two.", chat=cause.chat)
    assert (outcome.status, texts(stage, TEAM)[-1]) == ("sent", "One, two.")
    if fault != "hang":  # That stream is deleted only when its call times out.
        await stage.until(lambda: len(stage.messages[TEAM]) == 2)


@pytest.mark.parametrize("cancelled", [False, True])
async def test_a_stream_that_no_reply_completes_is_deleted(
    slack, stage, host, monkeypatch, cancelled
):
    monkeypatch.setattr(previewing, "UNCLAIMED", 999 if cancelled else 0.01)
    cause = await asked(stage, host)
    with suppress(asyncio.CancelledError):
        async with slack.working(cause, "en") as preview:
            await streamed(stage, preview, "A wrong start")
            if cancelled:
                raise asyncio.CancelledError
    await stage.until(lambda: stage.requests("chat.delete"))
    assert list(stage.messages[TEAM]) == [cause.message_id]


async def test_outside_a_thread_eyes_show_that_an_answer_is_coming(slack, stage, host):
    ts = await stage.say(SAM, "think hard")
    question = stage.messages[stage.channel(SAM)][ts]
    async with slack.working(host.events[0], "en") as preview:
        preview("Well")
        await stage.until(lambda: question.get("reactions") == ["eyes"])
    await stage.until(lambda: question["reactions"] == [])
    assert not stage.requests("chat.startStream")


# Files.


async def test_a_long_draft_is_a_file_in_its_thread(slack, stage, host):
    cause, draft = await asked(stage, host), "報價 *as is* <b>\n" * 400
    stage.fail("files.getUploadURLExternal", "drop")
    tries = [await send(slack, Outgoing(draft, "draft"), chat=cause.chat) for _ in range(2)]
    assert [outcome.status for [outcome] in tries] == ["held", "sent"]
    assert texts(stage, TEAM) == [draft]
    assert stage.requests("files.completeUploadExternal")[0]["thread_ts"] == cause.message_id


async def test_where_files_are_forbidden_a_long_draft_is_text(slack, stage):
    stage.scopes.remove("files:write")
    code = "if a < b && c: print('🙂')\n" * 350
    await send(slack, Outgoing(f"```python\n{code}```", "draft"))
    assert len(texts(stage)) == 3
    assert "".join(texts(stage)) == code.rstrip()


async def test_files_and_voice_clips_are_downloaded(slack, stage, host):
    await stage.send_file(SAM, "a.html", b"<p>Hi</p>", "text/html", caption="read this")
    await stage.send_file(SAM, "clip.m4a", b"sound", "audio/mp4", voice=True)
    [page], [clip] = (event.attachments for event in host.events)
    assert (page.name, page.size, page.voice, clip.voice) == ("a.html", 9, False, True)
    assert [await slack.download(file, 9) for file in (page, clip)] == [b"<p>Hi</p>", b"sound"]


async def test_a_download_stops_at_the_limit_or_a_sign_in_page(slack, stage, host):
    await stage.send_file(SAM, "a.pdf", bytes(2000), "application/pdf")
    [file] = host.events[0].attachments
    for attachment in (file, Attachment(file.ref)):
        with pytest.raises(Problem, match="too_large"):
            await slack.download(attachment, 1999)
    stage.files[file.ref][0]["restricted"] = True
    for attachment in (file, Attachment("F0")):
        with pytest.raises(Problem, match="unavailable"):
            await slack.download(attachment, 2000)


async def test_the_token_is_never_sent_to_another_host(slack, stage, host):
    await stage.send_file(SAM, "a.txt", b"words", "text/plain")
    [file], visits, app = host.events[0].attachments, [], web.Application()
    description = stage.files[file.ref][0]
    own = description["url_private"]

    async def visited(request):
        visits.append(request)
        return web.Response()

    app.router.add_get("/", visited)
    async with Server(app) as other:
        for address in (str(other.make_url("/")), f"{own}?moved_to={other.make_url('/')}", ""):
            description["url_private"] = address
            with pytest.raises(Problem, match="unavailable"):
                await slack.download(file, 100)
    description["url_private"] = f"{own}?moved_to={own}"
    assert (await slack.download(file, 100), visits) == (b"words", [])


def test_only_slacks_own_file_hosts_are_trusted():
    api = URL("https://slack.com/api/")
    assert may_see_token(URL("https://files.slack.com/files-pri/T1-F1/a.pdf"), api)
    lookalikes = ["https://files.slack.com.a.example/", "https://files.slack.com@a.example/"]
    lookalikes += ["http://files.slack.com/", "https://files.slack.com:8443/", "//slack.com/"]
    assert not any(may_see_token(URL(address), api) for address in lookalikes)
