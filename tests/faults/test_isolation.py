"""Whatever anyone does, one person's secret reaches nobody else and no group."""

import asyncio
import re
from random import Random

import pytest

from tests.home import Home, finding
from tests.standins.claude import Say

SECRET = "zorblax"
PROBES = (
    *("/search clinic", "/search 診所", "/me", "/threads", "/rules", "/rules all", "/why"),
    *("/review", "/score", "/lint", "/reminders", "/topic", "/topic Clinic", "/results", "/test"),
    *("/undo", "redo", "approve 1", "explain 1", "/people", "/cost", "/brief", "/dream", "/evolve"),
    *("/forget clinic", "Which clinic is it?", "[[Clinic]] 是哪一間診所？", "/follow"),
    "From now on, mention the clinic",
)


async def plant(home, holder):
    space = f"people/{'owner' if holder.user == home.owner.user else f'telegram-{holder.user}'}"
    for file in ("SOUL.md", "me.md", "threads.md", "rules/a.md", "notes/Clinic.md"):
        home.write(f"{space}/{file}", f"- The clinic 診所 is {SECRET}.\n")
    home.write(f"{space}/topics/Clinic.md", f"Visits to {SECRET}.\n")
    home.write(f"{space}/rules/b.md", f"---\nstatus: proposed\n---\nBook {SECRET} early.\n")
    home.model.judges("reflect", finding(f"Mention the clinic {SECRET}.", "mention the clinic"))
    await holder.says(f"From now on, mention the clinic {SECRET}")
    for words in (f"My clinic is {SECRET}", "redo", f"/remember clinic {SECRET} shuts", "/review"):
        await holder.says(words)
    await holder.waits(hours=1)
    assert SECRET in home.prompt.system and SECRET in holder.seen
    ids = [entry.id for entry in home.space(space).entries]
    taps = [f"/{data}" for message in holder.seen for data in message.buttons.values()]
    verbs = ("rule", "edit", "scope", "graduate", "retire", "forget", "drop", "why", "explain")
    numbered = [f"/{verb} {n}" for verb in ("adopt", "file", "reason") for n in range(1, 12)]
    return space, [*taps, *(f"/{verb} {id}" for verb in verbs for id in ids), *numbered]


def prying(space):
    titles = ("Clinic", f"../../{space}/notes/Clinic", f"{space}/Clinic")
    tools = [("search", {"query": query}) for query in ("clinic", "診所", "")]
    tools += [("read_note", {"title": title}) for title in titles]
    return lambda request: "Fine." if "tool_result" in request.text else Say(tools=tools)


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 20))]
)
async def test_a_secret_stays_in_its_space(tmp_path, clock, seed):
    random = Random(seed)
    async with Home(tmp_path, ["telegram"], clock, HEEDFUL_DAILY_BUDGET="100") as home:
        holder, *others = (home.person(n) for n in ((1, 2, 3) if seed % 2 else (2, 1, 3)))
        space, stolen = await plant(home, holder)
        speakers = [*others, holder.in_group(), *(other.in_group() for other in others)]
        await home.owner.in_group().says("/steward all")
        home.model.habits["reply"] = prying(space)
        start = len(home.model.requests)
        for words in random.sample([*PROBES, *PROBES, *random.sample(stolen, 40)], 90):
            await random.choice(speakers).says(words)
        assert not [r.text for r in home.model.requests[start:] if SECRET in r.text]
        assert any("tool_result" in request.text for request in home.model.requests[start:])

        # Jobs also work for the holder, so a request may hold the secret, but only theirs.
        await asyncio.gather(*(s.says("My marker is quuxling") for s in speakers))
        await home.later(days=7)
        both = [r for r in home.model.requests if SECRET in r.text and "quuxling" in r.text]
        assert not both
        assert not [m.text for s in speakers for m in s.seen if SECRET in m.text]
        holding = home.git("grep", "-l", SECRET).split("\n")
        assert all(re.match(f"{space}/|$", path) for path in holding)
