"""`heedful rules` and `heedful search`."""

from msgspec import to_builtins

from adapters.cli.desk import as_text, desk, words
from adapters.cli.output import show_json, show_lines
from bot.memory import recall
from bot.review import cards
from bot.scene import Scene
from bot.settings import Settings
from knowledge.entries import one_line
from knowledge.rules import Rule
from knowledge.search import Row
from knowledge.search.query import excerpt

EXCERPT = 200  # Characters.


async def rules(settings: Settings, wanted: str, every: bool, as_json: bool) -> None:
    async with desk(settings) as scene:
        found = [
            rule
            for name in scene.reach
            for rule in scene.core.repository.read_rules(name)
            if (every or rule.live) and wanted.lower() in f"{rule.text} {rule.topic}".lower()
        ]
        if as_json:
            show_json([_rule_record(rule) for rule in found])
        else:
            nothing = words(scene, "cli.no_match" if wanted else "rules.none")
            show_lines((_rule_line(scene, rule) for rule in found), nothing)


async def search(settings: Settings, query: str, limit: int, as_json: bool) -> None:
    async with desk(settings) as scene:
        rows = await recall.look_up(scene, query, limit)
        if as_json:
            show_json([_hit_record(scene, row) for row in rows])
        else:
            show_lines((_hit_line(scene, row, query) for row in rows), words(scene, "cli.no_match"))


def _rule_record(rule: Rule) -> dict[str, object]:
    derived = {"path": rule.path, "confidence": rule.confidence, "days": rule.days}
    fields = {name: getattr(rule, name) for name in rule.__struct_fields__}
    return {**to_builtins(fields), **derived}


def _rule_line(scene: Scene, rule: Rule) -> str:
    about = as_text(f"({cards.scope(scene, rule)}; {cards.standing(scene, rule)})")
    return f"{rule.id}  {one_line(rule.text)} {about}"


def _hit_record(scene: Scene, row: Row) -> dict[str, object]:
    time = scene.local(row.time) if row.time else None
    return {
        "id": row.id,
        "space": row.space,
        "time": time,
        "speaker": row.speaker,
        "text": row.text,
    }


def _hit_line(scene: Scene, row: Row, query: str) -> str:
    day = f"{scene.local(row.time):%Y-%m-%d}  " if row.time else ""
    return f"{day}{one_line(row.speaker)}: {excerpt(one_line(row.text), query, EXCERPT)}"
