"""The main job, on every platform: correct, learn, obey, confirm, graduate."""

import pytest

from tests.home import finding


async def test_an_ordinary_turn_costs_one_call(anywhere):
    anywhere.model.replies("Try a list of three priorities.")
    heard = await anywhere.owner.says("How should I plan my week?")
    assert [message.text for message in heard] == ["Try a list of three priorities."]
    assert len(anywhere.model.requests) == 1


@pytest.mark.parametrize(
    ("instruction", "receipt", "buttons"),
    [
        ("From now on, no emoji please", "your direct chats", ["Undo", "Edit", "Scope"]),
        ("以後不要用表情符號", "你的私訊", ["復原", "修改", "範圍"]),
        ("以后不要用表情符号", "你的私聊", ["撤销", "修改", "范围"]),
    ],
)
async def test_a_standing_instruction_holds_whatever_the_model_does(
    anywhere, instruction, receipt, buttons
):
    me = anywhere.owner
    heard = await me.says(instruction)
    assert receipt in heard and list(heard[-1].buttons) == buttons
    [rule] = anywhere.rules()
    assert rule.file in anywhere.git("show", "--name-only")

    anywhere.model.replies("Hello 😀 there")
    assert (await me.says("Hi")).text == "Hello there"
    assert rule.text in anywhere.prompt.system


async def test_redo_starts_over_asks_why_and_learns_from_a_tap(anywhere):
    me, model = anywhere.owner, anywhere.model
    model.replies("A rambling first attempt.", "Another way to see it.", "Short.")
    await me.says("Explain compound interest")
    heard = await me.says("redo")
    assert "Another way to see it." in heard and "What was off?" in heard
    assert "rambling" not in anywhere.prompt.text and "compound interest" in anywhere.prompt.last
    assert not anywhere.rules()

    heard = await me.taps("Too long")
    assert "Saved for your direct chats" in heard and "Short." in heard
    assert [rule.text for rule in anywhere.rules()] == ["Keep answers short."]


async def test_a_typed_reason_goes_through_reflection(anywhere):
    me, model = anywhere.owner, anywhere.model
    model.replies("首先。其次。再來。最後。", "換個角度。再說一次。還有。完。", "一。二。")
    await me.says("請解釋什麼是複利")
    assert "剛才哪裡不對" in await me.says("重新")
    model.judges("reflect", finding("回答不要超過三句話。", "不要超過三句話"))
    heard = await me.says("太長了，不要超過三句話")
    assert "回答不要超過三句話。" in heard and "一。二。" in heard
    assert [check.spec() for check in anywhere.rules()[0].checks] == [{"max_sentences": 3}]


async def test_undo_edit_and_scope(anywhere):
    me = anywhere.owner
    await me.says("From now on, no emoji")
    await me.taps("Edit")
    assert "Updated" in await me.says("Never use bullet lists")
    assert [check.name for check in anywhere.rules()[0].checks] == ["no_lists"]
    assert "Undone" in await me.taps("Undo")
    assert [check.name for check in anywhere.rules()[0].checks] == ["no_emoji"]

    await me.taps("Scope")
    assert "everyone" in await me.taps("Everyone")
    [shared] = anywhere.rules("shared")
    assert not shared.evidence and not anywhere.rules()


async def test_a_rule_stays_in_its_group(anywhere):
    me = anywhere.owner
    assert "this group" in await me.in_group(1).says("From now on, no emoji")
    anywhere.model.habits["reply"] = "Hi 😀"
    assert "😀" not in await me.in_group(1).says("Hello")
    assert "😀" in await me.in_group(2).says("Hello")
    assert "😀" in await me.says("Hello")
    assert "emoji" not in anywhere.prompt.text


async def test_a_rule_that_holds_graduates_with_a_tap(anywhere):
    me = anywhere.owner
    await me.says("From now on, no emoji")
    for _ in range(5):
        await me.waits(days=1)
        await me.says("Good morning")
        await me.says("What is new?")
    heard = await me.waits(days=1)
    [item] = heard.with_button("Approve")
    for part in (
        "no emoji",
        "people/owner/SOUL.md",
        "You said",
        "high, 6 days",
        "Might be wrong",
        "recommend",
    ):
        assert part in item.text
    assert list(item.buttons) == ["Approve", "Reject", "Edit", "Later"]

    await anywhere.restart()
    assert "Graduated" in await me.taps("Approve", item)
    assert "no emoji" in anywhere.read("people/owner/SOUL.md")
    changed = anywhere.git("show", "--name-only", "--format=").split()
    assert changed == ["people/owner/SOUL.md", anywhere.rules()[0].path]
    assert "already approved" in await me.says("approve 1")


async def test_a_draft_is_its_own_message(anywhere):
    anywhere.model.replies('Here it is.\n<draft title="Hello">\nDear *all*,\nbye\n</draft>')
    heard = await anywhere.owner.says("Write a note to the team")
    assert [message.text for message in heard] == ["Here it is.", "Hello\n\nDear *all*,\nbye"]


async def test_the_commands_answer(anywhere):
    me = anywhere.owner
    assert "redo" in await me.says("/help")
    await me.says('Never say "delve" again')
    anywhere.model.replies("Let us delve in.", "Let us look.")
    assert (await me.says("Go on")).text == "Let us look."
    assert "rewritten" in await me.says("/why")
    assert "delve" in await me.says("/rules")
    assert "Nothing to decide" in await me.says("/review")
    assert "Undone" in await me.says("/undo")
    assert "Fresh start" in await me.says("/new")
    assert "Nothing to stop" in await me.says("/stop")
    await me.says("Hello again")
    assert len(anywhere.prompt.body["messages"]) == 1
