"""Commands about facts, threads, notes and reminders."""

from contextlib import suppress

from bot import replies
from bot.chat import Outgoing, Problem
from bot.memory import facts, forgetting, ingesting, recall, reminders
from bot.scene import Scene
from knowledge.bullets import ME, THREADS, Bullet
from knowledge.edits import Edit
from knowledge.entries import one_line
from prompts import joined, tagged

SHOWN = 60


async def remember(scene: Scene, text: str, section: facts.Section | None = None) -> None:
    """Their words are saved as they are. The model only says where, and what they replace."""
    if not text:
        raise Problem("fact.what")
    fact = facts.Fact(text, text, section or "me")
    known = "\n".join(
        f"{b.id}: {b.text}"
        for name in (ME, THREADS)
        for b in scene.here().bullets(name)
        if not b.done
    )
    with suppress(Problem):
        material = joined(
            tagged("notice", known[-8000:], about="known"), tagged("words", text[:2000])
        )
        placed = await scene.core.model.ask("place_fact", facts.Placing, scene.person.id, material)
        fact.section, fact.replaces = section or placed.section, placed.replaces
    if edits := facts.edits_for(
        scene, fact, text, scene.event.id if scene.event else 0, scene.today
    ):
        await facts.save(scene, scene.change_id("remember"), edits)
    else:
        scene.tell("fact.known")


async def forget(scene: Scene, words: str) -> None:
    await forgetting.forget(scene, words, sure=True)


async def me(scene: Scene, argument: str) -> None:
    await _sheet(scene, ME, argument)


async def threads(scene: Scene, argument: str) -> None:
    await _sheet(scene, THREADS, argument)


async def search(scene: Scene, query: str) -> None:
    rows = await recall.search(scene, query, scene.reach, limit=8) if query else []
    if not rows:
        raise Problem("fact.not_found")
    days = (f"{scene.local(row.time):%Y-%m-%d}" if row.time else "" for row in rows)
    lines = (
        scene.text("fact.hit", day=day, who=r.speaker, text=one_line(r.text)[:200])
        for day, r in zip(days, rows, strict=True)
    )
    scene.said.append(Outgoing("\n".join(lines)))


async def file_back(scene: Scene, event: str) -> None:
    turn = scene.core.db.turns.first("chat = ? AND event = ?", scene.chat.key, event)
    text = replies.text_of(replies.parse(turn.reply)) if turn else ""
    if not (turn and ingesting.keep(scene, one_line(turn.words)[:40], text)):
        raise Problem("note.not_filed")
    scene.tell("note.filing")


async def list_reminders(scene: Scene, _: str) -> None:
    if not (found := list(enumerate(reminders.of(scene), 1))):
        raise Problem("reminder.none")
    lines = [
        scene.text(
            "reminder.line", number=n, when=reminders.when(r) + " ↻" * bool(r.cron), text=r.text
        )
        for n, r in found
    ]
    buttons = (
        scene.button("cancel_number", f"drop {reminder.id}", number=n) for n, reminder in found[:8]
    )
    scene.said.append(Outgoing("\n".join(lines), buttons=tuple(buttons)))


async def drop(scene: Scene, id: str) -> None:
    reminders.cancel(scene, id)


async def snooze(scene: Scene, argument: str) -> None:
    id, _, minutes = argument.partition(" ")
    reminders.snooze(scene, id, int(minutes) if minutes.isdecimal() else 60)


async def _sheet(scene: Scene, file: str, argument: str) -> None:
    """With no argument it shows the file. "2 new words", "2 done" and "2 delete" change a line."""
    bullets = [bullet for bullet in scene.here().bullets(file) if not bullet.done]
    which, _, change = argument.partition(" ")
    chosen = next((b for n, b in enumerate(bullets, 1) if which in (str(n), b.id)), None)
    if not argument:
        _show(scene, file, bullets)
    elif not (chosen and change):
        await remember(scene, argument, "me" if file == ME else "todo")
    elif change.lower() in ("delete", "刪除", "删除"):
        id = scene.change_id("remove")
        await scene.change(
            id,
            f"Remove {chosen.id}",
            [Edit(chosen, None)],
            scene.notice("fact.retracted", scene.button("undo", f"undo {id}"), text=chosen.text),
        )
    else:
        finished = change.lower() in ("done", "完成")
        fact = facts.Fact(change, change, replaces=chosen.id, done=finished)
        edits = facts.edits_for(
            scene, fact, change, scene.event.id if scene.event else 0, scene.today
        )
        if not edits:
            raise Problem("fact.known")
        moved = [
            e
            if e.before
            else Edit(None, e.entry.but(file=chosen.file, section=chosen.section, done=chosen.done))
            for e in edits
        ]
        await facts.save(scene, scene.change_id("remember"), moved)


def _show(scene: Scene, file: str, bullets: list[Bullet]) -> None:
    name = "me" if file == ME else "threads"
    if not bullets:
        raise Problem(f"fact.no_{name}")
    lines = [
        scene.text(
            "fact.line" if b.grade in "AB" else "fact.guessed_line",
            number=n,
            text=b.text,
            day=b.day or "–",
        )
        for n, b in list(enumerate(bullets, 1))[-SHOWN:]
    ]
    scene.said.append(Outgoing("\n".join([*lines, "", scene.text(f"fact.edit_{name}")])))
