"""What a /forget names, and what each entry loses to it. Too wide a match would be lost data."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from bot.chat import Problem
from knowledge.bullets import Bullet
from knowledge.edits import AnyEntry, Edit
from knowledge.entries import Entry
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.spaces import Space
from knowledge.topics import Topic
from knowledge.words import is_character, keywords, terms

ECHO = 0.6  # A line with this share of a forgotten fact's other words repeats the fact.
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SPEAKER = re.compile(r"^.{0,80}? \([\w-]+\): ")  # What a fact starts with in a group.
_NAME = re.compile(r"(?<=\w )[A-Z]\w{3,}|\w*\d{4}\w*")


@dataclass(frozen=True)
class Target:
    named: frozenset[str]  # A line with all of these terms holds it.
    echoes: tuple[frozenset[str], ...] = ()  # What the facts that hold it go on to say.
    names: frozenset[str] = frozenset()  # The name or number in a fact that says nothing else.
    id: str = ""  # When an entry was picked by its id.

    @classmethod
    def of(cls, words: str, space: Space) -> Target:
        picked = space.find(words.strip().lower())
        target = cls(naming(heading(picked) if picked else words), id=picked.id if picked else "")
        if not target.named:
            raise Problem("forget.what")
        facts = [e.text for e in space.entries if isinstance(e, Bullet) and target.is_named(e.text)]
        rests = {fact: naming(fact) - target.named for fact in facts}
        names = (rest & naming(" ".join(_NAME.findall(fact))) for fact, rest in rests.items())
        lone = [found for found, rest in zip(names, rests.values(), strict=True) if len(rest) == 1]
        echoes = tuple(rest for rest in rests.values() if _word_count(rest) >= 2)
        return cls(target.named, echoes, frozenset().union(*lone), target.id)

    @property
    def is_vague(self) -> bool:
        """One Chinese character is part of many words."""
        return len(self.named) == 1 and all(map(is_character, self.named))

    def is_named(self, text: str) -> bool:
        return any(self.named <= line for line in self._lines(text))

    def is_in(self, text: str) -> bool:
        """Named, or repeated in other words."""
        return any(self.named <= line or self._is_echo(line) for line in self._lines(text))

    def is_recalled(self, request: str, reply: str) -> bool:
        """Heedful brought up the fact's name unasked, so the reply was made from it."""
        return bool(self.names and (self.names & self._terms_in(reply)) - self._terms_in(request))

    def edits(self, space: Space) -> list[Edit]:
        entries = (e for e in space.entries if isinstance(e, Rule | Bullet | Note | Topic))
        edits = (Edit(entry, self.without(entry)) for entry in entries)
        return [edit for edit in edits if edit.after != edit.before]

    def without(self, entry: AnyEntry) -> AnyEntry | None:
        """An entry that is about it goes. One that only mentions it loses just those lines."""
        if entry.id == self.id or self.is_named(heading(entry)):
            return None
        if isinstance(entry, Bullet):
            said = self._terms_in(entry.text)
            return None if any(echo <= said for echo in self.echoes) else entry
        if isinstance(entry, Rule):
            risk = "".join(self._kept([entry.risk]))
            return entry.but(evidence=self._kept(entry.evidence), risk=risk)
        kept = "\n".join(self._kept(entry.text.split("\n")))
        entry = entry.but(aliases=self._kept(entry.aliases), sources=self._kept(entry.sources))
        if isinstance(entry, Note) and self.is_named(entry.topic):
            entry = entry.but(topic="")
        return entry if kept == entry.text else entry.but(text=kept.strip("\n"))

    @cached_property
    def _terms_in(self) -> Callable[[str], set[str]]:
        return sieve(self.named.union(self.names, *self.echoes).__contains__)

    def _lines(self, text: str) -> Iterator[set[str]]:
        return filter(None, map(self._terms_in, text.splitlines()))

    def _kept(self, lines: Iterable[str]) -> tuple[str, ...]:
        return tuple(line for line in lines if not self.is_in(line))

    def _is_echo(self, line: set[str]) -> bool:
        shared = ((echo & line, echo) for echo in self.echoes)
        return any(len(s) >= ECHO * len(echo) and _word_count(s) >= 2 for s, echo in shared)


def heading(entry: Entry) -> str:
    """The words that say what an entry is about."""
    if isinstance(entry, Note | Topic):
        return entry.title if isinstance(entry, Note) else entry.name
    return f"{entry.worded} {entry.topic}".strip() if isinstance(entry, Rule) else entry.text


def naming(text: str) -> frozenset[str]:
    """The terms that single a thing out. In Chinese, characters must also stand side by side."""
    words = keywords(_DATE.sub(" ", _SPEAKER.sub("", text))) or keywords(text)
    characters = set(filter(is_character, words))
    pairs = {word for word in words if len(word) == 2 and not word.isascii()}
    whole = {pair for pair in pairs if set(pair) <= characters}
    alone = characters.difference(*whole)
    # 過敏 begins with a character that is elsewhere only grammar; 的貓 is no word.
    partial = {pair for pair in pairs if alone.intersection(pair) and pair[0] != "的"}
    others = (word for word in words if word not in pairs or not is_character(word[0]))
    return frozenset((*others, *whole, *partial)) - characters.intersection(
        "".join(whole | partial)
    )


def sieve(is_wanted: Callable[[str], bool]) -> Callable[[str], set[str]]:
    """Finds the wanted terms of a text. Years of talk go through it, so each word is read once."""

    @lru_cache(65536)
    def in_word(word: str) -> tuple[str, ...]:
        joined = terms(word.replace("的", "")) if "的" in word else ()
        return tuple(filter(is_wanted, {*terms(word), *joined}))

    return lambda text: set().union(*filter(None, map(in_word, text.split())))


def _word_count(found: Iterable[str]) -> int:
    return sum(not is_character(term) for term in found)
