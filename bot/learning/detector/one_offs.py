"""Instructions that are for this time only."""

from bot.learning.detector.clauses import EDGES, own_words
from bot.learning.detector.markers import FROM_NOW_ON, NOT_ONLY_NOW, ONE_OFF
from knowledge.words import fold


def is_one_off(text: str) -> bool:
    """Whether the text says that it is for this time only."""
    own = own_words(text)
    lasting = FROM_NOW_ON.regex.search(own) or NOT_ONLY_NOW.regex.search(own)
    return bool(ONE_OFF.regex.search(own)) and not lasting and "以后" not in own


def without_one_off(text: str) -> str:
    """ "No emoji this time" as "No emoji"."""
    for found in reversed(list(ONE_OFF.regex.finditer(fold(text)))):
        kept = found[0].removeprefix("先") if found[0].startswith("先") else ""
        text = text[: found.start()] + kept + text[found.end() :]
    return text.strip(EDGES)
