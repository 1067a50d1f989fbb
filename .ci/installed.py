"""Run by an installed copy's Python: it has every file, and answers a message with a rule."""

import asyncio
import json
import os
import runpy
import subprocess
import sys
import sysconfig
from pathlib import Path

CHECKOUT, HOME = Path(sys.argv[1]), Path("home").absolute()
PACKAGES = ("adapters", "bot", "knowledge", "prompts")
RULE = "Never use emoji."


def check_files():
    listed = subprocess.check_output(["git", "-C", CHECKOUT, "ls-files", *PACKAGES], text=True)
    installed = Path(sysconfig.get_path("purelib"))
    missing = [name for name in listed.splitlines() if not (installed / name).exists()]
    assert listed and not missing, f"Not installed: {missing}"


async def heedful(*arguments, typed="", **env):
    process = await asyncio.create_subprocess_exec(
        Path(sysconfig.get_path("scripts"), "heedful"),
        *arguments,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"HEEDFUL_HOME": str(HOME)} | env,
    )
    output, _ = await asyncio.wait_for(process.communicate(typed.encode()), 120)
    assert process.returncode == 0, f"heedful {arguments} failed: {output}"
    return output.decode()


async def check_running():
    assert "還沒有" in await heedful("sense", "list", LC_ALL="", LC_MESSAGES="zh_TW")
    assert (HOME / "knowledge/shared/SOUL.md").read_bytes()
    (HOME / "knowledge/shared/rules").mkdir()
    (HOME / "knowledge/shared/rules/emoji.md").write_text(RULE)
    assert [rule["text"] for rule in json.loads(await heedful("rules", "--json"))] == [RULE]
    async with runpy.run_path(CHECKOUT / "tests/standins/claude.py")["Claude"]() as model:
        model.replies("Good morning to you.")
        assert "Good morning to you." in await heedful(typed="Good morning\n", **model.env())
        assert RULE in model.of("reply")[0].text


check_files()
asyncio.run(check_running())
print("The installed copy works.")
