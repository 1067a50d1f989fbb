"""`heedful test`: replay past corrections, with and without their rules."""

from rich.console import Console
from rich.progress import track

from adapters.cli.desk import as_text, desk, words
from adapters.cli.output import confirm, is_attended, require_person, show, show_json, show_lines
from bot.chat import Problem
from bot.review import replay
from bot.scene import Scene
from bot.settings import Settings

# The chat's words for these failures advise saying "redo", which means nothing here.
_PASSING = {f"model.{how}" for how in ("busy", "down", "slow", "unreachable", "garbled", "empty")}


async def test(settings: Settings, yes: bool, as_json: bool) -> int:
    async with desk(settings) as scene:  # With nothing to replay, no model is started.
        if not any(case.space in scene.reach for case in scene.core.db.cases.where()):
            return _report(scene, [], as_json)
    if not (settings.anthropic_api_key or settings.anthropic_base_url):
        require_person(yes)  # Before a local model is downloaded.
    async with desk(settings, "interactive" if is_attended() else "piped") as scene:
        trials = replay.trials(scene.core, scene.reach)
        if trials and not await _accepts_cost(scene, trials, yes):
            return 1
        await _replay(scene, trials)
        return _report(scene, trials, as_json)


async def _accepts_cost(scene: Scene, trials: list[replay.Trial], yes: bool) -> bool:
    dollars = f"{replay.estimate(scene.core, trials):.2f}"
    show(words(scene, "test.estimate", count=len(trials), dollars=dollars), aside=True)
    return await confirm(scene.language, "cli.go_ahead", yes)


async def _replay(scene: Scene, trials: list[replay.Trial]) -> None:
    console, title = Console(stderr=True), words(scene, "cli.replaying")
    try:
        for trial in track(trials, title, console=console, disable=not console.is_terminal):
            await replay.run(scene.core, trial)
    except Problem as problem:
        raise (Problem("cli.replay_stopped") if problem.key in _PASSING else problem) from None


def _report(scene: Scene, trials: list[replay.Trial], as_json: bool) -> int:
    trials.sort(key=lambda trial: not trial.regressed)
    if as_json:
        show_json([_record(trial) for trial in trials])
    else:
        lines = (as_text(replay.describe(scene, trial)) for trial in trials)
        show_lines(lines, words(scene, "test.none"))
    return int(any(trial.regressed for trial in trials))


def _record(trial: replay.Trial) -> dict[str, object]:
    names = ("space", "request", "runs", "passed_without", "passed_with")
    figures = {name: getattr(trial.case, name) for name in names}
    return {"rule": trial.rule.id, "text": trial.rule.text, **figures, "regressed": trial.regressed}
