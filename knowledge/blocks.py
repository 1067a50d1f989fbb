"""Markdown as people type it, cut into blocks that know their lines.

A CommonMark parser would miss the bullets and headings that a Chinese keyboard produces.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

MARKER = re.compile(
    r"\s*+(?:[-*+]\s+|[-*](?=[\u3400-\u9fff])(?![^*]*\*)|[•・－＊]\s*|\d{1,3}(?:[.)]\s+|、\s*))"
)
_HEADING = re.compile(r"\s*+(#++(?=\s|[\u3400-\u9fff])|##++|＃++)(.*)")
_NOTHING = re.compile(r"[\s\-－*＊_=+•・>]*")
_FENCE = re.compile(r"\s*+(?:`{3,}+|~{3,}+)[^`]*$")


class Block(NamedTuple):
    kind: Literal["heading", "item", "prose", "code", "comment"]
    span: range
    text: str  # On one line, without its marker.
    marker: str = ""  # A bullet's indentation and sign, or a heading's hashes.


def heading(line: str) -> str:
    found = _HEADING.match(line)
    return " ".join(found[2].split()).rstrip(" :：#") if found else ""


def blocks(lines: list[str], start: int = 0) -> Iterator[Block]:
    """A bullet takes the indented lines that follow it. Each line of prose is a block."""
    unclosed: set[str] = set()
    while start < len(lines):
        block = _enclosed(lines, start, unclosed) or _block(lines, start)
        start = block.span.stop if block else start + 1
        if block:
            yield block


def _block(lines: list[str], n: int) -> Block | None:
    line = lines[n]
    if _NOTHING.fullmatch(line):
        return None
    if found := _HEADING.match(line):
        return Block("heading", range(n, n + 1), heading(line), found[1])
    if marker := MARKER.match(line):
        stop = next((m for m in range(n + 1, len(lines)) if not _continues(lines[m])), len(lines))
        words = " ".join([line[marker.end() :], *lines[n + 1 : stop]]).split()
        return Block("item", range(n, stop), " ".join(words), marker[0])
    if n + 1 < len(lines) and re.fullmatch(r"={3,}\s*", lines[n + 1]):
        return Block("heading", range(n, n + 2), line.strip(), "#")
    return Block("prose", range(n, n + 1), " ".join(line.split()))


def _continues(line: str) -> bool:
    others = (_NOTHING.fullmatch, MARKER.match, _HEADING.match, _FENCE.match)
    return line[:1].isspace() and not any(matches(line) for matches in others)


def _enclosed(lines: list[str], n: int, unclosed: set[str]) -> Block | None:
    """Code or a comment. One that is never closed is ordinary text, so it hides nothing."""
    line = lines[n].strip()
    if line.startswith("<!--") and (line.endswith("-->") or "-->" not in line):
        closer, first = "-->", n
    elif _FENCE.match(line):
        closer, first = line[:3], n + 1
    else:
        return None
    for m in range(first, 0 if closer in unclosed else len(lines)):
        # An entry's own comment does not close one that was left open above it.
        if lines[m].rstrip().endswith(closer) and (m == n or "<!--" not in lines[m]):
            return Block("comment" if closer == "-->" else "code", range(n, m + 1), "")
    unclosed.add(closer)
    return None
