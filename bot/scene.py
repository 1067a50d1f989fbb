"""One person in one chat: what they can see and change there, and what is being said to them."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from bot.chat import Button, Chat, Outgoing, Preview, Problem
from bot.core import Core
from bot.locales import Markdown, plain, say
from bot.records import OWNER, Change, Envelope, Event, Person, Turn
from knowledge.edits import Edit
from knowledge.entries import Entry, new_id
from knowledge.rules import SHARED, Rule
from knowledge.spaces import Space
from knowledge.topics import Topic, fold

DESK = "desk"  # The CLI, the dashboard and MCP: no chat, so callers read `said` themselves.
ANSWER_WITHIN = 900  # Seconds for which a question waits for its typed answer.


@dataclass
class Scene:
    core: Core
    chat: Chat
    person: Person
    space: str  # Where what is learned here lands.
    event: Event | None = None  # None when Heedful speaks first.
    said: list[Outgoing] = field(default_factory=list)
    turn: Turn | None = None  # Joins the history when the scene is stored.
    preview: Preview | None = None
    # Writes that belong with the end of the event, so that a kill cannot make them happen twice.
    on_store: list[Callable[[], object]] = field(default_factory=list)
    _seen: dict[tuple[int, str], Space] = field(default_factory=dict, repr=False)

    @classmethod
    def at_desk(cls, core: Core, person: str = OWNER, space: str = "") -> Scene:
        who = core.people.get(person)
        return cls(core, Chat(DESK, person), who, space or who.space)

    @classmethod
    def tending(cls, core: Core, space: str) -> Scene:
        """For a job that looks after a space, on behalf of its first steward."""
        steward = space.removeprefix("people/") if space.startswith("people/") else OWNER
        return cls.at_desk(core, steward, space)

    @classmethod
    def reaching(cls, core: Core, person: str) -> Scene:
        """In someone's direct chat; at the desk, where nobody hears, if they have none."""
        who = core.people.get(person)
        return cls(core, core.direct_chat(person) or Chat(DESK, person), who, who.space)

    # Who and when

    @property
    def language(self) -> str:
        return self.person.language or "en"

    @property
    def zone(self) -> ZoneInfo:
        return self.core.zone_of(self.person)

    @property
    def now(self) -> datetime:
        return datetime.now(self.zone)

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def sent(self) -> datetime:
        """When they wrote, which is what "tomorrow" counts from. Heedful may have been down."""
        return self.local(self.event.at) if self.event else self.now

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, self.zone)

    @property
    def events(self) -> tuple[int, ...]:
        return (self.event.id,) if self.event else ()

    # What can be seen and changed

    @property
    def visible(self) -> list[str]:
        return list(dict.fromkeys((SHARED, self.space)))

    @cached_property
    def reach(self) -> list[str]:
        """What they can ask for by name: in private, also the spaces that they steward."""
        stewarded = self.core.people.stewarded(self.person.id) if self.chat.direct else []
        return list(dict.fromkeys((self.space, SHARED, *stewarded)))

    def seen(self, name: str) -> Space:
        """Looks at the files once, and again only after a change."""
        if (moment := (self.core.changes.writes, name)) not in self._seen:
            self._seen[moment] = self.core.repository.space(name)
        return self._seen[moment]

    def spaces(self) -> tuple[Space, ...]:
        """With no event, a scene may last long, so it looks afresh."""
        return tuple(map(self.seen if self.event else self.core.repository.space, self.visible))

    def rules(self) -> list[Rule]:
        return [rule for space in self.spaces() for rule in space.rules if rule.live]

    def here(self) -> Space:
        return self.core.repository.space(self.space)

    def find(self, id: str) -> Entry | None:
        found = (self.core.repository.space(name).find(id.lower()) for name in self.reach)
        return next(filter(None, found), None)

    def stewards(self, space: str = "") -> bool:
        return self.core.people.is_steward(self.person.id, space or self.space)

    def may(self, *edits: Edit) -> bool:
        """A steward may change a space. Any member may change a rule that governs only them."""
        others = {
            entry.space
            for edit in edits
            for entry in (edit.before, edit.after)
            if entry and not self._is_own_rule(entry)
        }
        return all(map(self.stewards, others))

    def _is_own_rule(self, entry: Entry) -> bool:
        """A rule for nobody in particular is everyone's, and no unnamed sender's own."""
        if not (isinstance(entry, Rule) and entry.person):
            return False
        return entry.space == self.space and entry.person == self.person.id

    # The state of the chat

    def mark[T](self, name: str, default: T) -> T:
        return self.core.db.mark(f"{name}:{self.chat.key}", default)

    def set_mark(self, name: str, value: object) -> None:
        self.core.db.set_mark(f"{name}:{self.chat.key}", value)

    def topics(self) -> list[Topic]:
        return [topic for space in self.spaces() for topic in space.topics]

    def topic_named(self, name: str) -> Topic | None:
        return next((t for t in self.topics() if fold(name) in t.names), None) if name else None

    @property
    def topic(self) -> str:
        """By its present name, since it may have been merged into another or deleted."""
        topic = self.topic_named(self.mark("topic", ""))
        return topic.name if topic else ""

    def last_turn(self, *, answered: bool = False) -> Turn | None:
        """A turn that failed or was stopped has no reply."""
        clause = """chat = ? AND +space = ? AND id > ? AND event AND NOT rejected
                    AND (reply != '' OR NOT ?) ORDER BY id DESC"""
        since = self.mark("new", 0)
        return self.core.db.turns.first(clause, self.chat.key, self.space, since, answered)

    def turn_of(self, message_id: str) -> Turn | None:
        """The turn whose reply is that message."""
        sent = self.core.outbox.find(self.chat, message_id)
        turn = self.core.db.turns.get(sent.turn) if sent else None
        return turn if turn and turn.event and turn.space == self.space else None

    def quoted_turn(self) -> Turn | None:
        return self.turn_of(self.event.said.quoted_id) if self.event else None

    def expect(self, command: str) -> None:
        """Take this person's next message as the rest of a command."""
        self.set_mark(f"expect:{self.person.id}", [command, time.time() + ANSWER_WITHIN])

    def take_expected(self) -> str:
        return self.take("expect", "")

    def take[T](self, name: str, nothing: T) -> T:
        """What this person was asked, if lately. A kill must lose no answer, so the mark goes only
        with the event's end, unless it has been set anew by then."""
        name = f"{name}:{self.person.id}"
        question, until = taken = self.mark(name, (nothing, 0.0))

        def clear() -> None:
            if self.mark(name, None) == list(taken):
                self.set_mark(name, None)

        if question:
            self.on_store.append(clear)
        return question if time.time() < until else nothing

    # Speaking

    def text(self, key: str, /, **values: object) -> Markdown:
        """Slack keeps "/" for itself, so there a command is spelled with "!"."""
        slash = "!" if self.chat.platform == "slack" else "/"
        return say(self.language, key, slash=slash, **values)

    def button(self, label: str, command: str, form: str = "", **values: object) -> Button:
        return Button(plain(self.language, f"button.{label}", **values), command, form)

    def notice(self, key: str, /, *buttons: Button, **values: object) -> Outgoing:
        return Outgoing(self.text(key, **values), buttons=buttons)

    def tell(self, key: str, /, *buttons: Button, **values: object) -> None:
        self.said.append(self.notice(key, *buttons, **values))

    def tell_problem(self, problem: Problem) -> None:
        self.tell(problem.key, **problem.values)

    def keep_in_history(self, messages: Sequence[Outgoing], *, outside: bool = False) -> None:
        """So that the model can be asked about something that code sent."""
        self.turn = turn = self.new_turn(reply="\n\n".join(message.text for message in messages))
        turn.event, turn.swept, turn.tallied, turn.outside = 0, True, True, outside

    def new_turn(self, words: str = "", request: str = "", reply: str = "") -> Turn:
        return Turn(
            event=self.event.id if self.event else 0,
            at=self.event.at if self.event else time.time(),
            chat=self.chat.key,
            place=self.chat,
            space=self.space,
            person=self.person.id,
            words=words,
            request=request,
            reply=reply,
        )

    def store(self, *, urgent: bool = False, quiet: bool = False) -> None:
        """Hand what was said to the outbox, in the caller's transaction if there is one."""
        if self.chat.platform == DESK:
            return
        quiet |= self.person.paused and not self.event
        with self.core.db.transaction():
            for write in self.on_store:
                write()
            if self.turn:
                self.core.db.turns.add(self.turn)
            turn = self.turn.id if self.turn else 0
            envelopes = self._envelopes(self.said, urgent)
            self.core.outbox.put(envelopes, self.space, turn=turn, quiet=quiet)
        self.said, self.turn, self.on_store = [], None, []

    def _envelopes(
        self, messages: Sequence[Outgoing], urgent: bool = False
    ) -> tuple[Envelope, ...]:
        cause = self.event.id if self.event else 0
        return tuple(Envelope(self.chat, m, self.language, cause, urgent) for m in messages)

    # Writing

    def change_id(self, purpose: str) -> str:
        """The same when an event is handled again after a kill, so that nothing applies twice."""
        return f"e{self.event.id}-{purpose}" if self.event else new_id(purpose)

    async def change(
        self,
        id: str,
        title: str,
        edits: Sequence[Edit],
        *receipt: Outgoing,
        job: str = "",
        events: Sequence[int] = (),
    ) -> bool:
        """Commit edits that this person may make, then send the receipt. False if already made."""
        if not self.may(*edits):
            raise Problem("change.forbidden")
        at_desk = self.chat.platform == DESK
        change = Change(
            id=id,
            title=title[:100],
            edits=tuple(edits),
            job=job,
            person=self.person.id,
            chat=self.chat.key if receipt else "",
            events=tuple(events) or self.events,
            receipt=() if at_desk else self._envelopes(receipt),
        )
        made = await self.core.changes.apply(change, self.today)
        if made and at_desk:
            self.said += receipt
        return made
