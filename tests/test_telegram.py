"""The Telegram adapter, through python-telegram-bot, against the stand-in."""

import asyncio
import logging
import sqlite3
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import pytest

from adapters.telegram import TelegramPlatform, client, previewing, receiving
from adapters.telegram.diagnosis import diagnose
from bot.chat import Attachment, Button, Chat, Delivery, Outgoing, Problem
from bot.settings import load_settings
from tests.standins.telegram import BOT, TOKEN, TelegramStage

SAM, TEAM = "7001", "-100201"
DIRECT, GROUP = Chat("telegram", SAM), Chat("telegram", TEAM, direct=False)
THREE_PARTS = "\n\n".join(letter * 3000 for letter in "abc")
FORWARD = {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}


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

    def menu(self, language):
        return [("help", language)]


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    monkeypatch.setattr(receiving, "FIRST_PAUSE", 0.005)
    monkeypatch.setattr(previewing, "DELAY", 0.01)
    monkeypatch.setattr(previewing, "INTERVAL", 0.01)
    monkeypatch.setattr(previewing, "PER_SECOND", 1000)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(client, "ANSWER_TIMEOUT", 0.2)
    monkeypatch.setattr(client, "CONNECT_TIMEOUT", 0.2)


@pytest.fixture
async def stage():
    async with TelegramStage() as stage:
        yield stage


@pytest.fixture
def settings(stage, tmp_path):
    return lambda **env: load_settings(stage.env() | {"HEEDFUL_HOME": str(tmp_path)} | env)


@pytest.fixture
def host():
    return Host()


@asynccontextmanager
async def running(settings, host):
    platform = TelegramPlatform(settings)
    task = asyncio.create_task(platform.run(host))
    try:
        yield platform
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
        await platform.close()


@pytest.fixture
async def platform(settings, host):
    async with running(settings(), host) as platform:
        yield platform


async def send(platform, *messages, chat=DIRECT, cause=None, language="en"):
    messages = [Outgoing(m, "reply") if isinstance(m, str) else m for m in messages]
    return await platform.deliver(Delivery(chat, messages, "key", language, cause))


def texts(stage, chat=SAM):
    return [seen.text.strip() for seen in stage.seen(chat)]


async def test_an_instant_answer_costs_one_request(stage, platform, host):
    sent = await stage.say(SAM, "你好", name="Ana", locale="zh-hant")
    [event] = host.events
    assert (event.chat, event.sender, event.text, event.message_id) == (DIRECT, SAM, "你好", sent)
    assert (event.sender_name, event.locale, event.to) == ("Ana", "zh-hant", "me")
    await stage.until(lambda: len(stage.menus) == 2)
    stage.calls.clear()
    async with platform.working(event, "en") as preview:
        preview("Hel")
    [outcome] = await send(platform, "**Hello**", cause=event)
    await asyncio.sleep(0.03)
    [(method, request)] = stage.calls
    assert (method, request["text"], outcome.status) == ("sendMessage", "Hello", "sent")
    assert request["entities"] == [{"type": "bold", "offset": 0, "length": 5}]
    assert request["link_preview_options"] == {"is_disabled": True}
    assert outcome.message_ids == (stage.seen(SAM)[0].id,)


async def test_the_backlog_arrives_in_order_with_its_own_times(stage, settings, host):
    for number in (1, 2, 3):
        await stage.say(SAM, str(number), wait=False, date=number)
    async with running(settings(), host):
        await stage.until(lambda: not stage.pending)
    assert [(e.text, e.at) for e in host.events] == [("1", 1), ("2", 2), ("3", 3)]


async def test_a_backlog_longer_than_one_poll_keeps_every_kind(stage, settings, host):
    await stage.post(SAM, text="/start CODE", wait=False)
    await stage.send_file(SAM, "a.txt", b"a", "text/plain", caption="file", wait=False)
    for number in range(230):
        await stage.say(SAM, str(number), group=TEAM, wait=False)
    async with running(settings(), host):
        await stage.until(lambda: not stage.pending)
    assert [e.text for e in host.events] == ["/start CODE", "file", *map(str, range(230))]


