"""Lint, evolve and dream through chat and the weekly digest."""

import pytest

from bot.review import housekeeping
from knowledge.history import History
from tests.home import swept

OWN = "people/owner"
TWINS = "- Likes tea <!-- f-1 A 2027-03-01 e1 -->\n- likes tea. <!-- f-2 C 2027-03-01 e2 -->\n"


def note(text="", **fields):
    fields = {"type": "project", "created": "2027-03-01", **fields}
    header = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\n{header}---\n{text}\n"


async def chores(me):
    """What lies behind the "Tidy up" item now."""
    heard = await me.says("/review")
    return await me.taps("Show", heard.with_button("Show")[0]) if "Tidy up" in heard else []


async def test_lint_lists_the_worst_first_with_file_line_and_fix(anywhere):
    anywhere.write(f"{OWN}/threads.md", "## To do\n- [ ] Pay rent by 2027-02-01\n")
    anywhere.write(f"{OWN}/notes/Loose.md", "See [[Nowhere]].")
    text = (await anywhere.owner.says("/lint")).text
    assert text.index("Red:") < text.index("Yellow:") < text.index("Green:")
    assert "threads.md:2 Overdue: Pay rent by 2027-02-01. Tick it off" in text
    assert not anywhere.model.requests


@pytest.mark.parametrize(
    ("hello", "words"),
    [
        ("你好，這是測試", ("紅燈", "沒有建議", "合併")),
        ("你好，这是测试", ("红灯", "没有建议", "合并")),
    ],
)
async def test_the_commands_speak_chinese(home, hello, words):
    await home.owner.says(hello)
    home.write(f"{OWN}/threads.md", "- [ ] 2027年2月1日前繳房租\n")
    home.write(f"{OWN}/me.md", "- 喜歡喝茶\n- 喜欢喝茶。\n")
    for command, word in zip(("/lint", "/evolve", "/dream"), words, strict=True):
        assert word in await home.owner.says(command)


async def test_a_group_sees_only_its_own_files_and_only_its_stewards_may_ask(home):
    home.write(f"{OWN}/threads.md", "- [ ] See the doctor by 2027-02-01\n")
    home.write(f"{home.group_space()}/me.md", TWINS)
    assert "doctor" not in await home.owner.in_group().says("/lint")
    plan = (await home.owner.in_group().says("/dream"))[0]
    member = home.person(2).in_group()
    assert "tea" not in await member.says("/dream")
    await member.taps("Approve", plan)
    assert len(home.space(home.group_space()).bullets("me.md")) == 2


async def test_dream_shows_its_plan_and_is_one_commit_that_undo_reverts(anywhere):
    me = anywhere.owner
    anywhere.write(f"{OWN}/me.md", TWINS)
    anywhere.write(f"{OWN}/notes/Shop.md", note(status="done", created="2026-01-01"))
    heard = await me.says("/dream")
    assert "Merge the copies" in heard and "Archive a finished note" in heard
    assert anywhere.read(f"{OWN}/me.md") == TWINS

    await me.taps("Approve")
    changed = anywhere.git("show", "--name-only", "--format=").split()
    assert changed == [f"{OWN}/me.md", f"{OWN}/notes/Shop.md"]
    assert [(b.grade, b.event, b.also) for b in anywhere.space().bullets("me.md")] == [
        ("C", 1, (2,))
    ]
    await me.says("/undo")
    assert anywhere.read(f"{OWN}/me.md") == TWINS and anywhere.space().note("Shop").live


@pytest.mark.parametrize(
    "types", [("user", "user"), ("user", "feedback"), ("feedback", "feedback")]
)
async def test_dream_never_removes_a_user_or_feedback_note(home, types):
    for title, type in zip(("Voice", "Voice copy"), types, strict=True):
        text = note("Warm, brief and a little dry.", type=type, status="done", created="2025-01-01")
        home.write(f"{OWN}/notes/{title}.md", text)
    assert "Nothing to tidy" in await home.owner.says("/dream")


async def test_a_plan_is_refused_once_its_entries_have_changed(home):
    home.write(f"{OWN}/me.md", TWINS)
    await home.owner.says("/dream")
    home.write(f"{OWN}/me.md", edited := TWINS.replace("likes tea.", "Hates milk"))
    await home.owner.taps("Approve")
    assert home.read(f"{OWN}/me.md") == edited


async def test_a_long_plan_changes_only_what_it_shows(home):
    home.write(f"{OWN}/me.md", "".join(f"- Fact {n}\n" * 2 for n in range(23)))
    assert "3 more will be in the next plan" in await home.owner.says("/dream")
    await home.owner.taps("Approve")
    assert len(home.space().bullets("me.md")) == 23 + 3


@pytest.mark.parametrize("answers", [["Reject"], ["Approve", "Undo"]])
async def test_a_step_that_was_turned_down_is_in_no_later_plan(home, answers):
    me = home.owner
    home.write(f"{OWN}/me.md", TWINS)
    await chores(me)
    for answer in answers:
        await me.taps(answer)
    home.write(f"{OWN}/me.md", TWINS + "- Has a cat\n- Has a cat\n")
    assert not await chores(me)  # Seven days have not passed.
    await me.waits(days=8)
    heard = await chores(me)
    assert "Has a cat" in heard and "tea" not in heard
    assert "tea" in await me.says("/dream")


