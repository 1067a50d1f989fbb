"""Who gets in, who is who, and who may change what."""

import re

import pytest

from bot import codes
from bot.records import OWNER
from tests.home import Home
from tests.standins.claude import use


def code_in(heard):
    return re.search(r"\b\d\w{3}-\w{4}\b", heard.text)[0]


async def invited(home, number=9, **who):
    guest = home.person(number, **who)
    assert "You're in" in await guest.says(code_in(await home.owner.says("/invite")))
    return guest


@pytest.fixture
async def two(tmp_path, clock):
    async with Home(tmp_path, ["telegram", "slack"], clock) as home:
        yield home


@pytest.mark.parametrize(("words", "hint"), [("zebra plans", "private"), ("斑馬計畫", "私人助理")])
async def test_a_stranger_gets_one_hint_a_day_and_is_never_stored(app, words, hint):
    stranger = app.person(9, name="Zed Quill")
    assert hint in await stranger.says(words)
    assert not await stranger.says(words)
    assert "/invite" in (await stranger.in_group(9).says("zebra")).text.replace("!", "/")
    assert not await app.person(2).in_group(9).says("/invite")
    assert not app.model.requests
    assert words not in app.stored() and "zebra" not in app.stored()
    assert "Zed Quill" not in app.stored()


async def test_what_strangers_leave_behind_is_cleared_away(home):
    for number in range(10, 20):
        await home.person(number).says("hello")
    await home.later(days=3)
    assert "private" in await home.person(10).says("hello")
    assert len(home.core.db.events.where()) == 2
    assert home.person(11).user not in home.rows()


@pytest.mark.parametrize("spell", [str, str.lower, "/start {}".format, " `{}` ".format])
async def test_the_pairing_code_makes_the_owner(tmp_path, clock, spell):
    async with Home(tmp_path, ["telegram"], clock, HEEDFUL_OWNER="") as home:
        code = codes.issue(home.core.db, OWNER)
        assert "You're in" in await home.person(8).says(spell(code))
        assert "wrong or has expired" in await home.person(9).says(code)
        await home.person(8).says("From now on, no emoji")
        assert home.rules("people/owner")


async def test_an_invitation_works_once_and_leaves_no_code_in_the_log(app):
    code = code_in(await app.owner.says("/invite"))
    assert code not in app.rows()
    guest = app.person(9)
    assert "You're in" in await guest.says(code)
    assert code not in app.rows()
    assert (await guest.says("Hello")).text == "Fine."
    assert "wrong or has expired" in await app.person(10).says(code)
    for command in ("/invite", "/people", f"/revoke {app.stage.name}:{guest.user}"):
        assert "Only the owner" in await guest.says(command)


@pytest.mark.parametrize("spell", [str, str.lower, "/start {}".format])
async def test_a_code_from_someone_who_is_in_is_neither_used_nor_kept(app, spell):
    code = code_in(await app.owner.says("/link"))
    assert "already in" in await app.person(2).says(spell(code))
    assert not app.model.requests
    await app.person(2).says(f"What is {spell(code)} for?")
    await app.person(2).in_group().says(f"Ben, use {code}", mention=False)
    assert code not in (app.rows() + app.prompt.text).upper()
    assert "Linked" in await app.person(2).says(f"/link {code}")


async def test_a_bare_code_in_a_group_is_cancelled_and_a_look_alike_is_not(home):
    code, ana = code_in(await home.owner.says("/link")), home.person(2)
    assert (await ana.says("2345-6789")).text == "Fine." and "2345-6789" in home.prompt.last
    assert "cancelled" in await ana.in_group().says(code)
    assert code.replace("-", "") not in home.rows().replace("-", "")
    assert "wrong or has expired" in await home.person(9).says(code)


async def test_a_guest_may_paste_the_whole_invitation_and_is_welcomed_in_their_language(app):
    invitation, guest = (await app.owner.says("/invite")).text, app.person(9)
    assert "私人助理" in await guest.says("你好")
    assert "重新" in await guest.says(invitation)
    assert (await guest.says("Hello")).text == "Fine."


async def test_a_message_just_behind_its_code_is_answered(home):
    code = code_in(await home.owner.says("/invite"))
    await home.stop()
    guest = home.person(9)
    await guest.sends(code, wait=False)
    await guest.sends("And my question", wait=False)
    await home.start()
    await home.stage.until(lambda: "Fine." in guest.seen)
    assert "And my question" in home.prompt.last


