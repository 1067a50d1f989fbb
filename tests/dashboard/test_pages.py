"""What the pages show, and what their buttons do."""

import asyncio
import re
import tomllib
from importlib.resources import files

import pytest

from bot.locales import LANGUAGES
from bot.review import digest
from tests.dashboard.sample import fill

HELD = ", ".join(f"2027-02-0{day}" for day in range(1, 7))
READY = f"---\nid: r-1\nkind: user\nstatus: active\ncreated: 2027-02-01\nheld: [{HELD}]\n---\n"


async def test_a_new_home_has_every_page(me):
    pages = await me.crawl()
    assert {page.status for page in pages.values()} == {200}
    assert "No conversations to score yet" in pages["/"] and "No rules" in pages["/rules"]
    assert "Nothing to decide" in pages["/decisions"] and "Nothing spent" in pages["/spending"]


async def test_a_used_home_is_shown_in_each_language_with_no_model_call(home, me):
    await fill(home)
    calls = len(home.model.requests)
    for language, title in zip(LANGUAGES, ("Overview", "總覽", "总览"), strict=True):
        assert (await me.get("/", lang=language)).texts("h1") == [title]
        pages = await me.crawl()
        assert {page.status for page in pages.values()} == {200}
        assert all(f'<html lang="{language}">' in page.html for page in pages.values())
        assert not any(page.tree.css("script, [style]") for page in pages.values())
    assert home.core.people.get("owner").language == "en" and len(home.model.requests) == calls


def test_every_text_has_three_languages_with_the_same_fields():
    texts = tomllib.loads((files("bot.locales") / "web.toml").read_text(encoding="utf-8"))
    for key, text in texts.items():
        assert len({frozenset(re.findall(r"{\w+}", text[each])) for each in LANGUAGES}) == 1, key


async def test_the_score_and_spending_follow_the_chats(home, me):
    await home.owner.says("Explain compound interest")
    await home.owner.says("redo")
    await home.owner.in_group(1).says("Good morning")
    page = await me.get("/")
    assert "50% 1 of 2, week of 3/1" in page and page.texts(".chart .value") == ["50%", "0"]
    page = await me.get("/spending")
    assert f"Model calls {len(home.model.requests)} " in page and "Replies" in page


async def test_rules_are_filtered_by_space_topic_confidence_and_words(home, me):
    await fill(home)

    async def found(**query):
        return len((await me.get("/rules", **query)).texts(".row"))

    assert await found() == 7 and await found(space=home.group_space()) == 1
    assert await found(topic="Newsletter") == 2 and await found(q="ＥＵＲＯＳ") == 1
    assert [await found(level=level) for level in ("graduated", "high", "medium")] == [1, 1, 2]
    page = await me.get((await me.get("/rules")).link("120 words"))
    assert "120 words is plenty" in page and "without 0/3, with 3/3" in page
    assert page.texts("ins")[0].startswith("held: [2027-02-20")


async def test_a_rule_is_edited_scoped_retired_and_brought_back(home, me):
    await home.owner.says("From now on, no emoji")
    page = await me.get((await me.get("/rules")).link("emoji"))
    page = await me.presses(page, "Edit", "Never use bullet lists")
    assert [check.name for check in home.rules()[0].checks] == ["no_lists"]
    assert "Never use bullet lists" in page.texts("ins") and "emoji" in str(page.texts("del"))
    assert not (await me.get(str(page.url))).texts(".notice")

    page = await me.presses(await me.presses(page, "Scope"), "Only this topic")
    page = await me.presses(page, "Save", "Newsletter")
    assert home.rules()[0].topic == "Newsletter"

    page = await me.presses(page, "Retire")
    assert not home.rules()
    await me.presses(page, "Undo")
    assert len(home.rules()) == 1


async def test_a_refused_wording_is_given_back(home, me):
    home.write("people/owner/rules/short.md", "Be brief.")
    page = await me.get((await me.get("/rules")).link("Be brief"))
    page = await me.presses(page, "Edit", "long " * 200)
    assert "500 characters" in page and "long " * 199 in page
    assert home.rules()[0].text == "Be brief."


