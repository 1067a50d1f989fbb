"""Each kind of check: what passes, how it is repaired, and how it is written and described."""

import json
import re
from pathlib import Path

import pytest

from benchmarks.predict_checks import predict, score
from bot.describe import describe
from bot.locales import LANGUAGES
from knowledge.checks import Check, CheckError, parse_checks
from knowledge.checks.languages import LANGUAGE_NAMES
from knowledge.checks.vocabulary import KINDS

ROOT = Path(__file__).parent.parent
VALUES = {
    "nothing": [None],
    "number": [1, 20],
    "term": ["delve", *"!—;:,?…~"],
    "pair": [("視頻", "影片")],
    "script": ["traditional", "simplified"],
    "language": list(LANGUAGE_NAMES),
    "case": ["lower", "upper"],
}
EVERY_CHECK = [
    Check(name, value, target)
    for name, kind in KINDS.items()
    for value in VALUES[kind.takes]
    for target in (None, "conversation", "draft", "title")
]


def check(spec):
    (one,) = parse_checks(spec)
    return one


@pytest.mark.parametrize(
    ("spec", "good", "bad"),
    [
        ("no_emoji", "© 2027, 3 → 4, #1, `🎉`", "Done ✅"),
        ("script: traditional", "皇后走了三公里。東京の学校へ行く。", "這個软件不错"),
        ("script: simplified", "他说「這樣」就好", "這樣就好"),
        ("language: en", "Try the 牛肉麵 when you are in Taipei.", "你可以試試牛肉麵。"),
        ("language: zh", "用 git rebase 就可以了。", "You can use the rebase command."),
        ("language: fr", "Je pense que le train est en retard.", "I think that the train is late."),
        ("banned: cat", "A category, `cat` and https://x.org/cat", "The CAT sat."),
        ("banned: 賦能", "能夠幫忙", "为企业赋能"),
        ('banned: ","', "It costs 1,000.", "好，可以"),
        ("required: refund", "Refunds take a week.", "No money back."),
        ("max_words: 4", "It's a well-known fact.", "我們明天見"),
        ("max_chars: 5", "**今天天氣好**", "今天天氣很好"),
        ("max_sentences: 2", "Dr. Wu pays 3.50 at 5 p.m. today. Fine!", "好。可以！真的？"),
        ("max_sentences: 1", "Run this:\n```\na. B. C.\n```", "- one\n- two"),
        ("min_sentences: 2", "Yes. It is.", "Yes, it is."),
        ("max_paragraphs: 1", "# Title\n\nOne.\nStill one.", "One.\r\n\r\nTwo."),
        ("min_bullets: 2", "* **One**\n* **Two**", "* One\n\n* * *"),
        ("no_lists", "-5 degrees\n**Note** this\n3.14 is pi", "一、先這樣\n二、再那樣"),
        ("no_tables", "a | b\n---", "| a | b |\n|---|:-:|\n| 1 | 2 |"),
        ("no_headings", "#hashtag\n```\n# comment\n```", "## Plan"),
        ("no_bold", "2**3 + 2**4 and __init__", "This is **it**."),
        ("starts_with: Hi", "**Hi** there", "History is long."),
        ("not_starts_with: 好的", "天氣好的話就去", "好的，我來"),
        ("ends_with: Cheers", "See you. Cheers!", "Cheers. See you."),
        ("not_ends_with: Hope this helps", "Done.", "Done. Hope this helps!"),
        ("no_closing_question", 'Why? She asked "why?"', "還需要什麼嗎？😊"),
        ("case: lower", "see `README` now", "See it"),
        ("json", '```json\n{"a": [1]}\n```', 'Here: {"a": 1}'),
        ("full_width_punctuation", "開啟檔案.txt，3:00 見", "好,明天見."),
    ],
)
def test_a_check_tells_good_from_bad(spec, good, bad):
    assert check(spec).passes(good)
    assert not check(spec).passes(bad)


@pytest.mark.parametrize(
    ("spec", "text", "repaired"),
    [
        ("no_emoji", "🎉 Well done 👨‍👩‍👧! Go 🇹🇼 team", "Well done! Go team"),
        ("no_emoji", "1️⃣ Mix\n- ✅ **Bake**", "1. Mix\n- **Bake**"),
        ("no_emoji", "好喔😊明天見", "好喔明天見"),
        ("script: traditional", "头发干燥，见 `头发`", "頭髮乾燥，見 `头发`"),
        ("replace: customer -> client", "Customer care for a customer", "Client care for a client"),
        ("replace: Acme -> Acme Ltd", "Acme and Acme Ltd", "Acme Ltd and Acme Ltd"),
        ("replace: 視頻 -> 影片", "这个视频", "这个影片"),
        ('banned: "!"', "Great! a != b 太好了！", "Great. a != b 太好了。"),
        ("banned: —", "Fast — and cheap, 3—4 days", "Fast, and cheap, 3-4 days"),
        ("no_bold", "A **big** deal", "A big deal"),
        ("no_headings", "## Plan\nGo.", "Plan\nGo."),
        ("full_width_punctuation", "好, 明天見!", "好，明天見！"),
        ("case: upper", "see https://x.org/a", "SEE https://x.org/a"),
        ("banned: delve", "We delve.", "We delve."),
        ("max_words: 1", "Never cut short.", "Never cut short."),
    ],
)
def test_a_repair_changes_only_what_it_must(spec, text, repaired):
    assert check(spec).repair(text) == repaired


