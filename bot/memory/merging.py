"""Two people turn out to be one: what the newer account taught moves to the other's space."""

from bot.memory import recall
from bot.records import Change
from bot.scene import Scene
from knowledge.bullets import Bullet
from knowledge.edits import Edit
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.topics import Topic


async def merge(scene: Scene, into: str) -> None:
    core, old, new = scene.core, scene.person, scene.core.people.get(into)
    source, target = (core.repository.space(person.space, every_note=True) for person in (old, new))
    taken, edits = {entry.file for entry in target.entries}, []
    for entry in (e for e in source.entries if isinstance(e, Rule | Bullet | Note | Topic)):
        clashes = entry.file in taken and not isinstance(entry, Bullet)
        if not (target.find(entry.id) or (clashes and isinstance(entry, Topic))):
            moved = entry.but(
                space=new.space, file=f"{entry.file[:-3]} {entry.id}.md" if clashes else entry.file
            )
            edits += [
                Edit(entry, None),
                Edit(None, moved.but(by=into) if isinstance(moved, Rule) else moved),
            ]
    await core.changes.apply(
        Change(id=scene.change_id("link"), title="Link two accounts", edits=tuple(edits)),
        scene.today,
    )
    with core.db.transaction():
        core.db.run("UPDATE accounts SET person = ?, granted = 1 WHERE person = ?", into, old.id)
        for table in ("events", "turns", "cases", "reminders", "sources"):
            core.db.run(f"UPDATE {table} SET space = ? WHERE space = ?", new.space, old.space)
            core.db.run(f"UPDATE {table} SET person = ? WHERE person = ?", into, old.id)
        core.db.run("UPDATE cases SET rule = replace(rule, ?, ?)", f"{old.space}/", f"{new.space}/")
        for turn in core.db.turns.where("space = ? AND event", new.space):
            core.index.add(recall.turn_rows(turn, new.name))
    scene.person, scene.space = new, new.space
