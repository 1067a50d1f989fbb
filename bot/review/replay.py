"""A correction is a test: its request is answered with and without the rule, with no tools."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct

from bot import context, replies
from bot.core import Core
from bot.gate import fails, judge
from bot.records import Case
from bot.review import cards
from bot.scene import Scene
from knowledge.rules import Rule

RUNS = 3


class Trial(Struct):
    case: Case
    rule: Rule

    @property
    def regressed(self) -> bool:
        """Most runs made the corrected mistake again, although the rule was loaded."""
        return self.case.passed_with * 2 < self.case.runs

    @property
    def makes_no_difference(self) -> bool:
        return self.case.passed_with <= self.case.passed_without


def trials(core: Core, names: Sequence[str]) -> list[Trial]:
    """The cases that can be scored: a model too small to judge leaves only those with checks."""
    rules = {
        rule.ref: rule for name in names for rule in core.repository.space(name).rules if rule.live
    }
    cases = core.db.cases.where("space IN (SELECT value FROM json_each(?)) ORDER BY id", names)
    found = [Trial(case, rules[case.rule]) for case in cases if case.rule in rules]
    return [trial for trial in found if trial.rule.checks or core.model.can_judge]


def estimate(core: Core, planned: Sequence[Trial]) -> float:
    sizes = (len(context.context_of(_scene(core, t.case)).system + t.case.request) for t in planned)
    return sum(2 * RUNS * core.model.estimate(core.model.name, size) for size in sizes)


async def run(core: Core, trial: Trial) -> None:
    case, scene = trial.case, _scene(core, trial.case)
    passed = []
    for loaded in (False, True):
        runs = await asyncio.gather(
            *(_passes(scene, trial, loaded) for _ in range(RUNS)), return_exceptions=True
        )
        for failure in (run for run in runs if isinstance(run, BaseException)):
            raise failure
        passed.append(runs.count(True))
    without, given = passed
    core.db.cases.update(
        case, runs=RUNS, passed_without=without, passed_with=given, tested=trial.rule.fingerprint
    )


async def run_for_candidates(core: Core, space: str) -> None:
    """So that the digest can show whether a rule that is ready to graduate helps."""
    latest = {trial.rule.ref: trial for trial in trials(core, [space])}
    ready = [
        t for t in latest.values() if t.rule.status == "active" and t.rule.confidence == "high"
    ]
    for trial in [t for t in ready if t.case.tested != t.rule.fingerprint][:3]:
        await run(core, trial)


def describe(scene: Scene, trial: Trial) -> str:
    result = "regressed" if trial.regressed else "idle" if trial.makes_no_difference else "helps"
    figures = cards.figures(scene, trial.case)
    return scene.text(f"test.{result}", rule=trial.rule.text, figures=figures)


def _scene(core: Core, case: Case) -> Scene:
    return Scene(core, case.place, core.people.get(case.person), case.space)


async def _passes(scene: Scene, trial: Trial, loaded: bool) -> bool:
    rule, request = trial.rule, trial.case.request
    known = context.context_of(scene, rule.topic, without=rule.ref, also=rule if loaded else None)
    newest = context.newest(scene, request, request, known.relevant(request))
    asked = context.request(known, [{"role": "user", "content": newest}])
    reply = (await scene.core.model.call("replay", scene.person.id, asked)).text
    if not reply.strip():
        return False
    if rule.checks:
        return not any(fails(check, replies.parse(reply)) for check in rule.checks)
    return not await judge(scene, request, reply, [rule])