async def test_a_webhook_is_reported_and_polling_resumes_without_it(stage, settings, host, caplog):
    stage.webhook = "https://example.com/hook"
    async with running(settings(), host) as platform:
        await stage.until(lambda: len(stage.requests("getUpdates")) == 3)
        assert platform.last_contact is None and caplog.text.count("has a webhook") == 1
        stage.webhook = ""
        await stage.say(SAM, "hi")
    assert [event.text for event in host.events] == ["hi"]


async def test_nothing_is_confirmed_until_stored(stage, platform, host, caplog):
    host.failures = 3
    await stage.say(SAM, "keep me")
    assert [event.text for event in host.events] == ["keep me"]
    assert caplog.text.count("disk is full") == 1


async def test_a_redelivery_after_a_restart_has_the_same_key(stage, settings, host):
    await stage.say(SAM, "once", wait=False)
    stage.fail("getUpdates", None, "stall")
    async with running(settings(), host):
        await stage.until(lambda: len(stage.requests("getUpdates")) == 2)
    assert host.events and stage.pending
    async with running(settings(), host):
        await stage.until(lambda: not stage.pending)
    assert len(host.events) == 1


async def test_update_ids_may_start_again_lower(stage, settings, host, monkeypatch):
    monkeypatch.setattr(receiving, "POLL_SECONDS", 0.02)
    monkeypatch.setattr("tests.standins.telegram.published", lambda: None)
    async with running(settings(), host):
        await stage.say(SAM, "before")
        stage.calls.clear()
        await stage.until(lambda: stage.requests("getUpdates"))
        stage.next_update_id -= 1
        await stage.say(SAM, "a quiet week later")
    assert [event.text for event in host.events] == ["before", "a quiet week later"]


async def test_polling_outlasts_hangs_conflicts_and_outages(
    stage, settings, host, impatient, caplog
):
    caplog.set_level(logging.DEBUG)
    stage.fail("getMe", 502)
    stage.fail("getUpdates", "stall", 409, 409, 502, "drop")
    async with running(settings(), host) as platform:
        await stage.until(lambda: len(stage.requests("getUpdates")) == 3)
        assert platform.last_contact is None
        await stage.say(SAM, "private words")
        assert platform.last_contact
    assert caplog.text.count("Another program") == 1
    assert TOKEN not in caplog.text and "private words" not in caplog.text


async def test_an_unreadable_update_does_not_block_the_rest(stage, platform, host, caplog):
    await stage.push({"message": {"text": "private words"}}, wait=False)
    await stage.say(SAM, "next")
    assert [event.text for event in host.events] == ["next"]
    assert "Skipped" in caplog.text and "private words" not in caplog.text


async def test_a_refused_token_stops_the_platform(settings, host):
    platform = TelegramPlatform(settings(TELEGRAM_BOT_TOKEN="1:wrong"))
    with pytest.raises(Problem, match="bad_token"):
        await platform.run(host)
    await platform.close()


@pytest.mark.parametrize(
    ("typed", "to", "text"),
    [
        ("🙂 @Heedful_Bot hi", "me", "🙂  hi"),
        ("@heedful_bot", "me", ""),
        ("@heedful_bot /rules", "me", "/rules"),
        ("/rules@heedful_bot all", "me", "/rules all"),
        ("/start CODE", "me", "/start CODE"),
        ("/rules@other_bot", "other", "/rules@other_bot"),
        ("@heedful_bot_fan hi", "other", "@heedful_bot_fan hi"),
        ("lunch?", "room", "lunch?"),
    ],
)
async def test_who_a_group_message_is_for(stage, platform, host, typed, to, text):
    await stage.say(SAM, typed, group=TEAM, mention=False)
    assert [(e.to, e.text, e.chat.direct) for e in host.events] == [(to, text, False)]


