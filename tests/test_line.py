"""The LINE adapter, through line-bot-sdk, against the stand-in."""

import asyncio
import json
import logging
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from uuid import uuid4

import aiohttp
import pytest
import time_machine
from aiohttp import web

from adapters.line import LinePlatform, api
from adapters.line import platform as line
from adapters.line.diagnosis import diagnose, register_webhook
from bot.chat import FETCH, Attachment, Button, Chat, Delivery, Outgoing, Problem
from bot.locales import LANGUAGES
from bot.settings import load_settings
from tests.standins.line import SECRET, TOKEN, TUNNEL, LineStage, departures, free_port, sign

SAM, MEI, TEAM, ROOM = "U" + "1" * 32, "U" + "2" * 32, "C" + "3" * 32, "R" + "4" * 32
DIRECT, GROUP = Chat("line", SAM), Chat("line", TEAM, direct=False)
ANSWER = Outgoing("**Friday** works.", "reply")
RECEIPT = Outgoing("Saved: no emoji.", buttons=(Button("Undo", "u:1"), Button("Edit", "e:1", "No")))
PROMPT = Outgoing("What was off?", "prompt", (Button("Too long", "w:1"), Button("Tone", "w:2")))
REMINDER = Outgoing("Call the bank.")


def digest(size):
    return [Outgoing(f"Rule {n}", "item", (Button("Graduate", f"g:{n}"),)) for n in range(size)]


def drafts(size):
    return [Outgoing(f"Draft {n}", "draft") for n in range(size)]


class Host:
    def __init__(self):
        self.stored, self.failures = {}, 0

    @property
    def events(self):
        return list(self.stored.values())

    def receive(self, *events):
        if self.failures:
            self.failures -= 1
            raise sqlite3.OperationalError("database or disk is full")
        for event in events:
            self.stored.setdefault(event.key, event)


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    for name in ("LOADING_AFTER", "WATCH_EVERY", "RECHECK_AFTER"):
        monkeypatch.setattr(line, name, 0.005)
    monkeypatch.setattr(api, "PREPARING_WAITS", (0, 0))


@pytest.fixture
def clock():
    with time_machine.travel(time.time()) as traveller:
        yield traveller


@pytest.fixture
async def stage():
    async with LineStage() as stage:
        yield stage


@pytest.fixture
def settings(stage, tmp_path):
    return lambda **env: load_settings(stage.env() | {"HEEDFUL_HOME": str(tmp_path)} | env)


@pytest.fixture
def host():
    return Host()


@asynccontextmanager
async def running(settings, host):
    platform = LinePlatform(settings)
    app = web.Application()
    app.router.add_post("/line", platform.webhook)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", settings.port).start()
    task = asyncio.create_task(platform.run(host) if host else asyncio.sleep(0))
    try:
        yield platform
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
        await runner.cleanup()
        await platform.close()


@pytest.fixture
async def platform(settings, host):
    async with running(settings(), host) as platform:
        yield platform


async def send(platform, *messages, chat=DIRECT, cause=None, key=None, urgent=False):
    chat = cause.chat if cause else chat
    return await platform.deliver(
        Delivery(chat, messages, key or str(uuid4()), "en", cause, urgent)
    )


@pytest.fixture
def answer(platform, host):
    return lambda *messages, **more: send(platform, *messages, cause=host.events[-1], **more)


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def texts(stage, chat=SAM):
    return [seen.text for seen in stage.seen(chat)]


async def named(platform):
    await asyncio.gather(*platform._tasks)


# Receiving


async def test_a_message_is_stored_once_however_often_it_comes(stage, platform, host):
    message_id = await stage.say(SAM, "你好 👋")
    await stage.redeliver()
    [event] = host.events
    assert (event.chat, event.sender, event.to) == (DIRECT, SAM, "me")
    assert (event.text, event.message_id) == ("你好 👋", message_id)
    assert platform.last_contact


async def test_what_could_not_be_stored_is_not_acknowledged(stage, platform, host):
    host.failures = 2
    await stage.say(SAM, "keep this")
    assert [event.text for event in host.events] == ["keep this"]


