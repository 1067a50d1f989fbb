"""What the reply model is told: the visible spaces alone, in the order that suits the cache."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property, lru_cache
from typing import Any

from bot.db import as_json
from bot.history import cached, clipped
from bot.scene import Scene
from knowledge.bullets import ME, THREADS, Bullet
from knowledge.checks import Check, derive
from knowledge.entries import digest
from knowledge.notes import links
from knowledge.relevance import most_relevant
from knowledge.rules import Rule, conflicting, within_budget
from knowledge.spaces import Space
from knowledge.words import keywords
from prompts import joined, render, tagged

SHEET_BUDGET = 16_000  # Characters of me.md or threads.md; past it, the last lines are loaded.
NOTES_LISTED = 40
_TINY_RULES = 12
_LATE = timedelta(minutes=5)


@dataclass(frozen=True)
class Context:
    system: str
    rules: tuple[Rule, ...]
    checks: dict[Check, list[Rule]]
    left_out: int  # Rules that did not fit in the prompt. Their checks still hold.
    refs: str  # The rules and facts that were loaded, as JSON.
    stamp: str

    def relevant(self, words: str) -> list[Rule]:
        return [self.rules[n] for n in most_relevant(words, self._wordings)]

    @cached_property
    def _wordings(self) -> tuple[str, ...]:
        return tuple(rule.worded for rule in self.rules)


def context_of(
    scene: Scene, topic: str | None = None, *, without: str = "", also: Rule | None = None
) -> Context:
    """Replay asks for it `without` a rule, or `also` with one that is not yet active."""
    topic = scene.topic if topic is None else topic
    platform, tiny = scene.chat.platform, not scene.core.model.can_judge
    return _context(scene.spaces(), scene.person.id, platform, topic, tiny, without, also)


@lru_cache(maxsize=256)
def _context(
    spaces: tuple[Space, ...],
    person: str,
    platform: str,
    topic: str,
    tiny: bool,
    without: str,
    also: Rule | None,
) -> Context:
    written = (rule for space in spaces for rule in space.rules if rule.ref != without)
    governing = [rule for rule in written if rule.governs(person, platform, topic)]
    governing += [also] if also and also not in governing else []
    standing, checks = _settle_conflicts(list(map(_with_checks, governing)))
    rules = standing[-_TINY_RULES:] if tiny else within_budget(standing)
    facts = [b for s in spaces for name in (ME, THREADS) for b in s.bullets(name) if _is_shown(b)]
    system = joined(
        "" if tiny else render("reply"),
        *(space.soul for space in spaces),
        _section("About them (me.md)", [_sheet(space, ME, tiny) for space in spaces]),
        _section("Open threads (threads.md)", [_sheet(space, THREADS, tiny) for space in spaces]),
        _section("Their rules", [f"- {rule.worded}" for rule in rules]),
        _section(f"Topic in play: {topic}", list(_topic(spaces, topic))),
        "" if tiny else _section("Notes", _note_titles(spaces, topic)),
    )
    refs = as_json([entry.ref for entry in (*rules, *facts)])
    left_out = len(standing) - len(rules)
    return Context(system, tuple(rules), checks, left_out, refs, f"loaded:{digest(refs)}")


@lru_cache(maxsize=4096)
def _with_checks(rule: Rule) -> Rule:
    """One sentence dropped into rules/ is enforced as if it had been said."""
    is_bare = not (rule.checks or rule.created or rule.conditional)
    return rule.reworded(rule.text) if is_bare and derive(rule.text) else rule


def _settle_conflicts(rules: Sequence[Rule]) -> tuple[list[Rule], dict[Check, list[Rule]]]:
    """The weaker rule loses the checks that clash, and is left out if nothing else remains."""
    kept = {rule.ref: rule.checks for rule in rules}
    beaten = set()
    for winner, loser in conflicting(rules):
        if winner.ref not in beaten:
            rest = [c for c in kept[loser.ref] if not any(map(c.conflicts_with, winner.checks))]
            if not rest or len(rest) == len(loser.checks):
                beaten.add(loser.ref)
            kept[loser.ref] = tuple(rest)
    standing = [rule for rule in rules if rule.ref not in beaten]
    checks: dict[Check, list[Rule]] = {}
    for rule in standing:
        for check in kept[rule.ref]:
            checks.setdefault(check, []).append(rule)
    return standing, checks


def _section(title: str, parts: Sequence[str]) -> str:
    return "\n".join([f"## {title}", *filter(None, parts)]) if any(parts) else ""


def _is_shown(bullet: Bullet) -> bool:
    return bullet.grade != "D" and not bullet.done


def _sheet(space: Space, name: str, tiny: bool) -> str:
    sheet, lines = space.sheet(name), []
    for n, line in enumerate(sheet.lines):
        if not (bullet := sheet.bullets.get(n)):
            lines.append(f"#{line}" if line.startswith("##") else line)
        elif _is_shown(bullet):
            marks = (bullet.id, bullet.day, bullet.grade == "C" and "unverified")
            source = " ".join(map(str, filter(None, marks[2:] if tiny else marks)))
            lines.append(f"- {bullet.text}" + (f" [{source}]" if source else ""))
    text, budget = "\n".join(lines).strip(), SHEET_BUDGET // (16 if tiny else 1)
    if len(text) <= budget:
        return text
    return "(Earlier lines: use search.)\n" + text[-budget:].partition("\n")[2]


def _topic(spaces: Sequence[Space], name: str) -> Iterator[str]:
    for topic in (topic for space in spaces for topic in space.topics if topic.name == name):
        yield topic.text[:1000] or name
        if topic.format:
            yield f"Write its drafts in this format: {topic.format}."


def _note_titles(spaces: Sequence[Space], topic: str) -> list[str]:
    notes = [
        n for s in spaces for n in s.notes if n.live and not n.is_source and n.topic in ("", topic)
    ]
    notes.sort(key=lambda note: (bool(note.topic), str(note.day or "")), reverse=True)
    more = [f"…and {len(notes) - NOTES_LISTED} more: use search."] * (len(notes) > NOTES_LISTED)
    return [f"- [[{note.title}]]" for note in notes[:NOTES_LISTED]] + more


def newest(
    scene: Scene, text: str, words: str, restated: Sequence[Rule], guidance: str = ""
) -> str:
    """The time and the restated rules go here, so that everything before stays the same."""
    rules = "\n".join(f"- {rule.worded}" for rule in restated)
    if not scene.core.model.can_judge:
        return joined(clipped(text, 2000), rules)
    now = f"{scene.now:%A %Y-%m-%d %H:%M} {scene.zone.key}, on {scene.chat.platform}"
    if scene.now - scene.sent > _LATE:
        now += f". They sent this on {scene.sent:%A %Y-%m-%d %H:%M}"
    rules = joined(rules, *_skills(scene, words, restated))
    return joined(f"<now>{now}</now>", text, guidance, tagged("rules", rules))


def _skills(scene: Scene, words: str, rules: Sequence[Rule]) -> Iterator[str]:
    """The notes that a rule links to, when the message is about what the rule is about."""
    for rule in rules:
        if (titles := links(rule.text)) and set(keywords(words)) & set(keywords(rule.worded)):
            notes = map(scene.core.repository.space(rule.space, every_note=True).note, titles)
            yield from (f"[[{n.title}]]\n{n.text[:8000]}" for n in notes if n and n.live)


def request(context: Context, messages: list[dict[str, Any]]) -> dict[str, Any]:
    return {"messages": messages} | ({"system": [cached(context.system)]} if context.system else {})
