"""me.md and threads.md keep themselves, from the person's own words alone."""

import asyncio
import json

import pytest

from bot.jobs import sweeping
from bot.memory.wording import graded
from tests.home import swept
from tests.standins.claude import Fail, Say, use


def lines(home, file="me.md", space="people/owner"):
    return [bullet.text for bullet in home.space(space).bullets(file)]


def fact(home, text, quote, **more):
    """As the sweep reports it, for the newest turn."""
    turn = home.core.db.turns.first("1 ORDER BY id DESC")
    return {"turn": turn.id, "text": text, "quote": quote, **more}


async def sweep_finds(home, *facts, **more):
    home.model.judges("sweep", swept(facts=list(facts), **more))
    return await home.owner.waits(minutes=11)


async def test_the_sweep_saves_with_date_grade_and_source_and_says_nothing(home):
    await home.owner.says("I live in Tainan, and must send the quote by next Friday")
    heard = await sweep_finds(
        home,
        fact(home, "Lives in Tainan", "I live in Tainan"),
        fact(home, "Send the quote by next Friday", "send the quote", section="todo"),
    )
    [saved] = home.space().bullets("me.md")
    assert (saved.grade, str(saved.day)) == ("A", "2027-03-02") and not heard
    assert "Tainan" in home.core.db.events.get(saved.event).text
    assert lines(home, "threads.md") == ["Send the quote by 2027-03-12"]
    await home.owner.says("Hello")
    assert f"Lives in Tainan [{saved.id} 2027-03-02]" in home.prompt.system


async def test_what_the_bot_repeats_or_small_talk_is_not_learned(home):
    await home.owner.says("/remember I drink oolong")
    before = home.git("rev-parse", "HEAD")
    home.model.habits["reply"] = "You drink oolong tea."
    for words, quote in [
        ("Suggest a drink for tonight", "You drink oolong tea"),
        ("Suggest a drink for tonight", "Suggest a drink"),
        ("ok, that sounds about right", "ok"),
        ("As you know, I drink oolong", "I drink oolong"),
    ]:
        await home.owner.says(words)
        await sweep_finds(home, fact(home, "Drinks oolong", quote))
    assert home.git("rev-parse", "HEAD") == before


async def test_small_talk_and_idle_days_cost_nothing(home):
    for words in ("ok", "thanks", "好的", "謝謝"):
        await home.owner.says(words)
    for _ in range(14):
        await home.owner.waits(days=1)
    assert len(home.model.requests) == 4 and not lines(home)


async def test_a_passing_failure_makes_no_rule(home):
    home.model.replies("The page timed out.")
    await home.owner.says("What does that page say?")
    broken = {"text": "Never fetch pages", "basis": "The page timed out"}
    await sweep_finds(home, fact(home, "Fetch is broken", "page timed out"), proposals=[broken])
    assert not home.space().entries


@pytest.mark.parametrize(
    ("old", "words", "new", "summary"),
    [
        ("I live in Tainan", "I moved to Hsinchu", "Lives in Hsinchu", "They are in Tainan. Trip."),
        ("我住在台南", "我搬到新竹了", "搬到新竹", "他人在台南。Trip."),
    ],
)
async def test_a_changed_fact_supersedes_the_old_in_one_commit(home, old, words, new, summary):
    await home.owner.says(f"/remember {old}")
    [was] = home.space().bullets("me.md")
    await home.owner.says(words)
    await sweep_finds(home, fact(home, new, words, replaces=was.id), summary=summary)
    assert lines(home) == [new]
    diff = home.git("show")
    assert f"-- {old}" in diff and f"+- {new}" in diff
    assert home.core.db.mark(f"summary:{home.core.db.turns.first('1').chat}", "") == "Trip."


async def test_an_older_statement_does_not_replace_a_newer_one(home):
    await home.owner.says("I live in Tainan")
    await home.owner.says("/remember I moved to Hsinchu")
    [newer] = home.space().bullets("me.md")
    await sweep_finds(home, fact(home, "Lives in Tainan", "I live in Tainan", replaces=newer.id))
    assert lines(home) == ["I moved to Hsinchu"]


