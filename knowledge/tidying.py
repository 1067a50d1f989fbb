"""Upkeep with no model. Evolve suggests; dream plans a clean-up for a person to approve."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cache, lru_cache
from itertools import chain, combinations, islice

from knowledge.bullets import ME
from knowledge.duplicates import merges
from knowledge.edits import Edit
from knowledge.findings import Finding, about
from knowledge.links import Links
from knowledge.notes import PROTECTED, Note
from knowledge.rules import STALE_DAYS, Rule, conflicting
from knowledge.spaces import Space
from knowledge.threads import due, since, threads
from knowledge.words import fold, is_character, keywords

WAITING_DAYS = 14
DONE_DAYS = 30
MOST_RELATED = 5
_RARE = 5  # A term in more notes than this says little about any two of them.
_PRIORITY = re.compile(
    r"\b(?:top |main )?priorit(?:y|ies)\b|\bmost important\b|最重要|最?优先|首要"
)
_FINISHED = re.compile(r"done|completed?|finished|closed|cancell?ed|已?完成|已结束|已取消")


def suggestions(space: Space, today: date) -> list[Finding]:
    return [*_waiting(space, today), *_idle_priorities(space), *_related(space)]


def dream(space: Space, today: date) -> list[Finding]:
    """No two findings touch the same entry, so any of them apply together as one change."""
    steps = (merges(space), _settled(space), _outdated(space, today), incomplete(space, today))
    plan, touched = [], set[str]()
    for finding in chain(*steps):
        ids = {edit.entry.id for edit in finding.edits}
        if ids and touched.isdisjoint(ids):
            plan.append(finding)
            touched |= ids
    return plan


def clashes(space: Space) -> list[tuple[Rule, Rule]]:
    """A narrower rule is an exception to a wider one, and no conflict."""
    return [(a, b) for a, b in conflicting(space.rules) if a.same_scope(b)]


def incomplete(space: Space, today: date) -> Iterator[Finding]:
    for rule in space.rules:
        if not rule.created:
            day = min(today, space.saved_on(rule), *rule.confirmed, *rule.held)
            worded = rule.reworded(rule.text)  # A check comes with the conditions that limit it.
            worded = worded.but(when=rule.when or worded.when, unless=rule.unless or worded.unless)
            checks = () if rule.checks else [check.spec() for check in worded.checks]
            edit = Edit(rule, (worded if checks else rule).but(created=day, grade=rule.grade))
            added = f", checks: {checks}" if checks else ""
            yield about(space, rule, "green", "incomplete", f"created: {day}{added}", edit)
    for note in space.notes:
        missing: dict[str, object] = {} if note.type else {"type": _likely_type(note)}
        missing |= {} if note.day else {"created": min(today, space.saved_on(note))}
        if missing:
            detail = ", ".join(f"{key}: {value}" for key, value in missing.items())
            yield about(space, note, "green", "incomplete", detail, Edit(note, note.but(**missing)))


def _likely_type(note: Note) -> str:
    named = re.match(r"(project|user|feedback)_", note.title.lower())
    return named[1] if named else "project" if note.status else "reference"


def _settled(space: Space) -> Iterator[Finding]:
    retired = set[str]()
    for winner, loser in clashes(space):
        if winner.id not in retired and loser.status != "graduated" and loser.kind not in PROTECTED:
            retired.add(loser.id)
            edit, detail = (
                Edit(loser, loser.but(status="archived")),
                f"{loser.text} → {winner.text}",
            )
            yield about(space, loser, "red", "settle", detail, edit)


def _outdated(space: Space, today: date) -> Iterator[Finding]:
    contested = {rule.id for pair in clashes(space) for rule in pair}
    for rule in space.rules:
        if rule.is_stale(today) and rule.id not in contested and rule.kind not in PROTECTED:
            edit = Edit(rule, rule.but(status="archived"))
            yield about(space, rule, "yellow", "stale_rule", rule.text, edit)
    for note in space.notes:
        finished = _FINISHED.fullmatch(fold(note.status)) and note.type not in PROTECTED
        if finished and (today - space.day_of(note)).days >= STALE_DAYS:
            edit = Edit(note, note.but(status="archived"))
            yield about(space, note, "yellow", "finished_note", note.title, edit)
    for thread in threads(space, "done"):
        day = max(filter(None, (thread.day, due(thread))), default=space.saved_on(thread))
        if (today - day).days >= DONE_DAYS:
            yield about(space, thread, "green", "finished_thread", thread.text, Edit(thread, None))


def _waiting(space: Space, today: date) -> Iterator[Finding]:
    for thread in threads(space, "waiting"):
        if (today - (since(thread, today) or space.saved_on(thread))).days > WAITING_DAYS:
            yield about(space, thread, "yellow", "waiting", thread.text)


def _idle_priorities(space: Space) -> Iterator[Finding]:
    focus = threads(space, "focus")
    actions = [*threads(space, "todo", "waiting"), *(t for t in focus if t.done is False)]
    acted_on = {term for thread in actions for term in _features(thread.text)}
    stated = [fact for fact in space.bullets(ME) if _PRIORITY.search(fold(fact.text))]
    for priority in (*focus, *stated):
        if acted_on.isdisjoint(_features(_PRIORITY.sub(" ", fold(priority.text)))):
            yield about(space, priority, "green", "no_action", priority.text)


def _related(space: Space) -> Iterator[Finding]:
    notes = tuple(note for note in space.notes if note.live and not note.is_source)
    if not (alike := _alike(notes) if len(notes) > 1 else []):
        return
    graph = Links(space)
    pairs = ((notes[a], notes[b]) for a, b in alike)
    for one, other in islice((pair for pair in pairs if not graph.joins(*pair)), MOST_RELATED):
        yield about(space, one, "green", "related", f"{one.title} ↔ {other.title}")


@lru_cache(maxsize=64)
def _alike(notes: tuple[Note, ...]) -> list[tuple[int, int]]:
    """Pairs that share much of their rare vocabulary, closest first, in linear time."""
    holders, sizes = defaultdict[str, list[int]](list), []
    of_word = cache(_features)  # Notes repeat their words, so each is read once.
    for n, note in enumerate(notes):
        words = {*f"{note.title} {note.topic} {note.text[:2000]}".split()}
        sizes.append(len(features := set[str]().union(*map(of_word, words))))
        for term in features:
            holders[term].append(n)
    rare = (found for found in holders.values() if len(found) <= _RARE)
    shared = Counter(pair for found in rare for pair in combinations(found, 2))
    share = {(a, b): n / min(sizes[a], sizes[b]) for (a, b), n in shared.items() if n >= 3}
    return sorted((pair for pair in share if share[pair] >= 0.25), key=lambda p: (-share[p], p))


def _features(text: str) -> set[str]:
    return {term for term in keywords(text) if not is_character(term) and not term.isdigit()}
