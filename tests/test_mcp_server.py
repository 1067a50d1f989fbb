"""A real client against `heedful mcp`, while another Heedful serves the same home."""

import json
import os
import subprocess
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.home import Home

HEEDFUL = str(Path(sys.executable).with_name("heedful"))


async def test_rules_search_and_a_proposed_correction(tmp_path):
    command = StdioServerParameters(
        command=HEEDFUL, args=["mcp"], env={"HEEDFUL_HOME": str(tmp_path)}
    )
    async with Home(tmp_path, ["telegram"], None) as home, Client(command) as client:

        async def call(name, fails=False, **arguments):
            result = await client.call_tool(name, arguments)
            assert result.is_error == fails
            return result.content[0].text

        listed = (await client.list_tools()).tools
        assert [t.name for t in listed if t.annotations.read_only_hint] == ["rules", "search"]
        assert await call("rules") == "No rules apply."

        await home.owner.says("以後不要用表情符號")
        await home.owner.in_group().says("The kumquat launch is in May")
        await home.person(2).says("My kumquat allergy is private")
        guest = f"people/telegram-{home.person(2).user}"
        home.write(f"{guest}/rules/mine.md", "Call me Captain.")
        home.write(f"{home.group_space()}/rules/team.md", "Sign as the team.")
        home.write("people/owner/topics/Blog.md", "---\naliases: [部落格]\n---\nMy blog")
        home.write("people/owner/rules/blog.md", "---\ntopic: Blog\n---\nOpen with a question.")
        home.write("people/owner/notes/Fruit.md", "Kumquat jam needs pectin.")

        rules = await call("rules")
        assert "表情符號" in rules and "more rules: Blog" in rules
        assert not any(word in rules for word in ("Captain", "Sign as", "question"))
        assert "Open with a question." in await call("rules", topic="部落格")
        assert "Sign as the team." in await call("rules", space=home.group_space())
        assert "no such space" in await call("rules", fails=True, space=guest)
        found = await call("search", query="kumquat")
        assert "in May" in found and "pectin" in found and "allergy" not in found

        lesson = {"rule": "Run the tests before a commit.", "quote": "always test first"}
        assert (await call("record_correction", **lesson)).startswith("Proposed")
        assert (await call("record_correction", **lesson)).startswith("Not recorded")
        await call("record_correction", fails=True, rule="x" * 501, quote="")
        await call("record_correction", fails=True, rule="Be kind.", quote="", topic="Nowhere")
        assert lesson["rule"] not in await call("rules")
        heard = await home.owner.says("/review")
        assert "always test first" in heard
        await home.owner.taps("Approve")
        assert lesson["rule"] in await call("rules")
        await call("record_correction", rule="No tables unless I ask for one.", quote="no tables")
        [proposed] = (rule for rule in home.space().rules if rule.status == "proposed")
        assert (proposed.grade, proposed.unless) == ("C", "I ask for one")


def test_only_the_protocol_goes_to_stdout_and_it_ends_with_its_input(tmp_path):
    about = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    env = {"HEEDFUL_HOME": str(tmp_path / "new"), "PATH": os.environ["PATH"]}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([HEEDFUL, "mcp"], env=env, text=True, **pipes) as server:
        print(json.dumps(request), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "heedful"
        assert server.communicate() == ("", None) and server.returncode == 0
