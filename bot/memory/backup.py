"""A home as one archive, with the database and the repository as they were at one moment."""

import os
import sqlite3
import tarfile
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from bot.memory.credentials import config_toml, mcp_json, without_login
from bot.settings import Settings
from knowledge import snapshots
from knowledge.history import History

FORMAT = 1
MANIFEST = "backup.json"
_ADDRESSES = {  # The columns in which a source's address may stand.
    "sources": ["address", "title", "cursor"],
    "events": ["text", "details"],
    "turns": ["words", "request", "reply"],
}


class Manifest(msgspec.Struct):
    format: int
    at: float = 0
    branch: str = "main"


def write(settings: Settings, archive: Path) -> list[str]:
    """Returns the files that are left out, or in which something was hidden."""
    with TemporaryDirectory(dir=archive.parent, prefix=".heedful-") as scratch:
        folder, packed = Path(scratch, "home"), Path(scratch, "archive")
        folder.mkdir()
        incomplete = _snapshot(settings, folder) + _copy_settings(settings, folder)
        _scrub(folder / "state.db")
        packed.touch(mode=0o600)
        with tarfile.open(packed, "w:gz", compresslevel=3) as tar:
            for path in sorted(folder.iterdir()):
                tar.add(path, path.name)
        with packed.open("r+b") as file:
            os.fsync(file.fileno())
        packed.rename(archive)
    return incomplete


def _snapshot(settings: Settings, folder: Path) -> list[str]:
    """No change can land meanwhile. One that is journalled is finished after a restore."""
    history = History(settings.home / "knowledge")
    with history.locked(), closing(sqlite3.connect(settings.home / "state.db", timeout=20)) as db:
        manifest = Manifest(FORMAT, time.time(), history.git.text("branch", "--show-current"))
        (folder / MANIFEST).write_bytes(msgspec.json.encode(manifest))
        with closing(sqlite3.connect(folder / "state.db")) as copy:
            db.backup(copy)
        return [f"knowledge/{name}" for name in snapshots.save(history, folder, settings.secrets)]


def _copy_settings(settings: Settings, folder: Path) -> list[str]:
    (folder / "config.toml").write_text(config_toml(settings), "utf-8")
    if (servers := settings.home / "mcp.json").exists():
        try:
            (folder / servers.name).write_text(mcp_json(servers.read_text("utf-8-sig")), "utf-8")
        except ValueError:
            return [servers.name]
    return []


def _scrub(path: Path) -> None:
    """The search index goes too, since it repeats the log. A restore builds it again."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        for (address,) in db.execute("SELECT address FROM sources").fetchall():
            for table, columns in _ADDRESSES.items() if without_login(address) != address else ():
                for name in columns:
                    sql = f"UPDATE {table} SET {name} = replace({name}, ?1, ?2)"
                    db.execute(f"{sql} WHERE instr({name}, ?1)", (address, without_login(address)))
        db.executescript("""
            DELETE FROM codes; DROP TABLE search_version; DROP TABLE search_rows;
            DROP TABLE search_terms; VACUUM""")
