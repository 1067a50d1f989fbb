"""Files that people edit while Heedful runs, as seen from a chat."""

import subprocess

import pytest

from tests.home import Home

RULE = "---\nid: r-aaaa\nstatus: active\ncreated: 2027-01-04\nchecks: [no_emoji]\nmood: calm\n---\n"
RULE += "No emoji.\n"
SPELLINGS = {
    "clean": str,
    "byte-order mark": "\ufeff{}".format,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "stars": lambda text: text.replace("- L", "* L"),
    "full-width": lambda text: text.replace(": ", "："),
    "upper case": lambda text: text.replace("status: active", "Status: Active"),
    "slashed date": lambda text: text.replace("2027-01-04", "2027/1/4"),
    "no front matter": lambda text: text.rpartition("---\n")[2],
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
async def test_a_file_as_people_save_it_works_and_survives_a_write(home, spell):
    facts = spell("".join(f"- Likes tea number {n}\n" for n in range(300)))
    home.write("people/owner/me.md", facts)
    home.write("people/owner/rules/mine.md", spell(RULE))
    home.model.replies("Hi 😀")
    assert (await home.owner.says("Hello")).text == "Hi"
    assert "- Likes tea number 0" in home.prompt.system
    assert home.git("log", "-1", "--format=%an") == "Edited by hand\n"
    await home.owner.says("/remember 記住🙂 locker 52")
    saved = (home.path / "knowledge/people/owner/me.md").read_bytes()
    assert saved.startswith(facts.encode()) and "記住🙂".encode() in saved
    assert not home.git("status", "--porcelain")


async def test_an_unreadable_file_is_named_once_and_never_overwritten(anywhere):
    big5 = "- 住在新竹\n".encode("big5")
    anywhere.write("people/owner/me.md", big5)
    heard = await anywhere.owner.says("Hello")
    assert "people/owner/me.md" in heard and "UTF-8" in heard and "Fine." in heard
    assert (await anywhere.owner.says("Hello")).text == "Fine."
    assert "people/owner/me.md" in await anywhere.owner.says("/remember locker 52")
    assert (anywhere.path / "knowledge/people/owner/me.md").read_bytes() == big5


async def test_a_repeated_id_is_named_to_its_steward_alone(home):
    for name in "ab":
        home.write(f"shared/rules/{name}.md", RULE)
    assert (await home.person(2).says("Hello")).text == "Fine."
    assert "shared/rules/b.md" in await home.owner.says("Hello")


async def test_a_home_inside_a_notes_repository_leaves_it_alone(tmp_path, clock):
    def git(*arguments):
        return subprocess.check_output(["git", "-C", tmp_path, *arguments], text=True)

    git("init", "-q")
    (tmp_path / ".gitignore").write_text("*.bak\n")
    git("add", ".gitignore")
    async with Home(tmp_path / "heedful", ["telegram"], clock) as home:
        await home.owner.says("From now on, no emoji")
        assert home.rules()
    assert (tmp_path / ".gitignore").read_text() == "*.bak\n"
    status = git("status", "--porcelain", "-uall").splitlines()
    assert [line for line in status if not line.endswith(".lock")] == ["A  .gitignore"]
