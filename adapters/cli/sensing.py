"""`heedful sense`: the sources that Heedful follows, and how published pieces did."""

import asyncio
from pathlib import Path
from urllib.parse import urlsplit

from adapters.cli.desk import as_text, desk, take_said, words
from adapters.cli.output import show, show_json, show_lines
from adapters.terminal.attaching import read_file
from bot.asking import MAX_FILE
from bot.chat import Attachment, Problem
from bot.commands import sensing
from bot.jobs import polling
from bot.memory import results
from bot.records import Source
from bot.scene import Scene
from bot.settings import Settings


async def poll(settings: Settings, as_json: bool) -> int:
    async with desk(settings) as scene:
        new = await polling.poll(scene.core, sources_of(scene))
        sources = sources_of(scene)
        if as_json:
            show_json({"new": new, "sources": [_record(source) for source in sources]})
        else:
            summary = [words(scene, "cli.new_items", count=new)] if sources else []
            show_lines([*map(_line, sources), *summary], words(scene, "cli.no_sources"))
        return int(any(source.fault for source in sources))


async def list_sources(settings: Settings, as_json: bool) -> None:
    async with desk(settings) as scene:
        if as_json:
            show_json([_record(source) for source in sources_of(scene)])
        else:
            show_lines(map(_line, sources_of(scene)), words(scene, "cli.no_sources"))


async def add(settings: Settings, address: str) -> None:
    if not address.strip():
        raise Problem("cli.no_address")
    async with desk(settings) as scene:
        await sensing.follow(scene, _absolute_if_folder(address))


async def remove(settings: Settings, number: int) -> None:
    async with desk(settings) as scene:
        await sensing.unfollow(scene, str(number))


async def show_results(settings: Settings, file: Path | None, as_json: bool) -> None:
    async with desk(settings) as scene:
        if file:
            data = await asyncio.to_thread(read_file, Attachment(str(file)), MAX_FILE)
            await sensing.import_results(scene, file.name, data)
            show("\n".join(take_said(scene)), aside=as_json)
        compared = results.comparisons(scene)
        if as_json:
            show_json([_comparison_record(comparison) for comparison in compared])
        else:
            lines = (as_text(results.describe(scene, comparison)) for comparison in compared)
            show_lines(lines, words(scene, "cli.no_comparison"))


def sources_of(scene: Scene) -> list[Source]:
    return [source for source in scene.core.db.sources.where() if source.space in scene.reach]


def _absolute_if_folder(address: str) -> str:
    is_folder = "://" not in address and Path(address).is_dir()
    return str(Path(address).resolve()) if is_folder else address


def _origin(source: Source) -> str:
    """The rest of an address can be a secret, as a private calendar's is."""
    return urlsplit(source.address).hostname or source.kind


def _line(source: Source) -> str:
    return f"{source.id}  {source.title} ({_origin(source)})  {source.fault}".rstrip()


def _record(source: Source) -> dict[str, object]:
    names = ("id", "space", "kind", "title", "polled", "fault")
    return {name: getattr(source, name) for name in names} | {"origin": _origin(source)}


def _comparison_record(compared: results.Comparison) -> dict[str, object]:
    return {
        "rule": compared.rule.id,
        "text": compared.rule.text,
        "metric": compared.metric,
        "with": compared.given,
        "without": compared.without,
        "verdict": compared.verdict,
    }
