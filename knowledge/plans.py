"""From edits to the new lines of their files."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from knowledge.bullets import Bullet
from knowledge.edits import Blocked, Edit, Stale, is_among
from knowledge.entries import Entry, Page
from knowledge.files import Unreadable, as_lines, read_lines, write_lines
from knowledge.rules import Rule
from knowledge.soul import SOUL, listing
from knowledge.spaces import Space


class Plan:
    """What the files become. Nothing is written until every edit is known to fit."""

    def __init__(self, root: Path, spaces: Mapping[str, Space], edits: Sequence[Edit] = ()) -> None:
        self.root, self.spaces = root, spaces
        self.old: dict[str, list[str]] = {}
        self.new: dict[str, list[str] | None] = {}  # None deletes the file.
        self._entries: dict[str, Entry | None] = {}
        self._check(edits)
        for edit in edits:
            self._add(edit)
        for space in spaces.values():
            self._relist(space, edits)

    def write(self) -> list[str]:
        """Returns every path concerned: after a kill, some are written and not yet committed."""
        changed = {path: lines for path, lines in self.new.items() if lines != self.old[path]}
        for path, lines in changed.items():
            try:
                as_lines("\n".join(lines or ()).encode())
            except Unreadable as error:
                raise Blocked(error.at(path)) from None
        # Deletions come last, so that a kill in the middle of a move loses nothing.
        for path, lines in sorted(changed.items(), key=lambda item: item[1] is None):
            if lines is None:
                (self.root / path).unlink(missing_ok=True)
            else:
                write_lines(self.root / path, lines, was=self.old[path])
        return list(self.new)

    def _check(self, edits: Sequence[Edit]) -> None:
        """Each entry must be as the edits found it, or as one of them has already left it."""
        states: dict[str, list[Entry | None]] = {}
        for edit in edits:
            states.setdefault(edit.entry.ref, []).extend((edit.before, edit.after))
        for edit in edits:
            space, current = self.spaces[edit.entry.space], self._current(edit)
            if fault := space.fault_in((current or edit.entry).file):
                raise Blocked(fault)
            if not is_among(current, states[edit.entry.ref]):
                raise Stale

    def _add(self, edit: Edit) -> None:
        current, after = self._current(edit), self._result(edit)
        self._entries[edit.entry.ref] = after
        entry = current or after or edit.entry
        lines = self._lines(entry.path)
        if edit.before and edit.before.path != entry.path and edit.before.path not in self.new:
            self.new[edit.before.path] = self._lines(edit.before.path) or None  # It has moved.
        if after is None:
            self.new[entry.path] = current.removed(lines) if current else lines or None
        elif current is None and lines and isinstance(after, Page):
            raise Stale  # Another entry has that file name.
        else:
            self.new[entry.path] = lines if after == current else after.written(lines, current)

    def _result(self, edit: Edit) -> Entry | None:
        current, after = self._current(edit), edit.after
        if after is None:
            return None
        if current:
            merged = _merged(current, edit.before, after).but(file=current.file)
            return merged if bool(_listed(merged)) == bool(_listed(current)) else _dated(merged)
        if isinstance(after, Bullet):
            return after.but(file=self.spaces[after.space].sheet(after.file).file)
        return _dated(after)

    def _relist(self, space: Space, edits: Sequence[Edit]) -> None:
        """Only the lines that the edits bear on: others may hold a hand edit not yet settled."""
        ids = {
            edit.entry.id
            for edit in edits
            if edit.entry.space == space.name and _listed(edit.before) != _listed(edit.after)
        }
        if not ids:
            return
        if fault := space.fault_in(SOUL):
            raise Blocked(fault)
        edited = (self._entries[f"{space.name}/{id}"] for id in sorted(ids))
        rules = [rule for rule in space.rules if rule.id not in ids]
        rules += [rule for rule in edited if isinstance(rule, Rule)]
        path = f"{space.name}/{space.sheet(SOUL).file}"
        lines = listing(self._lines(path), rules, ids)
        # A kill must not leave a graduated rule without its line: it would pass for a retired one.
        grows = len(lines) > len(self.old[path])
        self.new = {path: lines, **self.new} if grows else {**self.new, path: lines}

    def _current(self, edit: Edit) -> Entry | None:
        entry = edit.entry
        return self._entries.get(entry.ref, self.spaces[entry.space].find(entry.id))

    def _lines(self, path: str) -> list[str]:
        if path not in self.old:
            try:
                self.old[path] = read_lines(self.root / path)
            except Unreadable as error:
                raise Blocked(error.at(path)) from None
        return self.new.get(path, self.old[path]) or []


def _listed(entry: Entry | None) -> str:
    return entry.text if isinstance(entry, Rule) and entry.status == "graduated" else ""


def _dated(entry: Entry) -> Entry:
    """A rule carries a graduation date exactly while it is graduated."""
    if not isinstance(entry, Rule):
        return entry
    day = entry.graduated or datetime.now(UTC).astimezone().date()
    return entry.but(graduated=day if entry.status == "graduated" else None)


def _merged(current: Entry, before: Entry | None, after: Entry) -> Entry:
    """Only what the edit changed is applied, so days and quotes added since then stay."""
    changes: dict[str, object] = {}
    for name in after.__struct_fields__ if before else ():
        was, now, new = (getattr(entry, name) for entry in (before, current, after))
        if was != new and was != now and isinstance(new, tuple):
            kept = [item for item in now if item in new or item not in was]
            changes[name] = (*kept, *(item for item in new if item not in (*was, *now)))
        elif was != new:
            changes[name] = new
    return current.but(**changes)
