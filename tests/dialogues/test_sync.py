"""The git remote: a bare repository, and a clone on the owner's laptop."""

import asyncio
import subprocess

import pytest

from bot.jobs import syncing
from bot.locales import plain

ME = "people/owner/me.md"
FACTS = "- Lives in {}\n- Drinks tea\n- Cycles\n- Swims\n- Plays {}\n"


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Sam", "-c", "user.email=sam@localhost", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True, text=True).stdout


class Laptop:
    def __init__(self, folder, knowledge):
        self.remote, self.path = folder / "remote.git", folder / "laptop"
        git(folder, "clone", "--bare", "--no-local", knowledge, self.remote)
        git(folder, "clone", self.remote, self.path)

    def pushes(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text) if text else (self.path / name).unlink()
        git(self.path, "add", "-A")
        git(self.path, "commit", "-m", "Edit")
        git(self.path, "push")

    @property
    def published(self):
        return git(self.remote, "log", "-p", "main")


@pytest.fixture
async def laptop(home, tmp_path_factory):
    home.write(ME, FACTS.format("Hsinchu", "chess"))
    home.write("people/telegram-2/notes/Diagnosis.md", "Asthma\n")
    await home.core.changes.settle(home.core.repository.names(), home.core.spending.today)
    await home.owner.says("/help")
    laptop = Laptop(tmp_path_factory.mktemp("elsewhere"), home.path / "knowledge")
    await home.restart(HEEDFUL_GIT_REMOTE=str(laptop.remote))
    return laptop


async def synced(home):
    return await home.owner.waits(minutes=5)


async def test_edits_are_merged_and_pushed_only_when_that_is_set_up(home, laptop):
    home.write(ME, FACTS.format("Hsinchu", "go"))
    laptop.pushes({ME: FACTS.format("Tainan", "chess"), "people/owner/rules/a.md": "No emoji.\n"})
    assert not await synced(home)
    assert home.read(ME) == FACTS.format("Tainan", "go") and "Plays go" not in laptop.published
    home.model.replies("Hello 😀")
    assert (await home.owner.says("Hi")).text == "Hello"

    await home.restart(HEEDFUL_GIT_PUSH="true")
    assert not await synced(home) and "Plays go" in laptop.published


async def test_an_empty_remote_is_filled(home, tmp_path_factory):
    git(remote := tmp_path_factory.mktemp("remote"), "init", "--bare")
    await home.restart(HEEDFUL_GIT_REMOTE=str(remote), HEEDFUL_GIT_PUSH="true")
    await synced(home)
    assert git(remote, "rev-parse", "main") == home.git("rev-parse", "HEAD")


@pytest.mark.parametrize(("button", "city"), [("Keep mine", "Taipei"), ("Take theirs", "Tainan")])
async def test_a_conflict_is_asked_once_and_reaches_no_prompt(home, laptop, button, city):
    home.write(ME, mine := FACTS.format("Taipei", "chess"))
    laptop.pushes({ME: FACTS.format("Tainan", "go")})
    heard = await synced(home)
    assert "Taipei" in heard and "Tainan" in heard and home.read(ME) == mine
    laptop.pushes({"shared/notes/Later.md": "More\n"})
    assert not await synced(home)
    assert ME in await home.owner.says("/review")
    home.model.replies("Taipei.")
    await home.owner.says("Where do I live?")
    assert "Tainan" not in home.prompt.system + home.prompt.text

    await home.owner.taps(button, on=heard[-1])
    assert not await home.owner.waits(seconds=5)
    assert home.read(ME) == FACTS.format(city, "go") and home.read("shared/notes/Later.md")
    assert not home.git("status", "--porcelain") and not await synced(home)


@pytest.mark.parametrize(("button", "exists"), [("Keep mine", True), ("Take theirs", False)])
async def test_a_conflict_in_anothers_space_shows_nothing_of_it(home, laptop, button, exists):
    note = "people/telegram-2/notes/Diagnosis.md"
    home.write(note, "Asthma, mild\n")
    laptop.pushes({note: ""})
    await synced(home)
    await home.owner.says("/review")
    assert "Asthma" not in home.owner.seen and "Diagnosis" not in home.owner.seen
    await home.owner.taps(button)
    assert not await synced(home)
    assert (home.path / "knowledge" / note).exists() == exists


async def test_a_conflict_that_is_settled_elsewhere_is_withdrawn(home, laptop):
    home.write(ME, FACTS.format("Taipei", "chess"))
    laptop.pushes({ME: FACTS.format("Tainan", "chess")})
    await synced(home)
    laptop.pushes({ME: FACTS.format("Taipei", "chess")})
    await synced(home)
    assert not (await home.owner.says("/review")).with_button("Approve")


async def test_a_failing_remote_is_reported_once_each_time_it_breaks(home, laptop):
    for _ in range(2):
        away = laptop.remote.rename(laptop.remote.with_name("away"))
        assert "can't sync" in await synced(home) and not await synced(home)
        away.rename(laptop.remote)
        assert not await synced(home)


async def test_a_silent_remote_holds_up_nothing_and_its_password_is_not_shown(home, monkeypatch):
    calls = asyncio.Queue()
    await home.owner.says("/help")
    async with await asyncio.start_server(lambda _, w: calls.put_nowait(w), "127.0.0.1") as server:
        port = server.sockets[0].getsockname()[1]
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        await home.restart(HEEDFUL_GIT_REMOTE=f"http://me:opensesame@127.0.0.1:{port}/k.git")
        job, call = asyncio.create_task(syncing.run(home.core)), await calls.get()
        assert "Saved" in await home.owner.says("From now on, no emoji") and not job.done()
        call.close()
        await job
        monkeypatch.setattr(syncing, "PATIENCE", 0.2)
        assert "isn't answering" in await synced(home)
        while not calls.empty():
            calls.get_nowait().close()
    assert "can't sync" in home.owner.seen and "opensesame" not in home.owner.seen


@pytest.mark.parametrize("cause", ["markers", "link", "foreign"])
async def test_what_must_not_come_in_is_refused(home, laptop, cause):
    if cause == "link":
        (laptop.path / "shared/me.md").symlink_to("SOUL.md")
    marked = {ME: "<<<<<<< HEAD\n- A\n=======\n- B\n>>>>>>> main\n"}
    laptop.pushes({"markers": marked, "link": {}, "foreign": {".heedful-format": "2\n"}}[cause])
    before = home.git("rev-parse", "HEAD")
    assert plain("en", f"sync.{cause}") in await synced(home)
    assert home.git("rev-parse", "HEAD") == before and not home.git("status", "--porcelain")


async def test_a_purge_is_not_undone_by_the_next_fetch(home, laptop):
    def is_stored():
        command = ["git", "cat-file", "--batch-all-objects", "--batch"]
        return b"Hsinchu" in subprocess.check_output(command, cwd=home.path / "knowledge")

    await synced(home)
    await home.owner.says("/forget Hsinchu")
    await home.owner.taps(plain("en", "button.purge"))
    laptop.pushes({"shared/notes/New.md": "New\n"})
    assert "purged" in await synced(home) and not is_stored()
    assert not await synced(home) and not is_stored()

    home.git("push", "--force", str(laptop.remote), "main")
    git(laptop.path, "fetch")
    git(laptop.path, "checkout", "-B", "main", "origin/main")
    laptop.pushes({"shared/notes/New.md": "New\n"})
    assert not await synced(home) and home.read("shared/notes/New.md") and not is_stored()
