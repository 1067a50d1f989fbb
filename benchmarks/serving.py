"""Runs a bot as a child process against the tests' stand-ins, and times it from outside. Linux."""

import asyncio
import os
import re
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import count
from pathlib import Path
from statistics import median, quantiles

from tests.standins.claude import Claude, Say

HEEDFUL = str(Path(sys.executable).with_name("heedful"))
CHATS = 50
_QUESTION = re.compile(r"week(\d+)\?")


class Bot:
    def __init__(self, stage, model, process, began):
        self.stage, self.model, self.process, self.began = stage, model, process, began
        self.delay, self.acknowledged = 0, []
        self._numbers = count(time.time_ns() // 1000)
        model.habits["reply"] = self._echo

    def cpu(self):
        """Seconds so far, in every thread."""
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    def memory(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024

    async def turn(self, user):
        """Seconds from a message to its answer."""
        number = next(self._numbers)
        return await self.exchange(user, f"How should I plan week{number}?", f"plan{number}")

    async def exchange(self, user, text, expected, poll=0.001):
        known, start = {message.id for message in self.stage.seen(user)}, time.perf_counter()
        async with asyncio.timeout(120):
            await self.stage.say(user, text)
            self.acknowledged.append(time.perf_counter() - start)
            while True:
                if any(expected in m.text and m.id not in known for m in self.stage.seen(user)):
                    return time.perf_counter() - start
                await asyncio.sleep(poll if not self.delay else 0.005)

    async def measure(self, turns, pause):
        user = self.stage.user(1)
        await self.turn(user)
        figures = {"Start to first answer, s": time.perf_counter() - self.began}
        figures["First request, characters"] = len(self.model.requests[0].text)
        await asyncio.sleep(3)
        figures["Memory, MiB"] = self.memory()
        cpu, calls, waits = self.cpu(), len(self.model.requests), []
        for _ in range(turns):
            waits.append(await self.turn(user))
            await asyncio.sleep(pause)
        figures["CPU a turn, ms"] = (self.cpu() - cpu) / turns * 1000
        figures["Message to reply, median ms"] = median(waits) * 1000
        figures["Model calls a turn"] = (len(self.model.requests) - calls) / turns
        return figures | await self._burst()

    async def _burst(self):
        self.delay, users = 0.2, [self.stage.user(n) for n in range(2, CHATS + 2)]
        slowest = max(await asyncio.gather(*map(self.turn, users)))
        self.acknowledged = []

        async def keep_busy(place, user):
            await asyncio.sleep(place / CHATS)
            for _ in range(4):
                await asyncio.sleep(1 - min(1, await self.turn(user)))

        await asyncio.gather(*(keep_busy(*pair) for pair in enumerate(users)))
        self.delay = 0
        return {
            f"{CHATS} chats at once, messages/s": CHATS / slowest,
            "Acknowledgement, p99 ms": quantiles(self.acknowledged, n=100)[-1] * 1000,
        }

    def _echo(self, request):
        number = max(map(int, _QUESTION.findall(request.text)), default=0)
        return Say(f"Pick three priorities, as in plan{number}.", delay=self.delay)


@asynccontextmanager
async def serving(stage, launch, model=None):
    """`launch(stage, model)` gives the command and its environment."""
    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(model or Claude())
        await stack.enter_async_context(stage)
        command, env = launch(stage, model)
        began, quiet = time.perf_counter(), asyncio.subprocess.DEVNULL
        process = await asyncio.create_subprocess_exec(
            *command, env={"PATH": os.environ["PATH"], **env}, stdout=quiet, stderr=quiet
        )
        try:
            if port := stage.env().get("HEEDFUL_PORT"):
                await _listening(int(port))
            yield Bot(stage, model, process, began)
        finally:
            process.kill()
            await process.wait()


def heedful(home):
    def launch(stage, model):
        owner, *guests = (f"{stage.name}:{stage.user(n)}" for n in range(1, CHATS + 2))
        env = {
            "HEEDFUL_HOME": str(home),
            "HEEDFUL_OWNER": owner,
            "HEEDFUL_ALLOW": ",".join(guests),
            "HEEDFUL_PORT": "0",
        }
        env |= {"HEEDFUL_DAILY_BUDGET": "1000", "HEEDFUL_MESSAGES_PER_MINUTE": "10000"}
        return [HEEDFUL, "serve"], env | model.env() | stage.env()

    return launch


def table(columns):
    """Print {column: {row: figure}} as Markdown."""
    print(f"\n| | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|")
    for row in dict.fromkeys(row for figures in columns.values() for row in figures):
        cells = (figures.get(row) for figures in columns.values())
        shown = ("" if c is None else f"{c:,.0f}" if c >= 100 else f"{c:.3g}" for c in cells)
        print(f"| {row} | {' | '.join(shown)} |", flush=True)


async def _listening(port):
    while True:
        try:
            _, writer = await asyncio.open_connection("127.0.0.1", port)
        except OSError:
            await asyncio.sleep(0.02)
        else:
            writer.close()
            return await asyncio.sleep(0.05)
