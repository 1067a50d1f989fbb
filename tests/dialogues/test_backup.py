"""`heedful backup` and `heedful restore`."""

import asyncio
import gzip
import io
import json
import sqlite3
import tarfile
import time
from contextlib import closing

import pytest

from adapters.cli import transfer
from bot.chat import Chat, Incoming, Outgoing, Problem
from bot.memory import recall
from bot.memory.credentials import without_login
from bot.records import Change, Decision, Details, Envelope, Event, Reminder, Source
from bot.scene import Scene
from bot.settings import load_settings
from knowledge.edits import Edit
from knowledge.repository import FormatError
from knowledge.rules import Rule


@pytest.fixture
def archive(tmp_path_factory):
    return tmp_path_factory.mktemp("backups") / "one.tar.gz"


@pytest.fixture
def empty(tmp_path_factory):
    return load_settings({"HEEDFUL_HOME": str(tmp_path_factory.mktemp("new") / "home")})


async def restore(home, archive):
    await home.stop()
    try:
        await transfer.restore(load_settings(home.env()), archive, True)
    finally:
        await home.start()
    home.inbox.resume()


async def test_everything_comes_back_and_what_was_there_is_kept(home, archive):
    home.model.replies("Lovely.", "Hello 😀")
    await home.owner.says("We toured Tainan")
    await home.owner.says("From now on, no emoji")
    home.write("people/owner/notes/茶.md", "Not committed yet")
    history = home.git("log", "--format=%H")
    await transfer.backup(home.core.settings, archive)
    await home.owner.says("From now on, no tables")

    await restore(home, archive)
    assert home.git("log", "--format=%H") == history and len(home.rules()) == 1
    assert home.read("people/owner/notes/茶.md") == "Not committed yet"
    assert await recall.search(Scene.at_desk(home.core), "Tainan", ["people/owner"])
    assert (await home.owner.says("Hi")).text == "Hello"
    [kept] = home.path.glob("before-restore-*")
    assert len(list(kept.glob("knowledge/people/owner/rules/*"))) == 2
    assert (kept / "state.db").exists() and not archive.stat().st_mode & 0o077


async def test_no_secret_is_in_a_backup(home, archive, empty):
    secrets = [f"hush{letter * 8}" for letter in "abcdefghi"]
    a, b, c, d, e, f, g, h, i = secrets
    (home.path / ".env").write_text(f"GITHUB_TOKEN={a}\nHEEDFUL_DAILY_BUDGET=2\n")
    remote = f"https://me:{c}@127.0.0.1:1/k.git"
    (home.path / "config.toml").write_text(f'mail_password = "{b}"\ngit_remote = "{remote}"\n')
    local = {"command": "tool", "args": ["--api-key", d, "--fast"], "env": {"KEY": e}}
    hosted = {"url": f"http://127.0.0.1:1/mcp?token={f}", "headers": {"Authorization": g}}
    (home.path / "mcp.json").write_text(json.dumps({"mcpServers": {"a": local, "b": hosted}}))
    address = f"http://me:{h}@127.0.0.1:1/feed?auth={i}&page=2"
    home.core.db.sources.add(Source(space="people/owner", person="owner", address=address))
    home.core.db.events.add(Event(kind="message", at=0, text=f"follow {address}"))
    home.core.db.events.add(Event(kind="item", at=0, text="News", details=Details(url=address)))
    home.git("remote", "add", "origin", remote)
    home.write("people/owner/me.md", f"- Likes tea\n- Uses {a}\n")
    (home.path / "knowledge/link.md").symlink_to(home.path / ".env")
    settings = load_settings(home.env())
    await transfer.backup(settings, archive)
    raw = gzip.decompress(archive.read_bytes())
    assert not [s for s in [*secrets, settings.telegram_bot_token] if s.encode() in raw]

    await transfer.restore(empty, archive, True)
    restored = load_settings({"HEEDFUL_HOME": str(empty.home)})
    assert (restored.daily_budget, restored.owner) == (2, settings.owner)
    assert restored.git_remote == "https://127.0.0.1:1/k.git"
    assert "--fast" in (empty.home / "mcp.json").read_text()
    assert "Likes tea" in (empty.home / "knowledge/people/owner/me.md").read_text()

    await restore(home, archive)  # Where the secrets are, they stay.
    assert b in (home.path / "config.toml").read_text()
    assert e in (home.path / "mcp.json").read_text()


@pytest.mark.parametrize(
    ("address", "clean"),
    [
        ("https://token@example.org/a.git", "https://example.org/a.git"),
        ("imaps://me%40example.org:p@ss@example.org/", "imaps://me%40example.org@example.org/"),
        ("imaps://me@example.org:pass@example.org/", "imaps://me@example.org@example.org/"),
        ("imaps://me@example.org:993/INBOX", None),
        ("git@example.org:me/a.git", None),
        ("ssh://git@example.org:22/a.git", None),
        ("https://example.org/@me/feed?author=kim&keywords=tea", None),
        ("https://example.org/private-blog/feed", None),
        (f"https://example.org/private-{'0f' * 16}/a.ics", "https://example.org/private-/a.ics"),
    ],
)
def test_an_address_loses_its_credentials_and_nothing_else(address, clean):
    assert without_login(address) == (clean or address)


