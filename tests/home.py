"""A whole Heedful in this process, with people who talk to it through a platform's stand-in."""

import asyncio
import subprocess
import time
from contextlib import AsyncExitStack

from adapters import http
from adapters.cli import wiring
from bot.inbox import Inbox
from bot.jobs.runner import Runner
from bot.settings import load_settings
from tests.standins.claude import Claude


def stage_named(name):
    from importlib import import_module

    return getattr(import_module(f"tests.standins.{name}"), f"{name.capitalize()}Stage")()


class Heard(list):
    """The messages that appeared or changed. `"words" in heard` looks through all their text."""

    @property
    def text(self):
        return "\n".join(message.text for message in self)

    def __contains__(self, words):
        return words in self.text

    def with_button(self, label):
        return [message for message in self if label in message.buttons]


class Speaker:
    def __init__(self, home, stage, user, group=None, name="Sam"):
        self.home, self.stage, self.user, self.group, self.name = home, stage, user, group, name

    def in_group(self, number=1):
        return Speaker(self.home, self.stage, self.user, self.stage.group(number), self.name)

    @property
    def seen(self):
        return Heard(self.stage.seen(self.group or self.user))

    async def says(self, text, **how):
        return await self.hears(self.sends(text, **how))

    async def sends(self, text, **how):
        """Without waiting for the answer."""
        self.last_id = await self.stage.say(
            self.user, text, group=self.group, name=self.name, **how
        )

    async def attaches(self, name, data, media_type, **how):
        return await self.hears(self.stage.send_file(self.user, name, data, media_type, **how))

    async def taps(self, label, on=None):
        """On the newest message that has such a button, unless one is given."""
        on = on or self.seen.with_button(label)[-1]
        return await self.hears(self.stage.tap(self.user, on, label, group=self.group))

    async def waits(self, **span):
        """Let time pass, and the jobs run."""
        return await self.hears(self.home.later(**span))

    async def hears(self, action):
        before = {(m.id, m.text) for m in self.seen}
        await action
        await self.home.inbox.idle()
        return Heard(m for m in self.seen if (m.id, m.text) not in before)


class Home:
    """User 1 is the owner. Users 2 and 3 and groups 1 and 2 are allowed; the rest are strangers."""

    def __init__(self, path, platforms, clock, **env):
        self.path, self.clock, self.extra = path, clock, env
        self.stages = {name: stage_named(name) for name in platforms}
        self.stage, self.model = self.stages[platforms[0]], Claude()

    async def __aenter__(self):
        self._stack = AsyncExitStack()
        for standin in (self.model, *self.stages.values()):
            await self._stack.enter_async_context(standin)
        await self.start()
        return self

    async def __aexit__(self, *error):
        await self.stop()
        await self._stack.aclose()

    def env(self):
        apps = {name: stage for name, stage in self.stages.items() if name != "terminal"}
        owner = [f"{name}:{stage.user(1)}" for name, stage in apps.items()]
        allowed = [
            f"{name}:{id}"
            for name, s in apps.items()
            for id in (s.user(2), s.user(3), s.group(1), s.group(2))
        ]
        env = {
            "HEEDFUL_HOME": str(self.path),
            "HEEDFUL_TIMEZONE": "UTC",
            "HEEDFUL_PORT": "0",
            "HEEDFUL_MESSAGES_PER_MINUTE": "1000",
        }
        env |= {"HEEDFUL_OWNER": ",".join(owner), "HEEDFUL_ALLOW": ",".join(allowed)}
        for standin in (self.model, *self.stages.values()):
            env |= standin.env()
        return env | self.extra

    async def start(self):
        settings, self._running = load_settings(self.env()), AsyncExitStack()
        platforms = [
            stage.platform(settings) if name == "terminal" else wiring.platform(name, settings)
            for name, stage in self.stages.items()
        ]
        self.core = await self._running.enter_async_context(
            wiring.opened(settings, "serve", platforms)
        )
        await self._running.enter_async_context(http.listening(settings, platforms, set()))
        self.inbox = Inbox(self.core)
        self.runner = Runner(self.core, self.inbox)
        self._tasks = [asyncio.create_task(platform.run(self.inbox)) for platform in platforms]
        await asyncio.sleep(0)

    async def stop(self):
        """Abruptly: whatever is being answered is cut off."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.inbox.drain(0)
        self.runner.release()
        await asyncio.gather(*(platform.close() for platform in self.core.platforms.values()))
        await self._running.aclose()

    async def restart(self, **env):
        await self.stop()
        self.extra |= env
        await self.start()
        self.inbox.resume()

    async def later(self, *, days=0, hours=0, minutes=0, seconds=0):
        self.clock.move_to(time.time() + ((days * 24 + hours) * 60 + minutes) * 60 + seconds)
        await self.runner.catch_up()

    def person(self, number, name="Sam", on=None):
        stage = self.stages[on] if on else self.stage
        return Speaker(self, stage, stage.user(number), name=name)

    @property
    def owner(self):
        return self.person(1)

    def space(self, name="people/owner"):
        return self.core.repository.space(name, every_note=True)

    def rules(self, name="people/owner"):
        return [rule for rule in self.space(name).rules if rule.live]

    def group_space(self, number=1):
        return f"chats/{self.stage.name}-{self.stage.group(number)}"

    def write(self, path, text):
        file = self.path / "knowledge" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, path):
        return (self.path / "knowledge" / path).read_text(encoding="utf-8")

    def git(self, *arguments):
        command = ["git", "-C", str(self.path / "knowledge"), *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

    def stored(self):
        """All that Heedful has written, as text: state.db with its free pages, files and git."""
        files = [*self.path.glob("state.db*"), *self.path.glob("knowledge/**/*.md")]
        # Closing state.db in this process would drop SQLite's locks.
        raw = subprocess.run(["cat", *files], capture_output=True, check=True).stdout
        return raw.decode(errors="replace") + self.git("log", "-p", "--all")

    def rows(self):
        """What state.db holds now."""
        tables = self.core.db.database.tables
        return repr([self.core.db.run(f"SELECT * FROM {t.name}").fetchall() for t in tables])

    @property
    def prompt(self):
        """The newest request to the reply model."""
        return self.model.of("reply")[-1]


async def until(condition, seconds=30):
    async with asyncio.timeout(seconds):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


def finding(text, quote, action="add", **fields):
    """A reflection's answer."""
    found = {"action": action, "text": text, "quote": quote, **fields}
    return {"lasting": True, "cause": "no_rule", "findings": [found]}


def swept(**fields):
    return {"facts": [], "corrections": [], "followed": [], **fields}
