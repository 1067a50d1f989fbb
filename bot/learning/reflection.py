"""The one reflection that the detector, the `learn` tool and the sweep all lead to."""

from msgspec import Struct
from msgspec.structs import replace

from bot import replies
from bot.chat import Problem
from bot.gate import fails
from bot.learning.crystallizing import Crystal
from bot.learning.detector import is_one_off
from bot.learning.faithfulness import ENOUGH, reverses, share_said
from bot.learning.lessons import Finding, Lesson, Reflection
from bot.records import Case, Decision
from bot.review import cards, decisions
from bot.scene import Scene
from knowledge.checks import derive
from knowledge.relevance import most_relevant
from knowledge.rules import Rule
from knowledge.topics import Topic
from prompts import joined, tagged

MAX_FINDINGS = 2
RULES_SHOWN = 80


class Related(Struct):
    true: bool


async def learn(scene: Scene, lesson: Lesson) -> bool:
    """Whether the lesson came to anything. One event is learned from once."""
    id = f"e{lesson.event}-learn"
    if earlier := scene.core.db.changes.get(id):
        return bool(earlier.edits)
    is_clear = lesson.fallback == "save"
    if is_one_off(lesson.instruction if is_clear else lesson.words) or not scene.person.id:
        return False
    findings = await _reflect(scene, lesson)
    crystal = Crystal(scene, lesson, id)
    for finding in findings or ():
        crystal.add(await _verified(scene, lesson, finding))
    if is_clear and not _does_justice(crystal, lesson):
        crystal = _in_their_words(scene, lesson, id)
    elif findings != [] and not crystal.outcomes:
        return lesson.fallback == "ask" and _ask_to_save(scene, lesson, id)
    if lesson.job and _is_overtaken(scene, lesson, crystal):
        return False
    await scene.change(
        id, crystal.title, crystal.edits, *crystal.receipts(), job=lesson.job, events=[lesson.event]
    )
    _keep_as_test(scene, lesson, crystal)
    _enter_new_topic(scene, lesson, crystal)
    return bool(crystal.outcomes)


async def _reflect(scene: Scene, lesson: Lesson) -> list[Finding] | None:
    """None when the model gave nothing usable."""
    about, person = lesson.about, scene.person.id
    rules = [rule for rule in scene.rules() if rule.person in ("", person)]
    nearest = most_relevant(lesson.words, tuple(rule.worded for rule in rules), RULES_SHOWN)
    listed = (rules[n] for n in sorted(nearest))
    lines = (f"{r.id}{r.topic and f' (topic: {r.topic})'}: {r.worded}" for r in listed)
    material = joined(
        tagged("rules", "\n".join(lines)),
        tagged("notice", scene.topic, about="the topic in play"),
        tagged("request", about.request[-3000:] if about else ""),
        tagged("reply", about.reply[:3000] if about else "", rejected=lesson.rejected),
        tagged("material", lesson.samples[:30_000]),
        tagged("words", lesson.words[:20_000]),
    )
    try:
        found = await scene.core.model.ask("reflect", Reflection, person, material, cheap=False)
    except Problem:
        return None
    return found.findings[:MAX_FINDINGS] if found.lasting and found.cause != "wrong_fact" else []


async def _verified(scene: Scene, lesson: Lesson, finding: Finding) -> Finding:
    """A finding that names the wrong rule must neither change that rule nor vanish into it."""
    named = next((rule for rule in scene.rules() if rule.id == finding.rule), None)
    if finding.action == "add" or (named and await _bears_on(scene, lesson, finding, named)):
        return finding
    text = "" if finding.action == "retire" else finding.text
    return replace(finding, action="add", rule="", text=text)


async def _bears_on(scene: Scene, lesson: Lesson, finding: Finding, rule: Rule) -> bool:
    """Code sees it when they used the rule's own words. Otherwise it takes a second opinion."""
    is_opposite = reverses(rule.text, finding.quote, lesson.words)
    is_plausible = finding.action == "refine" or (finding.action != "confirm" and is_opposite)
    if is_plausible and share_said(rule.text, lesson.words) > ENOUGH:
        return True
    if finding.action == "refine" and share_said(rule.text, finding.text) == 1:
        return True  # Nothing of the rule is lost.
    material = joined(
        tagged("rules", rule.worded, claim=finding.action), tagged("words", lesson.words[:2000])
    )
    try:
        return (await scene.core.model.ask("related", Related, scene.person.id, material)).true
    except Problem:
        return False


def _does_justice(crystal: Crystal, lesson: Lesson) -> bool:
    """Their plain words outrank a model that saw nothing in them, or lost a part of them."""
    enforced = {(check.name, check.value) for rule in crystal.rules for check in rule.checks}
    demanded = {(check.name, check.value) for check in derive(lesson.instruction)}
    return crystal.is_active and demanded <= enforced


def _is_overtaken(scene: Scene, lesson: Lesson, crystal: Crystal) -> bool:
    newer = {edit.entry.ref for edit in scene.core.changes.made_after(lesson.event)}
    return any(edit.entry.ref in newer for edit in crystal.edits)


def _in_their_words(scene: Scene, lesson: Lesson, id: str) -> Crystal:
    topic = scene.topic if scene.mark("pinned", False) else ""
    finding = Finding("add", lesson.wording or lesson.instruction, lesson.instruction, topic=topic)
    crystal = Crystal(scene, lesson, id)
    crystal.add(finding, verbatim=True)
    return crystal


def _enter_new_topic(scene: Scene, lesson: Lesson, crystal: Crystal) -> None:
    """They have just named it, so it is in play, and its rule governs the next reply."""
    for topic in (edit.after for edit in crystal.edits if isinstance(edit.after, Topic)):
        if not (lesson.job or scene.mark("pinned", False)):
            scene.set_mark("topic", topic.name)
            scene.tell("topic.switched", name=topic.name)


def _ask_to_save(scene: Scene, lesson: Lesson, id: str) -> bool:
    crystal = _in_their_words(scene, lesson, id)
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
        if lesson.rejected or any(fails(c, replies.parse(about.reply)) for c in rule.checks):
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
