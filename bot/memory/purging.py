"""Git history outlives a /forget, until the owner has it purged.

The question holds only digests of the words, so that it is no copy of what was forgotten.
"""

import asyncio
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from bot.chat import Problem
from bot.core import Core
from bot.memory import tombstones
from bot.records import OWNER, Decision
from bot.review import cards, decisions
from bot.scene import Scene
from knowledge.command import GitError
from knowledge.repository import Repository

_DIFF = ("--format=", "-U0", "--no-renames")
_MARKUP = re.compile(r"^\s*[-*+] (\[.\] )?|<!--.*-->\s*$")
_FRAME = re.compile(r"[a-z]+: |#+ ")  # A header field or a heading, which many files share.
SHORTEST = 12  # Bytes. A shorter line of a forgotten note could be anyone's.


async def is_in_history(core: Core, space: str, digests: set[str]) -> bool:
    try:
        found = _ever_written(core.repository, space, digests)
        return bool(await asyncio.to_thread(next, found, ""))
    except GitError:
        return True


def offer(scene: Scene, change: str, digests: set[str]) -> None:
    owner = scene if scene.person.id == OWNER else Scene.reaching(scene.core, OWNER)
    question = Decision(
        kind="purge",
        subject=f"purge-{change}",
        space=owner.space,
        person=OWNER,
        action={"change": change, "space": scene.space, "terms": " ".join(sorted(digests))},
    )
    offered = decisions.offer(scene.core, question)
    buttons = [scene.button("purge", f"approve {offered.id}")] if offered and owner is scene else []
    scene.tell("forget.done_but_git", *buttons)
    if offered and owner is not scene:
        owner.said.append(cards.question(owner, offered))
        owner.store(quiet=True)


async def purge(scene: Scene, decision: Decision) -> None:
    try:
        async with scene.core.changes.writing:
            paths = await asyncio.to_thread(_purge, scene.core.repository, decision.action)
    except GitError as error:
        raise Problem("change.storage", detail=str(error)) from None
    scene.tell("forget.purged_remote" if scene.core.settings.git_remote else "forget.purged")
    if visible := [path for path in paths if path.startswith(tuple(f"{s}/" for s in scene.reach))]:
        scene.tell("forget.still_in", paths=", ".join(visible))


def _purge(repository: Repository, task: dict[str, str]) -> list[str]:
    texts = set(_ever_written(repository, task["space"], set(task["terms"].split())))
    if commit := repository.commit_of(task["change"]):
        texts |= _removed_by(repository, commit)
    return repository.purge(texts)


def _ever_written(repository: Repository, space: str, digests: set[str]) -> Iterator[str]:
    """Each line and file name with those words, in any version: a superseded one holds it too."""
    diff = repository.history.git("log", "-p", *_DIFF, "--", space).decode(errors="replace")
    paths = re.findall(r'(?m)^\+\+\+ "?b/(.+?)"?\t?$', diff)
    texts = dict.fromkeys((*_lines(diff, "+"), *(PurePosixPath(path).stem for path in paths)))
    yield from filter(tombstones.naming_any([digests]), texts)


def _removed_by(repository: Repository, commit: str) -> set[str]:
    diff = repository.history.git("show", *_DIFF, commit).decode(errors="replace")
    removed = set(_lines(diff, "-")) - set(_lines(diff, "+"))
    return {text for text in removed if len(text.encode()) >= SHORTEST and not _FRAME.match(text)}


def _lines(diff: str, sign: str) -> Iterator[str]:
    for line in diff.split("\n"):
        if line.startswith(sign) and not line.startswith(f"{sign * 3} "):
            yield _MARKUP.sub("", line[1:]).strip()
