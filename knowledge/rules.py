"""A learned rule: its file, its confidence, and which of two rules gives way."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import combinations, combinations_with_replacement, product
from typing import Any, ClassVar, Literal, Self

from msgspec import field

from knowledge.blocks import MARKER, blocks
from knowledge.checks import Check, derive, situation
from knowledge.entries import Grade, Page, digest, new_id, one_line

SHARED = "shared"
READY_DAYS = 6
STALE_DAYS = 90
MAX_LENGTH = 500
PROMPT_BUDGET = 40_000
_EVIDENCE = re.compile(r"\s*[#＃]+\s*(evidence|證據|证据)\s*[:：]?\s*", re.IGNORECASE)
_ADDITIVE = ("banned", "required", "not_starts_with", "not_ends_with")  # Never clash in kind.


class Rule(Page, frozen=True, kw_only=True, tag="rule"):
    PREFIX: ClassVar[str] = "r"
    ALWAYS_WRITTEN: ClassVar[tuple[str, ...]] = ("kind", "status", "grade")

    kind: Literal["operational", "user", "knowledge"] = "user"
    status: Literal["proposed", "active", "graduated", "archived", "rejected"] = "active"
    topic: str = ""
    platform: Literal["", "terminal", "telegram", "slack", "line"] = ""
    person: str = field(default="", name="for")  # It governs this person's requests alone.
    when: str = ""
    unless: str = ""
    grade: Grade = "A"
    by: str = ""  # Who said it; nobody for a rule that was written by hand.
    created: date | None = None
    graduated: date | None = None  # Set while SOUL.md lists it.
    confirmed: tuple[date, ...] = ()
    held: tuple[date, ...] = ()
    overridden: tuple[date, ...] = ()
    repeats: tuple[date, ...] = ()
    checks: tuple[Check, ...] = ()
    conflicts: tuple[str, ...] = ()
    risk: str = ""  # When it might be wrong.
    evidence: tuple[str, ...] = ()

    @classmethod
    def new(cls, space: str, text: str, **fields: Any) -> Self:
        id = new_id(cls.PREFIX)
        return cls(space=space, id=id, file=f"rules/{id}.md", text=clean(text), **fields)

    @property
    def fingerprint(self) -> str:
        scope = (self.space, self.topic, self.platform, self.person, self.when, self.unless)
        return digest(self.text, scope, self.status, self.checks)

    @property
    def live(self) -> bool:
        return self.status in ("active", "graduated") and self.grade != "D"

    @property
    def conditional(self) -> bool:
        return bool(self.when or self.unless)

    @property
    def days(self) -> int:
        return max(0, len({*self.confirmed, *self.held}) - len(self.overridden))

    @property
    def confidence(self) -> Literal["low", "medium", "high"]:
        return "high" if self.days >= READY_DAYS else "medium" if self.days >= 3 else "low"

    @property
    def last_used(self) -> date | None:
        return max(filter(None, (self.created, *self.confirmed, *self.held)), default=None)

    @property
    def worded(self) -> str:
        """The text with its conditions, as a model is given it."""
        conditions = (("only when", self.when), ("not when", self.unless))
        return self.text + "".join(f" ({word}: {what})" for word, what in conditions if what)

    @property
    def strength(self) -> tuple[object, ...]:
        """Of two rules that clash, the stronger applies: a narrower one is an exception."""
        narrowness = (
            bool(self.person),
            bool(self.topic),
            bool(self.platform),
            self.space != SHARED,
        )
        standing = (self.status == "graduated", len(self.confirmed), self.created or date.min)
        return (*narrowness, *standing, self.id)

    def is_stale(self, today: date) -> bool:
        idle = (today - (self.last_used or today)).days
        return self.status == "active" and self.confidence != "high" and idle >= STALE_DAYS

    def governs(self, person: str, platform: str, topic: str) -> bool:
        return (
            self.live
            and self.person in ("", person)
            and self.platform in ("", platform)
            and self.topic.casefold() in ("", topic.casefold())
        )

    def same_scope(self, other: Rule) -> bool:
        mine = (self.space, self.person, self.platform, self.topic.casefold())
        return mine == (other.space, other.person, other.platform, other.topic.casefold())

    def contradicts(self, other: Rule) -> bool:
        """Rules for different situations cannot be told to clash by their checks alone."""
        if self.id in other.conflicts or other.id in self.conflicts:
            return True
        return (self.when, self.unless) == (other.when, other.unless) and any(
            mine.conflicts_with(theirs) for mine in self.checks for theirs in other.checks
        )

    def on(self, days: Literal["confirmed", "held", "overridden", "repeats"], *new: date) -> Self:
        return self.but(**{days: tuple(sorted({*getattr(self, days), *new}))})

    def reworded(self, text: str) -> Self:
        """With a person's own new wording. Checks follow the words; none outlives them."""
        when, unless = situation(text)
        conditions = {"when": when or self.when, "unless": unless or self.unless}
        return self.but(text=clean(text), checks=derive(text), grade="A", **conditions)

    @classmethod
    def read_body(cls, body: list[str]) -> dict[str, Any]:
        paragraph, quotes = _layout(body)
        text = " ".join(body[n] for n in paragraph)
        evidence = tuple(filter(None, (_quote(body[n]) for n in quotes)))
        return {"text": clean(text), "evidence": evidence}

    def write_body(self, body: list[str], current: Self | None) -> list[str]:
        body, had = list(body), current.evidence if current else ()
        paragraph, quotes = _layout(body)
        if had != self.evidence:
            dropped = tuple(quote for quote in had if quote not in self.evidence)
            kept = [body[n] for n in quotes if _quote(body[n]) not in dropped]
            heading = [] if quotes.start else ["", "## Evidence"]
            added = [f"- {one_line(quote)}" for quote in self.evidence if quote not in had]
            where = slice(quotes.start or len(body), quotes.stop or len(body))
            body[where] = heading + kept + added
        if not current or current.text != self.text:
            body[paragraph.start : paragraph.stop] = [_paragraph(self.text)]
        return body


