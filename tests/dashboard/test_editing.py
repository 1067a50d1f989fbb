"""Saving me.md, threads and notes."""

import codecs

import pytest

from knowledge.files import MAX_BYTES

ME = "people/owner/me.md"


def saved(home, path=ME):
    return (home.path / "knowledge" / path).read_bytes()


@pytest.mark.parametrize("path", [ME, "people/owner/threads.md", "people/owner/notes/a/筆記.md"])
async def test_a_save_is_committed_as_the_persons_own(home, me, path):
    page = await me.presses(await me.get("/file", path=path, edit=1), "Save", "- Likes 烏龍茶")
    assert "Saved." in page and page.texts("ins") == ["- Likes 烏龍茶"]
    last = home.git("-c", "core.quotePath=false", "show", "--name-only", "--format=%an")
    assert last.split("\n\n") == ["Edited by hand", f"{path}\n"]


async def test_the_next_reply_knows_what_was_saved(home, me):
    await home.owner.says("Hello")
    await me.presses(await me.get("/file", path=ME, edit=1), "Save", "- Keeps bees")
    await home.owner.says("Hello again")
    assert "Keeps bees" in home.prompt.system


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
async def test_the_mark_and_line_ends_stay(home, me, mark, end):
    before = mark + end.join([b"", b"- One", b"- Two", b"", b""])
    home.write(ME, before)
    page = await me.get("/file", path=ME, edit=1)
    await me.presses(page, "Save")
    assert saved(home) == before
    await me.presses(page, "Save", "\n- One\n- Three\n\n")
    assert saved(home) == before.replace(b"Two", b"Three")


async def test_neither_version_is_lost_when_the_file_changed_meanwhile(home, me):
    home.write(ME, "- One\n")
    page = await me.get("/file", path=ME, edit=1)
    home.write(ME, "- One\n- Theirs\n")
    page = await me.presses(page, "Save", "- One\n- Mine\n")
    assert page.status == 409 and home.read(ME) == "- One\n- Theirs\n"
    assert page.texts("del") == ["- Theirs"] and page.texts("textarea") == ["- One - Mine"]

    home.write(ME, "- One\n- Theirs\n- Later still\n")
    page = await me.presses(page, "Save")
    assert page.status == 409 and "- Later still" in page.texts("del")
    page = await me.presses(page, "Save")
    assert home.read(ME) == "- One\n- Mine\n" and "- Later still" in page.texts("ins")


async def test_a_note_that_was_deleted_meanwhile_can_be_saved_again(home, me):
    path = "people/owner/notes/Tea.md"
    home.write(path, "Old")
    page = await me.get("/file", path=path, edit=1)
    (home.path / "knowledge" / path).unlink()
    page = await me.presses(page, "Save", "New")
    assert page.status == 409
    await me.presses(page, "Save")
    assert home.read(path) == "New\n"


async def test_text_that_could_not_be_read_back_is_refused_and_kept(home, me):
    home.write(ME, "- One\n")
    page = await me.get("/file", path=ME, edit=1)
    for text, cause in (("<<<<<<< mine\n- Two", "git merge"), ("x" * (MAX_BYTES + 1), "2 MB")):
        page = await me.presses(page, "Save", text)
        assert cause in page and page.tree.css_first("textarea").text() == text
    assert home.read(ME) == "- One\n"


async def test_a_file_in_another_encoding_is_named_and_never_overwritten(home, me):
    page = await me.get("/file", path=ME, edit=1)
    home.write(ME, big5 := "- 住在新竹".encode("big5"))
    assert "UTF-8" in await me.get("/file", path=ME, edit=1)
    assert "has a problem" in await me.get("/memory")
    page = await me.presses(page, "Save", "- Mine")
    assert "UTF-8" in page and page.texts("textarea") == ["- Mine"] and saved(home) == big5


async def test_a_password_stays_out_of_git(home, me):
    page = await me.get("/file", path=ME, edit=1)
    page = await me.presses(page, "Save", "- My password is hunter2hunter2")
    assert "not committed" in page and "looks like a key or password" in page
    assert "hunter2" not in home.git("log", "-p")
