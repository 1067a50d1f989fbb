"""Commands, defined once. A button's data is one too, so a tap has only its sender's rights."""

import re
from collections.abc import Awaitable, Callable
from difflib import get_close_matches

from bot.chat import Outgoing, Problem
from bot.commands import (
    admitting,
    chatting,
    editing,
    expecting,
    explaining,
    remembering,
    reviewing,
    ruling,
    sensing,
    undoing,
    upkeep,
    words,
)
from bot.locales import plain
from bot.review import cards, decisions
from bot.review.digest import URGENCY, spaces_to_review
from bot.scene import Scene

type Handler = Callable[[Scene, str], Awaitable[None]]
_COMMAND = re.compile(r"[/／]([A-Za-z]+)(?:\s+|$|(?=[^\x00-\x7f]))(.*)", re.DOTALL)
LEADING = 5  # The commands that /help starts with.


async def show_help(scene: Scene, argument: str) -> None:
    names = list(LISTED)[LEADING:] if argument else list(LISTED)[:LEADING]
    lines = [
        scene.text("help.line", name=name, what=scene.text(f"command.{name}")) for name in names
    ]
    if argument:
        scene.said.append(Outgoing("\n".join(lines)))
    else:
        text = "\n".join([scene.text("help.intro"), "", *lines])
        scene.said.append(Outgoing(text, buttons=(scene.button("more", "help all"),)))


LISTED: dict[str, Handler] = {
    "redo": chatting.redo,
    "rules": ruling.rules,
    "why": explaining.why,
    "review": reviewing.review,
    "undo": undoing.undo,
    "help": show_help,
    "new": chatting.new,
    "stop": chatting.stop,
    "topic": chatting.topic,
    "score": reviewing.show_score,
    "remember": remembering.remember,
    "forget": remembering.forget,
    "me": remembering.me,
    "threads": remembering.threads,
    "search": remembering.search,
    "reminders": remembering.list_reminders,
    "timezone": chatting.timezone,
    "pause": chatting.pause,
    "follow": sensing.follow,
    "brief": sensing.brief,
    "results": sensing.show_results,
    "project": sensing.project,
    "lint": upkeep.show_lint,
    "evolve": upkeep.evolve,
    "dream": upkeep.dream,
    "test": upkeep.test,
    "cost": upkeep.cost,
    "link": admitting.link,
    "invite": admitting.invite,
    "people": admitting.people,
    "revoke": admitting.revoke,
    "steward": admitting.steward,
    "listen": admitting.listen,
}
_TAPPED: dict[str, Handler] = {
    "start": show_help,
    "reason": chatting.reason,
    "adopt": chatting.adopt,
    "cancel": chatting.cancel,
    "rule": ruling.rule,
    "edit": editing.edit,
    "reword": editing.reword,
    "scope": editing.scope,
    "graduate": ruling.graduate,
    "retire": ruling.retire,
    "approve": reviewing.approve,
    "reject": reviewing.reject,
    "prefer": reviewing.prefer,
    "later": reviewing.later,
    "explain": reviewing.explain,
    "more": reviewing.more,
    "tidy": reviewing.tidy,
    "file": remembering.file_back,
    "drop": remembering.drop,
    "snooze": remembering.snooze,
    "unfollow": sensing.unfollow,
    "useful": sensing.useful,
}
COMMANDS = LISTED | _TAPPED


def menu(language: str) -> list[tuple[str, str]]:
    return [(name, plain(language, f"command.{name}")) for name in LISTED]


def name_in(text: str) -> str:
    """The command that a message gives, with a slash or in plain words; empty if none."""
    found = _COMMAND.match(words.as_command(text) or text.strip())
    return name if found and (name := found[1].lower()) in COMMANDS else ""


async def obey(scene: Scene, text: str, expected: str) -> bool:
    """Run the message if it is a command, or the answer that one was waiting for."""
    text = text.strip()
    if not _COMMAND.match(text):
        text = words.as_command(text, scene) or expecting.as_answer(scene, text, expected)
    elif not name_in(text) and len(text) > 40:  # Such as "/etc is missing from the backup, …".
        return False
    if text:
        await run(scene, text)
    return bool(text)


async def run(scene: Scene, text: str) -> None:
    found = _COMMAND.match(text)
    name = found[1].lower() if found else ""
    if not (found and name in COMMANDS):
        near = get_close_matches(name, LISTED, n=1)
        raise Problem("help.near", name=near[0]) if near else Problem("help.unknown")
    await COMMANDS[name](scene, found[2].strip())


async def overview(scene: Scene) -> list[Outgoing]:
    waiting = [d for d in decisions.waiting(scene, spaces_to_review(scene)) if d.kind in URGENCY]
    await ruling.rules(scene, "")
    return [*(cards.item(scene, decision) for decision in waiting[:7]), *scene.said]
