"""The whole loop through the real command and the real tiny model, which obeys almost nothing."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from adapters.cli import wiring
from bot.settings import load_settings
from knowledge.repository import Repository

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(900)]


def chat(home, *lines):
    env = {name: value for name, value in os.environ.items() if not name.startswith("ANTHROPIC")}
    env |= {"HEEDFUL_HOME": str(home), "LANG": "C.UTF-8"}
    command = [Path(sys.executable).with_name("heedful")]
    typed = "".join(f"{line}\n" for line in lines)
    return subprocess.run(
        command, input=typed, env=env, capture_output=True, encoding="utf-8", check=True
    ).stdout


def test_correct_it_once_and_it_stays_corrected(tmp_path):
    said = chat(tmp_path, "Name a good pet.", "redo", "1", "From now on, write only in lower case")
    assert "What was off?" in said
    assert said.count("Saved for your direct chats") == 2

    answer = chat(tmp_path, "Where is the Eiffel Tower?").split("\n\n")[0]
    assert answer.strip()
    unquoted = "".join(answer.split('"')[::2])  # A quotation is left as it is.
    assert unquoted == unquoted.lower()

    assert "Graduated" in chat(tmp_path, "/rules", "1", "3")
    [rule] = [
        r for r in Repository(tmp_path / "knowledge").space("people/owner").rules if r.graduated
    ]
    assert rule.text in (tmp_path / "knowledge/people/owner/SOUL.md").read_text(encoding="utf-8")


async def test_calls_in_a_row_need_no_second_try(tmp_path, caplog):
    request = {"max_tokens": 4, "messages": [{"role": "user", "content": "Hello"}]}
    async with wiring.opened(load_settings({"HEEDFUL_HOME": str(tmp_path)}), "piped") as core:
        answers = [await core.model.call("reply", "owner", request) for _ in range(4)]
    assert all(answer.stop for answer in answers)
    assert "trying again" not in caplog.text
