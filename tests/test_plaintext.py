"""Markdown as clean text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.plaintext import plain_text
from bot.locales import literal


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("", ""),
        ("# Plan\n\n**Bold**, *slanted* and `a*b`.", "Plan\n\nBold, slanted and a*b."),
        ("one\r\ntwo\r\n\r\n---", "one\ntwo\n\n———"),
        ("- a\n  - b\n- c", "• a\n   • b\n• c"),
        ("3. a\n4. b", "3. a\n4. b"),
        ("> said\n>\n> twice", "│ said\n│\n│ twice"),
        ("```py\nif a < b:\n    x = '**&amp;**'\n```", "if a < b:\n    x = '**&amp;**'"),
        ("```\nnever closed *", "never closed *"),
        ("[docs](https://a.example/x)", "docs ( https://a.example/x )"),
        ("<https://a.example> ![](https://a.example/i)", "https://a.example https://a.example/i"),
        ("~~Monday~~ Friday", "~Monday~ Friday"),
        ("**注意：**內容", "注意：內容"),
        ("請看**「報價」**和**「合約」**吧", "請看「報價」和「合約」吧"),
        ("用Figma**改報價**", "用Figma改報價"),
        ("**注意：**用`ls`，**`rm`很危險：**小心", "注意：用ls，rm很危險：小心"),
        ("| Day | Cost |\n|-|-|\n| Mon | 3 |", "Day: Cost\nMon: 3"),
        ("|A|B|C|\n|-|-|-|\n|1|2|3|\n|4|5|6|", "A: 1\nB: 2\nC: 3\n\nA: 4\nB: 5\nC: 6"),
    ],
)
def test_markup_becomes_text(markdown, text):
    assert plain_text(markdown) == text


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 and 2**3**4",
        "call __init__ in my_file_name",
        "https://a.example/_next_/a_b?c=1&copy=2",
        "<b>a</b> & <script>",
        "#hashtag for $5",
        "[1]: https://a.example",
        "|a|b|\n|-|-|\n|1|2|lost?|",
        ">" * 100 + " deep",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert plain_text(text) == text


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("ab中：*_`[]()<>~|&#;\\!-", min_size=1))
def test_a_persons_escaped_words_come_back_unchanged(words):
    assert plain_text(f"Saved: {literal(words)}") == f"Saved: {words}"


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"*_`[]()>~|#-\n ", "**", "\n\n", "|-|-|\n", "word", "字"])))
def test_no_word_is_lost(pieces):
    text = plain_text("".join(pieces).replace("``", "` ").replace("~~~", "~"))
    assert text.count("word") >= pieces.count("word")
