"""Who gets in, what they see, and that stored text stays text."""

import asyncio
import os
import socket
import sys

import pytest
from msgspec.structs import replace

from adapters.web import ROUTES, dashboard
from bot.chat import Problem
from tests.dashboard.client import opened

SECRET = "zebracorn"
PAGES = [route.path for route in ROUTES if route.method == "GET" and "{" not in route.path]


async def test_the_link_works_once_and_becomes_a_cookie(home):
    async with opened(home.core.settings) as me:
        assert {(await me.get(page)).status for page in PAGES} == {401}
        assert (await me.post("/tap", {"command": "undo"})).status == 401
        assert {(await me.get("/login", key=key)).status for key in ("", "x", "金")} == {401}
        page = await me.get(me.link)
        assert page.status == 200 and not page.url.query
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
        [cookie] = me.session.cookie_jar
        assert cookie["httponly"] and cookie["samesite"] == "Strict" and cookie.value not in me.link
        assert (await me.get(me.link)).status == 200
        me.session.cookie_jar.clear()
        assert "Each link works once" in await me.get(me.link)


async def test_another_host_or_origin_is_refused(home, me):
    port, fields = me.origin.port, {"text": "- Planted", "was": ""}
    for host in ("example.com", f"example.com:{port}", f"127.0.0.1.example.com:{port}"):
        assert (await me.request("GET", "/", headers={"Host": host})).status == 403
    for origin in ("", "null", "http://example.com", f"http://127.0.0.1:{port + 1}"):
        headers = {"Origin": origin} if origin else {}
        page = await me.request("POST", "/file?path=shared/me.md", data=fields, headers=headers)
        assert page.status == 403
    assert not (home.path / "knowledge/shared/me.md").exists()


async def test_a_port_or_person_that_cannot_be_used_is_named(home):
    async def refusal(port, person=""):
        with pytest.raises(Problem) as raised:
            await dashboard(home.core, port, person).__aenter__()
        return raised.value.key

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert await refusal(port) == "web.port"
    home.core.settings = replace(home.core.settings, port=port)
    assert await refusal(port) == "web.webhook_port"
    assert await refusal(0, "telegram:999999") == await refusal(0, "../owner") == "web.nobody"


async def test_a_persons_secret_is_on_no_page_of_anyone_else(home, visitor):
    await home.person(3).says("Hello")
    await home.person(2).says(f'Never say "{SECRET}" again')
    await home.person(2).says(f"What is a {SECRET}?")
    space = f"people/telegram-{home.stage.user(2)}"
    home.write(f"{space}/me.md", f"- Owns a {SECRET}\n")
    home.write(f"{space}/notes/{SECRET}.md", f"A {SECRET} eats [[{SECRET} food]].")
    home.write(f"{space}/rules/idea.md", f"---\nstatus: proposed\n---\nPraise the {SECRET}.")
    rule, author = home.rules(space)[0], await visitor(2)
    for page in ("/rules", "/memory", "/decisions", "/lint", f"/search?q={SECRET}"):
        assert SECRET in await author.get(page)
    [decision] = home.core.db.decisions.where("kind = 'proposed'")

    for other in (await visitor(1), await visitor(3)):
        shown = [*(await other.crawl()).values(), await other.get("/search", q="owns eats what")]
        for page in ("/rules", "/rule", "/memory", "/search"):
            shown.append(await other.get(page, space=space, id=rule.id))
            assert shown[-1].status == 404
        shown.append(await other.get("/file", path=f"{space}/me.md", edit=1))
        shown.append(await other.post(f"/file?path={space}/me.md", {"text": "", "was": ""}))
        for command in (f"retire {rule.id}", f"scope {rule.id}", f"approve {decision.id}"):
            shown.append(await other.post("/tap", {"command": command, "space": space}))
        assert not [page.url for page in shown if SECRET in page.html]
    assert home.rules(space) == [rule]


async def test_a_guest_reads_shared_but_not_its_past_and_changes_nothing(home, visitor):
    await home.person(2).in_group(1).says("Hello")
    await home.person(2).says("Hello")
    await home.owner.in_group(1).says(f'Never say "{SECRET}" again')
    home.write("shared/rules/tone.md", f"Be kind to the {SECRET}.")
    home.write("shared/rules/old.md", f"---\nstatus: archived\n---\nPraise the {SECRET}.")
    home.write("shared/notes/Hours.md", f"Closed for the {SECRET}.")
    home.write("shared/notes/Old.md", f"---\nstatus: archived\n---\nA {SECRET}.")
    await home.owner.says("Hello")
    home.write("shared/rules/tone.md", f"Be kind.\n\n## Evidence\n- My {SECRET} is shy")
    home.write("shared/notes/Hours.md", "Open daily.")
    await home.owner.says("Hello again")
    owner, guest = await visitor(1), await visitor(2)
    assert f"Be kind to the {SECRET}" in await owner.get((await owner.get("/rules")).link("kind"))

    pages = await guest.crawl()
    page = await guest.get("/memory", space="shared")
    shown = [*pages.values(), page, await guest.get(page.link("Hours"), edit=1)]
    shown += [await guest.get("/file", path="shared/notes/Old.md")]
    assert "Be kind." in pages["/rules"] and "Open daily." in shown[-2]
    assert not [page.url for page in shown if SECRET in page.html]
    assert not shown[-2].texts("textarea")
    assert "steward" in await guest.post("/file?path=shared/me.md", {"text": "- Mine", "was": ""})
    retire = {"command": f"retire {home.rules('shared')[0].id}", "space": "shared"}
    assert "steward" in await guest.post("/tap", retire) and home.rules("shared")
    assert "only in a chat" in await guest.post("/tap", {"command": "link"})


