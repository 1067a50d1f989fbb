"""/undo, and the Undo button of a receipt."""

from bot.chat import Outgoing, Problem
from bot.commands import remembering
from bot.records import Change
from bot.review import decisions
from bot.scene import Scene
from knowledge.edits import inverse
from knowledge.entries import Entry, one_line

_LAST = """chat = ? AND person = ? AND state = 'done' AND job != 'undo' AND edits != '[]'
           ORDER BY rowid DESC"""


async def undo(scene: Scene, id: str) -> None:
    changes = scene.core.db.changes
    change = changes.get(id) if id else changes.first(_LAST, scene.chat.key, scene.person.id)
    if not id and remembering.undo_latest(scene, change):
        return
    spaces = {edit.entry.space for edit in change.edits} if change else set()
    if not (change and spaces and spaces <= {*scene.reach, scene.person.space}):
        raise Problem("undo.nothing")
    if change.state == "undone" or changes.get(f"undo-{change.id}"):
        raise Problem("undo.already")
    done = _notice(scene, change)
    title = f"Undo: {change.title}"
    await scene.change(f"undo-{change.id}", title, inverse(change.edits), done, job="undo")
    changes.update(change, state="undone")
    decisions.reopen(scene.core, change)


def _notice(scene: Scene, change: Change) -> Outgoing:
    changed = (edit for edit in reversed(change.edits) if edit.before != edit.after)
    edit = next(changed, change.edits[0])
    if edit.before and edit.after:
        return scene.notice("undo.restored", text=_shown(scene, edit.before))
    return scene.notice("undo.done", text=_shown(scene, edit.entry))


def _shown(scene: Scene, entry: Entry) -> str:
    """Nothing from a space that this chat cannot see."""
    text = getattr(entry, "title", entry.text)
    return one_line(text)[:200] if entry.space in scene.reach else "…"
