"""A command's work is a coroutine, and whatever can go wrong ends as one line."""

import asyncio
import sqlite3
import sys
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from adapters.cli.wiring import terminal_language
from bot.chat import Problem
from bot.locales import plain
from bot.settings import SettingError, Settings, load_settings
from knowledge.history import GitError
from knowledge.repository import FormatError

T = TypeVar("T")


def run(work: Callable[[Settings], Coroutine[Any, Any, T]]) -> T:
    try:
        return asyncio.run(work(load_settings()))
    except KeyboardInterrupt:
        sys.exit(130)
    except SettingError as error:
        sys.exit(str(error))
    except Problem as error:
        problem = error
    except FormatError as error:
        problem = Problem("cli.newer_format", path=error)
    except GitError as error:
        problem = Problem("cli.git", detail=error)
    except (OSError, sqlite3.Error) as error:
        problem = Problem("cli.storage", detail=error)
    sys.exit(plain(terminal_language(), problem.key, **problem.values))
