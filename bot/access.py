"""Decides, with no model, whether an event is for Heedful and from someone who may use it."""

import time
from collections import defaultdict, deque

from bot import addressing, codes, strangers
from bot.chat import FETCH, Chat
from bot.core import Core
from bot.people import TERMINAL
from bot.records import Event, Group
from bot.scene import Scene


class Door:
    def __init__(self, core: Core) -> None:
        self._core, self._db, self._people = core, core.db, core.people
        self._recent: dict[str, deque[float]] = defaultdict(deque)  # person -> times of sending

    def admit(self, event: Event) -> tuple[Scene, bool]:
        """The event's scene, and whether to go on with it. A refusal may have something to say."""
        said = event.said
        if not self._people.may_reach(said.chat):
            return self._admit_newcomer(event)
        if not said.chat.direct:
            return self._admit_to_group(event, self._people.group(said.chat))
        self._people.note_visit(self._people.sender(said))
        scene = self._scene(event)
        return scene, self._is_within_rate(scene, event)

    def home_of(self, platform: str, sender: str) -> Scene | None:
        account = self._people.account(f"{platform}:{sender}")
        if not self._people.is_allowed(account):
            return None
        person = self._people.get(self._people.holder(account))
        return Scene(self._core, Chat(platform, sender), person, person.space)

    def set_aside(self, event: Event) -> None:
        said = event.said
        person = self._db.people.get(event.person) or strangers.passer_by(said)
        scene = Scene(self._core, said.chat, person, event.space, event)
        if event.kind in ("message", "tap", "task") and (event.person or said.to == "me"):
            scene.tell("chat.set_aside", words=event.text[:40])
        with self._db.transaction():
            scene.store()
            self._db.events.update(event, state="aside")

    def _scene(self, event: Event) -> Scene:
        said, people = event.said, self._people
        if said.sender:
            person = people.get(people.holder(people.sender(said)))
            words = said.text if event.kind == "message" and not said.forwarded else ""
            people.note_speech(person, words, said.sender_name, said.locale)
        else:
            person = strangers.passer_by(said)
        space = person.space if said.chat.direct else people.group(said.chat).space
        self._db.events.update(event, space=space, person=person.id)
        return Scene(self._core, said.chat, person, space, event)

    def _admit_newcomer(self, event: Event) -> tuple[Scene, bool]:
        said, db = event.said, self._db
        if strangers.is_invitation(self._core, said):
            return self._scene(event), True
        refusal, account = strangers.unheard(self._core, event), self._people.sender(said)
        if not (code := strangers.greet(refusal, said)):
            return refusal, False
        # /link also brings along what the account had before. A bare code only lets it in.
        is_link = bool(code.person) and codes.is_link(said.text)
        with db.transaction():
            db.accounts.add(account)
            person = account.person if is_link else code.person or account.person
            db.accounts.update(account, granted=True, person=person, seen=time.time())
            scene = self._scene(event)
            if not is_link:
                db.codes.delete("id = ?", code.id)
                scene.tell("access.welcome")
                scene.store()
                db.events.update(event, text="", state="done")
        return scene, is_link

    def _admit_to_group(self, event: Event, group: Group) -> tuple[Scene, bool]:
        said, core = event.said, self._core
        self._db.groups.add(group)
        if event.kind == "reaction" and not core.outbox.find(said.chat, said.message_id):
            return strangers.unheard(core, event), False
        is_aside = event.kind == "message" and not addressing.is_for_us(core, event, group)
        if is_aside or event.kind == "heard":
            addressing.overhear(core, event, group)
            return Scene(core, said.chat, strangers.passer_by(said), group.space, event), False
        scene = self._scene(event)
        if event.kind in ("message", "tap"):
            self._people.note_member(group, scene.person.id, said.chat.title)
        if event.kind == "tap" and not said.sender and event.text != FETCH:
            scene.tell("access.type_it", command=f"/{event.text[:64]}")
            return scene, False
        return scene, self._is_within_rate(scene, event)

    def _is_within_rate(self, scene: Scene, event: Event) -> bool:
        """By the times of sending, so that a backlog is not taken for a flood."""
        limit, recent = self._core.settings.messages_per_minute, self._recent[scene.person.id]
        if event.kind not in ("message", "tap") or event.said.account == TERMINAL:
            return True
        while recent and abs(event.at - recent[0]) >= 60:
            recent.popleft()
        if len(recent) < limit:
            recent.append(event.at)
            return True
        if self._db.is_news(f"slowed:{scene.person.id}", int(event.at // 60)):
            scene.tell("access.too_fast", count=f"{limit:g}")
        return False
