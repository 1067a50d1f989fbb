"""The days that a text names, in English and Chinese. Weeks start on Monday."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from knowledge.words import fold

type Days = tuple[date, date]  # The first and the last.
type _Reader = Callable[[re.Match[str], date], Days]


class Mention(NamedTuple):
    start: int
    end: int
    first: date
    last: date
    relative: bool  # One certain day that depends on when it was said.


_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_DIGITS = "一二三四五六七八九"
_NEAR_DAYS = {
    "day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0,
    "this morning": 0, "this afternoon": 0, "this evening": 0, "tomorrow": 1,
    "day after tomorrow": 2, "大前天": -3, "前天": -2, "昨天": -1, "昨日": -1, "昨晚": -1,
    "今天": 0, "今日": 0, "今早": 0, "今晚": 0, "明天": 1, "明日": 1, "明早": 1, "明晚": 1,
    "后天": 2, "大后天": 3,
}  # fmt: skip
_SHIFTS = {
    "last": -1, "past": -1, "this": 0, "next": 1,
    "上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2,
    "前": -2, "去": -1, "今": 0, "明": 1,
}  # fmt: skip
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_DAY_PARTS = {"night": "night", "morning": "morning", "afternoon": "afternoon",
              "evening": "evening", "晚": "晚上", "早": "早上"}  # fmt: skip

_MONTH = rf"(?P<month>{_MONTHS.replace(' ', '|')}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WEEKDAY = rf"(?P<weekday>{_WEEKDAYS.replace(' ', '|')})\b"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|{_NUMBERS.replace(' ', '|')})"
_ZH_NUMBER = rf"(?:\d{{1,3}}|[{_DIGITS}十两]{{1,3}})"
_ZH_START = rf"(?<![\d{_DIGITS}十两])"
_ZH_WEEK = "(?:周|星期|礼拜)"
_ZH_WEEKDAY = rf"{_ZH_WEEK}(?P<weekday>[一二三四五六日天])(?![次起直定些共样个])"
_BARE_WEEKDAY = f"{_WEEKDAYS.replace(' ', '|')}|{_ZH_WEEKDAY}"
# 上 and 下 also end words: 晚上, 一下.
_ZH_SHIFT = r"(?<![晚早马以一线网加])(?P<shift>上上|下下|[上下这本])个?"
# Beside these, a date is a habit, a title, a count from some other day, or one end of a range.
_STAYS_AFTER = re.compile(r"(?:\b(?:every|each|the|weeks? from) |[每逢隔]个?|[《「“\"])$")
_STAYS_BEFORE = re.compile(
    rf" (?:of )?(?:each|every|weekly)\b|[》」”\"]|[到至~、和-]{_ZH_WEEK}?[一二三四五六日]"
)
# In a habit, "by Friday" is every Friday.
_HABIT = re.compile(r"每|\b(?:every|each|always|usually|weekly)\b")
_DUE_AFTER = re.compile(r"(?:^|\b(?:on|by|before|until|due) )$")
_ZH_DUE = " ?(?:[以之]?前(?![面门方排后])|截止)"
_DUE_BEFORE = re.compile(f"{_ZH_DUE}|要")
# In these, the date may be that of something which the to-do is only about.
_LOOKS_BACK = re.compile(
    r"\b(?:\w+[^\We]ed|said|met|sent|was|were|had|got|what)\b|day's|[的了过]|天[以之]?前"
)
_OVERDUE_DAYS = 30  # A day and month longer ago than this are next year's.


def mentions(text: str, today: date, *, is_to_do: bool = False) -> list[Mention]:
    """In order. A date with no year, or a bare weekday, is taken to be the latest such day."""
    found: list[Mention] = []
    readings = _readings(fold(text), today, is_to_do)
    for mention in sorted(readings, key=lambda m: (m.start, -m.end)):
        if not found or mention.start >= found[-1].end:
            found.append(mention)
    return found


def absolute(text: str, today: date, *, is_to_do: bool = False) -> str:
    """The text with "tomorrow" and its like as ISO dates. "Next Friday" is next week's."""
    plain, pieces, end = fold(text), [], 0
    for found in mentions(text, today, is_to_do=is_to_do):
        mention = _as_deadline(plain, found, today) if is_to_do else found
        if mention.relative and not _stays(plain, mention) and not _is_name(text, mention):
            pieces += [text[end : mention.start], _written(plain, mention)]
            end = mention.end
    return "".join(pieces) + text[end:]


