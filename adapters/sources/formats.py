"""Feeds, calendars and mail as items. These run in the worker, and import their libraries there."""

import re
from calendar import timegm
from datetime import date, datetime, time, timedelta
from hashlib import sha256
from io import BytesIO
from typing import Any
from urllib.parse import quote

from adapters.sources.markup import all_text
from bot.chat import Problem
from bot.outside import Item

ENTRIES, APPOINTMENTS, DAYS, CHARACTERS = 100, 1000, 14, 20_000
_REFERENCES = re.compile(rb"(?i)(?:&#(?:\d{5,10}|x[\da-f]{4,10});)+")


def entries(body: bytes, url: str, charset: str | None) -> tuple[str, list[Item]]:
    import feedparser

    kind = f"application/xml; charset={charset}" if charset else "application/xml"
    feed = feedparser.parse(
        BytesIO(_REFERENCES.sub(_mended, body)),  # It would first try bare bytes as a file name.
        response_headers={"content-location": url, "content-type": kind},
        sanitize_html=False,  # Only the words are kept.
        resolve_relative_uris=False,
    )
    if feed.bozo and not feed.entries:
        raise Problem("outside.unreadable")
    items = sorted(map(_entry, feed.entries), key=lambda item: -item.at)
    return _words(feed.feed.get("title_detail"))[:300], items[:ENTRIES]


def appointments(body: bytes, today: datetime) -> tuple[str, list[Item]]:
    import icalendar
    import recurring_ical_events

    unfolded = re.sub(rb"(?:\r\n?|\n)[ \t]", b"", body)  # Only then are trailing blanks idle.
    calendar = icalendar.Calendar.from_ical(b"\n".join(map(bytes.rstrip, unfolded.splitlines())))
    parts = calendar.subcomponents  # One event without a start would spoil them all.
    parts[:] = [part for part in parts if part.name != "VEVENT" or "DTSTART" in part]
    query = recurring_ical_events.of(calendar, skip_bad_series=True)
    events = query.between(today, today + timedelta(DAYS + 1))
    items = [_appointment(event, today) for event in events if event.get("STATUS") != "CANCELLED"]
    items.sort(key=lambda item: item.at)
    return str(calendar.get("X-WR-CALNAME", ""))[:300], items[:APPOINTMENTS]


def letter(raw: bytes) -> Item:
    from imap_tools import MailMessage

    mail = MailMessage.from_bytes(raw)
    key = str(mail.obj.get("Message-ID", "")).strip() or sha256(raw).hexdigest()
    sender = mail.from_values.full if mail.from_values else ""
    text = f"From: {sender}\n\n{mail.text.strip() or all_text(mail.html)}".replace("\r\n", "\n")
    sent = mail.date.timestamp() if mail.date.year > 1970 else 0
    return Item(key, " ".join(mail.subject.split())[:300], text[:CHARACTERS], at=sent)


def _mended(run: re.Match[bytes]) -> bytes:
    """feedparser fails on a reference to half of an emoji, or to no character at all."""
    numbers = re.findall(rb"(x?)(\w+)", run[0].lower())
    codes = (int(digits, 16 if is_hex else 10) for is_hex, digits in numbers)
    halves = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    whole = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return b"".join(b"&#%d;" % ord(character) for character in whole)


def _entry(entry: Any) -> Item:
    title, link = _words(entry.get("title_detail")), entry.get("link", "")
    text = max(map(_words, [entry.get("summary_detail"), *entry.get("content", ())]), key=len)
    key = entry.get("id") or sha256(f"{link} {title or text}".encode()).hexdigest()
    when = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    return Item(key, title[:300], text[:CHARACTERS], _link(link), timegm(when) if when else 0)


def _appointment(event: Any, today: datetime) -> Item:
    start, end = _moment(event.start, today), _moment(event.end, today)
    if all_day := not isinstance(event.start, datetime):
        start = max(start, today)  # One that lasts for days is still on today.
    title, link = str(event.get("SUMMARY", ""))[:300], _link(str(event.get("URL", "")))
    text = "\n".join(str(event[name]) for name in ("LOCATION", "DESCRIPTION") if event.get(name))
    key = f"{event.get('UID', title)} {start.isoformat()}"
    return Item(key, title, text[:CHARACTERS], link, start.timestamp(), all_day, end.timestamp())


def _moment(when: date, today: datetime) -> datetime:
    moment = when if isinstance(when, datetime) else datetime.combine(when, time())
    return moment.replace(tzinfo=moment.tzinfo or today.tzinfo)  # No zone means the reader's own.


def _words(detail: Any) -> str:
    if not detail:
        return ""
    return all_text(detail.value) if "html" in detail.type else str(detail.value)


def _link(address: str) -> str:
    """Nothing in it can end a Markdown link early."""
    is_web = address.lower().startswith(("http://", "https://")) and len(address) <= 2000
    return quote(address.strip(), safe="%/:?#@!$&'()*+,;=") if is_web else ""
