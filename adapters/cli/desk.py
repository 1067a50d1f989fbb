"""The owner at the command line: a scene with no chat, whose words are printed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from adapters.cli import wiring
from adapters.cli.output import show
from bot.locales import plain
from bot.people import TERMINAL
from bot.scene import Scene
from bot.settings import Settings


@asynccontextmanager
async def desk(settings: Settings, mode: wiring.Mode | None = None) -> AsyncIterator[Scene]:
    async with wiring.opened(settings, mode) as core:
        scene = Scene.at_desk(core)
        scene.person.language = scene.person.language or wiring.terminal_language()
        try:
            yield scene
        finally:
            show_said(scene)


def words(scene: Scene, key: str, /, **values: object) -> str:
    return plain(scene.language, key, **values)


def as_text(markdown: str) -> str:
    from adapters.plaintext import plain_text

    return plain_text(markdown)


def show_said(scene: Scene) -> None:
    if lines := take_said(scene):
        show("\n".join(lines))


def take_said(scene: Scene) -> list[str]:
    """What the core has said, as plain text. An Undo button becomes the command for it."""
    lines = []
    for message in scene.said:
        lines.append(as_text(message.text))
        for verb, _, change in (button.data.partition(" ") for button in message.buttons):
            if verb == "undo":
                _offer_undo_in_chat(scene, change)
                lines.append(words(scene, "cli.undo", change=change))
    scene.said.clear()
    return lines


def _offer_undo_in_chat(scene: Scene, change: str) -> None:
    """/undo takes back the last change that was receipted in its chat."""
    scene.core.db.run("UPDATE changes SET chat = ? WHERE id = ?", f"{TERMINAL}:", change)
