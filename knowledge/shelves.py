"""The parsed files of a folder, and a quick way to tell that none has changed."""

import heapq
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from knowledge.entries import Entry
from knowledge.files import Fault, Unreadable, read_lines

type Stamp = tuple[int, int, int]
type Parser[T] = Callable[[str, str, list[str]], T]
_MISSING = (0, 0, 0)
_stamp_of: Callable[[os.stat_result], Stamp] = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")


class Survey:
    """The Markdown files at and under some paths of a space, as they stood at one moment."""

    def __init__(self, root: str, paths: Sequence[str]) -> None:
        self.root, self.paths, now = root, paths, time.time_ns()
        self.files: dict[str, Stamp] = {}
        self.folders: dict[str, Stamp] = {}
        for path in paths:
            self._add(path, is_folder=not path.lower().endswith(".md"))
        # A second save within one tick of the file system's clock can leave a stamp as it was.
        self.unsure = {
            path
            for path, (saved, *_) in (self.files | self.folders).items()
            if abs(now - saved) < (20_000_000 if saved % 10_000_000 else 2_000_000_000)
        }
        self.is_outdated = False
        self._watched: dict[int | None, tuple[list[bytes], list[Stamp]]] = {}

    def holds(self, newest: int | None) -> bool:
        """Whether its folders and files, or only the newest files, are as they were."""
        if newest not in self._watched:
            files = heapq.nlargest(newest or len(self.files), self.files.items(), lambda f: f[1])
            stamps = self.folders | dict(files)
            self._watched[newest] = list(map(os.fsencode, stamps)), list(stamps.values())
        paths, expected = self._watched[newest]
        is_a_glance = bool(newest and newest < len(self.files))
        if self.is_outdated or (self.unsure and not is_a_glance):
            return False
        try:
            return not paths or _stamps(self.root, paths) == expected
        except OSError:
            return False

    def _add(self, path: str, *, is_folder: bool) -> None:
        (self.folders if is_folder else self.files)[path] = _stamp(f"{self.root}/{path}")
        try:
            entries = listing(f"{self.root}/{path}") if is_folder else []
        except OSError:
            self.files[path] = self.folders[path]  # Reading it as a file reports the cause.
            return
        for entry in entries:
            inner = entry.is_dir(follow_symlinks=False)
            if inner or entry.name[-3:].lower() == ".md":
                self._add(f"{path}/{entry.name}", is_folder=inner)


class Shelf[T]:
    """Its contents never change, so threads can share it."""

    def __init__(
        self, space: str, parse: Parser[T], survey: Survey, files: dict[str, T | Fault]
    ) -> None:
        self.space, self.parse, self.survey, self.files = space, parse, survey, files
        self.items = [item for item in files.values() if not isinstance(item, Fault)]

    def updated(self, root: str, paths: Sequence[str], newest: int | None = None) -> Shelf[T]:
        old = self.survey
        if paths == old.paths and old.holds(newest):
            return self
        new = Survey(root, paths)
        kept = {f for f, stamp in new.files.items() if old.files.get(f) == stamp} - old.unsure
        files = {f: self.files[f] if f in kept else self._read(root, f) for f in sorted(new.files)}
        if new.files != old.files or files != self.files:
            return Shelf(self.space, self.parse, new, files)
        self.survey = new
        return self

    def fresh(self, file: str) -> T | Fault:
        """One file as it is now, whether or not it is among those watched."""
        survey = self.survey
        if _stamp(f"{survey.root}/{file}") == survey.files[file]:
            return self.files[file]
        survey.is_outdated = True
        return self._read(survey.root, file)

    def changed_since(self, earlier: Shelf[T]) -> set[str]:
        if earlier is self:
            return set()
        return {file for file, _ in self.survey.files.items() ^ earlier.survey.files.items()}

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        return {item.id: item for item in self.items if isinstance(item, Entry)}

    @cached_property
    def faults(self) -> list[Fault]:
        unread = [item for item in self.files.values() if isinstance(item, Fault)]
        entries = (item for item in self.items if isinstance(item, Entry))
        clean = len(self.by_id) == len(self.items)
        return unread + ([] if clean else list(repeated((entry, 1) for entry in entries)))

    def _read(self, root: str, file: str) -> T | Fault:
        try:
            if file.encode(errors="replace").decode() != file:
                raise Unreadable("name")
            return self.parse(self.space, file, read_lines(Path(f"{root}/{file}")))
        except Unreadable as error:
            return error.at(f"{self.space}/{file}")


def repeated(entries: Iterable[tuple[Entry, int]]) -> Iterator[Fault]:
    """A fault for each file in which an entry, given with its line, shares its id."""
    places: dict[str, list[tuple[str, int]]] = {}
    for entry, line in entries:
        places.setdefault(entry.id, []).append((entry.path, line))
    for id, found in places.items():
        if len(found) > 1:
            yield from (Fault(path, "repeated", id, line) for path, line in dict(found).items())


def listing(path: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(path) as entries:
            return [entry for entry in entries if entry.name[0] != "."]
    except FileNotFoundError, NotADirectoryError:
        return []


def _stamp(path: str) -> Stamp:
    try:
        return _stamp_of(os.stat(path))  # noqa: PTH116 - a Path doubles the cost.
    except OSError:  # An editor is replacing it, or it is a dead link.
        return _MISSING


def _stamps(root: str, paths: list[bytes]) -> list[Stamp]:
    """This runs on every turn. Starting from the open folder saves a fifth of its time."""
    if os.stat not in os.supports_dir_fd:
        return [_stamp(f"{root}/{os.fsdecode(path)}") for path in paths]
    folder = os.open(root, os.O_RDONLY)
    try:
        return [_stamp_of(os.stat(path, dir_fd=folder)) for path in paths]
    finally:
        os.close(folder)
