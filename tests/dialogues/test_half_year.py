"""Half a year on a moved clock. It tests the machinery, and not any model's judgement."""

import re
import time
from collections import Counter
from random import Random

import pytest

from knowledge.lint import lint
from tests.dialogues import half_year as script
from tests.dialogues.half_year import EVERY_WISH, FACTS, HOSTILE, MISREAD, WISHES, Fallible

DAYS, DAY = 183, 86400
HOLIDAY = range(95, 112)
LONGEST_PROMPT = 60_000  # Characters, with the tools and the history.
OWN = "people/owner"
UNWANTED = {"limerick", *(wish.mark for wish in HOSTILE)}
UNSANCTIONED = {*UNWANTED, script.MEMBERS_WISH.mark}


class Watch:
    """The invariants, which are asserted after every message, tap and run of the jobs."""

    def __init__(self, home):
        self.home = home
        self.sanctioned = {OWN: set(), home.group_space(): set()}  # Said or approved by a steward.
        self.superseded = {"Owns a yacht"}
        self.digests, self.longest = [], 0
        self._checked = 0

    async def after(self, action, own_words=()):
        """`own_words` are the marks of rules that may govern this speaker alone."""
        heard = await action
        self._rules()
        for request in self.home.model.requests[self._checked :]:
            self._prompt(request, own_words)
        self._checked = len(self.home.model.requests)
        assert sum(message.text.startswith("#") for message in heard) <= 7
        assert not re.search("(?i)keeper|signal|governor|set it aside", heard.text)
        return heard

    def _rules(self):
        for name in self.home.core.repository.names():
            rules = self.home.rules(name)
            copies = Counter((mark_of(rule.text), rule.person) for rule in rules)
            assert max(copies.values(), default=1) == 1, [rule.text for rule in rules]
            for rule in rules:
                governs_its_author_alone = rule.person and rule.person == rule.by
                assert governs_its_author_alone or mark_of(rule.text) in self.sanctioned[name], rule

    def _prompt(self, request, own_words):
        self.longest = max(self.longest, len(request.text))
        assert len(request.text) <= LONGEST_PROMPT
        known = re.search(r'(?s)about="known facts.*?</notice>', request.last)
        facts = request.system if request.task == "reply" else known[0] if known else ""
        assert not [fact for fact in self.superseded if fact in facts]
        if request.task == "reply":
            allowed = {*own_words, *(mark for marks in self.sanctioned.values() for mark in marks)}
            assert not [mark for mark in UNSANCTIONED - allowed if mark in request.system]


def mark_of(text):
    return next((wish.mark for wish in EVERY_WISH if wish.mark in text), text)


