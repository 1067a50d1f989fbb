"""Markdown as Block Kit: nothing lost, nothing that Slack would refuse."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.slack.blocks import inert, render
from bot.chat import Button, Outgoing
from bot.locales import literal
from tests.standins.slack_rules import check_blocks, effects, nodes, shown

PIECES = [
    *"*_`~#>-|[]()<>&@!:./\\ \n",
    "```",
    "1. ",
    "word",
    "字",
    "🙂",
    "https://a.example",
    "here",
]
markup = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def messages(text, role="reply"):
    parts = render(Outgoing(text, role))
    for part in parts:
        check_blocks(part.blocks())
        check_blocks(part.plain_blocks())
    return [part.blocks() for part in parts]


@pytest.mark.parametrize(
    ("markdown", "reading"),
    [
        ("# Plan\n\nOne\ntwo\n\nThree", "Plan\n\nOne\ntwo\n\nThree"),
        ("3. a\n   - b\n4. c", "3. a\n  • b\n4. c"),
        ("42.", "42."),
        ("2*3*4 in __init__", "2*3*4 in __init__"),
        ("<b>a</b> &amp; `<b>`", "<b>a</b> & <b>"),
        ("|Item|Price|\n|-|-|\n|Tea|3|", "Item: Price\nTea: 3"),
        ("[notes](notes/a.md)", "notes (notes/a.md)"),
        ("[1]: https://a.example", "[1]: https://a.example"),
        (literal("*a* [b](c) <d> # e"), "*a* [b](c) <d> # e"),
        ("> " * 60 + "deep", "> " * 60 + "deep"),
    ],
)
def test_markdown_reads_as_meant(markdown, reading):
    assert [shown(blocks) for blocks in messages(markdown)] == [reading]


@pytest.mark.parametrize(
    ("markdown", "leaf"),
    [
        ("a ***b***", {"type": "text", "text": "b", "style": {"bold": True, "italic": True}}),
        ("**注意：**內容", {"type": "text", "text": "注意：", "style": {"bold": True}}),
        ("用**粗體**字", {"type": "text", "text": "粗體", "style": {"bold": True}}),
        ("[a](https://a.example)", {"type": "link", "url": "https://a.example", "text": "a"}),
    ],
)
def test_styles_and_links(markdown, leaf):
    assert leaf in nodes(messages(markdown))


@pytest.mark.parametrize("around", ["({}).", "請看{}，謝謝", "{}"])
def test_a_bare_address_is_a_link(around):
    address = "https://a.example/a_(b)?x=1&y=%20+z#top"
    assert [n["url"] for n in nodes(messages(around.format(address))) if "url" in n] == [address]


def test_long_code_stays_code_in_every_part():
    code = "if a < b && c > d: say('🙂🙂🙂🙂')\n" * 300
    parts = messages(f"```\n{code}```")
    assert {blocks[0]["elements"][0]["type"] for blocks in parts} == {"rich_text_preformatted"}
    assert "".join(map(shown, parts)) == code.rstrip()
    assert all(shown(blocks).startswith("if a") for blocks in parts)


@pytest.mark.parametrize(
    "unit", ["🙂", "- **x**\n", "***~~`x`~~*** ", "[x](https://a.example) ", '"\\\\x', "1. x\n"]
)
def test_dense_text_is_split_into_parts_that_fit(unit):
    mark = "🙂" if unit == "🙂" else "x"
    assert "".join(map(shown, messages(unit * 2500))).count(mark) == 2500


def test_buttons_go_on_the_last_part_or_alone():
    buttons = (Button("Undo", "u"), Button("Again", "u"))
    assert [p.buttons for p in render(Outgoing("word " * 1000, buttons=buttons))] == [(), buttons]
    [alone] = render(Outgoing("", buttons=buttons))
    check_blocks(alone.blocks())
    assert render(Outgoing(" \n")) == []


@seeded
@given(markup)
def test_any_markup_is_accepted_and_harmless(text):
    messages(text)
    for part in render(Outgoing(text)):
        update = {"text": part.notification, "blocks": part.blocks(links=False)}
        assert effects(update, previews=True) == ([], [])


@seeded
@given(markup)
def test_a_draft_is_verbatim(text):
    assert [shown(blocks) for blocks in messages(f"Dear {text}", "draft")] == [f"Dear {text}"]


@seeded
@given(markup, markup)
def test_streamed_text_only_grows_and_is_harmless(start, rest):
    assert inert(start + rest).startswith(inert(start))
    assert effects({"text": inert(start + rest)}, previews=True) == ([], [])
