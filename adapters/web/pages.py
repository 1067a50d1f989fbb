"""The pages that report: the score, decisions, lint and spending."""

import asyncio
import time
from collections import Counter
from datetime import timedelta

from aiohttp import web

from adapters.web import editing
from adapters.web.visit import Page, Visit
from bot.chat import Problem
from bot.records import Decision
from bot.review import decisions, digest, housekeeping, score
from knowledge.lint import lint

PATIENCE = 0.2  # Seconds that a page waits for new decisions to be found.
REST = 20  # After a slower look, the next waits this many times as long as it took.
SPENDING_DAYS = 30


async def overview(visit: Visit) -> web.Response:
    names = digest.spaces_to_review(visit.scene)
    rules = [rule for space in await visit.spaces() for rule in space.rules if rule.live]
    found = score.score(visit.scene, names)
    due = [decision for decision in await _waiting(visit) if decision.due <= time.time()]
    return visit.render("overview", score=found, span=score.WEEKS, rules=rules, due=len(due))


async def pending(visit: Visit) -> web.Response:
    waiting, now = await _waiting(visit), time.time()
    waiting.sort(key=lambda decision: (decision.due > now, digest.urgency(decision)))
    page = Page(waiting, visit.number, 20)
    return visit.render("decisions", page=page, now=now, is_busy=bool(visit.desk.refreshing))


async def findings(visit: Visit) -> web.Response:
    scene, severity = visit.scene, visit.query.get("severity", "")
    names = digest.spaces_to_review(scene)
    found = await asyncio.to_thread(lint, visit.core.repository, names, scene.today)
    return visit.render(
        "lint",
        page=Page([f for f in found if severity in ("", f.severity)], visit.number),
        counts=Counter(finding.severity for finding in found),
        worded=housekeeping.worded,
        is_editable=editing.is_editable,
    )


async def spending(visit: Visit) -> web.Response:
    ledger, person = visit.core.spending, visit.scene.person.id
    days = [ledger.today - timedelta(back) for back in reversed(range(SPENDING_DAYS))]
    spent = {day: dollars for day, *_, dollars in ledger.by("day", person, days[0])}
    return visit.render(
        "spending",
        days=[(day, spent.get(str(day), 0.0)) for day in days],
        purposes=sorted(ledger.by("purpose", person, days[0]), key=lambda row: -row[-1]),
        cap=visit.core.settings.daily_budget,
    )


async def _waiting(visit: Visit) -> list[Decision]:
    """Looking through a large repository takes a while, so it goes on behind the page."""
    desk, names = visit.desk, digest.spaces_to_review(visit.scene)
    if not desk.refreshing and time.monotonic() >= desk.rested:
        desk.refreshing = asyncio.create_task(_refresh(visit, names))
        await asyncio.wait([desk.refreshing], timeout=PATIENCE)
    return decisions.waiting(visit.scene, names)


async def _refresh(visit: Visit, names: list[str]) -> None:
    desk, start = visit.desk, time.monotonic()
    try:
        await digest.refresh(visit.scene, names)
    except Problem as problem:
        desk.unread.append(("", visit.scene.notice(problem.key, **problem.values)))
    finally:
        desk.refreshing, took = None, time.monotonic() - start
        desk.rested = start + REST * took if took > PATIENCE else 0
