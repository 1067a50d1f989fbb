"""A check in plain words, for a receipt and for a request to rewrite."""

from bot.locales import plain
from knowledge.checks import Check

_CHOICES = ("script", "case")
_MARKS = {
    "!": "exclamation",
    "—": "dash",
    ";": "semicolon",
    ":": "colon",
    ",": "comma",
    "?": "question",
    "…": "ellipsis",
    "~": "tilde",
    "#": "hashtag",
}


def describe(check: Check, language: str) -> str:
    """Plain text, not Markdown: "no emoji", "title of at most 20 characters"."""
    demand = _demand(check, language)
    if check.target is None:
        return demand
    sized = "_size" if isinstance(check.value, int) and check.target == "title" else ""
    return plain(language, f"check.of_{check.target}{sized}", demand=demand)


def _demand(check: Check, language: str) -> str:
    key = f"check.{check.name}"
    match check.value:
        case int(count):
            return plain(language, key, count=count)
        case (old, new):
            return plain(language, key, old=old, new=new)
        case str(choice) if check.name in _CHOICES:
            return plain(language, f"{key}_{choice}")
        case str(code) if check.name == "language":
            return plain(language, key, name=plain(language, f"{key}_{code}"))
        case str(mark) if check.name == "banned" and mark in _MARKS:
            return plain(language, f"check.no_{_MARKS[mark]}")
    return plain(language, key, term=check.value)