@pytest.mark.parametrize(
    ("words", "text", "kept"),
    [
        ("我的主管是林小雨", "Manager is Lin Xiaoyu", ("我的主管是林小雨", "A")),
        ("我的主管是林小雨", "主管是 Lin Xiaoyu", ("我的主管是林小雨", "A")),
        ("我的主管是張偉", "主管是张伟", ("我的主管是張偉", "A")),
        ("My new boss is 林小雨", "New boss is Lin", ("My new boss is 林小雨", "A")),
        ("My locker is 52", "Locker is 25", ("My locker is 52", "A")),
        ("I don't eat beef", "Eats beef", ("Eats beef", "C")),
        ("我不吃牛肉", "吃牛肉", ("吃牛肉", "C")),
        ("我不吃牛肉", "不吃牛肉", ("不吃牛肉", "A")),
        ("Should I move to Hsinchu?", "Moves to Hsinchu", ("Moves to Hsinchu", "C")),
        ("Can you remember that I'm vegan?", "Vegan", ("Vegan", "A")),
        ("Not Tainan now, I moved to Hsinchu", "Lives in Hsinchu", ("Lives in Hsinchu", "A")),
        ("Off to the kindergarten pickup", "Has a child", ("Has a child", "C")),
        ("ok", "Has a child", None),
    ],
)
def test_only_what_they_said_counts_as_said(words, text, kept):
    assert graded(text, words, words) == kept


async def test_a_guess_is_marked_and_never_replaces_their_word(home):
    await home.owner.says("/remember I live in Tainan")
    [said] = home.space().bullets("me.md")
    await home.owner.says("Best noodles near the science park")
    await sweep_finds(home, fact(home, "Works in Hsinchu", "the science park", replaces=said.id))
    assert "Works in Hsinchu (my guess" in await home.owner.says("/me")
    await home.owner.says("Hello")
    assert "unverified]" in home.prompt.system and "Tainan" in home.prompt.system
    await home.owner.says("/remember I work in Hsinchu")
    assert [b.grade for b in home.space().bullets("me.md")] == ["A", "A"]


async def test_remember_is_receipted_by_code_and_a_false_claim_is_not(anywhere):
    me = anywhere.owner
    assert "Remembered: locker 52" in await me.says("Remember locker 52")
    assert "Undone" in await me.taps("Undo") and not lines(anywhere)
    anywhere.model.habits["reply"] = "I've saved that."
    heard = await me.says("By the way my bike lock is 9041")
    assert heard.text != "I've saved that." and "Remembered" not in heard


@pytest.mark.parametrize("text", ["vegan", "貓", "🐈", "O", "<!-- f-1 D -->", "# *x*"])
async def test_a_very_short_or_odd_fact(home, text):
    await home.owner.says("/remember 🐕")
    await home.owner.says(f"/remember {text}")
    await home.owner.says(f"/remember {text}")
    assert [bullet.grade for bullet in home.space().bullets("me.md")] == ["A", "A"]


async def test_lines_are_edited_by_the_numbers_that_were_shown(home):
    me = home.owner
    home.write("people/owner/me.md", "- Tea\n- Cats\n- Blood type A\n- Jazz\n")
    await me.says("/me")
    assert "Removed: Tea" in await me.says("/me 1 delete")
    assert "no line 1" in await me.says("/me 1 delete")
    assert "no line 9" in await me.says("/me 9 delete")
    assert "replaces: Blood type A" in await me.says("/me 3 O")
    assert "To change a line" in await me.says("/me 2 done")
    await me.says("/me ２刪除")
    await me.says("/me 42 years old")
    assert lines(home) == ["O", "Jazz", "42 years old"]


async def test_threads_are_added_and_finished(home):
    me = home.owner
    await me.says("/threads 明天交報價")
    [thread] = home.space().bullets("threads.md")
    assert "2027-03-03" in thread.text and thread.done is False
    finish = {"text": "", "quote": "I sent the quote", "done": True}
    home.model.replies(
        use("remember", replaces="t-none", **finish),
        lambda asked: "No open" in asked.last and use("remember", replaces=thread.id, **finish),
        "",
    )
    assert "Done:" in await me.says("Good news, I sent the quote")
    assert "Nothing is open" in await me.says("/threads")


