"""A command's work is a coroutine, and whatever can go wrong ends as one line."""

import asyncio
import sqlite3
import sys
from collections.abc import Callable, Coroutine
from contextlib import closing, suppress
from typing import Any

from adapters.cli.output import Cancelled, prepare_streams, show
from adapters.cli.wiring import terminal_language
from bot.chat import Problem
from bot.db import Store
from bot.locales import plain
from bot.records import OWNER
from bot.settings import Settings, load_settings
from knowledge.files import Unreadable
from knowledge.history import GitError
from knowledge.repository import FormatError
from knowledge.secrets import redact

FAILURES = (Problem, FormatError, GitError, Unreadable, OSError, sqlite3.Error, UnicodeError)


def run[T](work: Callable[[Settings], Coroutine[Any, Any, T]]) -> T:
    prepare_streams()
    settings = None
    try:
        settings = load_settings()
        return asyncio.run(work(settings))
    except KeyboardInterrupt, Cancelled:
        sys.exit(130)
    except BrokenPipeError:
        show("")  # This drops what is buffered, which would fail again at exit.
        sys.exit(141)
    except FAILURES as error:
        language = owner_language(settings) if settings else terminal_language()
        if settings and isinstance(error, sqlite3.Error):  # SQLite does not name its file.
            error = Problem("cli.database", path=settings.home / "state.db", detail=error)
        show(redact(explain(error, language), settings.secrets if settings else []), aside=True)
        sys.exit(1)


def explain(error: Exception, language: str) -> str:
    if isinstance(error, Problem):
        return plain(language, error.key, **error.values)
    if isinstance(error, UnicodeError):
        return plain(language, "cli.bad_text")
    if isinstance(error, FormatError):
        return plain(language, "cli.newer_format", path=error)
    key = "cli.git" if isinstance(error, GitError) else "cli.storage"
    return plain(language, key, detail=error)


def owner_language(settings: Settings) -> str:
    """The language that they chat in; the terminal's until then, or if the home is broken."""
    path = settings.home / "state.db"
    with suppress(*FAILURES):
        if path.exists():
            store = Store(path)
            with closing(store.connection):
                if (owner := store.people.get(OWNER)) and owner.language:
                    return owner.language
    return terminal_language()
