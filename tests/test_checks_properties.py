"""What must hold for any text, tried on seeded random ones."""

import contextlib
import random
import subprocess
import sys

import pytest

from knowledge.checks import CheckError, derive, lifts, parse_checks, situation
from knowledge.checks.vocabulary import KINDS

REPAIRS = parse_checks("""
    no_emoji, script: traditional, script: simplified, no_bold, no_headings, case: lower
    case: upper, full_width_punctuation, banned: "!", banned: —, banned: ";"
    replace: user -> member, replace: 视频 -> 影片, replace: Acme -> Acme Ltd
""")
PROSE = [
    *("Hello there!", "The user — a User; users", "Acme", "Acme Ltd", "**bold**", "\n## Plan\n"),
    *("😊", "👨‍👩‍👧", "👍🏽", "🇹🇼", "1️⃣", "❤️", "\n", "\n\n", "\n- ", "3.14", "Wow!!", "a_b"),
    *("这个视频很好,", "這個軟體不錯!", "头发干了。", "然后呢？", "好——就這樣；", "皇后"),
]
PROTECTED = [
    "`User 😊 **视频**!;`",
    "\n```py\n# User 😊 — **这個**!;\n```\n",
    "\n~~~\n## Acme 视频!\n~~~\n",
    "https://Example.com/User/视频?a=1;b=Acme",
    "User@Acme.com",
    '"The User said 😊 **no**!"',
    "「这個视频,好!😊」",
    "“Acme — 這个; ok”",
    "\n> ## User 😊 这個!\n",
]
JAPANESE = ["東京の学校で国語を勉強します。", "会社の写真を図書館で見た。", "時間がない。"]
SCRAPS = [
    *KINDS,
    *"[]{}:,\"'\n -：，「」\0*#&!?|>\\`%@\ue000\ue800\ufffc\ud800İ",
    *("of", "title", "20", "-1", "1e9", "->", "null", "true", "traditional", "<<", "? ", "!!set"),
    *("no ", "emoji", "don't ", "use ", "say ", "at most ", " words", "when ", " unless ", "a "),
    *("不要", "用", "三", "百", "零", "句", "字", "以內", "時", "除非", "標題", "繁體", "hundred "),
]


def texts(pieces, count, glue=(" ",)):
    chance = random.Random(4)
    for _ in range(count):
        chosen = chance.choices(pieces, k=chance.randint(1, 9))
        yield chosen, "".join(piece + chance.choice(glue) for piece in chosen)


@pytest.mark.parametrize("check", REPAIRS, ids=repr)
def test_a_repair_leaves_code_links_and_quotations_intact(check):
    for chosen, text in texts(PROSE + PROTECTED, 300):
        repaired = check.repair(f"So {text}")
        assert all(repaired.count(span) == chosen.count(span) for span in PROTECTED), text


@pytest.mark.parametrize("check", parse_checks("script: zh-TW, script: zh-CN"), ids=repr)
def test_a_script_repair_leaves_japanese_intact(check):
    for chosen, text in texts(PROSE + JAPANESE, 500):
        assert all(check.repair(text).count(one) == chosen.count(one) for one in JAPANESE), text


@pytest.mark.parametrize("check", REPAIRS, ids=repr)
def test_a_repair_passes_and_a_second_changes_nothing(check):
    for _, text in texts(PROSE + PROTECTED + JAPANESE, 300, glue=(" ", "")):
        repaired = check.repair(text)
        assert check.passes(repaired), text
        assert check.repair(repaired) == repaired


@pytest.mark.parametrize("check", [one for one in REPAIRS if one.streamable], ids=repr)
def test_a_streamed_prefix_never_shows_a_violation(check):
    for _, text in texts(PROSE + PROTECTED, 25):
        for end in range(len(text)):
            assert check.passes(check.repair(text[:end])), text[:end]


def test_scraps_are_read_or_refused_with_a_check_error():
    read = 0
    for chosen, text in texts(SCRAPS, 3000, glue=("", ": ", ", ")):
        for raw in (text, f"[{text}]", {chosen[0]: chosen[1:]}, {chosen[0]: {1: None}}):
            with contextlib.suppress(CheckError):
                checks = parse_checks(raw)
                assert parse_checks([one.spec() for one in checks]) == checks
                read += bool(checks)
    assert read > 50


@pytest.mark.parametrize(
    "text", ["[" * 5000, "{a: " * 600, "[&a [*a]]", "max_words: " + "9" * 5000]
)
def test_nesting_and_size_are_refused_with_a_check_error(text):
    with pytest.raises(CheckError):
        parse_checks(text)


def test_any_words_give_checks_that_can_be_saved_and_conditions_that_were_said():
    checks = (*REPAIRS, *parse_checks("max_words: 5, min_chars: 9, required: (, json"))
    for _, text in texts(SCRAPS[len(KINDS) :], 1500, glue=("",)):
        assert parse_checks([one.spec() for one in derive(text)]) == derive(text)
        assert all(part in text for said in situation(text) for part in said.split("; "))
        assert not any(one.waived_by(text) and not one.touched_by(text) for one in checks)
        assert not lifts(text, checks[0])


def test_importing_loads_no_dictionary():
    code = "import sys, knowledge.checks; print({'emoji', 'opencc', 'yaml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
