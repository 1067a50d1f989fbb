"""One-time codes that pair the owner, invite a person or link another account."""

import hashlib
import re
import secrets
import time
from unicodedata import normalize

from msgspec.structs import replace

from bot.chat import Incoming
from bot.db import Store
from bot.records import Code
from knowledge.secrets import HIDDEN

HOURS = 24
GUESSES, GUESSES_IN_ALL = 5, 100  # In an hour, by one account and by everyone.
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_SHAPE = re.compile(r"(?:/(?:START|LINK) )?(\d[A-Z\d]{3})[- ]?([A-Z\d]{4})")
_IN_TEXT = re.compile(rf"\b[2-9][{_LETTERS}]{{3}}-?[{_LETTERS}]{{4}}\b", re.ASCII | re.IGNORECASE)
_CHECKED = 3  # Look-alikes in one text. A digest is slow on purpose.


def issue(db: Store, person: str) -> str:
    """It starts with a digit, so that no word is taken for a guess."""
    text = secrets.choice("23456789") + "".join(secrets.choice(_LETTERS) for _ in range(7))
    db.codes.delete("expires < ?", time.time())
    db.codes.add(Code(id=_digest(text), person=person, expires=time.time() + HOURS * 3600))
    return f"{text[:4]}-{text[4:]}"


def code_in(message: str) -> str:
    found = _SHAPE.fullmatch(normalize("NFKC", message[:40]).strip("` \n").upper())
    return found[1] + found[2] if found else ""


def alone(message: str) -> str:
    """The message if it is a code, else the code within it: people pass on a whole invitation."""
    found = _IN_TEXT.search(message)
    return message if code_in(message) else found[0] if found and "-" in found[0] else ""


def is_link(message: str) -> bool:
    return message[1:5].lower() == "link" and bool(code_in(message))


def conceal(db: Store, said: Incoming) -> Incoming:
    """In an allowed chat, a working code is for /link alone: no log or model sees it."""

    def hide(found: re.Match[str]) -> str:
        return HIDDEN if _works(db, code_in(found[0])) else found[0]

    text, quoted = (_IN_TEXT.sub(hide, each, _CHECKED) for each in (said.text, said.quoted_text))
    is_for_us = said.to == "me" or (said.to != "other" and is_link(said.text))
    if said.kind == "message" and is_for_us and _works(db, code := code_in(said.text)):
        # Joining accounts takes the word /link. In a group, /link cancels the code.
        text = f"/link {HIDDEN if said.chat.direct and not is_link(said.text) else code}"
    return replace(said, text=text, quoted_text=quoted)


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


def _works(db: Store, code: str) -> bool:
    working = db.codes.where("expires > ?", time.time()) if code else []
    return bool(working) and _digest(code) in {each.id for each in working}


def _recent_guesses(db: Store) -> list[tuple[str, float]]:
    guesses: list[tuple[str, float]] = db.mark("guesses", [])
    return [(who, at) for who, at in guesses if abs(time.time() - at) < 3600]


def _digest(text: str) -> str:
    return hashlib.scrypt(text.encode(), salt=b"heedful", n=2**12, r=8, p=1).hex()[:32]
