"""GitHub's REST API on loopback: one private repository, acme/site."""

from time import time

from aiohttp import web
from aiohttp.test_utils import TestServer

TOKEN = "ghp_standin"
WHEN = "2027-01-04T09:00:00Z"


def refusal(status, message, headers=None):
    return web.json_response({"message": message}, status=status, headers=headers)


class GitHub:
    def __init__(self):
        self.commits, self.issues, self.runs = [], [], []  # Newest first.
        self.requests, self.remaining, self.retry_after = [], 5000, 0
        self.actions_allowed, self.lose_next_answer = True, False

    async def __aenter__(self):
        app = web.Application(middlewares=[self._gate])
        app.router.add_get("/repos/acme/site/commits", self._commits)
        app.router.add_get("/repos/acme/site/actions/runs", self._runs)
        app.router.add_get("/repos/acme/site/issues", self._issues)
        app.router.add_post("/repos/acme/site/issues", self._create)
        self._server = TestServer(app)
        await self._server.start_server()
        self.url = str(self._server.make_url(""))
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    def env(self):
        return {"GITHUB_API_URL": self.url, "GITHUB_TOKEN": TOKEN}

    def commit(self, message):
        commit = {"message": message, "author": {"name": "Sam", "date": WHEN}}
        self.commits.insert(0, {"sha": f"{len(self.commits) + 1:x}" * 40, "commit": commit})

    def issue(self, title, body=None, *, pull=False):
        number = len(self.issues) + 1
        issue = {"number": number, "title": title, "body": body, "state": "open"}
        issue |= {"updated_at": WHEN, "html_url": f"https://github.com/acme/site/issues/{number}"}
        self.issues.insert(0, issue | ({"pull_request": {}} if pull else {}))
        return self.issues[0]

    def run(self, name, conclusion):
        status = "completed" if conclusion else "in_progress"
        run = {"name": name, "head_branch": "main", "status": status, "conclusion": conclusion}
        self.runs.insert(0, run | {"created_at": WHEN})

    @web.middleware
    async def _gate(self, request, handler):
        self.requests.append(f"{request.method} {request.path_qs}")
        if "Authorization" not in request.headers:
            return refusal(404, "Not Found")
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return refusal(401, "Bad credentials")
        if self.retry_after:
            return refusal(403, "Secondary rate limit", {"Retry-After": str(self.retry_after)})
        response = await handler(request) if self.remaining else refusal(403, "Rate limit")
        self.remaining = max(0, self.remaining - 1)
        response.headers["X-RateLimit-Remaining"] = str(self.remaining)
        response.headers["X-RateLimit-Reset"] = str(int(time()) + 600)
        return response

    async def _commits(self, request):
        return self._page(request, self.commits) if self.commits else refusal(409, "Empty")

    async def _runs(self, request):
        if not self.actions_allowed:
            return refusal(403, "Resource not accessible by personal access token")
        return web.json_response({"total_count": len(self.runs), "workflow_runs": self.runs})

    async def _issues(self, request):
        state = request.query.get("state", "open")
        return self._page(request, [one for one in self.issues if state in ("all", one["state"])])

    async def _create(self, request):
        new = await request.json()
        if not 0 < len(new.get("title", "")) <= 256 or len(new.get("body", "")) > 65536:
            return refusal(422, "Validation Failed")
        issue = self.issue(new["title"], new.get("body"))
        if self.lose_next_answer:
            self.lose_next_answer = False
            return refusal(502, "Server Error")
        return web.json_response(issue, status=201)

    def _page(self, request, things):
        size = min(100, int(request.query.get("per_page", 30)))
        page = int(request.query.get("page", 1))
        link = {"Link": f'<{request.url.update_query(page=page + 1)}>; rel="next"'}
        headers = link if len(things) > page * size else {}
        return web.json_response(things[(page - 1) * size : page * size], headers=headers)
