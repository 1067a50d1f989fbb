"""What a message holds besides plain text."""

from telegram import Message

from bot.chat import Attachment


def described(message: Message) -> str:
    """Words for a message that has neither text nor a file to read."""
    if sticker := message.sticker or message.dice:
        return sticker.emoji or "[sticker]"
    if place := message.location:
        venue = f"{message.venue.title}, {message.venue.address}, " if message.venue else ""
        return f"[location: {venue}{place.latitude}, {place.longitude}]"
    if contact := message.contact:
        name = f"{contact.first_name} {contact.last_name or ''}".strip()
        return f"[contact: {name}, {contact.phone_number}]"
    if poll := message.poll:
        return f"[poll: {poll.question} {' / '.join(option.text for option in poll.options)}]"
    return _rich_text(message.api_kwargs.get("rich_message")).strip()


def _rich_text(node: object, inline: bool = False) -> str:
    """The words of a rich message, which the SDK leaves as nested blocks."""
    if isinstance(node, list):
        return ("" if inline else "\n").join(_rich_text(child, inline) for child in node)
    if isinstance(node, dict):
        keys = ("text", "blocks", "items", "cells")
        return "".join(_rich_text(node.get(key), key == "text") for key in keys)
    return node if isinstance(node, str) else ""


def attachments(message: Message, forwarded: bool) -> tuple[Attachment, ...]:
    if message.photo:
        photo = max(message.photo, key=lambda size: size.width * size.height)
        return (Attachment(photo.file_id, "photo.jpg", "image/jpeg", photo.file_size or 0),)
    if voice := message.voice or message.video_note:
        name, kind = ("voice.ogg", "audio/ogg") if message.voice else ("video.mp4", "video/mp4")
        return (Attachment(voice.file_id, name, kind, voice.file_size or 0, voice=not forwarded),)
    if file := message.document or message.audio or message.video:
        name, kind = file.file_name or "", file.mime_type or ""
        return (Attachment(file.file_id, name, kind, file.file_size or 0),)
    return ()
