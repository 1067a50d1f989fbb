"""One mechanical demand on a text."""

from typing import Literal, get_args

import msgspec

from knowledge.checks import terms
from knowledge.checks.prose import edit_own_words, own_words
from knowledge.checks.requests import Stance, mentions, stance
from knowledge.checks.vocabulary import KINDS

Part = Literal["conversation", "draft", "title"]
PARTS: tuple[Part, ...] = get_args(Part)
Value = int | str | tuple[str, str] | None

_REPAIR_ROUNDS = 4  # One repair can uncover another, as in "**#** Title".
_ONE_VALUE = ("script", "language", "case")
_OPPOSITES = {
    ("banned", "required"),
    ("banned", "starts_with"),
    ("banned", "ends_with"),
    ("not_starts_with", "starts_with"),
    ("not_ends_with", "ends_with"),
}


class Check(msgspec.Struct, frozen=True):
    name: str
    value: Value = None
    target: Part | None = None

    def spec(self) -> str | dict[str, object]:
        """The form written in a rule's front matter."""
        if self.value is None and self.target is None:
            return self.name
        value = list(self.value) if isinstance(self.value, tuple) else self.value
        spec: dict[str, object] = {self.name: True if value is None else value}
        return spec | {"of": self.target} if self.target else spec

    def covers(self, part: Part) -> bool:
        if self.target is None:
            return part == "conversation" or KINDS[self.name].everywhere
        # A draft's title is part of it for its wording, though not for its length or layout.
        within = self.target == "draft" and part == "title" and KINDS[self.name].everywhere
        return part == self.target or within

    def passes(self, text: str) -> bool:
        kind = KINDS[self.name]
        if kind.test:
            return kind.test(text, self.value)
        words = own_words(text)
        return self._repair_words(words) == words

    def repair(self, text: str) -> str:
        """A text that passes, or the same text when only a rewrite would help."""
        repaired = text
        for _ in range(_REPAIR_ROUNDS if KINDS[self.name].repair else 0):
            if self.passes(repaired):
                return repaired
            repaired = edit_own_words(repaired, self._repair_words)
        return text

    @property
    def streamable(self) -> bool:
        """Whether `repair` works on any growing prefix of a reply."""
        if self.name == "banned":
            return terms.has_stand_in(str(self.value))
        return KINDS[self.name].streams

    def conflicts_with(self, other: Check) -> bool:
        """Both cannot be wanted at once, or they set the same limit differently."""
        shared = any(self.covers(part) and other.covers(part) for part in PARTS)
        return shared and (_excludes(self, other) or _excludes(other, self))

    def touched_by(self, message: str) -> bool:
        """Whether the message might ask for an exception. True whenever it plainly does."""
        return stance(self.name, self.value, self.target, message) >= Stance.TOUCHES

    def waived_by(self, message: str) -> bool:
        """Whether the message plainly asks for an exception."""
        return stance(self.name, self.value, self.target, message) == Stance.WAIVES

    def mentioned_in(self, words: str) -> bool:
        """Whether the words hold its number or its term, or name its subject."""
        return mentions(self.name, self.value, words)

    def _repair_words(self, words: str) -> str:
        repair = KINDS[self.name].repair
        return repair(words, self.value) if repair else words


def _excludes(one: Check, other: Check) -> bool:
    a, b = one.value, other.value
    if isinstance(a, int) and isinstance(b, int):
        if one.name == other.name:
            return a != b
        return one.name == other.name.replace("min_", "max_") and a < b
    if isinstance(a, tuple):
        return _undoes_replacement(a, other)
    if isinstance(a, str) and isinstance(b, str):
        if one.name == other.name and one.name in _ONE_VALUE:
            return a != b
        if one.name == other.name and one.name in ("starts_with", "ends_with"):
            return not one.passes(b) and not other.passes(a)
        return (one.name, other.name) in _OPPOSITES and not one.passes(b)
    if one.name == "no_closing_question":
        return other.name == "ends_with" and not one.passes(str(b))
    if one.name == "no_emoji":
        return other.name in ("required", "starts_with", "ends_with") and not one.passes(str(b))
    return (one.name, other.name) == ("no_lists", "min_bullets")


def _undoes_replacement(pair: tuple[str, str], other: Check) -> bool:
    old, new = pair
    if isinstance(other.value, tuple):
        other_old, other_new = other.value
        if terms.canonical(old) == terms.canonical(other_old):
            return new != other_new
        return (old.lower(), new.lower()) == (other_new.lower(), other_old.lower())
    if other.name == "banned":
        return not other.passes(new)
    return other.name == "required" and terms.replaced(str(other.value), old, new) != other.value
