"""Whether one message asks for an exception to a check."""

from enum import IntEnum


class Stance(IntEnum):
    SILENT = 0
    TOUCHES = 1
    WAIVES = 2


def stance(name: str, value: object, target: str | None, message: str) -> Stance:
    return Stance.TOUCHES if name.split("_")[-1] in message.lower() else Stance.SILENT
