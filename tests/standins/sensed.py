"""What the dialogues about sources share: feeds, calendars, and a model that picks by a word."""

import re
from email.utils import formatdate
from time import time
from xml.sax.saxutils import escape


def feed(*titles, name="Blog", body=""):
    """The first is the newest."""
    entries = "".join(
        f"<item><title>{escape(title)}</title><description>{escape(body)}</description>"
        f"<link>https://blog.example/{title.encode().hex()}</link>"
        f"<pubDate>{formatdate(time() - 60 * age)}</pubDate></item>"
        for age, title in enumerate(titles)
    )
    return f'<rss version="2.0"><channel><title>{name}</title>{entries}</channel></rss>'


def calendar(*events):
    lines = " ".join(f"BEGIN:VEVENT UID:{n} {event} END:VEVENT" for n, event in enumerate(events))
    return "\r\n".join(f"BEGIN:VCALENDAR VERSION:2.0 {lines} END:VCALENDAR".split())


def offered(request):
    """The items that discovery showed to the model, by number."""
    found = re.findall(r'<outside item="(\d+)">\n(.*?)\n</outside>', request.last, re.DOTALL)
    return {int(number): text for number, text in found}


def picking(word, why="It bears on your work.", topic="", rule=""):
    def answer(request):
        chosen = [number for number, text in offered(request).items() if word in text]
        rules = [{"text": rule, "basis": "They top the list", "items": chosen}] if rule else []
        return {"picks": [{"item": n, "why": why, "topic": topic} for n in chosen], "rules": rules}

    return answer


def stored(home, kind="item"):
    return home.core.db.events.where("kind = ?", kind)