async def test_a_button_acts_on_its_own_space_when_two_share_an_id(home, me):
    await home.owner.in_group(1).says("Hello")
    home.write("people/owner/rules/tone.md", "Be warm.")
    home.write(f"{home.group_space()}/rules/tone.md", "Be formal.")
    await me.presses(await me.get((await me.get("/rules")).link("Be formal")), "Retire")
    assert home.rules() and not home.rules(home.group_space())


async def test_a_decision_has_the_buttons_of_the_chat_and_is_taken_once(home, me):
    home.write("people/owner/rules/brief.md", READY + "Be brief.")
    page = await me.get("/decisions")
    [item] = (await home.owner.says("/review")).with_button("Approve")
    assert page.texts(".buttons > form button, summary") == list(item.buttons)

    assert "Graduated" in await me.presses(page, "Approve")
    assert "Be brief." in home.read("people/owner/SOUL.md")
    assert "already approved" in await me.presses(page, "Reject")
    assert "already approved" in await home.owner.taps("Approve", item)


async def test_a_decision_is_put_off_or_goes_stale(home, me):
    home.write("people/owner/rules/brief.md", READY + "Be brief.")
    assert "Decisions 1 waiting" in await me.get("/")
    page = await me.presses(await me.get("/decisions"), "Later")
    assert "Put off" in page and "Decisions 0 waiting" in await me.get("/")
    home.write("people/owner/rules/brief.md", READY + "Be thorough.")
    assert "changed since" in await me.presses(page, "Approve")
    assert home.rules()[0].status == "active"


async def test_a_slow_search_for_decisions_goes_on_behind_the_page(home, me, monkeypatch):
    refresh, may_start, done = digest.refresh, asyncio.Event(), asyncio.Event()

    async def slow(scene, names):
        await may_start.wait()
        await refresh(scene, names)
        done.set()

    monkeypatch.setattr("adapters.web.pages.PATIENCE", 0)
    monkeypatch.setattr(digest, "refresh", slow)
    home.write("people/owner/rules/brief.md", READY + "Be brief.")
    assert "Still looking" in await me.get("/decisions")
    may_start.set()
    await done.wait()
    page = await me.get("/decisions")
    assert "Be brief." in page and "Still looking" not in page


async def test_search_finds_facts_notes_and_chats_and_lint_leads_to_the_editor(home, me):
    home.write("people/owner/me.md", "- 喜歡烏龍茶\n- Cycles to work\n")
    home.write("people/owner/notes/茶 #1 & 50%.md", "烏龍茶要用滾水。[[Nowhere]]")
    await home.owner.says("烏龍茶怎麼泡比較好喝")
    page = await me.get("/search", q="乌龙茶", lang="en")
    assert all(words in page for words in ("喜歡", "滾水", "好喝")) and "Cycles" not in page
    assert "滾水" in await me.get(page.link("滾水"))
    page = await me.get("/lint", severity="yellow")
    assert '"Nowhere" leads nowhere' in page
    assert "滾水" in (await me.get(page.link("notes/茶"))).texts("textarea")[0]


@pytest.mark.parametrize("listing", ["/rules", "/memory"])
async def test_a_long_list_is_paged_with_nothing_left_out(home, me, listing):
    for n in range(70):
        home.write(f"people/owner/{'rules' if listing == '/rules' else 'notes'}/{n}.md", f"No {n}.")
    rows = (page := await me.get(listing)).texts(".row")
    assert len(rows) <= 50
    while page.texts("[rel=next]"):
        rows += (page := await me.get(page.link("Next"))).texts(".row")
    assert len(rows) == len(set(rows)) == 70
    for odd in ("0", "-1", "x", "²", "9" * 5000):
        assert (await me.get(listing, page=odd)).texts(".row")


async def test_a_long_history_is_paged(home, me):
    for n in range(12):
        home.write("people/owner/me.md", f"- Version {n}\n")
        home.git("add", "people")
        home.git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "Edit")
    page = await me.get("/file", path="people/owner/me.md")
    assert page.texts("ins") == [f"- Version {n}" for n in range(11, 1, -1)]
    assert (await me.get(page.link("Next"))).texts("ins") == ["- Version 1", "- Version 0"]
