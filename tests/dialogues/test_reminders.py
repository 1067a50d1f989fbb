"""Reminders: at the time on their wall, once, and labelled when late."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from bot.chat import Outcome
from bot.memory.schedules import first_due, next_due
from tests.home import Home
from tests.standins.claude import use

NEW_YORK = ZoneInfo("America/New_York")


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


async def remind(speaker, text="stretch", **when):
    speaker.home.model.replies(use("remind", text=text, quote=text, **when), "")
    return await speaker.says(f"Remind me: {text}")


def hold(home, times, seconds):
    """The platform turns the next deliveries away."""
    platform = home.core.platforms["telegram"]
    deliver, turned_away = platform.deliver, []

    async def holding(delivery):
        turned_away.append(delivery)
        if len(turned_away) > times:
            return await deliver(delivery)
        return [Outcome("held", retry_in=seconds) for _ in delivery.messages]

    platform.deliver = holding


async def at(speaker, moment):
    speaker.home.clock.move_to(utc(moment))
    return await speaker.waits()


async def test_set_delivered_once_and_snoozed(anywhere):
    me = anywhere.owner
    assert "2027-03-02 11:00 (UTC)" in await remind(me, at="2027-03-02T11:00")
    assert not await me.waits(minutes=59)
    await anywhere.restart()
    heard = await me.waits(minutes=1)
    assert heard.text == "Reminder: stretch" and not await me.waits(minutes=1)
    await me.taps(next(iter(heard[0].buttons)))
    assert (await me.waits(minutes=61)).text == "Reminder: stretch"


async def test_daily_at_eight_stays_at_eight_across_daylight_saving(home):
    me = home.owner
    await me.says("/timezone America/New_York")
    await at(me, "2027-03-13T06:00")
    assert "2027-03-13 08:00 (America/New_York)" in await remind(me, cron="0 8 * * *")
    assert "Reminder" in await at(me, "2027-03-13T13:00")
    assert not await at(me, "2027-03-14T11:59")
    assert (await at(me, "2027-03-14T12:00")).text == "Reminder: stretch"


@pytest.mark.parametrize(
    ("now", "local", "cron", "due"),
    [
        ("2027-03-14T05:00", "2027-03-14T02:30", "", "2027-03-14T07:30"),  # Skipped by the clocks.
        ("2027-03-14T05:00", "", "30 2 * * *", "2027-03-14T07:00"),
        ("2027-11-07T05:00", "2027-11-07T01:30", "", "2027-11-07T05:30"),  # Repeated by them.
        ("2027-11-07T06:10", "2027-11-07T01:30", "", "2027-11-07T06:30"),
        ("2027-11-07T05:31", "", "30 1 * * *", "2027-11-08T06:30"),
        ("2027-11-07T06:10", "", "30 1 * * *", "2027-11-08T06:30"),
    ],
)
def test_when_the_clocks_change(clock, now, local, cron, due):
    clock.move_to(utc(now))
    assert first_due(local, cron, NEW_YORK) == utc(due)
    assert not cron or next_due(cron, NEW_YORK) == utc(due)


@pytest.mark.parametrize(
    "when",
    [
        {},
        {"at": "2020-01-01T09:00"},
        {"at": "9999-12-31T23:59"},
        {"at": "2027-03-05"},
        {"at": "soon"},
        {"cron": "* * * * *"},
        {"cron": "0,5 10 * * *"},
        {"cron": "0 0 30 2 *"},
        {"at": "2027-03-05T09:00", "zone": "Mars/Olympus"},
    ],
)
async def test_a_bad_time_is_refused_to_the_model(home, when):
    await remind(home.owner, **when)
    assert "Not set" in home.prompt.last and not home.core.db.reminders.where()


async def test_after_downtime_it_comes_once_and_late_even_if_a_send_fails(home):
    me = home.owner
    await remind(me, cron="0 11 * * *")
    await home.restart()
    hold(home, times=1, seconds=60)
    await me.waits(days=3)
    await me.waits(minutes=2)
    await me.waits(minutes=2)
    assert me.seen.text.count("Late reminder, due 2027-03-02 11:00") == 1


async def test_one_that_the_platform_holds_up_is_labelled_and_does_not_pile_up(home):
    me = home.owner
    await remind(me, cron="0 11 * * *")
    hold(home, times=2, seconds=600)
    assert not await me.waits(hours=1)
    assert not await me.waits(days=1)
    assert (await me.waits(minutes=40)).text == "Late reminder, due 2027-03-03 11:00 (UTC): stretch"


async def test_pause_holds_it_back(home):
    me = home.owner
    await remind(me, "喝水", at="2027-03-02T11:00")
    await me.says("/pause")
    assert not await me.waits(hours=2)
    await me.says("/pause")
    assert "喝水" in await me.waits()


async def test_list_and_cancel_are_for_its_owner_alone(home):
    me, other = home.owner.in_group(), home.person(2).in_group()
    await remind(me, cron="0 11 * * *")
    await remind(me, cron="0 11 * * *")
    assert "no reminders" in await other.says("/reminders")
    assert "no longer there" in await other.taps("Cancel")
    assert (await me.says("/reminders")).text.count("stretch") == 1
    assert "Cancelled" in await me.taps("Cancel")
    assert not await me.waits(days=1)


async def test_undo_takes_back_the_reminder_and_not_what_came_before(home):
    await home.owner.says("/remember I drink oolong")
    await remind(home.owner, at="2027-03-02T11:00")
    assert "Cancelled: stretch" in await home.owner.says("/undo")
    assert home.space().bullets("me.md")
    assert "oolong" in await home.owner.says("/undo")


async def test_a_recurring_task_is_answered_and_cannot_set_another(anywhere):
    me = anywhere.owner
    await remind(me, "give me a word", cron="0 11 * * *", task=True)
    anywhere.model.replies(use("remind", text="x", quote="a word", cron="0 9 * * *"), "Petrichor.")
    assert (await me.waits(hours=1)).text == "Petrichor."
    assert len(anywhere.core.db.reminders.where()) == 1


async def test_in_a_group_a_task_runs_as_whoever_set_it(home):
    for number in (1, 9):  # Neither has ever chatted directly.
        await remind(home.person(number).in_group(), "a word", cron="0 11 * * *", task=True)
    await home.later(hours=1)
    people = [turn.person for turn in home.core.db.turns.where("request = 'a word'")]
    assert people == ["owner", f"telegram-{home.stage.user(9)}"]


async def test_one_that_lines_quota_may_block_is_flagged(tmp_path, clock):
    async with Home(tmp_path, ["line"], clock) as home:
        home.stage.quota = 0
        assert "quota" in await remind(home.owner, at="2027-03-02T11:00")
        assert not await home.owner.waits(hours=1)
        await home.owner.waits(hours=1)
        assert "Late reminder" in await home.owner.says("Hi")


async def test_one_without_a_button_is_cancelled_by_the_number_shown(home):
    calls = (
        use("remind", text=f"Water {n}", quote="water", cron=f"0 {n} 1 * *") for n in range(10)
    )
    home.model.replies(*(step for call in calls for step in (call, "")))
    for _ in range(10):
        await home.owner.says("Remind me to water")
    assert "/reminders 9 cancel" in await home.owner.says("/reminders")
    assert "Water 8" in await home.owner.says("/reminders 9 cancel")
    assert "no longer" in await home.owner.says("/reminders cancel 9")
    assert "Water 9" in await home.owner.says("/reminders 10 取消")
    assert len(home.core.db.reminders.where()) == 8
