"""What goes into a reflection, and what comes out."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from bot.records import Turn


@dataclass
class Lesson:
    """Something that a person said about Heedful's replies."""

    words: str  # Their whole message.
    instruction: str  # The part of it that corrects.
    event: int
    about: Turn | None = None
    rejected: bool = False  # They objected to the reply in `about`.
    outside: bool = False
    # With no help from the model: save the instruction as it is, ask whether to, or drop it.
    fallback: Literal["save", "ask", "drop"] = "drop"
    wording: str = ""  # The rule that a tapped reason stands for.
    samples: str = ""  # Files that came with it, such as pieces in their style.
    job: str = ""


class Finding(Struct):
    action: Literal["add", "confirm", "refine", "supersede", "retire"]
    text: str
    quote: str
    rule: str = ""
    kind: Literal["user", "operational", "knowledge"] = "user"
    topic: str = ""
    when: str = ""
    unless: str = ""
    checks: tuple[str, ...] = ()
    risk: str = ""
    note_title: str = ""
    note_text: str = ""


class Reflection(Struct):
    lasting: bool
    cause: Literal["no_rule", "rule_ignored", "rule_not_loaded", "wrong_fact", "none"]
    findings: list[Finding]
