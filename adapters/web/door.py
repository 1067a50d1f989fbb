"""Who gets in: the browser that opened the login link, and no other site that it has open."""

import secrets

from aiohttp import web
from aiohttp.typedefs import Handler

from adapters.web.visit import DESK, refusal

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With "no-referrer", a form's Origin would be "null".
    "X-Content-Type-Options": "nosniff",
}


class Door:
    def __init__(self, port: int) -> None:
        self._key, self._session = secrets.token_urlsafe(), secrets.token_urlsafe()
        self._hosts = {f"{LOOPBACK}:{port}", f"localhost:{port}"}
        self._cookie = f"heedful-{port}"  # Browsers keep one jar for all of a host's ports.
        self.link = f"http://{LOOPBACK}:{port}/login?key={self._key}"

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.headers.get("Host") not in self._hosts or not _is_from_here(request):
            return refusal(request, 403, "web.foreign")
        is_public = request.path == "/login" or request.path.startswith("/static/")
        if not (is_public or self._is_logged_in(request)):
            return refusal(request, 401, "web.locked")
        try:
            return await handler(request)
        except web.HTTPNotFound:
            return refusal(request, 404, "web.missing")
        except web.HTTPRequestEntityTooLarge:
            return refusal(request, 413, "web.too_large")

    async def login(self, request: web.Request) -> web.Response:
        response = web.Response(status=303, headers={"Location": "/"})
        if _matches(request.query.get("key", ""), self._key):
            self._key = secrets.token_urlsafe()  # Nobody is told this one.
            response.set_cookie(self._cookie, self._session, httponly=True, samesite="Strict")
        return response

    def _is_logged_in(self, request: web.Request) -> bool:
        session = request.cookies.get(self._cookie, "")
        return _matches(session, self._session) and request.app[DESK].is_open


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


def _is_from_here(request: web.Request) -> bool:
    """A browser names the origin of every form that it posts, but not of a plain visit."""
    here = f"http://{request.host}"
    return request.headers.get("Origin", here if request.method in ("GET", "HEAD") else "") == here


def _matches(given: str, secret: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, secret)
