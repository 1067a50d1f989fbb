from contextlib import AsyncExitStack
from datetime import UTC, datetime

import pytest
import time_machine

from adapters.web import pages
from tests.dashboard.client import logged_in
from tests.home import Home


@pytest.fixture
async def home(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(pages, "PATIENCE", 60)  # However busy this computer is.
    with time_machine.travel(datetime(2027, 3, 5, 10, tzinfo=UTC)) as clock:
        async with Home(tmp_path, ["telegram"], clock) as home:
            yield home
    assert not [record for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture
async def visitor(home):
    """Logs someone in to a dashboard of their own, by their number in the home."""
    async with AsyncExitStack() as stack:
        yield lambda number: stack.enter_async_context(
            logged_in(home.core.settings, f"telegram:{home.stage.user(number)}")
        )


@pytest.fixture
async def me(visitor):
    return await visitor(1)
