"""Code resolves each finding to nothing, confirm, refine, supersede or add."""

import re
from collections.abc import Iterator
from contextlib import suppress

from bot import replies
from bot.chat import Outgoing
from bot.describe import describe
from bot.gate import fails
from bot.learning.evidence import bare, is_quoted
from bot.learning.lessons import Finding, Lesson
from bot.learning.receipts import Outcome, Verb, receipt
from bot.memory.notes import Notebook
from bot.scene import Scene
from knowledge.checks import Check, CheckError, derive, lifts, parse_checks
from knowledge.edits import Edit
from knowledge.entries import file_name, one_line
from knowledge.rules import MAX_LENGTH, Rule, clean, quoted
from knowledge.topics import Topic

# What a message asks for outranks every rule anyway, so this is no condition.
_ASKED_FOR = re.compile(
    r"\b(?:I|they|user) (?:\w+ )?(?:ask|request|say)|^asked|要求|我[說说]", re.IGNORECASE
)


class Crystal:
    """The edits that one lesson comes to."""

    def __init__(self, scene: Scene, lesson: Lesson, change: str) -> None:
        self._scene, self._lesson, self._change = scene, lesson, change
        self._faulted = replies.parse(lesson.about.reply) if lesson.about else []
        self._known = {r.ref: r for space in scene.spaces() for r in space.rules}
        self._edits: dict[str, Edit] = {}
        self.outcomes: list[Outcome] = []

    @property
    def edits(self) -> list[Edit]:
        return list(self._edits.values())

    @property
    def rules(self) -> list[Rule]:
        return [outcome.rule for outcome in self.outcomes if outcome.verb != "retired"]

    @property
    def is_active(self) -> bool:
        return any(outcome.verb != "proposed" for outcome in self.outcomes)

    @property
    def title(self) -> str:
        return "; ".join(f"{o.verb.capitalize()} rule {o.rule.id}" for o in self.outcomes)

    def receipts(self) -> list[Outgoing]:
        return [receipt(self._scene, o, self._change) for o in self.outcomes]

    def would_have_caught(self, rule: Rule) -> bool:
        return any(fails(check, self._faulted) for check in rule.checks)

    def add(self, finding: Finding, *, verbatim: bool = False) -> None:
        lesson = self._lesson
        is_theirs = verbatim or (is_quoted(finding.quote, lesson.words) and not lesson.outside)
        named = next((r for r in self._live() if r.id == finding.rule), None)
        if named and finding.action in ("confirm", "retire"):
            finding.text = finding.text or named.text
        if not 0 < len(clean(finding.text)) <= MAX_LENGTH:
            return
        new = self._draft(finding, is_theirs)
        lifted = [r for r in self._live() if any(lifts(finding.quote, check) for check in r.checks)]
        twin = (
            None
            if lifted
            else self._twin(new, named if finding.action == "confirm" else None, finding)
        )
        if not is_theirs:
            if not twin and not any(bare(r.text) == bare(new.text) for r in self._known.values()):
                self._put(None, self._with_attachments(new, finding), "proposed")
        elif twin and not finding.note_text:
            self._confirm(twin, new)
        elif named and finding.action == "refine" and self._is_theirs_to_change(named):
            self._refine(named, self._with_attachments(new, finding))
        else:
            older = [named] if named and finding.action in ("supersede", "retire") else []
            only_lifts = finding.action == "retire" or bool(lifted and not new.checks)
            self._supersede(new, finding, list(dict.fromkeys(older + lifted)), only_lifts)

    def _live(self) -> Iterator[Rule]:
        person = self._scene.person.id
        return (rule for rule in self._known.values() if rule.live and rule.person in ("", person))

    def _draft(self, finding: Finding, is_theirs: bool) -> Rule:
        scene, today = self._scene, self._scene.today
        said = finding.quote if is_quoted(finding.quote, self._lesson.words) else self._lesson.words
        topic = self._topic(finding.topic)
        return Rule.new(
            scene.space,
            scene.core.redact(finding.text),
            kind=finding.kind,
            status="active" if is_theirs else "proposed",
            grade="A" if is_theirs else "C",
            topic=topic,
            person="" if scene.stewards() else scene.person.id,
            by=scene.person.id,
            when="" if is_quoted(topic, finding.when) else one_line(finding.when)[:200],
            unless="" if _ASKED_FOR.search(finding.unless) else one_line(finding.unless)[:200],
            created=today,
            confirmed=(today,) if is_theirs else (),
            checks=self._checks(finding),
            risk=one_line(finding.risk)[:200],
            evidence=(quoted(today, said, self._lesson.event),),
        )

    def _topic(self, name: str) -> str:
        """One that is in play, or that they named themselves."""
        topic = self._scene.topic_named(name)
        if topic and (
            topic.name == self._scene.topic
            or any(is_quoted(n, self._lesson.words) for n in topic.names)
        ):
            return topic.name
        is_new = not topic and is_quoted(name, self._lesson.words) and self._scene.stewards()
        return file_name(name) if is_new else ""

    def _checks(self, finding: Finding) -> tuple[Check, ...]:
        """Those that their words compile to, and those of the model's that catch the bad reply."""
        own = derive(finding.quote) if is_quoted(finding.quote, self._lesson.words) else ()
        suggested: list[Check] = []
        for spec in finding.checks[:6]:
            with suppress(CheckError):
                suggested += parse_checks(spec)
        if self._lesson.rejected and self._faulted:
            suggested = [check for check in suggested if fails(check, self._faulted)]
            own = tuple(map(self._aimed, own))
        is_new = lambda check: not any(check.name == c.name or check.conflicts_with(c) for c in own)  # noqa: E731
        return tuple(
            dict.fromkeys(
                (*own, *(c for c in filter(is_new, suggested) if not lifts(finding.quote, c)))
            )
        )

    def _aimed(self, check: Check) -> Check:
        """A limit that only the rejected draft breaks was meant for drafts."""
        on_draft = Check(check.name, check.value, "draft")
        missed = not check.target and not fails(check, self._faulted)
        return on_draft if missed and fails(on_draft, self._faulted) else check

    def _twin(self, new: Rule, named: Rule | None, finding: Finding) -> Rule | None:
        for rule in self._live():
            covers = rule.governs(self._scene.person.id, self._scene.chat.platform, new.topic)
            is_wide_enough = rule.person in ("", new.person) and rule.conditional <= new.conditional
            said_before = any(f'"{one_line(finding.quote)}"' in quote for quote in rule.evidence)
            same_checks = (
                bool(new.checks) and set(new.checks) <= set(rule.checks) and rule.when == new.when
            )
            same = rule is named or bare(rule.text) == bare(new.text) or said_before or same_checks
            is_fresh = (
                rule.ref in self._edits and bare(rule.text) != bare(new.text) and not same_checks
            )
            if covers and is_wide_enough and same and not is_fresh and not rule.contradicts(new):
                return rule
        return None

    def _confirm(self, rule: Rule, new: Rule) -> None:
        if rule.ref in self._edits:
            return
        if not self._scene.may(Edit(rule, rule)):
            self.outcomes.append(Outcome("known", rule))
            return
        again = rule.on("confirmed", self._scene.today).on("repeats", self._scene.today)
        evidence = (*rule.evidence[-9:], *new.evidence)
        self._put(rule, again.but(evidence=evidence, checks=rule.checks or new.checks), "confirmed")

    def _refine(self, rule: Rule, new: Rule) -> None:
        kept = [
            c
            for c in rule.checks
            if not any(map(c.conflicts_with, new.checks)) and not lifts(self._lesson.words, c)
        ]
        refined = rule.on("confirmed", self._scene.today).but(
            text=new.text,
            when=new.when,
            unless=new.unless,
            checks=tuple(dict.fromkeys((*kept, *new.checks))),
            evidence=(*rule.evidence[-9:], *new.evidence),
        )
        self._put(rule, refined, "refined")

    def _supersede(self, new: Rule, finding: Finding, named: list[Rule], only_lifts: bool) -> None:
        """Their newer word replaces their older one. Against another's it is a conflict."""
        clashing = list(dict.fromkeys([*named, *filter(new.contradicts, self._live())]))
        is_exception = new.conditional and not only_lifts
        own = [
            r
            for r in clashing
            if self._is_theirs_to_change(r) and (r.topic, r.person) == (new.topic, new.person)
        ]
        own = [rule for rule in own if rule.conditional or not is_exception]
        for rule in own:
            self._put(rule, self._without(rule, new))
        if only_lifts and own and own == clashing:
            self.outcomes += [Outcome("retired", rule) for rule in own]
            return
        others = [rule for rule in named if rule not in own and not is_exception]
        new = self._with_attachments(new.but(conflicts=tuple(rule.id for rule in others)), finding)
        rivals = [r for r in clashing if r not in own and r.same_scope(new) and not is_exception]
        self._put(None, new)
        self.outcomes.append(Outcome("saved", new, replaced=own, rivals=rivals))

    def _without(self, rule: Rule, new: Rule) -> Rule:
        """A rule that demands several things keeps those that still stand."""
        words = self._lesson.words
        rest = [
            c
            for c in rule.checks
            if not any(map(c.conflicts_with, new.checks)) and not lifts(words, c)
        ]
        if not rest or len(rest) == len(rule.checks):
            return rule.but(status="archived")
        text = "; ".join(describe(check, self._scene.language) for check in rest)
        return rule.but(text=text, checks=tuple(rest))

    def _is_theirs_to_change(self, rule: Rule) -> bool:
        scene = self._scene
        is_author = rule.by in ("", scene.person.id)
        return rule.space == scene.space and is_author and scene.may(Edit(rule, rule))

    def _with_attachments(self, rule: Rule, finding: Finding) -> Rule:
        """Add the topic that the rule is under, and the procedure or style that it links to."""
        scene = self._scene
        if rule.topic and not scene.topic_named(rule.topic):
            topic = Topic.new(scene.space, rule.topic, created=scene.today)
            self._edits.setdefault(topic.path, Edit(None, topic))
        if not (finding.note_title and finding.note_text and scene.stewards()):
            return rule
        notebook = Notebook(scene)
        note = notebook.write(
            finding.note_title,
            finding.note_text,
            "feedback",
            rule.grade,
            [f"event {self._lesson.event}"],
            rule.topic,
        )
        self._edits |= {edit.entry.ref: edit for edit in notebook.edits}
        return (
            rule
            if f"[[{note.title}]]" in rule.text
            else rule.but(text=f"{rule.text} [[{note.title}]]")
        )

    def _put(self, before: Rule | None, after: Rule, verb: Verb | None = None) -> None:
        earlier = self._edits.get(after.ref)
        self._edits[after.ref] = Edit(earlier.before if earlier else before, after)
        self._known[after.ref] = after
        if verb:
            self.outcomes.append(Outcome(verb, after))
