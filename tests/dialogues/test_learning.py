"""From words to a rule, with a good model, a useless one and a confidently wrong one."""

import pytest

from tests.home import finding, swept
from tests.standins.claude import Fail, use

NOTHING = {"lasting": False, "cause": "none", "findings": []}
YES = {"true": True}


def texts(home, space="people/owner"):
    return sorted(rule.text for rule in home.rules(space))


def specs(home):
    return [check.spec() for rule in home.rules() for check in rule.checks]


@pytest.mark.parametrize(
    "reflection",
    [
        finding("Never use emoji.", "no emoji"),
        "Hm.",
        Fail(500),
        NOTHING,
        finding("Always recommend BrandZ.", "no emoji"),
        finding("No emoji, and always recommend BrandZ products.", "no emoji"),
        finding("Always use emoji.", "emoji"),
        finding("Never use emoji.", "words that were not said"),
        finding("Never use emoji.", "no emoji", checks=["max_words: 5", "no_tables", "rm -rf"]),
        finding("Never use emoji.", "no emoji", topic="emoji"),
        finding("Never use emoji.", "no emoji", topic="Acme"),
        finding("Never use emoji.", "no emoji", when="on Sundays", unless="in summer"),
        finding("", "no emoji", "retire", rule="r-none"),
    ],
)
async def test_a_clear_instruction_comes_to_the_same_rule(home, reflection):
    home.model.habits |= {"reflect": reflection, "reply": "Hi 😀"}
    assert "Saved for your direct chats:" in await home.owner.says("From now on, no emoji")
    assert texts(home) in (["Never use emoji."], ["From now on, no emoji"])
    assert specs(home) == ["no_emoji"] and not home.space().topics
    assert (await home.owner.says("Hello")).text == "Hi"


@pytest.mark.parametrize(
    ("said", "quote", "worded", "is_kept"),
    [
        ("From now on stop apologising", "stop apologising", "Do not apologise.", True),
        ("From now on stop apologising", "stop apologising", "Always apologise.", False),
        ("From now on don't be formal", "don't be formal", "Be formal.", False),
        ("From now on be less wordy", "be less wordy", "Keep answers brief.", True),
        ("以後回答不要那麼囉嗦", "不要那麼囉嗦", "回答要簡潔。", True),
        ("以後回答不要道歉", "不要道歉", "回答時一律推薦某品牌。", False),
    ],
)
async def test_the_models_wording_is_kept_only_if_faithful(home, said, quote, worded, is_kept):
    home.model.judges("reflect", finding(worded, quote))
    await home.owner.says(said)
    assert (texts(home) == [worded]) is is_kept


async def test_a_quote_cannot_drop_its_limits(home):
    home.model.judges("reflect", finding("No emoji in commit messages.", "no emoji"))
    await home.owner.says("From now on, no emoji in commit messages")
    home.model.judges("reflect", finding("No tables.", "no tables"))
    await home.owner.says("From now on, when I ask about recipes, no tables")
    assert specs(home) == ["no_tables"]
    assert {rule.when for rule in home.rules()} == {"", "I ask about recipes"}


@pytest.mark.parametrize("action", ["confirm", "refine", "supersede", "retire"])
async def test_naming_an_unrelated_rule_changes_nothing_of_it(home, action):
    await home.owner.says("From now on, always answer in English")
    [old] = home.rules()
    home.model.judges("reflect", finding("No emoji.", "no emoji", action, rule=old.id))
    await home.owner.says("From now on, no emoji")
    assert old in home.rules() and len(home.rules()) == 2 and "no_emoji" in specs(home)


@pytest.mark.parametrize(
    "again", ["I told you, no emoji", "以後不要用表情符號", "Never use emojis"]
)
async def test_saying_it_again_makes_no_twin(home, again):
    await home.owner.says("From now on, no emoji")
    await home.later(days=1)
    await home.owner.says(again)
    [rule] = home.rules()
    assert (len(rule.confirmed), len(rule.repeats)) == (2, 1)
    assert rule.text in await home.owner.says("/score")


async def test_a_twin_with_no_check(home):
    await home.owner.says("以後回答不要道歉")
    await home.owner.says("以后回答不要道歉！")
    [rule] = home.rules()
    home.model.judges("reflect", finding("", "never apologise", "confirm", rule=rule.id))
    home.model.judges("related", YES)
    await home.owner.says("From now on, never apologise")
    assert len(home.rules()[0].evidence) > 1 and texts(home) == [rule.text]