async def test_in_a_group_a_fact_is_its_speakers(home):
    await home.owner.in_group().says("/remember I eat beef")
    ben = home.person(2, name="Sam").in_group()
    assert "Remember this?" in await ben.says("/remember I'm vegan")
    await home.owner.in_group().taps("Approve")
    mine, his = home.space(home.group_space()).bullets("me.md")
    assert "(owner)" in mine.text and f"{ben.user})" in his.text and not lines(home)
    home.model.judges("place_fact", {"section": "me", "replaces": his.id})
    await home.owner.in_group().says("/remember I eat fish")
    assert his.text in lines(home, space=home.group_space())


async def test_a_failed_batch_is_retried_within_bounds_and_an_empty_one_is_passed(home):
    me = home.owner
    await me.says("I live in Tainan")
    home.model.habits["sweep"] = Fail(400)
    for _ in range(8):
        await me.waits(hours=5)
    assert len(home.model.of("sweep")) == 3
    found = fact(home, "Lives in Tainan", "I live in Tainan")
    await me.says("What a long day")
    await sweep_finds(home, found)
    await me.says("Nothing much to tell")
    await sweep_finds(home)
    await me.waits(days=2)
    assert lines(home) == ["Lives in Tainan"] and len(home.model.of("sweep")) == 5


async def test_a_batch_that_never_works_does_not_hold_up_the_next(home, monkeypatch):
    monkeypatch.setattr(sweeping, "BATCH", 2)
    for words in ("The first odd thing", "The second odd thing", "I live in Tainan"):
        await home.owner.says(words)
    for _ in range(3):
        await home.owner.waits(minutes=11)
    await sweep_finds(home, fact(home, "Lives in Tainan", "I live in Tainan"))
    assert lines(home) == ["Lives in Tainan"]


async def test_days_are_counted_even_while_the_sweep_fails(home):
    await home.owner.says("From now on, no emoji")
    await home.owner.waits(days=1)
    await home.owner.says("How are things today?")
    await home.owner.says("And what else is new?")
    await home.owner.waits(minutes=11)
    assert home.rules()[0].held


async def test_a_long_chat_is_compacted_and_keeps_rules_and_threads(home):
    me = home.owner
    await me.says("From now on, no emoji")
    await me.says("/threads Send the quote")
    home.model.habits |= {"reply": "word " * 380, "sweep": swept(summary="They chose Lisbon.")}
    for n in range(24):
        await me.says(f"Question {n} " + "detail " * 250)
        if n == 5:
            await me.waits(minutes=11)
    assert max(len(request.text) for request in home.model.of("reply")) < 55_000
    assert all(part in home.prompt.text for part in ("emoji", "Send the quote", "chose Lisbon"))


async def test_with_one_local_model_a_job_gives_way_to_a_reply(home):
    home.core.model.kind, replying = "capable", asyncio.Event()
    await home.owner.says("I live in Tainan")
    answer = json.dumps(swept(facts=[fact(home, "Lives in Tainan", "I live in Tainan")]))
    home.model.judges("sweep", Say(answer, gate=asyncio.Event()), answer)
    home.model.replies(Say("Hello there.", gate=replying))
    jobs = None
    for start in (lambda: home.later(minutes=11), lambda: home.owner.sends("Hi")):
        home.model.asked.clear()
        jobs = asyncio.gather(start(), *filter(None, [jobs]))
        await home.model.asked.wait()
    home.runner._tick(with_jobs=False)
    replying.set()
    await jobs
    assert "Hello there." in home.owner.seen and not lines(home)
    await home.owner.waits(minutes=11)
    assert lines(home) == ["Lives in Tainan"]


async def test_the_verb_may_come_before_the_number(home):
    for words in ("/me I like tea", "/me 刪除 1", "/threads Call Mei on Friday"):
        await home.owner.says(words)
    assert "Call Mei on 2027-03-05" in await home.owner.says("/threads done 1")
    assert not home.space().bullets("me.md")
    assert [thread.done for thread in home.space().bullets("threads.md")] == [True]


async def test_a_search_finds_facts_and_threads_only_where_they_may_be_seen(home):
    await home.owner.says("/threads 寄報價單給小林")
    assert "寄報價單給小林" in await home.owner.says("/search 报价")
    for other in (home.owner.in_group(), home.person(2)):
        assert "小林" not in await other.says("/search 報價")
