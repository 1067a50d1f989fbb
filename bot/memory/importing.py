"""An import is planned first. It adds nothing that was imported before, or forgotten."""

import asyncio
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from bot.learning.detector import detect
from bot.learning.evidence import likeness
from bot.learning.proposing import MAX_WAITING
from bot.memory import recall, tombstones
from bot.records import Details, Event
from bot.scene import Scene
from knowledge.edits import AnyEntry, Edit
from knowledge.entries import Entry, one_line
from knowledge.importing import Said, Skipped, read
from knowledge.rules import MAX_LENGTH, Rule, clean

MAX_PROPOSED = 5  # From one import, so that the digest keeps room for the rest.
NEWEST = 10_000  # Messages looked through for corrections.
_BATCH = 1000  # Messages stored before a running Heedful gets its turn to write.


@dataclass
class Plan:
    entries: list[AnyEntry]
    messages: list[Said]
    skipped: list[Skipped]
    known: int  # Imported before, whatever has become of them since.
    ids: set[str]  # Of the entries that no earlier import held.


def plan(scene: Scene, path: Path) -> Plan:
    db, space = scene.core.db, scene.core.repository.space(scene.space, every_note=True)
    found = read(path, space, scene.today, scene.zone, scene.core.settings.secrets)
    earlier = _earlier(scene)
    sql = "SELECT key FROM events WHERE space = ? AND kind = 'imported'"
    stored = {key for (key,) in db.run(sql, space.name)}
    fresh = [e for e in found.entries if e.id not in earlier and not space.find(e.id)]
    unseen = [said for said in found.messages if _key(scene, said) not in stored]
    is_forgotten = tombstones.matcher(scene.core, scene.space)
    entries = [entry for entry in fresh if not is_forgotten(f"{entry.file} {entry.text}")]
    messages = [said for said in unseen if not is_forgotten(said.text)]
    if count := len(fresh) + len(unseen) - len(entries) - len(messages):
        found.skipped.append(Skipped(path.name, "forgotten", str(count)))
    known = len(found.entries) + len(found.messages) - len(fresh) - len(unseen)
    entries += _proposals(scene, messages, [*space.entries, *entries])
    return Plan(entries, messages, found.skipped, known, {e.id for e in found.entries} - earlier)


async def carry_out(scene: Scene, plan: Plan) -> None:
    core, id = scene.core, scene.change_id("import")
    if plan.entries:
        edits = [Edit(None, entry) for entry in plan.entries]
        receipt = scene.notice("transfer.imported", scene.button("undo", f"undo {id}"))
        await scene.change(id, "Import", edits, receipt, job="import")
    if plan.ids:
        mark = f"imported:{scene.space}"
        core.db.set_mark(mark, {**core.db.mark(mark, {}), id: sorted(plan.ids)})
    for batch in batched(plan.messages, _BATCH, strict=False):
        events = [_event(scene, said) for said in batch]
        with core.db.transaction():
            core.index.add([recall.event_row(e) for e in events if core.db.events.add(e)])
        await asyncio.sleep(0.02)
    await recall.follow_notes(core, scene.space)


def _earlier(scene: Scene) -> set[str]:
    """What was deleted since stays deleted, but an import that was undone can be made again."""
    imports: dict[str, list[str]] = scene.core.db.mark(f"imported:{scene.space}", {})
    undone = {id for (id,) in scene.core.db.run("SELECT id FROM changes WHERE state = 'undone'")}
    return {id for change, ids in imports.items() if change not in undone for id in ids}


def _key(scene: Scene, said: Said) -> str:
    return f"imported:{scene.space}:{said.key}"


def _event(scene: Scene, said: Said) -> Event:
    return Event(
        key=_key(scene, said),
        kind="imported",
        at=said.time,
        chat=f"imported:{said.chat}",
        space=scene.space,
        text=said.text,
        details=Details(title=said.speaker),
    )


def _proposals(scene: Scene, messages: list[Said], entries: list[Entry]) -> list[Rule]:
    """Anyone in an export may have said it, to anyone, so it is never more than a proposal."""
    known, new = [entry for entry in entries if isinstance(entry, Rule)], list[Rule]()
    room = min(MAX_PROPOSED, MAX_WAITING - sum(rule.status == "proposed" for rule in known))
    for said in sorted(messages, key=lambda said: said.time, reverse=True)[:NEWEST]:
        if len(new) >= room:
            break
        signal = detect(said.text)
        text = clean(signal.instruction) if signal and signal.kind == "standing" else ""
        if 0 < len(text) <= MAX_LENGTH and all(likeness(text, r.text) < 0.7 for r in known + new):
            quote = f'{scene.local(said.time).date()} "{text}" ({said.speaker}, {said.chat})'
            rule = Rule.new(scene.space, text).reworded(text).but(status="proposed", grade="C")
            new.append(rule.but(created=scene.today, evidence=(one_line(quote),)))
    return new
