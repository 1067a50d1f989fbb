"""What the tests of the outside world share."""

from contextlib import asynccontextmanager, contextmanager

import pytest

from adapters.outside import World
from bot.chat import Problem, Reading
from bot.locales import LANGUAGES, say
from bot.settings import Settings


async def read_as_text(attachment, data):
    if data.startswith(b"file."):
        raise Problem(data.decode())
    return Reading(f"{attachment.media_type}: {data.decode()}")


@asynccontextmanager
async def open_world(home, **settings):
    world = World(Settings(home=home, **settings), read_as_text)
    try:
        yield world
    finally:
        await world.close()


@contextmanager
def refused(key, **values):
    """Expect a problem, which can be put into words in every language."""
    with pytest.raises(Problem) as caught:
        yield caught
    assert caught.value.key == key
    assert values.items() <= caught.value.values.items()
    assert all(say(language, key, **caught.value.values) for language in LANGUAGES)
