"""Text files as people save them: read as lines, and replaced without disturbing the rest."""

import codecs
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

MAX_BYTES = 2_000_000


class Unreadable(Exception):
    """A file that cannot be used as it is. `cause` is a short name that the core puts in words."""

    def __init__(self, cause: str, detail: object = "", line: int = 1) -> None:
        super().__init__(cause, detail)
        self.cause, self.detail, self.line = cause, str(detail), line

    def at(self, path: str) -> "Fault":
        return Fault(path, self.cause, self.detail, self.line)


class Fault(Struct, frozen=True):
    path: str
    cause: str
    detail: str = ""
    line: int = 1


def read_lines(path: Path) -> list[str]:
    """A file's lines without their ends. None are returned for a missing file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable("large", MAX_BYTES // 1_000_000)
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return []
    except UnicodeDecodeError:
        raise Unreadable("encoding") from None
    except OSError as error:
        raise Unreadable("system", error.strerror) from None
    if "\0" in text:
        raise Unreadable("encoding")
    lines = text.removesuffix("\n").split("\n") if text else []
    for number, line in enumerate(lines, 1):
        if line.startswith("<<<<<<< "):
            raise Unreadable("merge", line=number)
    return lines


def write_lines(path: Path, lines: Sequence[str]) -> None:
    """Replace a file atomically, keeping its byte-order mark, line ends and permissions."""
    path = path.resolve()
    old = path.read_bytes() if path.exists() else None
    mark = codecs.BOM_UTF8 if old and old.startswith(codecs.BOM_UTF8) else b""
    end = "\r\n" if old and b"\r\n" in old else "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.tmp")
    with temporary.open("wb") as file:
        file.write(mark + "".join(line + end for line in lines).encode())
        file.flush()
        os.fsync(file.fileno())
    if old is not None:
        shutil.copymode(path, temporary)
    temporary.replace(path)