async def test_nothing_is_sent_twice(home, archive, capsys):
    me, db, now = home.owner, home.core.db, time.time()
    await me.says("From now on, no emoji")
    await me.waits(days=2)
    chat, mine = Chat("telegram", str(me.user)), {"person": "owner", "space": "people/owner"}
    for id, days, cron in (("once", 3, ""), ("daily", 3, "0 9 * * *"), ("later", 9, "")):
        due = now + days * 86400
        db.reminders.add(
            Reminder(id=id, text=id, place=chat, due=due, cron=cron, zone="UTC", **mine)
        )
    db.decisions.add(Decision(id="d-act", kind="remote", at=now, **mine))
    home.core.outbox.put([Envelope(chat, Outgoing("Waiting"), "en")], "people/owner")
    home.inbox._store(Incoming(key="k", chat=chat, sender=chat.id, at=now, text="/rules"))
    edit, receipt = Edit(None, Rule.new("people/owner", "Be brief.")), Outgoing("Saved")
    db.changes.add(
        Change(id="c", title="Add", edits=(edit,), receipt=(Envelope(chat, receipt, "en"),))
    )
    await transfer.backup(home.core.settings, archive)
    heard = await me.waits(days=5)
    assert "Waiting" in heard and "once" in heard and db.mark("digest:owner", "")
    newest = db.value("SELECT max(id) FROM events")

    assert not await me.hears(restore(home, archive))
    assert "once" in capsys.readouterr().out
    await home.core.changes.settle([], home.core.spending.today)
    assert not await me.waits(minutes=1) and len(home.rules()) == 2
    assert home.core.db.decisions.get("d-act").state == "stale"
    heard = await me.waits(days=2, minutes=1)
    assert "later" in heard and "daily" in heard and "once" not in heard
    assert not home.core.db.events.where("id <= ? AND at > ?", newest, now + 6 * 86400)


async def test_a_backup_taken_amid_changes_agrees_with_itself(home, archive, empty):
    async def learn():
        for n in range(12):
            rule = Rule.new("people/owner", f"Rule {n}.")
            await Scene.at_desk(home.core).change(f"c{n}", "Add", [Edit(None, rule)])

    learning = asyncio.create_task(learn())
    while not home.core.db.changes.get("c2"):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await asyncio.gather(learning, transfer.backup(home.core.settings, archive))
    await transfer.restore(empty, archive, True)
    with closing(sqlite3.connect(empty.home / "state.db")) as db:
        [(done, journalled)] = db.execute("SELECT sum(state = 'done'), count(*) FROM changes")
    assert 2 <= done <= len(list(empty.home.glob("knowledge/people/*/rules/*"))) <= journalled


async def test_a_restore_waits_for_heedful_to_stop_and_a_backup_overwrites_nothing(home, archive):
    await transfer.backup(home.core.settings, archive)
    with pytest.raises(Problem, match="exists"):
        await transfer.backup(home.core.settings, archive)
    with pytest.raises(Problem, match="running"):
        await transfer.restore(home.core.settings, archive, True)


async def test_a_broken_database_can_be_restored_over(home, archive, empty):
    await transfer.backup(home.core.settings, archive)
    empty.home.mkdir()
    (empty.home / "state.db").write_text("ruined" * 100)
    await transfer.restore(empty, archive, True)
    assert next(empty.home.glob("before-restore-*/state.db")).read_text().startswith("ruined")


def repacked(archive, name, data=b"x", **fields):
    packed, extra = io.BytesIO(), tarfile.TarInfo(name)
    for field, value in {"size": len(data), **fields}.items():
        setattr(extra, field, value)
    with tarfile.open(archive) as old, tarfile.open(fileobj=packed, mode="w:gz") as new:
        members = {member.name: (member, old.extractfile(member)) for member in old}
        for member, file in (members | {name: (extra, io.BytesIO(data))}).values():
            new.addfile(member, file)
    return packed.getvalue()


async def test_a_bad_archive_changes_nothing(home, archive, empty):
    await transfer.backup(home.core.settings, archive)
    whole = archive.read_bytes()
    names = ("../out", "knowledge/../../out", f"{empty.home}/out", ".env", "knowledge/.git/config")
    cases = [
        *((repacked(archive, name), "unsafe") for name in names),
        (repacked(archive, "knowledge/a", b"", type=tarfile.SYMTYPE, linkname=".."), "unsafe"),
        (repacked(archive, "backup.json", b'{"format": 2}'), "bad"),
        (repacked(archive, "knowledge/.heedful-format", b"2"), "knowledge"),
        (repacked(archive, "knowledge.bundle"), "no_history"),
        *((data, "not_backup") for data in (b"", b"text", whole[:-200], whole[:-8] + bytes(8))),
    ]
    for data, cause in cases:
        archive.with_name("bad").write_bytes(data)
        with pytest.raises((Problem, FormatError), match=cause):
            await transfer.restore(empty, archive.with_name("bad"), True)
        assert all(path.suffix == ".lock" for path in empty.home.iterdir())
        assert list(empty.home.parent.iterdir()) == [empty.home]
