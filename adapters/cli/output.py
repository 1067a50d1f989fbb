"""Printing and asking. Stored text stays text, and nothing waits for a person who is absent."""

import json
import os
import sys
from collections.abc import Iterable
from io import TextIOWrapper

import msgspec

from adapters.terminal.controls import harmless
from bot.chat import Problem
from bot.locales import plain

_YES = ("y", "yes", "ｙ", "是", "好", "要")


def prepare_streams() -> None:
    """A pipe gets UTF-8. A terminal gets its own encoding, and "?" for what that lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def show(text: str, *, aside: bool = False) -> None:
    """An aside goes to stderr. When the reader has left, as `head` does, the work goes on."""
    stream = sys.stderr if aside else sys.stdout
    try:
        print(harmless(text), file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show_json(value: object) -> None:
    show(json.dumps(msgspec.to_builtins(value), indent=2))


def show_lines(lines: Iterable[str], otherwise: str) -> None:
    show("\n".join(lines) or otherwise)


def is_attended() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def require_person(yes: bool) -> None:
    if not (yes or is_attended()):
        raise Problem("cli.needs_yes")


async def ask(question: str, *, default: str = "", hidden: bool = False) -> str:
    """Unlike `input`, this lets Ctrl-C through while the event loop runs."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.output import create_output

    session = PromptSession[str](output=create_output(sys.stderr), is_password=hidden)
    try:
        return (await session.prompt_async(f"{question} ", default=harmless(default))).strip()
    except EOFError, KeyboardInterrupt:
        raise Cancelled from None


async def confirm(language: str, key: str, yes: bool, /, **values: object) -> bool:
    require_person(yes)
    return yes or (await ask(f"{plain(language, key, **values)} [y/N]")).lower() in _YES


class Cancelled(Exception):
    """Ctrl-C or Ctrl-D was pressed at a question."""
