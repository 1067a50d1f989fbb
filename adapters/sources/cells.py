"""A spreadsheet column's numbers or dates, however they are spelled. Nothing is guessed."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from unicodedata import normalize

from dateutil.parser import parse

from bot.chat import Problem

type Column = dict[int, str]  # The filled cells, by their row numbers.
_UNITS = {"": 1, "%": 0.01, "k": 1e3, "千": 1e3, "w": 1e4, "万": 1e4, "萬": 1e4, "m": 1e6}
_UNITS |= {"亿": 1e8, "億": 1e8, "b": 1e9}
_NUMBERS = {
    point: re.compile(
        rf"'?[$€£¥]?([-+]?(?:[1-9]\d{{0,2}}(?:[{group} ']\d{{3}}){{1,4}}|\d{{1,15}})"
        rf"(?:[{point}]\d+)?(?:e[-+]?\d\d?)?) ?([{''.join(_UNITS)}]?)\+?"
    )
    for point, group in (".,", ",.")
}


def is_number(cell: str) -> bool:
    return bool(_number(cell, whole=False))


def numbers(column: Column, usual_point: str, whole: bool) -> dict[int, float]:
    readings = {row: _number(cell, whole) for row, cell in column.items()}
    return _settle(column, readings, "outside.sheet_number", usual_point)


def dates(column: Column) -> dict[int, date]:
    readings = {row: _date(normalize("NFKC", cell)) for row, cell in column.items()}
    return _settle(column, readings, "outside.sheet_date", "")


def _settle[T](column: Column, ways: dict[int, dict[str, T]], key: str, usual: str) -> dict[int, T]:
    """A cell that reads two ways follows the cells of its column that read only one way."""
    styles = {style for one in ways.values() if len(one) == 1 for style in one} or {usual}
    settled = {}
    for row, readings in ways.items():
        values = {readings[style] for style in styles & readings.keys() or readings}
        if len(values) != 1:
            raise Problem(key, row=row, value=column[row][:60])
        settled[row] = values.pop()
    return settled


def _number(cell: str, whole: bool) -> dict[str, float]:
    """What a cell would mean with each decimal mark. A count has to be a whole number."""
    if cell.isdecimal() and len(cell) <= 15:
        return dict.fromkeys(_NUMBERS, float(cell))
    text, readings = normalize("NFKC", cell).lower().replace("−", "-"), {}
    for point, shape in _NUMBERS.items():
        if match := shape.fullmatch(text):
            plain = re.sub(rf"[^-+e\d{point}]", "", match[1]).replace(point, ".")
            readings[point] = round(float(plain) * _UNITS[match[2]], 8)
    if whole and text[-1].isdigit():  # So "1.000" is a thousand, and never one.
        readings = {point: n for point, n in readings.items() if n == max(readings.values())}
    return {point: n for point, n in readings.items() if not whole or n.is_integer()}


def _date(text: str) -> dict[str, date]:
    """What a cell would mean in each order of day and month."""
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):  # A spreadsheet's count of days.
        return {"serial": date(1899, 12, 30) + timedelta(int(text[:5]))}
    if match := re.match(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)", text):
        orders = {"year first": match.group(1, 2, 3)}
    elif match := re.match(r"(\d\d?)[-/.](\d\d?)[-/.](?:20)?(\d\d)(?!\d)", text):
        one, two, year = match[1], match[2], f"20{match[3]}"
        orders = {"day first": (year, two, one), "month first": (year, one, two)}
    else:
        return _date_in_words(text)
    readings = {}
    for order, parts in orders.items():
        with suppress(ValueError):
            readings[order] = date(*map(int, parts))
    return readings


def _date_in_words(text: str) -> dict[str, date]:
    with suppress(ValueError, OverflowError):
        defaults = (datetime(n, n, n, tzinfo=UTC) for n in (4, 8))
        first, second = (parse(text, default=one, ignoretz=True).date() for one in defaults)
        if first == second and re.search(r"(?i)[a-z]{3}|^\d{8}$", text):  # No part is missing.
            return {"words": first}
    return {}
