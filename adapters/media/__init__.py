"""Files that people send, in a form that a model can take."""

import asyncio
import os
import sys
from contextlib import suppress

import msgspec

from adapters.media import limits
from adapters.media.kinds import Job, Refusal, kind_of
from adapters.media.limits import MAX_BYTES
from bot.chat import Attachment, Problem, Reader, Reading
from bot.settings import Settings

__all__ = ["MAX_BYTES", "reader"]


def reader(settings: Settings) -> Reader:
    # Apart, so that a photo never waits for a long recording.
    parsing, listening = asyncio.Semaphore(2), asyncio.Semaphore(1)

    async def read(attachment: Attachment, data: bytes) -> Reading:
        if len(data) > MAX_BYTES:
            raise Problem("file.too_large", megabytes=MAX_BYTES // 2**20)
        kind = kind_of(attachment, data)
        if kind == "text":
            return _not_empty(Reading(_decoded(data)))
        async with listening if kind == "recording" else parsing:
            return _not_empty(await _in_child(Job(kind, data, settings.speech_model), settings))

    return read


def _decoded(data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:  # English in UTF-16 would pass for UTF-8.
            return limits.checked(data.decode("utf-8-sig"))
    raise Problem("file.not_utf8")


def _not_empty(reading: Reading) -> Reading:
    if not reading.data and not reading.text.strip():
        raise Problem("file.empty")
    return reading


async def _in_child(job: Job, settings: Settings) -> Reading:
    secrets = settings.secrets
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "adapters.media.child"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if value not in secrets},
    )
    try:
        output, _ = await asyncio.wait_for(
            child.communicate(msgspec.msgpack.encode(job)), job.seconds
        )
    except TimeoutError:
        raise Problem("file.too_slow", seconds=job.seconds) from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode:  # Native code aborts when it runs out of memory.
        raise Problem("file.too_complex")
    reading, refusal = msgspec.msgpack.decode(output, type=tuple[Reading, Refusal | None])
    if refusal:
        raise Problem(refusal.key, **refusal.values)
    return reading
