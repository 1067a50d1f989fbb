"""Git. It commits named paths only, so whatever else people keep or stage here is left alone."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from msgspec import Struct

from knowledge.files import read_lines, write_lines
from knowledge.secrets import redact

if TYPE_CHECKING:
    from git import Git

HEEDFUL, BY_HAND = "Heedful", "Edited by hand"
_IGNORED = ("/*/**/LEARNED.md", "/*/**/INDEX.md", ".*.tmp")
_OPTIONS = ("commit.gpgsign=false", "core.autocrlf=false", "i18n.logOutputEncoding=UTF-8")


class GitError(Exception):
    """Git is missing or failed; the text is its last line."""


class Commit(Struct, frozen=True):
    id: str
    time: int
    author: str
    subject: str
    body: str


class History:
    def __init__(self, root: Path) -> None:
        self.root = root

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
                yield
            finally:
                busy.unlink()

    def create(self) -> None:
        """Use the repository that is here, or make one that any outer repository ignores."""
        if not (self.root / ".git/objects").exists() and not (self.root / ".git").is_file():
            home = self.root.parent
            outer = next((p for p in self.root.parents if (p / ".git").is_dir()), None)
            if outer:
                private = (self.root.name, "knowledge.*", "state.db*", ".env", "*.lock")
                _exclude(outer, [f"/{(home / n).relative_to(outer).as_posix()}" for n in private])
            self.git("init", "--initial-branch=main")
        if (self.root / ".git").is_dir():
            _exclude(self.root, _IGNORED)

    def dirty(self, folders: Iterable[str]) -> list[str]:
        status = self.git("status", "--porcelain", "-z", "-uall", "--no-renames", "--", *folders)
        # What a person has staged is theirs to commit.
        return [os.fsdecode(row[3:]) for row in status.split(b"\0") if row[:1] in (b" ", b"?")]

    def commit(self, paths: Iterable[str], message: str, author: str = HEEDFUL) -> str:
        """The new commit's id, or nothing if these paths hold no change that may be committed."""
        paths = [path for path in paths if not holds_secret(self.root / path)]
        if not paths:
            return ""
        scratch = self.root.with_name("knowledge.args")
        scratch.write_bytes(b"".join(os.fsencode(path) + b"\0" for path in paths))
        self.git("update-index", "--add", "--remove", "-z", "--stdin", stdin=scratch)
        staged = self.git("diff", "--cached", "--name-only", "--no-renames", "-z").split(b"\0")
        if not (changed := set(staged) & set(map(os.fsencode, paths))):
            return ""
        scratch.write_bytes(b"\0".join(changed))
        text = self.root.with_name("knowledge.message")
        text.write_text(redact(message), encoding="utf-8")  # An argument would use the locale.
        only = (f"--pathspec-from-file={scratch}", "--pathspec-file-nul")
        self.git("commit", "-q", "--no-verify", f"--author={author} <>", *only, "-F", str(text))
        text.unlink()
        scratch.unlink()
        return self.git("rev-parse", "HEAD").decode().strip()

    def log(self, *arguments: str) -> list[Commit]:
        raw = self.git("log", "-z", "--format=%H%x1f%at%x1f%an%x1f%s%x1f%b", *arguments)
        rows = (row.split("\x1f") for row in raw.decode(errors="replace").split("\0") if row)
        return [
            Commit(id, int(at), author, subject, body) for id, at, author, subject, body in rows
        ]

    def git(self, *arguments: str, stdin: Path | None = None) -> bytes:
        options = [part for option in _OPTIONS for part in ("-c", option)]
        with (stdin or Path(os.devnull)).open("rb") as source:
            status, output, errors = self._git.execute(  # type: ignore[call-overload]
                ["git", "--literal-pathspecs", *options, *arguments],
                istream=source,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        if status:
            lines = errors.strip().splitlines() or [f"git {arguments[0]} failed"]
            raise GitError(next((line for line in lines if line.startswith("fatal")), lines[-1]))
        return bytes(output)

    @cached_property
    def _git(self) -> "Git":
        try:
            from git import Git
        except ImportError:
            raise GitError("git is not installed") from None
        git = Git(self.root)
        git.update_environment(
            GIT_COMMITTER_NAME=HEEDFUL,
            GIT_COMMITTER_EMAIL="heedful@localhost",
            GIT_TERMINAL_PROMPT="0",
            GIT_OPTIONAL_LOCKS="0",
        )
        return git

    def _clear_locks(self) -> None:
        """The last writer was killed. Its git may still be finishing; if not, its locks are dead."""
        folder = self.root / ".git"
        for _ in range(20):
            if not (locks := [*folder.glob("*.lock"), *folder.glob("refs/heads/*.lock")]):
                return
            time.sleep(0.05)
        for lock in locks:
            lock.unlink(missing_ok=True)


def holds_secret(path: Path) -> bool:
    text = path.read_bytes().decode(errors="replace") if path.is_file() else ""
    return redact(text) != text


def _exclude(repository: Path, patterns: Sequence[str]) -> None:
    path = repository / ".git/info/exclude"
    lines = read_lines(path)
    if missing := [pattern for pattern in patterns if pattern not in lines]:
        write_lines(path, lines + missing)