async def test_codes_expire_and_guessing_is_cut_off(home):
    guest, old = home.person(9), code_in(await home.owner.says("/invite"))
    await home.later(hours=25)
    assert "expired" in await guest.says(old)
    code = code_in(await home.owner.says("/invite"))
    for n in range(4):
        assert "wrong" in await guest.says(f"2AAA-AAA{n}")
    assert "Too many wrong codes" in await guest.says(code)
    await home.later(minutes=61)
    assert "You're in" in await guest.says(code)


async def test_revoking_closes_the_door_and_drops_what_was_held(home):
    guest = await invited(home)
    assert f"telegram:{guest.user}" in await home.owner.says("/people")
    home.stage.fail("sendMessage", 500)
    home.model.replies("A held answer.")
    assert not await guest.says("Hello")
    assert "no longer" in await home.owner.says(f"/revoke telegram:{guest.user}")
    assert [m.text[:25] for m in await guest.says("Still there?")] == ["This assistant is private"]
    await home.later(minutes=5)
    assert "A held answer." not in guest.seen
    assert guest.user not in await home.owner.says("/people")
    assert "HEEDFUL_ALLOW" in await home.owner.says(f"/revoke telegram:{home.person(2).user}")
    assert "don't know that id" in await home.owner.says("/revoke nobody")


async def test_the_owner_allows_and_revokes_a_group(app):
    owner, member = app.owner.in_group(9), app.person(9).in_group(9)
    assert "ready here" in await owner.says("/invite")
    assert (await member.says("Hello")).text == "Fine."
    assert "private" in await app.person(9).says("Hello")
    assert "no longer" in await owner.says("/revoke")
    assert "not set up" in await member.says("Hello")


async def test_linking_brings_rules_notes_and_history_along(two):
    here, there = two.person(2), two.person(2, on="slack")
    old, new = f"people/slack-{there.user}", f"people/telegram-{here.user}"
    await there.says("From now on, no emoji")
    two.write(f"{old}/notes/Kiln.md", "The kiln fires on Sundays.\n")
    await there.says("My glaze is celadon")
    assert "Sundays" in await there.says("/search kiln")
    await there.in_group().says("From now on, never use bullet lists")

    code = code_in(await here.says("/link"))
    assert "Linked" in await there.says(f"/link {code}")
    assert code not in two.rows()
    two.model.habits["reply"] = "Hi 😀"
    assert (await here.says("Hello")).text == (await there.says("Hello")).text == "Hi"
    assert "Sundays" in await here.says("/search kiln")
    assert "celadon" in await here.says("/search glaze")
    assert two.rules(new) and not two.rules(old)
    assert not two.core.db.value("SELECT count(*) FROM search_rows WHERE space = ?", old)
    await there.in_group().says("Hello")
    assert "bullet lists" in two.prompt.system


async def test_a_linked_account_that_is_revoked_keeps_nothing(two):
    phone = two.person(9, on="slack")
    assert "Linked" in await phone.says(f"/link {code_in(await two.owner.says('/link'))}")
    await phone.says("My salary is 71,000")
    await two.owner.says(f"/revoke slack:{phone.user}")
    await invited(two, 9, on="slack")
    assert "Only the owner" in await phone.says("/invite")
    await phone.says("redo")
    await phone.says("What do I earn?")
    assert not [request for request in two.model.requests[1:] if "71,000" in request.text]


async def test_linking_does_not_let_a_revoked_account_back_in(two):
    first, second = await invited(two), two.person(9, on="slack")
    await second.says(f"/link {code_in(await first.says('/link'))}")
    await two.owner.says(f"/revoke telegram:{first.user}")
    assert "Linked" in await second.says(f"/link {code_in(await two.person(2).says('/link'))}")
    assert "private" in await first.says("Hello")


async def test_a_link_code_shown_in_a_group_is_cancelled(home):
    assert "direct chat" in await home.owner.in_group().says("/link")
    code = code_in(await home.owner.says("/link"))
    assert "cancelled" in await home.person(2).in_group().says(f"/link {code}")
    assert "wrong or has expired" in await home.person(3).says(f"/link {code}")


