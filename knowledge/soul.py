"""SOUL.md's "Graduated rules" section: a view of the rule files that people may also edit.

Each line ends in its rule's id and a digest of the text as it was listed, which tells an edited
line from an edited rule file.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from knowledge.blocks import MARKER, heading
from knowledge.entries import digest
from knowledge.rules import Rule, clean

SOUL = "SOUL.md"
_TITLE = "Graduated rules"
_LISTED = re.compile(r"<!--\s*+([^<>]{1,100}?)\s++([0-9a-f]{4})\s*-->", re.IGNORECASE)


def persona(lines: list[str], rules: Sequence[Rule]) -> str:
    """Everything but the listed rules, which are loaded from their own files."""
    view = {n for n, *_ in _listed(lines, rules)} | {_heading(lines)}
    return "\n".join(line for n, line in enumerate(lines) if n not in view).strip()


def as_listed(lines: list[str], rules: Sequence[Rule], today: date) -> Iterator[tuple[Rule, Rule]]:
    """Each rule that the section disagrees with, and what it becomes."""
    listed = {id: (text, mark) for _, id, text, mark in _listed(lines, rules)}
    for rule in rules:
        text, mark = listed.get(rule.id, ("", ""))
        if rule.status != "graduated":
            if rule.graduated:
                yield rule, rule.but(graduated=None)
        elif text and text != rule.text and _mark(text) != mark:
            yield rule, rule.reworded(text).but(graduated=rule.graduated or today)
        elif text and not rule.graduated:
            yield rule, rule.but(graduated=today)
        elif not text and rule.graduated and any(map(str.strip, lines)):  # Empty: half-saved.
            yield rule, rule.but(status="archived", graduated=None)


def listing(lines: list[str], rules: Sequence[Rule], ids: Collection[str] | None) -> list[str]:
    """SOUL.md's lines with these rules' lines up to date; with None, every line of the section."""
    graduated = {rule.id: rule for rule in rules if rule.status == "graduated"}
    whole = ids is None or not any(map(str.strip, lines))
    wanted = {id: rule for id, rule in graduated.items() if whole or id in (ids or ())}
    slots = [[line] for line in lines]
    end = _heading(lines)
    for n, id, text, mark in _listed(lines, rules):
        end = n
        if rule := wanted.pop(id, None):
            slots[n] = slots[n] if (text, mark) == (rule.text, _mark(text)) else [_line(rule)]
        elif ids is None or id in ids:
            slots[n] = []
    added = [_line(rule) for rule in wanted.values()]
    if end is not None:
        slots[end] += added
    elif added:
        slots.append([*([""] if lines else []), f"## {_TITLE}", *added])
    return [line for slot in slots for line in slot]


def _heading(lines: list[str]) -> int | None:
    return next(
        (n for n, line in enumerate(lines) if heading(line).lower() == _TITLE.lower()), None
    )


def _listed(lines: list[str], rules: Sequence[Rule]) -> Iterator[tuple[int, str, str, str]]:
    by_text = {rule.text: rule.id for rule in rules if rule.status == "graduated"}
    ids = {rule.id for rule in rules}
    for n, line in enumerate(lines):
        found = _LISTED.search(line)
        # People's own comments, such as <!-- checked 2026 -->, have the same shape.
        if found and ((id := found[1].lower()) in ids or id.startswith("r-")):
            yield n, id, clean(line[: found.start()] + line[found.end() :]), found[2].lower()
        elif MARKER.match(line) and (text := clean(line)) in by_text:
            yield n, by_text[text], text, ""


def _line(rule: Rule) -> str:
    return f"- {rule.text} <!-- {rule.id} {_mark(rule.text)} -->"


def _mark(text: str) -> str:
    return digest(text)[:4]
