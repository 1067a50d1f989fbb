"""Takes in commits made elsewhere. They are merged in a scratch copy, never in people's files."""

import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from knowledge.command import GitCommand, GitError
from knowledge.entries import digest
from knowledge.history import History
from knowledge.repository import FORMAT, FORMAT_FILE

FETCHED = "refs/heedful/fetched"
Side = Literal["ours", "theirs"]
_HUNK = re.compile(r"^<{7} .*?\n(.*?)^={7}\r?\n(.*?)^>{7} ", re.MULTILINE | re.DOTALL)
_NEW_LINK = re.compile(rb"^new (file )?mode 120000$", re.MULTILINE)


class Refused(Exception):
    """The text is "purged", "foreign", "markers" or "link"."""


class Conflict(Exception):
    def __init__(self, id: str, files: dict[str, tuple[str, str]]) -> None:
        super().__init__(id)
        self.id = id  # The same while the other side's versions of these files stay the same.
        self.files = files  # Our lines and theirs, where they first differ.


def merge_fetched(history: History, answers: dict[str, Side]) -> None:
    """`answers` says whose lines win each conflict. With no answer, nothing is merged."""
    git = history.git
    with history.locked():
        _check_origin(history)
        if not git("rev-list", "-1", f"HEAD..{FETCHED}"):
            return
        is_behind = not git("rev-list", "-1", f"{FETCHED}..HEAD")
        merged = FETCHED if is_behind else _merged(git, answers)
        _check_changes(git("diff", "--no-color", "--no-ext-diff", "-U0", "HEAD", merged, "--"))
        git("merge", "--ff-only", "--no-autostash", merged)


def _check_origin(history: History) -> None:
    git = history.git
    if history.holds_purged("HEAD", FETCHED):
        git("update-ref", "-d", FETCHED)
        git("gc", "--quiet", "--force", "--prune=now")
        raise Refused("purged")
    is_marked = git("ls-tree", FETCHED, "--", FORMAT_FILE)
    if not is_marked or git.text("show", f"{FETCHED}:{FORMAT_FILE}") != FORMAT:
        raise Refused("foreign")


def _check_changes(diff: bytes) -> None:
    if b"\n+<<<<<<< " in diff:
        raise Refused("markers")
    if _NEW_LINK.search(diff):  # It could show any file of this computer to the model.
        raise Refused("link")


def _merged(git: GitCommand, answers: dict[str, Side]) -> str:
    tips = {"ours": git.text("rev-parse", "HEAD"), "theirs": git.text("rev-parse", FETCHED)}
    objects = git.root / git.text("rev-parse", "--git-path", "objects")
    with TemporaryDirectory() as folder:
        scratch = GitCommand(Path(folder))
        scratch("init")
        Path(folder, ".git/objects/info/alternates").write_bytes(bytes(objects))
        if paths := _attempt(scratch, tips):
            conflict = _conflict(scratch, tips, paths)
            if not (side := answers.get(conflict.id)):
                raise conflict
            if deleted_by_one := _attempt(scratch, tips, f"--strategy-option={side}"):
                scratch("reset", "-q", tips[side], "--", *deleted_by_one)
        scratch("commit", "-m", "Merge edits made elsewhere")
        git("fetch", "--no-tags", "--no-write-fetch-head", folder, "HEAD")
        return scratch.text("rev-parse", "HEAD")


def _attempt(scratch: GitCommand, tips: dict[str, str], *options: str) -> list[str]:
    """The files in conflict. Any other failure shows when the merge is committed."""
    scratch("checkout", "--force", "--detach", tips["ours"])
    with suppress(GitError):
        merge = ("merge", "--no-commit", "--no-ff", "--allow-unrelated-histories")
        scratch("-c", "merge.conflictStyle=merge", *merge, *options, tips["theirs"])
    return scratch.paths("diff", "--name-only", "--diff-filter=U")


def _conflict(scratch: GitCommand, tips: dict[str, str], paths: list[str]) -> Conflict:
    shared = scratch.text("rev-list", "--boundary", f"{tips['ours']}...{tips['theirs']}").split()
    bases = sorted(commit for commit in shared if commit.startswith("-"))
    id = digest(bases, ascii(paths), scratch.text("ls-tree", tips["theirs"], "--", *paths))
    return Conflict(id, {path: _first_hunk(scratch.root / path) for path in paths})


def _first_hunk(path: Path) -> tuple[str, str]:
    is_plain = path.is_file() and not path.is_symlink()
    hunk = _HUNK.search(path.read_text("utf-8", "replace")) if is_plain else None
    return (hunk[1], hunk[2]) if hunk else ("", "")
