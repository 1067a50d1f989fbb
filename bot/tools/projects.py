"""Tools for topics that name a repository. Only the owner has them, and nothing is ever pushed."""

from typing import ClassVar

from msgspec import Struct

from bot.records import Decision
from bot.tools.kit import Refusal, Tool, Use


class ProjectStatus(Struct, Tool):
    """A project's live commits, open issues, pull requests and CI. Prefer it to any note."""

    name: ClassVar[str] = "project_status"
    topic: str

    async def run(self, use: Use) -> str:
        status = await use.scene.core.outside.project_status(_repository(use, self.topic))
        return use.ask.add_outside(use.scene.core.redact(status), f"live status of {self.topic}")


class HandOut(Struct, Tool):
    """Hand out a task as a GitHub issue. They approve its exact text first."""

    name: ClassVar[str] = "hand_out"
    topic: str
    title: str
    body: str

    async def run(self, use: Use) -> str:
        scene = use.scene
        if len(self.title) > 200 or len(self.body) > 2500:
            raise Refusal("Too long to show for approval: 200 characters of title, 2,500 of body.")
        task = {
            "repository": _repository(use, self.topic),
            "title": scene.core.redact(self.title),
            "body": scene.core.redact(self.body),
        }
        text = "\n".join(task.values())
        return use.ask_first(
            Decision(
                kind="issue", space=scene.space, person=scene.person.id, text=text, action=task
            )
        )


def _repository(use: Use, name: str) -> str:
    topic = use.scene.topic_named(name)
    if not (topic and topic.repository):
        raise Refusal(
            "The projects are: " + ", ".join(t.name for t in use.scene.topics() if t.repository)
        )
    return topic.repository


TOOLS = (ProjectStatus, HandOut)
