"""A home that is served by a real child process, and people who keep it busy."""

import asyncio
import os
import re
import signal
import sqlite3
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import aiohttp

from knowledge.repository import Repository
from tests.home import Home, until
from tests.standins.line import free_port

ROOT = Path(__file__).parents[2]
APPS = ["telegram", "slack", "line"]


class Served(Home):
    def __init__(self, folder, platforms=APPS, **env):
        super().__init__(folder / "home", platforms, None, **env)
        self.log, self.pid, self._nursery = folder / "serve.log", None, None
        self.port = self.stages["line"].port if "line" in platforms else free_port()
        self.extra = {"HEEDFUL_PORT": str(self.port), "HEEDFUL_DAILY_BUDGET": "1000"} | env

    async def __aexit__(self, *error):
        await self.stop()
        self._nursery.stdin.close()
        await self._nursery.wait()
        await self._stack.aclose()

    async def python(self, *arguments, **streams):
        env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"} | self.env()
        return await asyncio.create_subprocess_exec(
            sys.executable, *arguments, env=env, cwd=ROOT, **streams
        )

    async def start(self):
        pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
        self._nursery = self._nursery or await self.python(
            "-m", "tests.faults.nursery", self.log, *self.stages, **pipes
        )
        self._nursery.stdin.write(b"\n")
        self.pid = int(await self._nursery.stdout.readline())

    async def stop(self, number=signal.SIGKILL, *, with_children=False):
        """Returns the exit status."""
        if self.pid:
            with suppress(ProcessLookupError):  # It has not made its group yet, or has ended.
                if with_children:
                    os.killpg(self.pid, number)
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)
            return await self.ended()
        return None

    async def ended(self):
        status, self.pid = int(await self._nursery.stdout.readline()), None
        return status

    @property
    def output(self):
        return self.log.read_text(encoding="utf-8") if self.log.exists() else ""

    async def health(self, wanted):
        """Wait until /healthz says of each platform whether it is well."""
        async with asyncio.timeout(60), aiohttp.ClientSession() as session:
            while True:
                with suppress(aiohttp.ClientError):
                    async with session.get(f"http://127.0.0.1:{self.port}/healthz") as response:
                        report = (await response.json())["platforms"]
                    if {name: state["ok"] for name, state in report.items()} == wanted:
                        return response.status
                await asyncio.sleep(0.05)

    def assert_sound(self):
        self.git("fsck", "--strict")
        assert not self.git("status", "--porcelain")
        assert not list(self.path.glob("knowledge/.git/**/*.lock"))
        changes = Counter(re.findall(r"Change-Id: (\S+)", self.git("log")))
        assert set(changes.values()) <= {1}
        assert "Edited by hand" not in self.git("log", "--format=%an")
        with closing(sqlite3.connect(self.path / "state.db")) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert not db.execute("SELECT id FROM changes WHERE state = 'pending'").fetchall()
            open_events = "SELECT id FROM events WHERE state IN ('pending', 'waiting')"
            assert not db.execute(open_events).fetchall()
        assert "Traceback" not in self.output, self.output


class Crowd:
    """Two people on each platform. Each message has a word of its own, which its answer repeats."""

    KINDS = ("What is {}?", "What is {}?", "/remember {}", 'Never say "{}" again')

    def __init__(self, home, random, kinds=KINDS):
        self._kinds = kinds
        self.home, self.random, self.sent, self._talking = home, random, [], True
        home.model.habits["reply"] = lambda r: re.findall(r"What is (\w+)|$", r.last)[0] or "Fine."
        home.stages["line"].quota, home.stages["slack"].retry_after = None, 0.5
        people = [home.person(number, on=name) for name in APPS for number in (2, 3)]
        self._tasks = [asyncio.create_task(self._talk(person)) for person in people]

    async def finish(self):
        self._talking = False
        await asyncio.gather(*self._tasks)

    async def caught_up(self):
        """Wait for an answer to everything that has been sent so far."""
        sent = list(self.sent)
        await until(lambda: all(self.answers(person, word) for person, _, word in sent[-30:]), 100)

    def answers(self, person, word):
        texts = (message.text for message in person.seen)
        return [text for text in texts if word in text and "set it aside" not in text]

    def assert_each_change_was_made_once(self):
        repository = Repository(self.home.path / "knowledge")
        texts = [e.text for name in repository.names() for e in repository.space(name).entries]
        for _, kind, word in self.sent:
            assert sum(word in text for text in texts) == (not kind.startswith("What")), kind

    async def _talk(self, person):
        while self._talking:
            words = [await self._send(person) for _ in range(self.random.randint(1, 2))]
            for word in words:
                await until(lambda word=word: self.answers(person, word), 100)
            await asyncio.sleep(self.random.random() / 5)

    async def _send(self, person):
        kind = self.random.choice(self._kinds)
        word = "".join(self.random.choices("bcdfghjkmnpqrtvwxz", k=10))
        self.sent.append((person, kind, word))
        await person.sends(kind.format(word))
        return word
