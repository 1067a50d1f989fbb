"""Strangers' files are parsed in two child processes, which end if one takes too long."""

import asyncio
import faulthandler
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from time import monotonic
from typing import Any, cast

from bot.chat import Problem

SECONDS, IDLE_SECONDS = 20, 60
_threads, _mine = ThreadPoolExecutor(2), threading.local()  # Each thread talks to its own child.


async def isolated[T](parse: Callable[..., T], *arguments: object) -> T:
    job = (SECONDS, parse, arguments)
    result, key, values = await asyncio.get_running_loop().run_in_executor(_threads, _ask, job)
    if key:
        raise Problem(key, **values)
    return cast(T, result)


def _ask(job: object) -> Any:
    child = _child()
    try:
        pickle.dump(job, child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)
    except OSError, EOFError, pickle.UnpicklingError:
        _mine.fresh_until = 0
        return None, "outside.unreadable", {}


def _child() -> Any:
    """This thread's child, or a new one if that has failed or is near its time."""
    old = getattr(_mine, "child", None)
    if not old or old.poll() is not None or monotonic() > _mine.fresh_until:
        if old:
            with suppress(OSError), old:
                old.kill()
        command = [sys.executable, "-P", "-m", __name__]
        _mine.child = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    _mine.fresh_until = monotonic() + IDLE_SECONDS / 2
    return _mine.child


def _serve() -> None:
    """The watchdog also ends a child that is stuck in C code, or idle and holding memory."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        faulthandler.dump_traceback_later(IDLE_SECONDS, exit=True)
        seconds, parse, arguments = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            pickle.dump((parse(*arguments), "", {}), answers)
        except Problem as problem:  # Any other error ends the child, and the parent says so.
            pickle.dump((None, problem.key, problem.values), answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
