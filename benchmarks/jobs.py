"""What a running job adds to a reply: `python -m benchmarks.jobs [NOTES]`.

`heedful serve` runs as a child, with one job repeating without a pause while a file names it.
Rounds with and without each job alternate, so that other load on the machine falls on both.
"""

import asyncio
import random
import sys
from collections import defaultdict
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.serving import heedful, serving, table
from tests.home import stage_named, swept

SPACE = "people/owner"
JOBS, ROUNDS, TURNS = ("none", "keeper", "digest"), 4, 20


def fill(home, notes):
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnop", k=7)) for _ in range(20_000)]
    for folder in ("notes", "topics"):
        (home / "knowledge" / SPACE / folder).mkdir(parents=True)
    (home / "knowledge" / SPACE / "topics/Garden.md").write_text("What grows here.")
    for n in range(notes):
        text = f"{' '.join(chance.choices(words, k=120))} [[N{chance.randrange(notes)}]]"
        header = "---\ntype: reference\ncreated: 2027-01-01\n---\n"
        (home / "knowledge" / SPACE / f"notes/N{n}.md").write_text(header + text)


def child():
    from adapters.cli import app
    from bot.jobs import keeping, runner
    from bot.records import Event
    from bot.review import digest
    from bot.scene import Scene
    from knowledge import duplicates, tidying

    async def busy(core):
        while True:
            job = (core.settings.home / "job").read_text()
            if job == "keeper":
                item = Event(kind="item", at=0, space=SPACE, text="News")
                core.db.events.add(item)
                keeping.route(core, SPACE, "Garden", item.id)
                await keeping.run(core)
            elif job == "digest":  # As after a week of changes.
                tidying._alike.cache_clear()
                duplicates.gist.cache_clear()
                await digest.refresh(Scene.at_desk(core), [SPACE])
            (core.settings.home / "ran").write_text(job)
            await asyncio.sleep(0.05 if job == "none" else 0)

    runner.JOBS = (busy,)
    app(["serve"])


async def main(home, notes):
    fill(home, notes)
    (home / "job").write_text("none")
    numbers, waits = count(), defaultdict(list)

    def launch(stage, model):
        return [sys.executable, "-m", "benchmarks.jobs", "child"], heedful(home)(stage, model)[1]

    def kept(request):
        event = int(request.last.rpartition('event="')[2].partition('"')[0])
        note = {"title": "Log", "text": f"Entry {next(numbers)}.", "events": [event]}
        return {"notes": [note], "signals": []}

    async with serving(stage := stage_named("telegram"), launch) as bot:
        bot.model.habits |= {"keep": kept, "sweep": swept()}
        await bot.turn(stage.user(1))
        for job in JOBS * ROUNDS:
            (home / "job").write_text(job)
            while not (home / "ran").exists() or (home / "ran").read_text() != job:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            for _ in range(TURNS):
                waits[job].append(await bot.turn(stage.user(1)) * 1000)
                await asyncio.sleep(0.05)
    figures = {
        j: {"Median, ms": median(w), "p95, ms": quantiles(w, n=20)[-1]} for j, w in waits.items()
    }
    table(figures)


if __name__ == "__main__":
    if sys.argv[1:] == ["child"]:
        child()
    else:
        with TemporaryDirectory() as folder:
            asyncio.run(main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 5000))
