"""What approving or rejecting a decision does."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Literal

import msgspec

from bot.answering import answer
from bot.asking import Ask
from bot.chat import Outgoing
from bot.memory import facts, forgetting, purging, reminders
from bot.records import Decision
from bot.review import cards, decisions
from bot.scene import Scene
from knowledge.bullets import THREADS, Bullet
from knowledge.edits import Edit
from prompts import render

Verdict = Literal["approved", "rejected", "other"]
_REPEATABLE = ("forget", "purge", "remind")


async def decide(scene: Scene, decision: Decision, verdict: Verdict) -> None:
    """What can safely be repeated goes before the record of the tap, so a kill loses nothing."""
    state = "rejected" if verdict == "rejected" else "approved"
    id, edits = decisions.change_id(decision), await _edits(scene, decision, verdict)
    action = _ACTIONS.get(decision.kind) if verdict == "approved" else None
    if action and decision.kind in _REPEATABLE:
        await action(scene, decision)
    receipt = [] if action else [_receipt(scene, decision, state, edits, id)]
    ids = " ".join(edit.entry.id for edit in edits[:3])
    title = f"{'Reject' if verdict == 'rejected' else 'Approve'}: {decision.kind} {ids}"
    job = decision.action.get("job", decision.kind)
    made = await scene.change(id, title, edits, *receipt, job=job, events=decision.events)
    scene.core.db.decisions.update(decision, state=state)
    facts.drop_from_summaries(scene, edits)
    if made and action and decision.kind not in _REPEATABLE:
        await action(scene, decision)


async def _edits(scene: Scene, decision: Decision, verdict: Verdict) -> Sequence[Edit]:
    if verdict != "approved":
        return decision.reject if verdict == "rejected" else decision.other
    if decision.kind == "issue":
        return await _open_issue(scene, decision)
    if decision.kind == "graduate":
        return [Edit(e.before, e.entry.but(graduated=scene.today)) for e in decision.approve]
    return decision.approve


def _receipt(
    scene: Scene, decision: Decision, state: str, edits: Sequence[Edit], change: str
) -> Outgoing:
    said = scene.event.said if scene.event else None
    kind = decision.kind if decision.kind in decisions.RULE_KINDS else "other"
    rule = decisions.rule_of(decision)
    is_named = edits and decision.kind in ("conflict", "issue", "overdue", "remember")
    about = edits[0].entry.text if is_named else rule.text if rule else ""
    key = f"sync.{state}" if decision.kind == "sync" else f"{state}.{kind}"
    is_on_card = said and said.kind == "tap" and decision.kind != "extend"
    return Outgoing(
        scene.text(key, text=about[:500], scope=cards.scope(scene, rule) if rule else ""),
        buttons=(scene.button("undo", f"undo {change}"),) if edits else (),
        replaces=said.message_id if said and is_on_card else "",
    )


async def _open_issue(scene: Scene, decision: Decision) -> tuple[Edit, ...]:
    task = decision.action
    address = await scene.core.outside.open_issue(
        task["repository"], task["title"], task["body"], decision.id
    )
    text = f"{task['title']} {address}"
    thread = Bullet.new(
        decision.space, THREADS, text, day=scene.today, section="Waiting for", done=False
    )
    return (Edit(None, thread),)


async def _call_remote(scene: Scene, decision: Decision) -> None:
    name, arguments = decision.action["name"], msgspec.json.decode(decision.action["arguments"])
    result = scene.core.redact(await scene.core.outside.call_remote(name, arguments))
    scene.tell("tool.result", name=name, result=result[:3000])
    scene.keep_in_history(scene.said[-1:], outside=True)


async def _write_up(scene: Scene, decision: Decision) -> None:
    if scene.event and decision.space == scene.space:
        subject = decision.action["subject"]
        await answer(scene, Ask(render("write_up", subject=subject), subject))
    else:
        scene.tell("note.ask_in_chat", subject=decision.action["subject"])


_ACTIONS: dict[str, Callable[[Scene, Decision], Awaitable[None]]] = {
    "remote": _call_remote,
    "write_up": _write_up,
    "forget": forgetting.confirmed,
    "purge": purging.purge,
    "remind": reminders.confirmed,
}