async def test_a_webhook_before_run_is_turned_away(stage, settings):
    async with running(settings(), None):
        assert await stage.knock(b'{"events": []}') == 503


async def test_only_the_signed_bytes_are_accepted(stage, platform, host, caplog):
    body = json.dumps({"events": [stage.message(SAM, text="hi")]}).encode()
    for signature in ("", "é", sign(body, "another secret"), sign(body + b" ")):
        assert await stage.knock(body, signature) == 401
    assert await stage.knock(b"\xff\xfe") == 401
    assert not host.events
    assert caplog.text.count("LINE_CHANNEL_SECRET") == 1
    assert await stage.knock(body) == 200


@pytest.mark.parametrize("body", [b"", b"[]", b"{}", b'{"events": 3}', b'{"events": ['])
async def test_a_body_that_is_no_webhook_is_refused(stage, platform, body):
    assert await stage.knock(body) == 400


async def test_an_odd_event_does_not_cost_its_neighbours(stage, platform, host):
    sparse = stage.message(SAM, text="half \ud83d", mention=None)
    del sparse["webhookEventId"], sparse["message"]["quoteToken"]
    standby = stage.message(SAM, text="not ours") | {"mode": "standby"}
    events = [7, {"type": "message"}, stage.event("novelty", SAM), standby, sparse]
    for _ in range(2):
        assert await stage.knock(json.dumps({"events": events}).encode()) == 200
    assert [event.text for event in host.events] == ["half ?"]


async def test_each_event_goes_by_its_own_source_in_time_order(stage, platform, host):
    places = [(SAM, None), (MEI, None), ("", TEAM), (MEI, ROOM)]
    events = [stage.message(user, group=group, text="hi") for user, group in places]
    for step, event in enumerate(events):
        event["timestamp"] += step
    await stage.post(*reversed(events))
    assert [(each.chat.id, each.chat.direct, each.sender) for each in host.events] == [
        (SAM, True, SAM),
        (MEI, True, MEI),
        (TEAM, False, ""),
        (ROOM, False, MEI),
    ]


def mention(index, length, **more):
    return {"mentionees": [{"type": "user", "index": index, "length": length} | more]}


@pytest.mark.parametrize(
    ("fields", "to", "text"),
    [
        ({"text": "😀 @Heedful hi", "mention": mention(3, 8, isSelf=True)}, "me", "😀 hi"),
        ({"text": "@Heedful /why", "mention": mention(0, 8, isSelf=True)}, "me", "/why"),
        ({"text": "@Mei hi", "mention": mention(0, 4, isSelf=False)}, "other", "@Mei hi"),
        ({"text": "@All hi", "mention": mention(0, 4, type="all")}, "room", "@All hi"),
        ({"text": "@Heedful typed, not picked"}, "room", "@Heedful typed, not picked"),
        ({"text": "／topic\u3000小紅書"}, "me", "/topic 小紅書"),
        ({"text": "/usr/bin is full"}, "room", "/usr/bin is full"),
    ],
)
async def test_who_a_group_message_is_for(stage, platform, host, fields, to, text):
    await stage.post(stage.message(SAM, group=TEAM, **fields))
    assert (host.events[0].to, host.events[0].text) == (to, text)


async def test_a_quote_names_the_id_that_delivery_reported(stage, host, answer):
    await stage.say(SAM, "when?", group=TEAM)
    _, outcome = await answer(ANSWER, Outgoing("Lunch is on Thursday.", "reply"))
    quote = stage.seen(TEAM)[1].id
    await stage.say(MEI, "move this to Friday", group=TEAM, mention=False, quote=quote)
    assert outcome.message_ids == (host.events[-1].quoted_id,)


