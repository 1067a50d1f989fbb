"""Redo means start over."""

import asyncio

import pytest

from tests.home import finding
from tests.standins.claude import Fail, Say, use

POST = "Our new tea is here, picked by hand in spring and roasted slowly over charcoal."
PROPOSAL = {"rules": [{"text": "Leave out superlatives.", "basis": "their edit"}]}


@pytest.mark.parametrize(("said", "answer"), [("redo", "Second."), ("/stop", "Stopped")])
async def test_a_reply_in_flight_is_cancelled(home, said, answer):
    home.model.replies(Say("The first attempt.", gate=asyncio.Event()), "Second.")
    await home.owner.sends("Explain tides")
    await home.model.asked.wait()
    assert answer in await home.owner.says(said)
    assert "first attempt" not in home.owner.seen and "What was off" not in home.owner.seen


async def test_repeated_redos_remember_every_approach_and_constraint(home):
    home.model.replies("Moon pulls water.", "Moon pulls water.", "Picture a bath 😀", "Gravity 😀")
    home.model.judges("approach", {"approach": "bare physics"}, {"approach": "an analogy"})
    await home.owner.says("Explain tides")
    assert (await home.owner.says("redo, no emoji this time")).text == "Picture a bath"
    assert (await home.owner.says("redo"))[0].text == "Gravity"
    assert all(part in home.prompt.last for part in ("bare physics", "an analogy", "tides"))
    assert "Moon" not in home.prompt.text and "bath" not in home.prompt.text
    assert not home.rules()


async def test_a_reason_is_enforced_on_the_draft_with_no_rule_saved(home):
    home.model.replies(
        f"<draft>{POST}</draft>", f"<draft>{'leaf ' * 20}</draft>", "<draft>Tea.</draft>"
    )
    await home.owner.says("Write a post")
    assert (await home.owner.says("redo, under 10 words")).text == "Tea."
    assert not home.rules()


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("redo just the title", "New\n\nOne  a.\n\nTwo b."),
        ("redo the last paragraph", "Old\n\nOne  a.\n\nNew"),
        ("標題重寫", "New\n\nOne  a.\n\nTwo b."),
    ],
)
async def test_a_part_is_redone_and_the_rest_kept(home, said, expected):
    home.model.replies('<draft title="Old">One  a.\n\nTwo b.</draft>', "New")
    await home.owner.says("Write a post")
    assert (await home.owner.says(said))[0].text == expected


async def test_a_quoted_reply_is_redone_under_its_own_topic(home):
    for said in ("/topic Bolt", "/topic Acme", "From now on, no emoji", "/topic off"):
        await home.owner.says(said)
    home.model.replies("Old greeting.", "Other.", "New 😀")
    older = (await home.owner.says("Greet Acme"))[0]
    await home.owner.says("Thank Bolt")
    heard = await home.owner.says("redo", quote=older.id)
    assert "Greet Acme" in home.prompt.last and "Old greeting" not in home.prompt.text
    assert "New" in heard and "😀" not in heard


async def test_a_redo_may_act_only_if_nothing_was_done(home):
    remind = use("remind", text="Call Mum", quote="Remind me", at="2027-03-03T09:00")
    home.model.replies(Fail(400), remind, "Right.", remind, "I'll remind you at nine.")
    await home.owner.says("Remind me to call Mum tomorrow at nine")
    await home.owner.says("redo")
    assert "Correction" not in await home.owner.says("redo")
    assert len(home.core.db.reminders.where()) == 1


async def test_a_typed_reason_needs_no_model_and_a_new_request_is_none(home):
    await home.owner.says("Explain tides")
    await home.owner.says("redo")
    await home.owner.says("What time is it in Oslo?")
    assert not home.model.of("reflect")
    await home.owner.says("redo")
    assert "Saved" in await home.owner.says("don't use jargon")
    assert "already have your answer" in await home.owner.taps("Too long")


async def test_a_check_that_the_rejected_reply_passes_is_not_attached(home):
    home.model.replies("| a |\n|---|\n| 1 |")
    await home.owner.says("Compare them")
    await home.owner.says("redo")
    said = "tables and bold are too hard to read"
    home.model.judges(
        "reflect", finding("No tables or bold.", said, checks=["no_tables", "no_bold"])
    )
    await home.owner.says(said)
    assert [check.name for check in home.rules()[0].checks] == ["no_tables"]
    [case] = home.core.db.cases.where()
    assert (case.request, case.complaint) == ("Compare them", said)


async def test_thumbs(home):
    me = home.owner
    await me.says("From now on, no emoji")
    await home.later(days=1)
    await me.hears(home.stage.react(me.user, (await me.says("Hello"))[0], "👍"))
    await me.says("/review")
    assert len(home.rules()[0].confirmed) == 2
    reply = (await me.says("Explain tides"))[0]
    assert "What was off?" in await me.hears(home.stage.react(me.user, reply, "👎"))
    assert "Saved" in await me.taps("Too vague")


async def test_another_member_cannot_answer_for_them(home):
    await home.owner.in_group().says("Explain tides")
    await home.owner.in_group().says("redo")
    assert "someone else" in await home.person(2).in_group().taps("Too long")


@pytest.mark.parametrize("reflection", ["Hm.", finding("Avoid jargon.", "don't use jargon")])
async def test_forwarded_feedback_needs_a_tap(home, reflection):
    home.model.habits["reflect"] = reflection
    await home.owner.says("Write a post")
    origin = {"type": "hidden_user", "sender_user_name": "Reviewer", "date": 1}
    await home.owner.says("From now on, don't use jargon", forward_origin=origin)
    await home.owner.taps("Make this a rule")
    assert not home.rules()
    await home.owner.taps("Approve")
    assert "jargon" in home.rules()[0].text


@pytest.mark.parametrize("said", [[POST.replace("slowly ", "")], ["redo", "Perfect, thanks"]])
async def test_an_edit_or_an_accepted_redo_leads_to_a_proposal(home, said):
    home.model.replies(f"<draft>{POST}</draft>")
    home.model.judges("propose", PROPOSAL)
    for words in ("Write a post", *said):
        heard = await home.owner.says(words)
    assert "Leave out superlatives." in heard and not home.rules()
    assert "Now in use" in await home.owner.taps("Approve")


async def test_rules_are_held_against_the_whole_after_a_part_is_redone(home):
    await home.owner.says("From now on, three sentences at most")
    home.model.replies("One.\n\nTwo.", "Red. Green. Blue.", "New.")
    await home.owner.says("Explain tides")
    assert (await home.owner.says("redo the last paragraph"))[0].text == "One.\n\nNew."


async def test_a_demand_on_a_title_leaves_the_body_alone(home):
    home.model.replies('<draft title="Old">Body 😀</draft>', "A title that runs on 😀", "Brief 😀")
    await home.owner.says("Write a post")
    heard = await home.owner.says("redo the title, no emoji, 10 characters at most")
    assert heard[0].text == "Brief\n\nBody 😀"


async def test_a_thumbs_up_accepts_a_redo(home):
    home.model.replies(POST, "Tea, at last.")
    home.model.judges("propose", PROPOSAL)
    await home.owner.says("Write a post")
    again = (await home.owner.says("redo"))[0]
    assert "superlatives" in await home.owner.hears(home.stage.react(home.owner.user, again, "👍"))