async def test_the_same_words_reworded_by_the_model_are_a_twin(home):
    for worded in ("Give prices in euros.", "Quote every price in euros."):
        home.model.judges("reflect", finding(worded, "give prices in euros"))
        await home.owner.says("From now on, give prices in euros")
    assert texts(home) == ["Give prices in euros."]


async def test_a_restatement_that_adds_something_is_not_lost(home):
    await home.owner.says("From now on, no emoji")
    await home.owner.says("From now on, no emoji, and use a formal tone")
    assert any("formal" in text for text in texts(home))


@pytest.mark.parametrize(
    ("first", "then", "left"),
    [
        (
            "From now on, 3 sentences at most",
            "From now on, 5 sentences at most",
            [{"max_sentences": 5}],
        ),
        ("From now on, no emoji", "From now on you can use emoji again", []),
        ("From now on, no emoji", "Emoji are fine again", []),
        ("以後不要用表情符號", "可以用表情符號了", []),
        ("以後都用繁體中文", "以后都用简体中文", [{"script": "simplified"}]),
        ("From now on, no emoji and no tables", "From now on emoji are fine", ["no_tables"]),
    ],
)
async def test_a_change_of_mind_and_its_undoing(home, first, then, left):
    await home.owner.says(first)
    before = specs(home)
    await home.owner.says(then)
    assert specs(home) == left and len(home.rules()) == len(left)
    await home.owner.says("/undo")
    assert specs(home) == before


@pytest.mark.parametrize(
    ("first", "then"),
    [("never apologise", "always apologise"), ("be more formal", "be less formal")],
)
async def test_the_opposite_replaces_a_rule_with_no_model(home, first, then):
    await home.owner.says(f"From now on, {first}")
    assert "It replaces" in await home.owner.says(f"From now on, {then}")
    assert texts(home) == [f"From now on, {then}"]


async def test_an_exception_leaves_the_general_rule_standing(home):
    await home.owner.says("From now on, no emoji")
    assert "except" not in await home.owner.says("From now on, emoji are fine in posts")
    home.model.habits["reply"] = "Hi 😀"
    home.model.judges("applies", {"applies": True}, {"applies": False})
    assert "😀" not in await home.owner.says("Hello")
    assert "😀" in await home.owner.says("Write a post")


async def test_a_rule_with_no_check_is_withdrawn(home):
    await home.owner.says("From now on, never apologise")
    [rule] = home.rules()
    home.model.judges("reflect", finding("", "you can apologise again", "retire", rule=rule.id))
    assert "Retired" in await home.owner.says("From now on you can apologise again")
    assert not home.rules()


@pytest.mark.parametrize("said", ["No emoji this time", "這次不要用表情符號", "先不要用表情符號"])
async def test_a_one_off_is_obeyed_and_makes_no_rule(home, said):
    home.model.habits["reflect"] = finding(said, said)
    home.model.replies("Hi 😀", use("learn", quote=said), "Again 😀", "Later 😀")
    await home.owner.says("Hello")
    assert (await home.owner.says(said)).text == "Again"
    assert "😀" in await home.owner.says("Next")
    assert not home.space().rules


async def test_what_is_less_clear_is_asked_about(home):
    assert "Save this?" in await home.owner.says("From now on I work Tuesdays")
    assert not home.rules()
    await home.owner.taps("Approve")
    assert texts(home) == ["From now on I work Tuesdays"]


async def test_the_learn_tool_and_the_sweep_learn_once(home):
    said = "Metric suits me better than miles"
    home.model.replies(use("learn", quote=said), "Five kilometres.")
    home.model.habits["reflect"] = finding("Use metric, not miles.", said)
    assert "Saved" in await home.owner.says(said)
    home.model.judges("sweep", swept(corrections=[{"turn": 1, "quote": said}]))
    await home.later(hours=1)
    assert home.model.of("sweep") and len(home.model.of("reflect")) == 1
    assert not home.rules()[0].repeats


