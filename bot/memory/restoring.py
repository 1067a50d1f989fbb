"""A backup is unpacked and made ready beside the home's data, and only then takes its place."""

import gzip
import shutil
import sqlite3
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from zoneinfo import ZoneInfo

import msgspec
from filelock import FileLock, Timeout

from bot.chat import Problem
from bot.core import Core
from bot.jobs import briefing, weekly
from bot.memory import backup, schedules
from bot.memory.credentials import config_toml, mcp_json
from bot.records import Reminder
from bot.settings import Settings
from knowledge import snapshots
from knowledge.history import GitError, History
from knowledge.repository import FormatError

_REQUIRED = {backup.MANIFEST, snapshots.BUNDLE, "knowledge", "state.db", "config.toml"}
_KNOWN = {*_REQUIRED, "mcp.json", "knowledge.purged"}
_ACTIONS = ("remote", "issue", "remind", "write_up")  # Decisions that do more than edit files.


@contextmanager
def alone(home: Path) -> Iterator[None]:
    with ExitStack() as locks:
        try:
            for role in ("serve", "terminal", "jobs"):
                locks.enter_context(FileLock(home / f"{role}.lock").acquire(blocking=False))
        except Timeout:
            raise Problem("transfer.running", home=home) from None
        if _is_open(home / "state.db"):  # The dashboard and MCP hold no lock.
            raise Problem("transfer.running", home=home)
        yield


def unpack(archive: Path, folder: Path) -> backup.Manifest:
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
            manifest = msgspec.json.decode(_manifest(tar), type=backup.Manifest)
            if manifest.format != backup.FORMAT:
                raise FormatError(archive)
            tar.extractall(folder, _checked(tar, shutil.disk_usage(folder).free), filter="data")
            stream.read(2**20)  # The checksum comes last.
        if missing := _REQUIRED - {path.name for path in folder.iterdir()}:
            raise KeyError(missing)
        snapshots.load(folder, manifest.branch or "main")
    except gzip.BadGzipFile, tarfile.TarError, zlib.error, EOFError, KeyError, ValueError:
        raise Problem("transfer.not_backup", path=archive) from None
    except GitError as error:
        raise Problem("transfer.no_history", path=archive, detail=error) from None
    return manifest


def catch_up(core: Core, taken: float) -> list[Reminder]:
    """Whatever was due may have gone out since the backup. Returns the reminders passed over."""
    db = core.db
    db.run("UPDATE events SET state = 'done' WHERE state IN ('waiting', 'pending')")
    db.run("UPDATE changes SET receipt = '[]' WHERE state = 'pending'")
    db.run(f"UPDATE decisions SET state = 'stale' WHERE state = 'open' AND kind IN {_ACTIONS}")
    _skip_ids(core, 1000 + int(abs(time.time() - taken)))
    _skip_digests(core)
    db.set_mark(briefing.SHOWN_UNTIL, time.time())
    passed = db.reminders.where("due <= ?", time.time())
    for one in passed:
        db.reminders.update(one, due=schedules.next_due(one.cron, ZoneInfo(one.zone)))
    return passed


def swap(settings: Settings, folder: Path) -> Path | None:
    """Returns the folder that keeps what was there. Unchanged settings stay, with their secrets."""
    home = settings.home
    names = ["knowledge", "state.db", *_changed_settings(settings, folder)]
    old = [home / name for name in (*names, "state.db-wal", "state.db-shm")]
    old, kept = [path for path in old if path.is_symlink() or path.exists()], None
    if old:
        kept = Path(mkdtemp(prefix=f"before-restore-{time.strftime('%Y%m%d')}-", dir=home))
        for path in old:
            path.rename(kept / path.name)
    for name in names:
        (folder / name).chmod(0o700 if name == "knowledge" else 0o600)
        (folder / name).rename(home / name)
    history = History(home / "knowledge")
    history.hide_from_outer()
    if (purged := folder / history.purged.name).exists():
        with history.purged.open("ab") as file:  # Purges made after the backup still count.
            file.write(purged.read_bytes())
    return kept


def _skip_ids(core: Core, count: int) -> None:
    """Buttons in chats and commits on the remote name ids that were given out after the backup."""
    for table in ("events", "turns"):
        last = core.db.value("DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq", table)
        core.db.run("INSERT INTO sqlite_sequence VALUES (?, ?)", table, (last or 0) + count)


def _skip_digests(core: Core) -> None:
    for person in core.db.people.where():
        now = datetime.now(core.zone_of(person))
        if (due := weekly.last_time(now, core.settings.digest_time)).timestamp() > person.joined:
            core.db.set_mark(f"digest:{person.id}", str(due.date()))
        if person.brief and person.brief <= f"{now:%H:%M}":
            core.db.set_mark(f"brief:{person.id}", str(now.date()))


def _changed_settings(settings: Settings, folder: Path) -> list[str]:
    current = {}
    if (settings.home / "config.toml").exists():
        current["config.toml"] = config_toml(settings)
    with suppress(OSError, ValueError):
        current["mcp.json"] = mcp_json((settings.home / "mcp.json").read_text("utf-8-sig"))
    saved = (path for name in ("config.toml", "mcp.json") if (path := folder / name).exists())
    return [path.name for path in saved if path.read_text("utf-8") != current.get(path.name)]


def _manifest(tar: tarfile.TarFile) -> bytes:
    first = tar.next()
    file = tar.extractfile(first) if first and first.name == backup.MANIFEST else None
    return file.read(10_000) if file else b""


def _checked(tar: tarfile.TarFile, room: int) -> Iterator[tarfile.TarInfo]:
    for member in tar:
        top, *rest = PurePosixPath(member.name.replace("\\", "/").lower()).parts
        is_plain = member.isfile() or member.isdir()
        if not is_plain or top not in _KNOWN or {"..", ".git"} & set(rest):
            raise Problem("transfer.unsafe", name=member.name)
        if (room := room - member.size) < 0:
            raise Problem("transfer.no_room")
        yield member


def _is_open(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=0)) as db:
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:  # A missing or damaged one is what a restore is for.
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
