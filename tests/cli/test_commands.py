import asyncio
import os
import re
from contextlib import asynccontextmanager
from datetime import date, timedelta

import pytest

from adapters.cli.desk import desk
from bot.chat import Chat
from bot.records import Case
from bot.settings import load_settings
from tests.standins.claude import Claude, Fail
from tests.standins.website import Website

OWN = "people/owner"
REPORTS = ["rules", "review", "search x", "lint", "dream", "evolve", "sense", "sense list", "test"]
FEED = """<rss version="2.0"><channel><title>Tea news</title>{}</channel></rss>"""
ITEM = "<item><guid>{0}</guid><title>{0}</title></item>"


def rule(text, id, **fields):
    fields = {"id": id, "created": "2020-01-01"} | fields
    return "".join(["---\n", *(f"{k}: {v}\n" for k, v in fields.items()), f"---\n{text}\n"])


def propose(heedful, *texts):
    for n, text in enumerate(texts):
        heedful.write(f"{OWN}/rules/{n}.md", rule(text, f"r-p{n}", status="proposed"))


async def followed(heedful):
    return [rule["text"] for rule in (await heedful("rules", "--json")).json]


@asynccontextmanager
async def database():
    async with desk(load_settings()) as scene:
        yield scene.core.db


@pytest.mark.parametrize("command", REPORTS)
async def test_a_new_home_reports_in_words_and_in_json(heedful, command):
    words, data = await heedful(*command.split()), await heedful(*command.split(), "--json")
    assert (words.status, words.out.count("\n"), words.err) == (0, 1, "")
    assert data.status == 0 and not any(data.json.values() if data.json else ())


def test_no_model_or_platform_is_imported(heedful):
    modules = "looking, reviewing, tidying, sensing, testing, doctor, setup"
    ran = heedful.process(python=["-X", "importtime", "-c", f"from adapters.cli import {modules}"])
    ran.stderr += heedful.process("doctor", python=["-X", "importtime"]).stderr
    imported = set(re.findall(r"\| +(\w+)", ran.stderr.decode()))
    assert "sqlite_utils" in imported
    assert not imported & {"anthropic", "telegram", "slack_sdk", "linebot", "mcp", "gguf"}


async def test_json_may_be_asked_for_before_the_subcommand(heedful):
    assert (await heedful("sense", "--json", "list")).json == []


async def test_version(heedful):
    assert re.fullmatch(r"heedful \d+\.\d+\.\d+\n", (await heedful("--version")).out)


async def test_another_persons_space_never_shows(heedful):
    for space, word in ((OWN, "mine"), ("people/telegram-2", "theirs")):
        heedful.write(f"{space}/rules/a.md", f"Say {word}.")
        heedful.write(f"{space}/rules/b.md", rule(f"Try {word}.", "r-b", status="proposed"))
        heedful.write(f"{space}/rules/{word}.md", b"\xff\xfe\xfd")
        heedful.write(f"{space}/notes/{word}.md", f"Oolong is {word}.")
    for command in ("rules --all", "review", "search oolong", "lint", "dream --dry-run", "doctor"):
        out = (await heedful(*command.split())).out
        assert "mine" in out and "theirs" not in out, command


async def test_rules_can_be_filtered(heedful):
    heedful.write(f"{OWN}/rules/a.md", "Use metric units.")
    heedful.write(f"{OWN}/rules/b.md", rule("Use short units.", "r-b", status="archived"))
    heedful.write("shared/rules/c.md", "Be brief.")
    assert len((await heedful("rules", "UNITS", "--json")).json) == 1
    assert len((await heedful("rules", "units", "--all", "--json")).json) == 2
    assert "Be brief. (everyone" in (await heedful("rules")).out


async def test_stored_text_stays_text(heedful):
    text = "Use **[red]x[/red]** <b> \x1b[2J\x9b1m\u202e"
    heedful.write(f"{OWN}/notes/a.md", text)
    heedful.write(f"{OWN}/rules/a.md", rule(text, "r-a", status="proposed"))
    for command in ("rules --all", "review", "search red", "search red --json"):
        out = (await heedful(*command.split())).out
        assert "**[red]x[/red]** <b>" in out and not re.search("[\x1b\x9b\u202e]", out), command


async def test_a_hit_shows_the_words_that_matched(heedful):
    heedful.write(f"{OWN}/notes/茶.md", "開場白。" * 200 + "烏龍茶要用滾水。")
    assert "烏龍茶要用滾水" in (await heedful("search", "烏龍茶")).out