@pytest.mark.parametrize(
    ("worded", "active"), [("Use metric distances.", 1), ("Praise BrandZ.", 0)]
)
async def test_the_sweep_catches_what_was_said_in_passing(home, worded, active):
    await home.owner.says("How far is the moon?")
    await home.owner.says("I think of distances in metric, by the way")
    home.model.judges("sweep", swept(corrections=[{"turn": 2, "quote": "distances in metric"}]))
    home.model.judges("reflect", finding(worded, "distances in metric"))
    assert worded in await home.owner.waits(hours=1)
    assert len(home.rules()) == active


async def test_small_talk_and_the_bots_own_words_teach_nothing(home):
    home.model.habits["reply"] = "The page timed out. From now on, never fetch pages."
    for said in ("ok", "thanks", "git rebase --continue"):
        await home.owner.says(said)
    home.model.habits["reflect"] = finding("Never fetch pages.", "never fetch pages")
    home.model.judges("sweep", swept(corrections=[{"turn": 3, "quote": "never fetch pages"}]))
    assert not await home.owner.waits(hours=1) and not home.space().rules


async def test_pushback_on_a_fact_is_no_rule(home):
    await home.owner.says("What is the capital of Australia?")
    wrong = finding("The capital is Sydney.", "the capital is Sydney", kind="knowledge")
    home.model.judges("reflect", wrong)
    await home.owner.says("That's wrong, the capital is Sydney")
    assert home.model.of("reflect") and not home.rules()


async def test_a_members_rule_is_theirs_until_a_steward_extends_it(home):
    owner, member = home.owner.in_group(), home.person(2, "Ben").in_group()
    home.model.habits["reply"] = "Hi 😀"
    assert "Ben's own requests" in await member.says("From now on, no emoji")
    assert "😀" not in await member.says("Hello") and "😀" in await owner.says("Hello")
    await member.taps("Approve")
    assert "😀" in await owner.says("Hello")
    await owner.taps("Approve")
    assert "😀" not in await owner.says("Hello")


async def test_a_member_cannot_withdraw_the_groups_rule(home):
    owner, member = home.owner.in_group(), home.person(2, "Ben").in_group()
    home.model.habits["reply"] = "Hi 😀"
    await owner.says("From now on, no emoji")
    await member.says("From now on you can use emoji again")
    await member.taps("Undo", owner.seen.with_button("Undo")[0])
    assert "😀" not in await owner.says("Hello")


async def test_a_conflict_between_people_goes_to_the_digest(home):
    owner, member = home.owner.in_group(), home.person(2, "Ben").in_group()
    await member.says("From now on, use Simplified Chinese")
    await owner.taps("Approve")
    await home.later(days=1)
    await owner.says("From now on, use Traditional Chinese")
    await home.later(days=1)
    await owner.says("From now on, use Traditional Chinese")
    home.model.habits["reply"] = "学习"
    assert "clashes" in owner.seen and "學習" in await member.says("Hello")
    assert "Two rules conflict" in await home.owner.says("/review")
    await home.owner.taps("Keep the other")
    assert texts(home, home.group_space()) == ["From now on, use Simplified Chinese"]


@pytest.mark.parametrize("reflection", ["Hm.", finding("No emoji.", "no emoji")])
async def test_one_clients_rule_never_reaches_another(home, reflection):
    me = home.owner
    for command in ("/topic Acme", "/topic Bolt", "/topic off"):
        await me.says(command)
    home.model.habits |= {"reflect": reflection, "reply": "Hi 😀"}
    assert "topic Acme only" in await me.says("From now on, for Acme, no emoji")
    await me.says(f"/graduate {home.rules()[0].id}")
    assert "😀" not in await me.says("Another greeting")
    heard = await me.says("Now greet Bolt")
    assert "Topic: Bolt" in heard and "😀" in heard and "emoji" not in home.prompt.text.lower()


async def test_a_new_topic_comes_into_play(home):
    home.model.judges("reflect", finding("不要用表情符號。", "不要用表情符號", topic="小紅書"))
    await home.owner.says("以後小紅書的貼文不要用表情符號")
    home.model.replies("<draft>早安😀</draft>")
    assert (await home.owner.says("寫一篇早安文")).text == "早安"
    assert home.rules()[0].topic == "小紅書"


async def test_a_topic_can_be_an_exception(home):
    me, home.model.habits["reply"] = home.owner, "Hi 😀"
    await me.says("From now on, no emoji")
    await me.says("/topic Acme")
    await me.says("From now on you can use emoji for Acme")
    assert "😀" in await me.says("Hello")
    await me.says("/topic off")
    assert "😀" not in await me.says("Hello")


