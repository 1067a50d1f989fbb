"""Commands that show and change rules."""

from bot.chat import Outgoing, Problem
from bot.commands.chatting import ensure_topic
from bot.learning.receipts import Outcome, Verb, receipt
from bot.records import OWNER, Decision, Turn
from bot.review import cards, deciding, decisions, digest, findings
from bot.scene import Scene
from knowledge.edits import Edit, inverse
from knowledge.entries import Entry, one_line
from knowledge.rules import MAX_LENGTH, SHARED, Rule, clean

PAGE = 6
_WHY_ENTRIES = 8


async def rules(scene: Scene, argument: str) -> None:
    """A number turns the page; other words filter."""
    start, wanted = (int(argument), "") if argument.isdecimal() else (0, argument.lower())
    found = [
        r
        for space in reversed(scene.spaces())
        for r in reversed(space.rules)
        if r.live and wanted in f"{r.text} {r.topic}".lower()
    ]
    if not found:
        raise Problem("rules.none")
    page = list(enumerate(found[start : start + PAGE], start + 1))
    lines = [
        scene.text(
            "rules.line",
            number=n,
            rule=r.text,
            scope=cards.scope(scene, r),
            standing=cards.standing(scene, r),
        )
        for n, r in page
    ]
    buttons = [scene.button("number", f"rule {rule.id}", number=n) for n, rule in page]
    if start + PAGE < len(found) and not wanted:
        buttons.append(scene.button("more", f"rules {start + PAGE}"))
    scene.said.append(
        Outgoing(
            "\n".join([scene.text("rules.heading", count=len(found)), *lines]),
            buttons=tuple(buttons),
        )
    )


async def rule(scene: Scene, id: str) -> None:
    found = _rule(scene, id)
    lines = [
        scene.text("card.rule", rule=found.text, scope=cards.scope(scene, found)),
        cards.evidence(scene, found),
        scene.text("card.confidence", standing=cards.standing(scene, found)),
    ]
    verbs = [*["graduate"] * (found.status == "active"), "edit", "scope", "retire"]
    buttons = (
        scene.button(
            verb,
            f"{verb} {found.id}" + f" {found.fingerprint}" * (verb == "graduate"),
            found.text * (verb == "edit"),
        )
        for verb in verbs
    )
    scene.said.append(Outgoing("\n".join(lines), buttons=tuple(buttons)))


async def graduate(scene: Scene, argument: str) -> None:
    id, _, seen = argument.partition(" ")
    found = _rule(scene, id)
    if not scene.stewards(found.space):
        raise Problem("change.forbidden")
    if found.status != "active" or seen not in ("", found.fingerprint):
        raise Problem(
            "decision.already_approved" if found.status == "graduated" else "change.stale"
        )
    if any(
        r.live and r.same_scope(found) and r.contradicts(found)
        for r in scene.core.repository.space(found.space).rules
        if r != found
    ):
        raise Problem("rules.disputed")
    question = findings.graduation(found, scene.today)
    question.subject += scene.change_id("graduate")  # Asking for it overrides an earlier no.
    if offered := decisions.offer(scene.core, question):
        await deciding.decide(scene, offered, "approved")


async def retire(scene: Scene, id: str) -> None:
    found = _rule(scene, id)
    await _change(scene, found, found.but(status="archived"), "retired")


async def edit(scene: Scene, argument: str) -> None:
    """Reword a rule, or the rule that a decision is about."""
    id, _, text = argument.partition(" ")
    decision = decisions.claim(scene, id) if id.startswith("d-") else None
    old = (decisions.rule_of(decision) if decision else None) or _rule(scene, id)
    if not scene.may(Edit(old, old)):
        raise Problem("change.forbidden")
    if not (text := clean(text)):
        scene.expect(f"edit {id}")
        scene.said.append(
            Outgoing(
                scene.text("rules.type_new", rule=old.text),
                "prompt",
                (scene.button("cancel", "cancel"),),
            )
        )
    elif len(text) > MAX_LENGTH:
        raise Problem("rules.too_long", count=MAX_LENGTH)
    elif decision and decision.kind in ("graduate", "proposed", "save", "extend", "widen"):
        _reword_decision(scene, decision, old.reworded(text))
    else:
        await _change(scene, old, old.reworded(text), "refined")


async def scope(scene: Scene, argument: str) -> None:
    id, _, rest = argument.partition(" ")
    found, (choice, _, name) = _rule(scene, id), rest.partition(" ")
    if not scene.may(Edit(found, found)):
        raise Problem("change.forbidden")
    match choice:
        case "topic" if name or scene.topic not in ("", found.topic):
            topic = await ensure_topic(scene, name or scene.topic)
            await _change(scene, found, found.but(topic=topic.name), "saved")
        case "topic":
            scene.expect(f"scope {id} topic")
            scene.said.append(
                Outgoing(
                    scene.text("topic.type_name"), "prompt", (scene.button("cancel", "cancel"),)
                )
            )
        case "app" if scene.chat.platform in scene.core.platforms:
            await _change(scene, found, found.but(platform=scene.chat.platform), "saved")
        case "here" | "mine" | "everyone":
            await _widen(
                scene, found, {"here": found.space, "mine": scene.person.space}.get(choice, SHARED)
            )
        case _:
            choices = [
                "topic",
                "app",
                *["here"] * (found.space != scene.person.space),
                "mine",
                *["everyone"] * (scene.person.id == OWNER),
            ]
            buttons = [scene.button(choice, f"scope {id} {choice}") for choice in choices]
            scene.tell("rules.where", *buttons, rule=found.text, scope=cards.scope(scene, found))


