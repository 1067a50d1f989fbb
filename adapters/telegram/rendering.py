"""Markdown as Telegram's text and entities, in parts that each fit one message."""

import re
from collections.abc import Iterator
from typing import Any

import pyromark
from msgspec import Struct
from telegram import MessageEntity
from telegramify_markdown.config import RenderConfig
from telegramify_markdown.converter import EventWalker
from telegramify_markdown.entity import MessageEntity as Span

from adapters.cutting import first_piece, head, units
from adapters.plaintext import unfenced

MAX_LENGTH = 4096  # UTF-16 units.
MAX_ENTITIES = 100  # Telegram ignores any more.

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
# CommonMark sees no bold in "**注意：**文字". A passing non-character beside the marks mends that.
_GLUE = "\ufdd0"
_GLUE_POINTS = re.compile(
    r"(?<=[：，。！？；、）」』》】”])(?=\*\*\w)|(?<=\w\*\*)(?=[（「『《【“])"
)

# The library decorates with emoji, which a person's rules may forbid.
_STYLE = RenderConfig.isolated()
_STYLE.markdown_symbol.heading_level_1 = _STYLE.markdown_symbol.heading_level_2 = ""
_STYLE.markdown_symbol.heading_level_3 = _STYLE.markdown_symbol.heading_level_4 = ""
_STYLE.markdown_symbol.image = ""
_STYLE.markdown_symbol.unordered_list_item = "•"


class Part(Struct, frozen=True):
    text: str
    entities: tuple[MessageEntity, ...] = ()


def render(markdown: str) -> list[Part]:
    source = _GLUE_POINTS.sub(_GLUE, markdown)
    text, spans, _ = EventWalker(_STYLE, source).walk(tuple(_events(source)))
    return _split(text.rstrip(), spans) if text.strip() else _split(markdown, [])


def verbatim(draft: str) -> list[Part]:
    text, language = unfenced(draft)
    if language is None:
        return _split(text, [])
    return _split(text, [Span("pre", 0, units(text), language=language or None)])


def unformatted(part: Part) -> list[Part]:
    """The part for when its entities are refused. Links' addresses follow the text."""
    addresses = [entity.url for entity in part.entities if entity.url]
    return _split("\n".join([part.text, *addresses]), [])


def _events(source: str) -> Iterator[Any]:
    """Parser events, with all that the library would drop or misread turned into text."""
    data, in_table = source.encode(), False
    spelled_out: list[str | None] = []  # For each open link, its address if it cannot be an entity.
    event: Any
    for event, place in pyromark.events_with_range(source, options=_OPTIONS):
        match event:
            case {"Text": text} | {"Html": text} | {"InlineHtml": text}:
                event = {"Text": text.replace(_GLUE, "")}
            case {"Code": text}:
                event = {"Code": text.replace(_GLUE, "")}
            case {"Start": "HtmlBlock"} | {"End": "HtmlBlock"}:
                event = dict.fromkeys(event, "Paragraph")
            case {"Start": "Strikethrough"} | {"End": "Strikethrough"}:
                if not data.startswith(b"~~", place["start"]):  # As in "3~5 天".
                    event = {"Text": "~"}
            case {"Start": {"Table": _}} | {"End": "Table"}:
                in_table = "Start" in event
            case {"Start": {"Link": link} | {"Image": link}}:
                address = link["dest_url"]
                linkable = address.startswith(("http://", "https://")) and not in_table
                spelled_out.append(None if linkable else address)
                if not linkable:
                    continue
                if data.startswith((b"[]", b"![]"), place["start"]):
                    yield event, place
                    event = {"Text": address}
            case {"End": "Link" | "Image"}:
                if (address := spelled_out.pop()) is not None:
                    shown = not address or data.startswith(b"<", place["start"])
                    event = {"Text": "" if shown else f" ({address})"}
        yield event, place


def _split(text: str, spans: list[Span]) -> list[Part]:
    spans = sorted(spans, key=lambda span: (span.offset, -span.length))
    parts, start = [], 0
    while text:
        spans = [span for span in spans if span.offset + span.length > start]
        piece = _next_piece(text, spans, start)
        end = start + units(piece)
        if piece.strip():
            entities = (_clipped(span, start, end) for span in spans if span.offset < end)
            parts.append(Part(piece, tuple(entities)))
        text, start = text[len(piece) :], end
    return parts


def _next_piece(text: str, spans: list[Span], start: int) -> str:
    """As much as fits, up to a natural break, or up to a code block that can stay whole."""
    room = MAX_LENGTH
    if len(spans) > MAX_ENTITIES:
        room = min(room, max(spans[MAX_ENTITIES].offset - start, 2))
    piece = first_piece(text, room)
    end = start + units(piece)
    for span in spans:
        severed = span.offset < end < span.offset + span.length
        if severed and span.type == "pre" and span.offset >= start and span.length <= MAX_LENGTH:
            return head(text, span.offset - start or span.length)
    return piece


def _clipped(span: Span, start: int, end: int) -> MessageEntity:
    first, last = max(span.offset, start), min(span.offset + span.length, end)
    return MessageEntity(span.type, first - start, last - first, span.url, language=span.language)
