from datetime import date, datetime
from io import BytesIO

import pytest
from openpyxl import Workbook

from adapters.spreadsheets import read_results
from bot.outside import Result
from tests.standins.outside import open_world, refused

CLEAN = "Title,Date,Views,Likes,CTR\n手沖,2026-03-14,12000,2077,0.045\nTea,2026-03-02,950,0,0.5\n"
RESULTS = [
    Result("手沖", {"views": 12000, "likes": 2077, "ctr": 0.045}, date(2026, 3, 14)),
    Result("Tea", {"views": 950, "likes": 0, "ctr": 0.5}, date(2026, 3, 2)),
]


def read(text):
    return read_results("posts.csv", text.encode())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("2077", "2.077"),
        f"Post report\nTotal views,12950\n\nPost,,Engagement,,\n{CLEAN},,,,\nTotal,,12950,2077,\n",
        CLEAN.replace("2077", '"2,077"').replace("12000", "12K").replace("0.045", "4.5%"),
        CLEAN.replace("2026-03-14", "14/03/2026").replace("2026-03-02", "02/03/2026"),
        CLEAN.replace("2026-03-14", "3/14/26 9:00").replace("2026-03-02", "3/2/26 9:00"),
        CLEAN.replace("2026-03-14", '"Mar 14, 2026"').replace("2026-03-02", "46083"),
        "貼文標題,發佈時間,瀏覽次數,按讚數,CTR\n"
        "手沖,2026/3/14 下午 3:00,1.2萬,２，０７７,４．５％\n"
        "Tea,2026/3/2,950,0,50%\n總計,-,12950,2077,-\n",
        "序号,笔记标题,首次发布时间,体裁,观看量,点赞,CTR\n"
        "1,手沖,2026年03月14日10时,图文,1.2w,2077,4.5%\n"
        "2,Tea,2026年03月02日09时,视频,950,0,50%\n",
        "Content,Video title,Video publish time,Views,Likes,CTR\nTotal,,,12950,2077,0.1\n"
        "x1,手沖,2026-03-14T23:00:00-08:00,12000,2077,0.045\nx2,Tea,2 March 2026,950,0,0.5\n",
    ],
)
def test_as_people_save_it(text):
    assert read(text) == RESULTS


def test_gaps_stay_gaps_and_a_link_stands_in_for_a_title():
    text = 'Caption,Permalink,Likes,Follows\n,https://a.example/1,n/a,"1,200"\n'
    text += "Total recall,,3,#DIV/0!\n"
    expected = [
        Result("https://a.example/1", {"follows": 1200}),
        Result("Total recall", {"likes": 3}),
    ]
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "key", "values"),
    [
        ("Title,Date,Likes\nA,01/02/2026,1", "date", {"row": 2, "value": "01/02/2026"}),
        ("Title,Date,Likes\nA,14 March,1", "date", {}),
        ("Title,Date,Likes\nA,2026-02-30,1", "date", {}),
        ("Title;Revenue\nA;1.234", "number", {"value": "1.234"}),
        ("Title,Likes\nA,1\nB,lots", "number", {"row": 3}),
        ("Title,Likes\nA,1\nB,about 5", "number", {"row": 3}),
        ("Title,Likes\nA,2,077", "ragged", {"row": 2}),
        ("Title,Likes\n,5", "unnamed", {"row": 2}),
        ("Title,Likes,Likes\nA,1,2", "twice", {}),
        ('Title,Likes\n"A,1\nB,2', "quotes", {}),
        ("Date,Likes\n2026-01-01,1", "empty", {}),
        ("", "empty", {}),
        ("PK\3\4", "format", {}),
        pytest.param("Title,Likes\n" + "A,1\n" * 20_001, "long", {}, id="long"),
    ],
)
def test_what_is_unclear_is_named(text, key, values):
    with refused(f"outside.sheet_{key}", **values):
        read(text)


async def test_a_workbook_and_a_refusal_through_the_world(tmp_path):
    book, file = Workbook(), BytesIO()
    book.active.append(["Exported", "2026-04-01"])
    sheet = book.create_sheet("Posts")
    sheet.append(["March"])
    sheet.append(["Title", "Date", "Views", "Likes", "CTR"])
    sheet.append(["手沖", datetime(2026, 3, 14, 9), "1.2萬", 2077, 0.045])  # noqa: DTZ001
    sheet.append(["Tea", date(2026, 3, 2), 950.0, 0, 0.5])
    sheet.append(["合計", None, 12950, "=SUM(D3:D4)"])
    book.copy_worksheet(sheet).sheet_state = "hidden"
    book.save(file)
    async with open_world(tmp_path) as world:
        assert await world.read_results("posts.xlsx", file.getvalue()) == RESULTS
        for encoding in ("big5", "utf-16"):
            with refused("outside.sheet_encoding", name="posts.csv"):
                await world.read_results("posts.csv", CLEAN.encode(encoding))
