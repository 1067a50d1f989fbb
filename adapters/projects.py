"""Live look-ups in a project: a git folder, or a GitHub repository."""

import asyncio
import os
import re
import subprocess
from math import ceil
from pathlib import Path
from time import time
from typing import Any
from urllib.parse import quote

import aiohttp

from bot.chat import Problem
from bot.outside import Section

SHOWN, PAGES, SECONDS = 10, 5, 15
_NAME = re.compile(
    r"(?:(?:https?://)?(?:www\.)?github\.com/|git@github\.com:)([\w-]+/[\w.-]+?)(?:\.git)?([/?#].*)?"
    r"|([\w-]+/[\w.-]+)",
    re.ASCII,
)


async def local_status(folder: Path) -> list[Section]:
    """No `git status` or `git diff`: they would run the filters that the repository names."""
    shape = "%(HEAD) %(refname:short) %(committerdate:short) %(upstream:track)"
    recent = ("--sort=-committerdate", f"--count={SHOWN}", f"--format={shape}", "refs/heads")
    branches = await asyncio.to_thread(_git, folder, "for-each-ref", *recent)
    log = ("log", f"-{SHOWN}", "--no-show-signature", "--format=%h %cs %an: %s", "--ignore-missing")
    commits = await asyncio.to_thread(_git, folder, *log, "HEAD", "--")
    return [Section("branches", branches), Section("commits", commits)]


def _git(folder: Path, *arguments: str) -> list[str]:
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *arguments]
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "SYSTEMROOT") if name in os.environ}
    offline = kept | {"GIT_ALLOW_PROTOCOL": "none"}  # A partial clone would fetch what it lacks.
    try:
        run = subprocess.run(command, env=offline, capture_output=True, check=True, timeout=SECONDS)
    except OSError, ValueError, subprocess.SubprocessError:
        raise Problem("outside.no_project", name=folder) from None
    return run.stdout.decode(errors="replace").splitlines()


class GitHub:
    def __init__(self, api: str, token: str) -> None:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        self._http = aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(SECONDS))
        self._api, self._may_write = api.rstrip("/"), bool(token)
        self._resume_at = 0.0  # Asking on while limited gets a token banned.
        self._opening = asyncio.Lock()

    async def status(self, repository: str) -> list[Section]:
        name = _name(repository)
        commits, _ = await self._ask(name, f"commits?per_page={SHOWN}", empty_on=(409,))
        # A token may be allowed the code and not its workflows.
        runs, _ = await self._ask(name, "actions/runs?per_page=5", empty_on=(403, 404))
        everything, more = await self._issues(name, "open")
        sections = [Section("commits", [_commit(commit) for commit in commits])]
        for kind, pulls in (("issues", False), ("pulls", True)):
            found = [_issue(one) for one in everything if ("pull_request" in one) == pulls]
            sections.append(Section(kind, found[:SHOWN], f"{len(found)}{'+' * more}"))
        return [*sections, Section("ci", list(map(_run, runs["workflow_runs"])) if runs else None)]

    async def open_issue(self, repository: str, title: str, body: str, key: str) -> str:
        name, marker = _name(repository), f"<!-- heedful:{quote(key, safe='')} -->"
        if not self._may_write:
            raise Problem("outside.github_token", name=name)
        async with self._opening:
            issues, _ = await self._issues(name, "all")  # Search would lag behind a new issue.
            made = next((one for one in reversed(issues) if marker in (one["body"] or "")), None)
            if not made:
                new = {"title": title, "body": f"{body}\n\n{marker}"}
                made, _ = await self._ask(name, "issues", new)
        return str(made["html_url"])

    async def closed_issues(self, repository: str) -> set[str]:
        issues, _ = await self._issues(_name(repository), "closed")
        return {issue["html_url"] for issue in issues}

    async def close(self) -> None:
        await self._http.close()

    async def _issues(self, name: str, state: str) -> tuple[list[Any], bool]:
        """The newest issues and pull requests, and whether there are more."""
        found = []
        for page in range(1, PAGES + 1):
            batch, more = await self._ask(name, f"issues?state={state}&per_page=100&page={page}")
            found += batch
            if not more:
                break
        return found, more

    async def _ask(
        self, name: str, path: str, new: object = None, empty_on: tuple[int, ...] = ()
    ) -> tuple[Any, bool]:
        self._mind_the_limit()
        method, url = "POST" if new else "GET", f"{self._api}/repos/{name}/{path}"
        try:
            async with self._http.request(method, url, json=new) as response:
                self._resume_at = _resume_at(response)
                if response.ok:
                    return await response.json(), "next" in response.links
        except aiohttp.ClientError, TimeoutError, ValueError:
            raise Problem("outside.unreachable", host="GitHub") from None
        self._mind_the_limit()
        if response.status in empty_on:
            return [], False
        if response.status in (401, 403, 404):
            raise Problem("outside.github_token", name=name)
        raise Problem("outside.status", host="GitHub", status=response.status)

    def _mind_the_limit(self) -> None:
        if (wait := self._resume_at - time()) > 0:
            raise Problem("outside.github_limit", minutes=ceil(wait / 60))


def _resume_at(response: aiohttp.ClientResponse) -> float:
    if response.headers.get("X-RateLimit-Remaining") == "0":
        return float(response.headers.get("X-RateLimit-Reset", 0))
    return time() + float(response.headers.get("Retry-After", 60 * (response.status == 429)))


def _name(repository: str) -> str:
    match = _NAME.fullmatch(repository.strip())
    if not match or (name := match[1] or match[3]).endswith(("/.", "/..")):
        raise Problem("outside.no_project", name=repository)
    return name


def _commit(one: Any) -> str:
    author, subject = one["commit"]["author"] or {}, one["commit"]["message"].partition("\n")[0]
    return f"{one['sha'][:7]} {author.get('date', '')[:10]} {author.get('name', '')}: {subject}"


def _issue(one: Any) -> str:
    return f"#{one['number']} {one['updated_at'][:10]} {one['title']}"


def _run(one: Any) -> str:
    state = one["conclusion"] or one["status"]
    return f"{one['created_at'][:10]} {one['name']} on {one['head_branch']}: {state}"
