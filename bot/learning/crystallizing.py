"""Code resolves each finding to nothing, confirm, refine, supersede or add."""

from collections.abc import Sequence

from bot.chat import Outgoing
from bot.describe import describe
from bot.learning import twins
from bot.learning.detector import is_task
from bot.learning.drafting import Draft
from bot.learning.evidence import bare, is_handed_over, is_quoted
from bot.learning.faithfulness import is_faithful, is_faithful_refinement, sentence_with
from bot.learning.lessons import Finding, Lesson
from bot.learning.receipts import Outcome, Verb, receipt
from bot.memory.notes import Notebook
from bot.scene import Scene
from knowledge.checks import Check, lifts
from knowledge.edits import Edit
from knowledge.rules import MAX_LENGTH, Rule, clean
from knowledge.topics import Topic

QUOTES_KEPT = 10


class Crystal:
    """The edits that one lesson comes to."""

    def __init__(self, scene: Scene, lesson: Lesson, change: str) -> None:
        self._scene, self._lesson, self._change = scene, lesson, change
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

    def add(self, finding: Finding, *, verbatim: bool = False) -> None:
        """The rule that a finding names has been verified to be the one that was meant."""
        named = next((rule for rule in self._live() if rule.id == finding.rule), None)
        if named and finding.action in ("confirm", "retire"):
            finding.text = finding.quote
        if not 0 < len(clean(finding.text)) <= MAX_LENGTH:
            return
        is_theirs = verbatim or self._is_their_word(finding, named)
        new = Draft(self._scene, self._lesson, finding).rule(is_theirs=is_theirs)
        lifted = self._lifted(finding, new)
        twin = None if lifted else self._twin(new, named if finding.action == "confirm" else None)
        is_refinement = finding.action == "refine"
        if not is_theirs:
            self._propose(new, finding, twin)
        elif twin and not finding.note_text:
            self._confirm(twin, new)
        elif named and is_refinement and self._is_theirs_to_change(named, new, [named]):
            self._refine(named, self._with_attachments(new, finding))
        else:
            older = [named] if named and finding.action in ("supersede", "retire") else []
            self._supersede(new, finding, list(dict.fromkeys(older + lifted)))

    def _live(self) -> list[Rule]:
        person = self._scene.person.id
        return [rule for rule in self._known.values() if rule.live and rule.person in ("", person)]

    def _is_their_word(self, finding: Finding, named: Rule | None) -> bool:
        lesson = self._lesson
        if lesson.outside or not is_quoted(finding.quote, lesson.words):
            return False
        if is_handed_over(finding.quote, lesson.words):
            return False
        if finding.kind == "knowledge" and lesson.rejected:  # Pushback may itself be mistaken.
            return False
        if not lesson.rejected and is_task(sentence_with(finding.quote, lesson.words)):
            return False
        if named and finding.action == "refine":
            return is_faithful_refinement(finding.text, named.text, lesson.words)
        return is_faithful(f"{finding.text}\n{finding.note_text}", finding.quote, lesson.words)

    def _lifted(self, finding: Finding, new: Rule) -> list[Rule]:
        """The rules in play that their words withdraw."""
        said = sentence_with(finding.quote, self._lesson.words)
        in_play = (r for r in self._live() if r.topic in ("", new.topic or self._scene.topic))
        return [rule for rule in in_play if any(lifts(said, check) for check in rule.checks)]

    def _twin(self, new: Rule, confirmed: Rule | None) -> Rule | None:
        platform = self._scene.chat.platform
        wide_enough = (rule for rule in self._live() if twins.can_stand_for(rule, new, platform))
        return next((r for r in wide_enough if r is confirmed or twins.restates(new, r)), None)

    def _propose(self, new: Rule, finding: Finding, twin: Rule | None) -> None:
        is_known = twin or any(bare(r.text) == bare(new.text) for r in self._known.values())
        if not is_known and finding.action not in ("confirm", "retire"):
            self._put(None, self._with_attachments(new, finding), "proposed")

    def _confirm(self, rule: Rule, new: Rule) -> None:
        if rule.ref in self._edits:
            return
        if not self._scene.may(Edit(rule, rule)):
            self.outcomes.append(Outcome("known", rule))
            return
        again = self._restated(rule, new).on("repeats", self._scene.today)
        self._put(rule, again.but(checks=rule.checks or new.checks), "confirmed")

    def _refine(self, rule: Rule, new: Rule) -> None:
        refined = self._restated(rule, new).but(
            text=new.text,
            when=new.when or rule.when,
            unless=new.unless or rule.unless,
            checks=tuple(dict.fromkeys((*self._surviving(rule, new), *new.checks))),
        )
        self._put(rule, refined, "refined")

    def _restated(self, rule: Rule, new: Rule) -> Rule:
        evidence = (*rule.evidence, *new.evidence)[-QUOTES_KEPT:]
        return rule.on("confirmed", self._scene.today).but(evidence=evidence)

    def _supersede(self, new: Rule, finding: Finding, named: list[Rule]) -> None:
        """Their newer word replaces their older one. Against another's it is a conflict."""
        is_withdrawal = bool(named) and not new.checks and finding.action != "supersede"
        opposed = [*named, *(rule for rule in self._live() if twins.opposes(new, rule))]
        # A rule for one situation is an exception to a general one, and both stand.
        clashing = [r for r in dict.fromkeys(opposed) if r.conditional or not new.conditional]
        own = [rule for rule in clashing if self._is_theirs_to_change(rule, new, named)]
        for rule in own:
            self._put(rule, self._without(rule, new))
        if is_withdrawal and own and own == clashing:
            self.outcomes += [Outcome("retired", rule) for rule in own]
            return
        others = [rule for rule in clashing if rule not in own]
        new = new.but(conflicts=tuple(rule.id for rule in others if rule in named))
        new = self._with_attachments(new, finding)
        self._put(None, new)
        rivals = [rule for rule in others if rule.same_scope(new)]
        self.outcomes.append(Outcome("saved", new, replaced=own, rivals=rivals))

    def _surviving(self, rule: Rule, new: Rule) -> list[Check]:
        kept = (check for check in rule.checks if not any(map(check.conflicts_with, new.checks)))
        return [check for check in kept if not lifts(self._lesson.words, check)]

    def _without(self, rule: Rule, new: Rule) -> Rule:
        """A rule that demands several things keeps those that still stand."""
        rest = self._surviving(rule, new)
        if not rest or len(rest) == len(rule.checks):
            return rule.but(status="archived")
        text = "; ".join(describe(check, self._scene.language) for check in rest)
        return rule.but(text=text, checks=tuple(rest))

    def _is_theirs_to_change(self, rule: Rule, new: Rule, named: Sequence[Rule] = ()) -> bool:
        """What is said under one topic, or by a member for themselves, leaves wider rules alone."""
        scene = self._scene
        topics = (new.topic, new.topic or scene.topic) if rule in named else (new.topic,)
        is_here = rule.space == scene.space and rule.person == new.person and rule.topic in topics
        return is_here and rule.by in ("", scene.person.id) and scene.may(Edit(rule, rule))

    def _with_attachments(self, rule: Rule, finding: Finding) -> Rule:
        """Add the topic that the rule is under, and the procedure or style that it links to."""
        scene = self._scene
        if rule.topic and not scene.topic_named(rule.topic):
            topic = Topic.new(scene.space, rule.topic, created=scene.today)
            self._edits.setdefault(topic.path, Edit(None, topic))
        if not (finding.note_title and finding.note_text and scene.stewards()):
            return rule
        notebook, sources = Notebook(scene), [f"event {self._lesson.event}"]
        note = notebook.write(
            finding.note_title, finding.note_text, "feedback", rule.grade, sources, rule.topic
        )
        self._edits |= {edit.entry.ref: edit for edit in notebook.edits}
        link = f"[[{note.title}]]"
        return rule if link in rule.text else rule.but(text=f"{rule.text} {link}")

    def _put(self, before: Rule | None, after: Rule, verb: Verb | None = None) -> None:
        earlier = self._edits.get(after.ref)
        self._edits[after.ref] = Edit(earlier.before if earlier else before, after)
        self._known[after.ref] = after
        if verb:
            self.outcomes.append(Outcome(verb, after))
