"""How a tool is defined: a record of its arguments, whose docstring is what the model reads."""

import inspect
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from msgspec import Meta

from bot.asking import LONG_PASTE, Ask
from bot.learning.evidence import is_quoted, support
from bot.records import Decision
from bot.review import cards, decisions
from bot.scene import Scene
from bot.schemas import schema

ASKED = "Not done yet: they have been asked to confirm it."
DONE = "Done, and they have been told. Do not repeat it."
Quote = Annotated[str, Meta(description="Their exact words in this message that ask for it")]


class Refusal(Exception):
    """Told to the model, which can try otherwise. The person does not see it."""


@dataclass
class Use:
    """One call of a tool."""

    scene: Scene
    ask: Ask
    id: str  # For the change that it makes.
    saw_outside: bool  # In the history, if not in this turn.

    @property
    def is_exposed(self) -> bool:
        """Outside text is in the context, and may be what the model is acting on."""
        return self.ask.outside or self.saw_outside

    def is_theirs(self, text: str) -> bool:
        """A long paste arrives among their words, but anyone may have written it."""
        is_typed = len(self.ask.words) <= LONG_PASTE and support(text, self.ask.words) == 1
        return is_typed or not self.is_exposed

    def ask_first(self, decision: Decision) -> str:
        decision.subject, decision.events = self.id, self.scene.events
        if offered := decisions.offer(self.scene.core, decision):
            self.scene.said.append(cards.question(self.scene, offered))
        return ASKED

    def require_quote(self, quote: str) -> None:
        if self.ask.repeated:
            raise Refusal("This request was acted on before. Only answer it.")
        if not is_quoted(quote, self.ask.words):
            raise Refusal(
                "Nothing was done: `quote` must be their own exact words in this message."
            )


class Tool:
    """Mixed into a `Struct`."""

    __slots__ = ()
    name: ClassVar[str]

    async def run(self, use: Use) -> str:
        raise NotImplementedError

    @classmethod
    def definition(cls) -> dict[str, Any]:
        arguments = {key: part for key, part in schema(cls).items() if key != "description"}
        return {
            "name": cls.name,
            "description": " ".join(inspect.cleandoc(cls.__doc__ or "").split()),
            "input_schema": arguments,
        }
