"""Cutting text to LINE's length, which it counts in UTF-16 units."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.cutting import units
from adapters.line.bubbles import split

FAMILY = "👨‍👩‍👧"


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(["a", "字", "。", " ", "\n", "😀", FAMILY, "👍🏽", "é"]), min_size=30)
)
def test_pieces_fit_and_nothing_is_lost(symbols):
    text = "".join(symbols)
    pieces = split(text, 40)
    assert all(units(piece) <= 40 for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert sum(piece.count(FAMILY) for piece in pieces) == text.count(FAMILY)


@pytest.mark.parametrize(("text", "count"), [("a" * 5000, 1), ("a" * 5001, 2), ("😀" * 2501, 2)])
def test_the_limit_is_exact(text, count):
    assert len(split(text, 5000)) == count


def test_a_paragraph_is_a_better_place_to_cut_than_a_word():
    assert split("one two three\n\nfour five six", 22) == ["one two three\n\n", "four five six"]
