import asyncio
import subprocess

import pytest

from bot.outside import Section
from tests.standins.github import TOKEN, GitHub
from tests.standins.outside import open_world, refused


@pytest.fixture
async def github():
    async with GitHub() as github:
        yield github


@pytest.fixture
async def world(tmp_path, github):
    async with open_world(tmp_path, github_api_url=github.url, github_token=TOKEN) as world:
        yield world


def git(folder, *arguments):
    who = ("-c", "user.name=Sam", "-c", "user.email=sam@example.com")
    return subprocess.check_output(["git", "-C", folder, *who, *arguments], text=True).strip()


def sign(folder):
    """Give the newest commit a signature, which git would hand to `gpg.program`."""
    signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n"
    signed = git(folder, "cat-file", "commit", "HEAD").replace("\n\n", signature)
    (folder / "signed").write_text(signed, "utf-8")
    git(folder, "update-ref", "HEAD", git(folder, "hash-object", "-w", "-t", "commit", "signed"))


async def test_a_folder_is_read_without_running_anything_of_its_own(world, tmp_path):
    with refused("outside.no_project"):
        await world.project_status(str(tmp_path))
    git(tmp_path, "init", "-b", "main")
    assert Section("commits", []) in await world.project_status(str(tmp_path))
    git(tmp_path, "commit", "--allow-empty", "-m", "修好登入")
    sign(tmp_path)
    git(tmp_path, "config", "log.showSignature", "true")
    trap = tmp_path / "trap"
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/sprung\n")
    trap.chmod(0o755)
    for name in ("core.fsmonitor", "core.pager", "gpg.program", "diff.external"):
        git(tmp_path, "config", name, trap)
    branches, commits = await world.project_status(str(tmp_path))
    assert branches.lines[0].startswith("* main") and commits.lines[0].endswith("Sam: 修好登入")
    assert not (tmp_path / "sprung").exists()
    git(tmp_path, "--no-pager", "log")
    assert (tmp_path / "sprung").exists()
    with refused("outside.not_github"):
        await world.open_issue(str(tmp_path), "Title", "", "d-1")


async def test_status_counts_across_pages(world, github):
    github.commit("Fix the login\n\nAt length.")
    github.issue("Dark mode", pull=True)
    for number in range(130):
        github.issue(f"Bug {number}")["state"] = "open" if number else "closed"
    github.run("Tests", "failure")
    github.run("Deploy", None)
    status = await world.project_status("acme/site")
    commits, issues, pulls, ci = status
    assert commits.lines == ["1111111 2027-01-04 Sam: Fix the login"]
    assert (issues.total, len(issues.lines), issues.lines[0][:4]) == ("129", 10, "#131")
    assert pulls == Section("pulls", ["#1 2027-01-04 Dark mode"], "1")
    assert ci.lines == [
        "2027-01-04 Deploy on main: in_progress",
        "2027-01-04 Tests on main: failure",
    ]
    for form in ("https://github.com/acme/site/pulls", "git@github.com:acme/site.git"):
        assert await world.project_status(form) == status


async def test_status_says_what_it_could_not_see(world, github):
    github.actions_allowed = False
    for number in range(501):
        github.issue(f"Bug {number}")
    _, issues, _, ci = await world.project_status("acme/site")
    assert (issues.total, ci.lines) == ("500+", None)


async def test_bad_names_and_tokens(world, github, tmp_path):
    for name in ("site", "acme/..", "acme/site?x=1", "https://example.com/acme/site"):
        with refused("outside.no_project"):
            await world.project_status(name)
    assert github.requests == []
    async with open_world(tmp_path, github_api_url=github.url, github_token="expired") as other:
        with refused("outside.github_token") as caught:
            await other.project_status("acme/site")
    assert "expired" not in str(caught.value)


@pytest.mark.parametrize(
    ("limit", "value", "minutes"), [("remaining", 0, 10), ("retry_after", 90, 2)]
)
async def test_nothing_is_asked_while_limited(world, github, limit, value, minutes):
    setattr(github, limit, value)
    for _ in range(2):
        with refused("outside.github_limit", minutes=minutes):
            await world.project_status("acme/site")
    assert len(github.requests) == 1


async def test_an_issue_is_opened_once(world, github):
    github.lose_next_answer = True
    with refused("outside.status", status=502):
        await world.open_issue("acme/site", "Add search", "Please.", "d-1")
    github.issues[0]["state"] = "closed"
    for number in range(120):
        github.issue(f"Bug {number}")
    assert (await world.open_issue("acme/site", "Add search", "Please.", "d-1")).endswith("/1")
    taps = [world.open_issue("acme/site", "Add tags", "Soon.", "d-->") for _ in range(3)]
    assert set(await asyncio.gather(*taps)) == {"https://github.com/acme/site/issues/122"}
    assert github.issues[0]["body"] == "Soon.\n\n<!-- heedful:d--%3E -->"
