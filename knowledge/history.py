"""Git. It commits named paths only, so whatever else people keep or stage here is left alone."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock
from msgspec import Struct

from knowledge.command import HEEDFUL as HEEDFUL
from knowledge.command import GitCommand
from knowledge.command import GitError as GitError
from knowledge.files import read_lines, write_lines
from knowledge.secrets import redact

BY_HAND = "Edited by hand"
_BESIDE = ("knowledge.*", "state.db*", ".env", "config.toml", "mcp.json", "before-restore-*")
_LOCKS = ("*.lock", "refs/heads/*.lock", "objects/*.lock")  # The last would stop all repacking.
_SPACES = ("shared", "people/*", "chats/*")
_IGNORED = (*(f"/{s}/{file}" for s in _SPACES for file in ("LEARNED.md", "INDEX.md")), ".*.tmp")


class Commit(Struct, frozen=True):
    id: str
    time: int
    author: str
    subject: str
    body: str


class History:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.git = GitCommand(self.root)
        self._staging = self.root.with_name("knowledge.args")  # Paths on their way to a commit.
        self.purged = self.root.with_name("knowledge.purged")  # Commits that must not come back.

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time, across threads and processes."""
        self.root.mkdir(parents=True, exist_ok=True)
        busy = self.root.with_name("knowledge.busy")
        with FileLock(self.root.with_name("knowledge.lock")):
            if busy.exists():
                self._clear_locks()
            busy.touch()
            try:
                self._unstage()
                yield
            finally:
                busy.unlink()

    @property
    def is_ready(self) -> bool:
        return _IGNORED[-1] in read_lines(self.root / ".git/info/exclude")

    def create(self) -> None:
        """Use the repository that is here, or make one that any outer repository ignores."""
        if not (self.root / ".git/objects").exists() and not (self.root / ".git").is_file():
            self.hide_from_outer()
            self.git("init", "--initial-branch=main")

    def hide_from_outer(self) -> None:
        if outer := next((p for p in self.root.parents if (p / ".git").exists()), None):
            home = re.sub(r"[*?\[\\]", r"\\\g<0>", self.root.relative_to(outer).as_posix())
            private = [f"/{home.removesuffix(self.root.name)}{name}" for name in _BESIDE]
            with suppress(GitError):  # A broken repository commits nothing anyway.
                History(outer).exclude([f"/{home}", *private])

    def exclude(self, patterns: Sequence[str] = _IGNORED) -> None:
        """Ignore files without touching anyone's .gitignore."""
        path = self.root / os.fsdecode(self.git("rev-parse", "--git-path", "info/exclude").strip())
        lines = read_lines(path)
        if missing := [pattern for pattern in patterns if pattern not in lines]:
            write_lines(path, lines + missing)

    def dirty(self, folders: Iterable[str]) -> list[str]:
        """Changed Markdown files. What a person has staged is theirs to commit."""
        status = self.git("status", "--porcelain", "-z", "-uall", "--no-renames", "--", *folders)
        paths = (os.fsdecode(row[3:]) for row in status.split(b"\0") if row[:1] in (b" ", b"?"))
        return [path for path in paths if path.lower().endswith(".md") and "/." not in path]

    def commit(self, paths: Iterable[str], message: str, author: str = HEEDFUL) -> str:
        """The new commit's id, or nothing if these paths hold no change that may be committed."""
        ours = {os.fsencode(path) for path in paths if self._may_commit(path)}
        if not ours:
            return ""
        self._staging.write_bytes(b"\0".join([*ours, b""]))
        self.git("update-index", "--add", "--remove", "-z", "--stdin", stdin=self._staging)
        listed = self.git("diff", "--cached", "--name-only", "--no-renames", "-z")
        staged, id = set(listed.split(b"\0")) - {b""}, ""
        if staged & ours:
            self._staging.write_bytes(b"\0".join(staged & ours))
            # Naming the paths is slower, but leaves what a person has staged or is merging.
            alone = staged <= ours and not (self.root / ".git/MERGE_HEAD").exists()
            id = self._commit(message, author, () if alone else self._staged_paths)
        self._staging.unlink()
        return id

    @contextmanager
    def rewriting(self) -> Iterator[None]:
        """Record the commits that a purge replaces, even if it fails halfway."""
        before = set(self.git.text("rev-list", "--all").split())
        try:
            yield
        finally:
            replaced = before - set(self.git.text("rev-list", "--all").split())
            with self.purged.open("a") as file:
                file.writelines(f"{commit}\n" for commit in replaced)

    def holds_purged(self, *tips: str) -> bool:
        purged = set(self.purged.read_text().split() if self.purged.exists() else ())
        return bool(purged) and not purged.isdisjoint(self.git.text("rev-list", *tips).split())

    def log(self, *arguments: str) -> list[Commit]:
        raw = self.git("log", "-z", "--format=%H%x1f%at%x1f%an%x1f%s%x1f%b", *arguments)
        rows = (row.split("\x1f", 4) for row in raw.decode(errors="replace").split("\0") if row)
        return [Commit(id, int(at), *words) for id, at, *words in rows]

    @property
    def _staged_paths(self) -> tuple[str, ...]:
        return f"--pathspec-from-file={self._staging}", "--pathspec-file-nul"

    def _commit(self, message: str, author: str, only: Sequence[str]) -> str:
        with TemporaryFile() as text:  # An argument would be encoded by the locale.
            text.write(redact(message).replace("\0", "").encode(errors="replace"))
            text.seek(0)
            summary = self.git("commit", f"--author={author} <>", *only, "-F", "-", stdin=text)
        return str(re.findall(rb" ([0-9a-f]{40,})\]", summary)[0].decode())

    def _may_commit(self, path: str) -> bool:
        file = self.root.resolve() / path  # Git does not follow a linked folder.
        readable = not file.exists() or (file.is_file() and os.access(file, os.R_OK))
        return readable and file.parent.resolve() == file.parent and not holds_secret(file)

    def _unstage(self) -> None:
        """Left staged by a commit that failed, our paths would pass for a person's."""
        if self._staging.exists():
            if self._staging.stat().st_size:
                self.git("reset", "-q", *self._staged_paths)
            self._staging.unlink()

    def _clear_locks(self) -> None:
        """The last writer was killed. Unless its git is still finishing, its locks are dead."""
        folder = self.root / ".git"
        for _ in range(20):
            if not (locks := [lock for pattern in _LOCKS for lock in folder.glob(pattern)]):
                return
            time.sleep(0.05)
        for lock in locks:
            lock.unlink(missing_ok=True)


def holds_secret(path: Path) -> bool:
    try:
        text = path.name + "\n" + path.read_bytes().replace(b"\0", b"").decode(errors="replace")
    except OSError:
        return False
    return redact(text) != text
