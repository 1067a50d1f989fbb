import pytest

from knowledge.relevance import most_relevant

RULES = [
    "Sign emails as Alex.",
    "I am vegetarian.",
    "Indent Python with four spaces.",
    "貼文不要用表情符號",
    "My knees are bad, so no jogging.",
    "報價一律含稅",
    "Call the Okapi project by its full name.",
]


@pytest.mark.parametrize(
    ("message", "position"),
    [
        ("Where should we have dinner?", 1),
        ("晚餐吃什麼好？", 1),
        ("Fix this function", 2),
        ("帮我写小红书文案", 3),
        ("Plan a workout", 4),
        ("Draft an invoice for the client", 5),
        ("How is okapi going?", 6),
        ("lorem ipsum " * 10_000 + "Reply to this email", 0),
    ],
    ids=range(8),
)
def test_the_rule_that_shares_a_word_or_a_subject_comes_first(message, position):
    assert most_relevant(message, RULES)[0] == position


def test_with_nothing_in_common_the_order_is_kept():
    assert most_relevant("hello", RULES, limit=3) == [0, 1, 2]


def test_empty_texts():
    assert most_relevant("dinner", []) == []
    assert most_relevant("", ["", "!"]) == [0, 1]
