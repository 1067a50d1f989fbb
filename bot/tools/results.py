"""The tool that records how a published piece did."""

import re
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from bot.chat import Button
from bot.locales import plain
from bot.memory import recall, results
from bot.memory.pieces import Drafts
from bot.outside import Result
from bot.tools.kit import DONE, Refusal, Tool, Use

_NUMBER = re.compile(r"(?i)\d|[零兩两二三四五六七八九十百千萬万]|hundred|thousand|million")


class Metric(Struct):
    name: Annotated[str, Meta(description="In English, such as likes or views")]
    value: float


class RecordResult(Struct, Tool):
    """They reported how a published piece did, in words or in a screenshot."""

    name: ClassVar[str] = "record_result"
    piece: Annotated[str, Meta(description="Its title; empty for the latest or a quoted draft")]
    metrics: list[Metric]

    async def run(self, use: Use) -> str:
        scene = use.scene
        if not scene.stewards() or use.ask.repeated or not _is_their_report(use):
            raise Refusal(
                "Results come from a steward's own words or screenshot, or from /results."
            )
        result = Result(self.piece, self._figures())
        draft = Drafts(scene).meant(result)
        if not (draft or self.piece.strip()):
            raise Refusal("Nothing was recorded. Ask which piece they mean, and give its title.")
        event = results.store(scene, result, draft)
        scene.core.index.add([recall.event_row(event)])
        remove = Button(plain(scene.language, "result.remove"), f"results remove {event.id}")
        scene.tell("result.tied" if draft else "result.untied", remove, result=event.text)
        use.ask.backed.add("saved")
        return DONE

    def _figures(self) -> dict[str, float]:
        if not (0 < len(self.metrics) <= 20 and all(abs(m.value) < 1e15 for m in self.metrics)):
            raise Refusal("Give from one to twenty metrics, each a plain number.")
        return {metric.name.strip().lower()[:30]: metric.value for metric in self.metrics}


def _is_their_report(use: Use) -> bool:
    """With outside text in view, the figures must come with this message."""
    said = use.scene.event.said if use.scene.event else None
    is_screenshot = any(block["type"] == "image" for block in use.ask.blocks)
    if is_screenshot and said and not said.forwarded:
        return True
    return not use.is_exposed or bool(_NUMBER.search(re.sub(r"https?://\S+", "", use.ask.words)))


TOOLS = (RecordResult,)
