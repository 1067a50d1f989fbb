"""/forget: gone from every byte that Heedful keeps, while everything else stays."""

import asyncio
import json
from collections import defaultdict

import pytest

from bot.memory import erasing, recall
from bot.memory.targets import Target, naming
from tests.home import finding, swept
from tests.standins.claude import Say, use

CLINICS = [
    ("My clinic is Zentavia Dermatology", "my clinic", ["zentavia", "clinic"]),
    ("我的診所是曜辰皮膚科", "我的診所", ["曜辰", "診所", "诊所"]),
    ("我的诊所是曜辰皮肤科", "診所", ["曜辰", "診所", "诊所"]),
]


def traces(home, *words):
    """The files outside git's own folder that hold any of the words."""
    files = [p for p in home.path.rglob("*") if p.is_file() and ".git" not in p.parts]
    found = {p.name: p.name.lower().encode() + p.read_bytes().lower() for p in files}
    return [(name, w) for name, data in found.items() for w in words if w.encode() in data]


def history(home):
    return home.git("log", "--all", "--reflog", "-p").lower()


async def approve(speaker, heard):
    return await speaker.taps(next(iter(heard[-1].buttons)))


@pytest.mark.parametrize(("fact", "thing", "words"), CLINICS)
async def test_it_is_gone_from_bytes_prompts_and_then_history(home, fact, thing, words):
    me = home.owner
    await me.says("/remember I drink oolong")
    home.model.replies(use("remember", text=fact, quote=fact), "")
    await me.says(fact)
    home.model.replies(f"{fact}.", "Try Lisbon.")
    await me.says("Where was it that I go?")
    await me.says("Suggest a holiday")
    await me.says("/me")
    await me.says(f"/search {thing}")
    home.model.judges("sweep", swept(summary=f"They said: {fact}"))
    await me.waits(minutes=11)
    assert traces(home, *words)

    heard = await me.says(f"/forget {thing}")
    assert "git" in heard.text.lower() and not traces(home, *words)
    await me.says("And now?")
    assert not any(word in home.prompt.text.lower() for word in words)
    assert "oolong" in home.prompt.system and "Lisbon" in home.prompt.text

    assert words[0] in history(home)
    await approve(me, heard)
    assert words[0] not in history(home) and "oolong" in history(home)
    assert not home.git("status", "--porcelain") and not traces(home, *words)


async def test_it_works_on_every_platform(anywhere):
    await anywhere.owner.says("/remember My clinic is Zentavia")
    assert "Forgotten" in await anywhere.owner.says("forget my clinic")
    assert not traces(anywhere, "zentavia", "clinic")


@pytest.mark.parametrize(("fact", "thing", "words"), CLINICS[:2])
async def test_a_sweep_in_flight_does_not_bring_it_back(home, fact, thing, words):
    me, gate = home.owner, asyncio.Event()
    await me.says(fact)
    await me.says("I keep two goldfish")
    first, second = home.core.db.turns.where()
    found = [
        {"turn": first.id, "text": fact, "quote": fact},
        {"turn": second.id, "text": "Keeps two goldfish", "quote": "I keep two goldfish"},
    ]
    answer = swept(facts=found, summary=fact, subjects=[{"turn": first.id, "subject": thing}])
    home.model.judges("sweep", Say(json.dumps(answer), gate=gate))
    home.model.asked.clear()
    sweep = asyncio.create_task(home.later(minutes=11))
    await home.model.asked.wait()
    await me.says(f"/forget {thing}")
    gate.set()
    await sweep
    assert not traces(home, *words)
    assert "goldfish" in home.read("people/owner/me.md")


async def test_it_can_be_told_again_afterwards(home):
    await home.owner.says("/remember My clinic is Zentavia")
    await home.owner.says("/forget clinic")
    assert "Remembered" in await home.owner.says("/remember My clinic is Northside")


@pytest.mark.parametrize("step", ["clear_journal", "remove"])
@pytest.mark.parametrize("mentions", [0, 9])
async def test_it_finishes_when_it_crashes_halfway(home, monkeypatch, step, mentions):
    me, real = home.owner, getattr(erasing, step)
    await me.says("/remember My clinic is Zentavia")
    for n in range(mentions):
        await me.says(f"Clinic question {n}")

    def once(*_):
        monkeypatch.setattr(erasing, step, real)
        raise RuntimeError("killed")

    monkeypatch.setattr(erasing, step, once)
    heard = await me.says("/forget my clinic")
    heard = await me.taps("Approve") if mentions else heard
    assert "Git history still holds it" in heard and not traces(home, "zentavia", "clinic")


