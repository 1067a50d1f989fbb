"""What the detector reports."""

from typing import Literal

import msgspec


class Signal(msgspec.Struct, frozen=True):
    """What a message says about Heedful's replies. Texts are in the person's own words."""

    kind: Literal["redo", "standing", "fix"]
    instruction: str = ""  # the lasting instruction, or the reason given with a redo or fix
    rest: str = ""  # a separate question, request or redo that still needs an answer
    part: str = ""  # a redo of "title", the "first" or "last" paragraph, or a numbered one
    clear: bool = False  # a standing instruction that is safe to save just as it was said