async def test_stickers_and_places_arrive_as_words(stage, platform, host):
    sticker = {"packageId": "1", "stickerId": "2", "stickerResourceType": "STATIC"}
    await stage.post(
        stage.message(SAM, "sticker", keywords=["Thanks", "bow"], **sticker),
        stage.message(SAM, "sticker", **sticker),
        stage.message(SAM, "location", title="新竹站", latitude=24.8, longitude=120.97),
    )
    words = ["[sticker: Thanks, bow]", "[sticker]", "[location: 新竹站; 24.8, 120.97]"]
    assert [event.text for event in host.events] == words


async def test_edits_and_unsends_name_their_message(stage, platform, host):
    message_id = await stage.say(SAM, "at 3", group=TEAM)
    await stage.edit(SAM, message_id, "at 4", TEAM)
    await stage.unsend(SAM, message_id, TEAM)
    assert [(each.kind, each.text, each.message_id) for each in host.events[1:]] == [
        ("edit", "at 4", message_id),
        ("unsend", "", message_id),
    ]


async def test_only_likely_fragments_wait(stage, platform, host):
    album = {"contentProvider": {"type": "line"}, "imageSet": {"id": "a", "index": 2, "total": 2}}
    await stage.post(stage.message(SAM, "image", **album))
    await stage.send_file(SAM, "a.pdf", b"%PDF", "application/pdf", caption="read it")
    await stage.send_file(SAM, "", b"m4a", "audio/mp4", voice=True)
    await stage.say(SAM, "x" * 4990)
    assert [event.fragment for event in host.events] == [True, True, False, False, True]
    assert host.events[1].attachments[0].media_type == "application/pdf"
    assert host.events[3].attachments[0].voice


async def test_names_are_looked_up_once_and_never_waited_for(stage, platform, host):
    stage.locale = "zh-TW"
    await stage.follow(MEI, "美")
    await stage.say(SAM, "first", group=TEAM)
    await named(platform)
    await stage.say(MEI, "hi")
    await stage.say(SAM, "second", group=TEAM)
    _, mei, sam = host.events
    assert (mei.sender_name, mei.locale) == ("美", "zh-TW")
    assert (sam.sender_name, sam.chat.title) == ("Sam", "Team")
    assert len(stage.requests("profile")) == len(stage.requests("summary")) == 1
    stage.fail("profile", "stall")
    await stage.say(SAM, "still heard")
    assert host.events[-1].text == "still heard"


async def test_a_file_is_fetched_once_it_is_ready(stage, platform, host):
    await stage.send_file(SAM, "", b"voice", "audio/mp4", voice=True)
    stage.fail("content", 202, 202)
    assert await platform.download(host.events[0].attachments[0], 5) == b"voice"


@pytest.mark.parametrize(
    ("attachment", "key", "asked"),
    [
        (Attachment("1", size=2**21), "file.too_large", 0),
        (Attachment("1"), "file.too_large", 1),
        (Attachment("gone"), "file.unavailable", 1),
    ],
)
async def test_a_file_that_cannot_be_had(stage, platform, attachment, key, asked):
    stage.files["1"] = bytes(2**21)
    with pytest.raises(Problem) as problem:
        await platform.download(attachment, 2**20)
    assert (problem.value.key, len(stage.requests("content"))) == (key, asked)


# The one free reply


async def test_answer_receipt_and_prompt_share_one_reply(stage, answer):
    await stage.say(SAM, "redo")
    assert statuses(await answer(ANSWER, RECEIPT, PROMPT)) == ["sent"] * 3
    assert [(seen.text, list(seen.buttons)) for seen in stage.seen(SAM)] == [
        ("Friday works.", []),
        ("Saved: no emoji.", ["Undo", "Edit"]),
        ("What was off?", ["Too long", "Tone"]),
    ]
    [reply] = stage.requests("reply")
    assert "quickReply" in reply["messages"][2]
    assert not stage.requests("push") + stage.requests("quota")


async def test_a_receipts_buttons_outlive_a_prompts(stage, host, answer):
    await stage.say(SAM, "redo")
    await answer(RECEIPT, PROMPT)
    await stage.tap(SAM, stage.seen(SAM)[1], "Tone")
    receipt, prompt = stage.seen(SAM)
    for _ in range(2):
        await stage.tap(SAM, receipt, "Undo")
    assert not prompt.buttons
    assert [each.text for each in host.events if each.kind == "tap"] == ["w:2", "u:1", "u:1"]


