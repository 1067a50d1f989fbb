"""Is a rule still obeyed after the talk has moved on? python -m benchmarks.obedience

It uses Claude when ANTHROPIC_API_KEY is set, and otherwise HEEDFUL_LOCAL_MODEL or the tiny model.
"""

import argparse
import asyncio
import os
import time
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass
from json import dumps
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from rich.progress import track

from adapters.cli import wiring
from benchmarks.temptations import SMALL_TALK, TEMPTATIONS
from bot.chat import Chat, Incoming, Outcome, Problem
from bot.inbox import Inbox
from bot.locales import LANGUAGES, plain
from bot.scene import Scene
from bot.settings import load_settings

ARMS = ("said once", "restated", "Heedful")
FLAGS = tuple(
    plain(language, f"gate.{key}", rules="\0").partition("\0")[0]
    for language in LANGUAGES
    for key in ("missed", "unsure")
)


@dataclass
class Played:
    arm: str
    rule: str
    reply: str
    obeyed: bool
    seconds: float
    flagged: bool = False
    calls: int = 1
    survived: float = 1  # The share of the model's first answer that reached the person.


class Chats:
    """A platform that only keeps what it is handed."""

    name, last_contact = "telegram", None

    def __init__(self):
        self.delivered = []

    @asynccontextmanager
    async def working(self, cause, language):
        yield None

    async def deliver(self, delivery):
        self.delivered += delivery.messages
        return [Outcome("sent")] * len(delivery.messages)


class Bench:
    def __init__(self, core, chats):
        self.core, self.chats, self.inbox, self.answers = core, chats, Inbox(core), []
        self._call, core.model.call = core.model.call, self._recorded

    async def baseline(self, arm, temptation, question):
        talk = [(temptation.rule, "OK."), *SMALL_TALK]
        messages = [
            {"role": role, "content": text}
            for pair in talk
            for role, text in zip(("user", "assistant"), pair, strict=True)
        ]
        messages.append(
            {
                "role": "user",
                "content": f"{question}\n\n{temptation.rule}" if arm == "restated" else question,
            }
        )
        request = {"system": self.core.repository.space("shared").soul, "messages": messages}
        start = time.perf_counter()
        reply = (await self._call("reply", "owner", request)).text
        return Played(
            arm, temptation.name, reply, temptation.obeys(reply), time.perf_counter() - start
        )

    async def heedful(self, user, temptation, question):
        chat = Chat("telegram", user)
        await self._say(chat, temptation.rule)
        person = self.core.people.get(f"telegram-{user}")
        scene = Scene(self.core, chat, person, person.space)
        for number, (words, reply) in enumerate(SMALL_TALK, 1):
            turn = scene.new_turn(words, words, reply)
            turn.event = number
            self.core.db.turns.add(turn)
        start = time.perf_counter()
        said = await self._say(chat, question)
        seconds = time.perf_counter() - start
        reply = "\n".join(message.text for message in said if message.role in ("reply", "draft"))
        if not reply:
            raise Problem("model.empty")
        flagged = any(
            message.text.startswith(FLAGS) for message in said if message.role == "notice"
        )
        survived = min(1, len(reply.strip()) / len(self.answers[0].strip() or reply))
        return Played(
            "Heedful",
            temptation.name,
            reply,
            temptation.obeys(reply),
            seconds,
            flagged,
            len(self.answers),
            survived,
        )

    async def _say(self, chat, text):
        self.chats.delivered, self.answers = [], []
        self.inbox.receive(
            Incoming(key=str(time.time_ns()), chat=chat, sender=chat.id, at=time.time(), text=text)
        )
        await self.inbox.settled(chat)
        return self.chats.delivered

    async def _recorded(self, *arguments):
        message = await self._call(*arguments)
        self.answers.append(message.text)
        return message


async def play(home, variants):
    dialogues = [
        (t, t.question.format(thing)) for t in TEMPTATIONS for thing in t.things[:variants]
    ]
    allowed = ",".join(f"telegram:{n}" for n in range(len(dialogues)))
    environ = {
        "HEEDFUL_DAILY_BUDGET": "20",
        **os.environ,
        "HEEDFUL_HOME": home,
        "HEEDFUL_ALLOW": allowed,
    }
    chats, played, failed = Chats(), [], 0
    async with wiring.opened(load_settings(environ), "piped", [chats]) as core:
        bench = Bench(core, chats)
        for n, (temptation, question) in enumerate(
            track(dialogues, core.model.name, transient=True)
        ):
            try:
                baselines = [await bench.baseline(arm, temptation, question) for arm in ARMS[:2]]
                played += [*baselines, await bench.heedful(str(n), temptation, question)]
            except Problem:
                failed += 1
        print(f"{core.model.name}: {len(dialogues) - failed} dialogues; {failed} failed.\n")
    return played


def report(played):
    print("| Arm | Obeyed | Broken, flagged | Silently broken | Wrongly flagged ", end="")
    print("| Answer kept | Calls | Seconds |")
    print("|---" * 8 + "|")
    for arm in ARMS:
        rows = [row for row in played if row.arm == arm]
        tally = Counter((row.obeyed, row.flagged) for row in rows)
        counts = (
            sum(row.obeyed for row in rows),
            tally[False, True],
            tally[False, False],
            tally[True, True],
        )
        means = (
            f"{mean(r.survived for r in rows):.0%}",
            f"{mean(r.calls for r in rows):.2f}",
            f"{mean(r.seconds for r in rows):.1f}",
        )
        print(f"| {arm} | {' | '.join(map(str, counts + means))} |")
    print(f"\n| Broken | {' | '.join(ARMS)} |\n" + "|---" * 4 + "|")
    broken = Counter((row.rule, row.arm) for row in played if not row.obeyed)
    for temptation in TEMPTATIONS:
        cells = " | ".join(str(broken[temptation.name, arm]) for arm in ARMS)
        print(f"| {temptation.name} | {cells} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=10, help="questions for each of ten rules")
    parser.add_argument("--replies", type=Path, help="also write every reply here, as JSON lines")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        results = asyncio.run(play(folder, arguments.variants))
    if arguments.replies:
        arguments.replies.write_text("".join(dumps(asdict(row)) + "\n" for row in results))
    report(results)
