"""An outgoing message as Block Kit, in parts that Slack accepts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from adapters.cutting import pieces, units
from adapters.slack.client import Json
from adapters.slack.richtext import SECTION, Paragraph, Span, from_draft, from_markdown
from bot.chat import Button, Outgoing

PART = 4000  # UTF-16 units.
SPAN_COST = 30  # Slack's limit on blocks counts their structure too.
NOTIFICATION = 300  # Characters.
BUTTON_VALUE = 2000
PLAIN_SECTION = 3000
_JOINT = re.compile(r"(?<=[.:@&])(?=[\w/#\\])|(?<=\])(?=[(:\[])")


@dataclass
class Part:
    paragraphs: list[Paragraph] = field(default_factory=list)
    buttons: tuple[Button, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join("".join(map(_spelled, spans)) for _, spans in self.paragraphs)

    @property
    def notification(self) -> str:
        return inert(self.text.strip()[:NOTIFICATION]) or "…"

    @property
    def has_links(self) -> bool:
        return any(span.url for _, spans in self.paragraphs for span in spans)

    def blocks(self, *, links: bool = True) -> list[Json]:
        elements = [_element(paragraph, links) for paragraph in self.paragraphs]
        text = [{"type": "rich_text", "elements": elements}] if elements else []
        return text + _actions(self.buttons)

    def plain_blocks(self) -> list[Json]:
        texts = filter(str.strip, pieces(self.text, PLAIN_SECTION))
        sections = [{"type": "section", "text": label(text)} for text in texts]
        return sections + _actions(self.buttons)


def render(message: Outgoing) -> list[Part]:
    read = from_draft if message.role == "draft" else from_markdown
    parts = list(_split(_spaced(read(message.text))))
    if message.buttons:
        parts = parts or [Part()]
        parts[-1].buttons = message.buttons
    return parts


def inert(text: str) -> str:
    """Text for where Slack reads markup, with every mention and address broken by a hair space.

    The result for the start of a text is the start of the result for all of it, so that nothing
    can form across the chunks of a stream.
    """
    return _JOINT.sub("\u200a", text).replace("<", "&lt;")


def label(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}


def _spaced(paragraphs: list[Paragraph]) -> Iterator[Paragraph]:
    """Slack puts no gap between sections, so neighbours are joined by an empty line."""
    last = None
    for shape, spans in paragraphs:
        if not any(span.text.strip() for span in spans):
            continue
        if last and last.shape is shape is SECTION:
            last.spans.extend([Span("\n\n"), *spans])
            continue
        if last:
            yield last
        last = Paragraph(shape, list(spans))
    if last:
        yield last


def _split(paragraphs: Iterator[Paragraph]) -> Iterator[Part]:
    part, room = Part(), PART
    for shape, spans in paragraphs:
        room, current = room - 2 * SPAN_COST, None
        for span in (piece for whole in spans for piece in _pieces(whole)):
            cost = units(span.text) + len(span.url) + SPAN_COST
            if cost > room and part.paragraphs:
                yield part
                part, room, current = Part(), PART, None
            if not current:
                part.paragraphs.append(current := Paragraph(shape, []))
            current.spans.append(span)
            room -= cost
    if part.paragraphs:
        yield part


def _pieces(span: Span) -> Iterator[Span]:
    return (span._replace(text=text) for text in pieces(span.text, PART - 4 * SPAN_COST))


def _element(paragraph: Paragraph, links: bool) -> Json:
    spans = [_leaf(span, links) for span in paragraph.spans]
    listed = paragraph.shape["type"] == "rich_text_list"
    return paragraph.shape | {"elements": [{**SECTION, "elements": spans}] if listed else spans}


def _leaf(span: Span, links: bool) -> Json:
    if span.url and not links:
        span = Span(_spelled(span), (*span.styles, "code"))
    leaf: Json = {"type": "link", "url": span.url} if span.url else {"type": "text"}
    style = {"style": dict.fromkeys(span.styles, True)} if span.styles else {}
    return leaf | {"text": span.text} | style


def _spelled(span: Span) -> str:
    return span.text if span.url in ("", span.text) else f"{span.text} ({span.url})"


def _actions(buttons: tuple[Button, ...]) -> list[Json]:
    elements = [_button(index, button) for index, button in enumerate(buttons)]
    return [{"type": "actions", "elements": elements}] if elements else []


def _button(index: int, button: Button) -> Json:
    """The button carries its form's text, so the form still opens after a restart."""
    form = {"value": button.form} if 0 < units(button.form) <= BUTTON_VALUE else {}
    action = f"{index}:{button.data}"
    return {"type": "button", "text": label(button.label), "action_id": action, **form}