async def test_history_does_not_follow_a_file_into_another_space(home, me):
    home.git("config", "log.follow", "true")
    for text in (f"Be kind to the {SECRET}.", "Be kind."):
        home.write(old := f"people/telegram-{home.stage.user(2)}/rules/tone.md", text)
        await home.person(2).says("Hello")
    (home.path / "knowledge/shared/rules").mkdir()
    home.git("mv", old, "shared/rules/tone.md")
    home.git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", SECRET)
    page = await me.get((await me.get("/rules")).link("Be kind"))
    assert page.texts("ins") == ["Be kind."] and SECRET not in page.html


async def test_someone_who_is_revoked_is_logged_out(home):
    await home.person(2).says("Hello")
    account = home.core.people.account(f"telegram:{home.stage.user(2)}")
    home.core.db.accounts.update(account, granted=True)
    async with opened(replace(home.core.settings, allow=()), account.id) as guest:
        assert (await guest.get(guest.link)).status == 200
        home.core.db.accounts.update(account, granted=False)
        assert (await guest.get("/")).status == 401


async def test_no_path_leads_out_of_a_space(home, me):
    (outside := home.path / "outside.md").write_text(SECRET)
    home.write("people/owner/notes/Tea.md", "Tea")
    (home.path / "knowledge/people/owner/notes/link.md").symlink_to(outside)
    (home.path / "knowledge/people/owner/notes/up").symlink_to(home.path)
    inside = ("link.md", "up/outside.md", "../../../../outside.md", "..\\a.md", ".a.md", "a\0.md")
    paths = [f"people/owner/notes/{name}" for name in (*inside, "a.txt", "長" * 200 + ".md")]
    for path in (*paths, "", str(outside), "people/../me.md", "shared/SOUL.md", ".git/config"):
        to = str(me.origin.with_path("/file").with_query(path=path, edit=1))
        for page in (await me.get(to), await me.post(to, {"text": "Mine", "was": ""})):
            assert page.status in (404, 409, 422) and SECRET not in page.html, path
    assert outside.read_text() == SECRET
    assert (await me.get("/static/door.py")).status == 404


async def test_stored_text_stays_text(home, me):
    text = '"></textarea><img id=planted src=x> ![a](/b) [c](javascript:d) **e** {{ 7*7 }} &amp;'
    await home.owner.in_group(1).says(text)
    home.core.db.run("UPDATE groups SET title = ?", text)
    home.write("people/owner/me.md", f"## {text}\n- {text}\n")
    home.write("people/owner/notes/<img id=planted>.md", f"{text} [[<img id=planted>]] [[<i>]]")
    header = f"topic: '{text}'\nrisk: '{text}'\n---\n{text}\n\n## Evidence\n- {text}"
    home.write("people/owner/rules/a.md", f"---\nstatus: proposed\n{header}")
    home.write(f"{home.group_space()}/rules/b.md", f"---\n{header}")
    await home.owner.says("Hello")
    pages = await me.crawl() | {"search": await me.get("/search", q=text)}
    for to, page in pages.items():
        assert not page.tree.css("#planted, main img, main i, [href^=javascript]"), to
    assert all(text in pages[to] for to in ("/rules", "/decisions", "/memory", "search"))
    assert f"The group {text}" in pages["/rules"].texts("option")


async def test_the_command_prints_a_link_on_loopback(tmp_path):
    command = (sys.executable, "-c", "from adapters.cli import main; main()", "web", "--port", "0")
    env = os.environ | {"HEEDFUL_HOME": str(tmp_path), "HEEDFUL_HOST": "0.0.0.0"}
    process = await asyncio.create_subprocess_exec(
        *command, env=env, stdout=asyncio.subprocess.PIPE
    )
    try:
        await process.stdout.readline()
        assert (await process.stdout.readline()).startswith(b"http://127.0.0.1:")
    finally:
        process.terminate()
        await process.wait()
