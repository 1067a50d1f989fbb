"""From a finding to a rule, keeping only the topic, conditions and checks that were said."""

import re
from contextlib import suppress

from bot import replies
from bot.gate import aimed, fails
from bot.learning.evidence import is_quoted
from bot.learning.faithfulness import ENOUGH, sentence_with, share_said
from bot.learning.lessons import Finding, Lesson
from bot.scene import Scene
from knowledge.checks import Check, CheckError, derive, lifts, parse_checks, situation
from knowledge.entries import file_name, one_line
from knowledge.rules import Rule, quoted
from knowledge.topics import named_in

MAX_SUGGESTED = 6
# What a message asks for outranks every rule anyway, so this is no condition.
_ASKED_FOR = re.compile(
    r"\b(?:I|they|user) (?:\w+ )?(?:ask|request|say)|^asked|要求|我[說说]", re.IGNORECASE
)
_HEDGED = re.compile(r"\b(?:fewer|less|too many|so many)\b|少|太多", re.IGNORECASE)
# How a client or a site is named, as opposed to any word of the instruction.
_AS_TOPIC = (
    r"(?i:\b(?:for|on|with|to|about|client|project) (?:the )?)(?![a-z]){0}|(?![a-z]){0}'s"
    r"|[給给在對对幫帮寫写於于] ?{0}|{0} ?(?:的|上|[專专]案|[項项]目|[貼贴帖文])"
)


class Draft:
    def __init__(self, scene: Scene, lesson: Lesson, finding: Finding) -> None:
        self._scene, self._lesson, self._finding = scene, lesson, finding
        self._quote = finding.quote if is_quoted(finding.quote, lesson.words) else ""
        self._sentence = sentence_with(self._quote, lesson.words) if self._quote else ""
        self._faulted = (
            replies.parse(lesson.about.reply) if lesson.about and lesson.rejected else []
        )

    def rule(self, *, is_theirs: bool) -> Rule:
        scene, finding, today = self._scene, self._finding, self._scene.today
        topic = self._topic()
        when, unless = self._conditions()
        return Rule.new(
            scene.space,
            scene.core.redact(finding.text),
            kind=finding.kind,
            status="active" if is_theirs else "proposed",
            grade="A" if is_theirs else "C",
            topic=topic,
            person="" if scene.stewards() else scene.person.id,
            by=scene.person.id,
            when="" if topic and self._names(topic, when) else when,
            unless="" if _ASKED_FOR.search(unless) else unless,
            created=today,
            confirmed=(today,) if is_theirs else (),
            checks=self._checks(),
            risk=one_line(finding.risk)[:200],
            evidence=(quoted(today, self._quote or self._lesson.words, self._lesson.event),),
        )

    def _topic(self) -> str:
        """One that they named, whatever the model says; else one in play, or a new one."""
        scene, name = self._scene, self._finding.topic
        if named := named_in(self._sentence, scene.topics()):
            return named[-1].name
        if topic := scene.topic_named(name):
            if topic.name == scene.topic or named_in(self._lesson.words, [topic]):
                return topic.name
        elif self._is_new_topic(name):
            return file_name(name)
        return scene.topic if name and scene.mark("pinned", False) else ""

    def _is_new_topic(self, name: str) -> bool:
        is_named = name and re.search(_AS_TOPIC.format(re.escape(name)), self._lesson.words)
        is_demand = any(check.mentioned_in(name) for check in derive(self._sentence))
        return bool(is_named) and not is_demand and self._scene.stewards()

    def _names(self, topic: str, text: str) -> bool:
        known = self._scene.topic_named(topic)
        return bool(named_in(text, [known])) if known else is_quoted(topic, text)

    def _conditions(self) -> list[str]:
        """The model's wording of each, if they said such a thing; otherwise their own, if any."""
        worded = (self._finding.when, self._finding.unless)
        return [
            one_line(model if share_said(model, self._lesson.words) >= ENOUGH else own)[:200]
            for model, own in zip(worded, situation(self._sentence), strict=True)
        ]

    def _checks(self) -> tuple[Check, ...]:
        own = [aimed(check, self._faulted) for check in self._compiled()]
        suggested = [
            check
            for check in self._suggested()
            if self._is_borne_out(check)
            and not any(check.name == other.name or check.conflicts_with(other) for other in own)
        ]
        return tuple(dict.fromkeys((*own, *suggested)))

    def _compiled(self) -> list[Check]:
        """What the quote demands, as its whole sentence means it."""
        demanded = {(check.name, check.value) for check in derive(self._quote)}
        return [
            check
            for check in derive(self._sentence)
            if (check.name, check.value) in demanded or check.mentioned_in(self._quote)
        ]

    def _suggested(self) -> list[Check]:
        checks: list[Check] = []
        for spec in self._finding.checks[:MAX_SUGGESTED]:
            with suppress(CheckError):
                checks += parse_checks(spec)
        return checks

    def _is_borne_out(self, check: Check) -> bool:
        """They spoke of it, and it would have caught the reply that they rejected."""
        sentence = self._sentence
        if not check.mentioned_in(sentence) or lifts(sentence, check):
            return False
        if check.value is None and _HEDGED.search(sentence):
            return False
        return fails(check, self._faulted) if self._faulted else not check.waived_by(sentence)
