"""How posts did, from a CSV, TSV or .xlsx export as sites and spreadsheets save it."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from io import BytesIO, StringIO
from itertools import islice
from unicodedata import normalize
from zipfile import BadZipFile, ZipFile

from adapters.sources.cells import Column, dates, is_number, numbers
from bot.chat import Problem
from bot.outside import Result
from knowledge.chinese import folded

MEGABYTES, ROWS, TITLE_ROWS = 10, 20_000, 30
_COUNTS = {
    "likes": "likes?|reactions?|[点按]?赞|喜欢|爱心|心情",
    "views": "views?|plays|reads|page ?views|观看|浏览|阅读|播放|点阅",
    "comments": "comments?( added)?|replies|评论|留言|回[复覆]",
    "shares": "shares?|reposts?|retweets?|分享|转发",
    "saves": "saves?|saved|bookmarks?|favou?rites|[收珍]藏|储存",
    "clicks": "(link |url )?clicks?|(连结|链接)?点[击选]",
    "impressions": "impressions?|曝光|展现",
    "reach": "reach|触及人?",
}
_PIECE = "post|tweet|video|article|贴文|帖子|笔记|作品|文章|影片|视频"
_NAMES = {  # What a piece may be called by, best first.
    "title": "title|headline|subject|标题|名称|题目",
    "text": "text|caption|description|message|name|page|content|piece|内容|说明|描述",
    "post": _PIECE,
    "link": "(perma)?link|url|链接|连结|网址",
    "id": "(.* )?id|编号",
}
_DATES = {
    "published": "(publish(ed)?|posted|created)( time| date| at| on)?|(首次)?发[布文](时间|日期)",
    "date": "date( published| posted)?|day|time|(建立|创建)?(日期|时间)",
}
_LABELS = _NAMES | _DATES | {"place": "#|no\\.?|rank|序号|排名"}
_AROUND = f"(total |总)?({_PIECE}|内容)? ?({{}})( count|次?数量?|量)?"
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|average|[合总小]计|[总合]和|汇总|平均值?):?( ?\(.*\))?"
)
_BLANK = re.compile(r"|[-–—/]+|#?n/?a|#div/0!|nan|null|none|无|無", re.IGNORECASE)
type Rows = list[list[str]]


def read_results(name: str, data: bytes) -> list[Result]:
    if len(data) > MEGABYTES << 20:
        raise Problem("file.too_large", megabytes=MEGABYTES)
    if data.startswith(b"\xd0\xcf\x11\xe0"):  # An .xls file, or one with a password.
        raise Problem("outside.sheet_format", name=name)
    sheets, point = (_workbook if data.startswith(b"PK\3\4") else _separated)(name, data)
    if any(len(rows) > ROWS for rows in sheets):
        raise Problem("outside.sheet_long", rows=ROWS)
    results = [result for rows in sheets if _header(rows)[0] for result in _results(rows, point)]
    if not results:
        raise Problem("outside.sheet_empty", name=name)
    return results


def _workbook(name: str, data: bytes) -> tuple[list[Rows], str]:
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in ZipFile(BytesIO(data)).infolist()) > MEGABYTES * 10 << 20:
            raise Problem("outside.sheet_long", rows=ROWS)
        book = load_workbook(BytesIO(data), read_only=True, data_only=True)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in shown:
            sheet.reset_dimensions()  # Exporters misstate them.
        cells = (islice(sheet.values, ROWS + 1) for sheet in shown)
        return [[_texts(row) for row in rows] for rows in cells], "."
    except BadZipFile, KeyError, OSError, SyntaxError, ValueError:
        raise Problem("outside.sheet_format", name=name) from None


def _separated(name: str, data: bytes) -> tuple[list[Rows], str]:
    """The one sheet, and its decimal mark when the separator gives that away."""

    def split(mark: str, limit: int, strict: bool) -> Rows:
        lines = StringIO(data.decode("utf-8-sig"), newline="")
        rows = csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=strict)
        return [_texts(row) for row in islice(rows, limit)]

    try:
        mark = max(",;\t|", key=lambda mark: _header(split(mark, TITLE_ROWS, strict=False))[0])
        return [split(mark, ROWS + 1, strict=True)], "." if mark == "," else ""
    except UnicodeDecodeError:
        raise Problem("outside.sheet_encoding", name=name) from None
    except csv.Error:
        raise Problem("outside.sheet_quotes", name=name) from None


def _texts(row: Iterable[object]) -> list[str]:
    """Cells up to the last one filled. Twelve decimals cannot be taken for thousands."""
    cells = ("" if c is None else f"{c:.12f}" if isinstance(c, float) else str(c) for c in row)
    joined = normalize("NFC", "\0".join(cell.replace("\0", "") for cell in cells))
    return [" ".join(cell.split()) for cell in joined.rstrip("\0 ").split("\0")]


def _fold(text: str) -> str:
    return folded(normalize("NFKC", text)).replace("_", " ")


def _role(heading: str) -> str:
    bare = re.sub(r" ?\([^%]*\)$", "", _fold(heading[:80]))
    known = (_COUNTS | _LABELS).items()
    return next((role for role, words in known if re.fullmatch(_AROUND.format(words), bare)), "")


def _header(rows: Rows) -> tuple[int, int]:
    """How many headings we know in the likeliest header, and its place below any title rows."""
    roles = (set(map(_role, row)) - {""} if len(row) > 1 else set() for row in rows[:TITLE_ROWS])
    scores = [len(found) if found & _NAMES.keys() else 0 for found in roles] or [0]
    return max(scores), scores.index(max(scores))


def _results(rows: Rows, point: str) -> Iterator[Result]:
    top = _header(rows)[1]
    roles = [_role(heading) for heading in rows[top]]
    columns = _columns(rows, top, roles)
    names = [columns[roles.index(role)] for role in _NAMES if role in roles]
    days = dates(next((columns[roles.index(role)] for role in _DATES if role in roles), {}))
    metrics = _metrics(zip(rows[top], roles, columns, strict=True), point)
    for line in sorted(set().union(*metrics.values())):
        if not (piece := next((column[line] for column in names if line in column), "")):
            raise Problem("outside.sheet_unnamed", row=line)
        found = {name: values[line] for name, values in metrics.items() if line in values}
        yield Result(piece, found, days.get(line))


def _columns(rows: Rows, top: int, roles: list[str]) -> list[Column]:
    """The filled cells below the header, less a row of units, notes and totals."""
    columns: list[Column] = [{} for _ in roles]
    for line, row in enumerate(rows[top + 1 :], top + 2):
        filled = {n: cell for n, cell in enumerate(row) if not _BLANK.fullmatch(cell)}
        units = line == top + 2 and not re.search(r"\d", "".join(row))
        if units or len(row) < 2 or _is_total(filled.values()):
            continue
        if len(row) > len(roles):
            raise Problem("outside.sheet_ragged", row=line)
        for n, cell in filled.items():
            columns[n][line] = cell
    return columns


def _is_total(cells: Collection[str]) -> bool:
    totals = [cell for cell in cells if len(cell) < 30 and _TOTAL.fullmatch(_fold(cell))]
    return bool(totals) and all(cell in totals or is_number(cell) for cell in cells)


def _metrics(table: Iterable[tuple[str, str, Column]], point: str) -> dict[str, dict[int, float]]:
    """Columns that we know, under their usual names, and any other that holds mostly numbers."""
    metrics = {}
    for heading, role, column in table:
        if role in _LABELS or not heading:
            continue
        if role or sum(map(is_number, column.values())) * 2 > len(column):
            if (name := role if role and role not in metrics else heading.lower()) in metrics:
                raise Problem("outside.sheet_twice", name=heading)
            metrics[name] = numbers(column, point, whole=bool(role))
    return metrics
