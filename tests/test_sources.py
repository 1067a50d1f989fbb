import asyncio
import os
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
import time_machine

from adapters.sources import worker
from tests.standins.outside import open_world, refused
from tests.standins.website import Website

ZONE = "Asia/Taipei"
ATOM = """\ufeff<?xml version="1.0"?><!-- <html> --><feed xmlns="http://www.w3.org/2005/Atom">
<title>咖啡</title><entry><id>tag:a,1</id><title>1 &lt; 2</title><link href="/one"/>
<updated>2027-01-04T08:00:00+08:00</updated><summary>Short</summary>
<content type="html">&lt;p>All of it&lt;/p>&lt;script>x()&lt;/script></content></entry>
<entry><title>No id</title><link href="javascript:x()"/></entry></feed>"""


def rss(count):
    items = "".join(
        f"<item><guid isPermaLink='false'>{n}</guid><title>Post {n}</title>"
        f"<pubDate>Mon, 04 Jan 2027 {n // 60:02}:{n % 60:02}:00 GMT</pubDate></item>"
        for n in range(count)
    )
    return f'<rss version="2.0"><channel><title>Blog</title>{items}</channel></rss>'


def ics(*events):
    lines = " ".join(f"BEGIN:VEVENT {event} END:VEVENT" for event in events)
    return "\r\n".join(f"BEGIN:VCALENDAR VERSION:2.0 {lines} END:VCALENDAR".split())


def agenda(polled):
    times = (datetime.fromtimestamp(item.at, ZoneInfo(ZONE)) for item in polled.items)
    return [f"{at:%d %H:%M} {item.title}" for at, item in zip(times, polled.items, strict=True)]


@pytest.fixture
async def site():
    async with Website() as site:
        yield site


@pytest.fixture
async def world(tmp_path, site):
    async with open_world(tmp_path, private_hosts=(site.host,)) as world:
        yield world


async def test_atom_is_known_by_its_content(world, site):
    polled = await world.poll(site.put("/atom", ATOM, "text/html"), {}, ZONE)
    first, second = polled.items
    assert (polled.kind, polled.title) == ("feed", "咖啡")
    assert (first.key, first.title, first.text) == ("tag:a,1", "1 < 2", "All of it")
    assert first.url == f"http://{site.host}/one"
    assert first.at == datetime(2027, 1, 4, tzinfo=UTC).timestamp()
    assert (second.url, bool(second.key)) == ("", True)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("&#55357;&#xDE00;&#x8336;", "😀茶"),
        ("Cut &#xD83D;", "Cut \ufffd"),
        ("&#99999999;", "\ufffd"),
        ("&#x003C;b&#x003E;", "<b>"),
    ],
)
async def test_a_bad_character_reference_spoils_no_entry(world, site, written, read):
    body = ATOM.replace("1 &lt; 2", written)
    polled = await world.poll(site.put("/atom", body), {}, ZONE)
    assert [item.title for item in polled.items] == [read, "No id"]


async def test_a_feed_is_read_again_only_when_it_changes(world, site):
    for etag, status in ((True, 304), (False, 200)):
        address = site.put("/rss", rss(2), etag=etag)
        first = await world.poll(address, {}, ZONE)
        again = await world.poll(address, first.cursor, ZONE)
        assert (again.changed, again.items, again.title) == (False, [], "Blog")
        assert site.statuses[-1] == status
    later = await world.poll(site.put("/rss", rss(150)), again.cursor, ZONE)
    assert [item.key for item in later.items] == [str(n) for n in range(149, 49, -1)]
    with refused("outside.became_page"):
        await world.poll(site.put("/rss", "<p>Please log in"), later.cursor, ZONE)
    with refused("outside.unreadable"):
        await world.poll(site.put("/rss", "<rss version='2.0'><chan"), later.cursor, ZONE)


async def test_many_feeds_at_once(world, site):
    polls = (world.poll(site.put(f"/{n}", rss(50)), {}, ZONE) for n in range(40))
    assert [len(polled.items) for polled in await asyncio.gather(*polls)] == [50] * 40


async def test_a_watched_page_yields_only_what_is_new(world, site):
    async def look(main, footer, cursor):
        head = '<html><link rel="alternate" type="application/rss+xml" href="/rss">'
        body = f"{head}<main>{main}</main><footer>{footer}</footer>"
        return await world.poll(site.put("/", body), cursor, ZONE)

    first = await look("<p>Tea $3", "Monday", {})
    same = await look("<p>Tea $3", "Tuesday", first.cursor)
    new = await look("<p>Coffee $4<p>Tea $3", "Tuesday", same.cursor)
    assert (first.kind, first.items, same.items, same.changed) == ("page", [], [], False)
    assert [item.text for item in new.items] == ["Coffee $4"]


