"""Who is speaking, what they may see and what they may change. Identity is never a name."""

import time

from bot.chat import Chat
from bot.db import Store
from bot.locales import from_locale
from bot.records import OWNER, Account, Group, Person
from bot.settings import Settings
from knowledge.chinese import language_of
from knowledge.entries import file_name
from knowledge.rules import SHARED

TERMINAL = f"terminal:{OWNER}"
EVERYONE = "*"


class People:
    def __init__(self, db: Store, settings: Settings) -> None:
        self._db = db
        self.owner_accounts = {TERMINAL, *settings.owner}
        self.configured = {*self.owner_accounts, *settings.allow}

    def get(self, id: str) -> Person:
        person = self._db.people.get(id)
        if not person:
            self._db.people.add(person := Person(id=id, joined=time.time()))
        return person

    def account(self, id: str) -> Account:
        return self._db.accounts.get(id) or Account(id=id, person=first_id(id))

    def holder(self, account: Account) -> str:
        """The settings are asked each time, so taking an account out of them takes effect."""
        return OWNER if account.id in self.owner_accounts else account.person

    def is_allowed(self, row: Account | Group) -> bool:
        return row.granted or row.id in self.configured

    def accounts_of(self, person: str) -> list[Account]:
        """Those that may chat directly, the most recently used first."""
        clause = "person = ? OR id IN (SELECT value FROM json_each(?)) ORDER BY seen DESC"
        found = self._db.accounts.where(clause, person, list(self.owner_accounts))
        return [a for a in found if self.is_allowed(a) and self.holder(a) == person]

    def group(self, chat: Chat) -> Group:
        id = f"{chat.platform}:{chat.id}"
        return self._db.groups.get(id) or Group(id=id, space=f"chats/{first_id(id)}")

    def is_steward(self, person: str, space: str) -> bool:
        if space.startswith("people/"):
            return space == f"people/{person}"
        groups = (group for group in self._db.groups.where("space = ?", space))
        return person == OWNER or any(self._stewards(group, person) for group in groups)

    def stewarded(self, person: str) -> list[str]:
        groups = [
            g.space for g in self._db.groups.where() if person == OWNER or self._stewards(g, person)
        ]
        return list(dict.fromkeys([f"people/{person}", *[SHARED] * (person == OWNER), *groups]))

    def note_speech(self, person: Person, text: str, name: str, locale: str) -> None:
        language = _language(person.language, text, locale)
        if (language, name or person.name) != (person.language, person.name):
            self._db.people.update(person, language=language, name=name or person.name)

    def _stewards(self, group: Group, person: str) -> bool:
        named = person in group.stewards or (EVERYONE in group.stewards and person in group.members)
        return named and self.is_allowed(group)


def first_id(account: str) -> str:
    return file_name(account.replace(":", "-"))


def _language(current: str, text: str, locale: str) -> str:
    """It follows what they write, but a borrowed word or two changes nothing."""
    written = None if text.startswith("/") else language_of(text[:300])
    hinted = from_locale(locale)
    if written == "zh":
        return next((known for known in (current, hinted) if known.startswith("zh")), "zh-Hant")
    if written == "en" and len(text.split(maxsplit=3)) < 4:
        written = None
    return written or current or (hinted if locale else "")
