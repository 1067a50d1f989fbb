"""Markdown as Slack's rich text. Its words are data, never markup, so they can ping nobody."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node

from adapters.plaintext import lines_of, parse, plain_text, unfenced
from adapters.slack.client import Json

SECTION, QUOTE = {"type": "rich_text_section"}, {"type": "rich_text_quote"}
CODE = {"type": "rich_text_preformatted"}
_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_ADDRESS = re.compile(r"(https?://(?:[\w#-'*-;=?@~!]|\([\w%-]*\))+(?<![.,;:!?'*]))", re.ASCII)
_LINKABLE = re.compile(r"(?:https?://|mailto:)\S{1,2000}$")


class Span(NamedTuple):
    text: str
    styles: tuple[str, ...] = ()
    url: str = ""


class Paragraph(NamedTuple):
    shape: Json  # A rich text element, less its contents.
    spans: list[Span]


def from_markdown(markdown: str) -> list[Paragraph]:
    if not (tree := parse(markdown)):
        return [Paragraph(SECTION, [Span(markdown)])]
    return list(_paragraphs(tree, SECTION, lines_of(markdown)))


def from_draft(draft: str) -> list[Paragraph]:
    text, language = unfenced(draft)
    return [Paragraph(SECTION if language is None else CODE, [Span(text)])]


def _paragraphs(parent: Node, shape: Json, source: list[str]) -> Iterator[Paragraph]:
    for node in parent.children:
        match node.type:
            case "fence" | "code_block":
                yield Paragraph(CODE, [Span(node.content.rstrip("\n"))])
            case "blockquote":
                yield from _paragraphs(node, QUOTE, source)
            case "bullet_list" | "ordered_list":
                yield from _items(node, shape.get("indent", -1) + 1, source)
            case "table":
                table = "\n".join(line.strip("> ") for line in source[slice(*node.map or (0, 0))])
                yield Paragraph(shape, list(_linked(plain_text(table), ())))
            case "hr":
                yield Paragraph(shape, [Span("———")])
            case _:
                yield Paragraph(shape, list(_spans(node, ("bold",) * (node.type == "heading"))))


def _items(node: Node, indent: int, source: list[str]) -> Iterator[Paragraph]:
    """Each item is a list of one, so that a message can end between any two."""
    style = node.type.removesuffix("_list")
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        shape = {"type": "rich_text_list", "style": style, "indent": min(indent, 4)}
        shape |= {"offset": number - 1} if style == "ordered" and number > 1 else {}
        # "42." alone is an answer, which Markdown takes for an empty item.
        bare = Paragraph(SECTION, [Span(item.info + item.markup)])
        for index, paragraph in enumerate(list(_paragraphs(item, shape, source)) or [bare]):
            unmarked = index and paragraph.shape is shape
            yield Paragraph(SECTION, paragraph.spans) if unmarked else paragraph


def _spans(parent: Node, styles: tuple[str, ...]) -> Iterator[Span]:
    before = ""
    for node in parent.children:
        if node.type in _STYLES and (node.markup == "__" or re.match(r"[0-9A-Za-z)]", before)):
            mark = Span(node.markup, styles)  # 2*3*4 and __init__ are not emphasis.
            yield from (mark, *_spans(node, styles), mark)
        else:
            yield from _span(node, styles)
        before = node.content[-1:]


def _span(node: Node, styles: tuple[str, ...]) -> Iterator[Span]:
    match node.type:
        case "text":
            yield from _linked(node.content, styles)
        case "softbreak" | "hardbreak":
            yield Span("\n", styles)
        case "link" | "image":
            label = "".join(span.text for span in _spans(node, ()))
            url = str(node.attrs.get("href", node.attrs.get("src")))
            yield Span(label or url, styles, url if _LINKABLE.match(url) else "")
            if label and url and not _LINKABLE.match(url):
                yield Span(f" ({url})", styles)
        case "code_inline":
            yield Span(node.content, (*styles, "code"))
        case "inline" | "strong" | "em" | "s":
            yield from _spans(node, (*styles, _STYLES[node.type]) if node.markup else styles)
        case _:
            yield Span(node.content, styles)


def _linked(text: str, styles: tuple[str, ...]) -> Iterator[Span]:
    for index, piece in enumerate(_ADDRESS.split(text)):
        yield Span(piece, styles, piece if index % 2 and _LINKABLE.match(piece) else "")