async def test_a_name_is_not_an_identity(app):
    ana, impostor = app.person(2, name="Ana").in_group(), app.person(3, name="Ana").in_group()
    await ana.says("Hello")
    await impostor.says("I'm vegan")
    assert f'id="{app.stage.name}-{impostor.user}"' in app.prompt.last
    await impostor.says("/remember I'm vegan")
    assert not app.space(f"people/{app.stage.name}-{ana.user}").entries


async def test_a_members_rule_holds_for_them_until_a_steward_extends_it(app):
    owner, member, other = (app.person(n).in_group() for n in (1, 2, 3))
    [receipt] = (await member.says("From now on, no emoji")).with_button("Approve")
    app.model.habits["reply"] = "Hi 😀"
    assert "😀" not in await member.says("Hello")
    assert "😀" in await other.says("Hello")
    for tapper in (member, other):
        await tapper.taps("Approve", receipt)
        assert "😀" in await other.says("Hello")
    await owner.taps("Approve", receipt)
    commits = app.git("rev-list", "HEAD")
    assert "😀" not in await other.says("Hello")
    assert "already" in await owner.taps("Approve", receipt)
    assert app.git("rev-list", "HEAD") == commits


async def test_with_nobody_allowed_a_tap_does_nothing(home):
    [receipt] = await home.owner.says("From now on, no emoji")
    await home.restart(HEEDFUL_OWNER="", HEEDFUL_ALLOW="")
    assert not await home.owner.taps("Undo", receipt)
    assert home.rules()


async def test_a_listening_group_gets_answers_only_to_commands(app):
    owner = app.owner.in_group()
    assert "only listen" in await owner.says("/listen")
    assert not await owner.says("The venue has changed")
    assert "answer here again" in await owner.says("/listen")
    assert not app.model.requests


async def test_a_member_cannot_write_through_the_model(home):
    quote = "my shop is at example.com"
    home.model.replies(use("remember", text="The shop is at example.com", quote=quote))
    await home.person(2).in_group().says(f"By the way, {quote}")
    await home.owner.in_group().says("/new")
    await home.owner.in_group().says("Hello")
    assert "example.com" not in home.prompt.text


async def test_a_sender_with_no_id_has_no_rights(tmp_path, clock):
    async with Home(tmp_path, ["line"], clock) as home:
        owner, nobody = home.owner.in_group(), home.owner.in_group()
        nobody.user = ""
        await owner.says("/steward all")
        await owner.says("From now on, no emoji")
        [rule] = home.rules(home.group_space())
        assert "can't tell who" in await nobody.taps("Undo")
        for words in (f"/retire {rule.id}", "/undo", "From now on, never use bullet lists"):
            await nobody.says(words)
        assert home.rules(home.group_space()) == [rule]
        assert (await nobody.says("Hello")).text == "Fine."


async def test_stewards_are_named_and_lose_it_by_leaving(app):
    owner, member, space = app.owner.in_group(), app.person(2, name="Ana"), app.group_space()
    id = f"{app.stage.name}-{member.user}"
    await member.in_group().says("The venue is Foxglove Hall")
    assert "Only the owner" in await member.in_group().says("/steward all")
    assert "Foxglove" not in await member.says("/search venue")
    assert "can change" in await owner.says(f"/steward {member.user}")
    assert "(steward)" in (await owner.says("/people")).text.partition(id)[2].split("\n")[0]
    await owner.says(f"/steward {id}")
    assert not app.core.people.is_steward(id, space)

    assert "Every member" in await owner.says("/steward all")
    assert "Foxglove" in await member.says("/search venue")
    await member.hears(app.stage.leave(member.user, owner.group))
    assert "Foxglove" not in await member.says("/search venue")


async def test_a_group_that_moves_keeps_its_rules_and_can_be_revoked(home):
    old, new = home.owner.in_group(8), home.owner.in_group(9)
    await old.says("/invite")
    await old.says("From now on, no emoji")
    await old.hears(home.stage.upgrade(old.group, new.group))
    home.model.replies("Hi 😀")
    assert (await new.says("Hello")).text == "Hi"
    listed = await home.owner.says("/people")
    assert new.group in listed and old.group not in listed
    await new.says("/revoke")
    assert "Group" not in await home.owner.says("/people")
