"""Platforms that refuse, hang and cut; storage that fails; a clock that jumps; racing editors."""

import asyncio
import errno
import time
from random import Random

import aiohttp
import pytest

from adapters import http
from bot import conversation
from tests.home import Home, until
from tests.standins import telegram
from tests.standins.claude import Fail, Say

SEND = {"telegram": "sendMessage", "slack": "chat.postMessage", "line": "reply"}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("adapters.telegram.client.ANSWER_TIMEOUT", 0.5)
    monkeypatch.setattr("adapters.telegram.client.CONNECT_TIMEOUT", 0.5)
    monkeypatch.setattr("adapters.slack.client.ANSWER_TIMEOUT", 1.0)
    monkeypatch.setattr("adapters.line.api.TIMEOUT", aiohttp.ClientTimeout(total=1))
    monkeypatch.setattr("adapters.telegram.sending.Floods.wait", lambda *_: 0)


async def test_each_answer_arrives_once_whatever_the_services_do(app):
    random, me = Random(3), app.owner
    faults = [429, 500, 502, 503, "drop", "hang"]
    for n, fault in enumerate(faults):
        app.stage.fail(SEND[app.stage.name], fault, *[random.choice(faults[:4])] * (n < 4))
        app.model.replies(Fail(random.choice([429, 500, 529, "cut", "overloaded"])), f"Answer {n}")
        await me.says("Go on")
        for _ in range(3):
            await app.later(seconds=10)
        assert [m.text for m in me.seen] == [f"Answer {k}" for k in range(n + 1)], fault


@pytest.mark.parametrize("fault", ["hang", 500])
async def test_the_rest_of_a_long_answer_follows_a_part_that_failed(home, fault):
    home.stage.fail("sendMessage", None, fault)
    home.model.replies("\n\n".join(letter * 4000 for letter in "abc"))
    await home.owner.says("Go on")
    await home.later(seconds=10)
    assert [message.text[0] for message in home.owner.seen if len(message.text) > 999] == [*"abc"]


async def test_retries_end_and_the_answer_comes_with_the_next_message(home, caplog):
    home.stage.fail("sendMessage", *[502] * 13)
    home.model.replies("First.", "Second.")
    await home.owner.says("One")
    for _ in range(20):
        await home.later(hours=1)
    assert len(home.stage.requests("sendMessage")) == 13
    assert (await home.owner.says("Two")).text == "First.\nSecond."
    assert telegram.TOKEN not in caplog.text + home.stored()


async def test_an_answer_that_is_refused_is_reported(home):
    home.stage.fail("sendMessage", 400)
    await home.owner.says("Hello")
    assert "couldn't deliver" in await home.owner.waits(seconds=1)


