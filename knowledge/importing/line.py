"""LINE's "export chat history" text files, in English and Chinese."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from itertools import pairwise

from knowledge.files import Unreadable
from knowledge.importing.found import Finds

_TITLE = re.compile(
    r"\[LINE\]\s*(?:Chat history (?:with|in) |[與与]\s*)?(.*?)(?:的聊天[記紀记][錄录])?"
)
_WEEKDAYS = ("mon 一", "tue 二", "wed 三", "thu 四", "fri 五", "sat 六", "sun 日 天")
_WEEKDAY = r"(?:星期|[週周])?([一二三四五六日天])|(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_DAY = re.compile(
    rf"(?:(?:{_WEEKDAY}),? )?(?P<numbers>\d{{1,4}}[/.-]\d\d?[/.-]\d{{1,4}})"
    rf",? ?(?:[(（]?(?:{_WEEKDAY})[)）]?)?\s*",
    re.IGNORECASE,
)
_MESSAGE = re.compile(
    r"(上午|下午)? ?(\d\d?):([0-5]\d)[ \u202f]?([AP]M)?\t(?:([^\t]*)\t)?(.*)", re.I
)
_NO_WORDS = re.compile(
    r"\[(?:貼圖|贴图|照片|[圖图]片|影片|视频|檔案|文件|語音訊息|语音消息|相簿|記事本|聯絡資訊"
    r"|Sticker|Photo|Video|File|Voice message|Album|Contact)\]|☎.*"
    r"|.{0,40}(?:已收回訊息|已撤回消息|unsent a message\.?)",
    re.IGNORECASE,
)


def read(finds: Finds, lines: list[str], zone: tzinfo | None) -> None:
    title = _TITLE.fullmatch(next((line.strip() for line in lines if line.strip()), ""))
    days = _days(lines)
    if not days or not any(map(_MESSAGE.match, lines)):
        raise Unreadable("empty" if title else "format")
    chat, left = title[1].strip() if title else "LINE", 0
    for day, found, text in _messages(lines, days):
        if not found[5] or not text or _NO_WORDS.fullmatch(text):
            left += 1
            continue
        moment = datetime.combine(day, _clock(found), zone)
        mark = ("line", chat, f"{moment:%Y-%m-%d %H:%M}", found[5], text)
        finds.said(chat, mark, moment.timestamp(), found[5], text)
    if left:
        finds.skip("no_text", left)


def _messages(lines: list[str], days: dict[int, date]) -> Iterator[tuple[date, re.Match[str], str]]:
    starts = [n for n, line in enumerate(lines) if n in days or _MESSAGE.match(line)]
    day = None
    for start, stop in pairwise([*starts, len(lines)]):
        day = days.get(start, day)
        if day and (found := _MESSAGE.match(lines[start])):
            text = "\n".join([found[6], *lines[start + 1 : stop]]).strip()
            quoted = "\n" in text and text[0] == text[-1] == '"'
            yield day, found, text[1:-1].replace('""', '"') if quoted else text


def _days(lines: list[str]) -> dict[int, date]:
    """Whether the day or the month comes first must fit every date and weekday in the file."""
    found = {n: match for n, line in enumerate(lines) if (match := _DAY.fullmatch(line))}
    # A date without a weekday may be a line of somebody's message.
    found = {n: match for n, match in found.items() if _weekday(match)} or found
    readings = [
        {n: day for n, match in found.items() if (day := _date(match, day_first))}
        for day_first in (False, True)
    ]
    best, other = sorted(readings, key=len, reverse=True)
    if len(best) == len(other) and best != other:
        line = next(n for n in found if best.get(n) != other.get(n))
        raise Unreadable("ambiguous_date", found[line]["numbers"])
    return best


def _date(found: re.Match[str], day_first: bool) -> date | None:
    a, b, c = map(int, re.split(r"\D", found["numbers"]))
    year, month, day = (a, b, c) if a > 31 else (c, b, a) if day_first else (c, a, b)
    with suppress(ValueError):
        read, named = date(year + 2000 * (year < 100), month, day), _weekday(found)
        if 1970 < read.year < 3000 and (a > 31 or named in _WEEKDAYS[read.weekday()]):
            return read
    return None


def _weekday(found: re.Match[str]) -> str:
    return (found[1] or found[2] or found[4] or found[5] or "").lower()


def _clock(found: re.Match[str]) -> time:
    hour, half = int(found[2]), (found[1] or found[4] or "").upper()
    return time(hour % 12 + 12 * (half in ("下午", "PM")) if half else hour % 24, int(found[3]))
