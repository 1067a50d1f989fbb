"""A program that runs a command until its own standard input closes.

The system closes that pipe however Heedful ends, so a server cannot outlive it.
"""

import os
import subprocess
import sys
import threading


def die_with_keeper() -> None:
    if sys.platform == "linux":
        import ctypes

        set_parent_death_signal, kill = 1, 9
        ctypes.CDLL(None).prctl(set_parent_death_signal, kill)


def keep(command: list[str]) -> int:
    prepare = die_with_keeper if os.name == "posix" else None
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, preexec_fn=prepare)

    def watch() -> None:
        os.read(0, 1)
        child.kill()

    threading.Thread(target=watch, daemon=True).start()
    return child.wait()


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1:]))
