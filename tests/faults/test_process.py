"""A real `heedful serve`: killed, stopped, doubled, and out of disk."""

import asyncio
import os
import re
import signal
import sys
from random import Random
from subprocess import PIPE

import pytest

from tests.faults.served import APPS, Crowd, Served
from tests.home import until
from tests.standins.claude import Say

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It forks, and sets limits.")
HEEDFUL = "from adapters.cli import main; main()"
SLOW = [pytest.mark.slow, pytest.mark.timeout(1800)]


async def random_moment(home, random):
    """Mostly in the thick of a turn, and sometimes while it starts."""
    if random.random() < 0.85:
        asked = len(home.model.requests) + random.randint(1, 6)
        await until(lambda: len(home.model.requests) >= asked, 100)
    await asyncio.sleep(random.random() * 0.15)


async def wind_up(home, crowd):
    await crowd.finish()
    await home.health(dict.fromkeys(APPS, True))
    for person in {person for person, _, _ in crowd.sent}:  # Behind whatever is still queued.
        await person.sends("What is thelast?")
        await until(lambda person=person: "thelast" in person.seen)
    assert await home.stop(signal.SIGTERM) == 0
    crowd.assert_each_change_was_made_once()
    home.assert_sound()


@pytest.mark.parametrize("kills", [5, pytest.param(200, marks=SLOW)])
async def test_kills_lose_no_message_and_repeat_no_change(tmp_path, kills):
    random = Random(kills)
    async with Served(tmp_path) as home:
        crowd = Crowd(home, Random(1))
        for n in range(kills):
            if n % 2 == 0:  # A third kill would set a message aside, which is tested elsewhere.
                await crowd.caught_up()
            await random_moment(home, random)
            assert await home.stop(with_children=random.random() < 0.5) == -signal.SIGKILL
            await home.start()
        await wind_up(home, crowd)
    answers = [crowd.answers(person, word) for person, _, word in crowd.sent]
    twice = sum(len(texts) > len(set(texts)) for texts in answers)
    print(f"{kills} kills, {len(answers)} messages, {twice} answered twice")


@pytest.mark.parametrize("times", [2, pytest.param(20, marks=SLOW)])
async def test_a_full_disk_loses_nothing_and_repeats_nothing(tmp_path, times):
    from resource import RLIM_INFINITY, RLIMIT_FSIZE, prlimit

    random = Random(times)
    async with Served(tmp_path) as home:
        crowd = Crowd(home, Random(2), kinds=["What is {}?"])
        await home.health(dict.fromkeys(APPS, True))
        for _ in range(times):
            await random_moment(home, random)
            prlimit(home.pid, RLIMIT_FSIZE, (0, RLIM_INFINITY))  # No file can be written.
            await asyncio.sleep(random.random() * 1.5)
            prlimit(home.pid, RLIMIT_FSIZE, (RLIM_INFINITY, RLIM_INFINITY))
        await wind_up(home, crowd)
    assert {len(crowd.answers(person, word)) for person, _, word in crowd.sent} == {1}


async def test_pairing_a_second_serve_and_a_clean_stop(tmp_path):
    async with Served(tmp_path, ["telegram"], HEEDFUL_OWNER="") as home:
        me = home.person(8)
        await until(lambda: "this code" in home.output, 60)
        await me.sends(re.search(r"\b\d\w{3}-\w{4}$", home.output, re.MULTILINE)[0])
        await until(lambda: "You're in" in me.seen)

        second = await home.python("-c", HEEDFUL, "serve", stderr=PIPE)
        [line] = (await second.communicate())[1].decode().splitlines()
        assert second.returncode == 1 and "already running" in line

        home.model.replies(Say("First.", gate=(gate := asyncio.Event())), "Second.")
        await me.sends("One")
        await me.sends("Two")
        os.kill(home.pid, signal.SIGTERM)
        await asyncio.sleep(0.3)
        gate.set()
        assert await home.ended() == 0 and me.seen[-1].text == "First."
        await home.start()
        await until(lambda: me.seen[-1].text == "Second.")
        assert len(me.seen) == 3 and home.output.count("this code") == 1


async def test_one_platform_failing_leaves_the_others_running(tmp_path):
    async with Served(tmp_path, ["telegram", "slack"], SLACK_BOT_TOKEN="xoxb-revoked") as home:
        assert await home.health({"telegram": True, "slack": False}) == 503
        await home.owner.sends("Hello")
        await until(lambda: "Fine." in home.owner.seen and "SLACK_BOT_TOKEN" in home.output)
        assert "xoxb-revoked" not in home.output
        home.stage.fail("getUpdates", 401)
        await home.owner.sends("Hello", wait=False)
        assert await home.ended() == 1 and "No platform is working" in home.output


async def test_telegram_alone_imports_no_other_sdk(tmp_path):
    async with Served(tmp_path, ["telegram"]) as home:
        await home.stop()
        code = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {HEEDFUL}"
        child = await home.python("-c", code, "serve", stdout=PIPE)
        try:
            await home.owner.sends("Hello")
            await until(lambda: home.owner.seen)
        finally:
            child.terminate()
        modules = set((await child.communicate())[0].decode().split())
    assert "telegram" in modules and not modules & {"slack_sdk", "slack_bolt", "linebot"}


async def test_a_piped_chat_beside_serve_finishes_its_writes_in_any_locale(tmp_path):
    async with Served(tmp_path, ["telegram"]) as home:
        await home.health({"telegram": True})
        home.write("people/owner/me.md", "- Drinks oolong\n")
        home.extra |= {"LC_ALL": "C", "PYTHONUTF8": "0"}  # Where Python's default is not UTF-8.
        chat = await home.python("-c", HEEDFUL, stdin=PIPE, stdout=PIPE)
        lines = "Hello\n/remember 記住🙂 52\n/me\nFrom now on, no emoji\n"
        printed, _ = await chat.communicate(lines.encode())
        assert printed.decode().count("記住🙂") == 2 and "記住🙂" in home.git("log", "-p")
        assert b"Fine." in printed and b"Saved" in printed and chat.returncode == 0
        assert not home.git("status", "--porcelain")
        home.model.replies("Hi 😀")
        await home.owner.sends("Hello")
        await until(lambda: home.owner.seen)
        assert home.owner.seen.text == "Hi"
