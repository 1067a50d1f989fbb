"""/forget removes a thing from the files, the log, the index and all that was derived from them."""

import asyncio
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from bot.changes import hashed
from bot.chat import Problem
from bot.core import Core
from bot.memory import recall
from bot.records import OWNER, Decision
from bot.review import cards, decisions
from bot.scene import Scene
from knowledge.bullets import Bullet
from knowledge.edits import AnyEntry, Edit
from knowledge.history import GitError
from knowledge.notes import Note
from knowledge.rules import Rule
from knowledge.topics import Topic
from knowledge.words import fold, is_character, keywords, terms

AT_ONCE = (3, 8)  # Entries and messages. A request that matches more is confirmed first.
_ECHO = 0.6  # A text with this share of a forgotten entry's words repeats it.
_IN = "IN (SELECT value FROM json_each(?))"
# Every table that holds text of a space, and the columns that hold it.
_TEXTS = {
    "events": """printf('%s %s %s %s %s', text, incoming ->> 'quoted_text', incoming ->> 'typed',
                 details ->> 'title', envelope -> '$.message.buttons')""",
    "turns": "request || ' ' || reply || ' ' || complaint || ' ' || subject",
    "decisions": "text || approve || action",
    "cases": "request || ' ' || rejected || ' ' || complaint",
    "reminders": "text",
}


@dataclass
class Target:
    """What is to be forgotten: the words that name it, and those of the facts that hold it."""

    named: set[str]
    echoes: list[set[str]] = field(default_factory=list)

    def is_in(self, text: str) -> bool:
        folded = fold(text)
        if not any(term[:4] in folded for group in (self.named, *self.echoes) for term in group):
            return False
        found = set(terms(text))
        return self.named <= found or any(
            len(e & found) >= max(2, _ECHO * len(e)) for e in self.echoes
        )


async def forget(scene: Scene, words: str, *, sure: bool) -> None:
    if not scene.stewards():
        raise Problem("change.forbidden")
    target, edits = _plan(scene, words)
    rows = _matches(scene.core, scene.space, target)
    rows["events"] -= set(scene.events)
    count = len(rows["turns"]) or len(rows["events"])
    if not (edits or any(rows.values())):
        raise Problem("forget.nothing")
    if sure and len(edits) <= AT_ONCE[0] and count <= AT_ONCE[1]:
        await _forget(scene, target, edits)
        return
    listed = [
        scene.text("forget.count", entries=len(edits), messages=count),
        *(f"− {e.entry.text[:120]}" for e in edits[:8]),
    ]
    question = Decision(
        kind="forget",
        subject=scene.change_id("forget"),
        space=scene.space,
        person=scene.person.id,
        text="\n".join(listed),
        action={"words": words},
    )
    if offered := decisions.offer(scene.core, question):
        scene.said.append(cards.question(scene, offered))


async def confirmed(scene: Scene, decision: Decision) -> None:
    there = Scene(scene.core, scene.chat, scene.person, decision.space, scene.event, scene.said)
    await _forget(there, *_plan(there, decision.action["words"]))


async def purge(scene: Scene, decision: Decision) -> None:
    """The texts come from the commit that removed them, so that the decision need not hold them."""
    repository = scene.core.repository
    try:
        async with scene.core.changes.writing:
            commit = await asyncio.to_thread(repository.commit_of, decision.action["change"])
            diff = await asyncio.to_thread(
                repository.history.git, "show", "--format=", "-U0", commit
            )
            paths = await asyncio.to_thread(
                repository.purge, _removed_texts(diff.decode(errors="replace"))
            )
    except GitError as error:
        raise Problem("change.storage", detail=str(error)) from None
    scene.tell("forget.purged_remote" if scene.core.settings.git_remote else "forget.purged")
    if paths:
        scene.tell(
            "forget.still_in",
            paths=", ".join(path for path in paths if path.startswith(f"{decision.space}/")) or "…",
        )


