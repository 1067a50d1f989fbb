"""Builds a home after years of heavy use: python -m benchmarks.large_home FOLDER

The rules, the notes and half of the messages are the owner's, which is the worst case for them.
"""

import asyncio
import random
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import accumulate

from adapters.cli import wiring
from bot.chat import Chat
from bot.memory import recall
from bot.records import Event, Group
from bot.scene import Scene
from bot.settings import load_settings
from knowledge.bullets import ME, Bullet
from knowledge.checks import Check
from knowledge.edits import Edit
from knowledge.notes import Note
from knowledge.rules import Rule

RULES, NOTES, MESSAGES, COMMITS, CHATS = 1000, 5000, 100_000, 10_000, 200
OWNER = Chat("telegram", "7001")
chance = random.Random(8)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = ["".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(15_000)]
WORDS[::4] = ["".join(chr(chance.randrange(0x4E00, 0x5E00)) for _ in "ab") for _ in WORDS[::4]]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def prose(length):
    return " ".join(chance.choices(WORDS, cum_weights=_ZIPF, k=length))


def entries(space):
    today = datetime.now(UTC).date()
    for n in range(RULES):
        days = tuple(today - timedelta(n % 80 + back) for back in reversed(range(1 + n % 7)))
        checks = (Check("banned", f"{WORDS[-n]}x"),) if n % 5 == 0 else ()
        yield Rule.new(space, f"Prefer {prose(6)}.", created=days[0], held=days, checks=checks)
    for n in range(NOTES):
        links = " ".join(f"[[Note {chance.randrange(NOTES)}]]" for _ in range(3))
        yield Note.new(space, f"Note {n}", f"{prose(150)} {links}", "reference", created=today)
    yield from (Bullet.new(space, ME, prose(8), day=today) for _ in range(100))


def add_turns(core):
    groups = [Chat("telegram", str(-5000 - n), direct=False) for n in range(CHATS - 1)]
    owner, start = core.people.get("owner"), time.time() - 1000 * MESSAGES / 2
    for chat in groups:
        core.db.groups.add(
            Group(id=f"telegram:{chat.id}", space=f"chats/telegram-{chat.id}", granted=True)
        )
    for n in range(MESSAGES // 2):
        chat = OWNER if n % 2 else chance.choice(groups)
        space = owner.space if chat.direct else f"chats/telegram-{chat.id}"
        words, reply, at = prose(15), prose(50), start + 1000 * n
        for kind, text in (("message", words), ("out", reply)):
            event = Event(
                kind=kind, at=at, platform="telegram", chat=chat.key, space=space, text=text
            )
            core.db.events.add(event)
        turn = Scene(core, chat, owner, space).new_turn(words, words, reply)
        turn.event, turn.at, turn.swept, turn.tallied = event.id - 1, at, True, True
        core.db.turns.add(turn)
    return [f"chats/telegram-{chat.id}" for chat in groups]


def add_commits(root):
    commit = "commit refs/heads/main\ncommitter a <a> {0} +0000\ndata 0\n{1}"
    commit += "M 644 inline shared/count\ndata <<.\n{0}\n.\n"
    stream = "".join(
        commit.format(n + 1, "" if n else "from refs/heads/main^0\n") for n in range(COMMITS)
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream.encode(), check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)


async def build(folder):
    async with wiring.opened(load_settings({"HEEDFUL_HOME": str(folder)})) as core:
        core.repository.history.git("config", "gc.autoDetach", "false")
        add_commits(core.repository.root)
        with core.db.transaction():
            spaces = add_turns(core)
        scene = Scene.at_desk(core)
        theirs = [Bullet.new(space, ME, prose(8)) for space in spaces]
        await scene.change(
            "large", "Fill the home", [Edit(None, e) for e in (*entries(scene.space), *theirs)]
        )
        await recall.search(scene, WORDS[9], scene.reach)


if __name__ == "__main__":
    asyncio.run(build(sys.argv[1]))
