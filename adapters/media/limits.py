"""What Heedful takes. docs/media.md states these."""

from bot.chat import Problem

MAX_BYTES = 20 * 2**20  # Telegram's own limit, and in base64 it fits one request to Claude.
MAX_CHARACTERS = 200_000
MAX_PAGES = 100
MAX_MEGAPIXELS = 64
MAX_MINUTES = 60
MAX_UNPACKED = 64 * 2**20

PARSING_SECONDS, PARSING_MEMORY = 30, 2**30
SPEECH_SECONDS, SPEECH_MEMORY = 3600, 8 * 2**30


def checked(text: str) -> str:
    """The text with plain line ends. A long one is refused, since a cut would go unnoticed."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > MAX_CHARACTERS:
        raise Problem("file.too_long", limit=f"{MAX_CHARACTERS:,}")
    return text
