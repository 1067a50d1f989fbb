"""The knowledge repository. Reading is quick; whatever writes blocks, and belongs in a thread."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from importlib.resources import files as package_files
from pathlib import Path

from knowledge.edits import Blocked, Edit, Stale
from knowledge.files import Changed, Fault, Unreadable, read_lines, write_lines
from knowledge.history import BY_HAND, History, holds_secret
from knowledge.notes import Note
from knowledge.overviews import INDEX, LEARNED, write_overviews
from knowledge.plans import Plan
from knowledge.purging import purge
from knowledge.rules import SHARED, Rule
from knowledge.secrets import redact
from knowledge.soul import SOUL, as_listed, listing
from knowledge.spaces import WATCHED_NOTES, Space

FORMAT = "1"
FORMAT_FILE = ".heedful-format"
_TRAILER = "Change-Id: "
_ATTEMPTS = 20


class FormatError(Exception):
    """Stored data comes from a newer Heedful."""


class Repository:
    def __init__(self, root: Path) -> None:
        self.root, self.history = root, History(root)
        self.uncommitted: dict[str, list[Fault]] = {}  # Files kept out of git, by space.
        self._spaces: dict[str, Space] = {}
        self._settled: dict[str, Space] = {}
        self._commits: dict[str, str] = {}  # By change, as far as the history has been read.
        self._read_to = ""
        self._is_applying = False

    def create(self) -> None:
        """Make whatever is missing. What marks it ready comes last, so a kill is harmless."""
        try:
            version = read_lines(self.root / FORMAT_FILE)
        except Unreadable as error:
            raise OSError(f"{self.root / FORMAT_FILE}: {error.detail or error.cause}") from None
        if version and version[0].strip() != FORMAT:
            raise FormatError(self.root)
        if version and self.history.is_ready:
            return
        with self.history.locked():
            self.history.create()
            soul = f"{SHARED}/{SOUL}"
            if not (self.root / SHARED).exists():
                starter = package_files("knowledge") / "starter" / SOUL
                write_lines(self.root / soul, starter.read_text(encoding="utf-8").splitlines())
            self.history.commit([soul], "Start the knowledge repository")
            write_lines(self.root / FORMAT_FILE, [FORMAT])
            self.history.commit([FORMAT_FILE], f"Record format {FORMAT}")
            self.history.exclude()

    def names(self) -> list[str]:
        folders = [*self.root.glob("people/[!.]*/"), *self.root.glob("chats/[!.]*/")]
        return [SHARED, *sorted(f"{folder.parent.name}/{folder.name}" for folder in folders)]

    def space(self, name: str, *, every_note: bool = False) -> Space:
        known = self._spaces.get(name) or self._settled.setdefault(name, Space.empty(name))
        # A reply does not list thousands of notes again while a job is writing one.
        can_wait = self._is_applying and not every_note and len(known.notes) > WATCHED_NOTES
        space = known.updated(f"{self.root}/{name}", every_note=every_note, with_notes=not can_wait)
        self._spaces[name] = space
        return space

    def read_rules(self, name: str) -> list[Rule]:
        """For a process that wants nothing else, and should not wait for thousands of notes."""
        return Space.empty(name).updated(f"{self.root}/{name}", with_notes=False).rules

    def is_settled(self, space: Space) -> bool:
        """False once its files differ from when this process last committed them."""
        return self._settled.get(space.name) is space

    def settle(self, names: Sequence[str], today: date) -> None:
        """Commit what people edited by hand, and let SOUL.md and the rule files agree again."""
        with self.history.locked():
            seen = [self.space(name, every_note=True) for name in names]
            written: list[str] = []
            for name in names:
                with suppress(Changed, Stale, Blocked):  # It is being saved; the next turn sees it.
                    written += self._reconcile(name, today)
            after = self._write_overviews(names)
            dirty = self.history.dirty(names) if names else []
            self.uncommitted |= {name: self.secrets(name, dirty) for name in names}
            subject = f"Edit {dirty[0]}" if len(dirty) == 1 else f"Edit {len(dirty)} files"
            self.history.commit(dirty, subject, BY_HAND)
            self._settled |= {space.name: space for space in seen}
            self._stay_settled(seen, after, written)

    def apply(self, change: str, message: str, edits: Sequence[Edit]) -> str:
        """Make the edits as one commit, once however often it is asked. Returns the commit."""
        with self.history.locked(), self._applying():
            if commit := self.commit_of(change):
                return commit
            before, paths = self._write(edits)
            commit = self.history.commit(paths, _with_trailer(message, change))
            kinds = {type(edit.entry) for edit in edits}
            after = [self.space(space.name, every_note=Note in kinds) for space in before]
            views = [file for kind, file in ((Rule, LEARNED), (Note, INDEX)) if kind in kinds]
            for space in after:
                write_overviews(self.root / space.name, space, views)
            # A file with a secret is left for `settle` to report.
            self._stay_settled(before, after, [p for p in paths if not holds_secret(self.root / p)])
            return commit

    def sync_overviews(self, names: Sequence[str]) -> None:
        with self.history.locked():
            self._write_overviews(names)

    def secrets(self, name: str, dirty: Iterable[str]) -> list[Fault]:
        """Those of a space's changed files that are kept out of git."""
        paths = (p for p in dirty if p.startswith(f"{name}/") and holds_secret(self.root / p))
        return [Unreadable("secret", line=_secret_line(self.root / p)).at(redact(p)) for p in paths]

    def purge(self, texts: Iterable[str]) -> list[str]:
        """Remove the texts from all of history. Returns the files that hold one of them now."""
        with self.history.locked(), self.history.rewriting():
            self._commits, self._read_to = {}, ""
            return purge(self.history.git, texts)

    def commit_of(self, change: str) -> str:
        """The commit that made a change, if any. Its id is different after a purge."""
        known = [f"^{self._read_to}"] if self._read_to else []
        for commit in reversed(self.history.log("--ignore-missing", "HEAD", *known, "--")):
            self._read_to, last = commit.id, commit.body.rstrip().rpartition("\n")[2]
            if last.startswith(_TRAILER):
                self._commits[last.removeprefix(_TRAILER)] = commit.id
        return self._commits.get(change, "")

    @contextmanager
    def _applying(self) -> Iterator[None]:
        self._is_applying = True
        try:
            yield
        finally:
            self._is_applying = False

    def _write(self, edits: Sequence[Edit]) -> tuple[list[Space], list[str]]:
        """The spaces as they were, and the paths. It starts over if a person saves meanwhile."""
        names = {edit.entry.space for edit in edits}
        notes = any(isinstance(edit.entry, Note) for edit in edits)
        for _ in range(_ATTEMPTS):
            spaces = {name: self.space(name, every_note=notes) for name in names}
            with suppress(Changed):
                return list(spaces.values()), Plan(self.root, spaces, edits).write()
        raise Stale

    def _reconcile(self, name: str, today: date) -> list[str]:
        """Follow hand edits of SOUL.md's lines, then list the rules, then date those listed."""
        if self.space(name).fault_in(SOUL):
            return []
        paths = self._follow_soul(name, today)
        space = self.space(name)
        soul = space.sheet(SOUL)
        # While a rule file is unreadable, a line with an unknown id may be its line.
        sound = {rule.id for rule in space.rules if not space.fault_in(rule.file)}
        lines = listing(soul.lines, space.rules, sound if space.shelves[1].faults else None)
        if lines != soul.lines:
            write_lines(self.root / name / soul.file, lines, was=soul.lines)
            paths += [f"{name}/{soul.file}", *self._follow_soul(name, today)]
        return paths

    def _follow_soul(self, name: str, today: date) -> list[str]:
        space = self.space(name)
        changes = as_listed(space.sheet(SOUL).lines, space.rules, today)
        edits = [Edit(old, new) for old, new in changes if not space.fault_in(old.file)]
        return Plan(self.root, {name: space}, edits).write()

    def _write_overviews(self, names: Iterable[str]) -> list[Space]:
        spaces = [self.space(name, every_note=True) for name in names]
        for space in spaces:
            write_overviews(self.root / space.name, space)
        return spaces

    def _stay_settled(self, before: list[Space], after: list[Space], paths: list[str]) -> None:
        """Our own writes are no hand edits, so they need not slow the next turn."""
        for old, new in zip(before, after, strict=True):
            if self.is_settled(old) and new.changed_since(old) <= set(paths):
                self._settled[new.name] = new


def _with_trailer(message: str, change: str) -> str:
    message = message.strip() or "Change"
    has_trailers = re.search(r"\n\n(?:[\w-]+: .*\n)+\Z", f"{message}\n")
    return "\n".join([message, *([] if has_trailers else [""]), _TRAILER + change, ""])


def _secret_line(path: Path) -> int:
    lines = path.read_bytes().decode(errors="replace").split("\n")
    return next((n for n, line in enumerate(lines, 1) if redact(line) != line), 1)
