"""Compiles the sources that people sent into notes."""

from bot.core import Core
from bot.jobs import retrying
from bot.memory.ingesting import compile_source
from bot.scene import Scene


async def run(core: Core) -> None:
    """On the last try it does without the model, so that the source itself is kept."""
    for source in core.db.events.where(
        "state != 'done' AND state = 'new' AND kind = 'source' ORDER BY id"
    ):
        batch = f"ingest:{source.id}"
        if retrying.is_due(core.db, batch, source.id):
            is_last = retrying.tries(core.db, batch, source.id) == len(retrying.WAITS) - 1
            scene = Scene(core, source.said.chat, core.people.get(source.person), source.space)
            with retrying.attempt(core.db, batch, source.id):
                await compile_source(scene, source, with_model=core.model.can_judge and not is_last)
                core.db.events.update(source, state="done", text="")