async def test_a_prompt_that_is_not_last_keeps_its_buttons(stage, answer):
    await stage.say(SAM, "redo")
    await answer(PROMPT, ANSWER)
    assert list(stage.seen(SAM)[0].buttons) == ["Too long", "Tone"]


async def test_a_group_tap_has_a_sender_only_if_line_names_one(stage, host, answer):
    await stage.say(SAM, "no emoji", group=TEAM)
    await answer(RECEIPT)
    for user in (MEI, ""):
        await stage.tap(user, stage.seen(TEAM)[0], "Undo", group=TEAM)
    assert [(each.kind, each.sender) for each in host.events[1:]] == [("tap", MEI), ("tap", "")]


async def test_a_digest_is_carousels(stage, platform):
    outcomes = await send(platform, Outgoing("This week"), *digest(14))
    [push] = stage.requests("push")
    assert [len(each["contents"]["contents"]) for each in push["messages"][1:]] == [12, 2]
    assert [seen.buttons["Graduate"] for seen in stage.seen(SAM)[1:]] == [
        f"g:{n}" for n in range(14)
    ]
    assert [each.message_ids for each in outcomes] == [(seen.id,) for seen in stage.seen(SAM)]


async def test_the_largest_cards_fit(stage, platform):
    buttons = tuple(Button(f"{'鈕' * 19}{n}", "d" * 64, "字" * 300) for n in range(8))
    assert (
        statuses(await send(platform, *[Outgoing("😀" * 900, "item", buttons)] * 3)) == ["sent"] * 3
    )


async def test_a_draft_is_verbatim_and_alone(stage, answer):
    await stage.say(SAM, "a post")
    notices = [Outgoing(f"Note {n}") for n in range(6)]
    await answer(*notices, Outgoing("# *as is*", "draft"), Outgoing("```sh\nls *\n```", "draft"))
    assert texts(stage) == ["\n\n".join(each.text for each in notices), "# *as is*", "ls *"]


async def test_long_code_is_split_with_nothing_lost(stage, answer):
    code = "\n".join(f"    if a < {n} && b: say('👨‍👩‍👧 *x*')" for n in range(260))
    await stage.say(SAM, "code")
    [outcome] = await answer(Outgoing(f"```\n{code}\n```", "reply"))
    assert "\n".join(texts(stage)) == code
    assert len(outcome.message_ids) == 3


async def test_what_overflows_a_reply_is_fetched_for_free(stage, host, answer):
    text = "\n\n".join(letter * 4000 for letter in "abcdefg")
    await stage.say(SAM, "a book")
    first, receipt = await answer(Outgoing(text, "reply"), RECEIPT)
    assert (first.status, first.sent_parts, first.retry_in) == ("held", 4, None)
    assert receipt.status == "held"
    await stage.tap(SAM, stage.seen(SAM)[-1], "Show the rest")
    assert host.events[-1].text == FETCH
    assert statuses(await answer(Outgoing(text, "reply", sent_parts=4), RECEIPT)) == ["sent"] * 2
    assert "".join(text[0] for text in texts(stage)) == "abcdTefgS"
    assert stage.used == 0


async def test_a_spare_token_carries_the_overflow(stage, answer):
    await stage.send_file(SAM, "a.jpg", b"jpeg", "image/jpeg", caption="seven captions")
    await answer(*drafts(7))
    assert (texts(stage), stage.used) == ([each.text for each in drafts(7)], 0)


async def test_a_stored_token_survives_a_restart(stage, settings, host):
    async with running(settings(), host):
        await stage.say(SAM, "hi")
    async with running(settings(), None) as platform:
        await send(platform, ANSWER, cause=host.events[0])
    assert (texts(stage), stage.used) == (["Friday works."], 0)


# Slow answers


