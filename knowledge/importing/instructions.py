"""CLAUDE.md, AGENTS.md and SOUL.md: their instructions become rules, and the rest a note."""

import json
import re
from pathlib import PurePosixPath
from typing import Any

from knowledge.blocks import blocks
from knowledge.checks import parse_checks
from knowledge.entries import digest
from knowledge.exporting import CONDITIONS, NOTICE, TOPIC
from knowledge.files import Unreadable
from knowledge.importing.found import Finds
from knowledge.importing.outline import Statement, statements
from knowledge.rules import Rule
from knowledge.words import fold

_DIRECTIVE = re.compile(
    r"\b(?:always|never|must|should|don't|do not|avoid|prefer)\b"
    r"|^(?:please|use|be|keep|write|reply|respond|answer|ask|run|follow|make|stay|say|no)\b"
    r"|不要|不得|不准|禁止|必须|务必|一律|总是|永远|避免|请|应该|^[使别用]"
)
_DESCRIPTIVE = re.compile(
    r"overview|architecture|structure|stack|layout|commands|概[述览]|[架结]构"
)


def read(finds: Finds, lines: list[str]) -> None:
    rest: list[Statement] = []
    for statement in statements(finds, lines):
        if _instructs(statement):
            finds.rule(statement.text)
        else:
            rest.append(statement)
    if text := as_markdown(rest):
        finds.note(f"{PurePosixPath(finds.path).stem} {digest(text)[:4]}", text)


def as_markdown(found: list[Statement]) -> str:
    lines, section, kind = list[str](), "", ""
    for statement in found:
        lines += ["", f"## {statement.section}"] if statement.section != section else []
        lines += statement.lines if kind == statement.kind == "item" else ["", *statement.lines]
        section, kind = statement.section, statement.kind
    return "\n".join(lines).strip()


def is_export(lines: list[str]) -> bool:
    return any(line.strip() == NOTICE for line in lines[:5])


def read_export(finds: Finds, lines: list[str]) -> None:
    """Heedful's own export, in which nothing needs to be guessed."""
    names = {label.lower(): name for name, label in CONDITIONS.items()}
    topic, rules = "", list[dict[str, Any]]()
    for block in blocks(lines):
        label, _, value = block.text.partition(": ")
        if block.kind == "heading":
            named = re.fullmatch(f'(?i:{TOPIC}) [“"](.*)[”"]', block.text)
            topic = named[1] if named else ""
        elif block.marker[:1].isspace() and rules and label.lower() in names:
            rules[-1][names[label.lower()]] = value
        elif block.text:
            rules.append({"text": block.text, "topic": topic})
    for fields in rules:
        try:
            finds.rule(**_with_comment(fields), whole=True)
        except ValueError, Unreadable, RecursionError:
            finds.skip("damaged_rule", fields["text"])


def _with_comment(fields: dict[str, Any]) -> dict[str, Any]:
    """Values pass through a rule's front matter, which refuses those that it does not know."""
    text, _, comment = fields["text"].partition(" <!-- {")
    extra = json.loads("{" + comment.removesuffix("-->")) if comment else {}
    typed = [f"kind: {extra.get('kind', '')}", f"platform: {fields.get('platform', '')}"]
    rule = Rule.parse("", "", ["---", *typed, "---"])
    checks = {"checks": parse_checks(extra["checks"])} if "checks" in extra else {}
    return {**fields, "text": text, "kind": rule.kind, "platform": rule.platform, **checks}


def _instructs(statement: Statement) -> bool:
    if statement.kind in ("code", "table") or statement.text.endswith((":", "：")):
        return False
    listed = statement.kind == "item" and not _DESCRIPTIVE.search(fold(statement.section))
    return listed or bool(_DIRECTIVE.search(fold(statement.text)))
