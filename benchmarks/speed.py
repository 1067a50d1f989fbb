"""Times each interface on a new home and on a large one: python -m benchmarks.speed [PART…]"""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from aiohttp import ClientSession, CookieJar
from mcp import Client, StdioServerParameters

from benchmarks import jobs, large_home
from benchmarks.serving import HEEDFUL, heedful, serving, table
from tests.home import stage_named
from tests.standins.claude import Claude
from tests.standins.website import Website

SIZES = ("new", "large")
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
PAGES = ("/", "/rules", "/decisions", "/memory", f"/search?q={WORD}", "/lint", "/spending")


async def platforms(homes):
    columns = {}
    for size, name in [*(("new", n) for n in ("telegram", "slack", "line")), ("large", "telegram")]:
        with homes.copy(size) as home:
            async with serving(stage_named(name), heedful(home)) as bot:
                columns[f"{name}, {size}"] = await bot.measure(turns=100, pause=0.05)
    return columns


async def features(homes):
    columns = {}
    for size in SIZES:
        with homes.copy(size) as home:
            async with serving(stage_named("telegram"), heedful(home)) as bot:
                await bot.turn(user := bot.stage.user(1))
                await asyncio.sleep(3)
                times = {name: await bot.exchange(user, *said) for name, said in FEATURES.items()}
        columns[f"chat, {size}, ms"] = {name: 1000 * seconds for name, seconds in times.items()}
    return columns


async def commands(homes):
    columns = {}
    for size in SIZES:
        with homes.copy(size) as home:
            times = {f"heedful {c[0]}": await _median(_run, home, *c) for c in COMMANDS}
            async with Claude() as model:
                chat = partial(_timed, _run, home, **model.env())
                one, many = [await chat(typed=b"Hello\n" * n) for n in (1, 1, 201)][1:]
        columns[f"CLI, {size}, ms"] = times | {
            "Terminal: start and one answer": one,
            "Terminal: each further turn": (many - one) / 200,
        }
    return columns


async def dashboard(homes):
    columns = {}
    for size in SIZES:
        with homes.copy(size) as home:
            async with _dashboard(home) as visit:
                times = {"/, first": await _timed(visit, "/")}
                times |= {page.partition("?")[0]: await _median(visit, page) for page in PAGES}
        columns[f"dashboard, {size}, ms"] = times
    return columns


async def mcp(homes):
    columns = {}
    for size in SIZES:
        with homes.copy(size) as home:
            server = StdioServerParameters(
                command=HEEDFUL, args=["mcp"], env={"HEEDFUL_HOME": str(home)}
            )
            async with Client(server) as client:
                columns[f"MCP, {size}, ms"] = {
                    "rules": await _median(client.call_tool, "rules", {}),
                    "search": await _median(client.call_tool, "search", {"query": WORD}),
                }
    return columns


async def lint(homes):
    times = {}
    for notes in (500, 5000, 10_000):
        with homes.copy("new") as home:
            jobs.fill(Path(home), notes)
            times[f"{notes:,} notes"] = await _median(_run, home, "lint")
    return {"heedful lint, ms": times}


async def feeds(homes):
    with homes.copy("new") as home:
        async with Website() as site:
            addresses = [site.put(f"/{n}", _feed(n, 0)) for n in range(40)]
            env = {"HEEDFUL_PRIVATE_HOSTS": site.host}
            for address in addresses:
                await _run(home, "sense", "add", address, **env)
            for n in range(40):
                site.put(f"/{n}", _feed(n, 50))
            polls = ("40 feeds of 50 new items", "Again, with nothing new")
            times = {name: await _timed(_run, home, "sense", **env) for name in polls}
    return {"heedful sense, ms": times}


async def transfer(homes):
    with homes.copy("new") as empty, homes.copy("large") as large, homes.copy("new") as spare:
        vault, archive = Path(large, "knowledge/people/owner/notes"), Path(empty, "backup.tar.gz")
        times = {
            "import of 5,000 notes": await _timed(_run, empty, "import", vault, "--yes"),
            "The same import again": await _timed(_run, empty, "import", vault, "--yes"),
            "backup of the large home": await _timed(_run, large, "backup", archive),
            "restore of it": await _timed(_run, spare, "restore", archive, "--yes"),
        }
    return {"heedful, ms": times}


def _feed(number, items):
    item = "<item><guid>urn:{}</guid><title>{}</title><description>{}</description></item>"
    prose = large_home.prose
    posts = "".join(item.format(f"{number}:{n}", prose(8), prose(60)) for n in range(items))
    return f'<rss version="2.0"><channel><title>Blog {number}</title>{posts}</channel></rss>'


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


async def _run(home, *arguments, typed=b"", **env):
    process = await _start(home, *arguments, **env)
    await process.communicate(typed)
    assert process.returncode == 0, arguments


@asynccontextmanager
async def _dashboard(home):
    async def visit(page):
        await (await browser.get(link[1] + page)).read()

    process = await _start(home, "web")
    try:
        async for line in process.stdout:
            if link := re.search(r"(http://[^/]+)\S+", line.decode()):
                break
        jar = CookieJar(unsafe=True)  # Its address is a number.
        async with ClientSession(cookie_jar=jar, raise_for_status=True) as browser:
            await browser.get(link[0], allow_redirects=False)
            yield visit
    finally:
        process.kill()
        await process.wait()


async def _timed(action, *arguments, **options):
    start = time.perf_counter()
    await action(*arguments, **options)
    return 1000 * (time.perf_counter() - start)


async def _median(action, *arguments):
    return median([await _timed(action, *arguments) for _ in range(5)])


async def main(folder, names):
    every = (platforms, features, commands, dashboard, mcp, lint, feeds, transfer)
    parts = {part.__name__: part for part in every}
    await large_home.build(folder / "large")
    for name in names or parts:
        table(await parts[name](Homes(folder)))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary), sys.argv[1:]))
