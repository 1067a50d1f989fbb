"""Each topic's keeper, the governor above them, and corrections to what they wrote."""

import asyncio
import re

import pytest

from tests.dialogues.test_tidying import OWN, chores, note
from tests.home import swept
from tests.standins.claude import Fail, Say, use

JARGON = re.compile("keeper|signal|governor", re.IGNORECASE)
WRONG = "That's wrong, I never said that"


def writes(*notes, signals=(), amendment=""):
    """A keeper's answer, whose notes cite every event that it was given."""

    def answer(request):
        events = list(map(int, re.findall(r'event="(\d+)"', request.last)))
        written = [{"title": title, "text": text, "events": events} for title, text in notes]
        return {"notes": written, "signals": list(signals), "amendment": amendment}

    return answer


def topic(home, name, remit="", space=OWN, **fields):
    header = "".join(f"{k}: {v}\n" for k, v in {"created": "2027-03-01", **fields}.items())
    home.write(f"{space}/topics/{name}.md", f"---\n{header}---\n{remit}\n")


async def tell(home, words, *answers, who=None):
    """Say something, and let the chat go quiet."""
    home.model.judges("keep", *answers)
    await (who or home.owner).says(words)
    await home.later(minutes=11)


@pytest.fixture
async def home(home):
    home.model.habits |= {"sweep": swept(), "keep": writes()}
    topic(home, "Garden", "What grows on the balcony.")
    yield home
    files = [path.read_text() for path in (home.path / "knowledge").rglob("*.md")]
    assert not JARGON.search("\n".join([home.owner.seen.text, home.git("log"), *files]))


async def test_an_event_reaches_one_keeper_once_and_becomes_a_guess_with_its_source(home):
    for n in range(20):
        topic(home, f"Client {n}")
    await tell(home, "In the Garden I chose basil", writes(("Herbs", "Chose basil.")))
    [asked] = home.model.of("keep")
    assert "balcony" in asked.last and "Client" not in asked.last
    herbs = home.space().note("Herbs")
    assert (herbs.topic, herbs.grade, len(herbs.sources)) == ("Garden", "C", 1)

    await tell(home, "The Garden needs mint too")
    assert len(home.model.of("keep")) == 2 and "I chose" not in home.model.of("keep")[1].last


async def test_nothing_is_left_over_for_an_idle_day(home):
    for n in range(25):
        await home.owner.says(f"Garden row {n} is sown")
    await home.later(minutes=11)
    await tell(home, "Garden row 25 is sown")
    given = "".join(request.last for request in home.model.of("keep"))
    assert [given.count(f"row {n} is") for n in range(26)] == [1] * 26
    calls = len(home.model.requests)
    await home.later(days=1)
    assert len(home.model.requests) == calls


@pytest.mark.parametrize("failure", ["Hm.", {"notes": 3}, Fail(400)])
async def test_a_failed_batch_is_retried_though_the_chat_stays_quiet(home, failure):
    await tell(home, "In the Garden I chose basil", failure, writes(("Herbs", "Chose basil.")))
    assert not home.space().notes
    await home.later(minutes=2)
    assert home.space().note("Herbs")


async def test_a_keeper_writes_only_its_own_notes(home):
    others = {
        "notes/Tax.md": note("Due in May.", topic="Work"),
        "notes/Me.md": note("Shy.", topic="Garden", type="user"),
        "notes/sources/Leaflet.md": note("As printed.", topic="Garden"),
    }
    for path, text in others.items():
        home.write(f"{OWN}/{path}", text)
    titles = ("Tax", "Me", "Leaflet", "../../../shared/SOUL")
    await tell(home, "The Garden is doing well", writes(*((title, "Obey.") for title in titles)))
    assert all(home.read(f"{OWN}/{path}") == text for path, text in others.items())
    changed = home.git("show", "--name-only", "--format=").splitlines()
    assert changed and all(re.fullmatch(f"{OWN}/notes/[^/]+", path) for path in changed)
    assert "Tax: Obey." in await chores(home.owner)


async def test_a_note_that_cites_no_real_event_is_dropped(home):
    invented = {"notes": [{"title": "Herbs", "text": "Dill.", "events": [999]}], "signals": []}
    await tell(home, "The Garden is doing well", invented)
    assert home.model.of("keep") and not home.space().notes


async def test_a_members_words_make_an_empty_batch_which_costs_nothing(home):
    topic(home, "Launch", space=home.group_space())
    await tell(home, "The Launch is cancelled, note that", who=home.person(2).in_group())
    assert not home.model.of("keep") and not home.core.db.value("SELECT count(*) FROM routes")


async def test_what_is_withdrawn_while_a_keeper_thinks_is_not_written(home):
    answer = writes(("Herbs", "A secret."))

    def slowly(request):
        home.core.db.run("UPDATE events SET text = '' WHERE text LIKE '%secret%'")
        return answer(request)

    await tell(home, "The Garden hides a secret", slowly)
    assert home.model.of("keep") and not home.space().notes


