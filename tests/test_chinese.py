"""Telling scripts and languages apart, and converting only what needs it."""

import pytest

from knowledge.chinese import folded, language_of, script_of, to_simplified, to_traditional


@pytest.mark.parametrize(
    ("simplified", "traditional"),
    [
        ("头发干燥以后再出发", "頭髮乾燥以後再出發"),
        ("台湾的面条", "台灣的麵條"),
        ("然后呢", "然後呢"),
        ("软件 v2, OK?", "軟件 v2, OK?"),
    ],
)
def test_conversion_goes_both_ways_by_words(simplified, traditional):
    assert to_traditional(simplified) == traditional
    assert to_simplified(traditional) == simplified


@pytest.mark.parametrize("text", ["皇后走了三公里", "范先生的茶几", "臺北和台中", "国語の学校", ""])
def test_traditional_and_japanese_stay_as_they_are(text):
    assert to_traditional(text) == text


def test_a_slip_is_mended_without_touching_its_neighbours():
    assert to_traditional("這位皇后很喜欢范先生") == "這位皇后很喜歡范先生"
    assert to_traditional("这是日文：学校へ行く。") == "這是日文：学校へ行く。"


@pytest.mark.parametrize(
    ("text", "script"),
    [("這樣好嗎", "zh-Hant"), ("这样好吗", "zh-Hans"), ("你好", None), ("学校へ行く", None)],
)
def test_the_script_is_named_only_on_evidence(text, script):
    assert script_of(text) == script


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("What does 謝謝 mean?", "en"),
        ("幫我 review 這個 pull request", "zh-Hant"),
        ("这个 `print(the, and, you)` 怎么用", "zh-Hans"),
        ("你好", "zh"),
        ("ok", None),
        ("Je ne sais pas", None),
        ("今日は天気がいいですね", None),
    ],
)
def test_a_message_is_in_the_language_of_its_grammar(text, language):
    assert language_of(text) == language


def test_folding_ignores_script_and_case_and_keeps_positions():
    assert folded("İ Don’t 視頻") == "i don't 视频"
