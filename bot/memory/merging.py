"""Two people turn out to be one: what the newer account taught moves to the other's space."""

from collections.abc import Iterator

from bot.core import Core
from bot.memory import recall
from bot.records import Change, Person
from bot.scene import Scene
from knowledge.bullets import Bullet
from knowledge.edits import Edit
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.topics import Topic


async def merge(scene: Scene, into: str) -> None:
    core, old, new = scene.core, scene.person, scene.core.people.get(into)
    edits = (*_moves(core, old, new), *_group_rules(core, old, new))
    change = Change(id=scene.change_id("link"), title="Link two accounts", edits=edits)
    await core.changes.apply(change, scene.today)
    await recall.follow_notes(core, old.space)  # Its notes are gone, so their index rows go too.
    with core.db.transaction():
        _move_rows(core, old, new)
        _index_log(core, new)
    scene.person, scene.space = new, new.space


def _moves(core: Core, old: Person, new: Person) -> Iterator[Edit]:
    source, target = (core.repository.space(who.space, every_note=True) for who in (old, new))
    taken = {entry.file for entry in target.entries}
    for entry in source.entries:
        if not isinstance(entry, Rule | Bullet | Note | Topic) or target.find(entry.id):
            continue
        clashes = entry.file in taken and not isinstance(entry, Bullet)
        if clashes and isinstance(entry, Topic):
            continue
        file = f"{entry.file.removesuffix('.md')} {entry.id}.md" if clashes else entry.file
        moved = entry.but(space=new.space, file=file)
        yield Edit(entry, None)
        yield Edit(None, _reassigned(moved, old, new) if isinstance(moved, Rule) else moved)


def _group_rules(core: Core, old: Person, new: Person) -> Iterator[Edit]:
    for name in {group.space for group in core.db.groups.where() if old.id in group.members}:
        for rule in core.repository.space(name).rules:
            if old.id in (rule.person, rule.by):
                yield Edit(rule, _reassigned(rule, old, new))


def _reassigned(rule: Rule, old: Person, new: Person) -> Rule:
    person, by = (new.id if id == old.id else id for id in (rule.person, rule.by))
    return rule.but(person=person, by=by)


def _move_rows(core: Core, old: Person, new: Person) -> None:
    """An account that was revoked stays behind. Open decisions are raised again from the files."""
    db = core.db
    for account in core.people.accounts_of(old.id):
        db.accounts.update(account, person=new.id)
    for group in db.groups.where():
        core.people.replace_member(group, old.id, new.id)
    db.decisions.delete("space = ?", old.space)
    for table in ("events", "turns", "cases", "reminders", "sources", "tombstones", "routes"):
        db.run(f"UPDATE OR IGNORE {table} SET space = ? WHERE space = ?", new.space, old.space)
    for table in ("events", "turns", "cases", "reminders", "sources", "decisions"):
        db.run(f"UPDATE {table} SET person = ? WHERE person = ?", new.id, old.id)
    db.run("UPDATE cases SET rule = replace(rule, ?, ?)", f"{old.space}/", f"{new.space}/")
    db.people.update(new, zone=new.zone or old.zone, brief=new.brief or old.brief)
    db.people.update(old, brief="")


def _index_log(core: Core, person: Person) -> None:
    """A row replaces the one with its id, which named the old space."""
    for turn in core.db.turns.where("space = ? AND event", person.space):
        core.index.add(recall.turn_rows(turn, person.name))
    logged = core.db.events.where(f"space = ? AND {recall.LOGGED}", person.space)
    core.index.add(map(recall.event_row, logged))
