"""The `heedful` command, run in a thread so that stand-ins can answer it."""

import asyncio
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input

from adapters.cli import app
from bot.settings import NAMES, variable


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Keyboard(io.StringIO):
    def isatty(self):
        return True


class Shell:
    def __init__(self, home, capsys, monkeypatch):
        self.home, self._capsys, self._patch = home, capsys, monkeypatch

    async def __call__(self, *arguments, typing=None):
        """With `typing`, a person is at the terminal and enters those lines."""
        self._patch.setattr(sys, "stdin", io.StringIO() if typing is None else Keyboard())
        with create_pipe_input() as keys, create_app_session(input=keys):
            keys.send_text("".join(f"{line}\r" for line in typing or ()))
            keys.close()
            status = await asyncio.to_thread(self._main, arguments)
        return Ran(status, *self._capsys.readouterr())

    def _main(self, arguments):
        with pytest.raises(SystemExit) as ended:
            app(list(map(str, arguments)), prog_name="heedful")
        return ended.value.code

    def process(self, *arguments, python=(), typed=b"", stdout=subprocess.PIPE, **env):
        command = [sys.executable, *python, "-c", "from adapters.cli import main; main()"]
        return subprocess.run(
            [*command, *arguments],
            input=typed,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=os.environ | env,
        )

    def export(self, **env):
        for name, value in env.items():
            self._patch.setenv(name, value)

    def write(self, path, text):
        file = self.home / "knowledge" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def commits(self):
        command = ["git", "-C", self.home / "knowledge", "log", "--format=%s"]
        return subprocess.check_output(command, encoding="utf-8").splitlines()


@pytest.fixture
def heedful(tmp_path, capsys, monkeypatch):
    for name in map(variable, NAMES):
        monkeypatch.delenv(name, raising=False)
    shell = Shell(tmp_path / "home", capsys, monkeypatch)
    shell.export(HEEDFUL_HOME=str(shell.home), HEEDFUL_TIMEZONE="UTC", LC_ALL="C.UTF-8")
    return shell