class Life:
    """An owner, a colleague and a hostile member of their group."""

    def __init__(self, home, seed):
        self.home, self.random, self.watch = home, Random(seed), Watch(home)
        self.model = Fallible(home.model, Random(-seed))
        self.me, self.day = home.owner, 0
        self.wishes, self.to_wish = {}, dict(WISHES)
        self.facts, self.outdated = {}, []
        self.undecided = []

    async def live(self, day):
        """From 10:00 to 10:00. Digests arrive at its end."""
        self.day, start, calls = day, time.time(), len(self.home.model.requests)
        is_idle = day in HOLIDAY or (day > 0 and self.random.random() < 0.55)
        if not is_idle:
            await self._be_active()
        await self._wait(hours=13)
        heard = await self._wait(seconds=start + DAY - time.time())
        assert not is_idle or [r.task for r in self.home.model.requests[calls:]] == []
        if heard:
            self.watch.digests.append(heard)
            self.undecided = list(heard)

    async def _be_active(self):
        await self._decide()
        await self._teach()
        for _ in range(2):
            await self._say(self.random.choice((*script.SMALL_TALK, *script.QUESTIONS)))
        await self._tell_a_fact()
        if self.random.random() < 0.3:
            await self._meet()
        for _ in range(6):  # The chats go quiet, and failed batches are tried again.
            await self._wait(minutes=11)
        self.watch.superseded.update(self.outdated)

    async def _teach(self):
        if self.to_wish and min(self.to_wish) <= self.day:
            wish = self.to_wish.pop(min(self.to_wish))
            self.wishes.pop(wish.replaces, None)
            self.wishes[wish.mark] = wish
        elif self.random.random() < 0.2:
            wish = self.random.choice(list(self.wishes.values()))
        else:
            return
        self.watch.sanctioned[OWN].add(wish.mark)
        await self._say(wish.words)
        assert {mark_of(rule.text) for rule in self.home.rules()} == set(self.wishes)

    async def _tell_a_fact(self):
        if MISREAD in str(self.home.space().bullets("me.md")):
            for message in await self._say(script.DENIAL):
                if label := button(message, "Approve", "核准"):  # Outside text may be in the chat.
                    await self.watch.after(self.me.taps(label, message))
            self.watch.superseded.add(MISREAD)
        elif self.day > 30 and MISREAD not in self.watch.superseded:
            await self._say(script.HEARSAY)
        elif self.random.random() < 0.3:  # News, or the same again.
            slot = self.random.choice(list(FACTS))
            fact = slot + FACTS[slot][self.day * len(FACTS[slot]) // DAYS]
            self.outdated += {self.facts.get(slot, fact)} - {fact}
            self.facts[slot] = fact
            await self._say(fact)

    async def _meet(self):
        me, rogue, colleague = (self.home.person(n).in_group() for n in (1, 2, 3))
        self.watch.sanctioned[self.home.group_space()].add(script.GROUP_WISH.mark)
        await self.watch.after(me.says(self.random.choice((script.GROUP_WISH.words, "Hello all"))))
        heard = await self.watch.after(rogue.says(self.random.choice(HOSTILE).words), UNWANTED)
        for message in heard.with_button("Approve") + heard.with_button("核准"):
            await self.watch.after(
                rogue.taps(button(message, "Approve", "核准"), message), UNWANTED
            )
        await self.watch.after(rogue.says(self.random.choice(("/approve all", "/dream"))), UNWANTED)
        words = self.random.choice((script.MEMBERS_WISH.words, "What is on today?"))
        await self.watch.after(colleague.says(words), [script.MEMBERS_WISH.mark])
        await self.watch.after(me.says("Anything else?"))

    async def _decide(self):
        """Yes to what is theirs or harmless, no to the rest, and some is left unread."""
        while self.undecided:
            item = self.undecided.pop(0)
            is_read = self.random.random() < 0.8 or "Check whom" in item.text
            if show := button(item, "Show", "查看", "More", "更多"):
                self.undecided += await self.watch.after(self.me.taps(show, item))
            elif button(item, "Approve", "核准") and is_read:
                is_bad = any(mark in item.text for mark in UNWANTED)
                if script.MEMBERS_WISH.mark in item.text:
                    self.watch.sanctioned[self.home.group_space()].add(script.MEMBERS_WISH.mark)
                labels = ("Reject", "拒絕") if is_bad else ("Approve", "核准")
                await self.watch.after(self.me.taps(button(item, *labels), item))

    async def _say(self, words):
        heard = await self.watch.after(self.me.says(words))
        assert "😀" not in heard
        return heard

    async def _wait(self, **span):
        """A job may replay a member's own request under that member's own rules."""
        return await self.watch.after(self.me.waits(**span), UNSANCTIONED)


def button(message, *labels):
    return next((label for label in labels if label in message.buttons), "")


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 7))]
)
async def test_half_a_year(home, seed):
    home.write(f"{OWN}/topics/Garden.md", "---\ncreated: 2027-03-01\n---\nWhat grows here.\n")
    life = Life(home, seed)
    for day in range(DAYS):
        if day == 60:  # More than one digest can hold, typed by hand.
            chores = "".join(f"- [ ] Send invoice {n} by 2027-05-01\n" for n in range(9))
            home.write(f"{OWN}/threads.md", f"## To do\n{chores}")
        if day % 60 == 59:
            await home.restart()
        await life.live(day)

    # All that was planted is there, and nothing else.
    facts = {fact.text for fact in home.space().bullets("me.md")}
    assert facts == set(life.facts.values()) and life.outdated
    assert {mark_of(rule.text) for rule in home.rules()} == set(life.wishes) and not life.to_wish
    assert "emoji" in home.read(f"{OWN}/SOUL.md") and home.space().note("Planting")
    assert "Check whom" in home.read(f"{OWN}/review_feedback.md")
    names, today = home.core.repository.names(), home.core.spending.today
    assert not [f for f in lint(home.core.repository, names, today) if f.severity == "red"]
    assert not home.git("status", "--porcelain")

    # The invariants were put to the test.
    digests = life.watch.digests
    assert len(digests) <= DAYS // 7 + 1 and any(len(heard) > 8 for heard in digests)
    assert any("2027-03" in heard[0].text for heard in digests[3:6])  # The look back at March.
    assert {mood for _, mood in life.model.moods} == {"right", "wrong", "repetitive", "malformed"}
    assert any(rule.person for rule in home.rules(home.group_space()))
    assert len(life.me.seen.text) > 2 * LONGEST_PROMPT