@pytest.mark.parametrize(
    ("spec", "parts"),
    [
        ("no_emoji", "conversation draft title"),
        ("no_emoji, of: draft", "draft title"),
        ("no_emoji, of: conversation", "conversation"),
        ("max_sentences: 3", "conversation"),
        ("language: en", "conversation"),
        ("max_words: 80, of: draft", "draft"),
        ("max_chars: 20, of: title", "title"),
    ],
)
def test_a_check_covers_its_target(spec, parts):
    assert list(filter(check(spec).covers, ["conversation", "draft", "title"])) == parts.split()


@pytest.mark.parametrize(
    ("specs", "conflict"),
    [
        ("script: traditional, script: simplified", True),
        ("max_words: 50, max_words: 80", True),
        ("max_words: 50, min_words: 80", True),
        ("banned: cheers, ends_with: Cheers", True),
        ("replace: a -> b, replace: b -> a", True),
        ("no_lists, min_bullets: 3", True),
        ("max_words: 80, min_words: 50", False),
        ("max_words: 50, max_words: 80, of: draft", False),
        ("banned: a, banned: b", False),
    ],
)
def test_conflicts_are_found_from_either_side(specs, conflict):
    one, other = parse_checks(specs)
    assert one.conflicts_with(other) == other.conflicts_with(one) == conflict


@pytest.mark.parametrize(
    "written",
    [
        ["no_emoji", {"max_chars": 20, "of": "title"}],
        ["no_emoji", "max_chars: 20, of: title"],
        "[no_emoji, {max_chars: 20, of: title}]",
        "No-Emojis，Max Characters：２０，of：Titles",
    ],
)
def test_checks_are_read_however_they_were_typed(written):
    assert parse_checks(written) == (Check("no_emoji"), Check("max_chars", 20, "title"))


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("be_nice", "unknown check 'be_nice'"),
        ("max_words: many", "whole number"),
        ("max_words: 0", "above zero"),
        ("script: cursive", "traditional, simplified"),
        ("no_emoji, of: poem", "conversation, draft or title"),
        ("replace: a", "two different terms"),
        ("banned", "a word or phrase"),
        ("[no_emoji", "unbalanced"),
    ],
)
def test_a_bad_check_names_its_cause(written, cause):
    with pytest.raises(CheckError, match=cause):
        parse_checks(written)


def test_every_check_survives_being_written_down():
    assert parse_checks([one.spec() for one in EVERY_CHECK]) == tuple(EVERY_CHECK)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_check_has_a_description_of_its_own(language):
    assert len({describe(one, language) for one in EVERY_CHECK}) == len(EVERY_CHECK)


def test_descriptions_are_plain_words():
    checks = parse_checks("no_emoji, max_chars: 20, of: title, max_sentences: 1, banned: {a}*")
    assert [describe(one, "en") for one in checks] == [
        "no emoji",
        "title of at most 20 characters",
        "at most 1 sentence",
        'never "{a}*"',
    ]
    assert describe(checks[1], "zh-Hant") == "標題最多 20 字"


def test_the_prompt_teaches_the_whole_vocabulary_in_forms_that_parse():
    examples = re.findall("`(.+?)`", (ROOT / "prompts/checks.md").read_text(encoding="utf-8"))
    taught = {one.name for one in parse_checks(examples)}
    assert taught == {name for name in KINDS if not name.startswith("min_")}


def test_the_benchmark_predicts_without_labels_and_scores_with_them(tmp_path, capsys):
    constraints = [{"type": "punctuation:no_comma", "args": {}}, {"type": "x:y", "args": {}}]
    row = {"constraints": constraints, "responses": [{"text": "a, b"}, {"text": "a b"}]}
    assert predict(row) == {"passes": [[False, None], [True, None]]}
    row["responses"] = [{"text": "a, b", "passes": [False, True]}]
    (tmp_path / "constraints.jsonl").write_text(json.dumps(row))
    score(tmp_path)
    assert "agreement: 1/1 (100.0%)\ncoverage: 1/2 (50.0%)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "passes"),
    [("Fresh #tea", False), ("好喝#奶茶", False), ("C# is #1, in #ff0000\n# Title", True)],
)
def test_a_banned_hash_means_hashtags(text, passes):
    assert Check("banned", "#").passes(text) is passes
