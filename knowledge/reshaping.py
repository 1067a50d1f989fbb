"""Where topics overlap or could be cut in two, and the edits that join them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import combinations

from knowledge.duplicates import rule_key
from knowledge.edits import Edit
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.spaces import Space
from knowledge.topics import Topic, fold
from knowledge.words import keywords

SMALLEST_PART, LARGEST_SHARE = 5, 0.6
ALIKE = 0.6  # The share of their words that two remits must have in common.
_WORD = re.compile(r"(?=([一-鿿]{2}))|([^\W\d_一-鿿]{2,})")  # In Chinese, each pair of characters.


def filed_under(space: Space, names: Collection[str]) -> list[Rule | Note]:
    return [entry for name in dict.fromkeys(names) for entry in _by_topic(space).get(name, ())]


def notes_of(space: Space, topic: Topic) -> list[Note]:
    filed = filed_under(space, topic.names)
    return [note for note in filed if isinstance(note, Note) and note.live and not note.is_source]


def part_to_split(topic: Topic, notes: Sequence[Note]) -> tuple[str, list[Note]]:
    """A name and its notes: those with a common word in their titles, or else the older half."""
    words = {note.id: _title_words(note) for note in notes}
    for word, count in Counter(word for found in words.values() for word in found).most_common():
        if SMALLEST_PART <= count <= len(notes) * LARGEST_SHARE and word not in topic.name.lower():
            return f"{topic.name} {word}", [note for note in notes if word in words[note.id]]
    older = sorted(notes, key=lambda note: note.day or date.min)[: len(notes) // 2]
    return f"{topic.name} ~{older[-1].day or len(notes)}", older


def overlapping(space: Space) -> Iterator[tuple[Topic, Topic]]:
    """Pairs that share a name or most of a remit. The one with more in it comes first."""
    awake = [topic for topic in space.topics if topic.status == "active"]
    facts = [(topic, set(topic.names), set(keywords(topic.text))) for topic in awake]
    for (one, names, words), (other, its_names, its_words) in combinations(facts, 2):
        if names & its_names or len(words & its_words) >= ALIKE * len(words | its_words) > 0:
            sizes = [len(filed_under(space, [fold(topic.name)])) for topic in (one, other)]
            yield (one, other) if sizes[0] >= sizes[1] else (other, one)


def merge(space: Space, kept: Topic, merged: Topic) -> list[Edit]:
    """The merged topic's names become aliases, so that whatever still uses one finds its way."""
    names = (*kept.aliases, merged.name, *merged.aliases)
    joined = kept.but(
        aliases=tuple(dict.fromkeys(name for name in names if fold(name) != fold(kept.name))),
        text="\n\n".join(dict.fromkeys(filter(None, (kept.text, merged.text)))),
        sources=tuple(dict.fromkeys((*kept.sources, *merged.sources))),
        format=kept.format or merged.format,
        repository=kept.repository or merged.repository,
    )
    return [Edit(merged, None), *moves(space, {fold(merged.name)}, kept), Edit(kept, joined)]


def left_behind(space: Space) -> Iterator[tuple[str, Topic]]:
    """Aliases that live rules are filed under. Such a rule is never loaded."""
    names = {fold(topic.name) for topic in space.topics}
    by_alias = {alias: topic for topic in space.topics for alias in topic.names}
    for name in dict.fromkeys(rule.topic for rule in space.rules if rule.live):
        if fold(name) in by_alias and fold(name) not in names:
            yield name, by_alias[fold(name)]


def moves(space: Space, names: Collection[str], to: Topic) -> list[Edit]:
    """A rule that the topic has already is archived, so that none is there twice."""
    present, edits = {rule_key(rule) for rule in space.rules if rule.live}, []
    for entry in filed_under(space, names):
        moved = entry.but(topic=to.name)
        if isinstance(moved, Rule) and moved.live and rule_key(moved) in present:
            moved = moved.but(status="archived")
        edits.append(Edit(entry, moved))
    return edits


@lru_cache(maxsize=4)
def _by_topic(space: Space) -> dict[str, list[Rule | Note]]:
    filed = defaultdict[str, list[Rule | Note]](list)
    entries: list[Rule | Note] = [*space.rules, *space.notes]
    for entry in (entry for entry in entries if entry.topic):
        filed[fold(entry.topic)].append(entry)
    return filed


def _title_words(note: Note) -> list[str]:
    found = (pair or word for pair, word in _WORD.findall(note.title.lower()))
    return [word for word in dict.fromkeys(found) if keywords(word)]
