"""Text files as people save them: read as lines, and replaced without disturbing the rest."""

import codecs
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

MAX_BYTES = 2_000_000
_LINE = re.compile(r"(?!\Z)([^\r\n]*)(\r\n?|\n|\Z)")


class Unreadable(Exception):
    """A file that cannot be used as it is. `cause` is a short name that the core puts in words."""

    def __init__(self, cause: str, detail: object = "", line: int = 1) -> None:
        super().__init__(cause, detail)
        self.cause, self.detail, self.line = cause, str(detail), line

    def at(self, path: str) -> Fault:
        return Fault(path.encode(errors="replace").decode(), self.cause, self.detail, self.line)


class Changed(Exception):
    """Someone saved the file after it was read."""


class Fault(Struct, frozen=True):
    path: str
    cause: str
    detail: str = ""
    line: int = 1


def read_lines(path: Path) -> list[str]:
    """A file's lines without their ends. None are returned for a missing file."""
    try:
        with path.open("rb") as file:
            return as_lines(file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1))
    except FileNotFoundError:
        return []
    except UnicodeEncodeError:
        raise Unreadable("name") from None
    except OSError as error:
        raise Unreadable("system", error.strerror) from None


def as_lines(data: bytes, limit: int = MAX_BYTES) -> list[str]:
    if len(data) > limit:
        raise Unreadable("large", limit // 1_000_000)
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise Unreadable("encoding", line=data.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise Unreadable("encoding")
    lines = text.removesuffix("\n").split("\n") if text else []
    for number, line in enumerate(lines if "<<<<<<< " in text else (), 1):
        if line.startswith("<<<<<<< "):
            raise Unreadable("merge", line=number)
    return lines


def write_lines(path: Path, lines: Sequence[str], was: list[str] | None = None) -> None:
    """Replace a file atomically, unless it no longer holds the lines that it `was` read as."""
    path = path.resolve()
    old = path.read_bytes() if path.exists() else b""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.tmp")
    with temporary.open("wb") as file:
        file.write(_saved_like(old, lines))
        file.flush()
        os.fsync(file.fileno())
    if path.exists():
        shutil.copymode(path, temporary)
    if was is not None and read_lines(path) != was:
        temporary.unlink()
        raise Changed(path)
    temporary.replace(path)


def _saved_like(old: bytes, lines: Sequence[str]) -> bytes:
    """The lines with the old file's byte-order mark, each ending as it did there."""
    pairs = _LINE.findall(old.decode("utf-8-sig"))
    usual = (pairs and pairs[0][1]) or "\n"
    ends = defaultdict[str, list[str]](list)
    for line, end in reversed(pairs):
        ends[line].append(end)
    kept = [ends[line].pop() if ends.get(line) else usual for line in lines]
    kept[:-1] = [end or usual for end in kept[:-1]]
    mark = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    return mark + "".join(map(str.__add__, lines, kept, strict=True)).encode()
