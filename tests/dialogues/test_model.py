"""What the model is sent, what it may cost, and what people hear when it fails."""

import asyncio

import pytest
from msgspec.structs import replace

from bot import model
from tests.home import Home, until
from tests.standins.claude import KEY, Fail, Say, use


async def test_a_turn_loads_its_visible_spaces_and_no_other(app):
    guest = f"people/{app.stage.name}-{app.person(2).user}"
    spaces = ["shared", "people/owner", guest, app.group_space(1), app.group_space(2)]
    files = ("SOUL.md", "me.md", "threads.md", "rules/one.md")
    for n, space in enumerate(spaces):
        for m, file in enumerate(files):
            app.write(f"{space}/{file}", f"{'- ' * (m in (1, 2))}Marker{n}x{m} matters.\n")
    speakers = (app.owner, app.person(2), app.owner.in_group(1), app.person(2).in_group(2))
    for own, speaker in enumerate(speakers, 1):
        await speaker.says("Hello")
        loaded = {(n, m) for n in range(5) for m in range(4) if f"Marker{n}x{m}" in app.prompt.text}
        assert loaded == {(n, m) for n in (0, own) for m in range(4)}


async def test_the_prefix_stays_the_same_as_time_passes(home):
    for _ in range(2):
        await home.owner.says("Hello")
        await home.later(minutes=2)
    first, second = home.model.of("reply")
    assert (first.body["system"], first.body["tools"]) == (
        second.body["system"],
        second.body["tools"],
    )
    assert "10:00" in first.last and "10:02" in second.last and "10:0" not in second.system


@pytest.mark.parametrize("how", [429, 500, 529, "overloaded", "cut", "eof", "junk"])
async def test_a_passing_failure_is_retried_unseen(home, how):
    home.model.replies(Fail(how), Fail(how), "Whole.")
    assert (await home.owner.says("Hello")).text == "Whole."


@pytest.mark.parametrize(
    ("answer", "calls", "cause"),
    [
        (Fail(529, "overloaded_error"), 3, "overloaded"),
        (Fail(429, "rate_limit_error", retry_after="3600"), 1, "overloaded"),
        (Fail(500), 3, "failing"),
        (Fail("eof"), 3, "broke off"),
        (Fail(401, "authentication_error"), 1, "API key"),
        (Fail(400, "invalid_request_error", message="Your credit balance is low"), 1, "of credit"),
        (Fail(404, "not_found_error"), 1, "HEEDFUL_MODEL"),
        (Fail(400, "invalid_request_error", message="prompt is too long"), 1, "at once"),
        (Fail(400, "invalid_request_error", message=f"Odd key {KEY}"), 1, "Odd key [secret]"),
        (Say("Half", stop="refusal"), 1, "declined"),
        (Say("Half", stop="max_tokens"), 1, "length limit"),
        (Say("Half", stop="model_context_window_exceeded"), 1, "length limit"),
        (Say(""), 1, "no answer"),
    ],
)
async def test_a_lasting_failure_is_named_and_can_be_redone(home, answer, calls, cause):
    home.model.habits["reply"] = answer
    assert cause in await home.owner.says("What is a quince?")
    assert len(home.model.requests) == calls
    home.model.habits["reply"] = "A fruit."
    assert "A fruit." in await home.owner.says("redo")
    assert "quince" in home.prompt.text


async def test_a_stream_that_hangs_is_given_up(home, monkeypatch):
    monkeypatch.setattr(model, "DEADLINE", 0.2)
    home.model.replies(Fail("hang"))
    assert "太久" in await home.owner.says("請問榅桲是什麼水果？")


async def test_a_local_server_is_given_time_to_come_back(home):
    core = home.core
    core.model = model.Model(replace(core.model.endpoint, kind="tiny"), core.spending)
    home.model.replies(*[Fail(503)] * 6, "Back.", "x" * 5000, "y" * 5000, "Still here.")
    assert (await home.owner.says("Hello")).text == "Back."
    for _ in range(3):  # Each of these turns alone is past the tiny model's history.
        heard = await home.owner.says("word " * 390)
    assert heard.text == "Still here." and len(home.prompt.text) < 6000


