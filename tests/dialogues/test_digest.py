"""Decisions: the weekly list, taps and typed answers, replay and the scoreboard."""

import pytest

from tests.home import swept
from tests.standins.claude import use

READY = "held: [" + ", ".join(f"2027-02-{day}" for day in range(20, 26)) + "]"


def rule(home, name, header=READY, text=None):
    home.write(
        f"people/owner/rules/{name}.md", f"---\n{header}\n---\n{text or f'Mention {name}.'}\n"
    )


def graduated(home):
    return sum(rule.status == "graduated" for rule in home.rules())


async def test_seven_at_a_time_the_most_urgent_first(home):
    for n in range(9):
        rule(home, f"guess{n}", "status: proposed")
    rule(home, "ready")
    rule(home, "old", "created: 2026-01-01")
    items = [item for item in await home.owner.says("/review") if item.text.startswith("#")]
    assert len(items) == 7 and "ready" in items[0].text
    items = await home.owner.taps("More")
    assert items[0].text.startswith("#8") and "Retire a rule unused" in items[-1].text


@pytest.mark.parametrize(
    ("approve", "explain"),
    [("approve 1 and 3", "explain number two"), ("核准第一和第三項", "解釋第二項")],
)
async def test_answers_in_words(home, approve, explain):
    for name in "abc":
        rule(home, name)
    await home.owner.says("/review")
    assert "#2" in await home.owner.says(explain)
    await home.owner.says(approve)
    assert graduated(home) == 2 and not home.model.requests


async def test_numbers_stop_meaning_the_digest_once_the_chat_moves_on(home):
    rule(home, "a")
    await home.owner.says("/review")
    await home.owner.says("Give me two job offers to compare")
    assert "Mention a." in home.prompt.body["messages"][1]["content"][0]["text"]
    assert "Fine." in await home.owner.says("accept the first one")
    assert not graduated(home)
    assert "Graduated" in await home.owner.says("approve 1")


async def test_reject_is_remembered_and_later_returns(home):
    rule(home, "a")
    rule(home, "b")
    first, second = (await home.owner.says("/review")).with_button("Approve")
    assert "stays in use" in await home.owner.taps("Reject", first)
    assert "already rejected" in await home.owner.says("approve 1")
    await home.owner.taps("Later", second)
    assert not (await home.owner.says("/review")).with_button("Approve")
    [item] = (await home.owner.waits(days=13)).with_button("Approve")
    assert item.buttons == second.buttons


async def test_a_tap_is_refused_only_if_its_target_changed(home):
    rule(home, "a")
    rule(home, "b")
    items = (await home.owner.says("/review")).with_button("Approve")
    rule(home, "a", text="Something else.")
    rule(home, "b", READY.replace("]", ", 2027-02-27]"))
    for item in items:
        await home.owner.taps("Approve", item)
    assert [r.text for r in home.rules() if r.status == "graduated"] == ["Mention b."]


async def test_edit_lapses_the_old_buttons(home):
    rule(home, "tea")
    [item] = (await home.owner.says("/review")).with_button("Approve")
    await home.owner.taps("Edit")
    await home.owner.says("Mention green tea.")
    await home.owner.taps("Approve", item)
    assert not graduated(home)
    await home.owner.says("approve 1")
    assert "Mention green tea." in home.read("people/owner/SOUL.md")


async def test_an_undone_approval_is_asked_again(home):
    rule(home, "a")
    await home.owner.says("/review")
    await home.owner.taps("Approve")
    await home.owner.says("undo")
    assert not graduated(home)
    await home.owner.says("/review")
    await home.owner.taps("Approve")
    assert graduated(home) == 1


async def test_neither_the_model_nor_another_person_can_approve(home):
    rule(home, "a")
    [item] = (await home.owner.says("/review")).with_button("Approve")
    command = item.buttons["Approve"]
    home.model.replies(use("approve", id=command.split()[1]), f"/{command}")
    await home.owner.says("Do what you think best")
    await home.person(2).says(f"/{command}")
    await home.owner.in_group().says(f"/{command}")
    assert not graduated(home)


async def test_first_week_empty_weeks_and_downtime(home):
    await home.owner.says("From now on, no emoji")
    assert "1 of 6 days" in await home.owner.waits(days=7)
    assert not await home.owner.waits(days=7)
    rule(home, "a")
    await home.restart()
    heard = await home.owner.waits(days=28)
    assert len(heard.with_button("Approve")) == 1 and "Learned: “From now on, no emoji”" in heard
    assert not await home.owner.waits(minutes=5)


async def test_a_rule_taught_in_two_chats_can_be_widened(home):
    await home.owner.in_group(1).says("From now on, no emoji")
    await home.owner.in_group(2).says("Never use emoji")
    assert "Widen" not in await home.owner.in_group(1).says("/review")
    assert "taught in 2 chats" in await home.owner.says("/review")
    await home.owner.taps("Approve")
    [shared] = home.rules("shared")
    assert shared.checks and not shared.evidence


async def test_an_overridden_rule_comes_up_and_can_be_edited(home):
    await home.owner.says("From now on, no emoji")
    home.model.habits["reply"] = "Here 😀"
    for _ in range(4):
        await home.owner.says("Give me five emoji")
        await home.later(days=1)
    assert "often make exceptions" in await home.owner.says("/review")
    await home.owner.taps("Edit")
    assert "Updated" in await home.owner.says("No emoji when I ask about work")
    assert "Nothing to decide" in await home.owner.says("/review")


@pytest.mark.parametrize(
    ("without", "shown"), [("Hi 😀", "without 0/3, with 3/3"), ("Hi", "made no difference")]
)
async def test_replay_stands_beside_a_candidate(home, without, shown):
    home.model.replies("Hi 😀")
    home.model.habits["reply"] = lambda request: "Hi" if "no emoji" in request.system else without
    home.model.habits["sweep"] = swept()
    await home.owner.says("Greet me")
    await home.owner.says("From now on, no emoji")
    for _ in range(6):
        await home.owner.says("Good morning")
        await home.later(days=1)
    await home.owner.says("Good morning")
    await home.later(hours=1)
    assert shown in await home.owner.says("/review")
    assert sum("tools" not in request.body for request in home.model.of("reply")) == 6


async def test_the_score_and_why(home):
    home.write("people/owner/me.md", "- Drinks oolong\n")
    await home.owner.says("Explain tides")
    await home.owner.says("redo")
    await home.later(days=7)
    await home.owner.says("From now on, no emoji")
    commit = home.git("log", "-1", "--format=%h", "--abbrev=7").strip()
    await home.owner.says("Hello")
    why = await home.owner.says("/why")
    assert all(part in why for part in ("You said", commit, "passed", "oolong"))
    score = await home.owner.says("/score")
    assert all(part in score for part in ("1 of 2", "0% → 100%", "1 of 3 ordinary answers"))
