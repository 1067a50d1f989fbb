"""Uses the dashboard as a browser does: it follows the links and submits the forms on a page."""

from contextlib import asynccontextmanager

from aiohttp import ClientSession, CookieJar
from selectolax.lexbor import LexborHTMLParser
from yarl import URL

from adapters.cli import wiring
from adapters.web import dashboard


class Shown:
    def __init__(self, response, html):
        self.status, self.headers, self.url = response.status, response.headers, response.url
        self.html, self.tree = html, LexborHTMLParser(html)

    def __contains__(self, words):
        return words in " ".join(self.tree.body.text().split())

    def __repr__(self):
        return " ".join(self.tree.body.text().split())

    def texts(self, selector):
        return [" ".join(node.text().split()) for node in self.tree.css(selector)]

    def link(self, label):
        return next(a.attributes["href"] for a in self.tree.css("a") if label in a.text())


class Client:
    def __init__(self, session, link):
        self.session, self.link, self.origin = session, link, URL(link).origin()

    async def request(self, method, to, **how):
        async with self.session.request(method, self.origin.join(URL(to)), **how) as response:
            return Shown(response, await response.text())

    async def get(self, to, **query):
        return await self.request("GET", to, params=query)

    async def post(self, to, fields, page=None):
        headers = {"Origin": str(self.origin), "Referer": str(page.url if page else "")}
        return await self.request("POST", to, data=fields, headers=headers)

    async def presses(self, page, label, typing=None):
        """A button, or the Save button of the field that it opens."""
        pressed = next(n for n in page.tree.css("button, summary") if n.text() == label)
        while not (form := pressed.css_first("form[method=post]")):
            pressed = pressed.parent
        fields = {n.attributes["name"]: n.attributes["value"] or "" for n in form.css("input")}
        for area in form.css("textarea"):
            text = area.text() if typing is None else typing
            fields[area.attributes["name"]] = text.replace("\n", "\r\n")
        return await self.post(form.attributes["action"], fields, page)

    async def crawl(self):
        """Every page that links lead to, in the present language."""
        pages, waiting = {}, ["/"]
        while waiting:
            if (to := waiting.pop()) not in pages:
                pages[to] = page = await self.get(to)
                links = page.tree.css("main a, .tabs a")
                waiting += [link.attributes["href"] for link in links]
        return pages


@asynccontextmanager
async def opened(settings, person=""):
    """With a core of its own and no model, as `heedful web` has beside `heedful serve`."""
    async with (
        wiring.opened(settings) as core,
        dashboard(core, 0, person) as link,
        ClientSession(cookie_jar=CookieJar(unsafe=True)) as session,
    ):
        yield Client(session, link)


@asynccontextmanager
async def logged_in(settings, person=""):
    async with opened(settings, person) as client:
        assert (await client.get(client.link)).status == 200
        yield client
