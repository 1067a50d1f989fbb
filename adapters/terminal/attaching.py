"""/attach PATH [words]"""

import mimetypes
import os.path
import shlex
from io import StringIO
from pathlib import Path

from bot.chat import Attachment, Problem


def attached(arguments: str) -> tuple[Attachment, str]:
    if not arguments:
        raise Problem("terminal.attach_how")
    name, words = (arguments, "") if _file(arguments) else _first_word(arguments)
    if not (path := _file(name)):
        raise Problem("terminal.no_file", path=name)
    media_type = mimetypes.guess_type(path)[0] or ""
    return Attachment(str(path), path.name, media_type, path.stat().st_size), words


def read_file(attachment: Attachment, limit: int) -> bytes:
    try:
        with Path(attachment.ref).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise Problem("terminal.unreadable", path=attachment.ref, why=error.strerror) from None
    if len(data) > limit:
        raise Problem("file.too_large", megabytes=f"{limit / 2**20:.3g}")
    return data


def _file(name: str) -> Path | None:
    # Unlike pathlib, os.path raises nothing for an unknown ~user or an overlong name.
    path = os.path.expanduser(name)  # noqa: PTH111
    return Path(path).absolute() if os.path.isfile(path) else None  # noqa: PTH113


def _first_word(arguments: str) -> tuple[str, str]:
    """A dragged path is quoted as for a shell. The words after it are not."""
    reader = shlex.shlex(rest := StringIO(arguments), posix=True)
    reader.whitespace_split, reader.commenters = True, ""
    reader.whitespace += "\u3000"
    try:
        return reader.get_token() or "", rest.read().strip()
    except ValueError:
        raise Problem("terminal.attach_how") from None
