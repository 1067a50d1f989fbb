"""The rows of state.db. What is derived names its source events, so that forgetting cascades."""

from typing import Literal

from msgspec import Struct, field, structs

from bot.chat import Chat, Incoming, Outgoing
from knowledge.edits import Edit

OWNER = "owner"
# Clauses for events. The first half of each selects the partial index.
PENDING = "state != 'done' AND state = 'pending'"
WAITING = "state != 'done' AND state = 'waiting'"


class Row(Struct, kw_only=True, omit_defaults=True):
    pass


class Envelope(Struct, frozen=True):
    chat: Chat
    message: Outgoing
    language: str
    cause: int = 0  # The event that it answers; 0 when Heedful speaks first.
    urgent: bool = False


class Details(Struct, omit_defaults=True):
    """Of something that came from outside, or of a result."""

    title: str = ""
    url: str = ""
    source: int = 0  # An item's source, or the turn of a result's draft.
    why: str = ""  # Why it was picked as worth reading.
    useful: bool | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    rules: tuple[str, ...] | None = None  # Those that the piece was written under, when known.


class Event(Row, kw_only=True):
    """The inbox, the outbox and the log.

    | kind                    | is                                 | state until "done"        |
    |-------------------------|------------------------------------|---------------------------|
    | those of Incoming, task | something to answer                | pending, or set "aside"   |
    | out                     | a message from Heedful             | waiting                   |
    | source                  | a page, file or paste to compile   | new                       |
    | item                    | something that a source yielded    | new, then maybe "picked"  |
    | heard, result, tool     | only logged                        |                           |
    | piece                   | a fragment, folded into its first  |                           |
    """

    id: int = 0
    key: str | None = None
    kind: str
    state: str = "done"
    at: float
    platform: str = ""
    chat: str = ""
    space: str = ""
    person: str = ""
    text: str = ""
    attempts: int = 0
    # When to try sending (None waits for the chat's next event), when an unpicked item expires,
    # or when a message was last edited.
    due: float | None = None
    turn: int = 0
    incoming: Incoming | None = None  # Its text is in `text` alone, as is the envelope's.
    envelope: Envelope | None = None
    details: Details | None = None

    @property
    def said(self) -> Incoming:
        assert self.incoming
        return structs.replace(self.incoming, text=self.text)


GateResult = Literal["repaired", "rewritten", "waived", "elsewhere", "unsure", "missed"]


class Record(Struct, omit_defaults=True):
    """What a reply was made from, and what the gate did to it. Entries are named by `ref`."""

    loaded: str = ""  # The mark that lists the rules and facts, which many turns share.
    met: list[str] = field(default_factory=list)  # Rules that came up, and were followed.
    gate: dict[str, GateResult] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    calls: int = 0
    cost: float = 0
    approach: str = ""  # Of a rejected reply: enough to avoid it without seeing it again.


class Turn(Row, kw_only=True):
    """A request and its reply, as text. With no request, it is a notice such as a digest."""

    id: int = 0
    event: int = 0
    at: float
    chat: str
    place: Chat
    space: str
    person: str
    topic: str = ""
    words: str = ""  # The part of the request that is the person's own.
    request: str = ""
    reply: str = ""
    outside: bool = False  # The request or a tool brought in text that nobody vouches for.
    root: int = 0  # The first attempt, when this one is a redo.
    rejected: bool = False
    verdict: Literal["", "approved", "corrected"] = ""
    complaint: str = ""
    subject: str = ""
    swept: bool = False
    tallied: bool = False
    record: Record = field(default_factory=Record)


class Person(Row, kw_only=True):
    id: str
    name: str = ""
    language: str = ""
    zone: str = ""
    paused: bool = False
    brief: str = ""  # The local time of their morning brief, if they want one.
    joined: float = 0

    @property
    def space(self) -> str:
        return f"people/{self.id}"


class Account(Row, kw_only=True):
    id: str  # platform:id
    person: str
    granted: bool = False  # Let in by a code; the settings can let others in.
    seen: float = 0  # Last heard from in a direct chat.


class Group(Row, kw_only=True):
    id: str  # platform:id
    space: str
    title: str = ""
    granted: bool = False
    listening: bool = False
    stewards: tuple[str, ...] = ()  # People's ids, or "*" for every member.
    members: tuple[str, ...] = ()  # Those who have spoken to Heedful there.


class Code(Row, kw_only=True):
    id: str  # A digest, so that a backup holds no working code.
    person: str  # Whom the account that sends it becomes; empty for someone new.
    expires: float
    taker: str = ""  # The account that is redeeming it.


class Change(Row, kw_only=True):
    id: str
    title: str
    edits: tuple[Edit, ...]
    at: float = 0
    state: Literal["pending", "done", "undone"] = "pending"
    job: str = ""
    person: str = ""
    chat: str = ""  # Where it was receipted.
    events: tuple[int, ...] = ()
    receipt: tuple[Envelope, ...] = ()
    sha: str = ""


class Decision(Row, kw_only=True):
    id: str = ""
    kind: str
    subject: str = ""  # The same for the same question on the same evidence.
    space: str
    person: str = ""  # Who alone may decide; otherwise any steward of the space.
    state: Literal["open", "approved", "rejected", "stale"] = "open"
    at: float = 0
    due: float = 0  # "Later" keeps it out of the digest until then.
    text: str = ""
    approve: tuple[Edit, ...] = ()
    reject: tuple[Edit, ...] = ()
    other: tuple[Edit, ...] = ()  # The second way to settle a conflict.
    action: dict[str, str] = field(default_factory=dict)
    events: tuple[int, ...] = ()


class Case(Row, kw_only=True):
    """A correction, kept as a test of its rule."""

    id: int = 0
    rule: str
    space: str
    person: str
    place: Chat
    request: str
    rejected: str
    complaint: str
    events: tuple[int, ...]
    runs: int = 0
    passed_without: int = 0
    passed_with: int = 0
    tested: str = ""  # The rule's wording and checks when it was last replayed.


class Reminder(Row, kw_only=True):
    id: str
    person: str
    space: str
    place: Chat
    text: str
    due: float | None  # None once a single reminder has gone out; it can still be snoozed.
    cron: str = ""
    zone: str
    task: bool = False  # A request to answer, and not words to repeat.
    events: tuple[int, ...] = ()


class Source(Row, kw_only=True):
    id: int = 0
    space: str
    person: str
    address: str
    kind: str = ""
    title: str = ""
    cursor: dict[str, str] = field(default_factory=dict)
    polled: float = 0
    fault: str = ""
