"""`heedful lint`, `heedful evolve` and `heedful dream`. None of them calls a model."""

from collections.abc import Sequence

from adapters.cli.desk import desk, show_said, take_said, words
from adapters.cli.output import confirm, show, show_json, show_lines
from bot.review import housekeeping
from bot.scene import Scene
from bot.settings import Settings
from knowledge import lint as linting
from knowledge.edits import Edit
from knowledge.findings import Finding
from knowledge.spaces import Space


async def lint(settings: Settings, fix: bool, as_json: bool) -> int:
    async with desk(settings) as scene:
        if fix:
            await _fix(scene)
            for line in take_said(scene):
                show(line, aside=as_json)
        found = _lint(scene)
        _report(scene, found, "upkeep.clean", as_json)
        return int(any(finding.severity == "red" for finding in found))


async def evolve(settings: Settings, as_json: bool) -> None:
    async with desk(settings) as scene:
        ideas = [
            idea for space in _spaces(scene) for idea in await housekeeping.evolve(scene, space)
        ]
        _report(scene, ideas, "upkeep.no_ideas", as_json)


async def dream(settings: Settings, dry_run: bool, yes: bool, as_json: bool) -> None:
    async with desk(settings) as scene:
        plans = [p for space in _spaces(scene) if (p := await housekeeping.dream(scene, space))]
        steps = [line for plan in plans for line in plan.text.splitlines()]
        only_reports = dry_run or (as_json and not yes)
        if not as_json:
            show_lines(steps, words(scene, "upkeep.tidy"))
        change = None
        if plans and not only_reports and await confirm(scene.language, "cli.go_ahead", yes):
            change = await _commit(scene, "dream", [e for plan in plans for e in plan.approve])
        if as_json:
            take_said(scene)
            show_json({"plan": [step.removeprefix("• ") for step in steps], "change": change})
        show_said(scene)


def _spaces(scene: Scene) -> list[Space]:
    return [scene.core.repository.space(name, every_note=True) for name in scene.reach]


def _lint(scene: Scene) -> list[Finding]:
    return linting.lint(scene.core.repository, scene.reach, scene.today)


async def _fix(scene: Scene) -> None:
    """Where two fixes touch one entry, the second waits for the next run."""
    edits: dict[str, Edit] = {}
    for finding in _lint(scene):
        if not any(edit.entry.ref in edits for edit in finding.edits):
            edits |= {edit.entry.ref: edit for edit in finding.edits}
    if edits:
        await _commit(scene, "lint", list(edits.values()))
    scene.core.repository.sync_overviews(scene.reach)


async def _commit(scene: Scene, job: str, edits: Sequence[Edit]) -> str:
    id = scene.change_id(job)
    receipt = scene.notice("cli.changed", scene.button("undo", f"undo {id}"), count=len(edits))
    await scene.change(id, f"Tidy up: {job}", edits, receipt, job=job)
    return id


def _report(scene: Scene, found: Sequence[Finding], otherwise: str, as_json: bool) -> None:
    if as_json:
        show_json([_record(scene, finding) for finding in found])
    else:
        show_lines((_line(scene, finding) for finding in found), words(scene, otherwise))


def _line(scene: Scene, finding: Finding) -> str:
    return f"{words(scene, f'upkeep.{finding.severity}')} {housekeeping.worded(scene, finding)}"


def _record(scene: Scene, finding: Finding) -> dict[str, object]:
    fields = {name: getattr(finding, name) for name in ("severity", "kind", "path", "line")}
    return {**fields, "text": housekeeping.worded(scene, finding), "fixable": bool(finding.edits)}