async def undo(scene: Scene, id: str) -> None:
    db = scene.core.db
    last = """chat = ? AND person = ? AND state = 'done' AND job != 'undo' AND edits != '[]'
              ORDER BY rowid DESC"""
    change = db.changes.get(id) if id else db.changes.first(last, scene.chat.key, scene.person.id)
    if not (
        change
        and change.edits
        and all(edit.entry.space in (*scene.reach, scene.person.space) for edit in change.edits)
    ):
        raise Problem("undo.nothing")
    if change.state == "undone" or db.changes.get(f"undo-{change.id}"):
        raise Problem("undo.already")
    entry = next(
        (edit.entry for edit in reversed(change.edits) if edit.before != edit.after),
        change.edits[0].entry,
    )
    done = scene.notice(
        "undo.done",
        text=one_line(getattr(entry, "title", entry.text))[:200]
        if entry.space in scene.reach
        else "",
    )
    await scene.change(
        f"undo-{change.id}", f"Undo: {change.title}", inverse(change.edits), done, job="undo"
    )
    db.changes.update(change, state="undone")


async def why(scene: Scene, _: str) -> None:
    turn = scene.quoted_turn() or scene.last_turn()
    if not (turn and turn.reply):
        raise Problem("why.nothing")
    loaded: list[str] = scene.core.db.mark(turn.record.loaded, [])
    refs = dict.fromkeys((*turn.record.gate, *turn.record.met, *turn.record.notes, *loaded))
    places = (ref.rpartition("/") for ref in refs)
    spaces = {space.name: space for space in scene.spaces()}
    entries = [
        entry for name, _, id in places if name in spaces and (entry := spaces[name].find(id))
    ]
    ruled = [entry for entry in entries if isinstance(entry, Rule)]
    known = [entry for entry in entries if not isinstance(entry, Rule)]
    lines: list[str] = [
        scene.text(
            "why.heading",
            rules=len(ruled),
            facts=len(known),
            calls=turn.record.calls,
            cost=f"{turn.record.cost:.4f}",
        )
    ]
    lines += [
        _explained(scene, turn, entry) for entry in ruled[:_WHY_ENTRIES] + known[:_WHY_ENTRIES]
    ]
    scene.said.append(Outgoing("\n".join(lines)))


def _explained(scene: Scene, turn: Turn, entry: Entry) -> str:
    sql = """SELECT sha FROM changes WHERE sha != '' AND job != 'tally' AND instr(edits, ?)
             ORDER BY rowid DESC LIMIT 1"""
    commit = scene.core.db.value(sql, f'"id":"{entry.id}"')
    source = (
        scene.text("why.commit", commit=commit[:7]) if commit else scene.text("card.no_evidence")
    )
    if isinstance(entry, Rule):
        result = turn.record.gate.get(entry.ref) or (
            "passed" if entry.checks and entry.ref in turn.record.met else "loaded"
        )
        evidence = cards.evidence(scene, entry) if entry.evidence else ""
        return scene.text(
            "why.rule",
            rule=entry.text,
            result=scene.text(f"why.{result}"),
            evidence=evidence,
            source=source,
        )
    said = scene.core.db.events.get(getattr(entry, "event", 0))
    is_guess = getattr(entry, "grade", "A") != "A"
    evidence = (
        scene.text("card.guess" if is_guess else "card.you_said", quotes=f'"{said.text[:100]}"')
        if said and said.space == entry.space
        else ""
    )
    return scene.text(
        "why.fact", text=getattr(entry, "title", entry.text), evidence=evidence, source=source
    )


def _rule(scene: Scene, id: str) -> Rule:
    if not isinstance(found := scene.find(id), Rule):
        raise Problem("rules.gone")
    return found


async def _change(scene: Scene, old: Rule, new: Rule, verb: Verb) -> None:
    id = scene.change_id("rule")
    await scene.change(
        id, f"Change rule {old.id}", [Edit(old, new)], receipt(scene, Outcome(verb, new), id)
    )


async def _widen(scene: Scene, rule: Rule, space: str) -> None:
    if space == rule.space:
        await _change(scene, rule, rule.but(topic="", platform=""), "saved")
        return
    if any(
        other.live and other.text == rule.text for other in scene.core.repository.space(space).rules
    ):
        raise Problem("rules.there_already")
    copy, id = findings.widened(rule, space, scene.today).but(topic=""), scene.change_id("rule")
    superseded = [Edit(rule, rule.but(status="archived"))] if SHARED in (space, rule.space) else []
    await scene.change(
        id,
        f"Widen rule {rule.id}",
        [*superseded, Edit(None, copy)],
        receipt(scene, Outcome("saved", copy), id),
    )


def _reword_decision(scene: Scene, decision: Decision, new: Rule) -> None:
    """The old buttons lapse, so that nobody approves words that they have not seen."""
    edits = tuple(Edit(e.before, new) if e.entry.ref == new.ref else e for e in decision.approve)
    lapsed = decision.id
    scene.core.db.decisions.update(decision, state="stale")
    decision.approve, decision.state = edits, "open"
    if offered := decisions.offer(scene.core, decision):
        listed = digest.listed(scene)
        scene.set_mark(
            f"listed:{scene.person.id}", [offered.id if id == lapsed else id for id in listed]
        )
        scene.said.append(cards.item(scene, offered))
