"""Commands about facts, threads, notes and reminders."""

import re
from contextlib import suppress

from msgspec import Struct

from bot import replies
from bot.chat import Outgoing, Problem
from bot.memory import facts, forgetting, ingesting, recall, reminders
from bot.records import Change
from bot.scene import Scene
from knowledge.bullets import ME, THREADS, Bullet
from knowledge.edits import Edit
from knowledge.entries import one_line
from knowledge.search import Row
from knowledge.search.query import excerpt
from knowledge.threads import role
from knowledge.words import fold
from prompts import joined, tagged

SHOWN, BUTTONS = 60, 8
_DELETE, _DONE = ("delete", "remove", "删除", "移除"), ("done", "完成", "已完成")
_LINE = re.compile(r"(\d{1,4}|[fth]-[a-z0-9]+)(?:[.、]?\s+|$|(?=删除$|完成$))")
_VERB_FIRST = re.compile(rf"({'|'.join((*_DELETE, *_DONE))}) ?[#第]?(\d{{1,4}})[项条]?$")
_CANCEL = re.compile("|".join((*_DELETE, "cancel", "取消")))


class Placing(Struct):
    section: facts.Section
    replaces: str = ""


async def remember(scene: Scene, text: str, section: facts.Section | None = None) -> None:
    """Their words are saved as they are. The model only says where, and what they replace."""
    if not text:
        raise Problem("fact.what")
    facts.as_written(scene, text, scene.today)  # Refuses a long one before any model is paid.
    placed = await _place(scene, text)
    fact = facts.Fact(text, text, section or placed.section, placed.replaces)
    if edits := facts.edits_for(scene, fact, text, max(scene.events, default=0), scene.sent.date()):
        await facts.save(scene, scene.change_id("remember"), edits)
    else:
        scene.tell("fact.known")


async def forget(scene: Scene, words: str) -> None:
    await forgetting.forget(scene, words)


async def me(scene: Scene, argument: str) -> None:
    await _sheet(scene, ME, argument)


async def threads(scene: Scene, argument: str) -> None:
    await _sheet(scene, THREADS, argument)


def undo_latest(scene: Scene, change: Change | None) -> bool:
    """A bare /undo must not reach past a reminder or a /forget to `change`. True if it is done."""
    if forgetting.was_just_used(scene):
        raise Problem("forget.no_undo")
    # A reminder whose receipt went out before the change is the older of the two.
    sql = "SELECT max(id) FROM events WHERE chat = ? AND kind = 'out' AND at <= ?"
    changed = change and scene.core.db.value(sql, scene.chat.key, change.at)
    here = (r for r in reminders.of(scene) if r.place.key == scene.chat.key)
    newest = max(here, key=lambda reminder: reminder.events, default=None)
    if newest and max(newest.events, default=0) > (changed or 0):
        reminders.cancel(scene, newest.id)
        return True
    return False


async def search(scene: Scene, query: str) -> None:
    rows = await recall.look_up(scene, query, limit=8) if query else []
    if not rows:
        raise Problem("fact.not_found")
    scene.said.append(Outgoing("\n".join(_hit(scene, row, query) for row in rows)))


def _hit(scene: Scene, row: Row, query: str) -> str:
    day = f"{scene.local(row.time):%Y-%m-%d}" if row.time else ""
    return scene.text(
        "fact.hit", day=day, who=row.speaker, text=one_line(excerpt(row.text, query, 200))
    )


async def file_back(scene: Scene, event: str) -> None:
    turn = scene.core.db.turns.first("chat = ? AND event = ?", scene.chat.key, event)
    text = replies.text_of(replies.parse(turn.reply)) if turn else ""
    if not (turn and ingesting.keep(scene, one_line(turn.words)[:40], text)):
        raise Problem("note.not_filed")
    scene.tell("note.filing")