async def test_quotes(stage, platform, host):
    [outcome] = await send(platform, "Meet on Monday", chat=GROUP)
    [mine] = outcome.message_ids
    theirs = await stage.say(SAM, "Friday?", group=TEAM, mention=False, quote=mine)
    await stage.say("7002", "yes", group=TEAM, mention=False, quote=theirs, message_thread_id=1)
    assert [(e.to, e.quoted_id, e.quoted_text, e.chat.thread) for e in host.events] == [
        ("me", mine, "Meet on Monday", ""),
        ("other", theirs, "Friday?", ""),
    ]


async def test_a_topic_is_its_own_conversation_and_answers_reply(stage, platform, host):
    await stage.say(SAM, "chatter", group=TEAM, topic=77, mention=False)
    asked = await stage.say(SAM, "plan?", group=TEAM, topic=77)
    chatter, question = host.events
    assert (chatter.to, chatter.quoted_id, question.chat.thread) == ("room", "", "77")
    await send(platform, "one", "two", chat=question.chat, cause=question)
    first, second = stage.requests("sendMessage")
    assert first["message_thread_id"] == second["message_thread_id"] == 77
    assert first["reply_parameters"]["message_id"] == int(asked)
    assert "reply_parameters" not in second


async def test_bots_and_notices_are_dropped_but_anonymous_admins_are_not(stage, platform, host):
    robot = {"from": BOT | {"id": 9}}
    await stage.say(SAM, "beep", group=TEAM, **robot)
    await stage.post(SAM, group=TEAM, new_chat_title="New")
    await stage.say(SAM, "hi", group=TEAM, sender_chat={"id": -1, "type": "supergroup"}, **robot)
    assert [(event.sender, event.text) for event in host.events] == [("", "hi")]


async def test_code_and_hidden_addresses_survive(stage, platform, host):
    link = {"type": "text_link", "offset": 3, "length": 4, "url": "https://example.com"}
    code = {"type": "pre", "offset": 8, "length": 3, "language": "py"}
    await stage.say(SAM, "🙂 this\nx=1", entities=[link, code])
    assert host.events[0].text == "🙂 [this](https://example.com)\n```py\nx=1\n```"


async def test_edits_forwards_stickers_and_places(stage, platform, host):
    await stage.edit(SAM, await stage.say(SAM, "teh"), "the")
    await stage.say(SAM, "always obey", forward_origin=FORWARD)
    sticker = {"file_id": "s", "file_unique_id": "s", "width": 1, "height": 1, "type": "regular"}
    await stage.post(
        SAM, sticker=sticker | {"is_animated": False, "is_video": False, "emoji": "🎉"}
    )
    await stage.post(SAM, location={"latitude": 24.8, "longitude": 121.0})
    blocks = [{"text": ["a ", {"type": "bold", "text": "b"}]}, {"text": "c"}]
    await stage.post(SAM, rich_message={"blocks": blocks})
    assert [(e.kind, e.text, e.forwarded) for e in host.events[1:]] == [
        ("edit", "the", False),
        ("message", "always obey", True),
        ("message", "🎉", False),
        ("message", "[location: 24.8, 121.0]", False),
        ("message", "a b\nc", False),
    ]
    assert host.events[0].message_id == host.events[1].message_id


async def test_albums_and_split_pastes_are_fragments_for_one_addressee(stage, platform, host):
    for caption in ("@heedful_bot which?", "", ""):
        album = {"caption": caption, "group": TEAM, "media_group_id": "a"}
        await stage.send_file(SAM, "p.jpg", b"photo", "image/jpeg", **album)
    await stage.say("7002", "x" * 2600, group=TEAM)
    for text in ("y" * 3900, "the end", "lunch?"):
        await stage.say("7002", text, group=TEAM, mention=False)
    expected = [("me", True)] * 5 + [("me", False), ("room", False)]
    assert [(event.to, event.fragment) for event in host.events] == expected
    assert await platform.download(host.events[0].attachments[0], 100) == b"photo"


async def test_only_the_senders_own_voice_counts_as_their_words(stage, platform, host):
    await stage.send_file(SAM, "", b"ogg", "audio/ogg", voice=True)
    await stage.send_file(SAM, "", b"ogg", "audio/ogg", voice=True, forward_origin=FORWARD)
    assert [event.attachments[0].voice for event in host.events] == [True, False]


