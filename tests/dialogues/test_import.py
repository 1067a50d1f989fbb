"""`heedful import` and `heedful export`, beside a Heedful that is serving."""

import json

import pytest

from adapters.cli import transfer
from adapters.cli.reviewing import undo
from bot.chat import Problem
from bot.memory import recall
from bot.memory.importing import MAX_PROPOSED
from bot.scene import Scene

CLAUDE = "# Rules\n- Never use emoji.\n- Sign letters as Robin.\n- Always quote prices in euros.\n"


@pytest.fixture
def outside(tmp_path_factory):
    return tmp_path_factory.mktemp("outside")


@pytest.fixture
def imports(home, outside, capsys):
    async def run(files, space="", yes=True):
        for name, text in files.items():
            (outside / name).write_text(text, encoding="utf-8")
        capsys.readouterr()
        await transfer.import_path(home.core.settings, outside, space, yes, True)
        return json.loads(capsys.readouterr().out)

    return run


def chat(*texts):
    messages = [
        {"id": n, "date_unixtime": str(1_700_000_000 + n * 60), "from": "Robin", "text": text}
        for n, text in enumerate(texts)
    ]
    return {"result.json": json.dumps({"name": "Family", "id": 7, "messages": messages})}


async def found(home, words, space="people/owner"):
    return [row.text for row in await recall.search(Scene.at_desk(home.core), words, [space])]


async def test_a_preview_writes_nothing_and_an_import_is_one_private_commit(home, imports):
    files = {"CLAUDE.md": CLAUDE, "USER.md": "- **City:** 新竹\n", "Tea.md": "Oolong", "a.png": "x"}
    before = home.git("rev-parse", "HEAD").strip()
    report = await imports(files, yes=False)
    assert not report["applied"] and len(report["entries"]["rules"]) == 3 and not home.rules()
    assert [(one["path"], one["reason"]) for one in report["skipped"]] == [("a.png", "format")]

    assert (await imports(files))["applied"]
    assert home.git("rev-list", "--count", f"{before}..") == "1\n"
    home.model.replies("Hello 😀", "Hello")
    assert (await home.owner.says("Hi")).text == "Hello" and "新竹" in home.prompt.system
    await home.person(2).says("Hi")
    assert "新竹" not in home.prompt.system


async def test_with_nobody_to_ask_it_shows_the_preview_and_stops(home, outside, capsys):
    (outside / "CLAUDE.md").write_text(CLAUDE)
    with pytest.raises(Problem, match="needs_yes"):
        await transfer.import_path(home.core.settings, outside, "", False, False)
    assert "Sign letters as Robin." in capsys.readouterr().out and not home.rules()


async def test_what_was_edited_retired_or_deleted_since_stays_so(home, imports):
    await imports({"CLAUDE.md": CLAUDE})
    edited, retired, deleted = home.rules()
    home.write(edited.path, home.read(edited.path).replace(edited.text, "Be kind."))
    home.write(retired.path, home.read(retired.path).replace("active", "archived"))
    (home.path / "knowledge" / deleted.path).unlink()
    report = await imports({})
    assert (report["applied"], report["known"]) == (False, 3)
    assert [rule.text for rule in home.rules()] == ["Be kind."]


async def test_an_import_that_was_undone_can_be_made_again(home, imports):
    await imports({"CLAUDE.md": CLAUDE})
    await undo(home.core.settings, home.core.db.changes.first("job = 'import'").id)
    assert not home.rules()
    await imports({})
    assert len(home.rules()) == 3


async def test_what_was_forgotten_is_not_imported_again_even_from_a_newer_file(home, imports):
    said = ["My parrot is Zanzibar", "The boiler is serviced in May"]
    await imports({"USER.md": "- Has a parrot called Zanzibar\n", **chat(*said)})
    await home.owner.says("/forget Zanzibar")
    assert not await found(home, "Zanzibar")
    report = await imports({"USER.md": "- Feeds Zanzibar\n", **chat(*said, "Zanzibar bit me")})
    assert not report["applied"] and report["skipped"][0]["reason"] == "forgotten"
    assert not await found(home, "Zanzibar") and "boiler" in (await found(home, "boiler"))[0]


async def test_messages_are_searchable_once_in_their_space_alone(home, imports):
    await imports(chat("我們下週去台南"))
    report = await imports(chat("我們下週去台南", f"Key: {home.core.settings.anthropic_api_key}"))
    assert report["messages"] == {"Family": 1}
    assert (await found(home, "台南")).count("我們下週去台南") == 1
    assert not await found(home, "台南", "shared")
    await home.owner.waits(hours=1)
    assert not home.model.requests and not home.owner.seen


async def test_past_corrections_are_only_proposed_and_only_a_few(home, imports):
    things = ["emoji", "tables", "jargon", "bold text", "slang", "footnotes", "puns", "headings"]
    said = [*(f"From now on, never use {thing}" for thing in things), "以後不要用簡體字", "Lunch?"]
    proposed = (await imports(chat(*said)))["entries"]["proposed"]
    assert len(proposed) == MAX_PROPOSED and "簡體字" in proposed[0] and not home.rules()
    assert not (await imports({}))["applied"]
    heard = await home.owner.says("/review")
    assert len(heard.with_button("Approve")) == MAX_PROPOSED and "Robin" in heard
    await home.owner.taps("Approve")
    assert len(home.rules()) == 1


@pytest.mark.parametrize("space", ["shard", "../elsewhere", "people/telegram-2", "chats/none"])
async def test_a_wrong_space_is_refused_with_the_right_ones(home, imports, space):
    with pytest.raises(Problem, match=r"no_space.*people/owner, shared"):
        await imports({"CLAUDE.md": CLAUDE}, space)
    await imports({}, "shared")
    assert len(home.rules("shared")) == 3 and not home.rules()


async def test_an_export_replaces_only_what_it_wrote(home, outside):
    async def export():
        await transfer.export(home.core.settings, "agents", outside, "")

    await home.person(2).says("From now on, no tables")
    await export()
    await home.owner.says("From now on, no emoji")
    await export()
    file = outside / "AGENTS.md"
    assert "no emoji" in file.read_text().lower() and "tables" not in file.read_text()
    file.write_text(edited := file.read_text() + "- Mine\n")
    with pytest.raises(Problem, match="not_ours"):
        await export()
    assert file.read_text() == edited


async def test_the_log_is_a_file_a_day_and_follows_forgetting(home, outside, imports):
    await imports(chat("Zanzibar is my parrot"))
    home.model.replies("Fine.", "Noted.")
    await home.owner.says("# Is <b>this</b> bold?")
    await home.person(2).says("A private matter")
    log = outside / "log"
    await transfer.export(home.core.settings, "log", log, "")
    assert sorted(path.name for path in log.iterdir()) == ["2023-11-14.md", "2027-03-02.md"]
    today = (log / "2027-03-02.md").read_text()
    assert r"> \# Is \<b\>this\</b\> bold?" in today and "> Fine." in today
    assert "10:00 Sam (telegram)" in today and "private" not in today

    (log / "mine.md").write_text("Mine")
    await home.owner.says("/forget Zanzibar")
    await transfer.export(home.core.settings, "log", log, "")
    assert sorted(path.name for path in log.iterdir()) == ["2027-03-02.md", "mine.md"]
