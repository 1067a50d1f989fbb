"""Times each interface on a new home and on a large one: python -m benchmarks.speed [PART…]"""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import large_home
from benchmarks.serving import HEEDFUL, heedful, serving, table
from tests.home import stage_named
from tests.standins.claude import Claude

WORD = large_home.WORDS[101]
PIPE = asyncio.subprocess.PIPE
# What is said in a chat, and a word of the answer.
FEATURES = {
    "Learn a rule": ("From now on, never use emoji", "emoji"),
    "Answer under it": ("Hello", "priorities"),
    "Redo": ("redo", "What was off"),
    "/why": ("/why", "Rules loaded"),
    "/rules": ("/rules", "emoji"),
    "/remember": ("/remember My locker is 52", "Remembered"),
    "/undo": ("/undo", "Undone"),
    "/search, first": ("/search plan", "plan"),
    "/search": ("/search plan", "plan"),
    "/score": ("/score", "no correction"),
    "/review, first": ("/review", "Rules:"),
    "/review": ("/review", "Rules:"),
    "/forget": ("/forget locker", "Forgotten"),
}
COMMANDS = (["--help"], ["rules"], ["search", WORD], ["review", "--json"], ["lint"], ["evolve"])
PAGES = ("", "rules", "decisions", "notes", "lint", "spending")


async def platforms(homes):
    columns = {}
    for size, name in [*(("new", n) for n in ("telegram", "slack", "line")), ("large", "telegram")]:
        with homes.copy(size) as home:
            async with serving(stage_named(name), heedful(home)) as bot:
                columns[f"{name}, {size}"] = await bot.measure(turns=100, pause=0.05)
    return columns


async def features(homes):
    columns = {}
    for size in ("new", "large"):
        with homes.copy(size) as home:
            async with serving(stage_named("telegram"), heedful(home)) as bot:
                await bot.turn(user := bot.stage.user(1))
                await asyncio.sleep(3)
                times = {name: await bot.exchange(user, *said) for name, said in FEATURES.items()}
        columns[f"chat, {size}, ms"] = {name: 1000 * seconds for name, seconds in times.items()}
    return columns


async def commands(homes):
    async def run(home, arguments, typed=b"", **env):
        start = time.perf_counter()
        process = await _start(home, *arguments, **env)
        await process.communicate(typed)
        return 1000 * (time.perf_counter() - start)

    columns = {}
    for size in ("new", "large"):
        with homes.copy(size) as home:
            times = {
                f"heedful {c[0]}": median([await run(home, c) for _ in range(3)]) for c in COMMANDS
            }
            async with Claude() as model:
                one, many = [await run(home, [], b"Hello\n" * n, **model.env()) for n in (1, 101)]
        columns[f"CLI, {size}, ms"] = times | {
            "Terminal: start and one answer": one,
            "Terminal: each further turn": (many - one) / 100,
        }
    return columns


async def dashboard(homes):
    from aiohttp import ClientSession, CookieJar

    columns = {}
    for size in ("new", "large"):
        with homes.copy(size) as home:
            process = await _start(home, "web", "--port", "0")
            try:
                while not (
                    link := re.search(
                        r"(http://[^/]+/)\S+", (await process.stdout.readline()).decode()
                    )
                ):
                    assert not process.stdout.at_eof()
                async with ClientSession(
                    cookie_jar=CookieJar(unsafe=True), raise_for_status=True
                ) as web:
                    await web.get(link[0])
                    times = {
                        f"/{page}": await _median(lambda p=page, at=link[1]: _get(web, at + p))
                        for page in PAGES
                    }
            finally:
                process.kill()
                await process.wait()
        columns[f"dashboard, {size}, ms"] = times
    return columns


async def mcp(homes):
    from mcp import Client, StdioServerParameters

    columns = {}
    for size in ("new", "large"):
        with homes.copy(size) as home:
            server = StdioServerParameters(
                command=HEEDFUL, args=["mcp"], env={"HEEDFUL_HOME": str(home)}
            )
            async with Client(server) as client:
                columns[f"MCP, {size}, ms"] = {
                    "rules": await _median(lambda: client.call_tool("rules", {})),
                    "search": await _median(lambda: client.call_tool("search", {"query": WORD})),
                }
    return columns


class Homes:
    def __init__(self, folder):
        self._folder = folder

    def copy(self, size):
        """A home to spoil."""
        home = TemporaryDirectory(dir=self._folder)
        if size == "large":
            shutil.copytree(self._folder / "large", home.name, dirs_exist_ok=True)
            refresh = ["git", "update-index", "-q", "--refresh"]  # Copying leaves it stale.
            subprocess.run(refresh, cwd=Path(home.name, "knowledge"), check=False)
        return home


async def _start(home, *arguments, **env):
    env = {"PATH": os.environ["PATH"], "HEEDFUL_HOME": home, "HEEDFUL_DAILY_BUDGET": "1000", **env}
    return await asyncio.create_subprocess_exec(
        HEEDFUL, *arguments, env=env, stdin=PIPE, stdout=PIPE
    )


async def _get(web, address):
    await (await web.get(address)).read()


async def _median(action):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        await action()
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


async def main(folder, names):
    parts = {part.__name__: part for part in (platforms, features, commands, dashboard, mcp)}
    await large_home.build(folder / "large")
    for name in names or parts:
        table(await parts[name](Homes(folder)))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary), sys.argv[1:]))
