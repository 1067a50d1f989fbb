"""Forks `heedful serve` once for each line of input, so that a restart skips the imports.

It prints each child's id, and then its exit status.
"""

import os
import sys
from importlib import import_module

from adapters.cli import main

HEAVY = ("adapters.cli.running", "adapters.http", "bot.streaming", "anthropic.resources", "git")


def serve(log):
    os.setsid()
    output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    sys.argv = ["heedful", "serve"]
    main()


if __name__ == "__main__":
    log, *platforms = sys.argv[1:]
    for name in (*HEAVY, *(f"adapters.{platform}" for platform in platforms)):
        import_module(name)
    while sys.stdin.readline():
        if not (child := os.fork()):
            serve(log)
        print(child, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