async def test_only_a_slow_answer_in_a_direct_chat_animates(stage, platform, host):
    await stage.say(SAM, "hi")
    await stage.say(SAM, "hi", group=TEAM)
    direct, group = host.events
    async with platform.working(direct, "en") as preview:
        preview("quick")
    async with platform.working(group, "en"):
        await asyncio.sleep(0.05)
        assert not stage.requests("loading")
    async with platform.working(direct, "en"):
        await stage.until(lambda: stage.requests("loading"))
    assert [each["chatId"] for each in stage.requests("loading")] == [SAM]


@pytest.mark.parametrize("group", [None, TEAM])
@pytest.mark.parametrize("tap_early", [False, True])
async def test_a_slow_answer_is_fetched_by_a_button(
    stage, platform, host, answer, clock, group, tap_early
):
    chat = group or SAM
    await stage.say(SAM, "think hard", group=group)
    async with platform.working(host.events[0], "en"):
        clock.shift(51)
        await stage.until(lambda: stage.seen(chat))
        await stage.redeliver()
        clock.shift(39)
        if tap_early:
            await stage.tap(SAM, stage.seen(chat)[0], "Get the answer", group=group)
    if not tap_early:
        [outcome] = await answer(ANSWER)
        assert (outcome.status, outcome.retry_in) == ("held", None)
        await stage.tap(SAM, stage.seen(chat)[0], "Get the answer", group=group)
    assert statuses(await answer(ANSWER)) == ["sent"]
    assert (texts(stage, chat)[1:], stage.used) == (["Friday works."], 0)


async def test_a_reminder_does_not_wait_behind_the_button(stage, answer):
    await stage.say(SAM, "many")
    await answer(*drafts(7))
    assert statuses(await answer(REMINDER, urgent=True)) == ["sent"]
    assert stage.used == 1


@pytest.mark.parametrize(("token_life", "wait", "replies"), [(60, 90, 0), (-1, 0, 1)])
async def test_a_dead_token_falls_back_on_a_push(stage, answer, clock, token_life, wait, replies):
    stage.token_life = token_life
    await stage.say(SAM, "hi")
    clock.shift(wait)
    assert statuses(await answer(ANSWER)) == ["sent"]
    assert (texts(stage), stage.used) == (["Friday works."], 1)
    assert len(stage.requests("reply")) == replies


# The quota


async def test_a_short_quota_holds_the_digest_for_the_next_message(stage, platform, answer):
    stage.used = 200
    for _ in range(2):
        outcomes = await send(platform, *digest(3))
        assert {(each.status, each.retry_in) for each in outcomes} == {("held", None)}
    await stage.say(SAM, "hi")
    long = Outgoing("\n\n".join(letter * 4000 for letter in "abc"), "reply")
    assert statuses(await answer(*digest(3), long)) == ["sent"] * 4
    assert [len(stage.requests(name)) for name in ("reply", "push", "quota")] == [1, 0, 1]


async def test_the_reserve_is_for_reminders(stage, platform):
    stage.used = 158
    chats = [Chat("line", stage.user(n)) for n in range(5)]
    results = await asyncio.gather(*(send(platform, *digest(1), chat=chat) for chat in chats))
    assert sorted(each.status for [each] in results) == ["held"] * 3 + ["sent"] * 2
    assert await platform.may_push(DIRECT)
    assert statuses(await send(platform, REMINDER, urgent=True)) == ["sent"]


@pytest.mark.parametrize("chat", [GROUP, Chat("line", ROOM, direct=False)])
async def test_a_group_costs_a_push_for_each_member(stage, platform, chat):
    stage.used, stage.members = 185, 10
    assert await platform.may_push(chat)
    assert statuses(await send(platform, REMINDER, chat=chat, urgent=True)) == ["sent"]
    assert (await platform.may_push(chat), await platform.may_push(DIRECT)) == (False, True)
    assert statuses(await send(platform, REMINDER, chat=chat, urgent=True)) == ["held"]
    assert len(stage.requests("push")) == 1


