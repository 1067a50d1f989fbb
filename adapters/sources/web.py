"""Sources with a web address. What comes back says whether it is a feed, a calendar or a page."""

import re
from collections.abc import Mapping
from datetime import datetime
from hashlib import sha256
from time import time
from typing import cast
from zoneinfo import ZoneInfo

from adapters.pages import Web
from adapters.sources.formats import appointments, entries
from adapters.sources.worker import isolated
from bot.chat import Problem
from bot.outside import Item, Polled, SourceKind

# A feed by its root element, so that a page which only names or quotes one stays a page.
_FEED = re.compile(rb"(?:[^<]|<!--.*?-->|<[?!][^>]*>)*+<(?:\w+:)?(?:rss|feed|RDF)[\s>]", re.DOTALL)


async def poll(address: str, cursor: Mapping[str, str], zone: str, web: Web) -> Polled:
    today = datetime.now(ZoneInfo(zone)).replace(hour=0, minute=0, second=0, microsecond=0)
    # A calendar's two weeks move on even when its file does not.
    known = {} if cursor.get("kind") == "calendar" and cursor["day"] != str(today) else cursor
    conditions = {name: value for name, value in known.items() if name.startswith("If-")}
    page = await web.fetch(re.sub("(?i)^webcals?:", "https:", address), conditions)
    digest = sha256(page.body).hexdigest()
    if known and (page.unchanged or digest == known["digest"]):
        kind = cast(SourceKind, known["kind"])
        return Polled(kind, known["title"], [], {**known, **page.conditions}, changed=False)
    kind, lines = _kind(page.body), ""
    if kind == "page" and cursor.get("kind", "page") != "page":
        raise Problem("outside.became_page")
    if kind == "calendar":
        title, items = await isolated(appointments, page.body, today)
    elif kind == "feed":
        title, items = await isolated(entries, page.body, page.url, page.charset)
    else:
        title, items, lines = _news(await web.read(page), cursor.get("lines", ""))
    state = {"kind": kind, "title": title, "digest": digest, "day": str(today), "lines": lines}
    return Polled(kind, title, items, state | page.conditions, kind != "page" or bool(items))


def _kind(body: bytes) -> SourceKind:
    start = body[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\r\n\t ")
    if start.upper().startswith(b"BEGIN:VCALENDAR"):
        return "calendar"
    return "feed" if _FEED.match(start) else "page"


def _news(page: Item, before: str) -> tuple[str, list[Item], str]:
    """The title, the lines that were not there before, and the lines' marks for next time."""
    lines = {sha256(line.encode()).hexdigest()[:10]: line for line in page.text.splitlines()}
    seen, marks = set(before.split()), " ".join(lines)
    text = "\n".join(line for mark, line in lines.items() if mark not in seen)
    key = sha256(f"{page.url} {before} {marks}".encode()).hexdigest()
    items = [Item(key, page.title, text, page.url, time())] if before and text.strip() else []
    return page.title, items, marks
