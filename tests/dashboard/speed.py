"""Times each page on a home, which it edits: python -m tests.dashboard.speed FOLDER"""

import asyncio
import sys
from statistics import median
from time import perf_counter

from bot.settings import load_settings
from tests.dashboard.client import opened

ROUNDS = 5
NOTE = "/file?path=people/owner/notes/Note 7.md"


async def report(name, action):
    times = []
    for n in range(ROUNDS + 1):
        start = perf_counter()
        page = await action(n)
        times.append(1000 * (perf_counter() - start))
        assert page.status == 200, page
    print(f"| {name} | {times[0]:.0f} ms | {median(times[1:]):.0f} ms |", flush=True)
    return page


async def main(folder):
    async with opened(load_settings({"HEEDFUL_HOME": folder})) as me:
        await report("Log in and show the overview", lambda _: me.get(me.link))
        start = perf_counter()
        while "Still looking" in await me.get("/decisions"):  # noqa: ASYNC110
            await asyncio.sleep(1)
        print(f"| Find new decisions, behind the pages | {perf_counter() - start:.0f} s | |")
        rule = (await me.get("/rules")).tree.css_first(".row").attributes["href"]
        pages = ("/decisions", "/rules", rule, "/memory", NOTE, "/search?q=note+7")
        for address in (*pages, "/lint", "/spending"):
            await report(address, lambda _, to=address: me.get(to))

        async def save(n):
            return await me.presses(await me.get(f"{NOTE}&edit=1"), "Save", f"{n} {start}")

        await report("Open the editor, save and show the note", save)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
