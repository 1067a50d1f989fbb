"""/why: what a reply was made from, and what the gate did to it."""

from bot.chat import Outgoing, Problem
from bot.locales import Markdown
from bot.records import Turn
from bot.review import cards
from bot.scene import Scene
from knowledge.entries import Entry
from knowledge.rules import Rule

SHOWN = 8  # Of rules, and again of facts.


async def why(scene: Scene, _: str) -> None:
    turn = scene.quoted_turn() or scene.last_turn(answered=True)
    if not (turn and turn.reply):
        raise Problem("why.nothing")
    entries = _entries(scene, turn)
    rules = [entry for entry in entries if isinstance(entry, Rule)]
    facts = [entry for entry in entries if not isinstance(entry, Rule)]
    calls, cost = turn.record.calls, f"{turn.record.cost:.4f}"
    lines = [
        scene.text("why.heading", rules=len(rules), facts=len(facts), calls=calls, cost=cost),
        *(_rule_line(scene, turn, rule) for rule in rules[:SHOWN]),
        *(_fact_line(scene, fact) for fact in facts[:SHOWN]),
    ]
    scene.said.append(Outgoing("\n".join(lines)))


def _entries(scene: Scene, turn: Turn) -> list[Entry]:
    """Those that played a part come first."""
    record, spaces = turn.record, {space.name: space for space in scene.spaces()}
    loaded: list[str] = scene.core.db.mark(record.loaded, [])
    refs = dict.fromkeys((*record.gate, *record.met, *record.notes, *loaded))
    places = (ref.rpartition("/") for ref in refs)
    return [entry for name, _, id in places if name in spaces and (entry := spaces[name].find(id))]


def _rule_line(scene: Scene, turn: Turn, rule: Rule) -> str:
    was_checked = rule.checks and rule.ref in turn.record.met
    result = turn.record.gate.get(rule.ref) or ("passed" if was_checked else "loaded")
    return scene.text(
        "why.rule",
        rule=rule.text,
        result=scene.text(f"why.{result}"),
        evidence=cards.evidence(scene, rule) if rule.evidence else "",
        source=_commit(scene, rule),
    )


def _fact_line(scene: Scene, fact: Entry) -> str:
    said, evidence = scene.core.db.events.get(getattr(fact, "event", 0)), ""
    if said and said.space == fact.space:
        whose = "you_said" if said.person == scene.person.id else "they_said"
        whose = whose if getattr(fact, "grade", "A") == "A" else "guess"
        evidence = scene.text(f"card.{whose}", quotes=f'"{said.text[:100]}"')
    text = getattr(fact, "title", fact.text)
    return scene.text("why.fact", text=text, evidence=evidence, source=_commit(scene, fact))


def _commit(scene: Scene, entry: Entry) -> Markdown:
    sql = """SELECT sha FROM changes WHERE sha != '' AND job != 'tally' AND instr(edits, ?)
             ORDER BY rowid DESC LIMIT 1"""
    sha = scene.core.db.value(sql, f'"id":"{entry.id}"')
    return scene.text("why.commit", commit=sha[:7]) if sha else scene.text("card.no_evidence")
