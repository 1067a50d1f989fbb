"""Decides, with no model, whether an event is for Heedful and from someone who may use it."""

import time
from collections import defaultdict, deque

from msgspec.structs import replace

from bot import codes, commands
from bot.chat import FETCH, Chat
from bot.core import Core
from bot.locales import from_locale
from bot.people import TERMINAL
from bot.records import OWNER, Account, Details, Event, Group, Person
from bot.scene import Scene
from knowledge.chinese import has_han

_NOBODY = ""


class Door:
    def __init__(self, core: Core) -> None:
        self._core, self._db, self._people = core, core.db, core.people
        self._recent: dict[str, deque[float]] = defaultdict(deque)

    def admit(self, event: Event) -> tuple[Scene, bool]:
        """The event's scene, and whether to go on with it. A refusal may have something to say."""
        said = event.said
        account = self._people.account(f"{said.chat.platform}:{said.sender}")
        if not said.chat.direct:
            return self._admit_to_group(event, account)
        if not self._people.is_allowed(account):
            return self._greet_stranger(event, account), False
        scene = self._scene(event, account)
        self._db.accounts.add(account)
        self._db.accounts.update(account, seen=time.time())
        return scene, self._is_within_rate(scene, event)

    def home_of(self, platform: str, sender: str) -> Scene | None:
        account = self._people.account(f"{platform}:{sender}")
        if not self._people.is_allowed(account):
            return None
        person = self._people.get(self._people.holder(account))
        return Scene(self._core, Chat(platform, sender), person, person.space)

    def set_aside(self, event: Event) -> None:
        person = self._db.people.get(event.person) or _passer_by(event)
        scene = Scene(self._core, event.said.chat, person, event.space, event)
        scene.tell("chat.set_aside", words=event.text[:40])
        with self._db.transaction():
            scene.store()
            self._db.events.update(event, state="aside")

    def _scene(self, event: Event, account: Account, space: str = "") -> Scene:
        said = event.said
        person = (
            self._people.get(self._people.holder(account)) if said.sender else _passer_by(event)
        )
        words = said.text if event.kind == "message" and not said.forwarded else ""
        if person.id:
            self._people.note_speech(person, words, said.sender_name, said.locale)
        self._db.events.update(event, space=space or person.space, person=person.id)
        return Scene(self._core, said.chat, person, event.space, event)

    def _admit_to_group(self, event: Event, account: Account) -> tuple[Scene, bool]:
        said, group = event.said, self._people.group(event.said.chat)
        if not self._people.is_allowed(group):
            return self._admit_to_new_group(event, account, group)
        self._db.groups.add(group)
        if event.kind == "reaction" and not self._core.outbox.find(said.chat, said.message_id):
            return self._turn_away(event), False
        if event.kind == "message" and not self._is_addressed(event, group):
            self._overhear(event, account, group)
            return Scene(self._core, said.chat, _passer_by(event), group.space, event), False
        scene = self._scene(event, account, group.space)
        members = tuple(dict.fromkeys(filter(None, (*group.members, scene.person.id))))
        if (members, said.chat.title or group.title) != (group.members, group.title):
            self._db.groups.update(group, members=members, title=said.chat.title or group.title)
        if event.kind == "tap" and not said.sender and event.text != FETCH:
            scene.tell("access.type_it", command=f"/{event.text[:64]}")
            return scene, False
        return scene, self._is_within_rate(scene, event)

    def _admit_to_new_group(
        self, event: Event, account: Account, group: Group
    ) -> tuple[Scene, bool]:
        is_owner = self._people.is_allowed(account) and self._people.holder(account) == OWNER
        if is_owner and commands.name_in(event.text) == "invite":
            return self._scene(event, account, group.space), True
        scene = self._turn_away(event)
        if event.kind == "message" and event.said.to == "me" and self._is_first_today(group.id):
            scene.tell("access.new_group")
        return scene, False

    def _is_addressed(self, event: Event, group: Group) -> bool:
        said = event.said
        if said.to == "other":
            return False
        if commands.name_in(said.text) and said.text.startswith("/"):
            return True
        quoted = self._core.outbox.find(said.chat, said.quoted_id)
        person = self._people.holder(self._people.account(f"{event.platform}:{said.sender}"))
        awaited = self._db.mark(f"expect:{person}:{event.chat}", ("", 0.0))[1] > time.time()
        named = said.to == "me" or awaited or bool(quoted and quoted.kind == "out")
        return not group.listening and (
            named or (said.to == "thread" and self._has_floor(event, person))
        )

    def _has_floor(self, event: Event, person: str) -> bool:
        """In a thread, a message is for Heedful when its sender was the last to talk to it."""
        chat, events = event.said.chat, self._db.events
        ours = events.first("chat = ? AND kind = 'out'", event.chat)
        ours = ours or self._core.outbox.find(chat, chat.thread)
        clause = "chat = ? AND id < ? AND kind IN ('message', 'heard') ORDER BY id DESC"
        before = events.first(clause, event.chat, event.id)
        in_dialogue = not before or (before.kind, before.person) == ("message", person)
        return bool(ours and ours.kind == "out") and in_dialogue

    def _overhear(self, event: Event, account: Account, group: Group) -> None:
        person = self._people.holder(account) if event.said.sender else _NOBODY
        self._db.events.update(event, kind="heard", space=group.space, person=person)
        if group.listening and event.text:
            title = f"{group.title}: {event.said.sender_name}"
            item = Event(kind="item", state="new", at=event.at, space=group.space, text=event.text)
            item.key, item.details = f"heard:{event.id}", Details(title=title)
            self._db.events.add(item)

    def _greet_stranger(self, event: Event, account: Account) -> Scene:
        guess, is_message = codes.code_in(event.text), event.kind == "message"
        scene = self._turn_away(event)
        if guess and not codes.may_guess(self._db, account.id):
            if self._is_first_today(f"guess:{account.id}"):
                scene.tell("access.too_many_guesses")
        elif guess and (code := codes.look_up(self._db, guess, account.id)):
            with self._db.transaction():
                self._db.codes.delete("id = ?", code.id)
                self._db.accounts.add(account)
                self._db.accounts.update(
                    account, granted=True, person=code.person or account.person, seen=time.time()
                )
                scene = self._scene(event, account)
            scene.tell("access.welcome")
        elif guess:
            scene.tell("access.bad_code")
        elif is_message and self._is_first_today(account.id):
            scene.tell("access.stranger")
        return scene

    def _turn_away(self, event: Event) -> Scene:
        """What a stranger wrote is not kept."""
        scene = Scene(self._core, event.said.chat, _passer_by(event), "", event)
        bare = replace(
            event.said, text="", quoted_text="", typed="", attachments=(), sender_name=""
        )
        self._db.events.update(event, text="", incoming=bare)
        return scene

    def _is_first_today(self, who: str) -> bool:
        return self._db.is_news(f"hinted:{who}", str(self._core.spending.today))

    def _is_within_rate(self, scene: Scene, event: Event) -> bool:
        """By the times of sending, so that a backlog is not taken for a flood."""
        limit, recent = self._core.settings.messages_per_minute, self._recent[scene.person.id]
        if event.kind != "message" or f"{event.platform}:{event.said.sender}" == TERMINAL:
            return True
        while recent and abs(event.at - recent[0]) >= 60:
            recent.popleft()
        if len(recent) < limit:
            recent.append(event.at)
            return True
        if self._db.is_news(f"slowed:{scene.person.id}", int(event.at // 60)):
            scene.tell("access.too_fast", count=f"{limit:g}")
        return False


def _passer_by(event: Event) -> Person:
    """Someone with no record and no rights."""
    language = from_locale(event.said.locale)
    if language == "en" and has_han(event.text):
        language = "zh-Hant"
    return Person(id=_NOBODY, language=language)