@pytest.mark.parametrize("end", ["\n", "\r", "  \r\n"])
async def test_a_calendar_reads_the_same_however_its_lines_end(world, site, end):
    body = ics("UID:a SUMMARY:Tea_time DTSTART:20270102T020000Z RRULE:FREQ=MONTHLY")
    body = body.replace("\r\n", end).replace("_", " \r\n ")
    with time_machine.travel(datetime(2027, 3, 1, tzinfo=UTC)):
        assert agenda(await world.poll(site.put("/a", body), {}, ZONE)) == ["02 10:00 Tea time"]


async def test_calendar(world, site):
    york = "TZID=America/New_York"
    body = ics(
        f"UID:a SUMMARY:Standup DTSTART;{york}:20270104T090000 RRULE:FREQ=WEEKLY;BYDAY=MO,WE,FR"
        f" EXDATE;{york}:20270310T090000,20270317T090000,20270319T090000",
        f"UID:a SUMMARY:Moved RECURRENCE-ID;{york}:20270312T090000 DTSTART:20270312T020000Z",
        "UID:b SUMMARY:Trip DTSTART;VALUE=DATE:20270306 DTEND;VALUE=DATE:20270310",
        "UID:c SUMMARY:Floating DTSTART:20270309T070000",
        "UID:d SUMMARY:Off STATUS:CANCELLED DTSTART:20270309T070000Z",
        "UID:e SUMMARY:Over DTSTART;VALUE=DATE:20270307",
        "UID:f SUMMARY:Later DTSTART;VALUE=DATE:20270323",
        "UID:g SUMMARY:Broken DTSTART:soon",
        "UID:h SUMMARY:Undated",
    )
    address = site.put("/calendar", "\ufeff" + body, "text/plain")
    with time_machine.travel(datetime(2027, 3, 7, 23, tzinfo=UTC)) as clock:
        first = await world.poll(address, {}, ZONE)
        again = await world.poll(address, first.cursor, ZONE)
        clock.shift(86400)
        next_day = await world.poll(address, again.cursor, ZONE)
    assert agenda(first) == [
        "08 00:00 Trip",
        "08 22:00 Standup",
        "09 07:00 Floating",
        "12 10:00 Moved",
        "15 21:00 Standup",  # New York has changed its clocks.
        "22 21:00 Standup",
    ]
    assert [item.title for item in first.items if item.all_day] == ["Trip"]
    assert (first.kind, again.changed, site.statuses) == ("calendar", False, [200, 304, 200])
    assert agenda(next_day)[-1] == "23 00:00 Later"


async def test_an_endless_calendar_holds_up_nothing(world, site, monkeypatch):
    endless = ics("UID:a DTSTART:19800101T000000Z RRULE:FREQ=SECONDLY")
    with monkeypatch.context() as patch, refused("outside.unreadable"):
        patch.setattr(worker, "SECONDS", 1)
        await world.poll(site.put("/endless", endless), {}, ZONE)
    assert (await world.poll(site.put("/rss", rss(1)), {}, ZONE)).items


async def test_recordings(world, tmp_path):
    def record(name, content, at):
        (tmp_path / name).write_bytes(content)
        os.utime(tmp_path / name, (at, at))

    record("Monday.M4A", b"hello", 1000)
    record("bad.mp3", b"file.unavailable", 2000)
    record("quiet.mp3", b"file.silent", 2000)
    record("notes.txt", b"not a recording", 1000)
    record("._Monday.m4a", b"not one either", 1000)
    (tmp_path / "link.mp3").symlink_to(tmp_path / "notes.txt")
    (tmp_path / "growing.wav").write_bytes(b"half")
    first = await world.poll(str(tmp_path), {}, ZONE)
    assert [(item.title, item.text) for item in first.items] == [("Monday", "audio/m4a: hello")]
    with refused("outside.recording", name="bad.mp3"):
        await world.poll(str(tmp_path), first.cursor, ZONE)
    record("growing.wav", b"whole", 3000)
    second = await world.poll(str(tmp_path), first.cursor, ZONE)
    assert [item.text for item in second.items] == ["audio/wav: whole"]
    (tmp_path / "bad.mp3").unlink()
    assert not (await world.poll(str(tmp_path), second.cursor, ZONE)).changed
    with refused("outside.no_folder"):
        await world.poll(str(tmp_path / "gone"), {}, ZONE)