async def test_a_scrub_that_was_cut_off_is_finished_at_the_next_start(home):
    await home.owner.says("My clinic is Zentavia")
    [turn] = home.core.db.turns.where()
    erasing.remove(home.core, turn.space, [turn.event], defaultdict(set))
    await home.restart()
    await home.inbox.idle()
    assert not traces(home, "zentavia", "entavia")


async def test_what_is_forgotten_during_a_refill_stays_out_of_the_index(home, monkeypatch):
    monkeypatch.setattr(recall, "_BATCH", 1)
    for words in ("I drink oolong", "My clinic is Zentavia", "More oolong today"):
        await home.owner.says(words)
    home.core.index.clear()
    recall._refill_some(home.core)
    await home.owner.says("/forget Zentavia")
    await home.restart()
    await home.inbox.idle()
    indexed = [row.text for row in home.core.index.rows_under("words:")]
    assert indexed == ["I drink oolong", "More oolong today"] and not traces(home, "zentavia")


async def test_a_wide_match_is_confirmed_and_the_question_goes_too(home):
    me = home.owner
    for n in range(4):
        await me.says(f"/remember {'Quite a long story. ' * 7}Visit {n} was to Zentavia")
    assert "Saved entries: 4" in await me.says("/forget Zentavia")
    await me.taps("Reject")
    assert len(home.space().bullets("me.md")) == 4
    await me.says("/forget Zentavia")
    assert "Forgotten" in await me.taps("Approve")
    assert not traces(home, "zentavia", "long story")


@pytest.mark.parametrize(
    ("thing", "holds", "lacks"),
    [
        ("我的診所", "诊所在中山路", "門診的廁所很乾淨"),
        ("台南診所", "台南的診所", "我去台南，他去診所"),
        ("我的過敏", "對花生過敏", "小敏來過"),
        ("目的", "這次的目的", "目前沒有節目"),
        ("林小雨", "主管是林小雨", "森林裡下小雨"),
        ("what I bought", "Will buy a van", "Butter"),
        ("cafe", "At the Café", "Cafeteria"),
        ("Café Луна", "cafe луна", "cafe sol"),
        ("salary talk", "The talk on salaries", "Salary is fine.\nLet's talk of cats."),
        ("52", "locker 52", "room 1520"),
    ],
)
def test_what_counts_as_a_mention(thing, holds, lacks):
    target = Target(naming(thing))
    assert target.is_in(holds) and not target.is_in(lacks)


async def test_only_the_lines_that_mention_it_go(home):
    me = home.owner
    home.write("people/owner/notes/Week.md", "Gym on Monday.\nClinic on Friday.\nSwim on Sunday.\n")
    await me.says("/remember My clinic is near Taipei Main Station")
    await me.says("/remember I work in Taipei")
    await me.says("From now on, no emoji")
    await home.person(2).says("/remember My clinic is Northside")
    await me.says("/forget my clinic")
    assert home.space().note("Week").text == "Gym on Monday.\nSwim on Sunday."
    assert [b.text for b in home.space().bullets("me.md")] == ["I work in Taipei"]
    assert home.rules() and "Northside" in await home.person(2).says("/me")


@pytest.mark.parametrize("word", ["owner", "text", "people", "bullet", "undo"])
async def test_heedfuls_own_field_names_match_nothing(home, word):
    await home.owner.says("/remember I drink oolong")
    assert "nothing here" in await home.owner.says(f"/forget {word}")
    assert "Undone" in await home.owner.taps("Undo")


async def test_a_request_that_finds_nothing_is_not_kept_either(home):
    assert "nothing here" in await home.owner.says("/forget Zentavia")
    assert not traces(home, "zentavia")


async def test_a_reply_made_from_the_fact_goes_too(home):
    await home.owner.says("/remember My clinic is Zentavia")
    home.model.replies("You go to Zentavia.")
    await home.owner.says("Where do I go for my skin?")
    await home.owner.says("/forget clinic")
    assert not traces(home, "zentavia")