def erase(
    core: Core, space: str, events: set[int], rows: dict[str, set[object]] | None = None
) -> None:
    """Remove events with all that came of them. Keys stay, so a redelivery is still dropped."""
    db, rows = core.db, rows or {}
    with db.transaction():
        first = db.turns.where(
            f"space = ? AND (event {_IN} OR id {_IN})",
            space,
            list(events),
            list(rows.get("turns", ())),
        )
        turns = first + db.turns.where(
            f"space = ? AND root {_IN}", space, [turn.id for turn in first]
        )
        ids, gone = (
            [turn.id for turn in turns],
            [*events, *(turn.event for turn in turns if turn.event)],
        )
        derived = f"space = ? AND ((kind = 'out' AND turn {_IN}) OR (kind != 'out' AND turn {_IN}))"
        gone += [event.id for event in db.events.where(derived, space, ids, gone)]
        db.turns.delete(f"id {_IN}", ids)
        for name in ("decisions", "cases", "reminders"):
            sources = f"EXISTS (SELECT 1 FROM json_each(events) WHERE value {_IN})"
            db.run(
                f"DELETE FROM {name} WHERE space = ? AND (id {_IN} OR {sources})",
                space,
                list(rows.get(name, ())),
                gone,
            )
        db.run(
            f"""UPDATE events SET text = '', details = NULL, envelope = NULL, state = 'done',
                incoming = json_remove(incoming, '$.quoted_text', '$.typed', '$.attachments')
                WHERE id {_IN}""",
            gone,
        )
        for chat in {turn.chat for turn in turns}:
            db.set_mark(f"summary:{chat}", None)
            core.pictures.pop(chat, None)
        core.index.remove(
            [*map(recall.event_id, gone), *map(recall.words_id, ids), *map(recall.reply_id, ids)]
        )
        core.index.scrub()
    db.run("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


def _plan(scene: Scene, words: str) -> tuple[Target, list[Edit]]:
    space = scene.core.repository.space(scene.space, every_note=True)
    by_id = space.find(words.strip().lower())
    if not (named := _naming(by_id.text if by_id else words)):
        raise Problem("forget.what")
    target = Target(named)
    target.echoes = [
        _naming(e.text) for e in space.entries if isinstance(e, Bullet) and target.is_in(e.text)
    ]
    entries = (e for e in space.entries if isinstance(e, Rule | Bullet | Note | Topic))
    return target, [edit for entry in entries if (edit := _without(entry, target, entry is by_id))]


def _naming(text: str) -> set[str]:
    words = keywords(text)
    return {word for word in words if is_character(word) or word.isascii()} or set(words)


def _without(entry: AnyEntry, target: Target, wholly: bool) -> Edit | None:
    """An entry that only mentions it loses just those lines, or those quotes."""
    title = (
        entry.title
        if isinstance(entry, Note)
        else entry.name
        if isinstance(entry, Topic)
        else entry.text
    )
    if wholly or target.is_in(title):
        return Edit(entry, None)
    if isinstance(entry, Rule):
        kept = tuple(quote for quote in entry.evidence if not target.is_in(quote))
        return Edit(entry, entry.but(evidence=kept)) if kept != entry.evidence else None
    if not target.is_in(entry.text):
        return None
    text = "\n".join(line for line in entry.text.split("\n") if not target.is_in(line)).strip("\n")
    return Edit(entry, entry.but(text=text)) if text != entry.text else None


def _matches(core: Core, space: str, target: Target) -> dict[str, set[object]]:
    def matching(table: str, text: str) -> set[object]:
        rows = core.db.run(f"SELECT id, {text} FROM {table} WHERE space = ?", space)
        return {id for id, text in rows if target.is_in(text)}

    return {table: matching(table, text) for table, text in _TEXTS.items()}


async def _forget(scene: Scene, target: Target, edits: list[Edit]) -> None:
    core, db, id = scene.core, scene.core.db, scene.change_id("forget")
    now = db.value("SELECT max(id) + 1 FROM events")
    await scene.change(id, "Forget", edits, job="forget", events=[now])
    db.run(
        "INSERT INTO tombstones VALUES (?, ?, ?)", scene.space, now, " ".join(hashed(target.named))
    )
    rows = _matches(core, scene.space, target)
    sources = {
        n
        for e in edits
        if isinstance(e.before, Bullet)
        for n in (e.before.event, *e.before.also)
        if n
    }
    for change in db.changes.where("instr(edits, ?)", f'"space":"{scene.space}"'):
        if change.id == id or any(
            target.is_in(str(entry)) for edit in change.edits for entry in (edit.before, edit.after)
        ):
            db.changes.update(change, edits=(), receipt=(), chat="")
    for chat in {turn.chat for turn in db.turns.where("space = ? GROUP BY chat", scene.space)}:
        db.set_mark(f"summary:{chat}", None)
    await recall.follow_notes(core, scene.space)
    erase(
        core, scene.space, {*sources, *scene.events, *(int(str(id)) for id in rows["events"])}, rows
    )
    _tell_forgotten(scene, id if edits else "")


def _tell_forgotten(scene: Scene, change: str) -> None:
    question = Decision(
        kind="purge",
        subject=f"purge-{change}",
        space=scene.space,
        person=OWNER,
        action={"change": change},
    )
    offered = decisions.offer(scene.core, question) if change and scene.person.id == OWNER else None
    buttons = [scene.button("purge", f"approve {offered.id}")] if offered else []
    scene.tell("forget.done_but_git" if change else "forget.done", *buttons)


def _removed_texts(diff: str) -> Iterable[str]:
    def lines(sign: str) -> Iterator[str]:
        for line in diff.splitlines():
            if (
                line.startswith(sign)
                and not line.startswith(sign * 3)
                and not re.match(r".[a-z]+: |.#+ (Evidence|\d)", line)
            ):
                yield re.sub(r"^\s*[-*+] (\[.\] )?|\s*<!--.*-->\s*$", "", line[1:])

    return {text for text in set(lines("-")) - set(lines("+")) if len(text) > 3}
