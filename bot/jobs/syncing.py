"""Keeps the knowledge in step with the owner's git remote, if there is one."""

import asyncio
import os
import re
import signal
import time
from subprocess import DEVNULL, PIPE

from bot.chat import Button, Problem
from bot.core import Core
from bot.locales import plain
from bot.memory.credentials import without_login
from bot.records import OWNER, Decision
from bot.review import decisions
from bot.scene import DESK, Scene
from knowledge.command import GIT, GitError
from knowledge.merging import FETCHED, Conflict, Refused, Side, merge_fetched
from knowledge.rules import SHARED

EVERY, PATIENCE = 300, 120  # Seconds between looks, and for the remote to answer.
SHOWN = 5  # Files of one conflict.


async def run(core: Core) -> None:
    if not core.settings.git_remote:
        return
    answered = core.db.decisions.where("state IN ('approved', 'rejected') AND kind = 'sync'")
    if not core.db.is_news("sync:round", [int(time.time() // EVERY), len(answered)]):
        return
    scene = Scene.reaching(core, OWNER)
    try:
        await _sync(scene, {d.subject: _side(d) for d in answered})
        core.db.set_mark("sync:fault", None)
        _withdraw_questions(core, but="")
    except Conflict as conflict:
        _ask(scene, conflict)
    except Refused as refusal:
        _report(scene, Problem(f"sync.{refusal}"))
    except (GitError, OSError) as error:
        remote = core.settings.git_remote
        detail = core.redact(str(error).replace(remote, without_login(remote)))
        detail = re.sub(r"(people/[^/]+/).*", r"\1…", detail)  # A file's name may be private.
        _report(scene, Problem("sync.failing", detail=detail[:200]))
    scene.store()


async def _sync(scene: Scene, answers: dict[str, Side]) -> None:
    core, history = scene.core, scene.core.repository.history
    branch = await asyncio.to_thread(history.git.text, "symbolic-ref", "HEAD")
    heads = (await _remote(core, "ls-remote", "--heads")).split()
    if branch in heads:
        await _take_in(scene, branch, heads[heads.index(branch) - 1], answers)
    elif heads:
        raise Refused("foreign")
    if core.settings.git_push:
        await core.changes.settle(core.repository.names(), scene.today)
        if await asyncio.to_thread(history.holds_purged, "HEAD"):
            raise Refused("purged")
        await _remote(core, "push", "--no-follow-tags", refs=branch)


async def _take_in(scene: Scene, branch: str, tip: str, answers: dict[str, Side]) -> None:
    core = scene.core
    if core.db.mark("sync:purged", "") == tip and core.repository.history.purged.exists():
        raise Refused("purged")  # Or what was purged would be downloaded every time.
    await _remote(core, "fetch", "--no-tags", "--no-write-fetch-head", refs=f"+{branch}:{FETCHED}")
    await core.changes.settle(core.repository.names(), scene.today)
    try:
        async with core.changes.writing:
            await asyncio.to_thread(merge_fetched, core.repository.history, answers)
    except Refused as refusal:
        core.db.set_mark("sync:purged", tip if str(refusal) == "purged" else None)
        raise
    await core.changes.settle(core.repository.names(), scene.today)


async def _remote(core: Core, *command: str, refs: str = "") -> str:
    """Outside every lock and thread, so that a silent remote delays no reply and no shutdown."""
    git = core.repository.history.git
    process = await asyncio.create_subprocess_exec(
        *(*GIT, *command, "--", core.settings.git_remote, *refs.split()),
        cwd=git.root,
        env=os.environ | git.environment,
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=PIPE,
        start_new_session=True,  # With no terminal, ssh cannot stop to ask for a password.
    )
    try:
        output, errors = await asyncio.wait_for(process.communicate(), PATIENCE)
    except TimeoutError:
        raise Refused("silent") from None
    finally:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGTERM)
            await process.wait()
    if process.returncode:
        raise GitError.among(errors.decode(errors="replace"))
    return output.decode(errors="replace")


def _side(decision: Decision) -> Side:
    return "theirs" if decision.state == "approved" else "ours"


def _withdraw_questions(core: Core, but: str) -> None:
    for decision in core.db.decisions.where("state = 'open' AND kind = 'sync' AND id != ?", but):
        core.db.decisions.update(decision, state="stale")


def _report(scene: Scene, problem: Problem) -> None:
    if scene.chat.platform != DESK and scene.core.db.is_news("sync:fault", problem.key):
        scene.tell_problem(problem)


def _ask(scene: Scene, conflict: Conflict) -> None:
    """The digest joins the chat's history, so the decision holds names only, never the lines."""
    own = [path for path in conflict.files if path.startswith((f"{SHARED}/", f"{scene.space}/"))]
    spaces = {"/".join(path.split("/")[:2]) for path in conflict.files if path not in own}
    names = "\n".join([*own, *sorted(spaces)][:SHOWN] + ["…"] * (len(own) + len(spaces) > SHOWN))
    asked = Decision(kind="sync", subject=conflict.id, space=scene.space, person=OWNER, text=names)
    offered = decisions.offer(scene.core, asked)
    _withdraw_questions(scene.core, but=offered.id if offered else "")
    if offered is not asked:
        return
    for path in own[:SHOWN]:
        ours, theirs = (scene.core.redact(text.strip())[:400] for text in conflict.files[path])
        if ours or theirs:
            scene.tell("sync.lines", path=path, ours=ours, theirs=theirs)
    keep = Button(plain(scene.language, "sync.keep_mine"), f"reject {asked.id}")
    take = Button(plain(scene.language, "sync.take_theirs"), f"approve {asked.id}")
    scene.tell("sync.conflict", keep, take, files=names)
