"""Merges entries that say the same, keeping every source and the weakest grade."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from knowledge.bullets import ME, THREADS, Bullet
from knowledge.edits import Edit
from knowledge.findings import Finding, about
from knowledge.notes import PROTECTED, Note
from knowledge.rules import Rule
from knowledge.spaces import Space
from knowledge.threads import role
from knowledge.words import fold

_SHORTEST_NOTE = 20
# Symbols and quoted punctuation carry meaning, as in "C++", "1.5" and 'never write "!"'.
_NOISE = re.compile(r"^(?:please |请)|(?<=\w)[,.;!。、]+(?![\d\"'」”])|\s")
_COPY = re.compile(r"(?: ?\(\d\)|[ -]+(?:copy|副本|复本|拷贝))$")


def merges(space: Space) -> Iterator[Finding]:
    rules = sorted((r for r in space.rules if r.live), key=lambda r: r.strength, reverse=True)
    for group in _groups(rules, rule_key):
        if not any(a.contradicts(b) for a in group for b in group if a is not b):
            yield _finding(space, group, _rule(group), group[0].text)
    for file in (ME, THREADS):
        for bullets in _groups(space.bullets(file), _bullet_key):
            yield _finding(space, bullets, _bullet(bullets), bullets[0].text)
    notes = [note for note in space.notes if note.live and not note.is_source]
    notes.sort(key=lambda note: (note.type not in PROTECTED, len(note.title)))
    same_text = (same for alike in _groups(notes, _opening) for same in _groups(alike, _text_key))
    for first, *others in (*_groups(notes, _title_key), *same_text):
        twins = [first, *(note for note in others if note.type not in PROTECTED)]
        if len(twins) > 1:
            titles = " + ".join(note.title for note in twins)
            yield _finding(space, twins, _note(twins), titles)


@lru_cache(maxsize=32768)
def gist(text: str) -> str:
    """Equal for texts that differ in case, script, spacing or punctuation alone."""
    return _NOISE.sub("", fold(text))


def _finding[E: (Rule, Bullet, Note)](
    space: Space, group: list[E], merged: E, detail: str
) -> Finding:
    """A twin with a file is archived. A bullet goes, as the one that stays says the same."""
    keeper, *twins = group
    gone = [Edit(t, None if isinstance(t, Bullet) else t.but(status="archived")) for t in twins]
    kept = Edit(keeper, merged.but(grade=max(entry.grade for entry in group)))
    return about(space, keeper, "yellow", "duplicate", detail, kept, *reversed(gone))


def _rule(group: list[Rule]) -> Rule:
    days = ("confirmed", "held", "overridden", "repeats")
    return group[0].but(
        created=min(filter(None, (rule.created for rule in group)), default=None),
        **{name: _union(group, name) for name in ("evidence", "checks", "conflicts")},
        **{name: tuple(sorted(_union(group, name))) for name in days},
    )


def _bullet(group: list[Bullet]) -> Bullet:
    events = dict.fromkeys(e for bullet in group for e in (bullet.event, *bullet.also) if e)
    event, *also = events or [0]
    day = max(filter(None, (bullet.day for bullet in group)), default=None)
    return group[0].but(event=event, also=tuple(also), day=day)


def _note(group: list[Note]) -> Note:
    """The twins' titles become aliases, so that links to them lead here."""
    keeper, *twins = group
    texts = {gist(note.text): note.text for note in group[::-1]}
    titles = (note.title for note in twins if fold(note.title) != fold(keeper.title))
    return keeper.but(
        text="\n\n".join(filter(None, (texts.pop(gist(note.text), "") for note in group))),
        sources=_union(group, "sources"),
        aliases=tuple(dict.fromkeys((*_union(group, "aliases"), *titles))),
        created=min(filter(None, (note.created for note in group)), default=None),
        updated=max(filter(None, (note.updated for note in group)), default=None),
    )


def rule_key(rule: Rule) -> Hashable:
    return rule.person, rule.platform, *map(gist, (rule.text, rule.topic, rule.when, rule.unless))


def _bullet_key(bullet: Bullet) -> Hashable:
    """Its heading can be a bullet's subject: "Vegan" under "Mum" is not "Vegan" under "Dad"."""
    return bullet.grade != "D" and (gist(bullet.text), gist(bullet.section), role(bullet))


def _title_key(note: Note) -> Hashable:
    return note.file.rpartition("/")[0], note.topic, gist(_COPY.sub("", fold(note.title)))


def _opening(note: Note) -> Hashable:
    """Enough to tell most notes apart without reading them whole."""
    return note.topic, gist(note.text[:100])[:20]


def _text_key(note: Note) -> Hashable:
    return len(note.text) >= _SHORTEST_NOTE and (note.topic, gist(note.text))


def _groups[T](items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict[Hashable, list[T]](list)
    for item in items:
        groups[key(item)].append(item)
    return [group for name, group in groups.items() if name and len(group) > 1]


def _union[E: (Rule, Bullet, Note)](group: list[E], field: str) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(item for entry in group for item in getattr(entry, field)))
