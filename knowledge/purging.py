"""Rewrites all of git's history without some texts, and destroys the old objects."""

import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from knowledge.command import GitCommand, GitError
from knowledge.entries import file_name

_REPLACEMENT = b"(forgotten)"
_EXPORT = ("--all", "--signed-tags=strip", "--reencode=yes", "--use-done-feature")
_LEFTOVERS = ("COMMIT_EDITMSG", "ORIG_HEAD", "FETCH_HEAD")
_PATH = re.compile(rb'((?:M \d+ \S+|D) "?(?:.*/)?)(.*?)((?:\.\w+)?"?\n)')


def purge(git: GitCommand, texts: Iterable[str]) -> list[str]:
    """Working files stay as they are; those that still hold one of the texts are returned."""
    texts = [text for text in texts if text.strip()]
    if not texts:
        return []
    if git("stash", "list"):
        raise GitError("a purge would destroy your git stash; apply or drop it first")
    pattern = _pattern(texts)
    with TemporaryFile() as old, TemporaryFile() as new:
        git("fast-export", *_EXPORT, stdout=old)
        old.seek(0)
        _rewrite(old, new, pattern)
        new.seek(0)
        git("fast-import", "--force", "--quiet", stdin=new)
    git("reset", "-q")  # The index would keep the old contents alive.
    _destroy_unreachable(git)
    files = (path for path in git.root.glob("**/*.md") if path.is_file())
    return sorted(p.relative_to(git.root).as_posix() for p in files if _holds(p, pattern))


def _pattern(texts: list[str]) -> re.Pattern[bytes]:
    """In any letter case, however the lines were wrapped, quoted, or made a file's name."""
    titles = {name for name in map(file_name, texts) if len(name) > 3}
    forms = {*texts, *titles, *(text.replace("'", "''") for text in texts)}
    words = (form.encode().split() for form in sorted(forms, key=len, reverse=True))
    return re.compile(b"|".join(map(_whole, words)), re.IGNORECASE)


def _whole(words: list[bytes]) -> bytes:
    """A note called "Ana" is not in "banana"."""
    start, end = (rb"\b" * edge.isalnum() for edge in (words[0][:1], words[-1][-1:]))
    return start + rb"\s+".join(map(re.escape, words)) + end


def _rewrite(old: IO[bytes], new: IO[bytes], pattern: re.Pattern[bytes]) -> None:
    """Copy a fast-export stream. Its data are file contents and commit messages."""
    while line := old.readline():
        if line.startswith(b"data "):
            data = pattern.sub(_REPLACEMENT, old.read(int(line[5:])))
            new.write(b"data %d\n%b" % (len(data), data))
        elif path := _PATH.fullmatch(line):
            new.write(path[1] + pattern.sub(_REPLACEMENT, path[2]) + path[3])
        else:
            new.write(line)


def _destroy_unreachable(git: GitCommand) -> None:
    for name in _LEFTOVERS:
        (git.root / ".git" / name).unlink(missing_ok=True)
    git("reflog", "expire", "--expire=now", "--expire-unreachable=now", "--all")
    git("gc", "--quiet", "--force", "--prune=now")


def _holds(path: Path, pattern: re.Pattern[bytes]) -> bool:
    return bool(pattern.search(path.stem.encode(errors="replace") + b"\0" + path.read_bytes()))
