from datetime import UTC, datetime

import pytest
import time_machine

from bot import model
from tests.home import Home

START = datetime(2027, 3, 2, 10, tzinfo=UTC)  # A Tuesday.


@pytest.fixture
def clock():
    with time_machine.travel(START) as traveller:
        yield traveller


@pytest.fixture(autouse=True)
def no_waiting_between_tries(monkeypatch):
    monkeypatch.setattr(model, "WAITS", (0, 0))


@pytest.fixture(autouse=True)
def no_crash_is_swallowed(caplog, request):
    yield
    if "crashes" not in request.node.name:
        assert not [record for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture(params=["terminal", "telegram", "slack", "line"])
async def anywhere(request, tmp_path, clock):
    """The same dialogue, unchanged, on every platform."""
    async with Home(tmp_path, [request.param], clock) as home:
        yield home


@pytest.fixture(params=["telegram", "slack", "line"])
async def app(request, tmp_path, clock):
    """For a dialogue that needs other people, groups or quotes."""
    async with Home(tmp_path, [request.param], clock) as home:
        yield home


@pytest.fixture
async def home(tmp_path, clock):
    """For what the core decides alike on every platform."""
    async with Home(tmp_path, ["telegram"], clock) as home:
        yield home
