"""Who is speaking, what they may see and what they may change. Identity is never a name."""

import time

from bot.chat import Chat, Incoming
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

    def sender(self, said: Incoming) -> Account:
        return self.account(said.account)

    def holder(self, account: Account) -> str:
        """The settings are asked each time, so taking an account out of them takes effect."""
        return OWNER if account.id in self.owner_accounts else account.person

    def is_allowed(self, row: Account | Group) -> bool:
        return row.granted or row.id in self.configured

    def may_reach(self, chat: Chat, space: str = "") -> bool:
        """False once a chat has been revoked, or if the space is someone else's private one."""
        if not chat.direct:
            return self.is_allowed(self.group(chat))
        account = self.account(f"{chat.platform}:{chat.id}")
        is_foreign = space.startswith("people/") and space != f"people/{self.holder(account)}"
        return self.is_allowed(account) and not is_foreign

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
            return bool(person) and space == f"people/{person}"
        groups = self._db.groups.where("space = ?", space)
        return person == OWNER or any(self._stewards(group, person) for group in groups)

    def stewarded(self, person: str) -> list[str]:
        groups = self._db.groups.where()
        spaces = [g.space for g in groups if person == OWNER or self._stewards(g, person)]
        shared = [SHARED] if person == OWNER else []
        return list(dict.fromkeys([f"people/{person}", *shared, *spaces]))

    def note_speech(self, person: Person, text: str, name: str, locale: str) -> None:
        language = _language(person.language, text, locale)
        if (language, name or person.name) != (person.language, person.name):
            self._db.people.update(person, language=language, name=name or person.name)

    def note_visit(self, account: Account) -> None:
        account.seen = time.time()
        if not self._db.accounts.add(account):
            self._db.accounts.update(account, seen=account.seen)

    def note_member(self, group: Group, person: str, title: str) -> None:
        members = tuple(dict.fromkeys(filter(None, (*group.members, person))))
        if (members, title or group.title) != (group.members, group.title):
            self._db.groups.update(group, members=members, title=title or group.title)

    def replace_member(self, group: Group, old: str, new: str = "") -> None:
        """With no new id, the member has left, and stewards it no more."""

        def replaced(ids: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(filter(None, (new if id == old else id for id in ids))))

        self._db.groups.update(
            group, members=replaced(group.members), stewards=replaced(group.stewards)
        )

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