async def test_an_adapter_that_crashes_does_not_block_its_chat(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("adapters.telegram.sending.render", None)
        await home.owner.says("Hello")
    heard = await home.owner.says("Hello")
    assert "couldn't deliver" in heard and heard[-1].text == "Fine."


async def test_a_message_that_crashes_is_set_aside_and_the_queue_moves_on(app, monkeypatch):
    handle, tries = conversation.handle, []

    async def crashing(scene):
        if "poison" in scene.event.text:
            tries.append(scene)
            raise KeyError
        await handle(scene)

    monkeypatch.setattr(conversation, "handle", crashing)
    await app.owner.sends("poison")
    await app.owner.says("Hello")
    assert len(tries) == 3 and "set it aside" in app.owner.seen[0].text
    assert app.owner.seen[1].text == "Fine."


async def test_last_attempts_take_turns(home):
    home.model.habits["reply"] = Say("Fine.", gate=(gate := asyncio.Event()))
    await home.owner.sends("Hello")
    await home.person(2).sends("Hello")
    await until(lambda: len(home.model.requests) == 2)
    await home.inbox.drain(0)
    home.core.db.run("UPDATE events SET attempts = 2")  # As two kills leave them.
    await home.restart()
    await until(lambda: len(home.model.requests) == 3)
    assert sorted(event.attempts for event in home.core.db.events.where()) == [2, 3]
    gate.set()
    await home.inbox.idle()
    assert home.owner.seen.text == home.person(2).seen.text == "Fine."


async def test_health_follows_the_last_poll_that_worked(home):
    platform = home.core.platforms["telegram"]
    await home.owner.says("Hello")
    assert http._health(platform, set())["ok"]
    home.stage.fail("getUpdates", 409, 409)
    await home.owner.sends("Hello", wait=False)
    await until(lambda: len(home.owner.seen) == 2)
    home.clock.shift(http.SILENT_FOR + 1)
    assert not http._health(platform, set())["ok"]
    assert await home.owner.says("Hello") and http._health(platform, set())["ok"]


async def test_a_send_that_cannot_be_recorded_is_not_repeated(home, monkeypatch):
    platform = home.core.platforms["telegram"]
    deliver = platform.deliver

    async def deliver_then_fill_the_disk(delivery):
        home.core.db.run("PRAGMA query_only = ON")
        return await deliver(delivery)

    monkeypatch.setattr(platform, "deliver", deliver_then_fill_the_disk)
    await home.owner.says("Hello")
    for is_full in (True, True, False):
        home.core.db.run(f"PRAGMA query_only = {is_full}")
        home.inbox.resume()
        await home.inbox.idle()
    assert len(home.owner.seen) == 1 and not home.core.outbox.due()


async def test_a_change_that_cannot_be_written_is_finished_later(home, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    await home.owner.says("Hello")
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        heard = await home.owner.says("From now on, no emoji")
        assert "No space left" in heard and "Saved" not in heard
        assert "Fine." in await home.owner.says("Hello")
    home.model.replies("Hi 😀")
    heard = await home.owner.says("Hello")
    assert "Saved" in heard and heard[-1].text == "Hi" and len(home.rules()) == 1


async def test_a_clock_that_jumps_loses_and_repeats_nothing(app):
    random, me = Random(4), app.owner
    app.stage.quota = None
    await me.says("From now on, no emoji")
    for n, days in enumerate([8, -8, 8, -400, 400, -0.1, 0.1, -30]):
        app.stage.fail(SEND[app.stage.name], *[429] * random.randint(0, 1))
        app.model.replies(f"Answer {n}.")
        await me.says("Go on")
        app.clock.move_to(time.time() + days * 86400)
        await app.later(seconds=20)
        assert me.seen.text.count(f"Answer {n}.") == 1
    others = [message.text for message in me.seen if not message.text.startswith("Answer")]
    assert len(others) == len(set(others)) > 1  # The receipt, and one digest.


async def test_hand_edits_race_two_chats_and_all_survive(tmp_path, clock):
    random = Random(5)
    async with Home(tmp_path, ["telegram", "slack"], clock) as home:
        home.write("people/owner/me.md", "- Drinks oolong\n")
        words = ["".join(random.choices("bcdfghjkmnpqrtvwxz", k=10)) for _ in range(30)]

        async def chat(person, own):
            for word in own:
                await person.sends(f"/remember {word}")

        async def edit(own):
            for word in own:
                await asyncio.sleep(random.random() / 15)
                with (tmp_path / "knowledge/people/owner/me.md").open("a") as file:
                    file.write(f"- {word}\n")

        chats = chat(home.owner, words[:10]), chat(home.person(1, on="slack"), words[10:20])
        await asyncio.gather(*chats, edit(words[20:]))
        await home.owner.says("Hello")
        await home.owner.says("Hello")
        assert [home.read("people/owner/me.md").count(word) for word in words] == [1] * 30
        assert not home.git("status", "--porcelain")


async def test_jobs_report_storage_that_fails_once_and_carry_on(home, caplog):
    await home.owner.says("Hello")
    home.core.db.run("PRAGMA query_only = ON")
    await home.later(days=1)
    await home.later(days=1)
    [record] = [record for record in caplog.records if record.levelname == "ERROR"]
    assert "cannot be written" in record.message and not record.exc_info

    home.core.db.run("PRAGMA query_only = OFF")
    await home.later(days=1)
    assert not home.core.db.turns.where("event AND NOT swept")


async def test_a_job_that_crashes_on_bad_sql_keeps_its_trace(home, caplog, monkeypatch):
    async def job(core):
        core.db.run("SELECT nothing_such FROM events")

    monkeypatch.setattr("bot.jobs.runner.JOBS", (job,))
    await home.later(minutes=1)
    [record] = [record for record in caplog.records if record.levelname == "ERROR"]
    assert "nothing_such" in record.message and record.exc_info
