"""The rules and the log as Markdown files. Only a file that is as we left it is replaced."""

from collections import defaultdict
from pathlib import Path

from bot.chat import Problem
from bot.locales import literal
from bot.memory.recall import BOT
from bot.records import Event
from bot.scene import Scene
from knowledge.entries import digest, one_line

_SPOKEN = "kind IN ('message', 'heard', 'out', 'imported') AND text != ''"


def log(scene: Scene) -> dict[str, str]:
    """By file name. A day is one in the person's own time zone."""
    days: dict[str, list[str]] = defaultdict(list)
    names = {person.id: person.name for person in scene.core.db.people.where()}
    for event in scene.core.db.events.where(
        f"space = ? AND {_SPOKEN} ORDER BY at, id", scene.space
    ):
        at, place = scene.local(event.at), event.platform or event.chat.partition(":")[2]
        heading = literal(one_line(f"{at:%H:%M} {_speaker(event, names)} ({place})"))
        text = event.text if event.kind == "out" else literal(event.text)
        quoted = "".join(f"> {line}\n" for line in text.splitlines())
        days[str(at.date())].append(f"\n## {heading}\n\n{quoted}")
    return {f"{day}.md": f"# {day}\n{''.join(parts)}" for day, parts in days.items()}


def write(scene: Scene, folder: Path, files: dict[str, str], *, whole: bool) -> None:
    """With `whole`, our other files there go, such as a day that has been forgotten."""
    mark = f"exported:{digest(ascii(folder.resolve()), scene.space, whole)}"
    ours: dict[str, str] = scene.core.db.mark(mark, {})
    for name, text in files.items():
        if _fingerprint(folder / name) not in (None, ours.get(name), digest(text.encode())):
            raise Problem("transfer.not_ours", path=folder / name)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in ours.keys() - files if whole else ():
        if _fingerprint(folder / name) == ours[name]:
            (folder / name).unlink()
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
        ours[name] = digest(text.encode())
    scene.core.db.set_mark(mark, ours)


def _speaker(event: Event, names: dict[str, str]) -> str:
    if event.kind == "out":
        return BOT
    return (event.details and event.details.title) or names.get(event.person) or event.person


def _fingerprint(path: Path) -> str | None:
    return digest(path.read_bytes()) if path.exists() else None