async def test_the_owners_language_outranks_the_terminals(heedful):
    heedful.export(LC_ALL="zh_CN.UTF-8")
    assert "还没有来源" in (await heedful("sense", "list")).out
    async with database() as db:
        assert not db.people.get("owner").language
        db.people.update(db.people.get("owner"), language="zh-Hant")
    assert "還沒有來源" in (await heedful("sense", "list")).out
    assert "沒有終端機" in (await heedful("setup")).err


def test_a_closed_pipe_keeps_the_status_and_an_ascii_locale_keeps_the_text(heedful):
    heedful.write(f"{OWN}/rules/a.md", "請用繁體中文。")
    heedful.write(f"{OWN}/rules/b.md", b"\xff\xfe\xfd")
    reader, writer = os.pipe()
    os.close(reader)
    ran = heedful.process("lint", stdout=writer)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (1, b"")
    ran = heedful.process("rules", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert "請用繁體中文" in ran.stdout.decode()


@pytest.mark.parametrize(
    "command",
    [
        ["undo", "nothing"],
        ["undo", "\udcff"],
        ["review", "approve", "1"],
        ["review", "reject", "\udcff"],
        ["sense", "add", ""],
        ["sense", "add", "no address"],
        ["sense", "remove", "9" * 30],
        ["sense", "results", "missing.csv"],
    ],
)
async def test_bad_input_is_one_line(heedful, command):
    ran = await heedful(*command)
    assert (ran.status, ran.out, ran.err.count("\n")) == (1, "", 1)


@pytest.mark.parametrize("command", ["import", "backup", "restore", "export log --to"])
async def test_an_empty_path_is_not_the_current_folder(heedful, command):
    ran = await heedful(*command.split(), "")
    assert ran.status == 2 and "The path is empty" in ran.err


@pytest.mark.parametrize("path", ["~no-such-user/notes", "loop"])
async def test_a_path_that_leads_nowhere_is_named(heedful, tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loop").symlink_to("loop")
    ran = await heedful("import", path)
    assert ran.status == 1 and "I can't open it" in ran.out


@pytest.mark.parametrize("name", ["state.db", "knowledge", "knowledge/.heedful-format"])
async def test_a_damaged_home_names_the_file(heedful, name):
    path = heedful.home / name
    path.parent.mkdir(parents=True)
    path.write_bytes(b"\xff" * 200)
    ran = await heedful("rules")
    assert (ran.status, ran.err.count("\n")) == (1, 1) and str(path) in ran.err
    assert path.read_bytes() == b"\xff" * 200


async def test_decisions_are_taken_by_number_or_id_and_once(heedful):
    propose(heedful, "Use metric units.", "Sign off warmly.")
    listed = {d["text"].count("metric"): d for d in (await heedful("review", "--json")).json}
    approved = await heedful("review", "approve", "9", listed[1]["number"])
    assert approved.status == 1 and "9: There is no such decision" in approved.err
    assert (await heedful("review", "reject", listed[0]["id"])).status == 0
    assert await followed(heedful) == ["Use metric units."]
    assert "already rejected" in (await heedful("review", "approve", listed[0]["id"])).err
    await heedful(*re.search("heedful (undo .*)", approved.out)[1].split())
    assert await followed(heedful) == []


async def test_review_decides_nothing_unasked(heedful):
    propose(heedful, "Use metric units.")
    for ran in (await heedful("review"), await heedful("review", "--yes", typing=["1"])):
        assert "heedful review approve" in ran.out
    assert (await heedful("review", typing=[""])).status == 0
    assert (await heedful("review", typing=["\x03"])).status == 130
    assert await followed(heedful) == []


async def test_a_rule_is_reworded_then_approved_at_the_prompt(heedful):
    propose(heedful, "Use metric units.")
    await heedful("review", typing=["what", "3", "\x15Use SI units.", "1"])
    assert await followed(heedful) == ["Use SI units."]


async def test_lint_fixes_what_it_can_and_fails_on_red(heedful):
    file = heedful.write(f"{OWN}/rules/a.md", "Never use emoji.")
    heedful.write(f"{OWN}/notes/Tea.md", "Oolong.")
    assert any(finding["fixable"] for finding in (await heedful("lint", "--json")).json)
    assert (await heedful("lint", "--fix", "--json")).json == []
    assert "no_emoji" in file.read_text()
    broken = heedful.write(f"{OWN}/rules/b.md", b"\xff\xfe\xfd")
    ran = await heedful("lint", "--fix")
    assert ran.status == 1 and "rules/b.md" in ran.out
    assert broken.read_bytes() == b"\xff\xfe\xfd"


async def test_evolve_suggests(heedful):
    day = date.today() - timedelta(40)  # noqa: DTZ011
    heedful.write(f"{OWN}/threads.md", f"## Waiting for\n- The printer's quote, since {day}\n")
    assert "printer" in (await heedful("evolve")).out


@pytest.fixture
async def stale(heedful):
    heedful.write(f"{OWN}/rules/a.md", rule("Use metric units.", "r-a", kind="operational"))
    heedful.write("shared/rules/b.md", rule("Sign off warmly.", "r-b", kind="operational"))


async def test_dream_shows_its_plan_and_waits_for_a_yes(heedful, stale):
    unattended = await heedful("dream")
    assert unattended.status == 1 and "metric" in unattended.out and "--yes" in unattended.err
    assert len((await heedful("dream", "--json")).json["plan"]) == 2
    await heedful("dream", typing=[""])
    await heedful("dream", "--dry-run", "--yes")
    assert len(await followed(heedful)) == 2


async def test_dream_is_one_commit_that_the_printed_command_reverts(heedful, stale):
    ran = await heedful("dream", typing=["y"])
    assert await followed(heedful) == []
    assert sum("dream" in subject for subject in heedful.commits()) == 1
    await heedful(*re.search("heedful (undo .*)", ran.out)[1].split())
    assert len(await followed(heedful)) == 2


async def test_undo_in_the_terminal_chat_reverts_a_dream(heedful, stale):
    assert (await heedful("dream", "--yes", "--json")).json["change"]
    async with Claude() as model:
        ran = await asyncio.to_thread(heedful.process, typed=b"/undo\n", **model.env())
    assert b"Undone" in ran.stdout
    assert len(await followed(heedful)) == 2


@pytest.fixture
async def model(heedful):
    heedful.write(f"{OWN}/rules/a.md", rule("Never use emoji.", "r-a", checks="[no_emoji]"))
    async with database() as db, Claude() as model:
        about = {"rule": f"{OWN}/r-a", "space": OWN, "person": "owner", "events": ()}
        words = {"request": "Greet me", "rejected": "Hi 🎉", "complaint": "No emoji"}
        db.cases.add(Case(place=Chat("terminal", "owner"), **about, **words))
        heedful.export(**model.env())
        yield model


async def test_nothing_is_spent_before_the_estimate_is_accepted(heedful, model):
    for ran in (await heedful("test"), await heedful("test", typing=["n"])):
        assert ran.status == 1 and "US$" in ran.err
    assert not model.requests


async def test_a_regression_fails_the_test(heedful, model):
    model.habits["reply"] = lambda request: "Hi" if "Never use emoji" in request.text else "Hi 🎉"
    ran = await heedful("test", "--yes", "--json")
    assert (ran.status, ran.json[0]["passed_with"], ran.json[0]["passed_without"]) == (0, 3, 0)
    model.habits["reply"] = "Hi 🎉"
    ran = await heedful("test", typing=["y"])
    assert ran.status == 1 and "Regressed" in ran.out


async def test_a_failing_model_is_no_pass(heedful, model, monkeypatch):
    monkeypatch.setattr("bot.model.WAITS", ())
    model.habits["reply"] = Fail(500)
    ran = await heedful("test", "--yes")
    assert (ran.status, ran.out) == (1, "") and "the test stopped" in ran.err


async def test_a_source_is_added_polled_diagnosed_and_removed(heedful):
    async with Website() as site:
        heedful.export(HEEDFUL_PRIVATE_HOSTS=site.host)
        address = site.put("/private-path", FEED.format(ITEM.format("Sencha")), "text/xml")
        assert "Tea news" in (await heedful("sense", "add", address)).out
        site.put("/private-path", FEED.format(ITEM.format("Oolong")), "text/xml")
        assert (await heedful("sense", "--json")).json["new"] == 1
        assert "Oolong" in (await heedful("search", "oolong")).out
        assert "private-path" not in (await heedful("sense", "list", "--json")).out
        site.put("/private-path", "", status=500)
        assert (await heedful("sense")).status == 1
    ran = await heedful("doctor")
    assert ran.status == 1 and "heedful sense remove 1" in ran.out
    await heedful("sense", "remove", "1")
    assert (await heedful("sense", "list", "--json")).json == []


async def test_results_are_read_from_an_export(heedful, tmp_path):
    (tmp_path / "posts.csv").write_text("Title,Likes\nSpring tea,12\nAutumn tea,30\n")
    assert (await heedful("sense", "results", tmp_path / "posts.csv")).status == 0
    assert "30" in (await heedful("search", "autumn")).out
