"""One-time codes that pair the owner, invite a person or link another account."""

import hashlib
import re
import secrets
import time
from unicodedata import normalize

from bot.db import Store
from bot.records import Code

HOURS = 24
GUESSES, GUESSES_IN_ALL = 5, 100  # In an hour, by one account and by everyone.
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_SHAPE = re.compile(r"(?:/(?:START|LINK) )?(\d[A-Z\d]{3})[- ]?([A-Z\d]{4})")


def issue(db: Store, person: str) -> str:
    """It starts with a digit, so that no word is taken for a guess."""
    text = secrets.choice("23456789") + "".join(secrets.choice(_LETTERS) for _ in range(7))
    db.codes.delete("expires < ?", time.time())
    db.codes.add(Code(id=_digest(text), person=person, expires=time.time() + HOURS * 3600))
    return f"{text[:4]}-{text[4:]}"


def code_in(message: str) -> str:
    found = _SHAPE.fullmatch(normalize("NFKC", message[:40]).strip("` \n").upper())
    return found[1] + found[2] if found else ""


def is_link(message: str) -> bool:
    return message[1:5].lower() == "link" and bool(code_in(message))


def may_guess(db: Store, account: str) -> bool:
    guesses = _recent_guesses(db)
    return len(guesses) < GUESSES_IN_ALL and sum(who == account for who, _ in guesses) < GUESSES


def claim(db: Store, text: str, account: str) -> Code | None:
    """From now on it works for this account alone. Delete it once it has done its work."""
    clause = "id = ? AND expires > ? AND taker IN ('', ?)"
    if code := db.codes.first(clause, _digest(text), time.time(), account):
        db.codes.update(code, taker=account)
    else:
        db.set_mark("guesses", [*_recent_guesses(db), (account, time.time())])
    return code


def _recent_guesses(db: Store) -> list[tuple[str, float]]:
    guesses: list[tuple[str, float]] = db.mark("guesses", [])
    return [(who, at) for who, at in guesses if abs(time.time() - at) < 3600]


def _digest(text: str) -> str:
    return hashlib.scrypt(text.encode(), salt=b"heedful", n=2**12, r=8, p=1).hex()[:32]
