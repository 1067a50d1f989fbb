"""Another assistant's Markdown as statements under headings, without its template text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from knowledge.blocks import Block, blocks
from knowledge.bullets import BOX
from knowledge.header import Header
from knowledge.importing.found import Finds
from knowledge.words import fold

_BLANK = (
    r"[_*]*(?:\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|\{\{.*\}\}|tbd|todo|n/a|\.{3}|…|待[填补]写?)?[_*]*"
)
_PLACEHOLDER = re.compile(rf"(?:[^:]{{1,40}}: ?)?{_BLANK}")
_FRESH_LINE = re.compile(r"\*\*|[\[［@]|\w{1,12}[:：]")
_EXCEPTION = re.compile(r"\W*(?:(?:except(?:ions?)?|unless|but)\b|除[非了]|例外|但|不过)")
_ABOUT_ITSELF = re.compile(
    r"\bthis (?:file|document) (?:is|provides|stores|contains|holds|records|tracks|lists)\b"
    r"|\b(?:edit|update) this (?:file|as you)|^information about the user"
    r"|^learn about the person|^本(?:文件|档案?)|^[这此]个?(?:文件|档案)"
)


class Statement(NamedTuple):
    kind: str  # "item", "prose", "table" or "code".
    text: str
    headings: tuple[str, ...]  # Outermost first, without the file's title.
    lines: list[str]

    @property
    def section(self) -> str:
        return self.headings[-1] if self.headings else ""


def statements(finds: Finds, lines: list[str]) -> Iterator[Statement]:
    """Those worth keeping. What is left of a template is listed as skipped."""
    for statement in outline(lines):
        text = fold(BOX.sub("", statement.text, count=1)).strip()
        if statement.kind == "code" or not (
            _PLACEHOLDER.fullmatch(text)
            or (statement.kind == "prose" and _ABOUT_ITSELF.search(text))
        ):
            yield statement
        else:
            finds.skip("template", statement.text)


def outline(lines: list[str]) -> Iterator[Statement]:
    """A nested bullet is led by its parent where that is only a label."""
    body = Header(lines).body
    found = list(_paragraphs(body))
    headings: dict[int, str] = {}
    labels: dict[int, str] = {}
    typed: list[str] = []
    titles = sum(block.kind == "heading" and len(block.marker) == 1 for block in found)
    for block, following in zip(found, [*found[1:], None], strict=False):
        depth, text = _depth(block), re.sub(r"\*\*(?=\S)(.+?)\*\*", r"\1", block.text)
        labels = {level: label for level, label in labels.items() if level < depth}
        if block.kind == "heading":
            headings = {level: h for level, h in headings.items() if level < len(block.marker)}
            headings |= {len(block.marker): text} if len(block.marker) > 1 or titles > 1 else {}
        elif following and _depth(following) > depth and _is_label(block, text):
            labels[depth] = text.rstrip(":： ") + ":"
            typed += body[block.span.start : block.span.stop]
        else:
            kind = "table" if text.startswith("|") else block.kind
            typed += body[block.span.start : block.span.stop]
            text = text if BOX.match(text) else " ".join([*labels.values(), text])
            yield Statement(kind, text, tuple(headings.values()), typed)
            typed = []


def _paragraphs(lines: list[str]) -> Iterator[Block]:
    """Wrapped lines of prose are joined; fields, dated lines and numbered rules are not.

    So is an exception nested under its rule, since apart they would both be wrong.
    """
    last = None
    for block in blocks(lines):
        wrapped = block.kind == "prose" and not _FRESH_LINE.match(block.text)
        if wrapped and last and last.kind == "prose" and last.span.stop == block.span.start:
            span = range(last.span.start, block.span.stop)
            last = Block("prose", span, f"{last.text} {block.text}")
            continue
        if last and 0 <= _depth(last) < _depth(block) and _is_exception(last, block):
            span = range(last.span.start, block.span.stop)
            last = last._replace(span=span, text=f"{last.text.rstrip('.。;；')}, {block.text}")
            continue
        if last:
            yield last
        last = None if block.kind == "comment" else block
    if last:
        yield last


def _depth(block: Block) -> int:
    marker = block.marker.expandtabs(4)
    return len(marker) - len(marker.lstrip()) if block.kind == "item" else -1


def _is_exception(parent: Block, child: Block) -> bool:
    return bool(_EXCEPTION.match(fold(child.text))) and not parent.text.endswith((":", "："))


def _is_label(block: Block, text: str) -> bool:
    short = block.kind == "item" and len(text.split()) <= 2 and len(text) <= 12
    return len(text) <= 80 and (text.endswith((":", "：")) or (short and not BOX.match(text)))