def clean(text: str) -> str:
    """A rule's text as one plain paragraph, without a heading's or a bullet's marker."""
    return re.sub(rf"^(?:[#＃]+\s+|{MARKER.pattern})+", "", one_line(text))


def quoted(day: date, words: str, event: int) -> str:
    return f'{day} "{one_line(words)[:MAX_LENGTH]}" (event {event})'


def conflicting(rules: Iterable[Rule]) -> list[tuple[Rule, Rule]]:
    """Each pair of live rules that clash, the stronger first."""
    live = sorted((rule for rule in rules if rule.live), key=lambda r: r.strength, reverse=True)
    pairs = sorted({(min(pair), max(pair)) for pair in _suspects(live) if pair[0] != pair[1]})
    return [(live[a], live[b]) for a, b in pairs if live[a].contradicts(live[b])]


def _suspects(rules: list[Rule]) -> Iterator[tuple[int, int]]:
    """Positions of rules that may clash. Comparing distinct checks spares trying every pair."""
    with_id, with_check = defaultdict[str, list[int]](list), defaultdict[Check, list[int]](list)
    named = defaultdict[str, list[Check]](list)
    for n, rule in enumerate(rules):
        with_id[rule.id].append(n)
        for check in rule.checks:
            with_check[check].append(n)
    for check in with_check:
        named[check.name].append(check)
    yield from ((n, m) for n, r in enumerate(rules) for id in r.conflicts for m in with_id[id])
    for a, b in combinations_with_replacement(named, 2):
        alike = combinations(() if a in _ADDITIVE else named[a], 2)
        for one, other in alike if a == b else product(named[a], named[b]):
            if one.conflicts_with(other):
                yield from product(with_check[one], with_check[other])


def within_budget(rules: Sequence[Rule]) -> list[Rule]:
    """The rules that fit in a prompt. New ones rank high: they have had no time to earn days."""
    newest = sorted(rules, key=lambda rule: rule.created or date.max, reverse=True)
    recent = {rule.ref for rule in newest[:20]}
    newest.sort(key=lambda r: (r.status == "graduated", r.ref in recent, r.days), reverse=True)
    room, fitting = PROMPT_BUDGET, set()
    for rule in newest:
        if len(rule.worded) <= room:
            room -= len(rule.worded)
            fitting.add(rule.ref)
    return [rule for rule in rules if rule.ref in fitting]


def _quote(line: str) -> str:
    return one_line(line[marker.end() :]) if (marker := MARKER.match(line)) else ""


def _paragraph(text: str) -> str:
    """Text such as "~~~ is my signature" is set as a bullet, so that it stays a paragraph."""
    text = clean(text)
    return text if text[:1].isalnum() else f"- {text}"


def _layout(body: list[str]) -> tuple[range, range]:
    """Where the first paragraph is (a lone heading will do), and the lines under Evidence."""
    heading = next((n for n, line in enumerate(body) if _EVIDENCE.fullmatch(line)), len(body))
    paragraph = title = range(0)
    for block in blocks(body[:heading]):
        words = block.kind in ("item", "prose")
        if paragraph and not (words and block.span.start == paragraph.stop):
            break
        if words:
            paragraph = range((paragraph or block.span).start, block.span.stop)
        elif block.kind == "heading" and not title:
            title = range(block.span.start, block.span.start + 1)
    paragraph = paragraph or title
    if heading == len(body):
        return paragraph, range(0)
    end = next((n for n in range(heading + 1, len(body)) if body[n][:1] in ("#", "＃")), len(body))
    while not body[end - 1].strip():
        end -= 1
    return paragraph, range(heading + 1, end)