def _as_deadline(text: str, mention: Mention, today: date) -> Mention:
    """A to-do looks ahead, so its "on Friday" or "by March 5" is one certain day too."""
    said, day = text[mention.start : mention.end], mention.first
    is_cued = _DUE_AFTER.search(text, 0, mention.start) or _DUE_BEFORE.match(text, mention.end)
    is_open = day == mention.last and not (mention.relative or re.search(f"{_YEAR}|年", said))
    if not (is_open and is_cued) or _LOOKS_BACK.search(text):
        return mention
    if re.fullmatch(_BARE_WEEKDAY, said):
        day = today + timedelta((day - today).days % 7)
    elif (today - day).days > _OVERDUE_DAYS:
        day += relativedelta(years=1)
    return mention._replace(first=day, last=day, relative=True)


def _stays(text: str, mention: Mention) -> bool:
    start, end = mention.start, mention.end
    if _STAYS_AFTER.search(text, max(start - 16, 0), start) or _STAYS_BEFORE.match(text, end):
        return True
    bare = re.fullmatch(_BARE_WEEKDAY, text[start:end])
    return bool(bare and _HABIT.search(text, max(start - 60, 0), end + 60))


def _is_name(text: str, mention: Mention) -> bool:
    """Capitals in mid-sentence: "USA Today"."""
    said = text[max(mention.start - 16, 0) : mention.end]
    return bool(re.search(r"\b[A-Z]\w* (?:Today|Tonight|Tomorrow|Yesterday)$", said))


def _written(text: str, mention: Mention) -> str:
    said = text[mention.start : mention.end]
    part = next((part for end, part in _DAY_PARTS.items() if said.endswith(end)), "")
    gap = " " if part.isascii() and (part or text[mention.end : mention.end + 1].isdigit()) else ""
    return f"{mention.first}{gap}{part}"


def _readings(text: str, today: date, is_to_do: bool) -> Iterator[Mention]:
    for pattern, read, relative in _patterns(is_to_do):
        for found in pattern.finditer(text):
            with suppress(ValueError, OverflowError):  # 30 February is no date.
                first, last = read(found, today)
                span = found.span("date" if "date" in pattern.groupindex else 0)
                yield Mention(*span, first, last, relative and first == last)


def number(word: str) -> int:
    if word.isdigit():
        return int(word)
    if word.isascii():
        return 1 if word in ("a", "an") else _NUMBERS.split().index(word) + 1
    tens, ten, ones = word.replace("两", "二").rpartition("十")
    value = _DIGITS.index(ones) + 1 if ones else 0
    return value + (10 * (_DIGITS.index(tens) + 1) if ten else 0)


def _weekday(word: str) -> int:
    return (
        _WEEKDAYS.split().index(word) if word.isascii() else min("一二三四五六日天".index(word), 6)
    )


def _period(unit: str, today: date, shift: int) -> Days:
    """The day, week, weekend, month or year that lies `shift` of them from today's."""
    if unit == "day":
        return (today + timedelta(shift),) * 2
    if unit.startswith("week"):
        monday = today + timedelta(7 * shift - today.weekday())
        return monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6)
    if unit == "month":
        first = today + relativedelta(months=shift, day=1)
        return first, first + relativedelta(day=31)
    return date(today.year + shift, 1, 1), date(today.year + shift, 12, 31)


def _calendar(found: re.Match[str], today: date) -> Days:
    said = found.groupdict()
    name, year = said.get("month"), int(said.get("year") or 0)
    if said.get("shift"):
        year = today.year + _SHIFTS[said["shift"]]
    if not name:
        return date(year, 1, 1), date(year, 12, 31)
    names = [month[:3] for month in _MONTHS.split()]
    month = names.index(name[:3]) + 1 if name[:3] in names else number(name)
    day = number(said.get("day") or "1")
    first = date(year or today.year - ((month, day) > (today.month, today.day)), month, day)
    return (first, first) if said.get("day") else _period("month", first, 0)


def _day_of_month(found: re.Match[str], today: date) -> Days:
    day = number(found["day"])
    first, _ = _period("month", today, _SHIFTS.get(found["shift"], int(day < today.day)))
    return (first.replace(day=day),) * 2


def _near_day(found: re.Match[str], today: date) -> Days:
    return _period("day", today, _NEAR_DAYS[found[0].removeprefix("the ")])


def _shifted(found: re.Match[str], today: date) -> Days:
    unit = "weekend" if found[0].endswith("末") else _UNITS.get(found["unit"], found["unit"])
    return _period(unit, today, _SHIFTS[found["shift"]])


def _counted(found: re.Match[str], today: date) -> Days:
    sign = -1 if found[0].endswith(("ago", "前")) else 1
    return _period(_UNITS.get(found["unit"], found["unit"]), today, sign * number(found["count"]))


def _day_of_week(found: re.Match[str], today: date) -> Days:
    monday, _ = _period("week", today, _SHIFTS[found["shift"]])
    return _period("day", monday, _weekday(found["weekday"]))


