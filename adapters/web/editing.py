"""One file, shown and saved. A save is a hand edit like any other, and is committed as one."""

import asyncio
import re
from difflib import unified_diff
from pathlib import Path

from aiohttp import web

from adapters.web.history import revisions
from adapters.web.memory import bullets_in, notes_in
from adapters.web.visit import Visit
from bot.changes import fault_problem
from bot.chat import Problem
from knowledge.entries import digest
from knowledge.files import Changed, Unreadable, as_lines, read_lines, write_lines
from knowledge.notes import LINK, links
from knowledge.spaces import Space

_NAME = r"[^./\\\x00-\x1f][^/\\\x00-\x1f]{0,250}"
_EDITABLE = re.compile(
    rf"(shared|(?:people|chats)/{_NAME})/((?i:(?:me|threads|notes(?:/{_NAME})+)\.md))"
)


def is_editable(path: str) -> bool:
    return bool(_EDITABLE.fullmatch(path))


async def show(visit: Visit) -> web.Response:
    space, file, path = await _locate(visit)
    is_steward = visit.scene.stewards(space.name)
    if "edit" in visit.query and is_steward:
        lines = _read(path, f"{space.name}/{file}")
        return _editor(visit, space, file, "".join(f"{line}\n" for line in lines), digest(lines))
    note = next((note for note in notes_in(visit.scene, space) if note.file == file), None)
    fault = space.fault_in(file) if is_steward else None
    if "/" in file and not (note or fault):
        raise web.HTTPNotFound
    if fault:
        visit.scene.tell_problem(fault_problem(fault))
    return visit.render(
        "file",
        space=space,
        file=file,
        note=note,
        pieces=_linked(space, note.text if note else ""),
        bullets=bullets_in(visit.scene, space, file),
        history=await revisions(visit, space.name, file),
    )


async def save(visit: Visit) -> web.Response:
    """Whatever stops a save, the text comes back in the editor."""
    space, file, path = await _locate(visit)
    scene, name = visit.scene, f"{space.name}/{file}"
    if not scene.stewards(space.name):
        raise Problem("change.forbidden")
    text, was = await visit.form("text", "was")
    try:
        lines = as_lines(text.encode())
        await visit.core.changes.settle([space.name], scene.today)  # History keeps the old one.
        await asyncio.to_thread(_replace, visit, path, lines, was)
    except Changed:
        current = _read(path, name)
        difference = list(unified_diff(current, lines, lineterm="", n=1))[3:]
        return _editor(visit, space, file, text, digest(current), 409, difference)
    except Unreadable as error:
        scene.tell_problem(fault_problem(error.at(name)))
    except OSError as error:
        scene.tell("change.storage", detail=error.strerror)
    else:
        await _commit(visit, space.name, name)
        return visit.redirect(str(visit.request.rel_url.with_query(path=name)), scene.said)
    return _editor(visit, space, file, text, was, 422)


async def _locate(visit: Visit) -> tuple[Space, str, Path]:
    """A symbolic link could lead anywhere, so none is followed."""
    if not (found := _EDITABLE.fullmatch(visit.query.get("path", ""))):
        raise web.HTTPNotFound
    [space] = await visit.spaces(found[1], every_note=True)
    path = visit.core.repository.root.resolve() / found[0]
    try:
        path.resolve().relative_to(path)
    except ValueError, OSError, RuntimeError:
        raise web.HTTPNotFound from None
    return space, found[2], path


def _read(path: Path, name: str) -> list[str]:
    try:
        return read_lines(path)
    except Unreadable as error:
        raise fault_problem(error.at(name)) from None


def _replace(visit: Visit, path: Path, lines: list[str], was: str) -> None:
    with visit.core.repository.history.locked():
        current = read_lines(path)
        if lines != current:
            if digest(current) != was:
                raise Changed(path)
            write_lines(path, lines, was=current)


async def _commit(visit: Visit, space: str, name: str) -> None:
    scene, repository = visit.scene, visit.core.repository
    await visit.core.changes.settle([space], scene.today)
    dirty = await asyncio.to_thread(repository.history.dirty, [name])
    scene.tell("web.uncommitted" if dirty else "web.saved")
    for fault in repository.secrets(space, dirty):
        scene.tell_problem(fault_problem(fault))


def _editor(
    visit: Visit,
    space: Space,
    file: str,
    text: str,
    was: str,
    status: int = 200,
    difference: list[str] | None = None,
) -> web.Response:
    return visit.render(
        "editor", status, space=space, file=file, text=text, was=was, difference=difference
    )


def _linked(space: Space, text: str) -> list[tuple[str, str]]:
    """The text in pieces, each with the path of the note that it links to, if any."""
    pieces, end = [], 0
    for link in LINK.finditer(text):
        if target := next(filter(None, map(space.note, links(link[0]))), None):
            pieces += [(text[end : link.start()], ""), (link[0][2:-2], target.path)]
            end = link.end()
    return [*pieces, (text[end:], "")]