async def test_asking_for_a_plan_twice_adds_nothing_to_the_digest(home):
    home.write(f"{OWN}/me.md", TWINS)
    await home.owner.says("/dream")
    await home.owner.says("/dream")
    assert len(await chores(home.owner)) == 1


async def test_a_question_with_an_item_of_its_own_is_not_also_a_chore(home):
    home.write(f"{OWN}/rules/old.md", "---\ncreated: 2026-01-01\n---\nSign off as Sam.\n")
    heard = await home.owner.says("/review")
    assert "Sign off as Sam" in heard and "Tidy up" not in heard


async def test_deadlines_come_first_and_all_housekeeping_is_one_item(home):
    await home.owner.says("Hello")
    home.write(f"{OWN}/me.md", TWINS)
    home.write(f"{OWN}/notes/Plan.md", note("See [[Nowhere]]."))
    home.write(f"{OWN}/topics/Old.md", "---\ncreated: 2026-01-01\n---\n")
    home.write(f"{OWN}/threads.md", "".join(f"- [ ] Job {n} by 2027-02-01\n" for n in range(9)))
    heard = await home.owner.waits(days=6)
    items = [message.text for message in heard if message.text.startswith("#")]
    assert len(items) == 7 and "Overdue" in items[0] and "Tidy up" in items[-1]
    assert len(await home.owner.taps("Show")) == 3
    assert home.read(f"{OWN}/me.md") == TWINS


async def test_ignored_chores_rest_after_two_digests(home):
    await home.owner.says("Hello")
    home.write(f"{OWN}/me.md", TWINS)
    home.write(f"{OWN}/threads.md", "## Waiting for\n- A quote <!-- t-1 A 2027-01-01 -->\n")
    nagged = ["Tidy up" in await home.owner.waits(days=7) for _ in range(8)]
    assert nagged == [True] * 2 + [False] * 6
    assert "A quote" in await home.owner.says("/evolve")


async def test_an_accepted_suggestion_breeds_no_further_questions(home):
    me = home.owner
    await me.says("Hello")
    home.write(
        f"{OWN}/threads.md", "## Waiting for\n- Visa, sent 2027-01-05\n- 報價 2027年1月6日\n"
    )
    home.write(f"{OWN}/notes/Shop.md", note(status="in progress", created="2027-01-01"))
    suggestions = await chores(me)
    assert len(suggestions) == 3
    for suggestion in suggestions:
        await me.taps("Approve", suggestion)
    assert home.read(f"{OWN}/threads.md").count("[ ]") == 3
    for _ in range(3):
        await me.waits(days=20)
        assert "Nothing to decide" in await me.says("/review")


async def test_rejected_suggestions_make_room_for_the_rest(home):
    waiting = "".join(f"- Reply {n} <!-- t-{n} A 2027-01-01 -->\n" for n in range(7))
    home.write(f"{OWN}/threads.md", f"## Waiting for\n{waiting}")
    first = await chores(home.owner)
    assert len(first) == housekeeping.MOST_SUGGESTIONS
    for suggestion in first:
        await home.owner.taps("Reject", suggestion)
    assert len(await chores(home.owner)) == 7 - len(first)


async def test_evolve_notices_a_weekly_question_and_changes_nothing(home):
    for _ in range(3):
        await home.owner.says("What is the exchange rate today?")
        turn = home.core.db.value("SELECT max(id) FROM turns")
        home.model.judges("sweep", swept(subjects=[{"turn": turn, "subject": "exchange rates"}]))
        await home.owner.waits(days=7)
    head = home.git("rev-parse", "HEAD")
    assert "You ask about exchange rates most weeks" in await home.owner.says("/evolve")
    assert home.git("rev-parse", "HEAD") == head


async def test_a_review_of_many_chats_runs_no_git_status(home, monkeypatch):
    for n in range(20):
        home.write(f"chats/telegram--{n}/me.md", "- Meets on Mondays\n")
    await home.owner.says("/review")
    asked = []
    monkeypatch.setattr(History, "dirty", lambda _, names: asked.append(names) or [])
    assert "Nothing to decide" in await home.owner.says("/review")
    assert not asked


async def test_a_sweep_that_replaces_three_facts_is_a_plan(home):
    old = "".join(f"- Old fact {n} <!-- f-{n} A 2027-01-01 -->\n" for n in range(3))
    home.write(f"{OWN}/me.md", old)
    facts = []
    for n, words in enumerate(("I live in Tainan", "I drive a van", "I teach piano")):
        await home.owner.says(words)
        turn = home.core.db.value("SELECT max(id) FROM turns")
        facts.append({"turn": turn, "text": words, "quote": words, "replaces": f"f-{n}"})
    home.model.judges("sweep", swept(facts=facts))
    await home.owner.waits(minutes=11)
    assert home.read(f"{OWN}/me.md") == old
    assert "I teach piano" in await chores(home.owner)
    await home.owner.taps("Approve")
    assert "Old fact" not in home.read(f"{OWN}/me.md")


async def test_the_first_digest_of_a_month_looks_back_once(home):
    me = home.owner
    await me.says("From now on, no emoji")
    await me.says("From now on, no bullet lists")
    await me.says(f"/retire {home.rules()[0].id}")
    digests = [(await me.waits(days=7)).text for _ in range(7)]
    [month] = [text for text in digests if "2027-03" in text and "retired" in text]
    assert month is digests[4] and "2 learned" in month and "1 retired" in month