async def test_one_character_or_a_note_of_their_own_is_confirmed_first(home):
    home.write("people/owner/notes/Clinic marketing.md", "Years of work.\n")
    assert "Clinic marketing" in await home.owner.says("/forget clinic")
    await home.owner.says("/remember 喜歡熊貓")
    assert "熊貓" in await home.owner.says("/forget 貓")
    assert home.space().note("Clinic marketing") and home.space().bullets("me.md")


async def test_reminders_rules_and_topics_go_with_it(home):
    me = home.owner
    home.write("people/owner/topics/Zentavia.md", "A client.\n")
    home.write("people/owner/rules/tone.md", "---\ntopic: Zentavia\n---\nBe formal.\n")
    home.model.replies(use("remind", text="Call Zentavia", quote="call", at="2027-03-09T09:00"), "")
    await me.says("Remind me to call Zentavia")
    await me.says("/forget Zentavia")
    heard = await me.taps("Approve")
    assert not traces(home, "zentavia") and "no reminders" in await me.says("/reminders")
    await approve(me, heard)
    assert "zentavia" not in history(home)


async def test_a_purge_reaches_versions_that_were_removed_before(home):
    me = home.owner
    await me.says("/remember My clinic is Zentavia")
    await me.says("/me 1 My clinic is Northside")
    await me.says("/me 1 delete")
    await approve(me, await me.says("/forget clinic"))
    assert "zentavia" not in history(home) and "northside" not in history(home)


async def test_a_guest_can_forget_and_the_owner_is_asked_to_purge(home):
    await home.owner.says("Hello")
    await home.person(2).says("/remember My clinic is Zentavia")
    assert not (await home.person(2).says("/forget clinic"))[-1].buttons
    heard = await home.owner.says("Hello")
    assert "git history" in heard and "clinic" not in heard
    assert "Purged" in await home.owner.taps("Approve")
    assert "zentavia" not in history(home)


async def test_a_member_cannot_erase_a_groups_memory(home):
    await home.owner.in_group().says("/remember The venue is Zentavia Hall")
    assert "steward" in await home.person(2).in_group().says("/forget venue")
    assert home.space(home.group_space()).bullets("me.md")


async def test_it_says_where_it_could_not_reach(home):
    home.write("people/owner/SOUL.md", "Mention my clinic often.\n")
    home.write("people/owner/threads.md", "- 回診".encode("big5"))
    await home.owner.says("My clinic is shut")
    heard = await home.owner.says("/forget clinic")
    assert "people/owner/SOUL.md" in heard and "people/owner/threads.md" in heard


async def test_undo_neither_restores_it_nor_takes_something_else(home):
    me = home.owner
    await me.says("/remember I drink oolong")
    await me.says("/remember My clinic is Zentavia")
    await me.says("/forget clinic")
    assert "can't be brought back" in await me.says("/undo")
    await me.taps("Undo")
    assert [b.text for b in home.space().bullets("me.md")] == ["I drink oolong"]


async def test_a_page_goes_with_its_notes_even_while_it_is_being_compiled(home):
    paste, gate = (
        "The Zentavia merger closes in June.\n" + "Routine filler. " * 200,
        asyncio.Event(),
    )
    notes = {"notes": [{"title": "Zentavia merger", "text": "It closes in June."}]}
    home.model.judges("ingest", notes, Say(json.dumps(notes), gate=gate))
    await home.owner.says(paste)
    await home.owner.waits(seconds=5)
    await home.owner.says(f"{paste} More.")
    home.model.asked.clear()
    compiling = asyncio.create_task(home.later(seconds=5))
    await home.model.asked.wait()
    heard = await home.owner.says("/forget Zentavia")
    gate.set()
    await compiling
    assert not traces(home, "zentavia", "closes in june")
    await approve(home.owner, heard)
    assert "zentavia" not in history(home) and "closes in june" not in history(home)


async def test_a_rule_loses_the_quote_that_mentions_it_and_its_test_case(home):
    words = "Too long for my Zentavia visit, keep it under three sentences"
    await home.owner.says("Explain sunscreen")
    await home.owner.says("redo")
    home.model.judges("reflect", finding("Keep answers under three sentences.", words))
    await home.owner.says(words)
    assert "Zentavia" in home.rules()[0].evidence[0]
    await home.owner.says("/forget Zentavia")
    assert home.rules() and not traces(home, "zentavia")