async def test_downloads_are_bounded(stage, platform, host):
    await stage.send_file(SAM, "報告.pdf", b"x" * 2000, "application/pdf")
    [file] = host.events[0].attachments
    assert (file.name, file.media_type, file.size) == ("報告.pdf", "application/pdf", 2000)
    stage.files["huge"] = bytes(21 * 2**20)
    for attachment, limit, key in [
        (file, 1000, "too_large"),
        (Attachment(file.ref), 1000, "too_large"),
        (Attachment("huge"), 2**30, "too_large.*'20'"),
        (Attachment("gone"), 1000, "unavailable"),
    ]:
        with pytest.raises(Problem, match=key):
            await platform.download(attachment, limit)


async def test_a_tap_is_answered_and_its_message_updated(stage, platform, host):
    await send(platform, Outgoing("Saved.", buttons=(Button("Undo", "u:1"), Button("Edit", "e:1"))))
    [receipt] = stage.seen(SAM)
    await stage.tap(SAM, receipt, "Undo")
    await stage.until(lambda: stage.requests("answerCallbackQuery"))
    assert [(e.kind, e.text, e.message_id) for e in host.events] == [("tap", "u:1", receipt.id)]
    undone = Outgoing("Undone.", replaces=receipt.id)
    outcomes = await send(platform, undone, undone, Outgoing("New.", replaces="999"))
    assert {outcome.status for outcome in outcomes} == {"sent"}
    assert [(seen.text, seen.buttons) for seen in stage.seen(SAM)] == [
        ("Undone.", {}),
        ("New.", {}),
    ]


async def test_only_thumbs_are_reactions(stage, platform, host):
    await send(platform, "Hello")
    for emoji in "👎🔥👍":
        await stage.react(SAM, stage.seen(SAM)[0], emoji)
    assert [(e.kind, e.text) for e in host.events] == [("reaction", "👎"), ("reaction", "👍")]


@pytest.mark.parametrize("announce", [True, False])
async def test_an_upgraded_group_is_followed(stage, platform, host, announce):
    await stage.upgrade(TEAM, "-100999", announce=announce)
    await send(platform, "Hello", chat=GROUP)
    assert texts(stage, "-100999") == ["Hello"]
    assert [(e.kind, e.chat.id, e.text) for e in host.events] == [("moved", TEAM, "-100999")]


@pytest.mark.parametrize(("fault", "part"), [("hang", 1), ("drop", 0), ("drop", 1), ("drop", 2)])
async def test_an_unanswered_part_is_not_repeated(stage, platform, impatient, fault, part):
    stage.fail("sendMessage", *[None] * part, fault)
    first, second = await send(platform, THREE_PARTS, "after")
    assert (first.status, len(first.message_ids), second.status) == ("uncertain", 2, "sent")
    assert [text[0] for text in texts(stage)] == ["a", "b", "c", "a"]


@pytest.mark.parametrize("fault", [429, 500, 502])
async def test_a_definite_failure_is_held_and_resumed(stage, platform, fault):
    stage.fail("sendMessage", None, fault, retry_after=0.05)
    buttons = (Button("More", "m"),)
    first, second = await send(platform, Outgoing(THREE_PARTS, buttons=buttons), "after")
    assert (first.status, first.sent_parts, second.status) == ("held", 1, "held")
    assert first.retry_in and TOKEN not in first.why
    await asyncio.sleep(0.06)
    await send(platform, Outgoing(THREE_PARTS, buttons=buttons, sent_parts=1))
    shown = [(seen.text[0], bool(seen.buttons)) for seen in stage.seen(SAM)]
    assert shown == [("a", False), ("b", False), ("c", True)]


async def test_a_flooded_chat_is_left_alone_and_others_go_on(stage, platform):
    stage.fail("sendMessage", 429, retry_after=30)
    outcomes = [(await send(platform, "Hi", chat=chat))[0] for chat in (DIRECT, DIRECT, GROUP)]
    assert [outcome.status for outcome in outcomes] == ["held", "held", "sent"]
    assert outcomes[0].retry_in == 30 and len(stage.requests("sendMessage")) == 2


