"""The scoreboard: how often Heedful had to be corrected, and on what."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta

from msgspec import Struct

from bot.scene import Scene
from knowledge.rules import Rule

WEEKS = 8
# The kind of request shows in its reply, which needs no model to tell.
KIND = """CASE WHEN instr(reply, '```') THEN 'code' WHEN instr(reply, '<draft') THEN 'draft'
    WHEN outside THEN 'reading' ELSE 'question' END"""


class Week(Struct):
    start: date
    conversations: int = 0  # One person's messages in one chat on one day.
    clean: int = 0
    repeats: int = 0

    @property
    def share(self) -> int:
        return round(100 * self.clean / self.conversations) if self.conversations else 0


class Score(Struct):
    weeks: list[Week]  # Those with any conversation, the oldest first.
    repeated: list[Rule]
    wrong: list[tuple[str, int, int]]  # A kind of request, its corrected replies, all its replies.


def score(scene: Scene, names: Sequence[str]) -> Score:
    db, first = scene.core.db, _monday(scene.today) - timedelta(weeks=WEEKS - 1)
    offset = (scene.now.utcoffset() or timedelta()).total_seconds()
    recent = """FROM turns WHERE space IN (SELECT value FROM json_each(?1))
                AND event AND at >= unixepoch(?2) - ?3"""
    weeks: dict[date, Week] = {}
    sql = f"""SELECT date(at + ?3, 'unixepoch') AS day, max(verdict = 'corrected') {recent}
              GROUP BY day, chat, person"""
    for day, corrected in db.run(sql, names, str(first), offset).fetchall():
        start = _monday(date.fromisoformat(day))
        week = weeks.setdefault(start, Week(start))
        week.conversations += 1
        week.clean += not corrected
    rules = [
        rule for name in names for rule in scene.core.repository.space(name).rules if rule.repeats
    ]
    for start, count in Counter(_monday(day) for rule in rules for day in rule.repeats).items():
        if start >= first:
            weeks.setdefault(start, Week(start)).repeats = count
    sql = f"""SELECT {KIND}, sum(verdict = 'corrected') AS wrong, count(*) {recent}
              GROUP BY 1 HAVING wrong ORDER BY 2 DESC"""
    return Score(
        [weeks[start] for start in sorted(weeks)],
        sorted((rule for rule in rules if rule.live), key=lambda rule: -len(rule.repeats)),
        db.run(sql, names, str(first), offset).fetchall(),
    )


def lines(scene: Scene, names: Sequence[str], *, brief: bool = False) -> list[str]:
    found, most = score(scene, names), 1 if brief else 5
    told = _shares(scene, [week for week in found.weeks if week.conversations])
    for rule in found.repeated[:most]:
        told.append(scene.text("score.repeat", rule=rule.text, count=len(rule.repeats)))
    for kind, wrong, total in found.wrong[:most]:
        told.append(
            scene.text("score.wrong", kind=scene.text(f"score.{kind}"), wrong=wrong, total=total)
        )
    return told


def _shares(scene: Scene, weeks: Sequence[Week]) -> list[str]:
    if not weeks:
        return []
    clean, total = sum(week.clean for week in weeks), sum(week.conversations for week in weeks)
    overall = scene.text("score.clean", clean=clean, total=total, share=round(100 * clean / total))
    trend = scene.text("score.trend", trend=" → ".join(f"{week.share}%" for week in weeks))
    return [overall, trend] if len(weeks) > 1 else [overall]


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())
