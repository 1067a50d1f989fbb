"""Messages cut into parts, and parts packed into the five bubbles of one request."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from adapters.cutting import pieces, units
from adapters.plaintext import plain_text, unfenced
from bot.chat import Button, Outgoing

BUBBLES = 5
TEXT_UNITS = 5000  # LINE counts UTF-16 units.
CARD_UNITS = 1800  # Even with every character escaped, a card stays under its 30 KB.
CAROUSEL_CARDS, CAROUSEL_BYTES = 12, 48_000

type Json = dict[str, Any]


class Part(Struct, frozen=True):
    """A message is cut the same way on every attempt, so `sent_parts` can count these."""

    message: int  # Its message's place in the delivery.
    text: str
    form: Literal["text", "draft", "card", "item", "prompt"]
    buttons: tuple[Button, ...] = ()


type Bubble = list[Part]


def parts_of(index: int, message: Outgoing) -> list[Part]:
    buttons = message.buttons
    if message.role == "draft":
        texts = split(unfenced(message.text)[0], TEXT_UNITS)
        parts = [Part(index, text, "draft") for text in texts]
        return [*parts, Part(index, "", "card", buttons)] if buttons else parts
    texts = [text.strip("\n") for text in split(plain_text(message.text), TEXT_UNITS)]
    if not buttons and (message.role != "item" or not texts):
        return [Part(index, text, "text") for text in texts]
    # The words stay with their buttons, unless they are too many for a card.
    label = texts.pop() if len(texts) == 1 and units(texts[0]) <= CARD_UNITS else ""
    parts = [Part(index, text, "text") for text in texts]
    if label or buttons:
        form = message.role if message.role in ("item", "prompt") else "card"
        parts.append(Part(index, label, form, buttons))
    return parts


def split(text: str, limit: int) -> list[str]:
    return [piece for piece in pieces(text, limit) if piece.strip()]


def pack(parts: Sequence[Part], *, flex: bool) -> list[Bubble]:
    """Items share a carousel. Other neighbours share a bubble only when five are too few."""
    for tight in (False, True):
        bubbles: list[Bubble] = []
        for part in parts:
            if bubbles and _can_share([*bubbles[-1], part], tight, flex):
                bubbles[-1].append(part)
            else:
                bubbles.append([part])
        if len(bubbles) <= BUBBLES:
            break
    return bubbles


def _can_share(parts: Bubble, tight: bool, flex: bool) -> bool:
    forms = {part.form for part in parts}
    if "draft" in forms or not (tight or (flex and forms == {"item"})):
        return False
    if forms == {"text"} or not flex:
        return units(_text(parts)) <= TEXT_UNITS
    if "text" in forms or len(parts) > CAROUSEL_CARDS:
        return False
    return len(json.dumps([_card(part) for part in parts])) <= CAROUSEL_BYTES


def render(bubbles: Sequence[Bubble], *, flex: bool) -> list[Json]:
    messages: list[Json] = []
    for bubble in bubbles:
        last = bubble[-1]
        # LINE shows quick replies only under the final bubble; elsewhere a prompt is a card.
        quick = bubble is bubbles[-1] and len(bubble) == 1 and (last.form == "prompt" or not flex)
        if flex and not quick and last.form not in ("text", "draft"):
            messages.append(_flex(bubble))
            continue
        messages.append({"type": "text", "text": _text(bubble)})
        if quick and last.buttons:
            items = [{"type": "action", "action": _action(each)} for each in last.buttons]
            messages[-1]["quickReply"] = {"items": items}
    return messages


def _text(bubble: Bubble) -> str:
    return "\n\n".join(part.text or "…" for part in bubble)


def _flex(bubble: Bubble) -> Json:
    cards = [_card(part) for part in bubble]
    return {
        "type": "flex",
        "altText": _text(bubble[:1])[:200],  # Only for the notification.
        "contents": cards[0] if len(cards) == 1 else {"type": "carousel", "contents": cards},
    }


def _card(part: Part) -> Json:
    card: Json = {"type": "bubble"}
    if part.text:
        card["body"] = _box([{"type": "text", "text": part.text, "wrap": True, "size": "sm"}])
    if part.buttons:
        actions = (_action(button) for button in part.buttons)
        card["footer"] = _box([{"type": "button", "height": "sm", "action": a} for a in actions])
    return card


def _box(contents: list[Json]) -> Json:
    return {"type": "box", "layout": "vertical", "contents": contents}


def _action(button: Button) -> Json:
    label = button.label
    action = {"type": "postback", "label": label, "data": button.data, "displayText": label}
    if 0 < units(button.form) <= 300:
        action |= {"inputOption": "openKeyboard", "fillInText": button.form}
    return action