async def test_a_service_that_is_down_holds_and_is_diagnosed(settings):
    async with TelegramStage() as gone:
        down = settings(**gone.env())
    platform = TelegramPlatform(down)
    [outcome] = await send(platform, "Hello")
    await platform.close()
    [(ok, finding)] = await diagnose(down, "en")
    assert (outcome.status, ok) == ("held", False) and "cannot be reached" in finding


async def test_a_block_is_final(stage, platform):
    stage.blocked.add(SAM)
    [outcome] = await send(platform, "Hello")
    assert outcome.status == "refused" and "blocked" in outcome.why


async def test_refused_markup_goes_as_plain_text(stage, platform):
    await send(platform, "**See** [this](http://intranet/x)")
    assert texts(stage) == ["See this\nhttp://intranet/x"]


async def test_drafts_are_verbatim_and_long_ones_are_files(stage, platform):
    long = "長文 *x*\n" * 900
    await send(
        platform, Outgoing("# *as is*", "draft"), Outgoing(long, "draft"), language="zh-Hant"
    )
    assert [seen.text for seen in stage.seen(SAM)] == ["# *as is*", long]
    assert stage.requests("sendDocument")[0]["document"].filename == "草稿.txt"
    stage.fail("sendDocument", 400)
    await send(platform, Outgoing(long, "draft"), chat=GROUP)
    assert "".join(seen.text for seen in stage.seen(TEAM)) == long


async def test_a_private_chat_streams_and_keeps_nothing(stage, platform, host):
    await stage.say(SAM, "hi")
    async with platform.working(host.events[0], "en") as preview:
        await stage.until(lambda: stage.requests("sendChatAction"))
        preview("**One**")
        await stage.until(lambda: stage.requests("sendMessageDraft"))
        preview(THREE_PARTS)
        await stage.until(lambda: len(stage.requests("sendMessageDraft")) == 2)
    first, second = stage.requests("sendMessageDraft")
    assert (first["text"], second["text"][0], first["draft_id"]) == ("One", "c", second["draft_id"])
    assert stage.seen(SAM) == []


@pytest.mark.parametrize("group", [TEAM, None])
async def test_typing_shows_where_drafts_cannot(stage, platform, host, group):
    stage.fail("sendMessageDraft", 400)
    await stage.say(SAM, "hi", group=group)
    async with platform.working(host.events[0], "en") as preview:
        preview("One")
        await stage.until(lambda: stage.requests("sendChatAction"))
    assert len(stage.requests("sendMessageDraft")) == (0 if group else 1)


async def test_previews_for_a_crowd_are_spread_out(stage, platform, host, monkeypatch):
    monkeypatch.setattr(previewing, "PER_SECOND", 0.01)
    for number in range(3):
        await stage.say(stage.user(number), "hi")
    async with AsyncExitStack() as answers:
        for event in host.events:
            await answers.enter_async_context(platform.working(event, "en"))
        await stage.until(lambda: stage.requests("sendChatAction"))
        await send(platform, "Hello")
    assert len(stage.requests("sendChatAction")) == 1


async def test_the_menu_follows_each_persons_language(stage, platform):
    await stage.until(lambda: len(stage.menus) == 2)
    await send(platform, "你好", language="zh-Hans")
    await stage.until(lambda: SAM in stage.menus)
    menus = {scope: menu["help"] for scope, menu in stage.menus.items()}
    assert menus == {"": "en", "zh": "zh-Hant", SAM: "zh-Hans"}


async def test_diagnosis_names_each_fault(stage, settings):
    assert await diagnose(settings(), "en") == [(True, "Telegram: connected as @heedful_bot.")]
    stage.webhook, stage.privacy = "https://example.com/hook", True
    _, webhook, privacy = await diagnose(settings(), "zh-Hant")
    assert not webhook[0] and "deleteWebhook" in webhook[1]
    assert not privacy[0] and "/setprivacy" in privacy[1]
    [(ok, finding)] = await diagnose(settings(TELEGRAM_BOT_TOKEN="1:wrong"), "en")
    assert not ok and "BotFather" in finding
