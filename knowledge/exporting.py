"""The live rules as a CLAUDE.md or AGENTS.md, which an import reads back to the same rules."""

import json
from collections.abc import Iterable, Iterator

from knowledge.checks import derive
from knowledge.rules import Rule
from knowledge.secrets import redact
from knowledge.spaces import Space

NOTICE = "<!-- Exported by Heedful. -->"
TOPIC = "When working on"
CONDITIONS = {
    "when": "Only when",
    "unless": "Not when",
    "platform": "Only on",
    "person": "Only for",
}


def instructions(spaces: Iterable[Space]) -> str:
    rules = [rule for space in spaces for rule in space.rules if rule.live]
    lines = ["# Instructions", NOTICE]
    for topic in sorted({rule.topic for rule in rules}):
        lines += ["", f"## {TOPIC} “{topic}”" if topic else "## Always", ""]
        items = ("\n".join(_lines(rule)) for rule in rules if rule.topic == topic)
        lines += dict.fromkeys(items)  # A widened rule is in two spaces.
    return redact("\n".join(lines)) + "\n"


def _lines(rule: Rule) -> Iterator[str]:
    """What the words alone would not give back goes in a comment."""
    extra: dict[str, object] = {} if rule.kind == "user" else {"kind": rule.kind}
    if rule.checks != derive(rule.text):
        extra["checks"] = [check.spec() for check in rule.checks]
    comment = json.dumps(extra, ensure_ascii=False).replace(">", "\\u003e").replace("<", "\\u003c")
    yield f"- {rule.text} <!-- {comment} -->" if extra else f"- {rule.text}"
    for name, label in CONDITIONS.items():
        if value := getattr(rule, name):
            yield f"  - {label}: {value}"
