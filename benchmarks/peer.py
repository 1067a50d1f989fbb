"""Heedful beside nanobot, on Telegram, in one run: python -m benchmarks.peer PATH/TO/nanobot"""

import asyncio
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.serving import CHATS, heedful, serving, table
from tests.standins.claude import KEY, Claude
from tests.standins.telegram import TOKEN, TelegramStage

TURNS = 30
PAUSE = 1.1  # Telegram allows about one message a second, and a bot may pace itself to that.
# nanobot has no setting for Telegram's address.
_REDIRECT = """import telegram.ext
plain = telegram.ext.Application.builder
telegram.ext.Application.builder = staticmethod(lambda: plain().base_url({!r}))
"""


class AnyTelegram(TelegramStage):
    """It accepts the calls that Heedful never makes."""

    def __getattr__(self, method):
        async def accept(given):
            return True

        return accept


class AnyClaude(Claude):
    """It accepts the settings of older models."""

    def fault(self, body):
        return ""


def nanobot(program, home):
    def launch(stage, model):
        users = [stage.user(n) for n in range(1, CHATS + 2)]
        config = {
            "providers": {"anthropic": {"apiKey": KEY, "apiBase": model.url}},
            "agents": {
                "defaults": {"provider": "anthropic", "model": "anthropic/claude-sonnet-4-6"}
            },
            "channels": {"telegram": {"enabled": True, "token": TOKEN, "allowFrom": users}},
            "tools": {"web": {"enable": False}},
            "transcription": {"enabled": False},
        }
        (home / ".nanobot").mkdir(parents=True)
        (home / ".nanobot/config.json").write_text(json.dumps(config))
        (home / "sitecustomize.py").write_text(_REDIRECT.format(f"{stage.url}/bot"))
        cache = {"TIKTOKEN_CACHE_DIR": os.environ.get("TIKTOKEN_CACHE_DIR", str(home))}
        return [program, "gateway"], {"HOME": str(home), "PYTHONPATH": str(home), **cache}

    return launch


async def main(program, folder):
    columns = {}
    for name, launch in (
        ("nanobot", nanobot(program, folder / "a")),
        ("Heedful", heedful(folder / "b")),
    ):
        async with serving(AnyTelegram(), launch, AnyClaude()) as bot:
            await bot.stage.until(lambda: bot.stage.requests("getUpdates"), 120)
            columns[name] = await bot.measure(TURNS, PAUSE)
            del columns[name]["Acknowledgement, p99 ms"]
    columns["Heedful ÷ nanobot"] = {
        row: figure / columns["nanobot"][row] for row, figure in columns["Heedful"].items()
    }
    table(columns)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        asyncio.run(main(sys.argv[1], Path(temporary)))