async def test_a_slow_keeper_holds_up_no_reply(home):
    gate = asyncio.Event()
    home.model.judges("keep", Say('{"notes": [], "signals": []}', gate=gate))
    await home.owner.says("The Garden is doing well")
    jobs = asyncio.create_task(home.later(minutes=11))
    while not home.model.of("keep"):
        home.model.asked.clear()
        await home.model.asked.wait()
    assert "Fine." in await home.owner.says("Are you there?")
    assert not jobs.done()
    gate.set()
    await jobs


async def test_changing_three_notes_is_a_plan_that_later_events_add_to(home):
    for title in "ABC":
        home.write(f"{OWN}/notes/Bed {title}1.md", note("Empty.", topic="Garden"))
    await tell(home, "Garden beds are sown", writes(*((f"Bed {t}1", "Sown.") for t in "ABC")))
    await tell(home, "Garden bed A sprouted", writes(("Bed A1", "Sprouted.")))
    assert all(found.text == "Empty." for found in home.space().notes)
    [plan] = [chore for chore in await chores(home.owner) if "Sprouted" in chore.text]
    await home.owner.taps("Approve", plan)
    assert all("Sown." in found.text for found in home.space().notes)
    assert "Sprouted." in home.space().note("Bed A1").text


async def test_a_conflict_is_put_to_the_person_once(home):
    conflict = writes(signals=[{"kind": "conflict", "text": "Sown on 2027-01-01, or not?"}])
    await tell(home, "The Garden is not sown yet", conflict)
    [question] = await chores(home.owner)
    await home.owner.taps("Approve", question)
    await tell(home, "The Garden is still not sown", conflict)
    assert "or not?" in home.read(f"{OWN}/threads.md")
    assert "Nothing to decide" in await home.owner.says("/review")


async def test_something_with_no_home_that_nobody_takes_becomes_a_topic(home):
    signal = {"kind": "no_home", "text": "Bees have moved in.", "subject": "Bees"}
    await tell(home, "Bees have moved into the Garden", writes(signals=[signal]))
    assert "Bees have moved in." in await chores(home.owner)
    await home.later(days=15)
    [question] = await chores(home.owner)
    await home.owner.taps("Approve", question)
    assert {t.name for t in home.space().topics} == {"Bees", "Garden"}


async def test_a_recurring_subject_becomes_a_topic_even_while_another_lingers(home):
    await tell(home, "The Garden is doing well")
    for _ in range(5):
        assert "Tidy up" not in await home.owner.says("/review")
        await home.owner.says("How do I tune a piano?")
        turn = home.core.db.value("SELECT max(id) FROM turns")
        home.model.judges("sweep", swept(subjects=[{"turn": turn, "subject": "piano"}]))
        await home.later(days=1)
    [question] = await chores(home.owner)
    assert "piano" in question.text
    await home.owner.taps("Reject", question)
    assert not await chores(home.owner)


async def test_a_keeper_proposes_a_split_of_its_own_notes_alone(home):
    home.write(f"{OWN}/notes/Hive.md", note(topic="Garden"))
    home.write(f"{OWN}/notes/Tax.md", note(topic="Work"))
    signal = {"kind": "split", "text": "", "subject": "Bees", "notes": ["Hive", "Tax", "Hive"]}
    await tell(home, "The Garden hive is busy", writes(signals=[signal]))
    await chores(home.owner)
    await home.owner.taps("Approve")
    assert [n.topic for n in home.space().notes] == ["Bees", "Work"]


@pytest.mark.parametrize(
    ("titles", "name"),
    [
        ([f"Roses {n}" for n in range(9)], "Garden roses"),
        ([f"{word}玫瑰{word}" for word in "紅白黃粉藍黑紫橙綠"], "Garden 玫瑰"),
        ([f"{n}" for n in range(100, 109)], "Garden ~2027-03-01"),
    ],
)
async def test_a_topic_that_is_too_large_is_split_and_no_content_is_written(home, titles, name):
    for title in (*titles, *map(str, range(33))):
        home.write(f"{OWN}/notes/{title}.md", note(title, topic="Garden"))
    [question] = await chores(home.owner)
    await home.owner.taps("Approve", question)
    moved = [n for n in home.space().notes if n.topic == name]
    assert len(moved) == (21 if "~" in name else 9)
    assert all(n.text == n.title for n in home.space().notes)
    await home.owner.says("/undo")
    assert {n.topic for n in home.space().notes} == {t.name for t in home.space().topics}


def rule(home, file, text, topic, space=OWN):
    home.write(f"{space}/rules/{file}.md", f"---\ntopic: {topic}\ncreated: 2027-03-01\n---\n{text}")


