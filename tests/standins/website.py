"""A web server on loopback, which answers conditional requests as static servers do."""

from hashlib import sha256

from aiohttp import web
from aiohttp.test_utils import TestServer


class Website:
    def __init__(self):
        self.handlers, self.statuses = {}, []

    async def __aenter__(self):
        app = web.Application()
        app.router.add_get("/{path:.*}", self._answer)
        self._server = TestServer(app)
        await self._server.start_server()
        self.port = self._server.port
        self.host = f"127.0.0.1:{self.port}"  # For HEEDFUL_PRIVATE_HOSTS.
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    def handle(self, path, handler):
        self.handlers[path] = handler
        return f"http://{self.host}{path}"

    def put(self, path, body, kind="text/html", *, status=200, etag=True, headers=()):
        """Serve a body at a path, and return its address."""
        body = body.encode() if isinstance(body, str) else body
        tag = f'"{sha256(body).hexdigest()}"'
        headers = {"Content-Type": kind, **({"ETag": tag} if etag else {}), **dict(headers)}

        async def serve(request):
            if request.headers.get("If-None-Match") == tag:
                return web.Response(status=304)
            return web.Response(body=body, status=status, headers=headers)

        return self.handle(path, serve)

    async def _answer(self, request):
        handler = self.handlers.get(request.path)
        response = await handler(request) if handler else web.Response(status=404)
        self.statuses.append(response.status)
        return response