async def test_a_quota_spent_elsewhere_is_not_retried_until_it_renews(stage, platform, clock):
    assert await platform.may_push(DIRECT)
    stage.used = 200
    for _ in range(2):
        [outcome] = await send(platform, REMINDER, urgent=True)
        assert (outcome.status, outcome.retry_in) == ("held", None)
    assert len(stage.requests("push")) == 1
    stage.used = 0
    clock.shift(301)
    assert statuses(await send(platform, REMINDER)) == ["sent"]


async def test_an_unlimited_plan_pushes_freely(stage, platform):
    stage.quota, stage.used = None, 10**6
    assert statuses(await send(platform, REMINDER, chat=GROUP)) == ["sent"]


async def test_with_the_quota_unknown_only_a_reminder_is_tried(stage, platform):
    stage.fail("quota", 500, 500, 500)
    assert not await platform.may_push(DIRECT)
    assert statuses(await send(platform, *digest(1))) == ["held"]
    assert statuses(await send(platform, REMINDER, urgent=True)) == ["sent"]


# Faults


@pytest.mark.parametrize("fault", ["hang", "drop", "garble"])
async def test_an_unconfirmed_part_is_not_repeated_and_the_rest_follow(
    stage, platform, answer, monkeypatch, fault
):
    await stage.say(SAM, "hi")
    if fault == "hang":
        monkeypatch.setattr(api, "TIMEOUT", aiohttp.ClientTimeout(total=1))
    stage.fail("reply", fault)
    stage.fail("push", "drop" if fault == "hang" else fault)
    outcomes = await answer(*drafts(12))
    assert statuses(outcomes) == ["uncertain"] * 4 + ["sent"] * 8
    assert [text for text in texts(stage) if "Draft" in text] == [d.text for d in drafts(12)]
    assert all(outcome.message_ids for outcome in outcomes[4:])


async def test_a_push_that_is_never_confirmed_is_uncertain(stage, platform):
    stage.fail("push", "drop", 500)
    assert statuses(await send(platform, REMINDER)) == ["uncertain"]


async def test_the_same_batch_is_never_pushed_twice(stage, platform):
    key = str(uuid4())
    first, again = [await send(platform, *[REMINDER] * 2, key=key) for _ in range(2)]
    assert (first, len(texts(stage))) == (again, 2)


@pytest.mark.parametrize(("faults", "wait"), [((429,), 7), ((500, 503), 7), ((401,), None)])
async def test_a_definite_failure_is_held_and_keeps_its_token(stage, answer, faults, wait):
    await stage.say(SAM, "hi")
    stage.fail("reply", *faults, retry_after=7)
    outcomes = await answer(ANSWER, RECEIPT)
    assert [(each.status, each.retry_in) for each in outcomes] == [("held", wait)] * 2
    assert statuses(await answer(ANSWER, RECEIPT)) == ["sent"] * 2
    assert (len(texts(stage)), stage.used) == (2, 0)


async def test_refused_cards_go_as_text(stage, answer):
    await stage.say(SAM, "hi")
    stage.fail("reply", 400)
    assert statuses(await answer(ANSWER, RECEIPT)) == ["sent"] * 2
    assert [each["type"] for each in stage.requests("reply")[1]["messages"]] == ["text"] * 2
    assert list(stage.seen(SAM)[1].buttons) == ["Undo", "Edit"]


async def test_what_line_will_never_take_is_refused(stage, platform):
    stage.fail("push", 400, 400)
    [outcome] = await send(platform, REMINDER)
    assert (outcome.status, outcome.why) == ("refused", "HTTP 400")


async def test_an_outage_holds_messages_and_shows_no_secret(settings, caplog):
    caplog.set_level(logging.DEBUG)
    settings = settings(LINE_API_URL=f"http://127.0.0.1:{free_port()}")
    platform = LinePlatform(settings)
    [outcome] = await send(platform, REMINDER, urgent=True)
    await platform.close()
    assert (outcome.status, outcome.retry_in, platform.last_contact) == ("held", 5, None)
    [(ok, words)] = await diagnose(settings, "en")
    assert not ok and "no connection" in words
    assert TOKEN not in caplog.text and SECRET not in caplog.text


