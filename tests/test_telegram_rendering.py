"""Markdown becomes entities and parts, and nothing is lost on the way."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.telegram.rendering import render, verbatim
from bot.locales import literal
from tests.standins.telegram import units


def marked(part, kind):
    data = part.text.encode("utf-16-le")
    spans = [(e.offset * 2, (e.offset + e.length) * 2) for e in part.entities if e.type == kind]
    return [data[start:end].decode("utf-16-le") for start, end in spans]


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("Use List<String> here", "Use List<String> here"),
        ("<div>\nkept\n</div>", "<div>\nkept\n</div>"),
        ("a || b || c", "a || b || c"),
        ("$HOME/$USER costs $5", "$HOME/$USER costs $5"),
        ("3~5 天或 ~7~ 天", "3~5 天或 ~7~ 天"),
        ("# Title\n\n- [x] done", "Title\n\n• [x] done"),
        ("[notes](a/b.md) [Sam](tg://user?id=1)", "notes (a/b.md) Sam (tg://user?id=1)"),
        ("![](https://example.com/a.png)", "https://example.com/a.png"),
        ("<a@example.com>", "a@example.com"),
        ("[1]: https://example.com", "[1]: https://example.com"),
        ("`注意：**a` \\[\\alpha\\]", "注意：**a [\\alpha]"),
        (literal("*a* <b> [c](d) _e_"), "*a* <b> [c](d) _e_"),
    ],
)
def test_text_is_neither_dropped_nor_decorated(markdown, text):
    assert [part.text for part in render(markdown)] == [text]


def test_a_link_in_a_table_keeps_its_address():
    [part] = render("| a |\n|---|\n| [b](https://example.com) |")
    assert "b (https://example.com)" in marked(part, "pre")[0]


def test_bold_beside_chinese_punctuation():
    [part] = render("🙂**注意：**先看**「這個」**再說")
    assert (part.text, marked(part, "bold")) == ("🙂注意：先看「這個」再說", ["注意：", "「這個」"])


@pytest.mark.parametrize("convert", [render, verbatim])
def test_a_long_code_block_stays_code_in_every_part(convert):
    code = "\n".join(f"if a < {n} && b: print('🙂🙂')" for n in range(320))
    parts = convert(f"```python\n{code}\n```")
    assert len(parts) == 3 and "".join(marked(part, "pre")[0] for part in parts) == code
    assert {entity.language for part in parts for entity in part.entities} == {"python"}


def test_a_code_block_that_fits_a_message_is_not_cut():
    code = "\n".join(["x = 1"] * 400)
    parts = render(f"{'word ' * 600}\n\n```\n{code}\n```\n\nDone.")
    assert [marked(part, "pre") for part in parts] == [[], [code]]


def test_two_blocks_in_a_draft_are_left_as_written():
    draft = "```\na\n```\nand\n```\nb\n```"
    assert [(part.text, part.entities) for part in verbatim(draft)] == [(draft, ())]


def test_no_link_is_lost_to_the_entity_limit():
    parts = render("\n".join(f"- [{n}](https://example.com/{n})" for n in range(250)))
    assert [len(part.entities) for part in parts] == [100, 100, 50]


PIECES = ["字" * 1500, "🙂" * 1100, "word " * 300, "**", "`", "\n", "\n\n", "\n```\n", "> ", "<b>"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_every_part_fits_and_no_word_is_lost(markdown):
    parts = render(markdown)
    for part in parts:
        assert part.text.strip() and units(part.text) <= 4096
        assert all(0 <= e.offset < e.offset + e.length <= units(part.text) for e in part.entities)
    shown = "".join(part.text for part in parts)
    assert [shown.count(c) for c in "字🙂w"] == [markdown.count(c) for c in "字🙂w"]
