"""Transcripts of the recordings that appear in a folder."""

import asyncio
import re
from collections.abc import Mapping
from os import stat_result
from pathlib import Path
from stat import S_ISREG
from time import time

from adapters.media import MAX_BYTES
from bot.chat import Attachment, Problem, Reader
from bot.outside import Item, Polled

FILES, SETTLED_SECONDS = 5, 30
_SOUND = re.compile(r"(?i)[^.].*\.(aac|amr|flac|m4a|mp3|mp4|og[ag]|opus|wav|webm)")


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
        files = [(path, path.lstat()) for path in folder.iterdir() if _SOUND.fullmatch(path.name)]
    except OSError, ValueError:
        raise Problem("outside.no_folder", name=folder) from None
    files.sort(key=lambda file: -file[1].st_mtime)
    return {path: stat for path, stat in files if S_ISREG(stat.st_mode) and stat.st_size}


async def _transcribe(path: Path, size: int, reader: Reader) -> str:
    if size > MAX_BYTES:
        raise Problem("outside.long_recording", name=path.name, megabytes=MAX_BYTES >> 20)
    file = Attachment(str(path), path.name, f"audio/{path.suffix[1:].lower()}", size)
    try:
        return (await reader(file, await asyncio.to_thread(path.read_bytes))).text.strip()
    except Problem as problem:
        if problem.key == "file.silent":
            return ""
        if problem.key.startswith("file.no_speech"):  # The installation's fault, not the file's.
            raise
    except OSError:
        pass
    raise Problem("outside.recording", name=path.name)