@pytest.mark.parametrize(
    ("env", "key"),
    [
        ({"LINE_CHANNEL_SECRET": ""}, "line.incomplete"),
        ({"LINE_CHANNEL_ACCESS_TOKEN": "wrong"}, "line.bad_token"),
    ],
)
async def test_bad_credentials_are_named(settings, host, env, key):
    platform = LinePlatform(settings(**env))
    with pytest.raises(Problem) as problem:
        await platform.run(host)
    await platform.close()
    assert problem.value.key == key
    for language in LANGUAGES:
        [(ok, words)] = await diagnose(settings(**env), language)
        assert not ok and next(iter(env)) in words


# Setting up


@pytest.mark.parametrize("address", [TUNNEL, f" {TUNNEL}/ ", f"{TUNNEL}/line"])
async def test_setup_registers_and_tests_the_webhook_without_serve(stage, settings, address):
    lines = await register_webhook(settings(), address, "en")
    assert ([ok for ok, _ in lines], stage.webhook) == ([True, True], f"{TUNNEL}/line")
    assert await stage.knock(b"{}") == 0


async def test_setup_and_doctor_work_beside_serve(stage, settings, platform):
    lines = await register_webhook(settings(), TUNNEL, "en") + await diagnose(settings(), "en")
    assert [ok for ok, _ in lines] == [True] * 5
    assert "200 pushes left" in lines[3][1]


@pytest.mark.parametrize(
    ("address", "env", "active", "hint"),
    [
        ("", {}, True, "HEEDFUL_PUBLIC_URL"),
        ("http://tunnel.example", {}, True, "must be a public https://"),
        ("https://old.example", {}, True, "leads to port"),
        (TUNNEL, {"LINE_CHANNEL_SECRET": "f" * 32}, True, "LINE_CHANNEL_SECRET"),
        (TUNNEL, {}, False, "Use webhook"),
    ],
)
async def test_setup_names_each_fault(stage, settings, address, env, active, hint):
    stage.webhook_active = active
    ok, words = (await register_webhook(settings(**env), address, "en"))[-1]
    assert not ok and hint in words


async def test_a_mistyped_address_leaves_the_webhook_working(stage, settings):
    stage.webhook = f"{TUNNEL}/line"
    [(ok, _)] = await register_webhook(settings(), "https://tunel.example", "en")
    assert not ok and stage.webhook == f"{TUNNEL}/line"
    assert all(ok for ok, _ in await diagnose(settings(), "en"))  # With no `serve`.


async def test_doctor_names_each_fault(stage, settings):
    stage.used, stage.webhook = 199, "https://old.example/line"
    lines = await diagnose(settings(LINE_CHANNEL_SECRET="short", HEEDFUL_PUBLIC_URL=TUNNEL), "en")
    faults = [words for ok, words in lines if not ok]
    for words, hint in zip(faults, ("32 letters", "1 push left", "old.example"), strict=True):
        assert hint in words


async def test_serve_registers_a_changed_address_once_line_is_back(stage, settings, host):
    stage.webhook = "https://old.example/line"
    stage.fail("info", 500, 500)
    async with running(settings(HEEDFUL_PUBLIC_URL=TUNNEL), host):
        await stage.until(lambda: stage.requests("test_webhook"))
    assert stage.webhook == f"{TUNNEL}/line"


def test_no_other_platforms_sdk_is_imported():
    code = "import sys, adapters.line; print({'telegram', 'slack_sdk'} & set(sys.modules))"
    root = Path(__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"set()"


@pytest.mark.skipif(not os.environ.get("HEEDFUL_SPECS"), reason="needs the published description")
def test_the_stand_in_notices_a_misspelt_flex_key():
    body = {"type": "box", "layout": "vertical", "contents": [{"type": "text", "warp": True}]}
    card = {"type": "flex", "altText": "a", "contents": {"type": "bubble", "body": body}}
    request = {"to": SAM, "messages": [card]}
    [fault] = departures("messaging-api", "POST", "/v2/bot/message/push", request)
    assert "warp" in fault
