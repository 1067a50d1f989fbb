"""Fetching from the public web, and from nowhere else unless the owner allows the host."""

import asyncio
import re
import socket
from collections.abc import Iterable, Mapping
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import aiohttp
from msgspec import Struct
from yarl import URL

from adapters.downloads import read_body
from adapters.sources.markup import main_text
from adapters.sources.worker import isolated
from bot.chat import Attachment, Problem, Reader
from bot.outside import Item

MEGABYTES, SECONDS, REDIRECTS, CHARACTERS = 10, 20, 5, 200_000
_REFUSED = 9000  # An errno of our own: it is all that survives when several addresses fail.
_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")


class Fetched(Struct, frozen=True):
    url: str
    media_type: str
    charset: str | None
    body: bytes
    conditions: dict[str, str]  # The headers that ask for it again only if it has changed.
    unchanged: bool


class Web:
    def __init__(self, private_hosts: Iterable[str], reader: Reader) -> None:
        self._allowed, self._reader = {host.lower() for host in private_hosts}, reader
        self._public = _session(aiohttp.TCPConnector(socket_factory=_public_socket))
        self._private = _session(aiohttp.TCPConnector())

    async def fetch(self, address: str, conditions: Mapping[str, str]) -> Fetched:
        url = _web_address(address)
        try:
            async with asyncio.timeout(SECONDS):
                return await self._follow(url, conditions)
        except TimeoutError:
            raise Problem("outside.slow", host=url.host) from None
        except (aiohttp.ClientError, ValueError) as error:
            if getattr(error, "errno", None) == _REFUSED:
                raise Problem("outside.private", host=getattr(error, "host", url.host)) from None
            raise Problem("outside.unreachable", host=url.host) from None

    async def read(self, page: Fetched) -> Item:
        if page.body.startswith(b"%PDF"):
            file = Attachment(page.url, "page.pdf", "application/pdf", len(page.body))
            title, text = URL(page.url).name, (await self._reader(file, page.body)).text
        else:
            title, text = await isolated(_words, page)
        if not text.strip():
            raise Problem("outside.no_text")
        return Item(page.url, title[:300], text[:CHARACTERS], page.url)

    async def close(self) -> None:
        await self._public.close()
        await self._private.close()

    async def _follow(self, url: URL, conditions: Mapping[str, str]) -> Fetched:
        for _ in range(REDIRECTS + 1):
            allowed = self._allowed & {url.host, f"{url.host}:{url.port}"}
            session = self._private if allowed else self._public
            async with session.get(url, headers=conditions, allow_redirects=False) as response:
                if response.status not in (301, 302, 303, 307, 308):
                    return await _receive(response)
                url = _web_address(str(url.join(URL(response.headers.get("Location", "")))))
        raise Problem("outside.redirects", host=url.host)


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):  # Some IPv6 addresses only wrap an IPv4 one.
        wrapped = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        return is_public(str(wrapped)) if wrapped else ip.is_global and ip in _UNICAST
    return ip.is_global and not ip.is_multicast


def _public_socket(target: aiohttp.AddrInfoType) -> socket.socket:
    """The check comes after DNS, on the very address that is about to be dialled."""
    family, kind, protocol, _, address = target
    if not is_public(str(address[0])):
        raise OSError(_REFUSED, "not a public address")
    return socket.socket(family, kind, protocol)


def _session(connector: aiohttp.TCPConnector) -> aiohttp.ClientSession:
    headers, jar = {"User-Agent": "Mozilla/5.0 (compatible; Heedful)"}, aiohttp.DummyCookieJar()
    return aiohttp.ClientSession(connector=connector, headers=headers, cookie_jar=jar)


def _web_address(address: str) -> URL:
    with suppress(ValueError):
        if (url := URL(address)).scheme in ("http", "https") and url.host:
            return url
    raise Problem("outside.address")


async def _receive(response: aiohttp.ClientResponse) -> Fetched:
    if response.status >= 400:
        raise Problem("outside.status", host=response.url.host, status=response.status)
    body = await read_body(response, MEGABYTES << 20)
    names = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
    given = {ask: response.headers.get(name, "") for ask, name in names.items()}
    conditions = {ask: value for ask, value in given.items() if value and value.isascii()}
    url, kind, unchanged = str(response.url), response.content_type, response.status == 304
    return Fetched(url, kind, response.charset, body, conditions, unchanged)


def _words(page: Fetched) -> tuple[str, str]:
    text = page.body.decode(page.charset or "utf-8", "replace").removeprefix("\ufeff")
    if "html" in page.media_type:
        return main_text(text if page.charset else page.body)
    return "", text if re.search("^text/|json$|xml$", page.media_type) else ""
