"""A decision waits for a tap, which is authorised, checked for staleness and applied once."""

import time
from collections.abc import Callable, Sequence
from functools import cache

from bot.chat import Problem
from bot.core import Core
from bot.records import Change, Decision
from bot.scene import Scene
from knowledge.entries import new_id
from knowledge.rules import Rule
from knowledge.spaces import Space

EXPIRY = 60 * 86400
LATER = 6 * 86400  # Just short of a week, so that it is back in the next digest.
RULE_KINDS = (
    "graduate",
    "proposed",
    "save",
    "extend",
    "widen",
    "conflict",
    "stale",
    "overridden",
    "crowded",
    "unhelpful",
)
_DECIDED = "decided-"
_MEMBERS_OWN = ("save", "proposed")  # A member may decide these for a rule that governs only them.
type Reader = Callable[[str], Space]


def reader(core: Core) -> Reader:
    """Reads each space once, however many decisions are about it."""
    return cache(core.repository.space)


def offer(core: Core, decision: Decision, read: Reader | None = None) -> Decision | None:
    """The open decision on this subject; None if it has been answered before."""
    db = core.db
    if known := db.decisions.first("subject = ? AND state != 'stale'", decision.subject):
        if known.state != "open":
            return None
        if _stands(known, read or reader(core)):
            return known  # Its wording stays as it was shown, or as it was edited.
        db.decisions.update(known, state="stale")
    decision.id, decision.at = new_id("d"), time.time()
    db.decisions.add(decision)
    return decision


def waiting(scene: Scene, spaces: Sequence[str]) -> list[Decision]:
    """The open decisions that this person may take. Those overtaken by events are closed."""
    db, read, found = scene.core.db, reader(scene.core), []
    clause = "state = 'open' AND space IN (SELECT value FROM json_each(?)) AND person IN ('', ?)"
    for decision in db.decisions.where(clause, spaces, scene.person.id):
        if not _stands(decision, read):
            db.decisions.update(decision, state="stale")
        else:
            found.append(decision)
    return found


def claim(scene: Scene, id: str) -> Decision:
    """The decision, if this person may take it now."""
    decision = scene.core.db.decisions.get(id.lower())
    if not decision:
        raise Problem("decision.unknown")
    is_own = decision.kind in _MEMBERS_OWN and scene.may(*decision.approve)
    named = decision.person == scene.person.id
    permitted = named if decision.person else scene.stewards(decision.space) or is_own
    if not (scene.person.id and permitted and decision.space in scene.reach):
        raise Problem("change.forbidden")
    if taken := scene.core.db.changes.get(change_id(decision)):
        raise Problem(f"decision.already_{_verdict(decision, taken)}")
    if decision.state == "stale" or not _fits(decision, reader(scene.core)):
        scene.core.db.decisions.update(decision, state="stale")
        raise Problem("change.stale")
    return decision


def change_id(decision: Decision) -> str:
    """One id for every answer, so that the journal itself refuses a second."""
    return _DECIDED + decision.id


def rule_of(decision: Decision) -> Rule | None:
    """The rule that is being decided on, as it would be written."""
    rules = [edit.entry for edit in decision.approve if isinstance(edit.entry, Rule)]
    added = [
        edit.after for edit in decision.approve if not edit.before and isinstance(edit.after, Rule)
    ]
    return next(iter(added + rules), None) if decision.kind in RULE_KINDS else None


def reopen(core: Core, undone: Change) -> None:
    """An answer that was taken back is no answer, so the next review may ask again."""
    if decision := core.db.decisions.get(undone.id.removeprefix(_DECIDED)):
        core.db.decisions.update(decision, state="stale")


def _verdict(decision: Decision, taken: Change) -> str:
    """A kill just after the commit leaves the decision open; its change then tells."""
    if taken.state == "undone":
        return "undone"
    if decision.state in ("approved", "rejected"):
        return decision.state
    return "rejected" if decision.approve and taken.edits == decision.reject else "approved"


def _stands(decision: Decision, read: Reader) -> bool:
    return time.time() - decision.at <= EXPIRY and _fits(decision, read)


def _fits(decision: Decision, read: Reader) -> bool:
    return all(edit.fits(read(edit.entry.space)) for edit in decision.approve)
