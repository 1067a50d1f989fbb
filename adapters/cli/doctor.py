"""`heedful doctor`: each fault, and its fix. It sends no message and spends nothing."""

import asyncio
import os
import shutil
from collections.abc import Iterable, Iterator
from importlib import import_module

from adapters.cli import wiring
from adapters.cli.desk import desk, words
from adapters.cli.errors import FAILURES, explain, owner_language
from adapters.cli.output import show, show_json
from bot.locales import plain
from bot.scene import Scene
from bot.settings import Settings, unknown_variables
from knowledge.secrets import redact

type Finding = tuple[bool, str]  # Whether all is well, and the words.
LOW_DISK = 100 * 2**20


async def doctor(settings: Settings, as_json: bool) -> int:
    language = owner_language(settings)
    services = ["local_model", *(name for name in wiring.PLATFORMS if is_begun(settings, name))]
    areas = {"git": [_git(language)], "home": await _home(settings, language)}
    live = await asyncio.gather(*(diagnose(name, settings, language) for name in services))
    areas |= dict(zip(["model", *services[1:]], live, strict=True))
    if not services[1:]:
        areas["platforms"] = [(True, plain(language, "doctor.no_platform"))]
    areas["mcp"] = list(_mcp(settings, language))
    found = [(area, ok, text) for area, findings in areas.items() for ok, text in findings]
    if as_json:
        secrets = settings.secrets
        show_json([{"area": a, "ok": ok, "text": redact(text, secrets)} for a, ok, text in found])
    else:
        show_findings(((ok, text) for _, ok, text in found), settings, language)
    return int(not all(ok for _, ok, _ in found))


async def diagnose(name: str, settings: Settings, language: str) -> list[Finding]:
    """An SDK is imported only for a service that is in use."""
    diagnosis = import_module(f"adapters.{name}.diagnosis")
    return list(await diagnosis.diagnose(settings, language))


def is_begun(settings: Settings, platform: str) -> bool:
    return any(getattr(settings, key) for group in wiring.PLATFORMS[platform] for key in group)


def show_findings(findings: Iterable[Finding], settings: Settings, language: str) -> None:
    for ok, text in findings:
        label = plain(language, "doctor.ok" if ok else "doctor.fault")
        show(f"{label}  {redact(text, settings.secrets)}")


def _git(language: str) -> Finding:
    path = shutil.which("git")
    return bool(path), plain(language, "doctor.git" if path else "doctor.no_git", path=path)


async def _home(settings: Settings, language: str) -> list[Finding]:
    try:
        async with desk(settings) as scene:
            faults = [*_folder_faults(scene), *_file_faults(scene), *_source_faults(scene)]
    except FAILURES as error:
        detail = explain(error, language)
        return [(False, plain(language, "doctor.bad_home", home=settings.home, detail=detail))]
    opened = (True, plain(language, "doctor.home", home=settings.home))
    return [opened, *((False, fault) for fault in faults)]


def _folder_faults(scene: Scene) -> Iterator[str]:
    home = scene.core.settings.home
    if not os.access(home, os.W_OK):
        yield words(scene, "doctor.read_only", home=home)
    if shutil.disk_usage(home).free < LOW_DISK:
        yield words(scene, "doctor.disk_full", home=home)
    secrets = home / ".env"
    if os.name == "posix" and secrets.exists() and secrets.stat().st_mode & 0o077:
        yield words(scene, "doctor.open_secrets", path=secrets)
    for name in unknown_variables(home):
        yield words(scene, "doctor.unknown_variable", name=name, path=secrets)


def _file_faults(scene: Scene) -> Iterator[str]:
    for name in scene.reach:
        for fault in scene.core.repository.space(name, every_note=True).faults:
            place = {"path": fault.path, "line": fault.line, "detail": fault.detail}
            yield words(scene, f"fault.{fault.cause}", **place)


def _source_faults(scene: Scene) -> Iterator[str]:
    for source in scene.core.db.sources.where():
        if source.fault and source.space in scene.reach:
            yield words(scene, "doctor.source", id=source.id, title=source.title, why=source.fault)


def _mcp(settings: Settings, language: str) -> Iterator[Finding]:
    """It reads the file and looks for each program, but starts none."""
    if not (path := settings.home / "mcp.json").exists():
        return
    from adapters.mcp.config import read_config

    try:
        servers = read_config(path)
    except (OSError, ValueError) as error:
        yield False, plain(language, "doctor.bad_mcp", path=path, detail=error)
        return
    for name, server in servers.items():
        if not server.disabled:
            ok = bool(server.url or shutil.which(server.command, path=server.env.get("PATH")))
            yield ok, plain(language, "doctor.mcp" if ok else "doctor.no_mcp_program", name=name)
