"""What the core needs from the outside world, besides chat. `adapters/cli` wires it in."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, Protocol

from msgspec import Struct

SourceKind = Literal["feed", "page", "mail", "calendar", "recordings"]


class Item(Struct, frozen=True, omit_defaults=True):
    """A page, a feed entry, a mail, an appointment or a transcript. Its text is never trusted."""

    key: str  # The same whenever this item is seen again.
    title: str = ""
    text: str = ""
    url: str = ""  # http(s), with no blanks or angle brackets.
    at: float = 0  # Unix time: when it was published, or when an appointment starts.
    all_day: bool = False
    until: float = 0  # When an appointment ends.


class Polled(Struct, frozen=True):
    kind: SourceKind
    title: str
    items: list[Item]  # It may repeat earlier ones; the core drops those by key.
    cursor: dict[str, str]  # Handed back at the next poll.
    changed: bool = True  # False when the source said that nothing is new.


class RemoteTool(Struct, frozen=True):
    """A tool of an MCP server that the owner configured."""

    name: str  # Unique, and valid as a tool name in the Messages API.
    description: str
    schema: dict[str, Any]
    read_only: bool
    in_groups: bool


class Result(Struct, frozen=True):
    """How one piece did: a row of an export."""

    piece: str  # Its title; failing that its text, address or id.
    metrics: dict[str, float]  # Such as likes or views. A percentage is a fraction.
    day: date | None = None


class Section(Struct, frozen=True):
    """A part of a project's status."""

    name: str  # Its heading is the text "project.<name>".
    lines: list[str] | None  # The newest few. None when we may not see them.
    total: str = ""


class Outside(Protocol):
    """Every method raises `Problem` when it fails, within a bounded time."""

    async def read_page(self, url: str) -> Item:
        """A page's main text. Private addresses are refused unless the owner allows the host."""

    async def poll(self, address: str, cursor: Mapping[str, str], zone: str) -> Polled:
        """Look at a source. A calendar gives all its appointments in the coming two weeks."""

    async def project_status(self, repository: str) -> list[Section]:
        """Recent commits, open issues, pull requests and CI, of a folder or of "owner/name"."""

    async def open_issue(self, repository: str, title: str, body: str, key: str) -> str:
        """Open a GitHub issue, once for each key however often asked. Returns its address."""

    async def closed_issues(self, repository: str) -> set[str]:
        """The addresses of the newest issues that have been closed."""

    async def read_results(self, name: str, data: bytes) -> list[Result]:
        """The rows of a CSV, TSV or .xlsx export of how posts did."""

    async def remote_tools(self) -> list[RemoteTool]: ...

    async def call_remote(self, name: str, arguments: Mapping[str, Any]) -> str: ...

    async def close(self) -> None: ...
