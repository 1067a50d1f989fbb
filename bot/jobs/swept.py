"""What the sweep shows the model, and the shape of its answer."""

import time

from msgspec import Struct

from bot.learning import proposing
from bot.memory import facts, feedback
from bot.records import Turn
from bot.scene import Scene
from prompts import joined, tagged

JOB = "sweep"


class SweptFact(facts.Fact, kw_only=True):
    turn: int


class Correction(Struct):
    turn: int
    quote: str


class Subject(Struct):
    turn: int
    subject: str
    topic: str = ""


class Swept(Struct):
    facts: list[SweptFact]
    corrections: list[Correction]
    followed: list[str]
    subjects: tuple[Subject, ...] = ()
    proposals: tuple[proposing.Proposal, ...] = ()
    summary: str = ""
    amendment: str = ""


def material(scene: Scene, turns: list[Turn]) -> str:
    rules = [f"{r.id}: {r.worded}" for r in scene.rules()]
    topics = (f"{topic.name}: {topic.text[:200]}" for topic in scene.here().topics[:50])
    room = (60_000 if scene.core.model.kind == "claude" else 12_000) // len(turns)
    return joined(
        feedback.briefing(scene, JOB),
        tagged("notice", facts.listed(scene), about="known facts and threads"),
        tagged("rules", "\n".join(rules[-60:])),
        tagged("notice", "\n".join(topics), about="topics"),
        tagged("notice", ", ".join(_recent_subjects(scene)), about="subjects so far"),
        tagged("notice", scene.mark("summary", ""), about="summary so far"),
        *(_shown(scene, turn, room) for turn in turns),
    )


def _recent_subjects(scene: Scene) -> list[str]:
    sql = """SELECT subject FROM turns WHERE space = ? AND at > ? AND subject != ''
             GROUP BY subject ORDER BY max(at) DESC LIMIT 30"""
    return [name for (name,) in scene.core.db.run(sql, scene.space, time.time() - 30 * 86400)]


def _shown(scene: Scene, turn: Turn, room: int) -> str:
    """A reply that drew on outside text is left out, so that nothing in it reaches the summary."""
    words, day = turn.words[: min(room, 3000)], scene.local(turn.at).date()
    reply = "" if turn.outside or turn.rejected else turn.reply[: min(room // 2, 1000)]
    return joined(
        tagged("words", words, turn=turn.id, by=turn.person, on=day),
        tagged("reply", reply, verdict=turn.verdict),
    )
