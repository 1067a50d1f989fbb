"""me.md, threads and notes: listed, and searched."""

from datetime import date

from aiohttp import web

from adapters.web.visit import Page, Visit
from bot.memory import recall
from bot.scene import Scene
from knowledge.bullets import ME, THREADS, Bullet
from knowledge.notes import Note
from knowledge.spaces import Space
from knowledge.words import fold

HITS = 50


async def listing(visit: Visit) -> web.Response:
    [space] = await visit.spaces(visit.query.get("space") or visit.scene.space, every_note=True)
    notes = sorted(notes_in(visit.scene, space), key=lambda n: n.day or date.max, reverse=True)
    notes.sort(key=lambda note: not note.live)
    sheets = {name: bullets_in(visit.scene, space, name) for name in (ME, THREADS)}
    return visit.render("memory", space=space, sheets=sheets, page=Page(notes, visit.number, 30))


async def search(visit: Visit) -> web.Response:
    """Bullets are not in the index, because every prompt holds them all."""
    scene, query = visit.scene, visit.query.get("q", "").strip()
    spaces = await visit.spaces(visit.query.get("space", ""))
    words = fold(query).split()
    hits: dict[str, object] = {
        bullet.ref: bullet
        for space in spaces
        for bullet in bullets_in(scene, space, ME) + bullets_in(scene, space, THREADS)
        if words and all(word in fold(bullet.text) for word in words)
    }
    for row in await recall.search(scene, query, [s.name for s in spaces], HITS) if words else ():
        note = recall.note_of(scene, row)
        hits.setdefault(note.ref if note else row.id, note.but(text=row.text) if note else row)
    return visit.render("search", page=Page(list(hits.values()), visit.number, 20), words=words)


def notes_in(scene: Scene, space: Space) -> list[Note]:
    is_steward = scene.stewards(space.name)
    return [note for note in space.notes if is_steward or note.live]


def bullets_in(scene: Scene, space: Space, file: str) -> list[Bullet]:
    return [b for b in space.bullets(file) if b.grade != "D" or scene.stewards(space.name)]
