"""The dashboard in Chromium. HEEDFUL_SCREENSHOTS names a folder to keep a picture of each page."""

import os
import shutil
from itertools import product

import pytest

from tests.dashboard.client import opened
from tests.dashboard.sample import NOTES, fill

CHROMIUM = shutil.which("chromium")
OFFLINE = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
OFFLINE += ["--disable-component-update", "--disable-sync"]
SIZES = {"phone": {"width": 360, "height": 740}, "desktop": {"width": 1160, "height": 720}}
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]


@pytest.fixture
async def tab(home):
    """Logged in. It fails if a page logs an error or asks another address for anything."""
    from playwright.async_api import async_playwright

    async with opened(home.core.settings) as site, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        tab, errors, asked = await browser.new_page(base_url=str(site.origin)), [], []
        tab.on("console", lambda message: errors.append(message.text))
        tab.on("request", lambda request: asked.append(request.url))
        await tab.goto(site.link)
        yield tab
        await browser.close()
    assert not [error for error in errors if "409" not in error]
    assert all(url.startswith(f"{site.origin}/") for url in asked)


@pytest.mark.timeout(400)
@pytest.mark.parametrize(("language", "word"), [("en", "tea"), ("zh", "茶")])
async def test_every_page_fits_its_screen_in_light_and_dark(home, tab, language, word):
    await fill(home, language)
    names = ("rules", "decisions", "memory", "lint", "spending")
    pages = {"overview": "/", **{name: f"/{name}" for name in names}}
    pages |= {
        "rule": f"/rule?id={next(rule.id for rule in home.rules() if rule.days == 7)}",
        "search": f"/search?q={word}",
        "note": f"/file?path=people/owner/notes/{next(iter(NOTES[language]))}.md",
        "editor": "/file?path=people/owner/threads.md&edit=1",
    }
    for name, address in pages.items():
        assert (await tab.goto(address)).ok
        backgrounds = set()
        for size, scheme in product(SIZES, ("light", "dark")):
            await tab.set_viewport_size(SIZES[size])
            await tab.emulate_media(color_scheme=scheme)
            assert not await tab.locator("html").evaluate("e => e.scrollWidth - e.clientWidth")
            backgrounds.add(await tab.evaluate("getComputedStyle(document.body).backgroundColor"))
            if folder := os.environ.get("HEEDFUL_SCREENSHOTS"):
                path = f"{folder}/{language}-{size}-{scheme}-{name}.png"
                await tab.screenshot(path=path, full_page=True)
        assert len(backgrounds) == 2


async def test_a_decision_is_reworded_and_approved(home, tab):
    home.write("people/owner/rules/idea.md", "---\nstatus: proposed\n---\nBe brief.")
    await tab.get_by_role("link", name="Decisions").first.click()
    await tab.get_by_text("Edit", exact=True).click()
    await tab.get_by_label("Edit").fill("Be very brief.")
    await tab.get_by_role("button", name="Save").click()
    await tab.get_by_role("button", name="Approve").first.click()
    await tab.get_by_role("button", name="Undo").wait_for()
    assert [rule.text for rule in home.rules()] == ["Be very brief."]


async def test_an_edit_survives_a_clash_and_keeps_the_files_form(home, tab):
    path = "people/owner/me.md"
    home.write(path, "\ufeff\r\n- One\r\n")
    await tab.goto(f"/file?path={path}&edit=1")
    await tab.locator("textarea").press("Control+End")
    await tab.keyboard.type("- 我的\n")
    home.write(path, "\ufeff\r\n- One\r\n- Theirs\r\n")
    await tab.get_by_role("button", name="Save").click()
    assert "- Theirs" in await tab.get_by_role("alert").inner_text()
    await tab.get_by_role("button", name="Save").click()
    await tab.get_by_text("Saved.").wait_for()
    assert (home.path / "knowledge" / path).read_bytes().decode() == "\ufeff\r\n- One\r\n- 我的\r\n"