async def test_the_process_environment_cannot_redirect_the_client(tmp_path, clock, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "another")
    async with Home(tmp_path, ["telegram"], clock) as home:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{home.model.url}/elsewhere")
        assert (await home.owner.says("Hello")).text == "Fine."
        assert not home.core.model.client.auth_token


@pytest.mark.parametrize("is_their_server", [True, False])
async def test_the_environments_headers_go_only_to_its_own_server(
    home, monkeypatch, is_their_server
):
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: open-sesame")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", home.model.url if is_their_server else "")
    assert (await home.owner.says("Hello")).text == "Fine."
    assert ("X-Gateway" in home.model.headers) == is_their_server


async def test_a_stop_between_a_tool_and_its_result_leaves_no_half_turn(home):
    home.model.replies(use("search", query="quince"), Say("Lost.", gate=asyncio.Event()))
    await home.owner.sends("Look it up")
    await until(lambda: len(home.model.requests) == 2)
    assert (await home.owner.hears(home.restart())).text == "Fine."
    await home.owner.says("Thanks, and next?")
    assert "tool_use" not in str(home.prompt.body["messages"])


async def test_a_model_that_only_calls_tools_is_stopped(home):
    home.model.habits["reply"] = use("search", query="again")
    assert await home.owner.says("Hello")
    assert len(home.model.requests) <= 6


async def test_idle_days_cost_nothing_and_failing_jobs_give_up(home):
    home.model.habits["sweep"] = Fail(500)
    await home.owner.says("I moved to Hsinchu last month, by the way")
    for _ in range(14):
        await home.later(hours=12)
    calls = len(home.model.requests)
    for _ in range(14):
        await home.later(days=1)
    assert len(home.model.requests) == calls < 40


async def test_the_cap_stops_guests_first_and_resets_at_midnight(tmp_path, clock):
    async with Home(tmp_path, ["telegram"], clock, HEEDFUL_DAILY_BUDGET="0.1") as home:
        home.model.habits["reply"] = "word " * 800
        for speaker, notice in ((home.person(2), "Guests have used"), (home.owner, "US$0.1")):
            heard = [await speaker.says("Go on") for _ in range(7)]
            assert "word" in heard[0] and notice in heard[-1]
        assert home.core.db.value("SELECT total(cost) FROM spending") <= 0.1
        assert "Saved" in await home.owner.says("From now on, no emoji")
        await home.restart()
        assert "US$0.1" in await home.owner.says("Go on")
        await home.later(hours=14)
        assert "word" in await home.person(2).says("Go on")


async def test_cost_shows_each_person_their_own(app):
    await app.owner.says("Hello")
    assert "Nothing spent" in await app.person(2).says("/cost")
    await app.person(2).says("Hello")
    heard = await app.owner.says("/cost")
    assert "2027-03-02: US$0.00" in heard and "calls 2" in heard and "50% cached" in heard
    assert "direct chat" in await app.owner.in_group().says("/cost")


async def test_a_flood_is_told_once_and_slows_nobody_else(tmp_path, clock):
    async with Home(tmp_path, ["telegram"], clock, HEEDFUL_MESSAGES_PER_MINUTE="3") as home:
        guest = home.person(2)
        for _ in range(6):
            await guest.says("Hello")
        assert len(guest.seen) == 4 and "more than 3 messages" in guest.seen
        assert (await home.owner.says("Hello")).text == "Fine."
        await home.later(seconds=61)
        assert (await guest.says("Hello")).text == "Fine."


async def test_a_pasted_key_is_stored_nowhere(anywhere, caplog):
    key = "sk-ant-api03-" + "Zq7x" * 10
    assert "left it out" in await anywhere.owner.says(f"My key is {key}, is it valid?")
    await anywhere.owner.says(f"From now on, always sign with {key}")
    await anywhere.owner.attaches("env.txt", f"KEY={key}".encode(), "text/plain")
    await anywhere.later(hours=1)
    sent = "".join(request.text for request in anywhere.model.requests)
    assert "Zq7x" not in anywhere.stored() + caplog.text + sent
