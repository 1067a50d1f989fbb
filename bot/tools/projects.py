"""Tools for topics that name a repository. Only the owner has them, and nothing is ever pushed."""

from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from bot.chat import Problem
from bot.locales import plain
from bot.records import Decision
from bot.scene import Scene
from bot.tools.kit import Refusal, Tool, Use
from knowledge.entries import one_line


class ProjectStatus(Struct, Tool):
    """A project's live commits, open issues, pull requests and CI. Prefer it to any note."""

    name: ClassVar[str] = "project_status"
    topic: str

    async def run(self, use: Use) -> str:
        report = await status(use.scene, _repository(use, self.topic))
        return use.ask.add_outside(report, f"live status of {self.topic}")


class HandOut(Struct, Tool):
    """Hand out a task as a GitHub issue. They approve its exact text first."""

    name: ClassVar[str] = "hand_out"
    topic: str
    title: str
    body: str

    async def run(self, use: Use) -> str:
        scene, repository = use.scene, _repository(use, self.topic)
        title, body = scene.core.redact(one_line(self.title)), scene.core.redact(self.body.strip())
        if not 0 < len(title) <= 200 or len(body) > 2500:
            raise Refusal("Give a title of up to 200 characters, and a body of up to 2,500.")
        if Path(repository).is_absolute() or repository.startswith("~"):
            raise Problem("outside.not_github", name=repository)
        question = Decision(kind="issue", space=scene.space, person=scene.person.id)
        question.action = {"repository": repository, "title": title, "body": body}
        question.text = "\n".join(question.action.values())
        return use.ask_first(question)


async def status(scene: Scene, repository: str) -> str:
    """Looked up now, as plain text under headings in their language."""
    lines = []
    for section in await scene.core.outside.project_status(repository):
        empty = plain(scene.language, "project.hidden" if section.lines is None else "project.none")
        lines.append(plain(scene.language, f"project.{section.name}", total=section.total))
        lines += (f"- {scene.core.redact(line).strip()[:200]}" for line in section.lines or [empty])
    return "\n".join(lines)


def _repository(use: Use, name: str) -> str:
    topic = use.scene.topic_named(name)
    if not (topic and topic.repository):
        raise Refusal(
            "The projects are: " + ", ".join(t.name for t in use.scene.topics() if t.repository)
        )
    return topic.repository


TOOLS = (ProjectStatus, HandOut)
