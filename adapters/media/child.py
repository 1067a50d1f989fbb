"""A program that reads one file. Parsers run only here, where a bad file can do no harm."""

import signal
import sys
from pkgutil import resolve_name

import msgspec

from adapters.media.kinds import Job, Refusal
from bot.chat import Problem, Reading

# By name, so that a file pays for the import of its own parser alone.
_READERS = {
    "picture": "pictures:read",
    "pdf": "pdf:read",
    "office": "office:read",
    "old_office": "office:read_old",
    "rtf": "office:read_rtf",
    "recording": "speech:read",
}


def confine(job: Job) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (job.memory, job.memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.alarm(job.seconds + 5)  # In case the parent, which keeps the time, is killed.


def answer(job: Job) -> tuple[Reading, Refusal | None]:
    try:
        return resolve_name(f"adapters.media.{_READERS[job.kind]}")(job), None
    except Problem as problem:
        return Reading(), Refusal(problem.key, problem.values)
    except MemoryError:
        return Reading(), Refusal("file.too_complex")
    except Exception:  # noqa: BLE001  Parsers raise all kinds of things at a damaged file.
        return Reading(), Refusal("file.damaged")


if __name__ == "__main__":
    asked = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Job)
    confine(asked)
    sys.stdout.buffer.write(msgspec.msgpack.encode(answer(asked)))
