import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.predict_corrections import predict
from bot.learning.detector import Signal, detect, is_approval, is_one_off, is_reason
from knowledge.chinese import to_simplified, to_traditional

TABLE = tomllib.loads((Path(__file__).parent / "cases/corrections.toml").read_text("utf-8"))
CASES = [(kind, message) for kind, lines in TABLE.items() for message in lines.splitlines()]


@pytest.mark.parametrize(("kind", "message"), CASES)
def test_kind_in_either_script(kind, message):
    for wording in {message, to_simplified(message), to_traditional(message)}:
        assert (predict({"message": wording})["trigger"] or "none") == kind


@pytest.mark.parametrize(
    ("message", "reason", "part"),
    [
        ("redo", "", ""),
        ("No, try again.", "", ""),
        ("可以重寫嗎？", "", ""),
        ("重做吧", "", ""),
        ("That's awful. Write me a new one.", "", ""),
        ("写的什么玩意儿，重写", "", ""),
        ("這個不太行，再來一個", "", ""),
        ("redo, too long", "too long", ""),
        ("redo it but shorter", "but shorter", ""),
        ("太長了 重寫", "太長了", ""),
        ("太長了重寫", "太長了", ""),
        ("不行，照我給的大綱重寫", "照我給的大綱重寫", ""),
        ("redo just the title", "", "title"),
        ("redo, just the title", "", "title"),
        ("redo the title, it's too long", "it's too long", "title"),
        ("重寫標題就好", "", "title"),
        ("只重寫第二段", "", "2"),
        ("redo the last paragraph", "", "last"),
    ],
)
def test_a_redo_keeps_its_reason_and_part(message, reason, part):
    assert detect(message) == Signal("redo", reason, part=part)


@pytest.mark.parametrize(
    "message",
    [
        "from now on no emoji",
        "never use emoji",
        "stop using emojis",
        "always answer in Traditional Chinese",
        "don't say 'delve' again",
        "I told you, no emoji",
        "emoji are fine from now on",
        "from now on max 3 sentences",
        "以後不要用表情符號",
        "以後回答不要超過三句話",
        "From now on do the weekly report in these steps: pull the numbers, list three risks.",
        "From now on write reports in these steps:\n1. Pull the numbers\n2. List three risks",
        "Don't sign my emails 'Best'. Ever.",
    ],
)
def test_a_plain_instruction_can_be_saved_as_said(message):
    assert detect(message) == Signal("standing", message, clear=True)


@pytest.mark.parametrize(
    "message",
    [
        "from now on I work Tuesdays",
        "From now on write like this",
        "你怎麼又用驚嘆號了",
        "no emoji",
    ],
)
def test_anything_less_clear_is_not(message):
    assert detect(message) == Signal("standing", message, clear=False)


@pytest.mark.parametrize(
    ("message", "instruction", "rest"),
    [
        ("Never use emoji. Where is Lima?", "Never use emoji.", "Where is Lima?"),
        ("以後不要用表情符號，幫我寫一篇貼文", "以後不要用表情符號", "幫我寫一篇貼文"),
        ("以後不要用表情符號：幫我寫一篇貼文", "以後不要用表情符號", "幫我寫一篇貼文"),
        ("重做，以後不要用表情符號", "以後不要用表情符號", "重做"),
        ("from now on no emoji, try again", "from now on no emoji", "try again"),
    ],
)
def test_a_request_beside_a_rule_is_not_lost(message, instruction, rest):
    assert detect(message) == Signal("standing", instruction, rest, clear=True)


@pytest.mark.parametrize(
    ("check", "yes", "no"),
    [
        (is_one_off, "no emoji this time", "not just this time, no emoji"),
        (is_one_off, "這次不要用表格", "這次和以後都不要用表格"),
        (is_approval, "Perfect, thanks!", "Great, but make it shorter"),
        (is_approval, "這樣很好", "很好嗎？"),
        (is_approval, "👍", "ok"),
        (is_reason, "it sounded like an advert", "What's the weather in Taipei?"),
        (is_reason, "語氣太硬", "算了"),
    ],
)
def test_short_answers(check, yes, no):
    assert check(yes)
    assert not check(no)


def test_a_long_paste_is_not_an_instruction():
    assert detect("From now on no emoji. " + "Lorem ipsum dolor. " * 50_000) is None


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([m for _, m in CASES] + list(",，\n\"' ")) | st.text(), max_size=4))
def test_whatever_is_said_an_instruction_is_the_persons_own_words(pieces):
    message = "".join(pieces)
    signal = detect(message)
    assert signal is None or signal.instruction in message