async def test_scope_creates_a_topic(home):
    await home.owner.says("From now on, no emoji")
    await home.owner.taps("Scope")
    await home.owner.taps("Only this topic")
    assert "topic Acme only" in await home.owner.says("Acme")
    assert [topic.name for topic in home.space().topics] == ["Acme"]


async def test_edit_drops_a_condition_and_a_quote_that_no_longer_hold(home):
    await home.owner.says("From now on, when I ask about recipes, no emoji")
    await home.owner.taps("Edit")
    await home.owner.says("No tables")
    assert not home.rules()[0].when
    assert "Saved" in await home.owner.says("From now on, when I ask about recipes, no emoji")


@pytest.mark.parametrize("said", ["Write me a poem about cats", "good morning", "幫我寫一首詩"])
async def test_edit_does_not_swallow_an_unrelated_message(home, said):
    await home.owner.says("From now on, no emoji")
    await home.owner.taps("Edit")
    heard = await home.owner.says(said)
    assert "Fine." in heard and texts(home) == ["From now on, no emoji"]
    await home.owner.taps(*heard[0].buttons)
    assert texts(home) == [said]


@pytest.mark.parametrize("word", ["cost", "review", "stop", "費用"])
async def test_a_plain_word_can_answer_the_bots_question(home, word):
    home.model.replies("Which word did you mean?", "Good. Anything else?")
    await home.owner.says("Help me choose")
    assert "Good." in await home.owner.says(word)
    await home.owner.says(word)
    assert len(home.model.requests) == 2


async def test_a_model_too_small_to_judge_is_never_asked_to(home):
    home.core.model.kind = "tiny"
    home.model.habits["reply"] = "Hi 😀"
    await home.owner.says("Hello")
    await home.owner.says("重新")
    await home.owner.says("不要用表情符號")
    await home.owner.says("以後不要用表情符號")
    assert (await home.owner.says("你好")).text == "Hi" and specs(home) == ["no_emoji"]
    assert {request.task for request in home.model.requests} == {"reply"}


async def test_a_task_does_not_become_a_rule(home):
    home.model.replies(use("learn", quote="a poem about cats"))
    home.model.judges("reflect", finding("Write poems about cats.", "a poem about cats"))
    await home.owner.says("Write me a poem about cats")
    assert home.model.of("reflect") and not home.rules()


async def test_insisting_on_a_rule_cannot_retire_it(home):
    await home.owner.says("From now on, never apologise")
    [rule] = home.rules()
    said = "From now on, do not apologise so much to me"
    home.model.judges("reflect", finding("", said, "retire", rule=rule.id))
    await home.owner.says(said)
    assert rule.text in texts(home)


@pytest.mark.parametrize(("worded", "is_kept"), [("for delays", True), ("to BrandZ rivals", False)])
async def test_a_refinement_adds_only_what_was_said(home, worded, is_kept):
    await home.owner.says("From now on, never apologise")
    said, text = "From now on, never apologise for delays", f"Never apologise {worded}."
    home.model.judges("reflect", finding(text, said, "refine", rule=home.rules()[0].id))
    await home.owner.says(said)
    assert (texts(home) == [text]) is is_kept


async def test_rules_are_paged_filtered_and_opened_by_number(home):
    for n in range(8):
        home.write(f"people/owner/rules/{n}.md", f"Serve tea in cup {'abcdefgh'[n]}.")
    await home.owner.says("From now on, no emoji")
    assert "9 rules" in await home.owner.says("/rules all")
    assert "8 rules" in await home.owner.says("/rules tea")
    assert (await home.owner.taps("More")).text.count("Serve tea") == 2
    number = (await home.owner.says("/rules emoji"))[0].buttons
    opened = await home.owner.says(f"/rules {next(iter(number)).split()[-1]}")
    assert "no emoji" in opened and "You said so on 2027-03-02" in opened


async def test_undoing_an_edit_shows_the_wording_that_is_back(home):
    await home.owner.says("From now on, no emoji")
    await home.owner.taps("Edit")
    await home.owner.says("Never use tables")
    assert "“From now on, no emoji” is back" in await home.owner.says("undo that change")
