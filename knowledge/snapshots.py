"""The repository as a folder and a git bundle. Git's settings, which hold logins, stay behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from knowledge.history import History
from knowledge.secrets import redact

BUNDLE = "knowledge.bundle"


def save(history: History, folder: Path, secrets: list[str]) -> list[str]:
    """Call it under the history's lock. Returns the paths that are left out or redacted."""
    copy, incomplete = folder / history.root.name, []
    history.git("bundle", "create", str(folder / BUNDLE), "--all")
    if history.purged.exists():
        shutil.copy(history.purged, folder)
    uncommitted = set(history.git.paths("ls-files", "--modified", "--others"))
    uncommitted |= set(history.git.paths("diff", "--cached", "--name-only"))
    for path in _files(history.root):
        name = path.relative_to(history.root).as_posix()
        with suppress(FileNotFoundError):  # An editor's temporary file.
            if not _copied_whole(path, copy / name, secrets if name in uncommitted else None):
                incomplete.append(name)
    return incomplete


def load(folder: Path, branch: str) -> None:
    """Make what `save` wrote a repository again. Uncommitted edits stay uncommitted."""
    git = History(folder / "knowledge").git
    git("init", f"--initial-branch={branch}")
    git("fetch", "--update-head-ok", "--no-write-fetch-head", str(folder / BUNDLE), "refs/*:refs/*")
    git("reset", "-q")


def _files(root: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(root, onerror=fail):
        folders[:] = [name for name in folders if name != ".git"]
        links = [name for name in folders if Path(folder, name).is_symlink()]
        yield from (Path(folder, name) for name in files + links if name != ".git")


def _copied_whole(path: Path, copy: Path, secrets: list[str] | None) -> bool:
    """`secrets` is None for a committed file, which has been looked through already."""
    if path.is_symlink() or not path.is_file() or path.name == ".env":
        return False
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(path, copy)
    if secrets is None or b"\0" in (data := copy.read_bytes()):
        return True
    clean = redact(data.decode(errors="surrogateescape"), secrets).encode(errors="surrogateescape")
    if clean != data:
        copy.write_bytes(clean)
    return clean == data