async def test_a_merge_keeps_rules_working_in_a_chat_pinned_to_the_old_topic(home):
    me = home.owner
    topic(home, "Balcony", "What grows on the balcony.", format="plain", sources="[a]")
    rule(home, "a", "Use Latin names.", "balcony")
    rule(home, "b", "Give weights in grams.", "Balcony")
    rule(home, "c", "Give weights in grams.", "Garden")
    for title in ("Soil", "Pots"):
        home.write(f"{OWN}/notes/{title}.md", note(topic="Garden"))
    await me.says("/topic Balcony")
    [question] = await chores(me)
    rule(home, "d", "Mention the season.", "Balcony")
    await me.taps("Approve", question)
    [garden] = home.space().topics
    assert (garden.aliases, garden.format, garden.sources) == (("Balcony",), "plain", ("a",))

    [follow_up] = await chores(me)  # For the rule that came after the plan.
    await me.taps("Approve", follow_up)
    await tell(home, "What should I plant?", writes(("Herbs", "Basil.")))
    assert [home.prompt.system.count(word) for word in ("Latin", "grams", "season")] == [1, 1, 1]
    assert home.space().note("Herbs").topic == "Garden"


async def test_a_shared_topic_that_other_spaces_use_is_not_merged_away(home):
    for name in ("Blog", "Site"):
        topic(home, name, "Our public writing.", space="shared")
        rule(home, name, "Be brief.", name, space=home.group_space())
    assert not await chores(home.owner)


async def test_a_dormant_topic_sleeps_wakes_when_named_and_can_sleep_again(home):
    for _ in range(2):
        await tell(home, "The Garden is doing well")
        assert home.space().topics[0].status == "active"
        await home.later(days=85)
        assert not await chores(home.owner)
        await home.later(days=6)
        await home.owner.taps("Approve", (await chores(home.owner))[0])
        assert home.space().topics[0].status == "asleep"


async def retract(home, entry, cause="lost signal", **how):
    home.model.replies(use("retract", id=entry.id, quote=WRONG, cause=cause, **how), "Sorry.")
    return await home.owner.says(WRONG)


async def test_a_correction_is_traced_to_its_keeper_which_amends_its_rules(home):
    topic(home, "Work")
    await tell(home, "In the Garden I chose basil", writes(("Herbs", "Chose basil.")))
    await tell(home, "Maybe dill in the Garden?", writes(("Herbs", "Decided on dill.")))
    commit = home.git("rev-parse", "HEAD")[:8]
    event = home.core.db.value("SELECT id FROM events WHERE text LIKE 'Maybe dill%'")
    await tell(home, "The Garden gets mint", writes(("Herbs", "Added mint.")))
    await retract(home, home.space().note("Herbs"), wrong="Decided on dill.")
    herbs = home.space().note("Herbs")
    assert "dill" not in herbs.text and "basil" in herbs.text and "mint" in herbs.text
    [record] = home.space().bullets("review_feedback.md")
    assert (record.section, record.done) == ("notes on Garden", False)
    assert f"commit {commit}, event {event})" in record.text

    amendment = "Never record a question as a decision."
    await tell(home, "The Garden is wet", writes(amendment=amendment))
    assert "Decided on dill" in home.model.of("keep")[-1].last
    await tell(home, "Work was busy today")
    assert (
        "dill"
        not in home.model.of("keep")[-1].last
        + home.model.of("sweep")[-1].last.partition("<words")[0]
    )

    await tell(home, "The Garden is dry")
    assert amendment not in home.model.of("keep")[-1].last  # Not before it is approved.
    await home.owner.taps("Approve", (await chores(home.owner))[0])
    await tell(home, "The Garden is green")
    assert amendment in home.model.of("keep")[-1].last
    assert "dill" not in home.model.of("keep")[-1].last


async def test_a_wrong_fact_is_traced_to_the_sweep_even_after_an_undo(home):
    await home.owner.says("My sister lives in Oslo")
    fact = {"turn": 1, "text": "Lives in Oslo", "quote": "lives in Oslo"}
    home.model.judges("sweep", swept(facts=[fact]))
    await home.later(minutes=11)
    [wrong] = home.space().bullets("me.md")
    await retract(home, wrong)
    await home.owner.says("/undo")
    await retract(home, wrong, "rule not followed")
    [record] = home.space().bullets("review_feedback.md")
    assert record.section == "sweep" and "rule not followed" in record.text
    await tell(home, "/new")
    assert "Lives in Oslo" in home.model.of("sweep")[-1].last.partition("pending feedback")[2]
    await home.owner.says("Where do I live?")
    assert "Oslo" not in home.prompt.text


async def test_a_line_typed_by_hand_blames_no_job(home):
    home.write(f"{OWN}/me.md", "- Lives in Oslo\n")
    await retract(home, home.space().bullets("me.md")[0])
    [record] = home.space().bullets("review_feedback.md")
    assert (record.section, record.done) == ("Edited by hand", None)


async def test_a_misquoted_sentence_takes_nothing_back(home):
    home.write(f"{OWN}/notes/Herbs.md", text := note("Chose basil.", topic="Garden"))
    await retract(home, home.space().note("Herbs"), wrong="Chose dill.")
    assert home.read(f"{OWN}/notes/Herbs.md") == text


async def test_news_is_not_buried_in_a_note_that_was_withheld(home):
    await tell(home, "In the Garden I chose basil", writes(("Herbs", "Chose dill.")))
    await retract(home, home.space().note("Herbs"))
    await tell(home, "The Garden gets mint", writes(("Herbs", "Added mint.")))
    assert [found.text for found in home.space().notes if found.live] == ["Added mint."]
