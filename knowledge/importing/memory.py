"""USER.md, MEMORY.md, the files of a Claude Code memory folder, and a vault's notes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import PurePosixPath
from typing import Any

from knowledge.bullets import BOX, ME, THREADS
from knowledge.entries import file_name
from knowledge.files import Unreadable
from knowledge.header import Header, as_dates, as_text, as_texts
from knowledge.importing.found import Finds
from knowledge.importing.instructions import as_markdown
from knowledge.importing.outline import Statement, statements
from knowledge.rules import MAX_LENGTH
from knowledge.secrets import redact
from knowledge.words import fold

_INSTRUCTIONS = re.compile(r"instruction|rules|指[示令]|规则")
_TO_DO = re.compile(r"to[ -]?do|tasks|待办")
_PERSONAL = re.compile(r"user|preference|personal|about me|profile|用户|使用者|偏好|个人|关于我")
_READERS: dict[str, Any] = {
    "type": lambda raw: as_text(raw).lower(),
    "status": lambda raw: as_text(raw).lower(),
    "aliases": as_texts,
    "sources": as_texts,
    "created": lambda raw: min(as_dates(raw)),
    "updated": lambda raw: max(as_dates(raw)),
}


def read_profile(finds: Finds, lines: list[str]) -> None:
    for statement in statements(finds, lines):
        _personal(finds, statement)


def read_memory(finds: Finds, lines: list[str]) -> None:
    """A section about the person yields facts; any other is a note."""
    for headings, group in groupby(statements(finds, lines), lambda s: s.headings[:1]):
        section = fold(headings[0]) if headings else ""
        if not section or any(kind.search(section) for kind in (_PERSONAL, _TO_DO, _INSTRUCTIONS)):
            for statement in group:
                _personal(finds, statement)
        else:
            finds.note(
                headings[0], as_markdown([s._replace(headings=s.headings[1:]) for s in group])
            )


def read_page(finds: Finds, name: PurePosixPath, lines: list[str]) -> None:
    header = Header(redact("\n".join(lines)).split("\n"))
    typed = re.search(r"(?im)^\s*type\s*[:：]\s*\W?(\w+)", "\n".join(header.lines))
    kind = typed[1].lower() if typed and "name" in header.spans else ""
    if not (text := "\n".join(header.body).strip("\n")).strip():
        return
    if kind == "feedback":
        _feedback(finds, name.stem, header)
    elif kind == "user":
        read_profile(finds, header.body)
    else:
        fields, others = _properties(header)
        fields |= {"type": kind} if kind else {}
        if file_name(name.stem) != name.stem:  # Links use the old name.
            fields["aliases"] = (*fields.get("aliases", ()), redact(name.stem))
        finds.note(name.stem, "\n".join([text, "", *others]), name.parts[:-1], **fields)


def _personal(finds: Finds, statement: Statement) -> None:
    section, box = fold(" ".join(statement.headings)), BOX.match(statement.text)
    text = statement.text[box.end() :] if box else statement.text
    if statement.kind == "code":
        finds.skip("code", statement.lines[1])
    elif statement.kind == "table":
        for row in _rows(statement.lines):
            finds.bullet(ME, row)
    elif _TO_DO.search(section):
        finds.bullet(THREADS, text, section="To do", done=bool(box and box[1].strip()))
    elif box and not box[1].strip():
        finds.skip("template", statement.text)
    elif _INSTRUCTIONS.search(section):
        finds.rule(text)
    else:
        finds.bullet(ME, f"{statement.section}: {text}" if box and section else text)


def _rows(table: list[str]) -> Iterator[str]:
    head, *rows = ([cell.strip() for cell in line.strip("| ").split("|")] for line in table)
    for row in rows[1:] if rows else [head]:
        named = (f"{name}: {cell}" for name, cell in zip(head, row, strict=False) if cell)
        if any(row[1:]):
            yield ": ".join(row) if len(head) == 2 else "; ".join(named)


def _feedback(finds: Finds, title: str, header: Header) -> None:
    """The rule comes first. Its reason is evidence; whatever will not fit stays in a note."""
    body = "\n".join(header.body).replace("\xa0", " ")
    first, *labelled = re.split(r"(?im)^\W*(why|how to apply)\b[*:： ]*[*:：][* ]*", body)
    parts = {"why": "", "how to apply": ""}
    for label, value in zip(labelled[::2], labelled[1::2], strict=True):
        parts[label.lower()] += value
    opening = [s.text for s in statements(finds, first.split("\n"))]
    words = next(filter(None, opening), "") or as_text(header.raw("description"))
    text = " ".join(f"{words} {parts['how to apply']}".split())
    if len(opening) > 1 or len(text) > MAX_LENGTH:
        finds.note(title, body, type="feedback")
        text = f"{words} [[{file_name(title)}]]"
    finds.rule(text, parts["why"].strip())


def _properties(header: Header) -> tuple[dict[str, Any], list[str]]:
    """The properties that a note has, and the lines of the others, which go below its text."""
    fields, others = {}, []
    for key, spans in header.spans.items():
        with suppress(Unreadable, ValueError):
            if key in _READERS and (value := _READERS[key](header.raw(key))):
                fields[key] = value
        if key not in fields:
            others += [header.lines[n] for span in spans for n in span]
    return fields, others
