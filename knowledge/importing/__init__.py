"""Reads what people already have: other assistants' files, a vault, or chat exports."""

import os
import posixpath
import re
from collections.abc import Sequence
from datetime import date, tzinfo
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from knowledge.files import MAX_BYTES, Unreadable
from knowledge.importing import chats, instructions, learned, line, memory
from knowledge.importing.found import Finds, Found, Said, Skipped
from knowledge.importing.sources import MAX_EXPORT_BYTES, Source, local, sources
from knowledge.spaces import Space

__all__ = ["Found", "Said", "Skipped", "read"]

_MARKDOWN = {
    "learned": learned.read,
    "learned-rules": learned.read,
    "claude": instructions.read,
    "agents": instructions.read,
    "soul": instructions.read,
    "user": memory.read_profile,
    "memory": memory.read_memory,
}
# An index line of MEMORY.md, or an include of CLAUDE.md.
_POINTER = re.compile(r"\s*(?:@(\S+\.md)\s*$|[-*+]\s*\[[^\]]*\]\(<?([^):#>]+\.md)>?\))", re.I)


def read(
    path: Path, space: Space, today: date, zone: tzinfo | None = None, secrets: Sequence[str] = ()
) -> Found:
    """Everything at `path`, as entries for `space`. LINE's times are in `zone`, else local."""
    finds = Finds(space, today, secrets)
    path = Path(os.path.realpath(path))  # `resolve` raises on a loop of links.
    try:
        with sources(path) as files:
            alone = path.is_file() and path.suffix.lower() != ".zip"
            _Import(finds, files, path.parent if alone else None, zone).run()
    except Unreadable as error:
        finds.path = path.name
        finds.skip(error.cause, error.detail)
    return Found(list(finds.entries.values()), list(finds.messages.values()), finds.skipped)


class _Import:
    def __init__(
        self,
        finds: Finds,
        files: dict[PurePosixPath, Source],
        beside: Path | None,
        zone: tzinfo | None,
    ) -> None:
        self.finds, self.files, self.beside, self.zone = finds, files, beside, zone
        self.slack = chats.Slack(files)
        self.done: set[PurePosixPath] = set()

    def run(self) -> None:
        if not self.files:
            raise Unreadable("empty")
        # Files that point to others go first: an included file is read as what includes it.
        for source in sorted(self.files.values(), key=lambda s: _kind(s) not in _MARKDOWN):
            self._take(source, _kind(source))

    def _take(self, source: Source, kind: str) -> None:
        if source.name in self.done:
            return
        self.done.add(source.name)
        outer, self.finds.path = self.finds.path, str(source.name)
        count = self.finds.count
        try:
            self._read(source, kind)
            if self.finds.count == count:
                self.finds.skip("empty")
        except Unreadable as error:
            self.finds.skip(error.cause, error.detail)
        self.finds.path = outer

    def _read(self, source: Source, kind: str) -> None:
        suffix = source.name.suffix.lower()
        if suffix in (".md", ".markdown"):
            self._markdown(source, kind, source.lines(MAX_BYTES - 10_000))
        elif suffix == ".json":
            chats.read(self.finds, source, self.slack)
        elif suffix == ".txt":
            line.read(self.finds, source.lines(MAX_EXPORT_BYTES), self.zone)
        else:
            raise Unreadable("format")

    def _markdown(self, source: Source, kind: str, lines: list[str]) -> None:
        if instructions.is_export(lines):
            instructions.read_export(self.finds, lines)
        elif kind in _MARKDOWN:
            rest = [line for line in lines if not self._followed(source, kind, line)]
            _MARKDOWN[kind](self.finds, rest)
        else:
            memory.read_page(self.finds, source.name, lines)

    def _followed(self, source: Source, kind: str, line: str) -> bool:
        if not (pointer := _POINTER.match(line)) or (pointer[2] and kind != "memory"):
            return False
        target = unquote(pointer[1] or pointer[2])
        name = PurePosixPath(posixpath.normpath(source.name.parent / target))
        if name.is_absolute() or name.parts[0] in ("..", "~"):
            self.finds.skip("outside", target)
        elif found := self.files.get(name) or self._neighbour(name):
            included = pointer[1] and _kind(found) not in _MARKDOWN
            self._take(found, kind if included else _kind(found))
            self.finds.count += 1
        else:
            self.finds.skip("missing", target)
        return True

    def _neighbour(self, name: PurePosixPath) -> Source | None:
        """A file that the one file being imported points to."""
        if self.beside and os.path.isfile(self.beside / name):  # noqa: PTH113 - never raises.
            return local(self.beside / name, self.beside)
        return None


def _kind(source: Source) -> str:
    return source.name.stem.lower().removesuffix(".local").replace("_", "-")
