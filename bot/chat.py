"""What passes between the core and a platform. An adapter translates; it decides nothing."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Literal, Protocol

from msgspec import Struct

FETCH = "fetch"  # Tap data that asks only for whatever is being held for this chat.
LONG_DRAFT = 3500  # Characters. A longer draft goes as a file where the platform has files.


class Chat(Struct, frozen=True, omit_defaults=True):
    """One conversation. In a direct chat, a person's user id must work as `id` for sending."""

    platform: str
    id: str
    direct: bool = True
    thread: str = ""  # A Slack thread or a Telegram topic.
    title: str = ""

    @property
    def key(self) -> str:
        return f"{self.platform}:{self.id}:{self.thread}"


class Attachment(Struct, frozen=True, omit_defaults=True):
    ref: str  # What `Platform.download` needs. It is stored, so never a token.
    name: str = ""
    media_type: str = ""
    size: int = 0  # Bytes; 0 when unknown.
    voice: bool = False  # Spoken by the sender, so that its transcript is their own words.


class Incoming(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Something that a person did. What other bots do never gets this far.

    | kind     | text                                    | message_id                 |
    |----------|-----------------------------------------|----------------------------|
    | message  | the words, less any mention of Heedful  | its own                    |
    | tap      | `Button.data`, untrusted                | the button's, where known  |
    | reaction | "👍" or "👎"                            | the one reacted to         |
    | edit     | the new words                           | the one edited             |
    | unsend   |                                         | the one withdrawn          |
    | moved    | the chat's new id                       |                            |
    | left     | nothing: the sender is out of the group |                            |
    """

    key: str  # The same on every redelivery, and never used again on this platform.
    chat: Chat
    sender: str  # The platform's user id; empty when it does not say.
    at: float  # When it was sent, in Unix time.
    kind: Literal["message", "tap", "reaction", "edit", "unsend", "moved", "left"] = "message"
    text: str = ""  # A command always arrives as "/name arguments".
    message_id: str = ""
    sender_name: str = ""
    locale: str = ""  # The platform's hint, such as "zh-TW".
    # Who a group message is for. "thread" names nobody, in a thread that Heedful may have joined.
    to: Literal["me", "other", "thread", "room"] = "me"
    quoted_id: str = ""
    quoted_text: str = ""  # The core looks the id up when the platform gives no text.
    forwarded: bool = False
    attachments: tuple[Attachment, ...] = ()
    fragment: bool = False  # An album item or a paste near the limit: more is likely to follow.
    joined: bool = False  # Set by the core: the text came in several messages.
    typed: str = ""  # With a tap: what was entered in the form that the button opened.
    ticket: dict[str, str] = {}  # The adapter's own, such as a reply token.

    @property
    def account(self) -> str:
        return f"{self.chat.platform}:{self.sender}"


class Button(Struct, frozen=True, omit_defaults=True):
    label: str  # Plain text, 20 characters at most.
    data: str  # ASCII, 64 bytes at most.
    form: str = ""  # Text to edit. A platform with forms opens one and sends `Incoming.typed`.


class Outgoing(Struct, frozen=True, omit_defaults=True):
    """One message from Heedful. Its text is Markdown, except in a draft.

    | role   | is                                                                        |
    |--------|---------------------------------------------------------------------------|
    | reply  | the model's conversation; the first of a batch completes a streamed one   |
    | draft  | text to paste: shown verbatim, or as code when it is one fenced block     |
    | notice | Heedful's own words, receipts included; its buttons must stay usable      |
    | prompt | a question whose buttons matter only until the next message               |
    | item   | an entry of a list, such as the digest; neighbours may share a carousel   |
    """

    text: str
    role: Literal["reply", "draft", "notice", "prompt", "item"] = "notice"
    buttons: tuple[Button, ...] = ()  # Eight at most.
    replaces: str = ""  # A message id to update in place; sent as new where that cannot be done.
    sent_parts: int = 0  # Leading parts of a split message that an earlier attempt delivered.
    secret: bool = False  # It holds a code, so the log keeps it only until it is sent.


class Delivery(Struct, frozen=True):
    """Everything that is ready for one chat, in order."""

    chat: Chat
    messages: Sequence[Outgoing]
    key: str  # A UUID that is the same when the same batch is tried again.
    language: str
    cause: Incoming | None = None  # The newest event being answered; None when unprompted.
    urgent: bool = False  # A reminder, which may use a quota's reserve.


class Outcome(Struct, frozen=True):
    """What became of one message.

    | status    | means                                  | the core then                         |
    |-----------|----------------------------------------|---------------------------------------|
    | sent      | accepted                               |                                       |
    | uncertain | no answer came; it may have arrived    | does not repeat it                    |
    | held      | definitely not sent, but it can be     | tries after `retry_in`, or with the   |
    |           |                                        | chat's next event when that is None   |
    | refused   | never will be, as when it was blocked  | logs `why`                            |
    """

    status: Literal["sent", "uncertain", "held", "refused"]
    message_ids: tuple[str, ...] = ()  # One for each part that this attempt delivered.
    sent_parts: int = 0  # When held: the leading parts that need no repeat, earlier ones included.
    retry_in: float | None = None
    why: str = ""


class Problem(Exception):
    """Something went wrong that a person should hear of. `key` names a text in the locales."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(key, values)
        self.key, self.values = key, values


# Takes the whole reply so far, as Markdown. It returns at once; the adapter sets the pace.
type Preview = Callable[[str], None]


class Host(Protocol):
    """The core, as an adapter sees it."""

    def receive(self, *events: Incoming) -> None:
        """Store events durably, or log and raise `sqlite3.Error`. Acknowledge them only after."""

    def language(self, platform: str, sender: str) -> str: ...

    def menu(self, language: str) -> list[tuple[str, str]]:
        """Each command's name, without the slash, and its one-line description."""

    async def overview(self, platform: str, sender: str) -> list[Outgoing]:
        """A person's rules and pending decisions, for a home tab."""

    async def settled(self, chat: Chat) -> None:
        """Wait until the chat's stored events have been handled."""


class Platform(Protocol):
    name: str
    last_contact: float | None  # When the service last answered, in Unix time.

    async def run(self, host: Host) -> None:
        """Receive until cancelled, riding out outages. Raise `Problem` if it can never work."""

    async def close(self) -> None:
        """Release connections. Sending must keep working between `run` ending and this."""

    def working(self, cause: Incoming, language: str) -> AbstractAsyncContextManager[Preview]:
        """Show that an answer is coming. It never raises and never delays that answer."""

    async def deliver(self, delivery: Delivery) -> list[Outcome]:
        """One outcome for each message. After one that is held, the rest are held too."""

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        """Raise Problem("file.too_large", megabytes=…) or Problem("file.unavailable")."""

    async def thread_opening(self, chat: Chat) -> str:
        """The text of the message that a thread hangs from; empty when there is none."""


class Reading(Struct, frozen=True):
    """What a file holds: text, or a picture or PDF in a form that the model accepts."""

    text: str = ""
    media_type: str = ""
    data: bytes = b""


# Raises `Problem` for a file that it cannot read.
type Reader = Callable[[Attachment, bytes], Awaitable[Reading]]
