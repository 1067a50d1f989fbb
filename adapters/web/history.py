"""One file's past, as diffs."""

import asyncio
from datetime import datetime
from typing import NamedTuple

from adapters.web.visit import Visit
from knowledge.history import HEEDFUL

PAGE = 10
# Whatever a person's git settings say: following a rename could lead into another space.
_ONE_FILE = ("--no-follow", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")


class Revision(NamedTuple):
    commit: str
    at: datetime
    by_hand: bool
    lines: list[str]


class Past(NamedTuple):
    rows: list[Revision]
    number: int
    has_more: bool


async def revisions(visit: Visit, space: str, file: str) -> Past | None:
    """For stewards only. Commit messages are left out, as one commit can span several spaces."""
    if not visit.scene.stewards(space):
        return None
    paging = (f"--skip={min(visit.number - 1, 10**6) * PAGE}", f"--max-count={PAGE + 1}")
    log = ("log", "-p", "-U1", "--format=%x00%H %at %an", *_ONE_FILE, *paging)
    raw = await asyncio.to_thread(visit.core.repository.history.git, *log, "--", f"{space}/{file}")
    found = [_revision(visit, text) for text in raw.decode(errors="replace").split("\0")[1:]]
    return Past(found[:PAGE], visit.number, len(found) > PAGE)


def _revision(visit: Visit, text: str) -> Revision:
    commit, at, author = text.partition("\n")[0].split(" ", 2)
    lines = visit.core.redact(text.partition("\n@@")[2]).split("\n")[1:]
    shown = [line.rstrip("\r") for line in lines if line[:1] not in ("", "\\")]
    return Revision(commit[:7], visit.scene.local(int(at)), author != HEEDFUL, shown)
