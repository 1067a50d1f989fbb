"""Transcripts of the recordings that appear in a folder."""

import asyncio
import logging
from collections.abc import Mapping
from os import stat_result
from pathlib import Path
from stat import S_ISREG
from time import time

from bot.chat import Attachment, Problem, Reader
from bot.outside import Item, Polled

FILES, MEGABYTES, SETTLED_SECONDS, SECONDS = 5, 200, 30, 1800
_SOUNDS = {
    ".aac",
    ".amr",
    ".flac",
    ".m4a",
    ".mp3",
    ".mp4",
    ".oga",
    ".ogg",
    ".opus",
    ".wav",
    ".webm",
}
log = logging.getLogger(__name__)


async def poll(folder: Path, cursor: Mapping[str, str], reader: Reader) -> Polled:
    """A file that fails is tried again next time, and reported once nothing else is waiting."""
    files = await asyncio.to_thread(_recordings, folder)
    done = {path.name: cursor[path.name] for path in files if path.name in cursor}
    items, problems = list[Item](), []
    for path, stat in files.items():
        stamp, settled = f"{stat.st_size} {stat.st_mtime_ns}", abs(time() - stat.st_mtime)
        if done.get(path.name) == stamp or settled < SETTLED_SECONDS or len(items) == FILES:
            continue
        try:
            text = await _transcribe(path, stat.st_size, reader)
        except Problem as problem:
            log.info("%s was not transcribed: %s", path.name, problem.key)
            problems.append(problem)
        else:
            items.append(Item(f"{path.name} {stamp}", path.stem, text, at=stat.st_mtime))
            done[path.name] = stamp
    if problems and not items:
        raise problems[0]
    return Polled("recordings", folder.name, [i for i in items if i.text], done, bool(items))


def _recordings(folder: Path) -> dict[Path, stat_result]:
    """Newest first, so that old failures come last. A link could lead anywhere, so none counts."""
    try:
        paths = [path for path in folder.iterdir() if path.suffix.lower() in _SOUNDS]
        files = [(path, path.lstat()) for path in paths if not path.name.startswith(".")]
    except (OSError, ValueError):
        raise Problem("outside.no_folder", name=folder) from None
    files.sort(key=lambda file: -file[1].st_mtime)
    return {path: stat for path, stat in files if S_ISREG(stat.st_mode) and stat.st_size}


async def _transcribe(path: Path, size: int, reader: Reader) -> str:
    if size > MEGABYTES << 20:
        raise Problem("outside.long_recording", name=path.name, megabytes=MEGABYTES)
    file = Attachment(str(path), path.name, f"audio/{path.suffix[1:].lower()}", size)
    try:
        async with asyncio.timeout(SECONDS):
            return (await reader(file, await asyncio.to_thread(path.read_bytes))).text.strip()
    except OSError:  # A timeout is one too.
        raise Problem("outside.recording", name=path.name) from None
