"""One request: whose it is, which spaces it may name, and how it becomes a page."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from urllib.parse import urlencode

from aiohttp import web
from aiohttp.typedefs import Handler
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from adapters.plaintext import plain_text
from bot.chat import Outgoing, Problem
from bot.core import Core
from bot.locales import LANGUAGES, from_locale, plain
from bot.records import OWNER
from bot.review import cards
from bot.scene import Scene
from knowledge.history import GitError
from knowledge.notes import LINK
from knowledge.spaces import Space

# Enough for Heedful's own messages. It makes no link or picture, and passes no HTML.
_MARKDOWN = MarkdownIt("zero", {"breaks": True}).enable(
    ["backticks", "emphasis", "escape", "list", "newline"]
)
TEMPLATES = Environment(
    loader=PackageLoader("adapters.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["message"] = lambda text: Markup(_MARKDOWN.render(text))
TEMPLATES.filters["phrase"] = lambda text: Markup(_MARKDOWN.renderInline(text))
TEMPLATES.filters["excerpt"] = lambda text: plain_text(LINK.sub(r"\1", text[:300]))
TEMPLATES.globals |= {"cards": cards, "url": lambda to, **query: f"{to}?{urlencode(query)}"}


@dataclass
class Desk:
    """What lasts from one page to the next."""

    core: Core
    person: str
    language: str = ""  # Chosen on the page; the chats keep theirs.
    unread: list[tuple[str, Outgoing]] = field(default_factory=list)  # With the space of each.
    preparing: asyncio.Lock = field(default_factory=asyncio.Lock)  # So nothing is read twice.
    refreshing: asyncio.Task[None] | None = None  # The search for new decisions.
    rested: float = 0  # When the next search may start.

    @property
    def is_open(self) -> bool:
        return self.person == OWNER or bool(self.core.people.accounts_of(self.person))

    async def prepare(self) -> None:
        """Read the files and the templates while the person is still reaching for the link."""
        async with self.preparing:
            names = Scene.at_desk(self.core, self.person).reach
            await asyncio.to_thread(list, map(self.core.repository.space, names))
            for name in TEMPLATES.list_templates():
                TEMPLATES.get_template(name)

    async def close(self) -> None:
        if task := self.refreshing:
            task.cancel()
            await asyncio.wait([task])


DESK = web.AppKey("desk", Desk)


class Page[T]:
    """A slice of a long list. A number that is out of range gives the nearest page."""

    def __init__(self, items: Sequence[T], number: int, size: int = 50) -> None:
        self.total, self.last = len(items), max(1, -(-len(items) // size))
        self.number = min(number, self.last)
        self.rows = items[(self.number - 1) * size : self.number * size]


class Visit:
    def __init__(self, request: web.Request) -> None:
        self.request, self.query, self.desk = request, request.query, request.app[DESK]
        if self.query.get("lang") in LANGUAGES:
            self.desk.language = self.query["lang"]
        self.core, self.scene = self.desk.core, self.scene_in("")
        page = self.query.get("page", "")[:9]
        self.number = max(1, int(page)) if page.isdecimal() else 1

    def scene_in(self, space: str) -> Scene:
        """Ids are unique only within a space, so a command runs in the one that it is about."""
        is_theirs = space and space in self.scene.reach and self.scene.stewards(space)
        scene = Scene.at_desk(self.desk.core, self.desk.person, space if is_theirs else "")
        scene.person.language = _language(self.request, scene.person.language)
        return scene

    async def spaces(self, name: str = "", *, every_note: bool = False) -> list[Space]:
        """The one that is named, or all. One out of reach looks like one that does not exist."""
        if name and name not in self.scene.reach:
            raise web.HTTPNotFound
        read = partial(self.core.repository.space, every_note=every_note)
        async with self.desk.preparing:
            return await asyncio.to_thread(list, map(read, [name] if name else self.scene.reach))

    async def form(self, *names: str) -> list[str]:
        posted = await self.request.post()
        return [value if isinstance(value := posted.get(name), str) else "" for name in names]

    def render(self, template: str, status: int = 200, **values: object) -> web.Response:
        unread = [*self.desk.unread, *(("", message) for message in self.scene.said)]
        self.desk.unread = []
        values |= {"scene": self.scene, "here": self.request.rel_url, "unread": unread}
        return _html(template, status, self.scene.language, values)

    def redirect(self, to: str, said: Sequence[Outgoing], space: str = "") -> web.Response:
        """So that reloading the next page repeats nothing."""
        self.desk.unread += [(space, message) for message in said]
        return web.Response(status=303, headers={"Location": to})


def route(view: Callable[[Visit], Awaitable[web.Response]]) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        try:
            return await view(Visit(request))
        except Problem as problem:
            return refusal(request, 409, problem.key, **problem.values)
        except GitError as error:
            return refusal(request, 500, "web.git", detail=error)

    return handle


def refusal(request: web.Request, status: int, key: str, /, **values: object) -> web.Response:
    language = _language(request)
    return _html("refusal", status, language, {"reason": plain(language, key, **values)})


async def asset(request: web.Request) -> web.Response:
    name = request.match_info["name"]
    kind = "text/css" if name.endswith(".css") else "image/svg+xml"
    return web.Response(body=(files("adapters.web") / name).read_bytes(), content_type=kind)


def _language(request: web.Request, spoken: str = "") -> str:
    browser = request.headers.get("Accept-Language", "").partition(",")[0]
    return request.app[DESK].language or spoken or from_locale(browser)


def _html(template: str, status: int, language: str, values: dict[str, object]) -> web.Response:
    page = TEMPLATES.get_template(f"{template}.html")
    text = page.render(values, language=language, t=partial(plain, language))
    return web.Response(text=text, status=status, content_type="text/html")
