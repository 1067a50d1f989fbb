"""The files of a folder or a zip, alike. Nothing is unpacked to disk."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from knowledge.files import Unreadable, as_lines

MAX_FILES = 50_000
MAX_EXPORT_BYTES = 500_000_000
_TOOLS = ("node_modules", "__MACOSX", "__pycache__")


class Source(NamedTuple):
    name: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]

    def read(self, limit: int = MAX_EXPORT_BYTES) -> bytes:
        if self.size > limit:
            raise Unreadable("large", limit // 1_000_000)
        with _explained(), self.open() as file:
            return file.read(self.size)

    def lines(self, limit: int) -> list[str]:
        return as_lines(self.read(limit), limit)


@contextmanager
def sources(path: Path) -> Iterator[dict[PurePosixPath, Source]]:
    if path.suffix.lower() == ".zip" and not path.is_dir():
        with _explained():
            archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
        with archive:
            yield _gathered(_zipped(archive))
    else:
        with _explained():
            path.stat()
            found = _gathered(_walked(path) if path.is_dir() else iter([local(path, path.parent)]))
        yield found


def local(path: Path, root: Path) -> Source:
    size = path.stat().st_size if path.is_file() else 0
    return Source(
        PurePosixPath(path.relative_to(root).as_posix()), size, partial(_open, path, root)
    )


def _open(path: Path, root: Path) -> IO[bytes]:
    """A link in somebody else's folder must not bring in a file from elsewhere."""
    if not Path(os.path.realpath(path)).is_relative_to(root.resolve()):
        raise Unreadable("outside")
    if not path.is_file():
        raise Unreadable("missing", path.name)
    return path.open("rb")


def _walked(root: Path) -> Iterator[Source]:
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        yield from (local(Path(folder, name), root) for name in files if not _is_hidden(name))


def _zipped(archive: zipfile.ZipFile) -> Iterator[Source]:
    members = archive.infolist()
    texts = (member for member in members if member.filename.endswith((".md", ".json", ".txt")))
    if sum(member.file_size for member in texts) > MAX_EXPORT_BYTES:
        raise Unreadable("large", MAX_EXPORT_BYTES // 1_000_000)
    for member in members:
        name = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
        if not member.is_dir() and name.parts and not any(map(_is_hidden, name.parts)):
            yield Source(name, member.file_size, partial(archive.open, member))


def _gathered(found: Iterator[Source]) -> dict[PurePosixPath, Source]:
    files = {}
    for source in found:
        files[source.name] = source
        if len(files) > MAX_FILES:
            raise Unreadable("many", MAX_FILES)
    return dict(sorted(files.items()))


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != ".claude") or name in _TOOLS


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unreadable("system", error.strerror or error) from None
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError:
        raise Unreadable("zip") from None
