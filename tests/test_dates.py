from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.dates import absolute, mentions

TODAY = date(2027, 1, 6)  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Call Ana tomorrow.", "Call Ana 2027-01-07."),
        ("Tomorrow's demo", "2027-01-07's demo"),
        ("Flies the day after tomorrow", "Flies 2027-01-08"),
        ("Dinner tonight", "Dinner 2027-01-06 night"),
        ("Dentist next Friday", "Dentist 2027-01-15"),
        ("Report by Friday", "Report by 2027-01-08"),
        ("Due Monday", "Due 2027-01-11"),
        ("Party this Saturday", "Party 2027-01-09"),
        ("Moved last Wednesday", "Moved 2026-12-30"),
        ("Paid 3 days ago", "Paid 2027-01-03"),
        ("Runs every day from tomorrow", "Runs every day from 2027-01-07"),
        ("明天交報告", "2027-01-07交報告"),
        ("明天3點開會", "2027-01-07 3點開會"),
        ("明晚聚餐", "2027-01-07晚上聚餐"),
        ("后天到上海", "2027-01-08到上海"),
        ("下週三看牙醫", "2027-01-13看牙醫"),
        ("下週三一起吃飯", "2027-01-13一起吃飯"),
        ("下个礼拜天搬家", "2027-01-17搬家"),
        ("上週三簽約", "2026-12-30簽約"),
        ("週五前回覆", "2027-01-08前回覆"),
        ("每週三游泳，明天休息", "每週三游泳，2027-01-07休息"),
    ],
)
def test_relative_days_become_dates(text, expected):
    assert absolute(text, TODAY) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Swims on Tuesdays",
        "Swims every Tuesday",
        "Always sends the report by Friday",
        "Timesheets are due Friday each week",
        "Met Bo on Friday",
        "Closed the last Friday of the month",
        "Leaves a week from tomorrow",
        "Moves next month",
        "Reads USA Today",
        "See https://example.com/today/news",
        'Likes "Yesterday"',
        "每週三游泳",
        "每週五前交週報",
        "下週一到週三出差",
        "下週三次會議",
        "以後天天跑步",
        "目前天氣很好",
        "說明天氣",
        "喜歡《明天會更好》",
        "晚上週三才有空",
    ],
)
def test_habits_titles_and_unclear_dates_stay(text):
    assert absolute(text, TODAY) == text


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("in May", "2026-05-01", "2026-05-31"),
        ("in January", "2027-01-01", "2027-01-31"),
        ("February 2024", "2024-02-01", "2024-02-29"),
        ("on 3rd of March, 2025", "2025-03-03", "2025-03-03"),
        ("Dec 25", "2026-12-25", "2026-12-25"),
        ("2026-11-02", "2026-11-02", "2026-11-02"),
        ("在2026-11-02那天", "2026-11-02", "2026-11-02"),
        ("last week", "2026-12-28", "2027-01-03"),
        ("last weekend", "2027-01-02", "2027-01-03"),
        ("two months ago", "2026-11-01", "2026-11-30"),
        ("on Monday", "2027-01-04", "2027-01-04"),
        ("5月2號", "2026-05-02", "2026-05-02"),
        ("去年十二月二十五日", "2026-12-25", "2026-12-25"),
        ("上個月", "2026-12-01", "2026-12-31"),
        ("三天前", "2027-01-03", "2027-01-03"),
        ("２０２５年", "2025-01-01", "2025-12-31"),
    ],
)
def test_the_days_that_a_question_names(text, first, last):
    [found] = mentions(text, TODAY)
    assert (str(found.first), str(found.last)) == (first, last)


@pytest.mark.parametrize("text", ["May I ask?", "February 30", "13月", "march on", "三個月"])
def test_what_is_no_date(text):
    assert mentions(text, TODAY) == []


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("0139一三十两上下這週天月年號前後明 -"))
def test_mentions_are_ordered_and_never_overlap(text):
    edges = [edge for found in mentions(text, TODAY) for edge in (found.start, found.end)]
    assert edges == sorted(edges)


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("Call Mei on Friday", "Call Mei on 2027-01-08"),
        ("Feed the cat on Wednesday", "Feed the cat on 2027-01-06"),
        ("Pay tax by March 5", "Pay tax by 2027-03-05"),
        ("Rent was due December 28", None),
        ("Rent due December 28", "Rent due 2026-12-28"),
        ("週五交報告", "2027-01-08交報告"),
        ("3月1日前繳稅", "2027-03-01前繳稅"),
        ("三天後回電", "2027-01-09回電"),
        ("Summarise what we agreed on Monday", None),
        ("Follow up on Monday's call", None),
        ("週一的會議記錄", None),
        ("Plan the Black Friday sale", None),
        ("Water the fern on Friday every week", None),
        ("Renew by March 5, 2029", None),
        ("Pay tax by 3/15.", "Pay tax by 2027-03-15."),
        ("Pay tax by 15/3", "Pay tax by 2027-03-15"),
        ("3/15 交報告", "2027-03-15 交報告"),
        ("報告3/5前寄出", "報告2027-03-05前寄出"),
        ("15號前繳房租", "2027-01-15前繳房租"),
        ("五號要交報告", "2027-02-05要交報告"),
        ("下個月15號前繳房租", "2027-02-15前繳房租"),
        ("Pay tax by 3/5", None),
        ("Pay tax by 3/15/2028", None),
        ("Keep the server on 24/7", None),
        ("3/16 drill bit", None),
        ("Buy a 3/16 drill bit", None),
        ("1/2 杯糖", None),
        ("15號公車改道", None),
        ("中山路15號前集合", None),
        ("每月15號前繳房租", None),
        ("每個月 15 號前繳房租", None),
    ],
)
def test_a_to_do_looks_ahead(said, written):
    assert absolute(said, TODAY, is_to_do=True) == (written or said)
    assert absolute(said, TODAY) == said
