"""The one reflection that the detector, the `learn` tool and the sweep all lead to."""

from bot.chat import Problem
from bot.learning.crystallizing import Crystal
from bot.learning.detector import is_one_off
from bot.learning.lessons import Finding, Lesson, Reflection
from bot.records import Case, Decision
from bot.review import cards, decisions
from bot.scene import Scene
from knowledge.checks import situation
from knowledge.relevance import most_relevant
from knowledge.rules import MAX_LENGTH
from knowledge.topics import named_in
from prompts import joined, tagged

MAX_FINDINGS = 2
RULES_SHOWN = 80


async def learn(scene: Scene, lesson: Lesson) -> bool:
    """Whether the lesson came to anything. One event is learned from once."""
    id = f"e{lesson.event}-learn"
    if earlier := scene.core.db.changes.get(id):
        return bool(earlier.edits)
    if is_one_off(lesson.words) or not scene.person.id:
        return False
    findings = await _reflect(scene, lesson)
    crystal = Crystal(scene, lesson, id)
    for finding in findings or ():
        crystal.add(finding)
    if lesson.fallback == "save" and not crystal.is_active:
        # Their plain words outrank a model that saw nothing in them, or could not quote them.
        crystal = Crystal(scene, lesson, id)
        crystal.add(_in_their_words(scene, lesson), verbatim=True)
    elif findings is None:
        return lesson.fallback == "ask" and _ask_to_save(scene, lesson, id)
    await scene.change(
        id, crystal.title, crystal.edits, *crystal.receipts(), job=lesson.job, events=[lesson.event]
    )
    _keep_as_test(scene, lesson, crystal)
    return bool(crystal.outcomes)


async def _reflect(scene: Scene, lesson: Lesson) -> list[Finding] | None:
    """None when the model gave nothing usable."""
    about, person = lesson.about, scene.person.id
    rules = [
        r for space in scene.spaces() for r in space.rules if r.live and r.person in ("", person)
    ]
    nearest = most_relevant(lesson.words, tuple(rule.worded for rule in rules), RULES_SHOWN)
    listed = (rules[n] for n in sorted(nearest))
    material = joined(
        tagged(
            "rules",
            "\n".join(f"{r.id}{r.topic and f' (topic: {r.topic})'}: {r.worded}" for r in listed),
        ),
        tagged("notice", scene.topic, about="the topic in play"),
        tagged("request", about.request[-3000:] if about else ""),
        tagged("reply", about.reply[:3000] if about else "", rejected=lesson.rejected),
        tagged("material", lesson.samples[:30_000]),
        tagged("words", lesson.words[:20_000]),
    )
    try:
        reflection = await scene.core.model.ask(
            "reflect", Reflection, person, material, cheap=False
        )
    except Problem:
        return None
    lasting = reflection.lasting and reflection.cause != "wrong_fact"
    return reflection.findings[:MAX_FINDINGS] if lasting else []


def _in_their_words(scene: Scene, lesson: Lesson) -> Finding:
    named = named_in(lesson.words, scene.topics())
    topic = named[-1].name if named else scene.topic if scene.mark("pinned", False) else ""
    when, unless = ("", "") if named else situation(lesson.instruction)
    text = lesson.wording or lesson.instruction
    return Finding("add", text, lesson.instruction, topic=topic, when=when, unless=unless)


def _ask_to_save(scene: Scene, lesson: Lesson, id: str) -> bool:
    if len(lesson.instruction) > MAX_LENGTH:
        return False
    crystal = Crystal(scene, lesson, id)
    crystal.add(_in_their_words(scene, lesson), verbatim=True)
    if not crystal.edits:
        return False
    question = Decision(
        kind="save",
        subject=id,
        space=scene.space,
        person=scene.person.id,
        approve=tuple(crystal.edits),
        events=(lesson.event,),
    )
    if offered := decisions.offer(scene.core, question):
        scene.said.append(cards.question(scene, offered))
        _keep_as_test(scene, lesson, crystal)
    return bool(offered)


def _keep_as_test(scene: Scene, lesson: Lesson, crystal: Crystal) -> None:
    about = lesson.about
    if not (about and about.reply):
        return
    for rule in crystal.rules:
        if lesson.rejected or crystal.would_have_caught(rule):
            case = Case(
                rule=rule.ref,
                space=scene.space,
                person=scene.person.id,
                place=scene.chat,
                request=about.request,
                rejected=about.reply,
                complaint=lesson.instruction,
                events=(about.event, lesson.event),
            )
            scene.core.db.cases.add(case)
            scene.core.db.turns.update(about, verdict="corrected", complaint=lesson.instruction)
