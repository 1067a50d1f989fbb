"""Front matter, one key at a time, so that unknown keys and comments survive every write."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import lru_cache
from unicodedata import normalize

import yaml
from frontmatter.default_handlers import YAMLHandler

from knowledge.files import Unreadable

_YAML = YAMLHandler()
_STRINGS_ONLY = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # "no" and "12:30" stay as typed.
_FENCE = re.compile(r"[-－]{3,}\s*")
_KEY = re.compile(r"(\s*)(?![-*+•－＊]\s)([^\s#:：\[\]{}][^:：]{0,80})[:：]")
_YEAR_FIRST = r"(?<!\d)(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d) ?[日號号]?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_IN_SENTENCE = (
    rf"{_YEAR_FIRST}|(?<![\w/])(?:\d\d?/\d\d?/|(?:{_MONTH} {_DAY}|{_DAY} {_MONTH}),? )20\d\d\b"
)
_DATE = re.compile(
    _YEAR_FIRST + r"(?:[T ]?\d\d?:[\d:.+Z-]+(?: ?[AP]M)?)?"
    r"|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{8}"
    rf"|(?:{_MONTH} {_DAY}|{_DAY}[ -]{_MONTH}),?[ -]\d{{4}}",
    re.IGNORECASE,
)


class Header:
    """The front matter of a file's lines, and the body after it."""

    def __init__(self, lines: list[str]) -> None:
        self.lines, self.body, self.offset = _split(lines)
        self.spans: dict[str, list[range]] = {}
        self._opening = lines[: self.offset] or ["---"]
        self._closing = lines[self.offset + len(self.lines)] if self.offset else "---"
        for key, span in _spans(self.lines):
            self.spans.setdefault(key, []).append(span)

    def raw(self, key: str) -> str:
        if key not in self.spans:
            return ""
        values = {self._raw(span) for span in self.spans[key]}
        if len(values) > 1:
            raise Unreadable("twice", key, self.line_of(key))
        return values.pop()

    def line_of(self, key: str) -> int:
        return self.spans[key][-1].start + self.offset + 1

    def written(self, values: Mapping[str, object]) -> list[str]:
        """The front matter with these keys set, fences included. An empty value removes its key."""
        slots = [[line] for line in self.lines]
        indent = next((found[1] for found in map(_KEY.match, self.lines) if found), "")
        for key, value in values.items():
            for span in self.spans.get(key, ()):
                slots[span.start : span.stop] = [[] for _ in span]
            new = [f"{indent}{key}: {_dump(value)}"] if value else []
            if key in self.spans:
                slots[self.spans[key][0].start] = new
            else:
                slots.append(new)
        return [*self._opening, *(line for slot in slots for line in slot), self._closing]

    def _raw(self, span: range) -> str:
        first, *rest = self.lines[span.start : span.stop]
        return "\n".join([re.split("[:：]", first, maxsplit=1)[1].strip(), *rest]).rstrip()


def load(raw: str) -> object:
    """A value as YAML reads it, or as it was typed where that is not YAML."""
    if not re.search(r"^[\[{'\"|>]|\n|(^|\s)#(\s|$)", raw):  # "#launch" is a tag, no comment.
        return raw
    if len(re.findall(r"[\[{]|- (?=- )", raw)) > 500:  # Deep nesting overflows the C parser.
        return raw
    try:
        raw = re.sub(r"(?m)^(\s*)[*+•－＊] ", r"\1- ", raw.expandtabs(2))
        return _YAML.load(f"value: {raw}", Loader=_STRINGS_ONLY)["value"]
    except yaml.YAMLError, RecursionError:
        return raw


def as_text(raw: str) -> str:
    value = load(raw)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    text = " ".join((value if isinstance(value, str) else raw).split())
    return "" if raw.lower() in ("null", "~", "[]") else text


def as_texts(raw: str) -> tuple[str, ...]:
    value = load(raw)
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        value = re.split("[,，、]", as_text(raw).strip("[]［］"))
    elif "\n" not in raw and not re.search("['\"]", raw):
        value = [part for item in value for part in re.split("[，、]", item)]
    return tuple(item.strip() for item in value if item.strip())


@lru_cache(maxsize=4096)
def as_dates(raw: str) -> tuple[date, ...]:
    text = re.sub(r"(^|\s)#.*", "", normalize("NFKC", raw))
    if re.search(r"\d|[^\W\d]{5}", _DATE.sub("", text)):
        raise Unreadable("date", " ".join(raw.split()))
    return tuple(sorted({_date(found) for found in _DATE.finditer(text)}))


def dates_in(text: str) -> list[date]:
    """The dates in a sentence that have a year and only one reading, earliest first."""
    dates = []
    for found in re.finditer(_IN_SENTENCE, normalize("NFKC", text), re.IGNORECASE | re.ASCII):
        with suppress(Unreadable):
            dates.append(_date(found))
    return sorted(dates)


def _date(found: re.Match[str]) -> date:
    try:
        if found[1]:
            return date(*map(int, found.groups()))
        from dateutil.parser import parse

        orders = (False,) if found[0].isdigit() else (False, True)
        readings = {parse(found[0], dayfirst=order).date() for order in orders}
    except ValueError:
        raise Unreadable("date", found[0]) from None
    if len(readings) > 1:
        raise Unreadable("ambiguous_date", found[0])
    return readings.pop()


def _dump(value: object) -> str:
    if isinstance(value, str):
        value = " ".join(value.split())
    if isinstance(value, tuple) and all(isinstance(item, str) for item in value):
        value = tuple(" ".join(item.split()) for item in value)
        # A full-width comma separates items when typed by hand, so one inside an item is quoted.
        style = '"' if any(re.search("[，、]", item) for item in value) else None
    else:
        style = None
    wrapped = {"value": list(value) if isinstance(value, tuple) else value}
    text = _YAML.export(
        wrapped, default_flow_style=True, default_style=style, width=10**6, sort_keys=False
    )
    return str(text).split(": ", 1)[1].removesuffix("}")


def _split(lines: list[str]) -> tuple[list[str], list[str], int]:
    start = next((n for n, line in enumerate(lines) if line.strip()), 0) + 1
    if not lines or not _FENCE.fullmatch(lines[start - 1].strip()):
        return [], lines, 0
    end = next((n for n in range(start, len(lines)) if _FENCE.fullmatch(lines[n].strip())), None)
    inside = lines[start:end]
    first = next((line for line in inside if line.strip() and not line.startswith("#")), None)
    if first is not None and not _KEY.match(first):  # Prose under a horizontal line.
        return [], lines, 0
    if end is None:
        raise Unreadable("unclosed", line=start)
    return inside, lines[end + 1 :], start


def _spans(lines: list[str]) -> Iterator[tuple[str, range]]:
    starts = [(n, found) for n, line in enumerate(lines) if (found := _KEY.match(line))]
    # Deeper lines belong to the key above, unless that one has its value on its own line.
    keys: list[tuple[int, str]] = []
    depth, whole = 0, True
    for n, found in starts:
        if whole or len(found[1]) <= depth:
            keys.append((n, normalize("NFKC", found[2]).strip("\"' \t").lower()))
            depth, whole = len(found[1]), bool(re.match(r"\s*\w", lines[n][found.end() :]))
    for (start, key), (stop, _) in zip(keys, [*keys[1:], (len(lines), "")], strict=False):
        while not lines[stop - 1].strip() or lines[stop - 1].lstrip().startswith("#"):
            stop -= 1
        yield key, range(start, stop)