async def list_reminders(scene: Scene, argument: str) -> None:
    """With "9 cancel", it reaches one that has no button. The numbers are those last shown."""
    mark = f"reminders:{scene.person.id}"
    if _CANCEL.search(said := fold(argument)) and (number := re.search(r"\d+", said)):
        reminders.cancel(scene, scene.mark(mark, dict[str, str]()).get(number[0], ""))
        return
    if not (found := list(enumerate(reminders.of(scene), 1))):
        raise Problem("reminder.none")
    scene.set_mark(mark, {str(n): r.id for n, r in found})
    lines = [
        scene.text(
            "reminder.line", number=n, when=reminders.when(r) + " ↻" * bool(r.cron), text=r.text
        )
        for n, r in found
    ]
    how = ["", scene.text("reminder.how")] * (len(found) > BUTTONS)
    buttons = (
        scene.button("cancel_number", f"drop {reminder.id}", number=n)
        for n, reminder in found[:BUTTONS]
    )
    scene.said.append(Outgoing("\n".join([*lines, *how]), buttons=tuple(buttons)))


async def drop(scene: Scene, id: str) -> None:
    reminders.cancel(scene, id)


async def snooze(scene: Scene, argument: str) -> None:
    id, _, minutes = argument.partition(" ")
    reminders.snooze(scene, id, int(minutes) if minutes.isdecimal() else 60)


async def _place(scene: Scene, text: str) -> Placing:
    material = joined(tagged("notice", facts.listed(scene), about="known"), tagged("words", text))
    with suppress(Problem):
        return await scene.core.model.ask("place_fact", Placing, scene.person.id, material)
    return Placing("me")


async def _sheet(scene: Scene, file: str, argument: str) -> None:
    """With no argument it shows the file. "2 new words", "2 done" and "2 delete" change a line."""
    if turned := _VERB_FIRST.match(fold(argument)):
        argument = f"{turned[2]} {turned[1]}"
    line = _LINE.match(fold(argument))
    chosen = _numbered(scene, file).get(line[1]) if line else None
    change = argument[line.end() :] if line else argument
    if not change:
        _show(scene, file)
    elif chosen:
        edit = Edit(chosen, _changed(scene, chosen, change))
        await facts.save(scene, scene.change_id("remember"), [edit])
    elif line and (line[1] in _numbered(scene, file) or fold(change) in (*_DELETE, *_DONE)):
        raise Problem("fact.no_line", line=line[1], name=file.removesuffix(".md"))
    else:
        await remember(scene, argument, "me" if file == ME else "todo")


def _open(scene: Scene, file: str) -> dict[str, Bullet]:
    return {bullet.id: bullet for bullet in scene.here().bullets(file) if not bullet.done}


def _numbered(scene: Scene, file: str) -> dict[str, Bullet | None]:
    """By id, and by the numbers last shown, which do not shift when a line goes."""
    bullets = _open(scene, file)
    shown: list[str] = scene.mark(f"shown:{file}", [])
    ids = dict.fromkeys((*shown, *bullets))
    return {**bullets, **{str(n): bullets.get(id) for n, id in enumerate(ids, 1)}}


def _changed(scene: Scene, bullet: Bullet, change: str) -> Bullet | None:
    if fold(change) in _DELETE:
        return None
    if fold(change) not in _DONE:
        is_to_do = bullet.file.lower() == THREADS and role(bullet) == "todo"
        text = facts.as_written(scene, change, scene.sent.date(), is_to_do=is_to_do)
        return bullet.but(text=text, grade="A", day=scene.today, event=max(scene.events, default=0))
    if bullet.file.lower() == ME:
        raise Problem("fact.edit_me")
    return bullet.but(done=True, day=scene.today)


def _show(scene: Scene, file: str) -> None:
    name, bullets = file.removesuffix(".md"), _open(scene, file)
    if not bullets:
        facts.require_readable(scene, file)
        raise Problem(f"fact.no_{name}")
    scene.set_mark(f"shown:{file}", list(bullets))
    lines = [_line(scene, n, bullet) for n, bullet in enumerate(bullets.values(), 1)]
    earlier = [scene.text("fact.earlier", count=SHOWN, file=file)] * (len(lines) > SHOWN)
    hint = scene.text(f"fact.edit_{name}")
    scene.said.append(Outgoing("\n".join([*lines[-SHOWN:], "", *earlier, hint])))


def _line(scene: Scene, number: int, bullet: Bullet) -> str:
    key = "fact.line" if bullet.grade in "AB" else "fact.guessed_line"
    return scene.text(key, number=number, text=bullet.text, day=scene.here().day_of(bullet))
