"""What a file is. Its first bytes outrank its name, which is often wrong or missing."""

import mimetypes
import re
from typing import Literal

from msgspec import Struct

from adapters.media import limits
from bot.chat import Attachment

Kind = Literal["text", "pdf", "rtf", "office", "old_office", "recording", "picture"]

_SIGNATURES: dict[bytes, Kind] = {
    rb"(\xef\xbb\xbf)?\s*%PDF-": "pdf",
    rb"\{\\rtf": "rtf",
    rb"PK\x03\x04": "office",
    rb"\xd0\xcf\x11\xe0": "old_office",
    rb"OggS\0|fLaC[\0\x80]|ID3[\2-\4]|#!AMR(-WB)?\n|RIFF....WAVE|....ftypM4A": "recording",
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP": "picture",
}


class Job(Struct, frozen=True):
    """What the child process is asked to read."""

    kind: Kind
    data: bytes
    speech_model: str

    @property
    def seconds(self) -> int:
        return limits.SPEECH_SECONDS if self.kind == "recording" else limits.PARSING_SECONDS

    @property
    def memory(self) -> int:
        return limits.SPEECH_MEMORY if self.kind == "recording" else limits.PARSING_MEMORY


class Refusal(Struct, frozen=True):
    """A `Problem`, on its way back from the child."""

    key: str
    values: dict[str, object] = {}


def kind_of(attachment: Attachment, data: bytes) -> Kind:
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, data[:64], re.DOTALL):
            return kind
    claimed = (attachment.media_type, mimetypes.guess_type(attachment.name)[0] or "")
    families = {media_type.partition("/")[0] for media_type in claimed}
    if b"\0" not in data[:8192] or "text" in families:
        return "text"
    if attachment.voice or families & {"audio", "video"}:
        return "recording"
    return "picture"  # Pillow knows the rarer formats, and refuses whatever is left.
