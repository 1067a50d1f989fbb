"""The knowledge repository. Reading is quick; whatever writes blocks, and belongs in a thread."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from importlib.resources import files as package_files
from pathlib import Path

from knowledge.edits import Edit, plan
from knowledge.files import Fault, Unreadable, read_lines, write_lines
from knowledge.history import BY_HAND, History, holds_secret
from knowledge.overviews import is_generated, overviews
from knowledge.rules import SHARED
from knowledge.soul import SOUL, as_listed, listing
from knowledge.spaces import Space

FORMAT = "1"
_FORMAT_FILE = ".heedful-format"


class FormatError(Exception):
    """Stored data comes from a newer Heedful."""


class Repository:
    def __init__(self, root: Path) -> None:
        self.root, self.history = root, History(root)
        self.uncommitted: dict[str, list[Fault]] = {}  # Files kept out of git, by space.
        self._spaces: dict[str, Space] = {}
        self._settled: dict[str, Space] = {}

    def create(self) -> None:
        """Make whatever is missing. The format file is written last, so a kill here is harmless."""
        version = read_lines(self.root / _FORMAT_FILE)
        if version and version[0].strip() != FORMAT:
            raise FormatError(self.root)
        if version and (self.root / ".git/info/exclude").exists():
            return
        with self.history.locked():
            self.history.create()
            soul = f"{SHARED}/{SOUL}"
            if not (self.root / SHARED).exists():
                starter = package_files("knowledge") / "starter" / SOUL
                write_lines(self.root / soul, starter.read_text(encoding="utf-8").splitlines())
            self.history.commit([soul], "Start the knowledge repository")
            write_lines(self.root / _FORMAT_FILE, [FORMAT])
            self.history.commit([_FORMAT_FILE], f"Record format {FORMAT}")

    def names(self) -> list[str]:
        folders = [*self.root.glob("people/[!.]*/"), *self.root.glob("chats/[!.]*/")]
        return [SHARED, *sorted(f"{folder.parent.name}/{folder.name}" for folder in folders)]

    def space(self, name: str, *, every_note: bool = False) -> Space:
        known = self._spaces.get(name) or self._settled.setdefault(name, Space.empty(name))
        space = self._spaces[name] = known.updated(f"{self.root}/{name}", every_note=every_note)
        return space

    def is_settled(self, space: Space) -> bool:
        """False once its files differ from when this process last committed them."""
        return self._settled.get(space.name) is space

    def settle(self, names: Sequence[str], today: date) -> None:
        """Commit what people edited by hand, and let SOUL.md and the rule files agree again."""
        with self.history.locked():
            seen = {name: self.space(name, every_note=True) for name in names}
            dirty = self.history.dirty(names)
            for name, space in seen.items():
                secret = (
                    p for p in dirty if p.startswith(f"{name}/") and holds_secret(self.root / p)
                )
                self.uncommitted[name] = [Fault(path, "secret") for path in secret]
                if not space.fault_in(SOUL):
                    changes = as_listed(space.sheet(SOUL).lines, space.rules, today)
                    edits = [Edit(old, new) for old, new in changes if not space.fault_in(old.file)]
                    dirty += self._write(edits, [name])
            subject = (
                f"Edit {dirty[0]}" if len(set(dirty)) == 1 else f"Edit {len(set(dirty))} files"
            )
            self.history.commit(dirty, subject, BY_HAND)
            # What was seen before the commit, so that an edit made during it is noticed next time.
            self._settled.update(seen)

    def apply(self, change: str, message: str, edits: Sequence[Edit]) -> str:
        """Make the edits as one commit, once however often it is asked. Returns the commit."""
        trailer = f"Change-Id: {change}"
        with self.history.locked():
            for commit in self.history.log("-100"):
                if trailer in commit.body.splitlines():
                    return commit.id
            paths = self._write(edits, {edit.entry.space for edit in edits})
            return self.history.commit(paths, f"{message}\n{trailer}\n")

    def _write(self, edits: Sequence[Edit], names: Iterable[str]) -> list[str]:
        spaces = {name: self.space(name, every_note=True) for name in names}
        files = plan(self.root, edits, spaces)
        for path, lines in files.items():
            if lines is None:
                (self.root / path).unlink(missing_ok=True)
            elif lines != read_lines(self.root / path):
                write_lines(self.root / path, lines)
        return [*files, *(path for name in spaces for path in self._write_views(name))]

    def _write_views(self, name: str) -> list[str]:
        space = self.space(name, every_note=True)
        for file, lines in overviews(space).items():
            with suppress(Unreadable):
                old = read_lines(self.root / name / file)
                if old != lines and is_generated(old):
                    write_lines(self.root / name / file, lines)
        soul = space.sheet(SOUL)
        lines = listing(soul.lines, space.rules, complete=not space.faults)
        if space.fault_in(SOUL):
            return []
        if lines != soul.lines:
            write_lines(self.root / name / soul.file, lines)
        return [f"{name}/{soul.file}"] if lines else []
