"""`heedful import`, `export`, `backup` and `restore`."""

import asyncio
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from adapters.cli import wiring
from adapters.cli.desk import desk, take_said, words
from adapters.cli.errors import owner_language
from adapters.cli.output import confirm, show, show_json
from bot.chat import Problem
from bot.locales import plain
from bot.memory import exporting, importing, restoring
from bot.memory.backup import write as write_backup
from bot.records import OWNER
from bot.scene import Scene
from bot.settings import Settings, load_settings
from knowledge.bullets import THREADS, Bullet
from knowledge.edits import AnyEntry
from knowledge.entries import one_line
from knowledge.exporting import instructions
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.topics import Topic

SHOWN = 10  # Of each kind of entry. Rules are all shown, since they take effect at once.


async def import_path(settings: Settings, path: Path, space: str, yes: bool, as_json: bool) -> int:
    async with desk(settings) as scene:
        _enter(scene, space)
        plan = importing.plan(scene, path)
        report, is_new = _report(scene, plan), bool(plan.entries or plan.messages)
        if not as_json:
            _preview(scene, report)
            yes = yes or (is_new and await confirm(scene.language, "transfer.ask_import", False))
        if yes:
            await importing.carry_out(scene, plan)
        if as_json:
            take_said(scene)
            show_json({**report, "applied": yes and is_new})
        elif not scene.said:
            outcome = "imported" if yes else "unchanged"
            scene.tell(f"transfer.{outcome if is_new else 'nothing_new'}")
    return 0 if is_new or plan.known else 1


async def export(
    settings: Settings, what: Literal["claude", "agents", "log"], to: Path | None, space: str
) -> int:
    async with desk(settings) as scene:
        _enter(scene, space)
        if what == "log":
            path, days = to or Path("heedful-log"), exporting.log(scene)
            exporting.write(scene, path, days, whole=True)
            show(words(scene, "transfer.wrote_log", count=len(days), path=path))
        else:
            path, text = _file(to, f"{what.upper()}.md"), instructions(scene.spaces())
            exporting.write(scene, path.parent, {path.name: text}, whole=False)
            show(words(scene, "transfer.wrote", path=path))
    return 0


async def backup(settings: Settings, to: Path | None) -> int:
    if not (settings.home / "state.db").exists():
        raise Problem("transfer.no_data", home=settings.home)
    archive = _file(to, time.strftime("heedful-%Y%m%d-%H%M%S.tar.gz"))
    if archive.exists() or not archive.parent.is_dir():
        raise Problem("transfer.exists" if archive.exists() else "transfer.no_folder", path=archive)
    async with desk(settings) as scene:
        for name in await asyncio.to_thread(write_backup, settings, archive):
            show(words(scene, "transfer.incomplete", path=name))
        show(words(scene, "transfer.backed_up", path=archive))
    return 0


async def restore(settings: Settings, archive: Path, yes: bool) -> int:
    if not await asyncio.to_thread(archive.is_file):
        raise Problem("transfer.no_file", path=archive)
    home = settings.home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with restoring.alone(home), TemporaryDirectory(dir=home, prefix=".restoring-") as scratch:
        taken = restoring.unpack(archive, Path(scratch)).at
        unpacked = load_settings({"HEEDFUL_HOME": scratch})
        async with wiring.opened(unpacked) as core:
            passed = restoring.catch_up(core, taken)
        language, when = owner_language(unpacked), time.strftime("%F %R", time.localtime(taken))
        if not await confirm(language, "transfer.ask_restore", yes, when=when, home=home):
            raise Problem("transfer.unchanged")
        kept = restoring.swap(settings, Path(scratch))
    show(plain(language, "transfer.restored", when=when))
    if kept:
        show(plain(language, "transfer.kept", path=kept))
    if passed:
        own = "".join(f"\n  {one.text}" for one in passed if one.person == OWNER)
        show(plain(language, "transfer.passed_over", count=len(passed), own=own))
    return 0


def _enter(scene: Scene, space: str) -> None:
    groups = [name for name in scene.core.repository.names() if name.startswith("chats/")]
    names = dict.fromkeys([*scene.reach, *groups])
    scene.space = space.rstrip("/") or scene.space
    if scene.space not in names:
        raise Problem("transfer.no_space", name=space, names=", ".join(names))


def _file(to: Path | None, usual: str) -> Path:
    path = (to or Path()).absolute()
    return path / usual if path.is_dir() else path


def _described(entry: AnyEntry) -> tuple[str, str]:
    match entry:
        case Rule():
            return "proposed" if entry.status == "proposed" else "rules", entry.text
        case Bullet():
            return "threads" if entry.file.lower() == THREADS else "facts", entry.text
        case Note():
            return "notes", entry.title
        case Topic():
            return "topics", entry.name


def _report(scene: Scene, plan: importing.Plan) -> dict[str, Any]:
    entries: dict[str, list[str]] = {}
    for kind, text in map(_described, plan.entries):
        entries.setdefault(kind, []).append(text)
    skipped = [
        {"path": path, "reason": reason, "why": words(scene, f"skipped.{reason}", detail=detail)}
        for path, reason, detail in plan.skipped
    ]
    new = {"entries": entries, "messages": dict(Counter(said.chat for said in plan.messages))}
    return {"space": scene.space, **new, "known": plan.known, "skipped": skipped}


def _preview(scene: Scene, report: dict[str, Any]) -> None:
    chats = [f"{chat}: {count}" for chat, count in report["messages"].items()]
    skipped = [f"{one['path']}: {one['why']}" for one in report["skipped"]]
    show(words(scene, "transfer.into", space=scene.space))
    for kind, lines in {**report["entries"], "messages": chats, "skipped": skipped}.items():
        shown = lines if kind in ("rules", "skipped") else lines[:SHOWN]
        if lines:
            show(words(scene, f"transfer.{kind}", count=len(lines)))
        for line in shown + ["…"] * (len(lines) > len(shown)):
            show(f"  {one_line(line)}")
    if report["known"]:
        show(words(scene, "transfer.known", count=report["known"]))