def _coming(found: re.Match[str], today: date) -> Days:
    return _period("day", today, (_weekday(found["weekday"]) - today.weekday()) % 7)


def _latest(found: re.Match[str], today: date) -> Days:
    return _period("day", today, -((today.weekday() - _weekday(found["weekday"])) % 7 or 7))


@cache
def _patterns(is_to_do: bool) -> list[tuple[re.Pattern[str], _Reader, bool]]:
    """Each with its reader and whether it is relative. Of two as long, the earlier one wins."""
    near = "|".join(day for day in _NEAR_DAYS if day.isascii())
    zh_year = rf"(?:{_YEAR} ?年 ?|(?P<shift>[前去今明])年)"
    table: list[tuple[str, _Reader, bool]] = [
        (rf"\b{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)", _calendar, False),
        (rf"\b{_MONTH}\.? {_DAY}(?:,? ?{_YEAR}\b)?", _calendar, False),
        (rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR}\b)?", _calendar, False),
        (rf"\b{_MONTH},? (?:of )?{_YEAR}\b", _calendar, False),
        (rf"\b(?:in|during|of|last|this|early|late|mid)[ -](?P<date>{_MONTH})", _calendar, False),
        (rf"\b(?:in|during|of) (?P<date>{_YEAR})\b", _calendar, False),
        (rf"{zh_year}?{_ZH_START}(?P<month>{_ZH_NUMBER}) ?月份?"
         rf"(?: ?(?P<day>{_ZH_NUMBER}) ?[日号])?",
         _calendar, False),
        (zh_year, _calendar, False),
        (rf"(?<![/.@#_-])\b(?:the (?=day))?(?:{near})\b(?![/_]|\.\w)", _near_day, True),
        (r"大[前后]天|(?<![以之目提午饭先最然])[前后]天(?![性气])|"
         r"(?<![如至说证聪透发光文])[昨今明](?:天|晚|早|日(?![本文语头]))", _near_day, True),
        (r"\b(?P<shift>last|past|this|next) (?P<unit>weekend|week|month|year)\b", _shifted, False),
        (rf"{_ZH_SHIFT}(?P<unit>{_ZH_WEEK}|月)末?", _shifted, False),
        (rf"\b{_COUNT} (?P<unit>day|week|month|year)s? ago\b", _counted, True),
        (rf"\bin {_COUNT} (?P<unit>day)s?\b(?!')", _counted, False),
        (rf"{_ZH_START}(?P<count>{_ZH_NUMBER}) ?个?(?P<unit>天|{_ZH_WEEK}|月|年)[以之]?[前后]",
         _counted, False),
        (rf"\b(?P<shift>next) (?:week,? (?:on )?)?{_WEEKDAY}", _day_of_week, True),
        (rf"\b{_WEEKDAY} (?:of )?(?P<shift>last|this|next) week\b", _day_of_week, True),
        (_ZH_SHIFT + _ZH_WEEKDAY, _day_of_week, True),
        (rf"\bthis (?:coming )?{_WEEKDAY}", _coming, True),
        (rf"\b(?:by|until|till|before|due(?: on)?) (?P<date>{_WEEKDAY})", _coming, True),
        (rf"{_ZH_WEEKDAY}(?=[以之]?前|截止)", _coming, True),
        (rf"\b(?:last|this past) {_WEEKDAY}", _latest, True),
        (rf"\b{_WEEKDAY}", _latest, False),
        (rf"(?<![每一两]){_ZH_WEEKDAY}", _latest, False),
    ]  # fmt: skip
    # 3/4 may be a fraction or either of two days, and 15號 a bus or a house: these need a cue.
    start, end = r"(?<![\w/.#-])(?!24/7)(?:(?<=.)|(?=[\d/]+ ?[^ -~]))", r"(?![\w/%-]|\.\d| of\b)"
    month, late_day = r"(?P<month>\d\d?)", r"(?P<day>1[3-9]|[23]\d)"
    short: list[tuple[str, _Reader, bool]] = [
        (rf"{start}{month}/{late_day}{end}", _calendar, False),
        (rf"{start}{late_day}/{month}{end}", _calendar, False),
        (rf"{start}{month}/(?P<day>\d\d?)(?={_ZH_DUE})", _calendar, False),
        (rf"(?:{_ZH_SHIFT}月|(?<![月路街巷弄道段第至到~之-])(?<![月路街巷弄道段第] )){_ZH_START}"
         rf"(?P<day>{_ZH_NUMBER}) ?号(?={_ZH_DUE}|要?[交缴付](?![流通]))", _day_of_month, False),
    ]  # fmt: skip
    table += short if is_to_do else []
    return [(re.compile(source, re.ASCII), read, relative) for source, read, relative in table]
