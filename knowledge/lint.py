"""Finds what is wrong in the repository, with no model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path
from typing import get_args

from knowledge.bullets import Bullet
from knowledge.entries import Entry
from knowledge.files import Fault, Unreadable, read_lines
from knowledge.findings import Finding, Severity, about
from knowledge.links import Links
from knowledge.notes import Note, links
from knowledge.overviews import INDEX, LEARNED, index_line, is_generated, learned
from knowledge.repository import Repository
from knowledge.rules import PROMPT_BUDGET, SHARED
from knowledge.spaces import Space
from knowledge.threads import due, in_progress, role, threads
from knowledge.tidying import clashes, incomplete
from knowledge.topics import fold

__all__ = ["Finding", "deadlines", "linking", "lint"]

STALLED_DAYS = 30
HUB_LINKS, HUB_SOURCES = 15, 3
NEARLY_FULL = 80  # Per cent.


def lint(repository: Repository, names: Sequence[str], today: date) -> list[Finding]:
    """The findings of these spaces, worst first. It changes nothing."""
    shared, findings = repository.space(SHARED, every_note=True), list[Finding]()
    dirty = repository.history.dirty(names) if names else []
    for name in names:
        space = repository.space(name, every_note=True)
        findings += map(_fault, [*space.faults, *repository.secrets(name, dirty)])
        findings += _rules(space, shared)
        findings += deadlines(space, today)
        findings += _indexes(space, repository.root / name)
        findings += linking(space, shared, repository)
        findings += incomplete(space, today)
    return sorted(findings, key=lambda f: (get_args(Severity).index(f.severity), f.path, f.line))


def _fault(fault: Fault) -> Finding:
    return Finding("red", f"fault.{fault.cause}", fault.path, fault.line, fault.detail)


def _rules(space: Space, shared: Space) -> Iterator[Finding]:
    for winner, loser in clashes(space):
        yield about(space, loser, "red", "conflict", f"{loser.text} ↔ {winner.text}")
    loaded = (rule for each in {space, shared} for rule in each.rules if rule.live)
    used = 100 * sum(len(rule.worded) for rule in loaded) // PROMPT_BUDGET
    if used >= NEARLY_FULL and space.rules:
        severity: Severity = "yellow" if used > 100 else "green"
        yield Finding(severity, "budget", f"{space.name}/rules", 1, f"{used}%")


def deadlines(space: Space, today: date) -> Iterator[Finding]:
    for thread in threads(space, "todo", "focus"):
        is_task = thread.done is False or role(thread) == "todo"
        if is_task and (due(thread) or today) < today:
            yield about(space, thread, "red", "overdue", thread.text)
        elif in_progress(f"{thread.section} {thread.text}") and _stalled(space, thread, today):
            yield about(space, thread, "yellow", "stalled_thread", thread.text)
    for note in space.notes:
        if in_progress(note.status) and _stalled(space, note, today):
            yield about(space, note, "yellow", "stalled", str(space.day_of(note)))


def _stalled(space: Space, entry: Bullet | Note, today: date) -> bool:
    return (today - space.day_of(entry)).days >= STALLED_DAYS


def _indexes(space: Space, folder: Path) -> Iterator[Finding]:
    for file, check in ((INDEX, _note_index), (LEARNED, _rule_index)):
        try:
            yield from check(space, f"{space.name}/{file}", read_lines(folder / file))
        except Unreadable as error:
            yield _fault(error.at(f"{space.name}/{file}"))


def _note_index(space: Space, path: str, lines: list[str]) -> Iterator[Finding]:
    """An index kept by hand may describe its notes as it likes, but must link to real ones."""
    generated, true = is_generated(lines), set(map(index_line, space.notes))
    listed = {fold(title) for line in lines for title in links(line)}
    for n, line in enumerate(lines, 1):
        if titles := links(line):
            found = all(fold(title) in space.titles for title in titles)
            if not (line.rstrip() in true if generated else found):
                yield Finding("red", "index_wrong", path, n, titles[0])
    for note in space.notes:
        if listed.isdisjoint(map(fold, (note.title, *note.aliases))) and links(index_line(note)):
            yield about(space, note, "yellow", "unindexed", INDEX)


def _rule_index(space: Space, path: str, lines: list[str]) -> Iterator[Finding]:
    if not is_generated(lines):
        return
    listed, true = _by_status(lines), _by_status(learned(space))
    for status, line in listed.keys() - true.keys():
        yield Finding("red", "index_wrong", path, listed[status, line], line[2:].split(" ([")[0])
    ids = {line.rpartition(" ([")[2].partition("]")[0] for _, line in listed}
    missing = (rule for rule in space.rules if rule.id not in ids)
    yield from (about(space, rule, "yellow", "unindexed", LEARNED) for rule in missing)


def _by_status(lines: list[str]) -> dict[tuple[str, str], int]:
    status, numbers = "", {}
    for n, line in enumerate(map(str.rstrip, lines), 1):
        status = line if line.startswith("## ") else status
        if line.startswith("- "):
            numbers[status, line] = n
    return numbers


def linking(space: Space, shared: Space, repository: Repository) -> Iterator[Finding]:
    graph, line_of = Links(space, shared), _link_lines(repository.root)
    for kind, found in (("broken_link", graph.broken), ("archived_link", graph.to_archived)):
        yield from (Finding("yellow", kind, e.path, line_of(e, to), to) for e, to in found)
    notes = [note for note in space.notes if note.live and not note.is_source]
    for note in notes:
        inbound = len(graph.inbound[note.ref])
        if inbound > HUB_LINKS and len(set(note.sources)) < HUB_SOURCES:
            yield about(space, note, "yellow", "thin_hub", str(inbound))
        elif not inbound and note.ref not in graph.linking and len(notes) > 1:
            yield about(space, note, "yellow", "orphan", note.title)


def _link_lines(root: Path) -> Callable[[Entry, str], int]:
    @cache
    def first_lines(path: str) -> dict[str, int]:
        with suppress(Unreadable):
            numbered = reversed(list(enumerate(read_lines(root / path), 1)))
            return {title: n for n, line in numbered for title in links(line)}
        return {}

    return lambda entry, title: first_lines(entry.path).get(title, 1)
