"""No reply breaks a checkable rule silently, and no rule damages a reply that it is not for."""

import asyncio

import pytest

from tests.standins.claude import Fail, Say

LONG = "One. Two. Three. Four. Five."
LIMIT = "From now on, three sentences at most"


async def test_rewrites_are_bounded_and_the_miss_is_owned(home):
    await home.owner.says(LIMIT)
    home.model.habits["reply"] = LONG
    heard = await home.owner.says("Tell me about tea")
    assert heard[0].text == LONG and "still breaks your rule" in heard
    assert len(home.model.of("reply")) == 3 and "still broken" in await home.owner.says("/why")


@pytest.mark.parametrize(
    "rewrite", [Fail(400), "", "Sorry.", Say("<draft>Half", stop="max_tokens")]
)
async def test_a_useless_rewrite_loses_nothing(home, rewrite):
    await home.owner.says('From now on, never say "delve"')
    home.model.replies("<draft>We delve in.</draft>", rewrite, rewrite)
    heard = await home.owner.says("Open my talk")
    assert heard[0].text == "We delve in." and "still breaks" in heard


@pytest.mark.parametrize("asked", ["Give me five emoji for this post", "給我五個表情符號"])
async def test_what_the_message_asks_for_wins_once(home, asked):
    await home.owner.says("From now on, no emoji")
    rules, home.model.habits["reply"] = home.rules(), "Here 😀🎉"
    assert (await home.owner.says(asked)).text == "Here 😀🎉"
    assert (await home.owner.says("Go on")).text == "Here" and home.rules() == rules


async def test_a_limit_on_tweets_does_not_shrink_an_email(home):
    await home.owner.says("From now on, tweets must be under 20 characters")
    home.model.habits |= {"applies": {"applies": False}, "reply": f"<draft>{LONG}</draft>"}
    assert (await home.owner.says("Write an email to Mei")).text == LONG
    assert "still breaks" in await home.owner.says("Write a tweet about tea")


async def test_a_contract_is_not_shrunk(home):
    await home.owner.says(LIMIT)
    home.model.replies(f"Here.<draft>{LONG}</draft>", LONG, LONG)
    assert LONG in await home.owner.says("Draft a rental contract")
    assert "didn't apply" in await home.owner.says("/why")
    home.model.judges("applies", {"applies": False})
    assert (await home.owner.says("Draft a sales contract")).text == LONG
    heard = await home.owner.says("Draft a loan contract")
    assert LONG in heard and "exception to your rule" in heard


@pytest.mark.parametrize(
    ("verdict", "reply", "why"),
    [
        ({"applies": True}, "Hi", "repaired"),
        ({"applies": False}, "Hi 😀", "didn't apply"),
        ("Hm.", "Hi 😀", "couldn't tell"),
    ],
)
async def test_a_conditional_rule_holds_in_its_situation(home, verdict, reply, why):
    await home.owner.says("From now on, when I ask about work, no emoji")
    home.model.habits |= {"applies": verdict, "reply": "Hi 😀"}
    assert (await home.owner.says("Hello")).text == reply
    assert why in await home.owner.says("/why")


async def test_a_repeated_rule_is_judged(home):
    await home.owner.says("From now on, never apologise")
    await home.owner.says("Hello")
    assert not home.model.of("judge")
    await home.owner.says("From now on, never apologise")
    home.model.replies("Sorry, no.", "No.")
    home.model.judges("judge", {"broken": [1, 99]}, {"broken": []})
    assert (await home.owner.says("Is it raining?")).text == "No."


@pytest.mark.parametrize(
    ("claim", "correction"),
    [
        ("I've saved that.", "nothing was saved"),
        ("I'll remind you at nine.", "no reminder was set"),
        ("已經幫你寄出了。", "nothing was sent"),
    ],
)
async def test_an_unbacked_claim_is_rewritten_or_corrected(home, claim, correction):
    home.model.replies(claim, "I can't do that.", claim, claim, claim)
    assert (await home.owner.says("My locker is 52")).text == "I can't do that."
    assert correction in await home.owner.says("My locker is 53")


@pytest.mark.parametrize(("rule", "streams"), [("From now on, no emoji", True), (LIMIT, False)])
async def test_a_reply_streams_only_when_it_can_be_repaired_on_the_way(home, rule, streams):
    await home.owner.says(rule)
    gate = asyncio.Event()
    home.model.replies(Say("Tea 😀 is a fine drink for an afternoon", delay=0.1, gate=gate))
    await home.owner.sends("Tell me about tea")
    for _ in range(100 if streams else 10):
        await asyncio.sleep(0.05)
        if shown := [
            given["text"] for _, given in home.stage.calls if "Tea" in given.get("text", "")
        ]:
            break
    gate.set()
    await home.inbox.idle()
    assert bool(shown) is streams and "😀" not in "".join(shown)


async def test_rules_outlast_a_long_history_and_the_prefix_holds(home):
    await home.owner.says("From now on, no emoji")
    home.model.replies("word " * 12_000)
    home.model.habits["reply"] = "Hi 😀 " + "more " * 700
    for n in range(12):
        home.clock.shift(120)
        heard = await home.owner.says(f"Question {n}")
    requests = home.model.of("reply")
    assert "😀" not in heard and "Question 0" not in home.prompt.text
    assert len({request.system for request in requests}) == 1
    assert max(len(request.text) for request in requests) < 55_000


async def test_past_the_budget_the_newest_rule_loads_and_every_check_holds(home):
    head = "---\ncreated: 2027-02-01\nchecks: [{{banned: zz{0}}}]\n---\n"
    for n in range(120):
        home.write(f"people/owner/rules/{n}.md", head.format(n) + f"Rule {n} " + "pad " * 110)
    await home.owner.says("From now on, no emoji")
    home.model.replies(" ".join(f"zz{n}" for n in range(120)), "Clean.")
    heard = await home.owner.says("Hello")
    assert heard[0].text == "Clean." and heard.with_button("Review")
    assert "no emoji" in home.prompt.system and len(home.prompt.system) < 45_000
    assert all(f"zz{n}" in home.prompt.last for n in range(120))
    assert "more rules than I can load" in await home.owner.taps("Review")
